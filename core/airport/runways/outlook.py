"""The hours after one moment: their weather, and sampled paths of configuration and conditions."""

from dataclasses import dataclass, replace

import numpy as np

from core.airport.runways.chain import Chain, weather_from
from core.airport.runways.log_files import configuration
from core.airport.runways.records import STEP_MIN, Air
from core.airport.runways.utility import BEFORE
from core.arrays import Bools, Ints
from core.clock import written
from core.errors import InputError
from core.weather.reports import INSTRUMENT_FT

PATHS = 2000
# A forecast's errors in timing and in each part of the wind. They grow to this over three hours.
TIMING_MIN, WIND_KT, _GROWING_STEPS = 60, 2.5, 12


@dataclass(frozen=True)
class Outlook:
    """`source` is "forecast", "observed" (in hindsight) or "held" (the last observation).

    The weather reaches for `covered` of the `steps`, and is held after that.
    """

    origin: int
    state: int
    steps: Ints
    air: Air
    source: str
    covered: int


def outlook(chain: Chain, moment: int, count: int, in_use: str = "") -> Outlook:
    """Use the forecasts issued by then or, if there are none, the weather as it turned out."""
    history, origin = chain.history, np.array([moment // STEP_MIN])
    names, state = [each.name for each in chain.utility.states], int(chain.states(origin)[0])
    if in_use.strip():
        name = configuration(in_use, history.runways, history.log.by_direction).name
        if name not in names:
            raise InputError(
                f"The log never has the configuration {name}. Name one such as {names[0]}."
            )
        state = names.index(name)
    if state < 0:
        raise InputError(
            f"The log does not say what is in use at {written(moment)}. Set the runways in use."
        )
    steps = origin + np.arange(1, count + 1)
    air, found = weather_from(history, origin, count, known=False)
    source = "forecast" if history.reports.is_forecast(found).any() else "held"
    if source == "held" and history.reports.seen_after(moment + 60):
        (air, found), source = weather_from(history, origin, count, known=True), "observed"
    if not (found >= 0).any():
        raise InputError(f"There is no weather for {written(moment)}. Add a METAR or TAF for then.")
    return Outlook(
        int(origin[0]), state, steps, air[0], source, int(np.flatnonzero(found[0] >= 0).max())
    )


def sampled_paths(chain: Chain, ahead: Outlook, rng: np.random.Generator) -> tuple[Ints, Bools]:
    """Return by path and step the configuration, and whether the conditions are instrument ones."""
    position = np.arange(len(ahead.air.gust_kt))
    grown = ((position - BEFORE) / _GROWING_STEPS).clip(0, 1)
    shift = rng.normal(0, TIMING_MIN / STEP_MIN, (PATHS, 1)) * grown
    air = ahead.air[
        (position + shift).round().astype(int).clip(np.minimum(position, BEFORE), position[-1])
    ]
    error_kt = rng.normal(0, WIND_KT, (PATHS, 2)) @ np.array([[1], [1j]])
    worse = rng.random((PATHS, 1)) < air.passing
    ceiling_ft = np.where(worse, np.minimum(air.ceiling_ft, 0.8 * INSTRUMENT_FT), air.ceiling_ft)
    air = replace(air, wind_kt=air.wind_kt + error_kt * grown, ceiling_ft=ceiling_ft)
    signals = chain.utility.signals(air, np.broadcast_to(ahead.steps, (PATHS, len(ahead.steps))))
    states = [np.full(PATHS, ahead.state)]
    for step in range(len(ahead.steps)):
        chances = chain.transitions({k: v[:, step] for k, v in signals.items()}, states[-1])
        states.append((chances.cumsum(axis=1)[:, :-1] < rng.random((PATHS, 1))).sum(axis=1))
    return np.stack(states[1:], axis=1), air.instrument[:, BEFORE : BEFORE + len(ahead.steps)]
