"""Working time in compiled code. A row of -1 is a calendar without breaks."""

from core.compiled import inlined, inner
from core.scheduling.search.general.tables import Rows

_BEGIN, _END, _LOST = 0, 1, 2


@inner
def _worked(breaks: Rows, row: int, time: int) -> int:
    low, high = breaks.bounds[row], breaks.bounds[row + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if breaks.cells[middle, _END] <= time else (low, middle)
    work: int = min(time, breaks.cells[low, _BEGIN]) - breaks.cells[low, _LOST]
    return work


@inner
def _reached(breaks: Rows, row: int, work: int) -> int:
    low, high = breaks.bounds[row], breaks.bounds[row + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        passed = breaks.cells[middle, _BEGIN] - breaks.cells[middle, _LOST] < work
        low, high = (middle + 1, high) if passed else (low, middle)
    time: int = work + breaks.cells[low, _LOST]
    return time


@inlined
def work_between(breaks: Rows, calendar: int, first: int, last: int) -> int:
    if calendar < 0:
        return last - first
    return _worked(breaks, 2 * calendar, last) - _worked(breaks, 2 * calendar, first)


@inlined
def after(breaks: Rows, calendar: int, direction: int, time: int, work: int) -> int:
    """Return the first time that is at least this much work after another."""
    if calendar < 0:
        return time + work
    row = 2 * calendar + direction
    return _reached(breaks, row, _worked(breaks, row, time) + work)


@inlined
def fit(
    breaks: Rows, calendar: int, direction: int, start: int, finish: int, duration: int
) -> tuple[int, int]:
    """Return the first start and finish, no earlier than these, of work that takes so long."""
    if calendar < 0 or duration == 0:
        start = max(start, finish - duration)
        return start, start + duration
    row = 2 * calendar + direction
    done = max(_worked(breaks, row, start), _worked(breaks, row, finish - 1) + 1 - duration)
    return _reached(breaks, row, done + 1) - 1, _reached(breaks, row, done + duration)
