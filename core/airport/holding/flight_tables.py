"""Tables about a day's flights: what airlines report, and a user's own programme."""

from dataclasses import replace

import numpy as np

from core.airport.holding.day import Day
from core.airport.holding.schedule_files import FLIGHT, NEWS, news, with_news
from core.airports import zone_of
from core.arrays import Ints
from core.clock import DAY_MIN, next_moment
from core.errors import InputError, located
from core.frames import find_frame

_PROGRAMME = {
    "flight": FLIGHT,
    "scenario": "scenario|branch",
    "delay": "(ground )?(delay|hold)( min(utes)?)?",
    "departure": "(controlled )?departure( time)?|edct",
    "departure utc": "(controlled )?departure( time)? utc",
    "slot": "slot|cta|(controlled )?arrival( time)?",
    "slot utc": "(slot|(controlled )?arrival( time)?) utc",
}


def with_reports(day: Day, name: str, content: bytes) -> Day:
    """Take in the airlines' costs, cancellations and late flights."""
    with located(name):
        frame = find_frame(name, content, NEWS | {"flight": FLIGHT}, ["flight"])
        if frame is None or not frame.first(*NEWS):
            raise InputError(f"It needs the column flight, and one of {', '.join(NEWS)}.")
        flights = list(day.flights)
        for k, told in zip(
            frame.read("flight", day.position), news(frame, zone_of(day.airport)), strict=True
        ):
            flights[k] = with_news(flights[k], told)
    return replace(day, flights=tuple(flights))


def read_programme(day: Day, name: str, content: bytes) -> Ints:
    """A flight that is not listed leaves on time. A row without a scenario holds for all."""
    with located(name):
        frame = find_frame(name, content, _PROGRAMME, ["flight"])
        if frame is None or not (given := [c for c in list(_PROGRAMME)[2:] if frame.first(c)]):
            raise InputError("It needs the column flight, and one of delay, departure and slot.")
        delays, seen = np.tile(day.earliest - day.arrives, (len(day.scenarios), 1)), set()
        branches = frame.read("scenario", lambda text: day.branch(text) if text else None)
        cells = zip(*(frame.read(column, str) for column in given), strict=True)
        for row, k, q, texts in zip(
            frame.rows, frame.read("flight", day.position), branches, cells, strict=True
        ):
            with located(f"Row {row}"):
                if (k, q) in seen:
                    raise InputError(f"{day.flights[k].id} is listed twice. Keep one row.")
                seen.add((k, q))
                minutes = {
                    round(frame.table.number(text, "The delay"))
                    if column == "delay"
                    else _delay(day, k, column, text)
                    for column, text in zip(given, texts, strict=True)
                    if text
                }
                if len(minutes) > 1:
                    raise InputError(
                        "Its delay and its times disagree. Keep just one of those columns."
                    )
                if abs(delay := max(minutes, default=0)) > DAY_MIN:
                    raise InputError("Its delay is over a day. Check its date.")
                delays[slice(None) if q is None else q, k] = delay
    return delays


def _delay(day: Day, k: int, column: str, text: str) -> int:
    flight = day.flights[k]
    planned = flight.departs if column.startswith("departure") else flight.arrives
    text += "Z" * (column.endswith("utc") and not text.upper().endswith("Z"))
    return next_moment(text, planned - DAY_MIN // 4, zone_of(day.airport)) - planned
