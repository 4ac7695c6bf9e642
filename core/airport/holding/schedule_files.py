"""Schedules of arrivals: the three layouts of BTS downloads, and a plain table."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, tzinfo
from functools import partial
from typing import Any

import numpy as np

from core import clock
from core.airport.holding.day import Arrival
from core.airports import Airport, airport, code_in, iata_code, known_airport, zone_of
from core.clock import DAY_MIN, clock_min, moment_reader, on_day, stamp_of
from core.errors import InputError, located, quoted
from core.frames import Frame, find_frame

FLIGHT = (
    "flight( ?(id|no|num|number))?|id|call ?sign|acid|op carrier fl num|flight number reporting "
    "airline"
)
# What an airline says about a flight, in a schedule or in a table of its own.
NEWS = {
    "cost": "(delay )?cost( (per|a) min(ute)?)?|weight|priority",
    "buffer": "(buffer|slack)( min(utes)?)?",
    "cancelled": "cancell?ed",
    "ready": "ready|earliest( arrival)?",
    "exempt": "exempt(ed)?",
}
_HEADINGS = NEWS | {
    "flight": FLIGHT,
    "unique carrier": "(op )?unique ?carrier|reporting airline",
    "carrier": "(op )?carrier( code)?|airline|operator",
    "origin": "origin( airport)?|from|adep",
    "destination": "dest(ination)?( airport)?|to|ades",
    "date": "fl(ight)? ?date|date( mm dd yyyy)?",
    "bts arrival": "crs ?arr ?time|scheduled arrival time",
    "bts departure": "crs ?dep ?time",
    "bts duration": "crs ?elapsed ?time|scheduled elapsed time minutes",
    "arrival": "(scheduled )?arrival( local)?|arrival time|arrives|sta|eta|sibt",
    "arrival utc": "(scheduled )?arrival( time)? utc",
    "departure": "(scheduled )?departure( time)?( local)?|departs|std|etd|sobt",
    "departure utc": "(scheduled )?departure( time)? utc",
    "duration": "(duration|flight time|block( time)?|ete)( min(utes)?)?",
    "actual duration": "actual elapsed time minutes",
}
_YES, _NO = (
    ("1", "1.0", "1.00", "yes", "y", "true", "x"),
    ("0", "0.0", "0.00", "no", "n", "false", ""),
)


@dataclass(frozen=True)
class Schedule:
    """The flights that arrive within two days of the day's midnight."""

    airport: Airport
    day: date
    flights: list[Arrival]
    is_bts: bool


def read_schedule(name: str, content: bytes, place: Airport | None, day: date | None) -> Schedule:
    with located(name):
        frame = find_frame(name, content, _HEADINGS, ["flight"])
        if frame is None:
            raise InputError("It has no column of flights. Name one flight.")
        is_bts = bool(frame.first("bts duration", "bts departure"))
        for what, columns in {
            "scheduled arrivals. Name one arrival, or download CRSArrTime": (
                "arrival",
                "arrival utc",
                "bts arrival",
            ),
            "durations or departures. Name one duration, or download CRSElapsedTime": (
                "duration",
                "departure",
                "departure utc",
                "bts duration",
                "bts departure",
            ),
            "dates. Download FlightDate": ("date",) if is_bts else ("flight",),
        }.items():
            if not frame.first(*columns):
                raise InputError(f"It has no column of {what} too.")
        if not len(frame):
            raise InputError("It has no flights. Choose a file with rows.")
        place = place or _own_airport(frame, content)
        own = "", place.name, iata_code(place)
        frame = frame.where(np.isin(frame.read("destination", code_in), own))
        if not len(frame):
            raise InputError(f"It has no flight to {place.name}. Check the airport.")
        dates = _dates(frame, is_bts, zone_of(place))
        day = day or _own_day(dates)
        near = np.array([abs(((each or day) - day).days) <= 2 for each in dates])
        days = [each or day for each, kept in zip(dates, near, strict=True) if kept]
        frame = frame.where(near)
        times = (_bts_times if is_bts else _plain_times)(frame, days, zone_of(place))
        return Schedule(place, day, _flights(frame, times, zone_of(place)), is_bts)


def _own_airport(frame: Frame, content: bytes) -> Airport:
    codes = list({code_in(cell) for cell in frame.coded("destination")[0] if cell})
    if titled := re.search(rb"Destination Airport:.*\(([A-Z]{3})\)", content[:2000]):
        codes = [titled[1].decode()]
    if len(codes) != 1:
        raise InputError(f"It names {len(codes) or 'no'} destinations. Set the airport.")
    return airport(codes[0])


def _dates(frame: Frame, is_bts: bool, zone: tzinfo) -> list[date | None]:
    column = frame.first("date", "arrival", "arrival utc", "bts arrival")
    zone = UTC if column == "date" else zone
    read = moment_reader(frame.coded(column)[0], zone, is_bts or None)
    return frame.read(
        column, lambda text: None if clock.is_clock(text) else stamp_of(read(text), zone).date()
    )


def _own_day(dates: list[date | None]) -> date:
    """A few flights may belong to the day before or after."""
    if not (counts := Counter(filter(None, dates))):
        raise InputError("Its times have no date. Set the date.")
    day, count = counts.most_common(1)[0]
    if count < 0.6 * counts.total():
        raise InputError(f"It runs from {min(counts)} to {max(counts)}. Set the date.")
    return day


