"""Where a flight in the air stands on each past flight, and how it would go on as that one did."""

import numpy as np

from core.arrays import Floats, Ints
from core.compiled import inlined, inner, kernel
from core.trajectories.warping import dropped

# The columns of a match: the position among a path's points, and how the probe differs there.
AT, ALONG, ACROSS, ABOVE, TURN, WHEN = range(6)
_STRIDE = 4
_CLIMB_WEIGHT, _TURN_M = 4.0, 4000.0  # to tell a final approach from the downwind leg beside it
# A difference in place, altitude and heading fades as these powers of the share still to fly.
_FADE, _FADE_UP, _FADE_TURN = 2, 3, 6
_CRUISE_M, _LEVEL_S = 6000, 120  # a cruise is higher, and has been level for so long
_SHARP = 0.3  # radians: a larger difference in heading is a turn, and is not held
_LENGTHWISE = 0.2  # how much it counts that two paths reach the same place at different shares


def matches(paths: Floats, probes: Floats) -> Floats:
    """A probe has a place, an altitude and a unit heading, or zeros for that. By probe and path."""
    found = np.empty((len(probes), len(paths), 6))
    _match(paths, np.ascontiguousarray(probes), found)
    return found


def remainders(
    paths: Floats, rows: Ints, match: Floats, count: int, cruising: bool = False
) -> Floats:
    """Return the rest of these paths, moved to begin at the probe. Their times begin at zero.

    A flight that is `cruising` keeps its difference in altitude until the descent.
    """
    found = np.empty((len(rows), count, 4))
    _remainders(paths, rows, match[rows].astype(float), cruising, found)
    return found


def apart_m(path: Floats, others: Floats) -> Floats:
    """Estimate DTW distances quickly, between paths of equally many points."""
    found = np.empty(len(others))
    _apart(np.ascontiguousarray(path), others, found)
    return found


@inlined
def _misfit(path: Floats, leg: int, end: int, probe: Floats) -> tuple[float, float, float]:
    """Return how badly a leg fits, the share of it that is nearest, and the turn on to it."""
    share, square = dropped(probe, path[leg], path[end])
    above = probe[2] - path[leg, 2] - share * (path[end, 2] - path[leg, 2])
    dx, dy, turn = path[end, 0] - path[leg, 0], path[end, 1] - path[leg, 1], 0.0
    if probe[3] != 0 or probe[4] != 0:
        cosine = (dx * probe[3] + dy * probe[4]) / np.sqrt(dx * dx + dy * dy + 1e-9)
        turn = np.copysign(np.sqrt(max(0.0, 2 - 2 * cosine)), dx * probe[4] - dy * probe[3])
    return square + (_CLIMB_WEIGHT * above) ** 2 + (_TURN_M * turn) ** 2, share, turn


@inner
def _coarsely(path: Floats, probe: Floats, guess: int) -> int:
    """Find the best of the long legs. After a good guess, most are too far along to be tried."""
    last = len(path) - 1
    best = min(guess, last - 1) // _STRIDE * _STRIDE
    least = _misfit(path, best, min(best + _STRIDE, last), probe)[0]
    for leg in range(0, last, _STRIDE):
        end = min(leg + _STRIDE, last)
        ahead, behind = path[leg, 0] - probe[0], path[end, 0] - probe[0]
        if ahead * behind <= 0 or ahead * ahead < least or behind * behind < least:
            misfit = _misfit(path, leg, end, probe)[0]
            if misfit < least:
                least, best = misfit, leg
    return best


@kernel
def _match(paths: Floats, probes: Floats, found: Floats) -> None:
    last = paths.shape[1] - 1
    for j in range(len(paths)):
        path = paths[j]
        for p in range(len(probes)):
            probe = probes[p]
            coarse = _coarsely(path, probe, int(found[p, j - 1, AT]) if j else 0)
            least, out = np.inf, found[p, j]
            for leg in range(max(0, coarse - _STRIDE), min(last, coarse + 2 * _STRIDE)):
                misfit, share, turn = _misfit(path, leg, leg + 1, probe)
                if misfit < least:
                    least = misfit
                    out[AT] = leg + share
                    out[TURN] = turn
            for axis in range(3):
                out[ALONG + axis] = probe[axis] - _between(path, out[AT], axis)
            out[WHEN] = _between(path, out[AT], 3)


@inlined
def _between(path: Floats, at: float, column: int) -> float:
    low = min(int(at), len(path) - 2)
    return float(path[low, column] + (at - low) * (path[low + 1, column] - path[low, column]))


@kernel
def _remainders(paths: Floats, rows: Ints, match: Floats, cruising: bool, found: Floats) -> None:
    last, count = paths.shape[1] - 1, found.shape[1]
    for k in range(len(rows)):
        path, first, turn = paths[rows[k]], match[k, AT], match[k, TURN]
        leg = min(int(first), last - 1)
        drift = turn / (1 + (turn / _SHARP) ** 2) * (last - first)
        along = drift * (path[leg, 1] - path[leg + 1, 1])
        across = drift * (path[leg + 1, 0] - path[leg, 0])
        height = max(1.0, _between(path, first, 2) - path[last, 2])
        for i in range(count):
            share = i / (count - 1)
            at = first + share * (last - first)
            aside, turned = (1 - share) ** _FADE, share * (1 - share) ** _FADE_TURN
            found[k, i, 0] = _between(path, at, 0) + aside * match[k, ALONG] + turned * along
            found[k, i, 1] = _between(path, at, 1) + aside * match[k, ACROSS] + turned * across
            altitude, above = _between(path, at, 2), (1 - share) ** _FADE_UP
            if cruising and height > _CRUISE_M / 2:
                above = min(1.0, max(0.0, altitude - path[last, 2]) / height)
            found[k, i, 2] = altitude + above * match[k, ABOVE]
            found[k, i, 3] = _between(path, at, 3) - match[k, WHEN]


def is_cruising(flown: Floats) -> bool:
    if len(flown) < 2 or flown[-1, 2] < _CRUISE_M:
        return False
    before = np.interp(flown[-1, 3] - _LEVEL_S, flown[:, 3], flown[:, 2])
    return bool(abs(flown[-1, 2] - before) < 100)


@kernel
def _apart(path: Floats, others: Floats, found: Floats) -> None:
    count = len(path)
    found[:] = 0.0
    for i in range(1, count):
        dx, dy = (
            path[min(i + 1, count - 1), 0] - path[i - 1, 0],
            path[min(i + 1, count - 1), 1] - path[i - 1, 1],
        )
        scale = (1 - _LENGTHWISE) / (dx * dx + dy * dy + 1e-9)
        for k in range(len(others)):
            x, y = others[k, i, 0] - path[i, 0], others[k, i, 1] - path[i, 1]
            found[k] += x * x + y * y - scale * (x * dx + y * dy) ** 2
            found[k] += (others[k, i, 2] - path[i, 2]) ** 2
    for k in range(len(others)):
        found[k] = np.sqrt(found[k] / count)
