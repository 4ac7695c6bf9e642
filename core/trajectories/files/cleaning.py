"""From one aircraft's reports to its flights, with a count of all that is removed or mended."""

from collections import Counter
from enum import StrEnum

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.compiled import kernel
from core.earth import RADIUS_M, unit_vectors
from core.trajectories.track import ALTITUDE, EAST, NORTH, TIME

# What no aeroplane does: metres a second, and metres of slack for rounding and late reports.
_FASTEST = 420.0, 600.0
_STEEPEST = 45.0, 150.0
_ROUNDED_S = 60  # times that are whole minutes may each be nearly one off
_SLOWEST_MS, _HIGHEST_FIELD_M, _HIGHEST_M = 30, 4500, 20_000
_SLOW_WINDOW_S, _STOP_S = 20, 120
_GAP_S, _LONGEST_GAP_S, _GAP_MS = 600, 8 * 3600, 100
_LOOK_BACK = 3000


class Fault(StrEnum):
    """Each is what a count is a count of."""

    EMPTY = "rows without a time or a possible place removed"
    CLOCK = "changes of the clock by an hour undone"
    ORDER = "rows out of order sorted"
    TWICE = "rows with a repeated time removed"
    GROUND = "points on the ground removed"
    FROZEN = "frozen positions removed"
    JUMP = "jumps in position removed"
    SPIKE = "spikes in altitude replaced"
    NO_ALTITUDE = "missing altitudes filled in"
    GAP = "gaps of over 10 minutes bridged"
    LEGS = "traces split into their legs"


def legs(points: Floats, ground: Bools, begins: Bools, found: Counter[Fault]) -> list[Ints]:
    """Return the rows of each flight in the air, in order. Their points are mended in place."""
    place = points[:, :2]
    possible = (np.abs(place[:, NORTH]) <= 90) & (np.abs(place[:, EAST]) <= 360) & place.any(axis=1)
    rows: Ints = np.flatnonzero(possible & np.isfinite(points[:, TIME]))
    found[Fault.EMPTY] += len(points) - len(rows)
    if not len(rows):
        return []
    metres = RADIUS_M * unit_vectors(np.where(possible[:, None], place, 0))
    times, altitude = points[:, TIME], points[:, ALTITUDE]
    altitude[(altitude > _HIGHEST_M) | (altitude < -600)] = np.nan
    _undo_clock_changes(points, metres, rows, found)

    def without(fault: Fault, rows: Ints, removed: Bools) -> Ints:
        found[fault] += int(removed.sum())
        return rows[~removed]

    back = np.diff(times[rows]) < 0
    found[Fault.ORDER] += 0 if back.all() else int(back.sum())  # newest first is an order too
    rows = rows[np.argsort(times[rows], kind="stable")]
    rows = without(Fault.TWICE, rows, np.diff(times[rows], prepend=-np.inf) == 0)
    stops = rows[ground[rows]]
    rows = without(Fault.GROUND, rows, ground[rows])
    if not len(rows):
        return []
    rows = without(Fault.FROZEN, rows, np.r_[False, _steps(metres[rows]) == 0])
    blur_s = _ROUNDED_S if (times[rows] % 60 == 0).all() else 1.0
    rows = without(
        Fault.JUMP, rows, ~_longest_possible(metres[rows], times[rows], blur_s, _FASTEST)
    )
    slow = _slow(metres[rows], times[rows])
    taxiing = slow & ~(altitude[rows] > _HIGHEST_FIELD_M)
    stops = np.concatenate([stops, rows[taxiing]])
    rows = without(Fault.FROZEN, without(Fault.GROUND, rows, taxiing), slow[~taxiing])
    marks = np.sort(times[stops]), np.sort(times[begins])
    flights = np.split(rows, np.flatnonzero(_landings(metres[rows], times[rows], *marks)) + 1)
    flights = [each for each in flights if _mend_altitudes(points, each, blur_s, found)]
    if len(flights) > 1:  # a few stray reports are no leg
        strays = [len(each) for each in flights if len(each) < 4]
        found[Fault.JUMP] += sum(strays) * (len(strays) < len(flights))
        flights = [each for each in flights if len(each) >= 4] or flights
    found[Fault.LEGS] += len(flights) > 1
    found[Fault.GAP] += sum(int((np.diff(times[each]) > _GAP_S).sum()) for each in flights)
    return flights