def _bts_times(frame: Frame, days: list[date], zone: tzinfo) -> list[tuple[int, int]]:
    """The date is that of the departure, and each time is local to its own airport."""
    zones = frame.read(
        "origin", lambda code: zone_of(found) if (found := known_airport(code)) else zone
    )
    leaving = frame.read("bts departure", lambda text: clock_min(text) if text else None)
    rows = zip(
        days,
        zones,
        leaving,
        frame.read("bts arrival", clock_min),
        frame.numbers("bts duration", 0),
        strict=True,
    )
    times = []
    for day, origin, leaves, lands, minutes in rows:
        about = on_day(day, DAY_MIN // 2 if leaves is None else leaves, origin)
        options = [on_day(day, lands + lap * DAY_MIN, zone) for lap in (-1, 0, 1, 2)]
        arrives = min(options, key=lambda at: abs(at - (minutes or 300) - about + 0.1))
        times.append((arrives, int(minutes) or (arrives - about) * (leaves is not None)))
    return times


def _plain_times(frame: Frame, days: list[date], zone: tzinfo) -> list[tuple[int, int]]:
    """Times are those of the destination, unless they or their heading say otherwise."""

    def column(*names: str) -> list[tuple[int, bool]]:
        name = frame.first(*names)
        usual = UTC if name.endswith("utc") else zone
        read = moment_reader(frame.coded(name)[0], usual)

        def either(text: str) -> Any:
            if not clock.is_clock(bare := text.upper().removesuffix("Z")):
                return read(text)
            return clock_min(bare), UTC if bare != text.upper() else usual

        pairs = zip(days, frame.read(name, either), strict=True)
        return [
            (on_day(day, *at), True) if isinstance(at, tuple) else (at, False) for day, at in pairs
        ]

    arrives = [at for at, _ in column("arrival", "arrival utc", "bts arrival")]
    if frame.first("duration"):
        minutes = frame.read(
            "duration",
            lambda text: (
                clock_min(text) if ":" in text else round(frame.table.number(text, "The duration"))
            ),
        )
    else:
        pairs = zip(arrives, column("departure", "departure utc"), strict=True)
        minutes = [
            (at - leaves) % DAY_MIN if undated else at - leaves for at, (leaves, undated) in pairs
        ]
    return list(zip(arrives, minutes, strict=True))


def _flights(frame: Frame, times: list[tuple[int, int]], zone: tzinfo) -> list[Arrival]:
    carriers = frame.read(frame.first("unique carrier", "carrier"), str.upper)
    rows = zip(
        frame.rows,
        frame.read("flight", str.upper),
        carriers,
        frame.read("origin", code_in),
        times,
        strict=True,
    )
    flights = []
    for row, text, carrier, origin, (arrives, minutes) in rows:
        if not 0 < minutes <= DAY_MIN or not text:
            cause = f"It would fly for {minutes} minutes" if text else "The flight has no name"
            raise InputError(f"Row {row}: {cause}. Mend it.")
        name = "".join(text.split())
        if carrier and (number := re.fullmatch(r"(\d[.,]\d{3}|\d+)(?:\.0)?", name)):
            name = carrier + re.sub(r"^0+(?=.)|[.,]", "", number[1])
        prefix = re.match("[A-Z]{3}|[A-Z][A-Z0-9]|[0-9][A-Z]", name)
        flights.append(
            Arrival(name, carrier or (prefix[0] if prefix else "?"), origin, arrives, minutes)
        )
    flights = list(map(with_news, flights, news(frame, zone)))
    if frame.first("actual duration"):  # the web report's only sign of a flight that never landed
        never = frame.numbers("actual duration", 1) == 0
        flights = [replace(f, cancelled=bool(gone)) for f, gone in zip(flights, never, strict=True)]
    return flights


def news(frame: Frame, zone: tzinfo) -> list[dict[str, Any]]:
    """Return each row's filled cells. A time of `ready` is read once its flight is known."""

    def amount(text: str) -> float:
        if not 0 <= (value := float(frame.table.number(text, "The cost or buffer"))) <= 1e9:
            raise InputError(f"{quoted(text)} is no cost or buffer. Write 0 or more.")
        return value

    def truth(text: str) -> bool:
        if text.lower() not in _YES + _NO:
            raise InputError(f"{quoted(text)} is neither yes nor no. Write one of them.")
        return text.lower() in _YES

    def ready(text: str) -> Any:
        clock.next_moment(text, 0, zone)  # a wrong one gets its row's number
        return lambda arrives: clock.next_moment(text, arrives - DAY_MIN // 4, zone)

    def filled(meaning: Callable[[str], Any], text: str) -> Any:
        return meaning(text) if text else None

    meanings: dict[str, Any] = {
        "cost": amount,
        "buffer": amount,
        "cancelled": truth,
        "exempt": truth,
        "ready": ready,
    }
    columns = {
        name.replace("buffer", "buffer_min"): frame.read(name, partial(filled, meaning))
        for name, meaning in meanings.items()
    }
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


def with_news(flight: Arrival, told: dict[str, Any]) -> Arrival:
    return replace(
        flight, **told | ({"ready": told["ready"](flight.arrives)} if "ready" in told else {})
    )


def within(flights: list[Arrival], start: int, end: int) -> tuple[Arrival, ...]:
    """Put the flights in schedule order. A name that comes again gets -2, -3 and so on."""
    seen, found = Counter[str](), []
    for flight in sorted(
        (f for f in flights if start <= f.arrives < end), key=lambda f: (f.arrives, f.id)
    ):
        seen[flight.id] += 1
        found.append(
            replace(flight, id=f"{flight.id}-{seen[flight.id]}") if seen[flight.id] > 1 else flight
        )
    return tuple(found)
