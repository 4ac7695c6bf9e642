"""The front door: solve a level by any method, and check the plan."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from core.arrays import Floats
from core.budget import Budget, Status
from core.grids.board import Board
from core.grids.checker import Illegal, check, spelled
from core.grids.level import Domain, Level, Sketch
from core.grids.records import ADMISSIBLE, ARCHITECTURES, Method, Order, Outcome, check_fit
from core.grids.search import estimates, rules
from core.grids.search.best_first import Mapper, Mover, Search
from core.grids.search.conflicts import plan_team
from core.grids.search.engine import Steering
from core.grids.search.relaxed import NO_TASK, relaxed_task
from core.grids.search.spaces import space_of
from core.grids.search.tours import best_tour

_JOINT_STATES = 200_000
_ATTEMPTS: tuple[tuple[int, Order, int], ...] = (  # with their shares of the budget
    (rules.PUSHES, "astar", 6),
    (rules.PULLS, "astar", 8),
    (rules.PULLS, "greedy", 3),
    (rules.PUSHES, "greedy", 3),
)
_ORDERS = {"greedy": "greedy search", "astar": "A*", "weighted": "weighted A*"}

type Explored = Callable[[], Floats]


class Networks(Protocol):
    def mapper(self, board: Board, architecture: str) -> Mapper: ...

    def agent_maps(self, board: Board, architecture: str) -> Floats: ...

    def mover(self, board: Board) -> Mover: ...


@dataclass(frozen=True)
class Solved:
    """`explored` counts the expansions at each cell of the level."""

    outcome: Outcome
    explored: Explored


def solve(
    level: Level,
    method: Method = Method(),
    budget: Budget | None = None,
    networks: Networks | None = None,
) -> Solved:
    """A budget's iterations are expansions. `networks` are needed only by a method that learns."""
    budget, board = budget or Budget(), Board.of(level)
    seen: Explored
    if len(level.goals) * board.grid.size * 8 > method.memory_mb * 2**19:
        found, seen = Outcome(Status.UNKNOWN, "", stopped="memory"), lambda: 0.0 * board.floor
    elif (
        method.heuristic == "auto"
        and not method.learned_moves
        and (level.boxes or method.order == "auto")
    ):
        found, seen = _strongest(board, method, budget)
    else:
        search = prepared(board, method := _settled(level, method), networks)
        name = f"{_ORDERS[method.order]} with {method.heuristic}"
        name += " and learned moves" * method.learned_moves
        found, seen = search.run(name, budget), search.explored
    found = replace(_checked(level, found, method), seconds=budget.elapsed())
    return Solved(found, lambda: board.unringed(seen()))


def _settled(level: Sketch, method: Method) -> Method:
    """Without a choice, take A* where it proves or where states are few, and else hurry."""
    name, order = "distance" if method.heuristic == "auto" else method.heuristic, method.order
    if order == "auto":
        hurried: Order = "greedy" if level.boxes else "weighted"
        order = "astar" if name in ADMISSIBLE or level.domain is Domain.MAZE else hurried
    return replace(method, heuristic=name, order=order)


def _steering(guide: int, method: Method) -> Steering:
    order, by_rules = method.order, not method.learned_moves
    proves = order == "astar" and method.heuristic in ADMISSIBLE and by_rules
    future = method.weight if order == "weighted" else 1.0
    return Steering(guide, float(order != "greedy"), future, proves, by_rules)


def prepared(board: Board, method: Method, networks: Networks | None) -> Search:
    """Set up a search over single moves."""
    level, method = board.level, _settled(board.level, method)
    check_fit(level, name := method.heuristic)
    space, guide, mapper = space_of(board), estimates.GUIDES.get(name, estimates.MAPS), None
    if name == "distance" and not level.boxes:
        space = space._replace(far=board.fields(board.goals))
    elif name in ARCHITECTURES:
        assert networks
        if level.domain is Domain.AGENTS:
            space, guide = space._replace(far=networks.agent_maps(board, name)), estimates.DISTANCE
        else:
            mapper = networks.mapper(board, name)
    how = _steering(guide, method)
    task = relaxed_task(board) if name in ("hff", "lm-cut") else NO_TASK
    mover = networks.mover(board) if networks and method.learned_moves else None
    return Search(board, space, how, method.memory_mb, task, mapper, mover)


def _strongest(board: Board, method: Method, budget: Budget) -> tuple[Outcome, Explored]:
    level = board.level
    if level.boxes:
        return _by_pushes(board, method, budget)
    if level.domain is Domain.MAZE and level.neighbours == 8:
        how = Steering(estimates.OCTILE, 1.0, 1.0, True, True)
        search = Search(board, space_of(board, rules.JUMPS), how, method.memory_mb)
        return search.run("jump point search", budget), search.explored
    if level.domain is not Domain.AGENTS:
        found, seen = best_tour(board, budget, method.memory_mb)
    elif int(np.count_nonzero(board.floor)) ** len(level.starts) <= _JOINT_STATES:
        # Conflict-based search never ends on a team that is stuck, and here all states fit.
        search = prepared(board, Method("distance", memory_mb=method.memory_mb), None)
        return search.run("A* over the whole team", budget), search.explored
    else:
        found, seen = plan_team(board, budget, method.memory_mb)
    return found, lambda: seen


def _by_pushes(board: Board, method: Method, budget: Budget) -> tuple[Outcome, Explored]:
    """Look for the fewest pushes from both ends. If that takes too long, look for any plan.

    With spare goals there is no one solved state to pull from.
    """
    attempts = _ATTEMPTS if method.order == "auto" else ((rules.PUSHES, method.order, 1),)
    spare, expansions, bound = len(board.level.boxes) < len(board.goals), 0, 0.0
    shares = [(kind, order, n) for kind, order, n in attempts if not spare or kind == rules.PUSHES]
    while True:
        (kind, order, share), *later = shares
        how = _steering(estimates.DISTANCE, replace(method, heuristic="distance", order=order))
        search = Search(board, space_of(board, kind), how, method.memory_mb)
        name = (
            f"{_ORDERS[order]} over {'pulls from the goals' if kind == rules.PULLS else 'pushes'}"
        )
        found = search.run(name, budget.share(share / sum(n for *_, n in shares), expansions))
        expansions, bound, shares = (
            expansions + found.expansions,
            max(bound, found.bound or 0),
            later,
        )
        if not later or found.stopped in ("", "cancelled") or expansions == budget.iterations:
            return replace(found, expansions=expansions, bound=bound or None), search.explored


def _checked(level: Level, found: Outcome, method: Method) -> Outcome:
    """Only a network's moves can fail the check. Then there is no plan."""
    if found.bound and level.neighbours == 4:
        found = replace(found, bound=math.ceil(found.bound - 1e-9))
    if not found.solved:
        return found
    try:
        verdict = check(level, found.moves)
    except Illegal:
        if not method.learned_moves:
            raise
        return replace(found, status=Status.UNKNOWN, moves="", stopped="learned moves")
    cost = verdict.pushes if found.pushes else verdict.length
    if found.status is Status.OPTIMAL or cost == found.bound:
        found = replace(found, status=Status.OPTIMAL, bound=cost, stopped="")
    moves = spelled(level, found.moves) if method.learned_moves else found.moves
    return replace(found, moves=moves, cost=cost)
