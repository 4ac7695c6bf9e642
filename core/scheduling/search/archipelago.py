"""Runs islands side by side in rounds. Between rounds, some members visit the next island.

A population's members keep a least distance from each other, which shrinks to nothing over the
budget: the search spreads out first and closes in last, however long it is given.
"""

import math
import time
from concurrent.futures import Executor
from typing import TYPE_CHECKING

import numpy as np

from core.budget import Budget, cores
from core.scheduling.calendars import FAR
from core.scheduling.result import Schedule
from core.scheduling.search.builders import Builder
from core.scheduling.search.island import welcome
from core.scheduling.search.packed import FORWARD
from core.scheduling.search.population import VACANT

if TYPE_CHECKING:
    from core.scheduling.search.swarm import Swarm

_REPEATABLE_ISLANDS = 4  # under an iteration budget, so that the result is the same on any machine
_ROUNDS = 100
_ROUND_SECONDS = 0.04
_ROUND_PLACEMENTS = (20_000, 1_000_000)  # tasks placed by an island in a round, by iterations
_SIZE = 2.1  # members, per square root of an island's schedules per task
_MAX_CELLS = 1 << 23  # tasks in all members of all islands: 80 MB
_FIRST_RADIUS = 0.5  # of the distance between random schedules
_VISITORS = 0.2
_GPU_GAIN = 9  # the population is made for so many times the schedules
_WORTH_A_GPU = 5000  # schedules of one core: with fewer, a GPU's slow threads end too few rounds


class Archipelago:
    def __init__(
        self,
        builder: Builder,
        plan: Schedule | None,
        budget: Budget,
        rng: np.random.Generator,
        gpu: bool = False,
    ) -> None:
        self.schedules = self.on_gpu = 0
        self._builder, self._budget, self._rng = builder, budget, rng
        self._tasks, self._tick = len(builder.project.tasks), builder.project.tick
        began = time.perf_counter()
        span = max(1, builder.trial())
        self._rate = 1 / (time.perf_counter() - began)  # an island's schedules a second
        count = cores() if budget.iterations is None else _REPEATABLE_ISLANDS
        gpu = gpu and bool(budget.iterations or self._timed_rate() * budget.seconds > _WORTH_A_GPU)
        self._size = self._population_size(count, gpu)
        self._islands = [builder.island(self._size, span, rng) for _ in range(count)]
        self._spread: float | None = None  # known once the islands are filled with random plans
        self._radius, self._handed = 0, VACANT
        self.adopt(plan)
        self._swarm: Swarm | None = None
        self._rounds = 0
        if gpu:
            from core.scheduling.search import swarm

            self._swarm = swarm.Swarm(builder, span, budget, rng)

    def adopt(self, plan: Schedule | None) -> None:
        """Bring a plan from elsewhere, or else those of the rules, into every population."""
        first = self._islands[0]
        self._builder.adopt(first, plan, self._radius)
        best = np.unique(first.population.makespans.argmin(axis=1))
        for island in self._islands[1:]:
            welcome(island.population, first.population, best, self._radius, island.near)

    def advance(self, pool: Executor, lower_bound: int) -> None:
        """Run one round."""
        left = 1 - self._budget.used(self.schedules)
        self._radius = int(_FIRST_RADIUS * (self._spread or 0) * left**2)
        settings = (self._radius, min(lower_bound // self._tick, FAR), self._spread is None)
        schedules, began = self._round_length(), time.perf_counter()
        running = [
            pool.submit(self._builder.breed, island, schedules, *settings)
            for island in self._islands
        ]
        self.schedules += sum(future.result() for future in running)
        self._rate = schedules / (time.perf_counter() - began)
        if self._spread is not None:
            self._migrate()
            if self._swarm:
                self._rounds += 1
                island = self._islands[self._rounds % len(self._islands)]
                built = self._swarm.exchange(island, *settings[:2])
                self.schedules, self.on_gpu = self.schedules + built, self.on_gpu + built
        elif self.schedules >= 4 * self._size * len(self._islands):
            prints = self._islands[0].population.prints[FORWARD].astype(np.int16)
            self._spread = float(np.abs(prints - np.roll(prints, 1, axis=0)).sum(axis=1).mean())

    def cheaper_than(self, cost: float) -> Schedule | None:
        """Return the best plan, if it is new and beats this cost."""
        island = min(self._islands, key=lambda island: island.best[0])
        if (least := int(island.best[0])) * self._tick >= cost or least == self._handed:
            return None
        self._handed = least
        return self._builder.best_of(island)

    def _migrate(self) -> None:
        for island, source in zip(
            self._islands[1:] + self._islands[:1], self._islands, strict=True
        ):
            if island is not source:
                members = self._rng.permutation(self._size)[: round(self._size * _VISITORS)]
                welcome(island.population, source.population, members, self._radius, island.near)

    def _timed_rate(self) -> float:
        if self._rate > 100:  # one short call is mostly overhead: time a few more
            began = time.perf_counter()
            for _ in range(8):
                self._builder.trial()
            self._rate = 8 / (time.perf_counter() - began)
        return self._rate

    def _population_size(self, islands: int, gpu: bool) -> int:
        if self._budget.iterations is not None:
            schedules = self._budget.iterations / islands
        else:
            schedules = self._timed_rate() * self._budget.seconds * (_GPU_GAIN if gpu else 1)
        size = min(_SIZE * math.sqrt(schedules / self._tasks), _MAX_CELLS / self._tasks / islands)
        return max(4, int(size))

    def _round_length(self) -> int:
        budget, count = self._budget, len(self._islands)
        if budget.iterations is None:
            # The first rounds are short, so that a quick proof does not wait for one to end.
            longest = min(_ROUND_SECONDS, 0.002 + budget.elapsed() / 4)
            seconds = min(budget.seconds / _ROUNDS, longest, budget.seconds_left())
            schedules = self._rate * seconds
        else:
            least, most = (
                tasks / self._tasks / self._builder.effort for tasks in _ROUND_PLACEMENTS
            )
            schedules = min(max(budget.iterations / count / _ROUNDS, least), most)
            schedules = min(schedules, (budget.iterations - self.schedules) / count)
        if self._spread is None:
            schedules = min(schedules, 4 * self._size)
        return max(3, int(schedules))
