"""Agents' routes, planned one at a time, and a plan for a team without a proof."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Budget
from core.grids.board import Board
from core.grids.search import routes
from core.grids.search.best_first import stop_of
from core.grids.search.routes import Scratch

_NO_BANS = np.empty((0, 4), np.int32)


class Route(NamedTuple):
    cells: Ints  # and under them, whether all its earliest paths pass there then
    bans: Ints = _NO_BANS
    earliest: int = 0

    @property
    def arrival(self) -> int:
        return int(self.cells.shape[1]) - 1


type Team = tuple[Route, ...]


class NoRoom(Exception):
    pass


def cost_of(team: Team) -> int:
    return sum(each.arrival for each in team)


def stacked(team: Team) -> Ints:
    paths = np.empty((2, len(team), max((each.arrival for each in team), default=0) + 1), np.int32)
    for agent, each in enumerate(team):
        paths[:, agent] = each.cells[:, -1:]
        paths[:, agent, : each.cells.shape[1]] = each.cells
    return paths


@dataclass
class Planner:
    board: Board
    far: Floats
    room: int  # bytes
    bans: Mapping[int, Ints]

    def __post_init__(self) -> None:
        self._allot(4096)
        self._listed = np.empty((4096, 5), np.int32)

    def _allot(self, entries: int) -> None:
        marks = np.empty((4, self.board.grid.size), np.int32)
        self._work = Scratch(np.empty((entries, 3), np.int32), np.empty(entries, np.int32), marks)
        self._found = np.empty((2, entries), np.int32)

    def unplanned(self, agent: int) -> Route:
        return Route(_NO_BANS, self.bans.get(agent, _NO_BANS))

    def plan(self, agent: int, old: Route, others: Ints, yields: bool = False) -> Route | None:
        start, goal = int(self.board.starts[agent]), int(self.board.goals[agent])
        if self.far[agent, start] == np.inf:
            return None
        barred = old.bans[(old.bans[:, 0] == goal) & (old.bans[:, 1] == 0), 3].tolist()
        barred += np.flatnonzero((others == goal).any(axis=0)).tolist() if yields else []
        ends = start, goal, max(old.earliest, max(barred, default=-1) + 1)
        given = self.board.steps, self.far[agent], ends, old.bans, others, yields
        while (arrival := routes.route(*given, self._work, self._found)) == routes.NO_ROOM:
            if 96 * len(self._work.layers) > self.room:
                raise NoRoom
            self._allot(2 * len(self._work.layers))
        return None if arrival < 0 else old._replace(cells=self._found[:, : arrival + 1].copy())

    def in_turn(
        self, team: dict[int, Route], order: Ints, yields: bool, budget: Budget
    ) -> Team | None:
        """Add these agents one by one, each with an eye on those before it."""
        paths = stacked(tuple(team.values()))[0]
        for agent in order.tolist():
            found = self.plan(agent, self.unplanned(agent), paths, yields)
            if not found or (yields and stop_of(budget, 0)):
                return None
            team[agent] = found
            times = np.arange(max(paths.shape[1], found.arrival + 1))
            rows = paths.take(times, 1, mode="clip"), found.cells[:1].take(times, 1, mode="clip")
            paths = np.concatenate(rows)
        return tuple(team[agent] for agent in sorted(team))

    def collisions(self, paths: Ints) -> Ints:
        count = routes.collisions(paths[0], paths[1] > 0, self._work.per_cell, self._listed)
        return self._listed[:count].copy()


class Mender:
    """Finds a first plan by letting agents give way, and then replans small groups to better it."""

    def __init__(self, planner: Planner, budget: Budget) -> None:
        self._planner, self._budget, self._rng = planner, budget, np.random.default_rng(0)
        self._draft = dict[int, Route]()
        self._waiting = deque(self._rng.permutation(len(planner.far)).tolist())

    def first(self) -> Team | None:
        """Go on with the draft. An agent with no free way takes one, and others go back in line."""
        planner, draft = self._planner, self._draft
        for _ in range(len(planner.far)):
            if not self._waiting or stop_of(self._budget, 0):
                break
            agent, others = self._waiting.popleft(), stacked(tuple(draft.values()))[0]
            free = planner.plan(agent, planner.unplanned(agent), others, True)
            found = free or planner.plan(agent, planner.unplanned(agent), others)
            assert found, "The search has ended before this if an agent has no way at all."
            draft[agent] = found
            if not free:
                pairs = planner.collisions(stacked(tuple(draft.values())))[:, 1:3]
                sent = np.setdiff1d(np.array(list(draft))[pairs], agent)
                self._waiting.extend(self._rng.permutation(sent).tolist())
                self._draft = draft = {k: each for k, each in draft.items() if k not in sent}
        return None if self._waiting else tuple(draft[agent] for agent in sorted(draft))

    def better(self, team: Team) -> Team | None:
        """Plan a late agent again, and then some that are where it might have gone."""
        far, agents = self._planner.far, np.arange(len(team))
        arrivals, paths = np.array([each.arrival for each in team]), stacked(team)[0]
        late = arrivals - far[agents, self._planner.board.starts] + 0.1
        first = self._rng.choice(agents, p=late / late.sum())
        near = (far[first, paths] + np.arange(paths.shape[1]) <= arrivals[first]).any(axis=1)
        rivals = self._rng.permutation(agents[near & (agents != first)])
        order = np.append(first, rivals[: self._rng.integers(1, 6)])
        kept = {k: each for k, each in enumerate(team) if k not in order}
        return self._planner.in_turn(kept, order, True, self._budget)
