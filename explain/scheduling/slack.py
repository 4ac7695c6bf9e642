"""True slack: how far a task can slip, pushing what follows it, without moving the end.

What follows a task is what its links tie to it and, on each worker and each resource that can run
short, every task that starts after it has finished. Tasks that overlap after such a slip
overlapped before it, so no resource is overloaded. Tasks that tip a balance keep their order. No
task slips past a deadline, into a worker's absence or into a lower capacity.
"""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from core.scheduling.calendars import FAR
from core.scheduling.parts import Kind
from core.scheduling.timing import latest
from explain.scheduling.plan import Plan


@dataclass(frozen=True)
class Slack:
    """In the task's working time. What limits the slip is a `follower`, through a link or else
    through `resource` or `worker`; or that resource or worker alone; or a date, named by `rule`.
    """

    ticks: int
    follower: int | None = None
    resource: int | None = None
    worker: int | None = None
    rule: str = ""


_Cause = tuple[int | None, int | None, int | None, str]


@lru_cache(maxsize=4)
def slacks(plan: Plan) -> list[Slack]:
    sweep = _Sweep(plan)
    while sweep.run() and not plan.project.plain:
        pass
    return [Slack(_work(plan, i, time), *sweep.causes[i]) for i, time in enumerate(sweep.latest[0])]


def _work(plan: Plan, task: int, until: int) -> int:
    start, breaks = int(plan.starts[task]), plan.breaks(task)
    return int(breaks.worked(until) - breaks.worked(start)) if breaks.any else until - start


class _Sweep:
    """Goes from the end back, and lowers each task's latest start and finish."""

    def __init__(self, plan: Plan) -> None:
        project, count = plan.project, len(plan.modes)
        self._plan, self._moved, self._held = plan, False, set(project.binding_of(Kind.RENEWABLE))
        self._order = project.by_time(plan.starts).tolist()[::-1]
        self.latest = [FAR] * count, [FAR] * count
        self.causes: list[_Cause] = [(None, None, None, "")] * count
        for i in range(count):
            self._lower(i, True, plan.makespan, self.causes[i])
            for time, cause in fixed_obstacles(plan, i) if not project.plain else ():
                self._lower(i, True, time, cause)
        for limit in project.limits:
            if limit.latest:
                self._lower(limit.task, limit.finish, limit.time, (None, None, None, limit.rule))
        self._tips: dict[int, list[tuple[int, int]]] = {}
        for r in project.binding_of(Kind.BALANCE):
            for one, other in pairwise(
                sorted(plan.users[r][0].tolist(), key=plan.starts.__getitem__)
            ):
                self._tips.setdefault(one, []).append((other, r))
                if plan.starts[one] == plan.starts[other]:
                    self._tips.setdefault(other, []).append((one, r))

    def run(self) -> bool:
        """Say whether any time changed."""
        plan, project, self._moved = self._plan, self._plan.project, False
        starts, finishes = plan.starts.tolist(), plan.finishes.tolist()
        # For each resource and worker, its tasks so far, last first: minus their starts, and the
        # one among each and all before it that must start soonest.
        seen: dict[int, tuple[list[int], list[tuple[int, int]]]] = {}
        for i in self._order:
            for _, own_start, other, other_start, lag, calendar, _ in project.arcs_from[i]:
                time = -project.breaks[calendar].mirrored.after(
                    -self.latest[not other_start][other], lag
                )
                self._lower(i, not own_start, int(time), (other, None, None, ""), ties=True)
            for other, r in self._tips.get(i, ()):
                self._lower(i, False, self.latest[0][other], (other, r, None, ""))
            keys = [
                d.resource for d in plan.modes[i].demands if d.amount and d.resource in self._held
            ]
            keys = (
                [*keys, *(~worker for worker in plan.crews[i])] if finishes[i] > starts[i] else []
            )
            for key in keys:
                if count := bisect_right(seen.setdefault(key, ([], []))[0], -finishes[i]):
                    time, other = seen[key][1][count - 1]
                    self._lower(
                        i,
                        True,
                        time,
                        (other, key, None, "") if key >= 0 else (other, None, ~key, ""),
                    )
            for key in keys:
                seen[key][0].append(-starts[i])
                seen[key][1].append(min([(self.latest[0][i], i), *seen[key][1][-1:]]))
        return self._moved

    def _lower(self, task: int, finish: bool, time: int, cause: _Cause, ties: bool = False) -> None:
        if time < self.latest[finish][task]:
            own = (-time, -FAR) if finish else (-FAR, -time)
            last, first = self._plan.breaks(task).mirrored.fit(
                *own, self._plan.modes[task].duration, self._plan.project.tick
            )
            self.latest[0][task], self.latest[1][task], self._moved = -first, -last, True
            self.causes[task] = cause
        elif (
            ties
            and time == self.latest[finish][task]
            and not any(self.causes[task][1:])
            and self.causes[task][0] is None
        ):
            self.causes[task] = cause


def fixed_obstacles(plan: Plan, task: int) -> list[tuple[int, _Cause]]:
    """List when, after the task, a capacity next falls and each of its workers is next away."""
    project, mode, finish = plan.project, plan.modes[task], plan.finishes[task]
    found: list[tuple[int, _Cause]] = []
    for demand in mode.demands if mode.duration else ():
        resource = project.resources[demand.resource]
        steps = zip(resource.changes, resource.capacities, strict=False)
        falls = [time for (time, new), old in steps if new < old and time >= finish]
        found += [(time, (None, demand.resource, None, "")) for time in falls[:1]]
    for worker in plan.crews[task] if mode.duration else ():
        leaves = project.away(worker, mode.calendar)[:, 0]
        found += [
            (int(time), (None, None, worker, ""))
            for time in leaves[leaves.searchsorted(finish) :][:1]
        ]
    return found


def ordinary_float(plan: Plan, task: int) -> int:
    """Return the float that links alone would allow before the plan's end."""
    project = plan.project
    if project.plain:
        return int(plan.makespan - project.tails[task] - plan.finishes[task])
    chosen = [[(mode.duration, mode.calendar)] for mode in plan.modes]
    return _work(plan, task, int(latest(project, plan.makespan, lengths=chosen)[0, task]))


def room_alone(plan: Plan, task: int) -> int:
    """Return how far a task of a plain project can slide later while all others stay put."""
    finish = int(plan.finishes[task])
    limit = min([plan.makespan, *plan.starts[plan.project.successors[task]].tolist()])
    begins, _, _ = plan.shortages(task, finish, limit)
    return int(begins.min(initial=limit)) - finish
