"""A plan on the shop floor: all that executions of it share."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.budget import cores
from core.scheduling.calendars import Ints
from core.scheduling.draft import Draft
from core.scheduling.execution.dispatch import BY_LIST
from core.scheduling.execution.floor import NONE, floor_of
from core.scheduling.execution.records import Uncertainty
from core.scheduling.execution.state import ORDER, RESERVED, WAY, State, new_state
from core.scheduling.execution.trials import Bench, Scenarios, Tally, execute, new_bench, new_tally
from core.scheduling.execution.uncertainty import Durations, with_estimates
from core.scheduling.extent import serial_length_of
from core.scheduling.limits import MAX_TICKS
from core.scheduling.project import Project
from core.scheduling.result import Goal, Schedule
from core.scheduling.search.general.tables import START, urgency

_FINER = 4  # decimals that an undated project gains, so that durations need no rounding


def on_finer_scale(project: Project) -> tuple[Project, int]:
    """Return the project with finer ticks, and how many make one of its own. Dates keep minutes."""
    room = MAX_TICKS // 100 // max(1, serial_length_of(project))
    decimals = 0 if project.start else min(_FINER, len(str(room)) - 1)
    return Draft.of(project).finer(project, decimals) if decimals else project, 10**decimals


def side_by_side[T, R](work: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, parts))


class Shop:
    """Times count the ticks of `project`, of which `fine` make one of the project given."""

    def __init__(
        self,
        project: Project,
        plan: Schedule,
        uncertainty: Uncertainty,
        fine: int,
        replanned: bool = False,
    ) -> None:
        self.project, self.plan, self.uncertainty, self.fine = project, plan, uncertainty, fine
        self.floor, self.durations = floor_of(project, plan), Durations(project, uncertainty)
        self.outset, self.replanned = new_state(self.floor), replanned
        self.gpu = False

    @classmethod
    def of(cls, project: Project, plan: Schedule, uncertainty: Uncertainty) -> "Shop":
        finer, fine = on_finer_scale(with_estimates(project, uncertainty))
        starts = tuple(start * fine for start in plan.starts)
        return cls(finer, replace(plan, starts=starts), uncertainty, fine)

    @property
    def device(self) -> str:
        return "cuda" if self.gpu else "cpu"

    @cached_property
    def load(self) -> float:
        """The work of one execution, in tasks of a small plain project. Budgets count this.

        It grows with the tasks that wait at a time, since each event looks at them all.
        """
        project, starts = self.project, np.array(self.plan.starts)
        finishes = project.finishes(self.plan.starts, self.plan.modes)
        ready = np.array([finishes[before].max(initial=0) for before in project.predecessors])
        waiting = (starts - ready).clip(0).sum(dtype=float) / max(1, finishes.max())
        kind = 1 if self.floor.simple else 2 + bool(project.workers) + 4 * project.pauses
        return float(len(starts) * kind * max(1, 0.5 + waiting / 25))

    def lasting(self, durations: Ints) -> Project:
        """Return the project with these durations by way, and estimates that mean the same."""
        project, tasks, lengths = self.project, [], iter(durations.tolist())
        for task, usable, options in zip(
            project.tasks, project.usable, project.options, strict=True
        ):
            modes = list(task.modes)
            for k, option in zip(usable, options, strict=True):
                length, estimate = next(lengths), option.estimate
                estimate = estimate and estimate.scaled(option.duration / length if length else 1)
                modes[k] = replace(modes[k], duration=length, estimate=estimate)
                task = task if task.remaining is None else replace(task, remaining=length)
            tasks.append(task if task.finished is not None else task.with_modes(*modes))
        return replace(project, tasks=tuple(tasks))

    def schedule_in(self, state: State) -> Schedule:
        """Return the starts, modes and crews of a finished execution."""
        choices = (state.tasks[WAY] - self.floor.first_way[:-1]).tolist()
        crews = np.where((state.crews[:, :1] == NONE), self.floor.staff.kept, state.crews)
        return Schedule(
            tuple(state.tasks[START].tolist()),
            tuple(usable[k] for usable, k in zip(self.project.usable, choices, strict=True)),
            tuple(
                tuple(
                    sorted(w for w in row if w != NONE and self.floor.staff.way_crew[way] != NONE)
                )
                for row, way in zip(crews.tolist(), state.tasks[WAY].tolist(), strict=True)
            ),
        )

    def listed(self, keys: Ints | Sequence[float], reserved: bool = False) -> Ints:
        """Make the list that takes the least key first, as far as links allow."""
        own, (bounds, cells) = np.asarray(keys).tolist(), self.floor.followers
        for task in self._linked[::-1].tolist():
            waiting = cells[bounds[2 * task] : bounds[2 * task + 2], 0].tolist()
            own[task] = min([own[task], *(own[other] for other in waiting)])
        order = self._linked[np.argsort(np.array(own)[self._linked], kind="stable")]
        return np.stack([order, np.full(len(order), int(reserved))])

    @cached_property
    def _linked(self) -> Ints:
        """All tasks, each after those whose start or finish it awaits."""
        return self.project.by_time(self.plan.starts)

    @cached_property
    def fixed_order(self) -> Ints:
        return self.listed(self.plan.starts, reserved=True)

    @cached_property
    def plan_order(self) -> Ints:
        return self.listed(self.plan.starts)

    @cached_property
    def latest_starts(self) -> Ints:
        """By links, deadlines and due dates, in the planned modes. Work under way comes first."""
        project, ways = self.project, self.floor.ways[self.floor.planned]
        finishes = urgency(project, Goal(project, "balanced"))
        begun = np.array([task.started is not None for task in project.tasks])
        return np.where(begun, finishes.min() - ways[:, 0].max() - 1, finishes - ways[:, 0])

    def named(self, name: str) -> Ints:
        """Return one of the lists that need no search."""
        return (
            self.fixed_order
            if name == "fixed_order"
            else self.rule
            if name == "rule"
            else self.plan_order
        )

    @cached_property
    def rule(self) -> Ints:
        return self.listed(self.latest_starts)

    def tally(
        self, listed: Ints, scenarios: Scenarios, rng: np.random.Generator, kept: int = 0
    ) -> Tally:
        """Execute the scenarios from the outset, on the GPU or on all cores."""
        if self.gpu:
            from core.scheduling.execution.crowd import Outset, tallied

            return tallied(Outset(self.floor, self.outset.cells, listed, scenarios), rng, kept)

        def part(job: tuple[Bench, tuple[int, int]]) -> Tally:
            bench, (first, last) = job
            out = new_tally(self.floor, last - first, max(0, min(kept, last) - first))
            some = scenarios.part(slice(first, last))
            execute(self.floor, self.outset.cells, bench, listed, some, BY_LIST, out)
            return out

        cuts = pairwise(np.linspace(0, len(scenarios.seeds), cores() + 1).astype(int).tolist())
        return joined(side_by_side(part, [(new_bench(self.floor, rng), cut) for cut in cuts]))


def joined(tallies: Sequence[Tally]) -> Tally:
    ends, critical, missed, finishes = zip(*tallies, strict=True)
    return Tally(
        np.concatenate(ends),
        np.sum(critical, axis=0),
        np.sum(missed, axis=0),
        np.concatenate(finishes),
    )


def begun_first(listed: Ints, state: State) -> Ints:
    """Return a copy of the list in which the tasks that have started stand first."""
    order = listed[ORDER]
    waiting = state.tasks[START, order] == NONE
    return np.stack([np.concatenate([order[~waiting], order[waiting]]), listed[RESERVED]])
