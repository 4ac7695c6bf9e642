"""Compiled passes over the legs that lie ahead of a node. Legs are sorted by their first node."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.compiled import kernel


class Graph(NamedTuple):
    """The legs out of node v are first[v] to first[v + 1]. Each ends at a later node."""

    first: Ints
    end: Ints


@kernel
def fill_earliest(graph: Graph, seconds: Floats, node: int, clock_s: float, at: Floats) -> None:
    """Find when each node can be reached from this one, or infinity."""
    at[:] = np.inf
    at[node] = clock_s
    for start in range(node, len(at)):
        for leg in range(graph.first[start], graph.first[start + 1]):
            at[graph.end[leg]] = min(at[graph.end[leg]], at[start] + seconds[leg])


@kernel
def fill_chances(
    pixel: Ints,
    begins: Floats,
    lasts: Floats,
    table: Floats,
    sharpness: float,
    chance: Floats,
) -> None:
    """Read the chance of storms on each step of each leg, from a table by frame and pixel.

    Times are in frames. Two frames blend linearly, or more sharply round the middle between them.
    """
    steps, last = pixel.shape[1], len(table) - 1
    for leg in range(len(pixel)):
        if begins[leg] == np.inf:
            continue
        for step in range(steps):
            time = min(max(begins[leg] + lasts[leg] * (step + 0.5) / steps, 0.0), last)
            frame, at = int(time), pixel[leg, step]
            share = min(max((time - frame - 0.5) * sharpness + 0.5, 0.0), 1.0)
            before = table[frame, at]
            chance[leg, step] = before + share * (table[min(frame + 1, last), at] - before)


@kernel
def fill_futures(pixel: Ints, chance: Floats, dice: Ints, stormy: Floats) -> None:
    """Count the stormy steps by leg and future. `dice`, by pixel and future, are from 0 to 255."""
    for leg in range(len(pixel)):
        for step in range(pixel.shape[1]):
            bar = np.uint8(min(chance[leg, step] * 256 + 0.5, 255))
            if bar:
                thrown, counts = dice[pixel[leg, step]], stormy[leg]
                for future in range(len(counts)):
                    counts[future] += thrown[future] < bar


@kernel
def fill_values(graph: Graph, node: int, values: Floats, to_go: Floats) -> None:
    """Add to each leg's costs the least that then remains. Each column is a problem of its own."""
    to_go[-1] = 0
    for start in range(len(to_go) - 2, node - 1, -1):
        best = to_go[start]
        best[:] = np.inf
        for leg in range(graph.first[start], graph.first[start + 1]):
            value, after = values[leg], to_go[graph.end[leg]]
            for column in range(len(best)):
                value[column] += after[column]
                best[column] = min(best[column], value[column])


@kernel
def fill_best(graph: Graph, values: Floats, best: Ints) -> None:
    """Find the leg of least value out of each node but the last."""
    for start in range(len(best)):
        best[start] = graph.first[start]
        for leg in range(graph.first[start] + 1, graph.first[start + 1]):
            if values[leg] < values[best[start]]:
                best[start] = leg


def warm_up() -> None:
    graph, one = Graph(np.array([0, 1, 1]), np.ones(1, int)), np.ones(1)
    pixel, small = np.zeros((1, 1), np.int32), np.zeros((1, 1), np.float32)
    fill_earliest(graph, one, 0, 0.0, np.ones(2))
    fill_chances(pixel, one, one, small, 1.0, small)
    fill_futures(pixel, small, np.zeros((1, 1), np.uint8), small)
    fill_values(graph, 0, np.ones((1, 1)), np.ones((2, 1)))
    fill_best(graph, one, np.zeros(1, int))
