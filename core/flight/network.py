"""The legs that a route may use, as a graph without cycles: a free-route lattice, or airways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from core.arrays import Bools, Floats, Ints
from core.earth import Point, ahead, course_and_distance, distance_m, pieces, places
from core.flight.airways import LONGEST_JOIN_M, Airways
from core.flight.areas import crossings
from core.flight.flight import Flight, Surroundings
from core.flight.plan import DIRECT, Plan

FILED = "filed"
_STAGES, _STAGE_RANGE_M = 22, (25_000, 300_000)
_ROWS_PER_STAGE = 6  # rows lie this many times closer than stages
_MOVES = np.array([-6, -4, -2, -1, 0, 1, 2, 4, 6])
_JOIN_M, _JOINS = 150_000, 30
_BY_EDGE = "start", "end", "airway", "band"


@dataclass(frozen=True)
class Network:
    """Edges are sorted by their ends, and each ends at a later node than it starts at.

    `points` names those nodes that have a name. A node's `share` is how far through the flight it
    is, and its `stretch` is the length of the shortest route through it, over the direct one.
    """

    place: Floats
    points: dict[int, Point]
    start: Ints
    end: Ints
    airway: np.typing.NDArray[np.str_]
    band: Ints
    share: Floats
    stretch: Floats


@dataclass(frozen=True)
class _Links:
    """Any graph between two stops, which are its nodes 0 and 1."""

    place: Floats
    points: dict[int, Point]
    start: Ints
    end: Ints
    airway: np.typing.NDArray[np.str_]
    band: Ints

    def only(self, edges: Bools | Ints) -> "_Links":
        parts = {name: getattr(self, name)[edges] for name in _BY_EDGE}
        return replace(self, **parts)


def network(
    flight: Flight, around: Surroundings, widen: float = 1.0, filed: Plan | None = None
) -> Network | None:
    """Return None if no route joins the stops. In empty, still air the lattice is one line.

    With a `filed` plan it is for use in flight: that route is part of it, by the airway FILED.
    """
    sections, ahead_of = [], list(filed.points if filed else ())
    for first, last in pairwise(flight.stops):
        if around.airways:
            links = _airways(first, last, around.airways, flight)
        else:
            reach_m = flight.reach_m * widen * bool(around.weather.fields or around.closed or filed)
            links = _lattice(first, last, flight.distance_m, reach_m, steep=widen > 1)
        chain = np.zeros(0, int)
        if filed:
            count = [point.place for point in ahead_of].index(last.place, 1)
            links, chain = _with_route(links, ahead_of[: count + 1], flight, not around.airways)
            ahead_of = ahead_of[count:]
        if (section := _forward(_usable(links, around), 1 + 0.35 * widen**2, chain)) is None:
            return None
        sections.append(section)
    return _joined(sections, flight.distance_m)


def _stage_m(whole_m: float) -> float:
    return float(np.clip(whole_m / _STAGES, *_STAGE_RANGE_M))


def _with_route(
    links: _Links, points: list[Point], flight: Flight, free: bool
) -> tuple[_Links, Ints]:
    """Add a route's nodes, which are returned too. A free one can be left and joined anywhere."""
    route, stage_m = places(points), _stage_m(flight.distance_m)
    course, metres = course_and_distance(route[:-1], route[1:])
    leg, share, _ = pieces(metres, 1.2 * stage_m if free else np.inf)
    place = ahead(route[leg], course[leg], share * metres[leg])[0][1:]
    everywhere = np.vstack([links.place, place])
    chain = np.concatenate([[0], len(links.place) + np.arange(len(place)), [1]])
    apart_m = distance_m(everywhere[chain, None], everywhere)
    joins = np.zeros((0, 2), int)
    if free:
        gain_m = (apart_m[0] - apart_m[-1]) / 2
        gain_m = gain_m - gain_m[chain, None]
        near = (np.abs(apart_m / stage_m - 1.05) < 0.55) & (np.abs(gain_m) > 0.65 * apart_m)
        on, off = np.nonzero(near)
        joins = np.where(gain_m[near, None] > 0, np.c_[chain[on], off], np.c_[off, chain[on]])
    else:
        chain = np.where(apart_m.min(1) < 1, (apart_m < 1).argmax(1), chain)
    turns = {int(chain[k]): points[leg[k]] for k in np.flatnonzero(share == 0)}
    names, bands = _direct(len(joins) + len(chain) - 1)
    names = np.concatenate([names[: len(joins)], np.full(len(chain) - 1, FILED)])
    more = np.r_[joins[:, 0], chain[:-1]], np.r_[joins[:, 1], chain[1:]], names, bands
    parts: dict[str, Any] = {
        name: np.concatenate([getattr(links, name), new])
        for name, new in zip(_BY_EDGE, more, strict=True)
    }
    return _Links(everywhere, links.points | turns, **parts), chain


