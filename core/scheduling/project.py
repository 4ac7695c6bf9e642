"""What is to be scheduled, and the views of it that solvers and explanations share."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np

from core.arrays import Floats
from core.errors import InputError, quoted
from core.scale import Scale
from core.scheduling import extent, soundness, timing
from core.scheduling.calendars import (
    NO_BREAKS,
    Breaks,
    Calendar,
    Ints,
    Timeline,
    merged,
    timeline_of,
)
from core.scheduling.crews import Crews
from core.scheduling.parts import ALWAYS, Kind, Link, Mode, Resource, Task, Worker


@dataclass(frozen=True)
class Project:
    """Each task could be done alone. `notes` list what the project's file held and it does not.

    A project with a `start` has calendars, and its ticks are minutes of its `Timeline`. Work that
    is still to be done starts at `status` or later.
    """

    name: str
    tasks: tuple[Task, ...]
    links: tuple[Link, ...] = ()
    resources: tuple[Resource, ...] = ()
    time: Scale = Scale(unit="period")
    notes: tuple[str, ...] = ()
    workers: tuple[Worker, ...] = ()
    calendars: tuple[Calendar, ...] = ()
    start: datetime | None = None
    status: int = 0

    def __post_init__(self) -> None:
        soundness.check(self)

    def position(self, task_id: str) -> int:
        """Find a task by its id."""
        if task_id not in self.positions:
            some = ", ".join(task.id for task in self.tasks[:5])
            raise InputError(f"There is no task {quoted(task_id)}. Use an id such as {some}.")
        return self.positions[task_id]

    def with_more(self, more: Mapping[int, int]) -> "Project":
        """Return the same project with more of the resources at these positions."""
        resources = (each.with_more(more.get(r, 0)) for r, each in enumerate(self.resources))
        if not self.plain:
            return replace(self, resources=tuple(resources))
        _ = self.earliest, self.tails  # cached first, so that all copies share them
        larger = copy.copy(self)  # it stays valid, and all that is cached stays true but `binding`
        vars(larger).update(resources=tuple(resources))
        vars(larger).pop("binding", None)
        return larger

    def when(self, tick: int, finish: bool = False) -> str:
        """Write a point in time: its date, or else "day 12"."""
        if self.timeline is None:
            return self.time.moment(tick)
        date = self.timeline.date(tick, finish)
        return f"{date:%a} {date.day} {date:%b %Y %H:%M}"

    def at(self, tick: int) -> str:
        return f"{'on' if self.start else 'at'} {self.when(tick)}"

    def finishes(self, starts: Sequence[int] | Ints, modes: Sequence[int] = ()) -> Ints:
        """Without `modes`, each task is in its first."""
        if self.plain:
            return self.durations + np.asarray(starts, np.int64)
        chosen = (own[k] for own, k in zip(self.modes, modes or [0] * len(starts), strict=True))
        pairs = zip(chosen, starts, strict=True)
        return np.array([self.breaks[m.calendar].finish(t, m.duration) for m, t in pairs], np.int64)

    def makespan(self, starts: Sequence[int] | Ints, modes: Sequence[int] = ()) -> int:
        return int(self.finishes(starts, modes).max())

    def by_time(self, times: Sequence[float] | Ints | Floats) -> Ints:
        """Sort the tasks by these times. Among equals, predecessors come first."""
        order = np.array(self.order)
        return np.asarray(order[np.argsort(np.asarray(times)[order], kind="stable")])

    def by_need(self, keys: Sequence[int] | Ints) -> Ints:
        """Sort the tasks by any keys. A task is needed as soon as its first follower."""
        own = np.asarray(keys).tolist()
        for i in reversed(self.order):
            own[i] = min([own[i], *(own[after] for after in self.successors[i])])
        return self.by_time(own)

    def away(self, worker: int, calendar: int) -> Ints:
        """Return the spans in which the worker misses all of this calendar's working time."""
        one = self.workers[worker]
        if (key := (one.absences, one.calendar, calendar)) not in self._away:
            own, absences = self.breaks[calendar], np.array(one.absences, np.int64).reshape(-1, 2)
            off = merged(own.worked(np.concatenate([absences, self.breaks[one.calendar].spans])))
            self._away[key] = np.column_stack([own.resumed(off[:, 0]), own.reached(off[:, 1])])
        return self._away[key]

    @cached_property
    def _away(self) -> dict[object, Ints]:
        return {}

    @cached_property
    def positions(self) -> dict[str, int]:
        return {task.id: i for i, task in enumerate(self.tasks)}

    @cached_property
    def timeline(self) -> Timeline | None:
        return timeline_of(self.start, self.calendars) if self.start else None

    @cached_property
    def breaks(self) -> list[Breaks]:
        """Those of each calendar. The last, at `ALWAYS`, are none."""
        return [*(self.timeline.breaks if self.timeline else ()), NO_BREAKS]

    @cached_property
    def crews(self) -> Crews:
        return Crews(self.workers)

    @cached_property
    def modes(self) -> list[tuple[Mode, ...]]:
        """Each task's modes, as progress leaves them. Finished work holds nothing."""
        return [
            task.modes if task.started is None else tuple(self._left(task, m) for m in task.modes)
            for task in self.tasks
        ]

    def _left(self, task: Task, mode: Mode) -> Mode:
        if task.finished is None or task.started is None:
            return mode if task.remaining is None else replace(mode, duration=task.remaining)
        spent = (d for d in mode.demands if self.resources[d.resource].kind is not Kind.RENEWABLE)
        return Mode(task.finished - task.started, tuple(spent), (), ALWAYS, mode.name)

    @cached_property
    def usable(self) -> list[list[int]]:
        """The positions of the modes that a plan may choose."""
        return [
            [
                k
                for k in (range(len(modes)) if task.started is None else [task.planned_mode])
                if soundness.obstacle(self, task, modes[k]) is None
            ]
            for task, modes in zip(self.tasks, self.modes, strict=True)
        ]

    @cached_property
    def options(self) -> list[list[Mode]]:
        """The usable modes themselves."""
        return [[own[k] for k in ks] for own, ks in zip(self.modes, self.usable, strict=True)]

    @cached_property
    def lengths(self) -> list[list[tuple[int, int]]]:
        return [[(mode.duration, mode.calendar) for mode in own] for own in self.options]

    @cached_property
    def durations(self) -> Ints:
        """The shortest of each task."""
        return np.array([min(own, default=(0,))[0] for own in self.lengths], np.int64)

    @cached_property
    def _rules(self) -> tuple[list[timing.Arc], list[timing.Limit]]:
        return timing.arcs_and_limits(self)

    @property
    def arcs(self) -> list[timing.Arc]:
        return self._rules[0]

    @property
    def limits(self) -> list[timing.Limit]:
        return self._rules[1]

    @cached_property
    def limits_of(self) -> dict[int, list[timing.Limit]]:
        found: dict[int, list[timing.Limit]] = {}
        for limit in self.limits:
            found.setdefault(limit.task, []).append(limit)
        return found

    @cached_property
    def arcs_into(self) -> list[list[timing.Arc]]:
        into: list[list[timing.Arc]] = [[] for _ in self.tasks]
        for arc in self.arcs:
            into[arc.task].append(arc)
        return into

    @cached_property
    def arcs_from(self) -> list[list[timing.Arc]]:
        """The arcs that leave each task, mirrored."""
        out: list[list[timing.Arc]] = [[] for _ in self.tasks]
        for arc in self.arcs:
            out[arc.other].append(arc.mirrored)
        return out

    @cached_property
    def has_loops(self) -> bool:
        return any(link.max_lag is not None for link in self.links)

    @cached_property
    def knots(self) -> list[list[int]]:
        """The groups of tasks that maximum lags tie together: each can push each other later."""
        if not self.has_loops:
            return []
        pairs = [(k.before, k.after) for k in self.links if k.lag is not None]
        pairs += [(k.after, k.before) for k in self.links if k.max_lag is not None]
        groups: dict[int, list[int]] = {}
        for task, knot in enumerate(timing.knots(len(self.tasks), pairs)):
            groups.setdefault(knot, []).append(task)
        return [group for group in groups.values() if len(group) > 1]

    @cached_property
    def tracked(self) -> bool:
        """Whether work has begun."""
        return bool(self.status) or any(task.started is not None for task in self.tasks)

    @cached_property
    def estimated(self) -> bool:
        return any(mode.estimate for task in self.tasks for mode in task.modes)

    @cached_property
    def pauses(self) -> bool:
        return any(breaks.any for breaks in self.breaks)

    @cached_property
    def plain(self) -> bool:
        """One mode a task, finish-to-start links, releases and constant renewable resources."""
        return (
            all(link.plain for link in self.links)
            and not any(t.other_modes or t.needs or t.started is not None for t in self.tasks)
            and not any(limit.latest or limit.finish for limit in self.limits)
            and all(r.kind is Kind.RENEWABLE and not r.changes for r in self.resources)
            and not self.pauses
        )

    @cached_property
    def last_date(self) -> int:
        return max(extent.dates_of(self), default=0)

    @cached_property
    def tick(self) -> int:
        return extent.tick_of(self)

    @cached_property
    def horizon(self) -> int:
        return extent.horizon_of(self)

    @cached_property
    def users(self) -> list[tuple[Ints, Ints]]:
        """For each resource, the tasks that may take some of it, and their largest amounts."""
        found: list[dict[int, int]] = [{} for _ in self.resources]
        held = [resource.kind is Kind.RENEWABLE for resource in self.resources]
        for i, modes in enumerate(self.options):
            for mode in modes:
                for demand in mode.demands:
                    if demand.amount and (mode.duration or not held[demand.resource]):
                        amounts = found[demand.resource]
                        amounts[i] = max(amounts.get(i, 0), abs(demand.amount))
        return [
            (np.fromiter(each, np.int64), np.fromiter(each.values(), np.int64)) for each in found
        ]

    @cached_property
    def binding(self) -> list[int]:
        """The resources that are too small to serve all their tasks at once."""
        totals = [sum(amounts.tolist()) for _, amounts in self.users]
        return [r for r, each in enumerate(self.resources) if totals[r] > min(each.capacities)]

    def binding_of(self, kind: Kind) -> list[int]:
        return [r for r in self.binding if self.resources[r].kind is kind]

    @cached_property
    def predecessors(self) -> list[list[int]]:
        """By the links that have a least lag. These form no cycle."""
        before: list[list[int]] = [[] for _ in self.tasks]
        for link in self.links:
            if link.lag is not None:
                before[link.after].append(link.before)
        return before

    @cached_property
    def successors(self) -> list[list[int]]:
        after: list[list[int]] = [[] for _ in self.tasks]
        for task, predecessors in enumerate(self.predecessors):
            for before in predecessors:
                after[before].append(task)
        return after

    @cached_property
    def order(self) -> list[int]:
        """All tasks, each after its predecessors."""
        try:
            return list(TopologicalSorter(dict(enumerate(self.predecessors))).static_order())
        except CycleError as error:
            cycle = " → ".join(self.tasks[i].label for i in error.args[1])
            raise InputError(
                f"These tasks wait for each other in a cycle: {cycle}. Remove one of these links."
            ) from None

    @cached_property
    def earliest(self) -> Ints:
        """A row of starts and one of finishes, as if resources and workers were unlimited."""
        return timing.earliest(self)

    @cached_property
    def tails(self) -> Ints:
        """For each task, the least time from its finish to the end. Breaks make that vary."""
        if self.pauses:
            return np.zeros(len(self.tasks), np.int64)
        return np.asarray(-timing.latest(self, 0, np.zeros((2, len(self.tasks)), np.int64))[1])

    @property
    def critical_path(self) -> int:
        return int(self.earliest[1].max())
