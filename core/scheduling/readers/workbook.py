"""From a task table, and the tables beside it, to a project."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

from core.errors import InputError, located, quoted
from core.scheduling.calendars import DAY, OFFICE, Calendar
from core.scheduling.draft import Draft
from core.scheduling.limits import check_size
from core.scheduling.project import Project
from core.scheduling.readers.calendar_tables import read_agenda, read_calendars, span_in
from core.scheduling.readers.cells import amount_in
from core.scheduling.readers.choices import Choices, Files
from core.scheduling.readers.clock import UNITS, Clock, unit_of, units_in
from core.scheduling.readers.dates import Dates, is_date, minutes_between
from core.scheduling.readers.estimates import read_estimates
from core.scheduling.readers.layout import Layout, find_layout
from core.scheduling.readers.progress import read_progress
from core.scheduling.readers.supplies import Supply, read_capacities, read_workers
from core.scheduling.readers.task_table import TaskReader
from core.tables import Table, simplified, top_rows

_ACTUAL = ("started", "finished")
_PLANNED = ("start", "start_date", "baseline")
_BEGINNINGS = ("release", "pinned", *_ACTUAL)
_BINDING = (*_BEGINNINGS, "start_by", "finish_from", "deadline", "from", "absent")
_MOMENTS = (*_PLANNED, *_BINDING, "due", "days")
_SETTINGS = {"start": "start", "status date": "status_date", "hours per day": "hours_per_day"}
_ON_A_CLOCK = ("minute", "hour", "day", "week", "month")


def read_tables(files: Files, choices: Choices) -> Project:
    layout = find_layout(files, choices)
    source, table = layout.tables["tasks"]
    draft = Draft(layout.title)
    choices = _with_settings(layout, choices, draft)
    dates = Dates([*_cells(layout, _MOMENTS), choices.start, choices.status_date])
    defined = _calendars(layout, dates)
    with located(source.place):
        check_size(len({table.cell(row, "id") for _, row in table.rows}))
        clock = _clock(layout, choices, dates, defined, draft)
    calendars = (
        {each.name: draft.calendar(each) for each in defined or [OFFICE]} if clock.start else {}
    )
    supplies: dict[str, Supply | None] = {}
    if "capacities" in layout.tables:
        with located(layout.tables["capacities"][0].place):
            supplies = read_capacities(layout.tables["capacities"][1], clock, draft)
    for name, text in choices.capacities.items():
        known = next((key for key in supplies if key.casefold() == name.casefold()), name)
        amount = amount_in(replace(table, point_is_decimal=True), text, f"The capacity of {name}")
        supplies[known] = replace(supplies.get(known) or Supply(), steps={0: amount})
    if "workers" in layout.tables:
        with located(layout.tables["workers"][0].place):
            read_workers(layout.tables["workers"][1], clock, draft, calendars)
    with located(source.place):
        TaskReader(table, clock, draft, supplies, calendars).read()
    if "estimates" in layout.tables:
        read_estimates(layout.tables["estimates"][1], clock, draft)
    tracked, progress = layout.tables.get("progress", (source, table))
    with located(tracked.place):
        read_progress(progress, clock, draft, choices.status_date)
    if clock.start and choices.start:
        draft.status = max(
            draft.status, minutes_between(clock.start, dates.read(choices.start, "The start"))
        )
    draft.remark("These sheets were not used", *layout.unused)
    with located(source.place):
        return clock.finish(draft)


def _with_settings(layout: Layout, choices: Choices, draft: Draft) -> Choices:
    """Fill what the user left open from the table of settings, or a progress sheet's title rows."""
    given: dict[str, Any] = {}
    if "settings" in layout.tables:
        table = layout.tables["settings"][1]
        for _, row in table.rows:
            if (name := simplified(table.cell(row, "setting"))) in _SETTINGS:
                given[_SETTINGS[name]] = table.cell(row, "value")
            else:
                draft.remark("These settings were not used", table.cell(row, "setting"))
    for row in top_rows(layout.tables["progress"][0].sheet) if "progress" in layout.tables else ():
        for label, value in pairwise(row):
            if simplified(label).endswith("status date") and is_date(value):
                given["status_date"] = value
    return replace(choices, **{k: v for k, v in given.items() if not getattr(choices, k)})


