"""Lower bounds on the makespan that need no search."""

import heapq

from core.scheduling.project import Project


def lower_bound(project: Project) -> int:
    """Return the larger of the critical path and what the work on any one resource needs."""
    heads, after, bound = project.earliest_starts, project.tails, project.critical_path
    for r in project.binding:
        capacity, (tasks, amounts) = project.resources[r].capacity, project.users[r]
        durations = project.durations[tasks].tolist()
        for shares, rate in (
            (amounts.tolist(), capacity),
            ([_halves(amount, capacity) for amount in amounts.tolist()], 2),
        ):
            work = [share * duration for share, duration in zip(shares, durations, strict=True)]
            bound = max(bound, _drained(heads[tasks].tolist(), work, after[tasks].tolist(), rate))
    return -(-bound // project.tick) * project.tick


def _halves(amount: int, capacity: int) -> int:
    """Round a demand to none, half or all of the resource. What fitted together still does."""
    return (2 * amount >= capacity) + (2 * amount > capacity)


def _drained(heads: list[int], work: list[int], after: list[int], rate: int) -> int:
    """Return the end of the best plan in which work may be split freely (Jackson's rule).

    The resource serves the available work with the longest tail. The clock counts 1/rate ticks.
    """
    arrivals = sorted(zip(heads, after, work, strict=True), reverse=True)
    waiting: list[tuple[int, int]] = []
    clock = end = 0
    while arrivals or waiting:
        if not waiting:
            clock = max(clock, arrivals[-1][0] * rate)
        while arrivals and arrivals[-1][0] * rate <= clock:
            _, tail, left = arrivals.pop()
            heapq.heappush(waiting, (-tail, left))
        minus_tail, left = heapq.heappop(waiting)
        served = min(left, arrivals[-1][0] * rate - clock) if arrivals else left
        clock += served
        if served < left:
            heapq.heappush(waiting, (minus_tail, left - served))
        elif left:
            end = max(end, clock - minus_tail * rate)
    return -(-end // rate)
