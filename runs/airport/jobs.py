"""Running an airport's day, and asking about it."""

from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from typing import Any

from core.airport.holding.day import Day, Scenario
from core.airport.holding.result import Model, Result
from core.errors import InputError
from explain.airport import exports, runway_words, words
from explain.airport.briefing import Briefing, Forecast, Release, Worth
from runs.airport.settings import DaySettings, ReleaseSettings
from runs.job import Job, Quality, Settings, Sink
from runs.store import Run, by_role

Files = dict[str, dict[str, bytes]]  # by role and by name


@dataclass(frozen=True)
class Problem:
    """What need not be worked out from the files: a revision's `day`, or an earlier forecast."""

    day: Day | None = None
    generated: bool = False
    forecast: Forecast | None = None
    scenarios: tuple[Scenario, ...] = ()


def files_of(run: Run) -> Files:
    return by_role(run.inputs())


@lru_cache(maxsize=4)
def briefing_of(run: Run) -> Briefing:
    found = DAY.result_of(run) if run.request.job == DAY.name else None
    if found is None or not (found.forecast or found.result) or run.progress().active:
        raise InputError(
            f"Run {run.id} has no finished airport day. Choose one from the list of runs."
        )
    return found


def programme_of(run: Run) -> tuple[Day, Result]:
    if (briefing := briefing_of(run)).day is None or briefing.result is None:
        raise InputError(f"Run {run.id} has no programme. Run it with the day's arrivals.")
    return briefing.day, briefing.result


def day_json(run: Run) -> dict[str, Any]:
    briefing, data = briefing_of(run), {"run": run.id}
    notes = [*briefing.notes, *(briefing.forecast.notes if briefing.forecast else ())]
    runways = exports.forecast_data(briefing.forecast) if briefing.forecast else {}
    if briefing.day and briefing.result:
        notes = [
            *words.assurance(briefing.day, briefing.result),
            *words.assumptions(briefing.day),
            *notes,
        ]
        runways = exports.programme_data(briefing.day, briefing.result) | {
            "runways": runways or None
        }
    return data | runways | {"generated": briefing.generated, "notes": notes}


def _day(run: Run, settings: DaySettings, sink: Sink) -> Briefing:
    from core.airport.holding.flight_tables import read_programme
    from core.airport.holding.solve import solve

    sink.report(Briefing("Reading the files"))
    problem = run.read("problem", Problem)
    files = {} if problem.day else files_of(run)
    briefing = replace(_prepared(problem, settings, files, sink), generated=problem.generated)
    if (day := briefing.day) is None:
        return briefing
    own = [read_programme(day, *file) for file in files.get("own", {}).items()]
    sink.report(replace(briefing, stage="Planning the programmes"))

    def issued(result: Result) -> None:
        sink.report(replace(briefing, stage="Trading the slots", result=result))

    result = solve(day, Model(settings.model), own[0] if own else None, sink.cancelled, issued)
    return replace(briefing, result=result)


def _prepared(problem: Problem, settings: DaySettings, files: Files, sink: Sink) -> Briefing:
    """Return the runway forecast and the day with its capacity, as far as the files give them."""
    from runs.airport.sources import read_day

    if problem.day:
        return Briefing(day=problem.day)
    if "schedule" not in files:
        return Briefing(forecast=_forecast(settings, files, None, sink)[0])
    read, forecast, scenarios = read_day(settings, files), problem.forecast, problem.scenarios
    if forecast is None and "history" in files:
        forecast, scenarios = _forecast(settings, files, read.day, sink)
    if read.has_capacity:
        entered = ("The capacity is the one that you entered, not that of the runway forecast.",)
        return Briefing("", forecast, read.day, notes=read.notes + entered * bool(forecast))
    if forecast is None:
        raise InputError(
            "The capacity is missing. Give hourly rates, a case, or a runway log and weather."
        )
    assumed = "; ".join(each.configuration for each in forecast.rates if each.assumed)
    notes = (f"The landing rates of {assumed} are assumed: enter yours.",) * bool(assumed)
    return Briefing("", forecast, replace(read.day, scenarios=scenarios), notes=read.notes + notes)


def _forecast(
    settings: DaySettings, files: Files, day: Day | None, sink: Sink
) -> tuple[Forecast, tuple[Scenario, ...]]:
    """Only a day with a runway log pays for loading torch."""
    from runs.airport.forecasting import forecast_for

    return forecast_for(settings, files, day, sink)


def _headline(run: Run, briefing: Briefing) -> str:
    if briefing.day and briefing.result:
        return words.headline(briefing.day, briefing.result)
    return runway_words.headline(briefing.forecast) if briefing.forecast else briefing.stage


def _worth(question: Run, settings: Settings, sink: Sink) -> Worth:
    from explain.airport.what_if import worth

    return worth(*programme_of(question.parent), sink.cancelled)


def _release(question: Run, settings: ReleaseSettings, sink: Sink) -> Release:
    from explain.airport.what_if import release

    day, result = programme_of(question.parent)
    return release(day, result, day.position(settings.flight))


def _warm() -> None:
    import_module("core.airport.holding.solve")


def _forget_forecast(run: Run) -> None:
    run.write("problem", replace(run.read("problem", Problem), forecast=None, scenarios=()))


def _about_worth(question: Run, answer: Worth) -> str:
    return words.worth(programme_of(question.parent)[0], answer)


_LATE = "runs.airport.sources", "runs.airport.forecasting"
DAY = Job(
    "airport.day",
    DaySettings,
    Briefing,
    _day,
    _headline,
    _warm,
    late_modules=_LATE,
    quality=Quality(
        "Expected cost", lambda run, found: found.result.costs.total if found.result else None
    ),
    detach=_forget_forecast,
)
WORTH = Job("airport.worth", Settings, Worth, _worth, _about_worth, _warm)
RELEASE = Job(
    "airport.release",
    ReleaseSettings,
    Release,
    _release,
    lambda _, found: words.released(found),
    _warm,
)