def _lattice(first: Point, last: Point, whole_m: float, reach_m: float, steep: bool) -> _Links:
    course, metres = course_and_distance(first.place, last.place)
    stages = max(2, round(float(metres / _stage_m(whole_m))))
    row_m = float(metres) / stages / _ROWS_PER_STAGE
    moves = np.union1d(_MOVES, _MOVES * 4) if steep else _MOVES
    half = min(int(reach_m / row_m), moves.max() * (stages // 2))
    centres, courses = ahead(first.place, course, np.arange(1, stages) / stages * metres)
    offsets_m = np.arange(-half, half + 1) * row_m
    place = ahead(centres[:, None], courses[:, None] + 90, offsets_m)[0]
    node = 2 + np.arange(place.size // 2).reshape(place.shape[:2])
    rows, to_rows = np.nonzero(np.isin(np.subtract.outer(*[np.arange(len(offsets_m))] * 2), moves))
    fan = np.abs(offsets_m) <= (moves.max() + 3) * row_m
    start = np.concatenate([np.zeros(fan.sum(), int), node[:-1, rows].ravel(), node[-1, fan]])
    end = np.concatenate([node[0, fan], node[1:, to_rows].ravel(), np.ones(fan.sum(), int)])
    everywhere = np.vstack([first.place, last.place, place.reshape(-1, 2)])
    return _Links(everywhere, {0: first, 1: last}, start, end, *_direct(len(start)))


def _direct(count: int) -> tuple[np.typing.NDArray[np.str_], Ints]:
    return np.full(count, DIRECT), np.tile([0, 999], (count, 1))


def _airways(first: Point, last: Point, airways: Airways, flight: Flight) -> _Links:
    """A stop that is no waypoint joins those near it by direct legs."""
    fixes, node = places(airways.waypoints), np.arange(len(airways.waypoints)) + 2
    joins: list[tuple[int, int]] = []
    for number, stop in enumerate((first, last)):
        metres = distance_m(stop.place, fixes)
        named = [k for k, fix in enumerate(airways.waypoints) if fix.name == stop.name]
        if same := [k for k in named if metres[k] < (1 if stop in flight.via else 10_000)]:
            node[same[0]] = number
            continue
        nearest = np.argsort(metres)[:_JOINS]
        near = (metres[nearest] < _JOIN_M) | (metres[nearest] <= 1.25 * metres.min(initial=np.inf))
        near &= (metres[nearest] > 1000) & (metres[nearest] < LONGEST_JOIN_M)
        joins += [(0, k + 2) if number == 0 else (k + 2, 1) for k in nearest[near]]
    rows = np.array([(s.start, s.end, s.lowest, s.highest) for s in airways.segments], int).reshape(
        -1, 4
    )
    names, bands = _direct(len(joins))
    ends = np.concatenate([[0, 1], node])[
        np.vstack([rows[:, :2] + 2, np.array(joins, int).reshape(-1, 2)])
    ]
    links = _Links(
        np.vstack([first.place, last.place, fixes]),
        dict(enumerate((first, last, *airways.waypoints))),
        ends[:, 0],
        ends[:, 1],
        np.concatenate([np.array([s.airway for s in airways.segments], str), names]),
        np.vstack([rows[:, 2:], bands]),
    )
    twins = np.column_stack([ends, links.band])  # several airways often share a segment
    return links.only(np.sort(np.unique(twins, axis=0, return_index=True)[1]))


def _usable(links: _Links, around: Surroundings) -> _Links:
    """Drop the edges that leave the weather data, or that are closed at all levels."""
    kept = links.airway == FILED  # it has passed the checker, which needs no clearance
    usable = np.ones(len(kept), bool)
    if not all(field.known.all() for field in around.weather.fields) or around.airways:
        start = links.place[links.start]
        course, metres = course_and_distance(start, links.place[links.end])
        leg, share, _ = pieces(metres, 40_000)
        covered = around.weather.covers(ahead(start[leg], course[leg], share * metres[leg])[0])
        usable = np.bincount(leg[~covered], minlength=len(start)) == 0
    covered = around.weather.covers(links.place)
    links = links.only(kept | (usable & covered[links.start] & covered[links.end]))
    walls = [area for area in around.closed if area.at_all_levels]
    crossed = crossings(walls, links.place[links.start], links.place[links.end])
    return links.only(np.asarray(~crossed.any(axis=0) | (links.airway == FILED)))


Section = tuple[_Links, Floats, Floats]


def _forward(links: _Links, longest: float, chain: Ints) -> Section | None:
    """Keep the edges that make progress, and sort the nodes by it.

    Progress is the distance from the first stop less that to the last, so every shortest route
    survives. Those two distances are returned too. The nodes of the `chain` stay in its order.
    """
    count = len(links.place)
    metres = distance_m(links.place[links.start], links.place[links.end]).clip(min=1)
    single = np.unique(links.start * count + links.end, return_index=True)[1]
    matrix = coo_array((metres[single], (links.start[single], links.end[single])), (count, count))
    since_m, until_m = dijkstra(matrix.tocsr(), indices=0), dijkstra(matrix.T.tocsr(), indices=1)
    if not np.isfinite(since_m[1]):
        return None
    kept = np.union1d(np.flatnonzero(since_m + until_m <= longest * since_m[1] + 100_000), chain)
    progress = np.zeros(count)
    progress[kept] = since_m[kept] - until_m[kept]
    progress[chain] = np.maximum.accumulate(progress[chain]) + np.arange(len(chain)) / 1000
    progress[:2] = -np.inf, np.inf
    order = kept[np.argsort(progress[kept], kind="stable")]
    new = np.full(count, -1)
    new[order] = np.arange(len(order))
    points = {int(new[k]): point for k, point in links.points.items() if new[k] >= 0}
    links = replace(
        links, place=links.place[order], points=points, start=new[links.start], end=new[links.end]
    )
    return (
        links.only((links.start >= 0) & (links.start < links.end)),
        since_m[order],
        until_m[order],
    )


def _joined(sections: Sequence[Section], direct_m: float) -> Network:
    lengths_m = np.array([since_m[-1] for _, since_m, _ in sections])
    firsts = np.cumsum([0] + [len(links.place) - 1 for links, _, _ in sections])

    def nodes(part: Callable[[int, Section], Floats]) -> Floats:
        return np.concatenate([part(k, section)[k > 0 :] for k, section in enumerate(sections)])

    since_m = nodes(lambda k, section: section[1] + lengths_m[:k].sum())
    whole_m = since_m + nodes(lambda k, section: section[2] + lengths_m[k + 1 :].sum())
    shifted = [
        replace(links, start=links.start + first, end=links.end + first).only(
            np.argsort(links.end, kind="stable")
        )
        for (links, _, _), first in zip(sections, firsts, strict=False)
    ]
    return Network(
        nodes(lambda k, section: section[0].place),
        {
            int(k + first): p
            for links, first in zip(shifted, firsts, strict=False)
            for k, p in links.points.items()
        },
        share=since_m / whole_m,
        stretch=whole_m / direct_m,
        **{name: np.concatenate([getattr(links, name) for links in shifted]) for name in _BY_EDGE},
    )