def _steps(metres: Floats) -> Floats:
    return np.asarray(np.linalg.norm(np.diff(metres, axis=0), axis=1))


def _undo_clock_changes(points: Floats, metres: Floats, rows: Ints, found: Counter[Fault]) -> None:
    """Find a step of an hour and a little, in the cruise, that covers only that little."""
    seconds, apart = np.diff(points[rows, TIME]), _steps(metres[rows])
    hours = np.round(seconds / 3600)
    rest = seconds - 3600 * hours
    changed = (np.abs(hours) == 1) & (rest > 0) & (rest < 200) & (points[rows[1:], ALTITUDE] > 3000)
    changed &= (60 * rest < apart) & (apart < _FASTEST[0] * rest)
    if changed.sum() == 1:
        points[rows[1:], TIME] -= 3600 * np.cumsum(hours * changed)
        found[Fault.CLOCK] += 1


def _slow(metres: Floats, times: Floats) -> Bools:
    """Is a point too slow to fly, both since a while before it and until a while after it?

    Beside a gap, the points on its own side of the gap decide.
    """
    if len(times) < 2:
        return np.zeros(len(times), bool)
    first = np.searchsorted(times, times - _SLOW_WINDOW_S, "right") - 1
    others = np.clip([first, np.searchsorted(times, times + _SLOW_WINDOW_S)], 0, len(times) - 1)
    across = np.abs(times[others] - times) > _GAP_S / 2
    others += across * np.array([[1], [-1]])
    seconds = np.abs(times[others] - times)
    slow = np.linalg.norm(metres[others] - metres, axis=-1) <= _SLOWEST_MS * seconds
    return np.asarray(slow.all(axis=0) & (seconds.sum(axis=0) >= _SLOW_WINDOW_S / 4))


def _landings(metres: Floats, times: Floats, stops: Floats, begins: Floats) -> Bools:
    """Mark the steps in which the aircraft was seen on the ground, or must have been there."""
    seconds = np.diff(times)
    lingers = _steps(metres) < _GAP_MS * seconds
    stopped = (np.diff(np.searchsorted(stops, times)) > 0) & (seconds > _STOP_S)
    told = np.diff(np.searchsorted(begins, times, "right")) > 0
    hidden = seconds > 3 * _GAP_S  # a shorter gap may hide a holding pattern
    return np.asarray(told | (lingers & (stopped | hidden)) | (seconds > _LONGEST_GAP_S))


def _mend_altitudes(points: Floats, rows: Ints, blur_s: float, found: Counter[Fault]) -> bool:
    """Return False for a flight that has no altitude at all."""
    known = rows[np.isfinite(points[rows, ALTITUDE])]
    if not len(known):
        found[Fault.EMPTY] += len(rows)
        return False
    heights = points[known, ALTITUDE, None]
    good = known[_longest_possible(heights, points[known, TIME], blur_s, _STEEPEST)]
    found[Fault.NO_ALTITUDE] += len(rows) - len(known)
    found[Fault.SPIKE] += len(known) - len(good)
    points[rows, ALTITUDE] = np.interp(
        points[rows, TIME], points[good, TIME], points[good, ALTITUDE]
    )
    return True


def _longest_possible(
    metres: Floats, times: Floats, blur_s: float, limit: tuple[float, float]
) -> Bools:
    """Mark the largest set of points that one aircraft could have passed in order."""
    kept, work = np.zeros(len(times), bool), np.zeros((3, len(times)), np.int64)
    speed, slack = limit
    _chain(np.ascontiguousarray(metres), times, speed, slack + speed * blur_s, work, kept)
    return kept


@kernel
def _chain(
    metres: Floats, times: Floats, speed: float, slack: float, work: Ints, kept: Bools
) -> None:
    length, before, longest = work[0], work[1], work[2]
    last = 0
    for j in range(len(times)):
        length[j], before[j] = 1, -1
        for i in range(j - 1, max(-1, j - _LOOK_BACK), -1):
            if longest[i] < length[j]:  # no earlier chain is long enough to matter
                break
            square = 0.0
            for axis in range(metres.shape[1]):
                square += (metres[j, axis] - metres[i, axis]) ** 2
            if length[i] >= length[j] and square <= (speed * (times[j] - times[i]) + slack) ** 2:
                length[j], before[j] = length[i] + 1, i
        last = j if length[j] > length[last] else last
        longest[j] = length[last]
    while last >= 0:
        kept[last] = True
        last = before[last]
