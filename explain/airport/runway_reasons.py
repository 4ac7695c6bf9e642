"""Why a configuration is likely: utility terms, SHAP values, and the wind that flips it."""

from dataclasses import replace

import numpy as np

from core.airport.runways.chain import LEAST_SHARE, Chain, weather_from
from core.airport.runways.outlook import Outlook
from core.airport.runways.records import STEP_MIN, Rate, Score
from core.airport.runways.utility import AFTER, BEFORE, INERTIA, WIND, Signals
from core.arrays import Floats
from core.clock import written
from explain.airport.briefing import Forecast, Lead, Sky
from explain.shapley import coalitions_in, joining_orders, shapley_values

STEPS = 24
_LEADS_MIN = 15, 60, 120, 180, 240, 300, 360
_BACKGROUND, _SECTORS = 200, 12
_SPEEDS_KT = np.arange(0, 25.0)


def forecast(
    chain: Chain,
    ahead: Outlook,
    rates: tuple[Rate, ...],
    tested_from: int,
    scores: tuple[Score, ...],
    rng: np.random.Generator,
) -> Forecast:
    notes = _notes(chain, ahead)
    ahead = replace(ahead, steps=ahead.steps[:STEPS], air=ahead.air[: BEFORE + STEPS + AFTER])
    signals = chain.utility.signals(ahead.air[None], ahead.steps[None])
    chances, history = chain.ahead(np.array([ahead.state]), signals)[0], chain.history
    now = ahead.air[BEFORE : BEFORE + STEPS]
    skies = (
        ahead.steps * STEP_MIN,
        np.angle(now.wind_kt, deg=True) % 360,
        abs(now.wind_kt),
        now.instrument,
    )
    return Forecast(
        history.airport,
        tuple(history.runways.values()),
        tuple(chain.utility.choices),
        rates,
        ahead.origin * STEP_MIN,
        chain.utility.states[ahead.state],
        ahead.source,
        tuple(Sky(*row) for row in zip(*(each.tolist() for each in skies), strict=True)),
        tuple(map(tuple, chances.tolist())),
        _leads(chain, ahead, signals, chances, rng),
        _rose(chain),
        tested_from,
        scores,
        chain.study,
        notes,
    )


def _leads(
    chain: Chain, ahead: Outlook, signals: Signals, chances: Floats, rng: np.random.Generator
) -> tuple[Lead, ...]:
    """A cause that is left out takes its values from past hours, drawn at random."""
    past = rng.choice(chain.trained, _BACKGROUND)
    usual = chain.utility.signals(
        weather_from(chain.history, past, STEPS, True)[0], past[:, None] + np.arange(1, STEPS + 1)
    )
    cause_of = {
        term.signal: term.cause for term, _ in chain.weighted_terms() if term.signal != "one"
    }
    cause_of |= {"tailwind": WIND, "crosswind": WIND}  # they set the limits
    causes = [INERTIA, *dict.fromkeys(cause_of.values())]
    orders, worth = joining_orders(len(causes), 0, rng), {}
    for players in coalitions_in(orders):
        own = [name for name, cause in cause_of.items() if causes.index(cause) in players]
        mixed = usual | {name: np.broadcast_to(signals[name], usual[name].shape) for name in own}
        start = np.full_like(past, ahead.state) if 0 in players else chain.states(past)
        worth[players] = chain.ahead(start, mixed).mean(axis=0)
    flips, leads = _flips(chain, ahead), []
    for minutes in _LEADS_MIN:
        step = minutes // STEP_MIN - 1
        likeliest = int(chances[step].argmax())
        at = {players: float(each[step, likeliest]) for players, each in worth.items()}
        shap = dict(zip(causes, shapley_values(orders, at.__getitem__)[0].tolist(), strict=True))
        turned = flips[:, :, step] > 0.5
        least = tuple(float(_SPEEDS_KT[row.argmax()]) if row.any() else None for row in turned)
        leads.append(
            Lead(
                minutes,
                likeliest,
                at[frozenset()],
                shap,
                _terms(chain, ahead.state, signals, step),
                least,
            )
        )
    return tuple(leads)


def _terms(chain: Chain, state: int, signals: Signals, step: int) -> dict[str, tuple[float, ...]]:
    sums: dict[str, Floats] = {}
    for term, weight in chain.weighted_terms():
        part = weight * signals[term.signal][0, step] * term.pattern[state % len(term.pattern)]
        sums[term.cause] = sums.get(term.cause, 0) + part
    return {cause: tuple(values.tolist()) for cause, values in sums.items()}


def _flips(chain: Chain, ahead: Outlook) -> Floats:
    """Return the chance that the landings turn, by a steady wind's direction, speed and step."""
    winds = (np.exp(1j * np.radians(np.arange(0, 360, 10)))[:, None] * _SPEEDS_KT).reshape(-1, 1)
    air = ahead.air[np.tile(np.arange(BEFORE + STEPS + AFTER), (len(winds), 1))]
    air = replace(air, wind_kt=air.wind_kt * 0 + winds, gust_kt=air.gust_kt * 0)
    signals = chain.utility.signals(air, np.tile(ahead.steps, (len(winds), 1)))
    chances = chain.ahead(np.full(len(winds), ahead.state), signals)
    return np.asarray(chances @ ~chain.utility.alike[ahead.state]).reshape(
        36, len(_SPEEDS_KT), STEPS
    )


def _rose(chain: Chain) -> tuple[tuple[float, ...], ...]:
    reports = chain.history.reports
    wind_kt = reports.air.wind_kt[reports.find(chain.trained)]
    sector = (np.angle(wind_kt, deg=True) / (360 / _SECTORS)).round().astype(int) % _SECTORS
    shares = np.zeros((_SECTORS, len(chain.utility.choices)))
    np.add.at(shares, (sector, chain.states(chain.trained)), (wind_kt != 0) / len(sector))
    return tuple(map(tuple, shares.round(4).tolist()))


def _notes(chain: Chain, ahead: Outlook) -> tuple[str, ...]:
    notes, rare = [], chain.shares[len(chain.utility.choices) :]
    if chain.history.log.by_direction:
        notes.append("Parallel runways count as one direction.")
    if rare.sum():
        notes.append(
            f"Configurations in use for under {LEAST_SHARE:.0%} of the time are neither forecast "
            f"nor scored. Together they had {rare.sum():.1%}."
        )
    if chain.beyond:
        notes.append(f"Changes to a runway past the wind limits are left out: {chain.beyond}.")
    if ahead.source != "held" and ahead.covered < len(ahead.steps):
        notes.append(
            f"The weather ends at {written((ahead.origin + ahead.covered) * STEP_MIN)}, and is "
            "held from then."
        )
    return tuple(notes)
