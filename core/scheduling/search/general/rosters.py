"""When each worker is still free, as a list of gaps, and the choice of a crew.

A tight plan leaves few gaps, so finding room costs little however many tasks are placed.
"""

from typing import NamedTuple

import numpy as np

from core.compiled import inlined, inner
from core.scheduling.calendars import FAR, Ints
from core.scheduling.search.general.tables import Staff

TASTE_BITS = 24  # a task's gene prefers the workers whose number, modulo this, has its bit set
_KEPT, _LIKED, _HOLE = 1 << 20, 2000, 100


class Roster(NamedTuple):
    gaps: Ints  # begin and end
    first: Ints  # each worker's first gap, and the place after the last
    last: Ints
    soonest: Ints  # by candidate, for the task in hand
    cost: Ints
    lacking: Ints  # by quota
    chosen: Ints


def empty_roster(staff: Staff) -> Roster:
    workers, (bounds, cells) = len(staff.prices), staff.candidates
    uses = np.bincount(staff.way_crew + 1, minlength=len(bounds))[1:]
    room = np.bincount(cells[:, 0], np.repeat(uses, np.diff(bounds)), workers).astype(np.int64) + 2
    first, quotas = room.cumsum() - room, np.diff(staff.quotas.bounds).max(initial=0)
    scratch = (np.zeros(length, np.int64) for length in (workers, workers, quotas, workers))
    return Roster(np.zeros((room.sum(), 2), np.int64), first, first.copy(), *scratch)


@inlined
def clear_roster(roster: Roster) -> None:
    for worker, first in enumerate(roster.first):
        roster.gaps[first, 0], roster.gaps[first, 1], roster.last[worker] = -FAR, FAR, first + 1


@inlined
def first_gap(gaps: Ints, low: int, high: int, start: int, finish: int, duration: int) -> int:
    """Find the first gap for work that starts and finishes no earlier than this."""
    length = high - low
    while length > 1:
        half = length >> 1
        low += half * (gaps[np.uint64(low + half - 1), 1] < finish)
        length -= half
    while max(gaps[np.uint64(low), 0], start) + duration > gaps[np.uint64(low), 1]:
        low += 1
    return low


@inlined
def _look(
    staff: Staff, roster: Roster, worker: int, row: int, start: int, finish: int, duration: int
) -> tuple[int, int]:
    """Return the worker's first possible start, and since when they are free then."""
    there, low, high = staff.present.cells, staff.present.bounds[row], staff.present.bounds[row + 1]
    while True:
        gap = first_gap(
            roster.gaps, roster.first[worker], roster.last[worker], start, finish, duration
        )
        since = roster.gaps[gap, 0]
        start = max(start, since)
        back = there[first_gap(there, low, high, start, finish, duration), 0]
        if back <= start:
            return start, max(since, back)
        start = back


@inner
def muster(
    staff: Staff, roster: Roster, crew: int, rows: Ints, start: int, finish: int, duration: int
) -> int:
    """Return a time before which too few are free. `soonest` must hold no time that is too late."""
    first = staff.candidates.bounds[crew]
    count = staff.candidates.bounds[crew + 1] - first
    for k in range(count):
        if roster.soonest[k] <= start:
            worker = staff.candidates.cells[first + k, 0]
            time, since = start, start
            if duration:
                time, since = _look(staff, roster, worker, rows[worker], start, finish, duration)
            roster.soonest[k] = time
            roster.cost[k] = staff.prices[worker] + _HOLE * min(time - since, 20)
    for quota in range(staff.quotas.bounds[crew], staff.quotas.bounds[crew + 1]):
        wanted, flags = staff.quotas.cells[quota, 0], staff.quotas.cells[quota, 1]
        while True:
            free, following = 0, FAR
            for k in range(count):
                time = roster.soonest[k] if staff.members[np.uint64(flags + k)] else FAR
                free += time <= start
                following = min(following, time if time > start else FAR)
            if free >= wanted:
                break
            start = following
    return start


@inner
def choose(staff: Staff, roster: Roster, crew: int, task: int, start: int, taste: int) -> bool:
    """Fill `chosen` with the cheapest free workers who leave every quota within reach.

    That finds a crew whenever there is one, unless skills are asked for among the crew.
    Then a second try takes those first who count for the most quotas.
    """
    first, size = staff.candidates.bounds[crew], staff.sizes[crew]
    count = staff.candidates.bounds[crew + 1] - first
    quotas = staff.quotas.cells[staff.quotas.bounds[crew] : staff.quotas.bounds[crew + 1]]
    for versatile in range(2):
        for q in range(len(quotas)):
            roster.lacking[q] = quotas[q, 0]
        filled = 0
        while filled < size:
            best, cheapest = -1, FAR
            for k in range(count):
                worker = staff.candidates.cells[first + k, 0]
                if roster.soonest[k] > start:
                    continue
                cost = roster.cost[k] - _LIKED * (taste >> worker % TASTE_BITS & 1)
                for place in range(staff.kept.shape[1]):
                    cost -= _KEPT * (staff.kept[task, place] == worker)
                for place in range(filled):
                    cost = FAR if roster.chosen[place] == worker else cost
                if cost < cheapest or (versatile and cost < FAR):
                    for q in range(len(quotas)):
                        if not staff.members[quotas[q, 1] + k] and roster.lacking[q] > 0:
                            if roster.lacking[q] >= size - filled:
                                cost = FAR
                                break
                            cost += versatile * 4 * _KEPT
                    if cost < cheapest:
                        best, cheapest = k, cost
            if best < 0:
                break
            for q in range(len(quotas)):
                roster.lacking[q] -= staff.members[quotas[q, 1] + best]
            roster.chosen[filled] = staff.candidates.cells[first + best, 0]
            filled += 1
        if filled == size:
            return True
    return False


@inner
def occupy(roster: Roster, worker: int, start: int, finish: int) -> None:
    gaps = roster.gaps
    gap = first_gap(gaps, roster.first[worker], roster.last[worker], start, finish, 0)
    begin, end = gaps[gap, 0], gaps[gap, 1]
    _resize(roster, worker, gap, 1 * (begin < start) + (finish < end) - 1)
    if begin < start:
        gaps[gap, 0], gaps[gap, 1] = begin, start
        gap += 1
    if finish < end:
        gaps[gap, 0], gaps[gap, 1] = finish, end


@inner
def vacate(roster: Roster, worker: int, start: int, finish: int) -> None:
    gaps = roster.gaps
    gap = first_gap(gaps, roster.first[worker], roster.last[worker], start, finish, 0)
    joins_next, joins_previous = gaps[gap, 0] == finish, gaps[gap - 1, 1] == start
    begin = gaps[gap - 1, 0] if joins_previous else start
    end = gaps[gap, 1] if joins_next else finish
    gap -= joins_previous
    _resize(roster, worker, gap, 1 - joins_next - joins_previous)
    gaps[gap, 0], gaps[gap, 1] = begin, end


@inlined
def _resize(roster: Roster, worker: int, gap: int, change: int) -> None:
    """Double a gap, or remove it."""
    gaps, last = roster.gaps, roster.last[worker]
    if change > 0:
        for k in range(last, gap, -1):
            gaps[k, 0], gaps[k, 1] = gaps[k - 1, 0], gaps[k - 1, 1]
    elif change < 0:
        for k in range(gap, last - 1):
            gaps[k, 0], gaps[k, 1] = gaps[k + 1, 0], gaps[k + 1, 1]
    roster.last[worker] = last + change
