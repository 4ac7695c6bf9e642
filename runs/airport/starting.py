"""The ways to begin an airport day: from files, or from a finished one."""

from dataclasses import replace
from pathlib import PurePath

from core.airport.sample import sample_files
from core.airports import airport, zone_of
from core.clock import next_moment
from core.errors import InputError
from explain.airport import words
from runs.airport.jobs import DAY, Files, Problem, briefing_of, files_of, programme_of
from runs.airport.settings import DaySettings, ReviseSettings
from runs.store import Run, State, flat

ROLES = {
    "schedule": "Arrivals",
    "case": "Case, or capacity scenarios",
    "history": "Runway log and weather",
    "runway-rates": "Rates by configuration",
    "reports": "Airlines' costs and cancellations",
    "own": "Your own programme",
}
SEVERAL = {"history", "reports"}
# The settings and files that a runway forecast and its scenarios do not depend on.
_LATER = {"model", "scope_min", "unlisted", "exempt", "max_hold_min", "air_cost", "cost_growth"}
_LATER |= {"reports", "own"}


def start_day(settings: DaySettings, files: Files, after: Run | None = None) -> Run:
    """The forecast of the run that this one comes `after` is kept, if it would be the same."""
    files = {role: held for role, held in files.items() if held}
    if not files.keys() & {"schedule", "history"}:
        raise InputError(
            "There is nothing to plan. Give the arrivals, or a runway log and weather."
        )
    for role in files.keys() - SEVERAL:
        if len(files[role]) > 1:
            raise InputError(f"{ROLES[role]}: There are several files. Give one.")
    generated = any(
        name.startswith("generated") and content in sample_files().get(role, {}).values()
        for role in files.keys() & {"schedule", "history"}
        for name, content in files[role].items()
    )
    problem = Problem(generated=generated)
    if after and _same_forecast(after, settings, files) and (known := briefing_of(after)).day:
        problem = replace(problem, forecast=known.forecast, scenarios=known.day.scenarios)
    title = "A generated day at Newark" if generated else _title(settings, files)
    return _created(title, problem, settings, files)


def start_revision(
    run: Run, change: ReviseSettings, reports: dict[str, bytes] | None = None
) -> Run:
    from core.airport.holding.flight_tables import with_reports
    from core.airport.holding.revision import revised
    from runs.airport.sources import exempted, with_new_rates

    day, result = programme_of(run)
    if result.broken:
        raise InputError(f"The programme breaks a rule. Mend it first. {result.broken[0]}")
    if not change.at.strip():
        raise InputError("The time of the revision is missing. Give one, such as 14:30.")
    now = next_moment(change.at, day.start, zone_of(day.airport))
    branch = day.branch(change.branch) if change.branch.strip() else None
    day = exempted(revised(day, result.delays, now, branch), change.exempt)
    if change.rates.strip(" ;\n"):
        day = with_new_rates(day, change.rates)
    for file in (reports or {}).items():
        day = with_reports(day, *file)
    first = run.request.title.partition(", revised at")[0]
    title = f"{first}, revised at {words.clock(day.airport, now)}"
    problem = Problem(day, briefing_of(run).generated)
    return _created(title, problem, DaySettings.checked(run.request.settings), files_of(run))


def start_exempted(run: Run, flight: str) -> Run:
    """Plan a day or a revision again, with one more flight exempt."""
    from runs.airport.sources import exempted

    settings, (day, _) = DaySettings.checked(run.request.settings), programme_of(run)
    if day.now is not None:
        problem = Problem(exempted(day, flight), briefing_of(run).generated)
        return _created(run.request.title, problem, settings, files_of(run))
    names = ", ".join(filter(None, [settings.exempt, flight]))
    return start_day(settings.model_copy(update={"exempt": names}), files_of(run), run)


def _created(title: str, problem: Problem, settings: DaySettings, files: Files) -> Run:
    return DAY.create(title, problem, settings, flat(files))


def _title(settings: DaySettings, files: Files) -> str:
    if name := next(iter(files.get("schedule", ())), None):
        return f"Arrivals in {PurePath(name).name}"
    if not settings.airport.strip():
        raise InputError("The airport is not set. Give its code.")
    return f"Runways at {airport(settings.airport).name}"


def _same_forecast(run: Run, settings: DaySettings, files: Files) -> bool:
    if run.progress().state is not State.DONE or briefing_of(run).forecast is None:
        return False
    old, new = run.request.settings | files_of(run), settings.model_dump(mode="json") | files
    return all(old.get(name) == new.get(name) for name in (old | new).keys() - _LATER)
