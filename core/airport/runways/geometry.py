"""An airport's runways, with their true headings, from OurAirports."""

import re

import numpy as np

from core.airport.runways.records import Runway
from core.errors import InputError, quoted
from core.frames import Frame
from core.ourairports import ENDS, RUNWAY_HEADINGS, installed, thresholds_and_headings

_NAME = re.compile(r"(?:RWY?\s*)?0?(\d\d?)\s*([LCR]?)")


def runway_name(text: str) -> str:
    if not (found := _NAME.fullmatch(text.strip().upper())) or not 1 <= int(found[1]) <= 36:
        raise InputError(f"{quoted(text)} is not a runway. Write it as 04R or 22.")
    return f"{int(found[1]):02d}{found[2]}"


def runways_of(icao: str, given: Frame | None = None) -> dict[str, Runway]:
    """`given` is the user's own runways.csv. Without a heading, the thresholds give it."""
    frame = given or installed("runways", RUNWAY_HEADINGS)
    codes, code = frame.coded("airport ident")
    frame = frame.where(code == (codes.index(icao) if icao in codes else -1))
    found = {}
    places, headings = thresholds_and_headings(frame)
    for side, end in enumerate(ENDS):
        for k, name in enumerate(frame.read(f"{end} ident", str)):
            line = places[k, [side, 1 - side]]
            if _NAME.fullmatch(name) and np.isfinite(heading := float(headings[k, side])):
                ends = tuple(map(tuple, line.tolist())) * bool(np.isfinite(line).all())
                found[runway_name(name)] = Runway(runway_name(name), heading, ends)
    if not found:
        raise InputError(
            f"No true runway heading is known for {icao}. Give a runways.csv of OurAirports that "
            "has them."
        )
    return found


def runway_named(text: str, runways: dict[str, Runway]) -> list[Runway]:
    """Find a runway, or all that a bare number stands for.

    Numbers follow magnetic north, so a number that is one off is the same runway, renumbered.
    """
    name = runway_name(text)
    for change in ((0,), (-1, 1)):
        numbers = [f"{(int(name[:2]) + by - 1) % 36 + 1:02d}" for by in change]
        found = [
            r for r in runways.values() if r.name[:2] in numbers and name[2:] in ("", r.name[2:])
        ]
        if len({each.name[:2] for each in found}) == 1:
            return found
    raise InputError(
        f"The airport has no runway {name}, only {', '.join(sorted(runways))}. Check the airport, "
        "or give a newer runways.csv of OurAirports."
    )