def _cells(layout: Layout, columns: tuple[str, ...]) -> Iterator[str]:
    """Yield each moment that stands in one of these columns of any table."""
    for _, table in layout.tables.values():
        for k in (table.columns[column] for column in columns if column in table.columns):
            for cell in {row[k] for _, row in table.rows}:
                yield from (end for part in cell.split(";") for end in span_in(part))


def _calendars(layout: Layout, dates: Dates) -> list[Calendar]:
    calendars: list[Calendar] = []
    for part in ("calendars", "agenda"):
        if part in layout.tables and not calendars:
            source, table = layout.tables[part]
            with located(source.place):
                found = (
                    read_calendars(table, dates)
                    if part == "calendars"
                    else [read_agenda(table, layout.title, dates)]
                )
            calendars = [calendar for calendar in found if calendar]
    return calendars


def _clock(
    layout: Layout, choices: Choices, dates: Dates, calendars: list[Calendar], draft: Draft
) -> Clock:
    table = layout.tables["tasks"][1]
    unit, bare = _units(table)
    start = _start(layout, choices, dates)
    if (
        start
        and unit == "period"
        and (calendars or choices.start or any(map(is_date, _cells(layout, _BINDING))))
    ):
        unit = bare = "day"
        draft.notes.append("The durations have no unit and count as days.")
    if unit not in _ON_A_CLOCK:
        start = None
    if start and not calendars:
        draft.notes.append(
            "There is no calendar, so work runs Monday to Friday, 08:00 to 17:00 with an hour's "
            "lunch."
        )
    if not start:
        draft.remark(
            "There is no start date, so these calendars were not used", *(c.name for c in calendars)
        )
    day = 0
    if choices.hours_per_day:
        day = round(60 * table.number(choices.hours_per_day, "The hours per day"))
        if not 0 < day <= DAY:
            raise InputError(
                f"The hours per day are {quoted(choices.hours_per_day)}. Use up to 24."
            )
    return Clock(unit, bare, dates, start, calendars[0] if calendars else OFFICE, day)


def _units(table: Table) -> tuple[str, str | None]:
    """Return the project's unit, and that of a bare number. Mixed units count in the smallest."""
    if stated := unit_of(table, "duration"):
        return stated, stated
    found = units_in(table.cell(row, "duration") for _, row in table.rows)
    found = found or {unit for column in _MOMENTS if (unit := unit_of(table, column))}
    found = found or units_in(table.cell(row, "release") for _, row in table.rows)
    if len(found) > 1:
        smallest = min(found, key=list(UNITS.values()).index)
        return "hour" if smallest == "minute" else smallest, None
    return (unit := next(iter(found), "period")), unit


def _start(layout: Layout, choices: Choices, dates: Dates) -> datetime | None:
    """Take the given start or the first date, but no later than work that has begun."""
    texts = filter(is_date, _cells(layout, _ACTUAL if choices.start else _BEGINNINGS))
    found = [dates.read(text, "A start") for text in (*texts, choices.start) if text]
    for text in () if choices.start else filter(is_date, _cells(layout, _PLANNED)):
        with suppress(InputError):  # planned dates are only compared, and the reader notes this
            found.append(dates.read(text, ""))
    if not found and (later := next(filter(is_date, _cells(layout, _BINDING)), None)):
        raise InputError(
            f"There are dates, such as {quoted(later)}, but none says when the project starts. "
            "Give its start, as with --start 2027-03-01."
        )
    return min(found, default=None)
