"""The first stages of the chain: from a log and weather to runways, and on to a day's capacity."""

import numpy as np

from core.airport.holding.day import Day, Scenario
from core.airport.holding.tree import scenario_tree
from core.airport.runways.chain import fit_chain
from core.airport.runways.history import read_history
from core.airport.runways.outlook import outlook, sampled_paths
from core.airport.runways.rates import rate_of, read_rates
from core.airport.runways.records import STEP_MIN
from core.airport.runways.score import scores
from core.airport.runways.utility import Limits
from core.airports import airport
from core.clock import DAY_MIN, moment, written
from core.devices import device_for
from core.errors import InputError
from explain.airport.briefing import Briefing, Forecast
from explain.airport.runway_reasons import STEPS, forecast
from explain.airport.words import clock
from runs.airport.settings import DaySettings
from runs.airport.sources import Files
from runs.job import Sink


def forecast_for(
    settings: DaySettings, files: Files, day: Day | None, sink: Sink
) -> tuple[Forecast, tuple[Scenario, ...]]:
    """The model that is scored is the one that forecasts. It learns nothing from later."""
    place, rng = (
        day.airport if day else airport(settings.airport),
        np.random.default_rng(settings.seed),
    )
    made = moment(settings.at) if settings.at.strip() else day.start if day else None
    if day and made and not day.start - DAY_MIN <= made <= day.start:
        raise InputError(
            f"The forecast must be made in the day before the start at {written(day.start)}."
        )
    near = moment(f"{settings.month}-16") if settings.month else made
    history = read_history(files["history"], place, settings.detail, near)
    given = {
        k: v
        for file in files.get("runway-rates", {}).items()
        for k, v in read_rates(*file, history).items()
    }
    first, last = history.log.moments[[0, -1]].tolist()
    made = made or last + STEP_MIN - 1
    since = (
        moment(settings.test_from)
        if settings.test_from.strip()
        else first + (min(last, made) - first) * 2 // 3
    )
    if not first < since < last:
        raise InputError(
            f"The log runs from {written(first)} to {written(last)}. Test from a time within it."
            if settings.test_from.strip()
            else f"The log runs from {written(first)} to {written(last)}, which leaves nothing to "
            f"learn from before {written(made)}. Give a longer or an earlier log."
        )
    sink.report(Briefing("Fitting the runway model"))
    device_for("cpu", large=False)
    chain = fit_chain(
        history,
        min(since, made),
        Limits(settings.max_tailwind_kt, settings.max_crosswind_kt),
        sink.cancelled,
    )
    sink.report(Briefing("Testing it on the rest of the log"))
    count = (day.begins(day.periods) - made) // STEP_MIN + 1 if day else 0
    ahead = outlook(chain, made, max(STEPS, count), settings.in_use)
    rates = tuple(rate_of(each, given, history.log.by_direction) for each in chain.utility.choices)
    found = forecast(chain, ahead, rates, since, scores(chain, since), rng)
    if day is None:
        return found, ()
    states, instrument = sampled_paths(chain, ahead, rng)
    hourly = np.array([(each.visual, each.instrument) for each in rates])[
        states, instrument.astype(int)
    ]
    begins = day.start + day.period_min * np.arange(day.periods)
    landings = hourly[:, (begins // STEP_MIN - ahead.origin - 1).clip(min=0)] * day.period_min / 60
    clocks = [clock(place, each) for each in begins.tolist()]
    return found, scenario_tree(landings, clocks, settings.branches, day.period_min)
