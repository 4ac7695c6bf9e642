"""What the search asks of a kind of project: a first plan, a tidy plan, and islands to breed on."""

from typing import Any, Protocol

import numpy as np

from core.scheduling.calendars import Ints
from core.scheduling.project import Project
from core.scheduling.result import Schedule
from core.scheduling.search.decode import empty_bench, justify
from core.scheduling.search.island import Island, breed, improve, new_island
from core.scheduling.search.packed import FORWARD, Indices, pack
from core.scheduling.search.population import VACANT


class Builder(Protocol):
    """Costs and spans count the project's `tick`s. An island's `best[0]` is its least cost."""

    project: Project
    effort: int  # the time to place a task, where that is 1 in a plain project
    tables: Any  # the project, as its kernels read it

    def by_rule(self) -> Schedule | None:
        """Take the tasks with the longest chain of followers first. That may break a rule."""

    def following(self, wishes: Schedule) -> Schedule | None:
        """Place the tasks in the order of these starts, with these modes and crews if they can."""

    def tidied(self, schedule: Schedule) -> Schedule:
        """Move the tasks of a valid plan as early as they can go."""

    def trial(self) -> int:
        """Build any one schedule, and return its span."""

    def island(self, size: int, span: int, rng: np.random.Generator) -> Any: ...

    def adopt(self, island: Any, schedule: Schedule | None, radius: int) -> None:
        """Offer the order of a plan, valid or not, or else those of the rules."""

    def recall(self, island: Any, genome: Indices, side: int, radius: int) -> None:
        """Build the plan of a member that was bred elsewhere."""

    def breed(
        self, island: Any, schedules: int, radius: int, bound: int, at_random: bool
    ) -> int: ...

    def best_of(self, island: Any) -> Schedule | None: ...


def effort_of(project: Project) -> int:
    return 1 if project.plain else 3 + 10 * bool(project.workers) + 20 * project.has_loops


class PlainBuilder:
    """Turns task orders into plans in which no task could start earlier on its own."""

    effort = 1

    def __init__(self, project: Project) -> None:
        self.project, self.tables = project, pack(project)
        self._bench, self._rule = empty_bench(self.tables), project.by_time(-project.tails)

    def built(self, order: Ints | Indices, direction: int = FORWARD) -> Schedule:
        self._bench.order[:] = order
        justify(self.tables, self._bench, direction, 1)
        starts = (self._bench.finishes[:-1] - self.tables.durations) * self.tables.tick
        return Schedule(tuple(starts.tolist()))

    def by_rule(self) -> Schedule:
        return self.built(self._rule)

    def following(self, wishes: Schedule) -> Schedule:
        return self.built(self.project.by_need(wishes.starts))

    def tidied(self, schedule: Schedule) -> Schedule:
        return self.built(self.project.by_time(schedule.starts))

    def trial(self) -> int:
        self._bench.order[:] = self._rule
        justify(self.tables, self._bench, FORWARD, 1)
        return int(self._bench.finishes.max())

    def island(self, size: int, span: int, rng: np.random.Generator) -> Island:
        return new_island(self.tables, size, span, rng)

    def adopt(self, island: Island, schedule: Schedule | None, radius: int) -> None:
        island.bench.order[:] = self.project.by_time(schedule.starts) if schedule else self._rule
        improve(self.tables, island, FORWARD, VACANT, radius, 2)

    def recall(self, island: Island, genome: Indices, side: int, radius: int) -> None:
        island.bench.order[:] = genome
        improve(self.tables, island, 1 - side, VACANT, radius, 2)

    def breed(
        self, island: Island, schedules: int, radius: int, bound: int, at_random: bool
    ) -> int:
        return breed(self.tables, island, island.population, schedules, radius, bound, at_random)

    def best_of(self, island: Island) -> Schedule:
        return self.built(island.best_order, int(island.best[1]))
