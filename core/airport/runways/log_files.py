"""Logs of runway configurations: NASA's, the Brazilian one, and a plain table."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from core.airport.runways.geometry import runway_named
from core.airport.runways.records import Configuration, Log, Runway
from core.airports import Airport, code_in, iata_code
from core.arrays import Ints
from core.clock import moment_reader
from core.errors import InputError, located
from core.frames import Frame

HEADINGS = {
    "time": "timestamp|hora|valid|(date ?)?time( utc)?|utc|date and time",
    "airport": "aero|airport|station|icao",
    "arrivals": "arriv(al|ing)s?( runways?)?|landing( runways?)?",
    "departures": "depart(ure|ing)s?( runways?)?|take ?off( runways?)?",
    "runways": "nova cabeceira|(runway )?config(uration)?|runways?( in use)?|rwy",
    "landed": "arrival runway actual time",
    "left": "departure runway actual time",
}


def of_airport(frame: Frame, airport: Airport) -> Frame:
    """Keep the airport's rows. The Brazilian log leaves out the first two letters of its code."""
    own = "", airport.name, airport.name[1:], airport.name[2:], iata_code(airport)
    kept = frame.where(np.isin(frame.read("airport", code_in), own))
    if len(frame) and not len(kept):
        others = ", ".join(sorted(frame.coded("airport")[0])[:6])
        raise InputError(f"It has no row for {airport.name}, only for {others}. Check the airport.")
    return kept


def moments(frame: Frame, column: str = "time") -> Ints:
    return np.array(frame.read(column, moment_reader(frame.coded(column)[0])), int)


def configuration(text: str, runways: dict[str, Runway], by_direction: bool) -> Configuration:
    """Read arrivals | departures. By direction, parallel runways count as one."""
    sides = []
    for side in (text.split("|") * 2)[:2]:
        words = re.split(r"[\s,;/+&_]+", re.sub(r"(?i)\brwy?\s*", "", side).strip())
        named = {each for word in words if word for each in runway_named(word, runways)}
        if by_direction:
            named = {r for r in runways.values() if r.name[:2] in {n.name[:2] for n in named}}
        sides.append(tuple(sorted(named, key=lambda runway: runway.name)))
    arrivals, departures = sides[0] or sides[1], sides[1] or sides[0]
    names = [
        ", ".join(dict.fromkeys(each.name[: 2 if by_direction else 3] for each in side))
        for side in (arrivals, departures)
    ]
    return Configuration(" | ".join(dict.fromkeys(names)), arrivals, departures)


def read_log(
    frames: Sequence[tuple[str, Frame]], airport: Airport, runways: dict[str, Runway], detail: str
) -> Log:
    """With a `detail` of auto, a log that names one runway at a time is read by direction."""
    entries: list[tuple[int, str]] = []
    for name, whole in frames:
        with located(name):
            frame = of_airport(whole, airport)
            columns = ["runways"] if frame.first("runways") else ["arrivals", "departures"]
            for column in columns:  # an unknown runway gets its row's number
                frame.read(column, lambda text: configuration(text, runways, False))
            texts = map("|".join, zip(*(frame.read(c, str) for c in columns), strict=True))
            entries += zip(moments(frame).tolist(), texts, strict=True)
            if not any(text.strip("|") for _, text in entries):
                raise InputError("The log is empty: no row names a runway. Choose a log with rows.")
    entries = sorted((entry for entry in entries if entry[1].strip("|")), key=lambda e: e[0])
    single = all(len(set(re.findall(r"\d+[LCR]?", text.upper()))) == 1 for _, text in entries)
    by_direction = detail == "direction" or (detail == "auto" and single)
    read = cache(lambda text: configuration(text, runways, by_direction))
    found = {read(text).name: read(text) for _, text in entries}
    position = {name: k for k, name in enumerate(found)}
    states = np.array([position[read(text).name] for _, text in entries])
    return Log(tuple(found.values()), np.array([at for at, _ in entries]), states, by_direction)


def read_movements(frame: Frame) -> Ints:
    """Return the moments of the take-offs and landings in NASA's table of actual runways."""
    timed = ((c, frame.where(np.array(frame.read(c, bool), bool))) for c in ("landed", "left"))
    return np.concatenate([moments(rows, column) for column, rows in timed])
