"""Which city pair the flights join, and which of them are whole flights of it."""

from dataclasses import dataclass

import numpy as np

from core.airports import airport, nearest_served
from core.arrays import Bools, Floats
from core.earth import DEGREE_M, RADIUS_M, distance_m, read_place, unit_vectors, written
from core.errors import InputError, located
from core.trajectories.track import ALTITUDE, Track

FEWEST = 12
_SHORTEST_M = 30_000
_NEAR_M, _FURTHEST_M, _GLIDE = 12_000, 40_000, 20  # a track may end further out if it is higher
_IN_THE_AIR_M = 5000
_RIVAL = 0.2  # of the usual pair's flights: fewer are strays, such as diversions
_TRIED = 300


@dataclass(frozen=True)
class Pair:
    origin: str
    destination: str

    def __str__(self) -> str:
        return f"{self.origin} to {self.destination}"


def one_pair(
    tracks: list[Track], origin: str = "", destination: str = ""
) -> tuple[Pair, list[Track]]:
    """Keep the flights of the one pair, or of the one whose ends are named."""
    flown = [track for track in tracks if len(track.points) >= 4]
    ends = np.array([track.points[[0, -1], :3] for track in flown]).reshape(-1, 2, 3)
    left = distance_m(ends[:, 0, :2], ends[:, 1, :2]) > _SHORTEST_M
    for side, (what, name) in enumerate({"origin": origin, "destination": destination}.items()):
        if name.strip():
            with located(f"The {what}"):
                left &= _near(ends[:, side], _named(name))[0]
    groups: list[tuple[Pair, Bools]] = []
    while left.any() and len(groups) < 5:
        groups.append(_largest(ends, left))
        left &= ~groups[-1][1]
    counts = [int(members.sum()) for _, members in groups]
    found = ", ".join(f"{pair} ({n:,})" for (pair, _), n in zip(groups, counts, strict=True))
    if len(groups) > 1 and (counts[1] > max(1, _RIVAL * counts[0]) or left.sum() > counts[0]):
        raise InputError(
            f"The flights join several city pairs: {found}{' and more' * bool(left.any())}. A "
            "model is for one. Set the origin and the destination, or give only its flights."
        )
    if not groups or counts[0] < FEWEST:
        held = f"{found}" if groups else f"none of {len(tracks):,}"
        wanted = " between the places that you named" * bool(origin.strip() or destination.strip())
        raise InputError(
            f"There are too few whole flights{wanted}: {held}. Give at least {FEWEST} from one "
            "airport to one other, and 50 or more for good predictions."
        )
    pair, members = groups[0]
    return pair, [track for track, kept in zip(flown, members, strict=True) if kept]


def _named(text: str) -> Floats:
    if "," in text:
        return np.array([[*read_place(text), np.inf]])
    found = airport(text)
    return np.array([[*found.place, found.elevation_m - 300]])


def _near(ends: Floats, centres: Floats) -> Bools:
    """Return for each centre which ends belong to it."""
    cosine = unit_vectors(centres[:, :2]) @ unit_vectors(ends[:, :2]).T
    higher = (ends[:, ALTITUDE] - centres[:, ALTITUDE, None]).clip(min=0)
    reach_m = np.minimum(_NEAR_M + _GLIDE * higher, _FURTHEST_M)
    reach_m[centres[:, ALTITUDE] > _IN_THE_AIR_M] = _FURTHEST_M
    return np.asarray(cosine > np.cos(reach_m / RADIUS_M))


def _largest(ends: Floats, left: Bools) -> tuple[Pair, Bools]:
    rows = np.flatnonzero(left)
    tried = rows[:: -(-len(rows) // _TRIED)]
    near = _near(ends[:, 0], ends[tried, 0]) & _near(ends[:, 1], ends[tried, 1]) & left
    members = near[near.sum(axis=1).argmax()]
    lowest = [ends[members, side][np.argsort(ends[members, side, ALTITUDE])] for side in (0, 1)]
    return Pair(*(_name(side[len(side) // 4]) for side in lowest)), members


def _name(end: Floats) -> str:
    found = nearest_served(end[:2], 0.2 * DEGREE_M) if end[ALTITUDE] < _IN_THE_AIR_M else None
    return found.name if found else written(end[:2])
