"""What a solver aims for, and what it hands back."""

from dataclasses import dataclass
from functools import cached_property
from statistics import multimode
from typing import Literal

import numpy as np

from core.budget import Status
from core.scheduling.calendars import Ints
from core.scheduling.project import Project

Objective = Literal["auto", "balanced", "end", "due", "steady"]
# What a tick of makespan, of lateness times priority, and of moving a task costs.
_WEIGHTS = {"balanced": (1, 1, 0), "end": (1, 0, 0), "due": (1, 1000, 0), "steady": (1, 1, 1000)}


@dataclass(frozen=True)
class Schedule:
    """Without `modes` each task is in its first, and without `crews` none has workers."""

    starts: tuple[int, ...]
    modes: tuple[int, ...] = ()
    crews: tuple[tuple[int, ...], ...] = ()


def as_planned(project: Project) -> Schedule | None:
    """Return the plan that came with the project. A task that it lacks starts when it can."""
    tasks = project.tasks
    if all(task.planned is None for task in tasks):
        return None
    starts = (
        early if task.planned is None or task.finished is not None else task.planned
        for task, early in zip(tasks, project.earliest[0].tolist(), strict=True)
    )
    crews = tuple(task.planned_crew if task.finished is None else () for task in tasks)
    return Schedule(tuple(starts), tuple(task.planned_mode for task in tasks), crews)


class Goal:
    """The cost of a plan. A task above the usual priority, with no due date, is due at once."""

    def __init__(self, project: Project, objective: Objective = "auto") -> None:
        self._project = project
        self._open = [(i, task) for i, task in enumerate(project.tasks) if task.finished is None]
        if objective == "auto":
            objective = "steady" if project.tracked and len(self.planned[0]) else "balanced"
        self.objective: Objective = objective
        self.end, late, moved = _WEIGHTS[objective]
        self.late = late if self.dues.size else 0
        self.moved = moved if moved and self.planned.size else 0
        self.end_only = not (self.late or self.moved)

    @cached_property
    def dues(self) -> Ints:
        """Rows of tasks, their due dates and their priorities."""
        soonest = self._project.earliest[1]
        usual = min(multimode(task.priority for task in self._project.tasks))
        rows = [
            (i, soonest[i] if task.due is None else task.due, task.priority)
            for i, task in self._open
            if task.priority > (usual if task.due is None else 0)
        ]
        return np.array(rows, np.int64).reshape(-1, 3).T

    @cached_property
    def planned(self) -> Ints:
        """Rows of tasks and their planned starts."""
        rows = [(i, task.planned) for i, task in self._open if task.planned is not None]
        return np.array(rows, np.int64).reshape(-1, 2).T

    def cost(self, schedule: Schedule) -> int:
        finishes = self._project.finishes(schedule.starts, schedule.modes)
        moves = np.abs(np.array(schedule.starts)[self.planned[0]] - self.planned[1])
        return self._total(int(finishes.max()), finishes, moves)

    def bound(self, makespan: int) -> int:
        """Return a cost that no plan beats, given a makespan that none does."""
        starts, finishes = self._project.earliest
        return self._total(makespan, finishes, (starts[self.planned[0]] - self.planned[1]).clip(0))

    def ceiling(self, horizon: int) -> int:
        """Return a cost that no plan which ends by then exceeds."""
        moves = np.maximum(horizon, self.planned[1])
        return self._total(horizon, np.full(len(self._project.tasks), horizon), moves)

    def _total(self, makespan: int, finishes: Ints, moves: Ints) -> int:
        tasks, dues, priorities = self.dues
        late = sum(((finishes[tasks] - dues).clip(0) * priorities).tolist())
        return int(self.end * makespan + self.late * late + self.moved * sum(moves.tolist()))


@dataclass(frozen=True)
class Point:
    """The best makespan and the proven bound at one moment of a solve."""

    seconds: float
    makespan: int
    lower_bound: int


@dataclass(frozen=True)
class Promise:
    """How surely a plan meets a date, in scenarios that it was not chosen on.

    `order` and `reserved` are the list by which the `policy` starts tasks. `date` is the earliest
    that it keeps with the `confidence`, and `least` a lower bound on the chance of the deadline.
    """

    policy: str
    confidence: float
    scenarios: int
    date: float
    hits: int
    least: float
    order: tuple[int, ...]
    reserved: tuple[int, ...]


@dataclass(frozen=True)
class Result:
    """A plan and what is known about it. Times are in the project's ticks.

    Where the status is infeasible or unknown, `starts` is no answer. It is empty, or the shortest
    plan found, which misses the deadline, or a user's own plan, which breaks the rules in `broken`.
    `rule_makespan` is the baseline: what the latest-finish priority rule gives, if it gives a plan.
    `objective` is what optimal refers to, where that is more than the makespan.
    """

    status: Status
    starts: tuple[int, ...]
    makespan: int
    lower_bound: int
    rule_makespan: int | None
    deadline: int | None = None
    seconds: float = 0.0
    schedules: int = 0
    trace: tuple[Point, ...] = ()
    own: bool = False
    broken: tuple[str, ...] = ()
    modes: tuple[int, ...] = ()
    crews: tuple[tuple[int, ...], ...] = ()
    objective: Objective = "end"
    promise: Promise | None = None
    note: str = ""  # why another method ran than the one that was asked for
    on_gpu: int = 0  # of the schedules

    @property
    def answered(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.starts, self.modes, self.crews)
