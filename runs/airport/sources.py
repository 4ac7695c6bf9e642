"""From a user's settings and files to the day that is planned."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.airport.holding.capacity import (
    USUAL,
    Case,
    Window,
    branches_in,
    hourly_rates,
    read_case,
    scenarios_of,
    whole,
)
from core.airport.holding.day import Day, Rules, Scenario
from core.airport.holding.flight_tables import with_reports
from core.airport.holding.schedule_files import read_schedule, within
from core.airports import airport, zone_of
from core.clock import clock_min, moment, on_day, stamp_of
from core.errors import InputError, located
from runs.airport.settings import DaySettings

Files = Mapping[str, Mapping[str, bytes]]  # by role and by name
_HOURS, _HOLD_MIN = 20, 240
_MOST = 200  # periods to which the usual hours are drawn out


@dataclass(frozen=True)
class Read:
    """Without `has_capacity`, the day's one scenario is a stand-in."""

    day: Day
    has_capacity: bool
    notes: tuple[str, ...]


def read_day(settings: DaySettings, files: Files) -> Read:
    cases = [read_case(*file) for file in files.get("case", {}).items()]
    case, [(name, content)] = cases[0] if cases else USUAL, files["schedule"].items()
    code, date = settings.airport.strip() or case.airport, settings.date.strip() or case.date
    schedule = read_schedule(
        name,
        content,
        airport(code) if code else None,
        stamp_of(moment(date)).date() if date else None,
    )
    window = Window(
        clock_min(settings.start.strip() or case.start),
        case.period_min,
        _stated_periods(settings, case) or min(1000, _HOURS * 60 // case.period_min),
    )
    start = on_day(schedule.day, window.clock_min, zone_of(schedule.airport))
    if not (flights := within(schedule.flights, start, start + window.periods * window.period_min)):
        raise InputError(
            f"{name}: No flight arrives in the programme's hours on {schedule.day}. Check the "
            "date and the start."
        )

    def capacity(window: Window) -> tuple[tuple[int, ...], tuple[Scenario, ...]]:
        with located("The unlisted arrivals"):
            rates = hourly_rates(settings.unlisted.strip() or case.unlisted_per_hour)
        named = "".join(files.get("case", ()))
        return whole(window.spread(rates)), _scenarios(settings, case, window, named)

    due = [(each.arrives - start) // window.period_min for each in flights]
    unlisted, scenarios = capacity(window)
    if not _stated_periods(settings, case):  # then it lasts until all have landed, if they can
        longer = (capacity(replace(window, periods=n)) for n in range(window.periods, _MOST, 8))
        unlisted, scenarios = next(filter(partial(_clears, due), longer), (unlisted, scenarios))
    stand_in = (Scenario("", 1.0, unlisted),)
    day = Day(
        schedule.airport,
        start,
        window.period_min,
        flights,
        scenarios or stand_in,
        _rules(settings, case),
        unlisted,
    )
    for file in files.get("reports", {}).items():
        day = with_reports(day, *file)
    notes = [
        "BTS lists only the domestic flights of its reporting carriers: add the rest as unlisted "
        "arrivals."
    ]
    notes *= schedule.is_bts and not any(unlisted)
    zone = zone_of(schedule.airport)
    if outside := sum(
        stamp_of(f.arrives, zone).date() == schedule.day
        and not start <= f.arrives < day.begins(window.periods)
        for f in schedule.flights
    ):
        notes.append(
            "Flights of that day which arrive outside the programme's hours are left out: "
            f"{outside}."
        )
    return Read(exempted(day, settings.exempt), bool(scenarios), tuple(notes))


def exempted(day: Day, names: str) -> Day:
    chosen = {day.position(name) for name in re.split("[,;\n]", names) if name.strip()}
    return replace(
        day,
        flights=tuple(
            replace(f, exempt=True) if k in chosen else f for k, f in enumerate(day.flights)
        ),
    )


def with_new_rates(day: Day, text: str) -> Day:
    """The rates count from the revision. Until then, the scenarios that are left agree."""
    assert day.now is not None
    done = (day.now - day.start) // day.period_min
    ahead = scenarios_of(branches_in(text), Window(0, day.period_min, day.periods - done))
    past = day.scenarios[0].landings[:done]
    return replace(
        day, scenarios=tuple(replace(each, landings=past + each.landings) for each in ahead)
    )


def _clears(due: list[int], capacity: tuple[tuple[int, ...], tuple[Scenario, ...]]) -> bool:
    """Say whether, without any hold, no flight is left in the air at the end of any scenario."""
    unlisted, scenarios = capacity
    arriving = np.bincount(due, minlength=len(unlisted)) + unlisted
    return all((arriving - each.landings)[::-1].cumsum().max() <= 0 for each in scenarios)


def _stated_periods(settings: DaySettings, case: Case) -> int:
    if settings.hours:
        return max(1, round(settings.hours * 60 / case.period_min))
    listed = max(
        (len(each.landings_per_period) for each in case.scenarios if not each.branches), default=0
    )
    return min(1000, case.periods or listed)


def _scenarios(
    settings: DaySettings, case: Case, window: Window, name: str
) -> tuple[Scenario, ...]:
    if settings.rates.strip(" ;\n"):
        return scenarios_of(branches_in(settings.rates), window)
    with located(name):
        if case.tree and case.scenarios:
            raise InputError("It has both scenarios and a tree. Keep one.")
        return (
            scenarios_of(branches, window)
            if (branches := [case.tree] if case.tree else case.scenarios)
            else ()
        )


def _rules(settings: DaySettings, case: Case) -> Rules:
    given = np.atleast_1d(case.ground_cost_per_period or 0.0)
    longest = case.max_hold_periods or (
        len(given) if len(given) > 1 else _HOLD_MIN // case.period_min
    )
    longest = max(1, settings.max_hold_min // case.period_min) if settings.max_hold_min else longest
    steps = np.pad(given, (0, longest), "edge")[:longest] + settings.cost_growth * np.arange(
        longest
    )
    scope = next(
        s for s in (settings.scope_min, case.scope_max_duration_min, 1440) if s is not None
    )
    return Rules(tuple(steps.tolist()), settings.air_cost or case.air_cost_per_period, scope)
