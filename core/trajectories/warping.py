"""Dynamic time warping (DTW) of paths, whose first three columns are metres."""

import numpy as np

from core.arrays import Floats, Ints
from core.compiled import inner, kernel

_BAND = 0.3  # of a path: how far apart two matched points may lie, where a band is used
_ROUNDS = 3


def pairs(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """Return the points that are matched, such that their squared distances have the least sum."""
    found = np.empty((2, len(first) + len(second)), np.int64)
    cost = np.empty((len(first) + 1, len(second) + 1))
    count = _pairs(np.ascontiguousarray(first), np.ascontiguousarray(second), cost, found)
    return found[0, :count][::-1], found[1, :count][::-1]


def distances_m(paths: Floats, others: Floats | None = None) -> Floats:
    """Return the root mean square distance of each path to each other, or to the others."""
    paths, same = np.ascontiguousarray(paths), others is None
    others = paths if others is None else np.ascontiguousarray(others)
    found = np.zeros((len(paths), len(others)))
    _distances(paths, others, same, np.empty((paths.shape[1] + 1,) * 2), found)
    return found + found.T if same else found


def middle_path(paths: Floats, weights: Floats, robust: bool = True) -> Floats:
    """Return the path that lies nearest to all, with their mean time at each of its points.

    If `robust`, it minimises the mean of their distances (by Weiszfeld's steps), which is what an
    error in metres asks for: between two routes it takes the likelier. Otherwise it is their mean.
    """
    if len(paths) == 1:
        return np.array(paths[0])
    paths, weights = np.ascontiguousarray(paths), weights / weights.sum()
    middle = np.tensordot(weights, paths, 1)
    least_m = 0.002 * np.linalg.norm(middle[-1, :2] - middle[0, :2]) + 1
    for _ in range(6 * robust):
        apart = np.sqrt(((paths[:, ::4, :3] - middle[::4, :3]) ** 2).sum(-1).mean(-1) + least_m**2)
        middle = np.tensordot(weights / apart / (weights / apart).sum(), paths, 1)
    count = paths.shape[1]
    cost, found = np.empty((count + 1, count + 1)), np.empty((2, 2 * count), np.int64)
    beside = np.empty_like(paths)
    for _ in range(_ROUNDS):
        _beside(middle, paths, cost, found, beside)
        squares = ((beside[..., :3] - middle[:, :3]) ** 2).sum(-1).mean(-1)
        pull = weights / np.sqrt(squares + least_m**2) if robust else weights
        middle = np.tensordot(pull / pull.sum(), beside, 1)
    return middle


def beside(path: Floats, others: Floats) -> Floats:
    """Return for each other path its points abeam of this one's. All have equally many."""
    count, found = len(path), np.empty_like(others := np.ascontiguousarray(others))
    work = np.empty((count + 1, count + 1)), np.empty((2, 2 * count), np.int64)
    _beside(np.ascontiguousarray(path), others, *work, found)
    return found


@inner
def _fill(first: Floats, second: Floats, band: int, cost: Floats) -> float:
    rows, columns = len(first), len(second)
    cost[0, : columns + 1] = np.inf
    cost[0, 0] = 0.0
    for i in range(rows):
        low, high = max(0, i - band), min(columns, i + band + 1)
        x, y, z, left = first[i, 0], first[i, 1], first[i, 2], np.inf
        cost[i + 1, low] = np.inf
        for j in range(low, high):
            square = (x - second[j, 0]) ** 2 + (y - second[j, 1]) ** 2 + (z - second[j, 2]) ** 2
            above = cost[i, j] if cost[i, j] < cost[i, j + 1] else cost[i, j + 1]
            left = square + (above if above < left else left)
            cost[i + 1, j + 1] = left
        if high < columns:
            cost[i + 1, high + 1] = np.inf
    return float(cost[rows, columns])


@inner
def _walk_back(rows: int, columns: int, cost: Floats, found: Ints) -> int:
    i, j, count = rows - 1, columns - 1, 0
    while i >= 0 and j >= 0:
        found[0, count], found[1, count] = i, j
        count += 1
        if cost[i, j] <= min(cost[i, j + 1], cost[i + 1, j]):
            i, j = i - 1, j - 1
        elif cost[i, j + 1] < cost[i + 1, j]:
            i -= 1
        else:
            j -= 1
    return count


@kernel
def _pairs(first: Floats, second: Floats, cost: Floats, found: Ints) -> int:
    _fill(first, second, len(first) + len(second), cost)
    return _walk_back(len(first), len(second), cost, found)


@kernel
def _distances(paths: Floats, others: Floats, same: bool, cost: Floats, found: Floats) -> None:
    count = paths.shape[1]
    for a in range(len(paths)):
        for b in range(a if same else len(others)):
            found[a, b] = np.sqrt(_fill(paths[a], others[b], int(_BAND * count), cost) / count)


@kernel
def _beside(path: Floats, others: Floats, cost: Floats, found: Ints, abeam: Floats) -> None:
    """Each point is dropped on the other path's legs at the points that it is matched with."""
    count = len(path)
    for k in range(len(others)):
        other = others[k]
        _fill(path, other, int(_BAND * count), cost)
        done, least = -1, np.inf
        for step in range(_walk_back(count, count, cost, found)):
            i, j = found[0, step], found[1, step]
            if i != done:
                done, least = i, np.inf
            for leg in range(max(0, j - 1), min(j + 1, count - 1)):
                share, square = dropped(path[i], other[leg], other[leg + 1])
                if square < least:
                    least = square
                    for column in range(path.shape[1]):
                        start = other[leg, column]
                        abeam[k, i, column] = start + share * (other[leg + 1, column] - start)
        for column in range(path.shape[1]):
            abeam[k, 0, column], abeam[k, -1, column] = other[0, column], other[-1, column]


@inner
def dropped(point: Floats, start: Floats, end: Floats) -> tuple[float, float]:
    """Return the share of a leg at which it is nearest to a point, and the squared distance."""
    x, y, dx, dy = point[0] - start[0], point[1] - start[1], end[0] - start[0], end[1] - start[1]
    share = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-9)))
    return share, (x - share * dx) ** 2 + (y - share * dy) ** 2
