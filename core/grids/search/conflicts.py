"""Conflict-based search (Sharon and others 2015) for the least sum of arrival times.

It splits first on collisions that must cost time, takes a detour that costs nothing instead of
splitting, and settles a collision on a goal for all later times at once. Planning the agents one
after another gives a plan to fall back on.
"""

import heapq
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Budget, Status
from core.grids.board import Board, letters
from core.grids.records import Outcome, Stop
from core.grids.search.best_first import stop_of
from core.grids.search.routes import FOREVER
from core.grids.search.rules import WAIT
from core.grids.search.teams import Mender, NoRoom, Planner, Route, Team, cost_of, stacked

_NAME, _NODE_BYTES, _MEND_EVERY = "conflict-based search", 2000, 8


def _delay(collisions: Ints) -> int:
    """Each pair that cannot both keep their times costs one, if no agent is counted twice."""
    counted: set[int] = set()
    for pair in collisions[collisions[:, 0] == 2, 1:3].tolist():
        if counted.isdisjoint(pair):
            counted.update(pair)
    return len(counted) // 2


def _splits(team: Team, paths: Ints, collisions: Ints) -> Iterator[tuple[int, Route]]:
    """Yield two agents, each with a new ban. Every plan obeys one of the two."""
    arrivals = np.array([each.arrival for each in team])
    parked = (arrivals[collisions[:, 1:3]] <= collisions[:, 3:4]).any(axis=1) & (
        collisions[:, 4] == 0
    )
    _, one, other, time, swap = collisions[(2 * collisions[:, 0] + parked).argmax()].tolist()
    for agent, rival in ((one, other), (other, one)):
        old, cell = team[agent], paths[agent, time]
        if not swap and old.arrival <= time:
            yield agent, old._replace(earliest=time + 1)
        else:
            last = FOREVER if not swap and team[rival].arrival <= time else time
            ban = cell, paths[agent, time - 1] * swap, time, last
            yield agent, old._replace(bans=np.vstack([old.bans, ban], dtype=np.int32))


@dataclass
class _Tree:
    planner: Planner
    budget: Budget
    seen: Floats
    best: Team | None = None
    expansions: int = 0

    def __post_init__(self) -> None:
        self.open: list[tuple[int, int, int, Team]] = []
        self._made, self._mender = 0, Mender(self.planner, self.budget)

    def ceiling(self) -> float:
        return cost_of(self.best) if self.best else math.inf

    def add(self, team: Team, collisions: Ints, floor: int) -> None:
        if not len(collisions) and cost_of(team) < self.ceiling():
            self.best = team
        if (bound := max(floor, cost_of(team) + _delay(collisions))) < self.ceiling():
            self._made += 1
            heapq.heappush(self.open, (bound, len(collisions), -self._made, team))

    def expand(self) -> None:
        bound, _, _, team = self.open[0]
        paths, children = stacked(team), []
        collisions = self.planner.collisions(paths)
        for agent, banned in _splits(team, paths[0], collisions):
            if found := self.planner.plan(agent, banned, np.delete(paths[0], agent, axis=0)):
                child = (*team[:agent], found, *team[agent + 1 :])
                left = self.planner.collisions(stacked(child))
                if found.arrival == team[agent].arrival and len(left) < len(collisions):
                    cells = np.stack([found.cells[0], team[agent].cells[1]])
                    detour = team[agent]._replace(cells=cells)
                    left[:, 0] = 0  # which of them cost time was judged under the ban
                    children = [((*team[:agent], detour, *team[agent + 1 :]), left)]
                    break
                children.append((child, left))
        self.seen[paths[0, collisions[:, 1], collisions[:, 3]]] += 1
        self.expansions += 1
        heapq.heappop(self.open)
        for child, left in children:
            self.add(child, left, bound)

    def mend(self) -> None:
        team = self._mender.better(self.best) if self.best else self._mender.first()
        if team and cost_of(team) <= self.ceiling():
            self.best = team

    def grow(self) -> Stop:
        """Search until the best plan is proven, or there is none. Otherwise say what stopped it."""
        agents = len(self.planner.far)
        if root := self.planner.in_turn({}, np.arange(agents), False, self.budget):
            self.add(root, self.planner.collisions(stacked(root)), 0)
        while self.open and self.open[0][0] < self.ceiling():
            if stopped := stop_of(self.budget, self.expansions):
                return stopped
            if len(self.open) * (_NODE_BYTES + 8 * agents) > self.planner.room:
                return "memory"
            # Where a proof is out of reach, most of the time goes into a better plan.
            hopeless = self.open[0][1] > _MEND_EVERY
            for _ in range(4 if hopeless else self.expansions % _MEND_EVERY == 0):
                self.mend()
            self.expand()
        return ""


def plan_team(
    board: Board, budget: Budget, memory_mb: int, first_ways: Mapping[int, int] = {}
) -> tuple[Outcome, Floats]:
    """An expansion splits on one collision. Also return how often each cell had a collision.

    An agent in `first_ways` must begin with that way, where 4 is to wait.
    """
    far, steps = board.fields(board.goals), np.append(board.steps, 0)
    bans = {
        agent: np.array(
            [(c, 0, 1, 1) for c in board.starts[agent] + np.delete(steps, way)], np.int32
        )
        for agent, way in first_ways.items()
    }
    planner = Planner(board, far, (memory_mb * 2**20 - far.nbytes) // 2, bans)
    tree = _Tree(planner, budget, np.zeros(board.grid.size))
    try:
        stopped = tree.grow()
    except NoRoom:
        stopped = "memory"
    bound = tree.open[0][0] if stopped and tree.open else None
    status = Status.UNKNOWN if stopped else Status.INFEASIBLE
    found = Outcome(status, _NAME, tree.expansions, bound=bound, stopped=stopped)
    if tree.best:
        way_of = {0: WAIT} | {step: way for way, step in enumerate(board.steps.tolist())}
        ways = ([way_of[step] for step in np.diff(r.cells[0]).tolist()] for r in tree.best)
        moves = ",".join(letters(np.array(each, int)).rstrip("w") for each in ways)
        found = replace(found, status=Status.FEASIBLE if stopped else Status.OPTIMAL, moves=moves)
    return found, tree.seen
