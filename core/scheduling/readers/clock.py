"""Reads a table's lengths of time and its moments, whatever units and dates they are written in."""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from core.errors import InputError, quoted
from core.scale import MAX_DECIMALS, Scale
from core.scheduling.calendars import DAY, OFFICE, Calendar, timeline_of
from core.scheduling.draft import Draft
from core.scheduling.limits import MAX_TICKS
from core.scheduling.project import Project
from core.scheduling.readers.dates import Dates, is_date, minutes_between
from core.tables import Table, simplified

_SPELLINGS = {
    "second": "s sec secs",
    "minute": "m min mins",
    "hour": "h hr hrs",
    "day": "d dy dys",
    "week": "w wk wks",
    "month": "mo mon mons",
    "shift": "",
    "period": "",
}
UNITS = {
    word: unit for unit, short in _SPELLINGS.items() for word in (unit, f"{unit}s", *short.split())
}
UNIT = f"(?:{'|'.join(sorted(UNITS, key=len, reverse=True))})"
SERIAL_DATE = re.compile(r"[3-6][0-9]{4}([.,][0-9]+)?")
_TERM = re.compile(rf"([0-9.,]*[0-9.])\s*(e?)({UNIT})(?![a-z])\??\s*", re.IGNORECASE)
_WITH_UNIT = re.compile(rf"(.*[0-9.])\s*(e?)({UNIT})\??", re.IGNORECASE)
_ELAPSED: dict[str, Decimal | int] = {
    "second": Decimal(1) / 60,
    "minute": 1,
    "hour": 60,
    "day": DAY,
    "week": 7 * DAY,
    "month": 30 * DAY,
}


def units_in(cells: Iterable[str]) -> set[str]:
    return {UNITS[term[3].lower()] for cell in set(cells) for term in _TERM.finditer(cell)}


def unit_of(table: Table, column: str) -> str | None:
    """Return the unit that a column's heading ends with."""
    words = (
        simplified(table.header[table.columns[column]]).split() if column in table.columns else []
    )
    return UNITS.get(words[-1]) if len(words) > 1 else None


def is_elapsed(text: str) -> bool:
    """Say whether a length counts nights and weekends too, as "3ed" does."""
    return any(term[2] for term in _TERM.finditer(text))


def not_negative(value: Decimal, what: str) -> Decimal:
    if value < 0:
        raise InputError(f"{what} is {value}. Use 0 or more.")
    if 0 < value < Decimal(1).scaleb(-MAX_DECIMALS):
        raise InputError(f"{what} is {value}, too small to count. Use a smaller unit.")
    return value


class Clock:
    """With a start, lengths come as minutes and moments as minutes on the wall clock.
    Without, both come as millionths of the unit.

    A number without a unit is in its column's, or else in `bare`.
    """

    def __init__(
        self,
        unit: str,
        bare: str | None,
        dates: Dates,
        start: datetime | None = None,
        calendar: Calendar = OFFICE,
        day: int = 0,
    ) -> None:
        self.unit, self.start, self.dates, self.converted = unit, start, dates, False
        self._bare, self._calendar, self.day = bare, calendar, day or calendar.day_minutes
        week = self.day * sum(map(bool, calendar.week))
        self._minutes = _ELAPSED | {"day": self.day, "week": week, "month": 4 * week}
        self._known: dict[tuple[type, str, str | None], int] = {}

    def span(self, table: Table, text: str, what: str, column: str = "") -> int:
        """Read "2.5", "4h" or "1d 4h"."""
        if (key := (type(text), text, column)) not in self._known:
            steps, unit = Decimal(0), unit_of(table, column) or self._bare or ""
            several = len(terms := _TERM.findall(text)) > 1 and not _TERM.sub("", text)
            if not several:
                last = _WITH_UNIT.fullmatch(text)
                terms = [last.groups() if last else (text, "", "")]
            for number, elapsed, word in terms:
                value = not_negative(table.number(number, what), what)
                steps += self._steps(value, UNITS.get(word.lower(), unit), bool(elapsed), what)
            self._known[key] = round(steps)
        return self._known[key]

    def moment(
        self, table: Table, text: str, what: str, column: str = "", evening: bool = False
    ) -> int:
        """Read a date, or the working time since the start."""
        if self.start and SERIAL_DATE.fullmatch(text):
            raise InputError(
                f"{what} is {text}, a spreadsheet's number for a date. Write it as a date."
            )
        if not is_date(text):
            time = self.span(table, text, what, column)
            return (
                int(timeline_of(self.start, (self._calendar,)).minutes(time, evening))
                if self.start
                else time
            )
        if not self.start:
            raise InputError(
                f"{what} is a date, but the durations are not in hours, days or weeks. Write "
                'their unit in the heading, as in "Duration (days)".'
            )
        return minutes_between(self.start, self.dates.read(text, what, evening))

    def finish(self, draft: Draft) -> Project:
        if self.converted and not self.start:
            draft.notes.append(f"A day counts as {self.day / 60:g} hours, and a week as 5 days.")
        if self.start:
            return draft.dated(
                self.start, Scale(0, self.unit, int(self._minutes[self.unit]), self.day)
            )
        return draft.scaled(self.unit)

    def _steps(self, value: Decimal, unit: str, elapsed: bool, what: str) -> Decimal:
        if value == 0 or (unit == self.unit and not self.start and not elapsed):
            return value.scaleb(MAX_DECIMALS)
        if not unit:
            raise InputError(f"{what} has no unit, and other times have several. Add its unit.")
        if not {unit, self.unit} <= self._minutes.keys():
            raise InputError(
                f"{what} is in {unit}s, but other times are in {self.unit}s. Use one unit for all."
            )
        if elapsed and not self.start:
            raise InputError(
                f"{what} is elapsed time, which needs dates. Give the project a start."
            )
        minutes = value * (_ELAPSED if elapsed else self._minutes)[unit]
        self.converted = True
        return minutes if self.start else (minutes / self._minutes[self.unit]).scaleb(MAX_DECIMALS)


def tick_of(project: Project, text: str, what: str, evening: bool = False) -> int:
    """Read a moment that a user typed about a project: a date, or a number in its unit."""
    return int(exact_tick_of(project, text, what, evening))


def exact_tick_of(project: Project, text: str, what: str, evening: bool = False) -> float:
    """It may lie between two ticks."""
    if is_date(text):
        if project.timeline is None:
            raise InputError(
                f"{what} is a date, but the project has none. Write a number of "
                f"{project.time.unit}s."
            )
        return project.timeline.tick_at(Dates().read(text, what, evening))
    if not re.fullmatch(r"[0-9]{0,15}\.?[0-9]{1,30}([eE][+-]?[0-9]{1,2})?", text := text.strip()):
        raise InputError(
            f"{what} is {quoted(text)}. Write a number{' or a date' * bool(project.start)}."
        )
    steps = Decimal(text) * project.time.steps_per_unit
    return min(round(steps) if project.start else float(steps), 2 * MAX_TICKS)
