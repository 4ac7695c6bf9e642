"""Iterated width: a breadth-first search that keeps only the states that show something new.

A state's features are its depth, its place across the route, its minutes in storms and its extra
flying. At width w, it is new if some w of them together have not been seen at so low a cost.
"""

from itertools import combinations

import numpy as np

from core.arrays import Floats, Ints
from core.flight.enroute.policies import keeping_to
from core.flight.enroute.situation import Situation

_WIDTHS = 1, 2
_VALUES = 128  # of a feature, at most
_LANE_M = 30_000
_STORM_MIN, _EXTRA_MIN = 0.5, 1.0  # the sizes of their classes


def width(now: Situation) -> Floats:
    """Search at each width in turn, and take the cheapest route that any finds."""
    return keeping_to(now, min((searched(now, each) for each in _WIDTHS), key=lambda f: f[0])[1])


def searched(now: Situation, size: int) -> tuple[float, Ints, int]:
    """Return the best cost and route at this width, and how many states were expanded."""
    theatre, airspace = now.theatre, now.theatre.airspace
    first, radar, cost_kg = airspace.graph.first, theatre.radar, now.cost_kg(now.storm_min)
    clear_kg = airspace.solved(now.clear_kg, now.node)[1]
    lane = (radar.pixel[:, -1] % radar.shape[1] * radar.pixel_m / _LANE_M).astype(int)
    # A tuple of features and its values make one number, which indexes the lowest cost seen.
    tuples = np.array(list(combinations(range(4), size)))
    places, offsets = _VALUES ** np.arange(size), np.arange(len(tuples)) * _VALUES**size
    lowest = np.full(len(tuples) * _VALUES**size, np.inf)
    node, spent_kg, storm_min = np.array([now.node]), np.zeros(1), np.zeros(1)
    layers: list[tuple[Ints, Ints]] = []
    goal, expanded = (np.inf, 0, 0), 0
    while len(node):
        counts, expanded = first[node + 1] - first[node], expanded + len(node)
        parent = np.repeat(np.arange(len(node)), counts)
        leg = np.arange(len(parent)) + (first[node] - counts.cumsum() + counts)[parent]
        node, spent_kg = airspace.end[leg], spent_kg[parent] + cost_kg[leg]
        storm_min, outlook_kg = storm_min[parent] + now.storm_min[leg], spent_kg + clear_kg[node]
        extra_min = (outlook_kg - now.storm_kg * storm_min - clear_kg[now.node]) / theatre.minute_kg
        depth = np.full(len(leg), len(layers))
        features = np.c_[depth, lane[leg], storm_min / _STORM_MIN, extra_min / _EXTRA_MIN]
        atoms = features.clip(0, _VALUES - 1).astype(int)[:, tuples] @ places + offsets
        before = lowest[atoms]
        np.minimum.at(lowest, atoms, outlook_kg[:, None])
        new = ((outlook_kg[:, None] == lowest[atoms]) & (lowest[atoms] < before)).any(1)
        kept = np.flatnonzero(new | (node == airspace.last) | (outlook_kg == outlook_kg.min()))
        kept = kept[np.lexsort((spent_kg[kept], node[kept]))]
        kept = kept[np.unique(node[kept], return_index=True)[1]]  # one way to each node is enough
        layers.append((parent[kept], leg[kept]))
        if node[kept[-1]] == airspace.last:
            goal, kept = min(goal, (spent_kg[kept[-1]], len(layers), len(kept) - 1)), kept[:-1]
        node, spent_kg, storm_min = node[kept], spent_kg[kept], storm_min[kept]
    route, state = [], goal[2]
    for parents, legs in reversed(layers[: goal[1]]):
        route.append(legs[state])
        state = parents[state]
    return float(goal[0]), np.array(route[::-1]), expanded
