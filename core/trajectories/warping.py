"""Dynamic time warping (DTW) of paths, whose first three columns are metres."""

import numpy as np

from core.arrays import Floats, Ints
from core.compiled import inlined, inner, kernel

_BAND = 0.3  # of a path: how far apart two matched points may lie, where a band is used
_ROUNDS, _LANES = 3, 16


def pairs(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """Return the points that are matched, such that their squared distances have the least sum."""
    found = np.empty((2, len(first) + len(second)), np.int64)
    cost = np.empty((len(first) + 1, len(second) + 1, 1))
    count = _pairs(np.ascontiguousarray(first), second[:, :3, None].copy(), cost, found)
    return found[0, :count][::-1], found[1, :count][::-1]


def distances_m(paths: Floats, others: Floats | None = None) -> Floats:
    """Return the root mean square distance of each path to each other, or to the others."""
    paths, same = np.ascontiguousarray(paths), others is None
    lanes = _in_lanes(others := paths if others is None else others)
    found = np.zeros((len(paths), len(lanes) * _LANES))
    _distances(paths, lanes, same, _costs(paths.shape[1]), found)
    found = found[:, : len(others)]
    return np.tril(found) + np.tril(found, -1).T if same else found


def _in_lanes(paths: Floats) -> Floats:
    """Arrange paths by block, point, axis and lane. A processor warps a block's lanes at once."""
    rows = np.arange(-(-len(paths) // _LANES) * _LANES).clip(max=len(paths) - 1)
    return paths[rows, :, :3].reshape(-1, _LANES, paths.shape[1], 3).transpose(0, 2, 3, 1).copy()


def _costs(count: int) -> Floats:
    return np.empty((count + 1, count + 1, _LANES))


def middle_path(paths: Floats, weights: Floats) -> Floats:
    """Return the path that lies nearest to all, with their mean time at each of its points.

    It minimises the mean of their distances (by Weiszfeld's steps), which is what an error in
    metres asks for: between two routes it takes the likelier, where a mean would lie between.
    """
    if len(paths) == 1:
        return np.array(paths[0])
    paths, weights = np.ascontiguousarray(paths), weights / weights.sum()
    middle = np.tensordot(weights, paths, 1)
    least_m = 0.002 * np.linalg.norm(middle[-1, :2] - middle[0, :2]) + 1
    for _ in range(6):
        apart = np.sqrt(((paths[:, ::4, :3] - middle[::4, :3]) ** 2).sum(-1).mean(-1) + least_m**2)
        middle = np.tensordot(weights / apart / (weights / apart).sum(), paths, 1)
    for _ in range(_ROUNDS):
        abeam = beside(middle, paths)
        squares = ((abeam[..., :3] - middle[:, :3]) ** 2).sum(-1).mean(-1)
        pull = weights / np.sqrt(squares + least_m**2)
        middle = np.tensordot(pull / pull.sum(), abeam, 1)
    return middle


def beside(path: Floats, others: Floats) -> Floats:
    """Return for each other path its points abeam of this one's. All have equally many."""
    found = np.empty_like(others := np.ascontiguousarray(others))
    work = _costs(len(path)), np.empty((2, 2 * len(path)), np.int64)
    _beside(np.ascontiguousarray(path), others, _in_lanes(others), *work, found)
    return found


@inlined
def _fill(path: Floats, others: Floats, band: int, cost: Floats, lanes: int) -> None:
    columns = len(others)
    cost[0] = np.inf
    cost[0, 0] = 0.0
    for i in range(len(path)):
        low, high = max(0, i - band), min(columns, i + band + 1)
        x, y, z = path[i, 0], path[i, 1], path[i, 2]
        for lane in range(lanes):
            cost[i + 1, low, lane] = cost[i + 1, min(high + 1, columns), lane] = np.inf
        for j in range(low, high):
            other, here = others[j], cost[i + 1, j + 1]
            both, above, left = cost[i, j], cost[i, j + 1], cost[i + 1, j]
            for k in range(lanes):
                square = (x - other[0, k]) ** 2 + (y - other[1, k]) ** 2 + (z - other[2, k]) ** 2
                least = both[k] if both[k] < above[k] else above[k]
                here[k] = square + (least if least < left[k] else left[k])


@inner
def _walk_back(cost: Floats, lane: int, found: Ints) -> int:
    i, j, count = cost.shape[0] - 2, cost.shape[1] - 2, 0
    while i >= 0 and j >= 0:
        found[0, count], found[1, count] = i, j
        count += 1
        both, above, left = cost[i, j, lane], cost[i, j + 1, lane], cost[i + 1, j, lane]
        if both <= min(above, left):
            i, j = i - 1, j - 1
        elif above < left:
            i -= 1
        else:
            j -= 1
    return count


@kernel
def _pairs(first: Floats, second: Floats, cost: Floats, found: Ints) -> int:
    _fill(first, second, len(first) + len(second), cost, 1)
    return _walk_back(cost, 0, found)


@kernel
def _distances(paths: Floats, blocks: Floats, same: bool, cost: Floats, found: Floats) -> None:
    count = paths.shape[1]
    for a in range(len(paths)):
        for block in range(a // _LANES + 1 if same else len(blocks)):
            _fill(paths[a], blocks[block], int(_BAND * count), cost, cost.shape[2])
            for lane in range(_LANES):
                found[a, block * _LANES + lane] = np.sqrt(cost[count, count, lane] / count)


@kernel
def _beside(
    path: Floats, others: Floats, blocks: Floats, cost: Floats, found: Ints, abeam: Floats
) -> None:
    """Each point is dropped on the other path's legs at the points that it is matched with."""
    count = len(path)
    for k in range(len(others)):
        other = others[k]
        if k % _LANES == 0:
            _fill(path, blocks[k // _LANES], int(_BAND * count), cost, cost.shape[2])
        done, least = -1, np.inf
        for step in range(_walk_back(cost, k % _LANES, found)):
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


@inlined
def dropped(point: Floats, start: Floats, end: Floats) -> tuple[float, float]:
    """Return the share of a leg at which it is nearest to a point, and the squared distance."""
    x, y, dx, dy = point[0] - start[0], point[1] - start[1], end[0] - start[0], end[1] - start[1]
    share = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-9)))
    return share, (x - share * dx) ** 2 + (y - share * dy) ** 2
