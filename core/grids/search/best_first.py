"""Runs the compiled loop within a budget and a memory limit, and feeds it from networks."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints
from core.budget import Budget, Status
from core.grids.board import Board
from core.grids.records import Outcome, Stop
from core.grids.search import engine, rules
from core.grids.search.engine import Rows, Steering, Store
from core.grids.search.relaxed import NO_TASK, Task
from core.grids.search.rules import Children, Space
from core.grids.search.spaces import BY_BOXES, room_for_children, root_of, spell

type Mapper = Callable[[Ints], Floats]  # from scenes to a value for each cell
type Mover = Callable[[Ints, Ints, Children], int]  # from a state and those next in line

_FIRST_NODES, _FIRST_SCENES, _SLICE_SECONDS = 2048, 16, 0.01


def stop_of(budget: Budget, expansions: int) -> Stop:
    if budget.iterations is not None and expansions >= budget.iterations:
        return "expansions"
    return "time" if not budget.seconds_left() else "cancelled" if budget.cancelled() else ""


@dataclass
class Search:
    board: Board
    space: Space
    how: Steering
    memory_mb: int
    task: Task = NO_TASK
    mapper: Mapper | None = None
    mover: Mover | None = None

    def __post_init__(self) -> None:
        first = root_of(self.board, self.space.kind)
        width, nodes = len(first), _FIRST_NODES
        scenes = _FIRST_SCENES if self.mapper else 0
        self.new = room_for_children(self.space.kind, width)
        self.new.states[0], self.new.costs[0], self.new.ways[0] = first, 0, -1
        self.store = Store(
            Rows(np.empty((nodes, width), np.int32), np.zeros(2 * nodes, np.int32)),
            np.empty(nodes),
            np.empty(nodes),
            np.empty(nodes, np.int32),
            np.empty(nodes, np.int8),
            np.empty(nodes, bool),
            np.empty((nodes, 3)),
            Rows(np.empty((scenes, width - 1), np.int32), np.zeros(2 * scenes, np.int32)),
            np.empty((scenes, self.board.grid.size), np.float32),
            np.empty(engine.BATCH + len(self.new.costs), np.int32),
            np.zeros(engine.COUNTS, np.int64),
        )
        self.store.counts[engine.NODE], self.store.counts[engine.OFFERED] = -1, 1
        self._overfull = self.task is not NO_TASK and self._room() < 0

    def run(self, name: str, budget: Budget) -> Outcome:
        """A search that may reopen nodes is an A* that never overestimates, so it proves."""
        event, stopped = self._work(budget)
        counts, proves = self.store.counts.tolist(), self.how.reopen
        common: dict[str, Any] = {"expansions": counts[engine.EXPANDED]}
        common["pushes"] = self.space.kind in BY_BOXES
        if event == engine.FOUND:
            status = Status.OPTIMAL if proves else Status.FEASIBLE
            return Outcome(status, name, moves=self._moves_to(counts[engine.NODE]), **common)
        if event == engine.EXHAUSTED and not self.mover:
            return Outcome(Status.INFEASIBLE, name, **common)
        bound = float(self.store.heap[0, 0]) if proves and counts[engine.OPEN] else None
        closest = "" if self.space.kind == rules.PULLS else self._moves_to(counts[engine.CLOSEST])
        stopped = stopped or "learned moves"
        return Outcome(
            Status.UNKNOWN, name, bound=bound, stopped=stopped, closest=closest, **common
        )

    def explored(self) -> Floats:
        """Count the expansions that had the player, or the agent on turn, on each cell."""
        nodes = np.flatnonzero(self.store.closed[: self.store.counts[engine.NODES]])
        cells = self.store.states.rows[nodes, 0]
        if self.space.kind == rules.TURNS:
            cells = self.store.states.rows[nodes, cells] >> 3
        if self.space.kind in BY_BOXES:  # where the player stands means little there
            cells = self.store.states.rows[nodes, 1:].ravel()
        return np.bincount(cells, minlength=self.board.grid.size).astype(float)

    def _work(self, budget: Budget) -> tuple[int, Stop]:
        store, counts = self.store, self.store.counts
        stride, limit = 1 if self.task is not NO_TASK else 512, budget.iterations or math.inf
        while True:
            began, most = time.perf_counter(), int(min(counts[engine.EXPANDED] + stride, limit))
            event = engine.advance(self.space, self.task, self.how, store, self.new, most)
            if event in (engine.FOUND, engine.EXHAUSTED):
                return event, ""
            if self._overfull or (event == engine.FULL and not self._grow()):
                return event, "memory"
            if event == engine.NEEDS_MAPS and self.mapper:
                fresh = slice(counts[engine.MAPPED], counts[engine.SCENES])
                store.maps[fresh] = self.mapper(store.scenes.rows[fresh])
                counts[engine.MAPPED] = fresh.stop
            if event == engine.NEEDS_MOVES and self.mover:
                soon = store.heap[: min(counts[engine.OPEN], engine.BATCH), 2].astype(int)
                state = store.states.rows[counts[engine.NODE]]
                counts[engine.OFFERED] = self.mover(state, store.states.rows[soon], self.new)
            if event == engine.PAUSED and time.perf_counter() - began < _SLICE_SECONDS:
                stride *= 4
            done = int(counts[engine.EXPANDED]) if event == engine.PAUSED else 0
            if stopped := stop_of(budget, done):
                return event, stopped

    def _room(self) -> int:
        return self.memory_mb * 2**20 - _bytes_in((self.store, self.task, self.space.far))

    def _grow(self) -> bool:
        """Double whatever is full, or give it what room the limit leaves."""
        store, brood = self.store, len(self.new.costs)
        nodes: list[Any] = [store.states.rows, *store[1:7]]
        scenes: list[Any] = [store.scenes.rows, store.maps]
        known, arrays, count = store.states, nodes, store.counts[engine.NODES]
        if self.mapper and store.counts[engine.SCENES] + brood > len(store.maps):
            known, arrays, count = store.scenes, scenes, store.counts[engine.SCENES]
        size = len(known.rows)
        more = min(
            size, (self._room() - known.slots.nbytes) // sum(each[:1].nbytes for each in arrays)
        )
        if more < brood:
            return False
        for each in arrays:
            _lengthen(each, size + more)
        _lengthen(known.slots, 1 << (2 * (size + more) - 1).bit_length())
        engine.rehash(known, int(count))
        return True

    def _moves_to(self, node: int) -> str:
        store = self.store
        line = np.empty(store.counts[engine.NODES], np.int32)
        line = line[: engine.ancestry(store.parents, node, line)][::-1]
        return spell(self.board, self.space.kind, store.states.rows[line], store.ways[line])


def _bytes_in(arrays: Any) -> int:
    return sum(map(_bytes_in, arrays)) if isinstance(arrays, tuple) else int(arrays.nbytes)


def _lengthen(array: NDArray[Any], rows: int) -> None:
    """Resizing in place needs no second copy, which would break the limit."""
    array.resize((rows, *array.shape[1:]), refcheck=False)
