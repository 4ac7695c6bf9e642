"""The world's airfields and their runways, as arrays."""

import importlib.metadata
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from core.airports import Airport, code_in, known_airport, listed_as
from core.arrays import Bools, Floats, Ints
from core.atmosphere import FOOT_M
from core.earth import unit_vectors
from core.errors import InputError, located
from core.frames import Frame, find_frame
from core.kept import kept
from core.ourairports import ENDS, RUNWAY_HEADINGS, installed, thresholds_and_headings

Texts = np.typing.NDArray[np.str_]

_SHORTEST_M = 800  # no type lands on less
_NUMBER_DOUBT = 25  # degrees by which a runway's number, which is magnetic, may be off
_HARD = re.compile("ASP|ASB|ASF|CON|PEM|PER|BIT|PAV|TAR|MAC|CEM|HARD|COP|^[ABC]$")
_SOFT = re.compile("GRV|GRAV|GVL|GRS|GRASS|TURF|DIRT|SAND|WAT")
_UNKNOWN = "", "UNK", "UNKNOWN", "U", "X", "N"
_AIRPORTS = {name: name for name in ("ident", "type", "scheduled service", "gps code", "iata code")}


@dataclass(frozen=True, eq=False)
class Airfields:
    """The first five are by airfield, and the others by runway end, in the order of their `field`.

    `served` means by scheduled flights. `landing_m` leaves out a displaced threshold. A heading may
    be off by `doubt` degrees, and a width of 0 is not known.
    """

    code: Texts
    title: Texts
    place: Floats
    elevation_m: Floats
    served: Bools
    field: Ints
    name: Texts
    heading: Floats
    doubt: Floats
    landing_m: Floats
    width_m: Floats
    hard: Bools
    shut: Bools

    @cached_property
    def vectors(self) -> Floats:
        return unit_vectors(self.place)

    @cached_property
    def index(self) -> dict[str, int]:
        return {code: k for k, code in enumerate(self.code.tolist())}

    @cached_property
    def _first(self) -> list[int]:
        return list(np.searchsorted(self.field, np.arange(len(self.code) + 1)).tolist())

    def ends_of(self, field: int) -> range:
        return range(self._first[field], self._first[field + 1])

    def airport(self, field: int) -> Airport:
        north, east = self.place[field].tolist()
        title, height_m = str(self.title[field]), float(self.elevation_m[field])
        return Airport(str(self.code[field]), north, east, title, height_m)


@cache
def world() -> Airfields:
    versions = "".join(map(importlib.metadata.version, ("airportsdata", "ourairports")))
    version = versions.encode() + Path(__file__).read_bytes()
    return kept(Airfields, "airfields", version, lambda: _of(installed("runways", RUNWAY_HEADINGS)))


def read_airfields(name: str, content: bytes) -> Airfields:
    """Airports in a user's runways.csv take their runways from it. Others keep theirs."""
    with located(name):
        required = ["airport ident", "length ft", "surface", "le ident"]
        if not (frame := find_frame(name, content, RUNWAY_HEADINGS, required)):
            raise InputError(
                "It has no rows under airport_ident, length_ft, surface and le_ident. Give a "
                "runways.csv of OurAirports."
            )
        own, usual = _of(frame, shortest_m=1), world()
        if not len(own.code):
            raise InputError("It has no runway at a known airport. Check airport_ident.")
    stays = ~np.isin(usual.code, own.code)
    ends, parts = stays[usual.field], {}
    for k, part in enumerate(Airfields.__dataclass_fields__):
        parts[part] = np.concatenate(
            [getattr(own, part), getattr(usual, part)[ends if k > 4 else stays]]
        )
    renumbered = len(own.code) + stays.cumsum()[usual.field[ends]] - 1
    return Airfields(**parts | {"field": np.concatenate([own.field, renumbered])})


def _of(runways: Frame, shortest_m: float = _SHORTEST_M) -> Airfields:
    """Keep the runways of airports that airportsdata, which is newer, still lists."""
    runways = runways.where(runways.numbers("length ft", 0) * FOOT_M >= shortest_m)
    idents = runways.read("airport ident", code_in)
    known = _identified(set(idents))
    runways = runways.where(np.array([ident in known for ident in idents], bool))
    found = [known[ident] for ident in idents if ident in known]
    codes, first, field = np.unique([a.name for a, _, _ in found], True, True)
    served = np.bincount(field, [is_served for _, is_served, _ in found], len(codes)) > 0
    names = np.array([runways.read(f"{end} ident", str) for end in ENDS], str).T
    headings = thresholds_and_headings(runways)[1]
    numbers = [[_number(name) for name in row] for row in names.tolist()]
    by_number = 10 * np.array(numbers, float).reshape(-1, 2)
    displaced_ft = np.array([runways.numbers(f"{e} displaced threshold ft", 0) for e in ENDS]).T
    surface = np.array(runways.read("surface", str.upper), str)
    hard = np.array([bool(_HARD.search(s)) and not _SOFT.search(s) for s in surface.tolist()], bool)
    by_end = (
        field[:, None],
        names,
        np.nan_to_num(np.where(np.isfinite(headings), headings, by_number)),
        np.select([np.isfinite(headings), np.isfinite(by_number)], [0.0, _NUMBER_DOUBT], 180.0),
        (runways.numbers("length ft", 0)[:, None] - displaced_ft).clip(min=0) * FOOT_M,
        runways.numbers("width ft", 0)[:, None] * FOOT_M,
        (hard | (np.isin(surface, _UNKNOWN) & served[field]))[:, None],
        ((runways.numbers("closed", 0) > 0) | np.array([s for *_, s in found], bool))[:, None],
    )
    order, airports = np.argsort(field, kind="stable"), [found[k][0] for k in first]
    return Airfields(
        codes,
        np.array([each.title for each in airports], str),
        np.array([each.place for each in airports], float).reshape(-1, 2),
        np.array([each.elevation_m for each in airports]),
        served,
        *(np.broadcast_to(part, names.shape)[order].ravel() for part in by_end),
    )


def _identified(idents: set[str]) -> dict[str, tuple[Airport, bool, bool]]:
    """Return each one's airport, whether scheduled flights serve it, and whether it is shut."""
    frame = installed("airports", _AIRPORTS)
    rows = {row[0]: row for row in zip(*(frame.read(c, str) for c in _AIRPORTS), strict=True)}
    found = {}
    for ident in idents:
        _, kind, service, gps, iata = rows.get(ident, (ident, "", "", "", ""))
        shut = kind == "closed"  # its codes may have passed to the airport that replaced it
        airport = listed_as(ident) if shut else listed_as(ident, gps) or known_airport(iata)
        if airport and kind not in ("heliport", "seaplane_base", "balloonport"):
            found[ident] = airport, service == "yes", shut
    return found


def _number(name: str) -> float:
    found = re.fullmatch(r"(\d\d?)[LCR]?", name)
    return float(found[1]) if found and int(found[1]) <= 36 else np.nan
