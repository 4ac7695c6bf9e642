"""What a dispatcher knows at one moment, and what it can work out from that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.scheduling.calendars import FAR, Ints
from core.scheduling.execution.dispatch import BY_LIST, WAIT, play, survey, unveil
from core.scheduling.execution.floor import CALENDAR, NONE, TASK
from core.scheduling.execution.obstacles import FITS
from core.scheduling.execution.shop import Shop, begun_first
from core.scheduling.execution.state import (
    LOST,
    NOW,
    RESUME,
    RUNNING,
    RUNNING_COUNT,
    WAKE,
    WAY,
    WORK,
    State,
    new_state,
)
from core.scheduling.execution.trials import (
    Bench,
    Scenarios,
    Search,
    execute,
    improve,
    new_bench,
    new_tally,
)
from core.scheduling.search.general.tables import START

_MEAN_OF = 64  # scenarios, for the mean durations of work under way


@dataclass(frozen=True)
class Situation:
    """The state is blinded: it holds no duration of a task that has not ended.

    A move is a way to start, or WAIT for the next event.
    """

    shop: Shop
    state: State
    bench: Bench
    rng: np.random.Generator

    @classmethod
    def at_outset(cls, shop: Shop, rng: np.random.Generator) -> "Situation":
        return cls(shop, new_state(shop.floor), new_bench(shop.floor, rng), rng)

    @property
    def now(self) -> int:
        return int(self.state.clock[NOW])

    def options(self, listed: Ints) -> Ints:
        """Return rows of a ready task's way, what it lacks, and any turn that it awaits."""
        rows = np.zeros((len(self.shop.floor.ways), 3), np.int64)
        return rows[: survey(self.shop.floor, self.state, listed, rows)]

    def moves(self, options: Ints) -> list[int]:
        """Return the possible moves, in the list's order, with each task's planned way first."""
        floor, ways = self.shop.floor, options[options[:, 1] == FITS, 0]
        other = ways != floor.planned[floor.ways[ways, TASK]]
        eventful = self.state.clock[RUNNING_COUNT] or self.state.clock[WAKE] < FAR
        return [*ways[~other].tolist(), *ways[other].tolist(), *[WAIT] * bool(eventful)]

    def move_by(self, listed: Ints) -> int:
        """Return the move that this list makes."""
        floor, state, scenario = self.shop.floor, self.bench.state, self.usual
        state.cells[:] = self.state.cells
        unveil(floor, state, scenario.durations[0], 0)
        return play(floor, state, listed, scenario.durations[0], BY_LIST, True)

    @cached_property
    def under_way(self) -> dict[int, int]:
        """The work done so far, by way."""
        tasks, found = self.state.tasks, {}
        for task in tasks[RUNNING, : self.state.clock[RUNNING_COUNT]].tolist():
            if tasks[RESUME, task] != NONE:
                way = int(tasks[WAY, task])
                worked = self.shop.project.breaks[self.shop.floor.ways[way, CALENDAR]].worked
                until = max(self.now, tasks[RESUME, task])
                found[way] = int(worked(until) - worked(tasks[START, task]) - tasks[LOST, task])
        return found

    def futures(self, count: int) -> Scenarios:
        """Draw scenarios that agree with all that has been seen."""
        tasks = self.state.tasks
        ended = tasks[RESUME] == NONE
        took = dict(zip(tasks[WAY, ended].tolist(), tasks[WORK, ended].tolist(), strict=True))
        return self.shop.durations.given(took, self.under_way, count, self.rng)

    @cached_property
    def usual(self) -> Scenarios:
        """One scenario, with the mean durations given what has been seen, and no new outage."""
        durations, drawn = self.shop.durations, self.futures(_MEAN_OF).durations.mean(axis=0)
        means = drawn if durations.correlated else durations.means.copy()
        means[list(self.under_way)] = drawn[list(self.under_way)]
        return Scenarios(np.ceil(means).astype(np.int64)[None], np.array([NONE]))

    def ends(self, listed: Ints, scenarios: Scenarios, first: int = BY_LIST) -> Ints:
        """Return a row of costs and one of makespans, after a first move."""
        floor, tally = self.shop.floor, new_tally(self.shop.floor, len(scenarios.seeds))
        execute(floor, self.state.cells, self.bench, listed, scenarios, first, tally)
        return tally.ends[:, :2].T

    def in_hindsight(
        self, listed: Ints, futures: Scenarios, moves: list[int], depth: int
    ) -> list[Ints]:
        """Return each first move's least costs and their makespans, were each future known."""
        if self.shop.gpu:
            from core.scheduling.execution import crowd

            outset = crowd.Outset(
                self.shop.floor, self.state.cells, begun_first(listed, self.state), futures
            )
            return list(
                crowd.in_hindsight(crowd.question(outset, moves, depth, self.rng), self.bench)
            )
        ends, dice = [], self.bench.dice.copy()
        for move in moves:
            self.bench.dice[:] = dice  # the same luck in each move's search
            ends.append(self.improved(listed, futures, Search(depth, move, apart=True))[1])
        return ends

    def improved(self, listed: Ints, scenarios: Scenarios, search: Search) -> tuple[Ints, Ints]:
        """Search for a better list. Return it, and rows of its costs and makespans."""
        costs, bench = np.zeros((2, 2, len(scenarios.seeds)), np.int64), self.bench
        start = begun_first(listed, self.state)
        improve(self.shop.floor, self.state.cells, bench, start, scenarios, search, costs)
        return bench.best.copy(), costs[0]
