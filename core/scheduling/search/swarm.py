"""A round of the search on a GPU, in tens of thousands of threads.

Each thread is an island of one. It starts as one member of the population, takes its mates from
all members, and keeps its best child. The best thread of each member reports back.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from core.budget import Budget
from core.gpu.programs import Program
from core.scheduling.calendars import Ints
from core.scheduling.search.builders import Builder, PlainBuilder
from core.scheduling.search.general import island as general
from core.scheduling.search.island import breed, welcome
from core.scheduling.search.population import VACANT, Population
from core.scheduling.search.variation import Dice
from core.scheduling.search.words import STAND_INS

THREADS = 1 << 15
FEWEST = 8  # schedules that a thread builds in a round
_MOST = 256
_ROUNDS = 100
_ROUND_SECONDS = 0.1
_RESULT_BYTES = 1 << 27
_SIDES = [[0], [1]]


class Orders(NamedTuple):
    """What all threads are told. Thread k starts as the father `members[k]`."""

    tables: Any
    mates: Population
    fathers: Population
    members: Ints
    dice: Dice
    schedules: int
    bound: int


class Brood(NamedTuple):
    population: Population
    built: Ints


def _raise_brood(thread: int, orders: Orders, island: Any, brood: Brood) -> None:
    island.dice[0] = orders.dice[thread]
    welcome(island.population, orders.fathers, orders.members[thread : thread + 1], 0, island.near)
    brood.built[0] = breed(
        orders.tables, island, orders.mates, orders.schedules, 0, orders.bound, False
    )
    welcome(brood.population, island.population, orders.members[:1], 0, island.near)


PLAIN = Program("plain_search", _raise_brood, STAND_INS)
GENERAL = Program("general_search", _raise_brood, STAND_INS | {breed: general.breed})


class Swarm:
    """It works beside the CPU's rounds. Under a budget of iterations, it takes turns with them."""

    def __init__(
        self, builder: Builder, span: int, budget: Budget, rng: np.random.Generator
    ) -> None:
        self._builder, self._budget, self._rng, self._each = builder, budget, rng, FEWEST
        self.program = PLAIN if isinstance(builder, PlainBuilder) else GENERAL
        self.blank = builder.island(1, span, rng)
        self.brood = Brood(self.blank.population, np.zeros(1, np.int64))
        room = _RESULT_BYTES // sum(part.nbytes for part in self.blank.population)
        affordable = (budget.iterations or VACANT) // (FEWEST * _ROUNDS)
        self.threads = max(1, min(THREADS, room, affordable))
        self._driver = ThreadPoolExecutor(1)
        self._round: Future[Brood] | None = None

    def exchange(self, island: Any, radius: int, bound: int) -> int:
        """Bring any finished round to the island, and begin the next. Count its schedules."""
        if self._budget.iterations:
            return self.deliver(self.bred(self.orders(island.population, bound)), island, radius)
        built = 0
        if self._round and self._round.done():
            built, self._round = self.deliver(self._round.result(), island, radius), None
        if self._round is None:
            self._round = self._driver.submit(self.bred, self.orders(island.population, bound))
        return built

    def orders(self, population: Population, bound: int) -> Orders:
        size = min(self.threads, population.makespans.shape[1])
        filled = (np.flatnonzero(side != VACANT) for side in population.makespans)
        chosen = np.array([np.resize(self._rng.permutation(each), size) for each in filled])
        fathers = Population._make(part[_SIDES, chosen] for part in population)
        mates = Population._make(part.copy() for part in population)
        members = np.tile(np.arange(size), self.threads // size)
        dice = self._rng.integers(1 << 63, size=len(members), dtype=np.uint64)
        return Orders(self._builder.tables, mates, fathers, members, dice, self._each, bound)

    def bred(self, orders: Orders) -> Brood:
        """Run one round. Return each father's best child, and each thread's count of schedules."""
        began, size = time.perf_counter(), orders.fathers.makespans.shape[1]
        broods = self.program.run(len(orders.members), orders, self.blank, self.brood)
        best = broods.population.makespans.reshape(-1, size, 2).argmin(axis=0).T
        threads = best * size + np.arange(size)
        if self._budget.iterations is None:
            wanted = min(_ROUND_SECONDS, self._budget.seconds / _ROUNDS)
            fitting = self._each * min(2, wanted / (time.perf_counter() - began))
            self._each = int(np.clip(fitting, FEWEST, _MOST))
        children = Population._make(part[threads, _SIDES, 0] for part in broods.population)
        return Brood(children, broods.built)

    def deliver(self, brood: Brood, island: Any, radius: int) -> int:
        children, size = brood.population, brood.population.makespans.shape[1]
        welcome(island.population, children, np.arange(size), radius, island.near)
        side, member = np.unravel_index(children.makespans.argmin(), (2, size))
        if children.makespans[side, member] < island.best[0]:
            self._builder.recall(island, children.orders[side, member], int(side), radius)
        return int(brood.built.sum())
