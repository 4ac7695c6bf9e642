"""The layouts that tracks come in. A layout's columns say which it is, and so its units."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa

from core.arrays import Bools, Floats, Ints
from core.atmosphere import FOOT_M, LEVEL_M
from core.clock import clock_min, odd_seconds
from core.earth import read_place
from core.errors import InputError, quoted
from core.frames import OTHER, Frame, find_frame, typed_frame
from core.tables import simplified
from core.text import as_text
from core.trajectories.track import HOUR, LANDING, PLAN, TYPE, WEEKDAY, Fact

CALLSIGN, DAYS = "callsign", ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_UNITS = {"feet": FOOT_M, "metres": 1.0, "level": LEVEL_M}
_HIGHEST_M = 20_000
_HEIGHT = "(baro(metric)? ?|pressure )?alt(itude)?"
HEADINGS = {
    "flight": "flight ?id|flight|(trajectory|track) id",
    "aircraft": "icao24|hex",
    CALLSIGN: "call ?sign",
    "timestamp": "time ?stamp( utc)?",
    "time": "(date ?)?time( utc)?",
    "clock": "time [a-z]{1,3}t",
    "elapsed": "t s|t|time s|seconds|elapsed( s)?",
    "latitude": "lat(itude)?( deg)?",
    "longitude": "(lon|lng|long|longitude)( deg)?",
    "position": "position",
    "feet": f"{_HEIGHT} (in )?(ft|feet)|feet",
    "metres": f"{_HEIGHT} (in )?(m|met(er|re)s)|met(er|re)s",
    "level": "flight ?level|fl",
    "altitude": "alt(itude)?",
    "baroaltitude": "baro ?altitude",
    "ground": "on ?ground",
    "course": "(track|course|direction)( deg)?",
    "heading": "heading( deg)?",
    "groundspeed": "groundspeed",
    "mph": "mph",
    TYPE: "type ?code|(aircraft |ac ?)?type",
    PLAN: "(flight ?|filed )?plan( id)?",
    LANDING: "landing( direction| runway)?|(arrival )?runway",
    WEEKDAY: "week ?day|day of( the)? week",
    HOUR: "local departure",
}
# What a point reports of its own motion or its radio says nothing about the route ahead.
_NO_FACT = re.compile(
    r"(ground|air|vertical|true air)? ?speed( kts?| ms| kmh)?|gs|kts|velocity|vert(ical)? ?rate.*"
    r"|geo ?alt.*|squawk|alert|spi|last ?(pos|contact).*|utc|hour|unnamed \d+|index.*|id|date"
)


@dataclass(frozen=True)
class Rows:
    """One file's points, in its order and unchecked. `flight` is a position in `names`.

    A row that is a `leg` begins a new flight. `facts` are the same for all rows.
    """

    layout: str
    names: list[str]
    flight: Ints
    points: Floats
    ground: Bools
    course: Floats
    dated: bool = True
    leg: Bools | None = None
    frame: Frame | None = None
    facts: Mapping[str, Fact] = field(default_factory=dict)

    def fact_columns(self) -> list[str]:
        cells = self.frame.cells if self.frame else {}
        known = [c for c in (CALLSIGN, TYPE, PLAN, LANDING, WEEKDAY, HOUR) if c in cells]
        others = [c for c in cells if c.startswith(OTHER) and self.layout == PLAIN]
        return known + [c for c in others if not _NO_FACT.fullmatch(simplified(c[len(OTHER) :]))]


PLAIN = "a plain table"


def read_rows(name: str, content: bytes, unit: str = "") -> Rows | Frame:
    """Read an unpacked file. A table of filed plans comes back as its frame.

    `unit` is that of a plain table's altitude, if its heading names none.
    """
    stem = PurePath(name).name.partition(".")[0]
    if re.match(rb"(\xef\xbb\xbf)?\s*(\{\s*\"|\[\s*\{)", content[:200]):
        return _from_json(stem, as_text(content), unit)
    for required in (["latitude", "longitude"], ["position"], ["flight"]):
        if frame := find_frame(name, content, HEADINGS, required, others=True):
            is_plans = PLAN in frame.cells and not frame.first("flight", "timestamp", "time")
            return frame if is_plans and "latitude" in frame.cells else _table(stem, frame, unit)
    raise InputError(
        "It holds no track. Give a table with flight_id, timestamp, latitude, longitude and "
        "altitude_ft, or a download from Flightradar24, OpenSky, FlightAware or readsb."
    )


def _table(stem: str, frame: Frame, unit: str) -> Rows:
    has = frame.cells.keys()
    if not len(frame):
        raise InputError("The table has a header but no rows. Choose a file that holds flights.")
    if {"mph", "feet"} <= has and frame.first("clock", "time") and "flight" not in has:
        return _flightaware(stem, frame)
    if {"aircraft", "time", "baroaltitude"} <= has:
        layout, height, unit = "OpenSky state vectors", "baroaltitude", "metres"
    elif {"position", "timestamp", CALLSIGN, "altitude"} <= has:
        layout, height, unit = "a Flightradar24 table", "altitude", "feet"
    elif {"aircraft", "timestamp", "groundspeed", "altitude"} <= has:
        layout, height, unit = "an export of the traffic library", "altitude", "feet"
    else:
        layout, height = PLAIN, frame.first(*_UNITS, "altitude", "baroaltitude")
        unit = height if height in _UNITS else unit
    if not (clock := frame.first("timestamp", "time", "elapsed")):
        raise InputError(
            "It has no times. Add a column timestamp, or t_s for the seconds since take-off."
        )
    place = _places(frame)
    if not (height and unit) and np.isfinite(place).any():
        raise InputError(
            "Its altitude could be in feet or in metres. Name the column altitude_ft or "
            "altitude_m, or set the altitude unit."
            if height
            else "It has no altitude. Add a column altitude_ft or altitude_m."
        )
    metres, ground = _altitudes(frame, height, unit)
    seconds = frame.numbers(clock, np.nan) if clock == "elapsed" else frame.seconds(clock)
    if "Flightradar24" in layout:
        ground |= metres == 0
    if "ground" in has:
        ground |= np.array(frame.read("ground", lambda text: text.lower() in ("true", "1", "yes")))
    names, flight = frame.coded(frame.first("flight", "aircraft", CALLSIGN))
    course = frame.numbers(frame.first("course", "heading"), np.nan)
    points, names = np.c_[place, metres, seconds], [name or stem for name in names]
    return Rows(layout, names, flight, points, ground, course, clock != "elapsed", frame=frame)


def _places(frame: Frame) -> Floats:
    if "latitude" not in frame.cells and "position" in frame.cells:
        nowhere = np.nan, np.nan
        return np.array(frame.read("position", lambda t: read_place(t) if t else nowhere))
    return np.stack([frame.numbers(column, np.nan) for column in ("latitude", "longitude")], -1)


def _altitudes(frame: Frame, column: str, unit: str) -> tuple[Floats, Bools]:
    ground, metres = np.zeros(len(frame), bool), np.full(len(frame), np.nan)
    if not (column and unit):
        return metres, ground
    if pa.types.is_string(frame.cells[column].type):
        ground = np.array(frame.read(column, lambda text: text.lower() in ("ground", "gnd")))
    metres[~ground] = (frame.where(~ground) if ground.any() else frame).numbers(column, np.nan)
    metres *= _UNITS[unit]
    if (metres > _HIGHEST_M).mean() > 0.1:
        heading = quoted(frame.table.header[frame.table.columns[column]])
        raise InputError(
            f"Read as {unit}, much of {heading} is above {_HIGHEST_M // 1000} km. Name the "
            "column after its real unit: altitude_ft or altitude_m."
        )
    return metres, ground


def _flightaware(stem: str, frame: Frame) -> Rows:
    """Its rows have a day and a time but no date, and events stand between them."""
    clock = frame.first("clock", "time")
    stamp = re.compile(rf"(?:({'|'.join(DAYS)}) )?(\d\d?:\d\d:\d\d(?: [AP]M)?)")
    stamps = frame.read(clock, stamp.fullmatch)
    is_point = np.array([bool(found) for found in stamps]) & frame.filled("latitude")
    frame, held = (
        frame.where(is_point),
        [s for s, p in zip(stamps, is_point, strict=True) if s and p],
    )
    if not held:
        raise InputError("The track log has no row with a time and a place. Copy all of it.")
    seconds = np.array([60 * clock_min(each[2]) + odd_seconds(each[2]) for each in held])
    feet = frame.read("feet", lambda text: _feet(frame, text))
    points = np.c_[_places(frame), np.multiply(feet, FOOT_M), np.unwrap(seconds, period=86_400)]
    points[:, -1] -= seconds[0]
    facts: dict[str, Fact] = {HOUR: seconds[0] / 3600}
    facts |= {WEEKDAY: held[0][1]} if held[0][1] else {}
    course = np.array(frame.read("course", lambda text: float(re.sub(r"\D", "", text) or "nan")))
    zeros = np.zeros(len(frame), int)
    layout = "a FlightAware track log"
    return Rows(layout, [stem], zeros, points, zeros > 0, course, dated=False, facts=facts)


def _feet(frame: Frame, text: str) -> float:
    return float(frame.table.number(re.sub("[,.]", "", text), "The altitude")) if text else np.nan


def _from_json(stem: str, text: str, unit: str) -> Rows:
    try:
        held = json.loads(text)
        reader = next((read for key, read in _BY_KEY.items() if key in held), None)
        if reader:
            return reader(stem, held)
        if isinstance(held, dict):  # as pandas writes a table by default
            held = {name: list(cells.values()) for name, cells in held.items()}
        table = (
            pa.table(held) if isinstance(held, dict) else pa.Table.from_struct_array(pa.array(held))
        )
        if frame := typed_frame(table, HEADINGS, ["latitude", "longitude"], others=True):
            return _table(stem, frame, unit)
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {error.lineno}: The JSON is damaged or cut off. Download it again."
        ) from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError, OverflowError):
        pass
    raise InputError(
        "This JSON holds no track. Give a Flightradar24 playback, a readsb trace, or records with "
        "timestamp, latitude, longitude and altitude_ft."
    )


def _playback(stem: str, held: Any) -> Rows:
    flight = held["result"]["response"]["data"]["flight"]
    keys = "latitude", "longitude", "timestamp", "heading"
    values = np.array(
        [[each["altitude"]["feet"], *map(each.get, keys)] for each in flight["track"]], float
    )
    points = np.c_[values[:, 1:3], values[:, 0] * FOOT_M, values[:, 3]]
    callsign = (flight.get("identification") or {}).get("callsign")
    kind = ((flight.get("aircraft") or {}).get("model") or {}).get("code")
    facts = {name: str(text) for name, text in ((CALLSIGN, callsign), (TYPE, kind)) if text}
    zeros, layout = np.zeros(len(points), int), "a Flightradar24 playback"
    names = [facts.get(CALLSIGN, stem)]
    return Rows(layout, names, zeros, points, values[:, 0] == 0, values[:, 4], facts=facts)


def _trace(stem: str, held: Any) -> Rows:
    """A row has seconds from the start, place, feet or "ground", speed, course and flags."""
    trace = held["trace"]
    ground = np.array([row[3] == "ground" for row in trace])
    values = np.array(
        [[*row[:3], None if row[3] == "ground" else row[3], row[5]] for row in trace], float
    )
    points = np.c_[values[:, 1:3], values[:, 3] * FOOT_M, values[:, 0] + held["timestamp"]]
    details: list[Any] = [row[8] if len(row) > 8 and row[8] else {} for row in trace]
    callsigns = pa.table({CALLSIGN: [each.get("flight", "") for each in details]})
    return Rows(
        "a readsb trace",
        [str(held.get("icao", stem))],
        np.zeros(len(trace), int),
        points,
        ground,
        values[:, 4],
        leg=np.array([bool(row[6] & 2) for row in trace]),
        frame=typed_frame(callsigns, HEADINGS, [CALLSIGN]),
        facts={TYPE: str(held["t"])} if held.get("t") else {},
    )


_BY_KEY: dict[str, Callable[[str, Any], Rows]] = {"trace": _trace, "result": _playback}
