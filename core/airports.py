"""The world's airports, by code and by place."""

import difflib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import airportsdata
import numpy as np

from core.arrays import Floats
from core.atmosphere import FOOT_M
from core.earth import Point, distance_m, written
from core.errors import InputError, quoted

_NEAR_M = 150_000


@dataclass(frozen=True)
class Airport(Point):
    """Its name is its ICAO code."""

    title: str
    elevation_m: float


@cache
def _records() -> Mapping[str, Any]:
    return airportsdata.load()


@cache
def _served() -> dict[str, Any]:
    """Return the airports that airlines serve, by IATA code."""
    return {record["iata"]: record for record in _records().values() if record["iata"]}


def code_in(cell: str) -> str:
    """Return an airport's code as a table's cell means it."""
    return unicodedata.normalize("NFKC", cell).upper().strip(" .")


def known_airport(code: str) -> Airport | None:
    """Find an airport by its ICAO or IATA code."""
    key = code.strip().upper()
    if record := _records().get(key) or _served().get(key):
        height_m = record["elevation"] * FOOT_M
        return Airport(record["icao"], record["lat"], record["lon"], record["name"], height_m)
    return None


def listed_as(*codes: str) -> Airport | None:
    """Find an airport by the first of its codes that is an ICAO or a local one."""
    return next((known_airport(code) for code in codes if code in _records()), None)


def airport(code: str) -> Airport:
    if found := known_airport(code):
        return found
    near = ", ".join(f"{r['icao']} ({r['name']})" for r in _resembling(code.strip().upper()))
    hint = f"Did you mean {near}?" if near else "Give an ICAO code such as LFPG, or an IATA code."
    raise InputError(f"There is no airport {quoted(code)}. {hint}")


def iata_code(place: Airport) -> str:
    return str(_records()[place.name]["iata"])


def zone_of(place: Airport) -> ZoneInfo:
    return ZoneInfo(_records()[place.name]["tz"])


def _resembling(key: str) -> list[Any]:
    served = list(_served().values())
    if len(key) > 4 and (named := [r for r in served if key in f"{r['city']} {r['name']}".upper()]):
        named.sort(key=lambda r: (r["city"].upper() != key, "International" not in r["name"]))
        return named[:8]

    def likeness(record: Any) -> tuple[float, bool, bool]:
        code = record["iata" if len(key) == 3 else "icao"]
        same = sum(a == b for a, b in zip(key, code, strict=False))
        swapped = sorted(key) == sorted(code) and same == len(key) - 2
        return same + 1.5 * swapped, key[:3] == code[:3], "International" in record["name"]

    if len(key) <= 4:
        best = sorted(served, key=likeness, reverse=True)[:5]
        return [record for record in best if likeness(record)[0] >= max(2, len(key) - 1)]
    cities = difflib.get_close_matches(key[:40], {r["city"].upper() for r in served}, 2, 0.75)
    return [record for record in served if record["city"].upper() in cities][:5]


def nearest_served(place: Floats, within_m: float) -> Airport | None:
    """Find the nearest airport that has an IATA code. An international one may be further."""
    records = list(_served().values())
    metres = distance_m(place, [(record["lat"], record["lon"]) for record in records])
    large = np.array(["International" in record["name"] for record in records])
    nearest = int(np.argmin(metres * np.where(large, 0.7, 1)))
    return known_airport(records[nearest]["icao"]) if metres[nearest] < within_m else None


def whereabouts(place: Floats) -> str:
    """Say where a place is: near the town of an airport, or else by its coordinates."""
    towns = [record for record in _served().values() if record["city"]]
    metres = distance_m(place, [(record["lat"], record["lon"]) for record in towns])
    nearest = int(np.argmin(metres))
    return f"near {towns[nearest]['city']}" if metres[nearest] < _NEAR_M else f"at {written(place)}"
