"""Why a level cannot be solved: the fewest of its parts that already cannot."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.budget import Budget, Status
from core.grids.board import Board
from core.grids.level import STEPS, Cell, Domain, Level
from core.grids.search.spaces import space_of
from core.grids.solve import solve
from explain.grids.records import Obstacle

_MOST_DUG = 600**2


def obstacle_in(level: Level, budget: Budget) -> Obstacle:
    """The level must be proven unsolvable."""
    if level.boxes:
        return _boxes(level, budget)
    board, team = Board.of(level), level.domain is Domain.AGENTS
    for number, goal in enumerate(level.goals):
        agent = number * team
        if board.fields(board.goals[[number]])[0, board.starts[agent]] == np.inf:
            walls = _fewest_walls(level, level.starts[agent], goal)
            return Obstacle("sealed", [goal], walls, agents=[agent] * team)

    def only(agents: list[int]) -> Level:
        starts, goals = (tuple(each[k] for k in agents) for each in (level.starts, level.goals))
        return replace(level, starts=starts, goals=goals)

    agents, smallest = _fewest(list(range(len(level.starts))), only, budget)
    return Obstacle("blocking", [level.starts[k] for k in agents], agents=agents, smallest=smallest)


def _fewest[T](
    parts: list[T], only: Callable[[list[T]], Level], budget: Budget
) -> tuple[list[T], bool]:
    """Drop each part without which there is still no plan, and say whether each was decided."""
    kept, decided = parts, True
    for number, part in enumerate(parts):
        if rest := [each for each in kept if each != part]:
            status = solve(
                only(rest), budget=budget.share(1 / (len(parts) - number))
            ).outcome.status
            kept = rest if status is Status.INFEASIBLE else kept
            decided &= status is not Status.UNKNOWN
    return kept, decided


def _boxes(level: Level, budget: Budget) -> Obstacle:
    board = Board.of(level)
    reach = dict(
        zip(
            level.boxes,
            np.isfinite(space_of(board).far[:, board.numbers(level.boxes)].T),
            strict=True,
        )
    )
    if stranded := [box for box, goals in reach.items() if not goals.any()]:
        return Obstacle("stranded", stranded[:1])
    boxes, smallest = _fewest(
        list(level.boxes), lambda kept: replace(level, boxes=tuple(kept)), budget
    )
    goals = [level.goals[k] for k in np.flatnonzero(np.any([reach[box] for box in boxes], axis=0))]
    if len(goals) < len(boxes):
        return Obstacle("few goals", boxes, goals=goals, smallest=smallest)
    return Obstacle("blocking" if boxes[1:] else "stranded", boxes, smallest=smallest)


def _fewest_walls(level: Level, start: Cell, goal: Cell) -> list[Cell]:
    """Search with floor for free and walls at a cost of 1."""
    if level.walls.size > _MOST_DUG:
        return []
    walls, came, edge = level.walls.tolist(), {start: start}, deque([start])
    while (cell := edge.popleft()) != goal:
        for down, right in list(STEPS.values())[:4]:
            if (ahead := (cell[0] + down, cell[1] + right)) not in came and level.holds(ahead):
                came[ahead] = cell
                (edge.append if walls[ahead[0]][ahead[1]] else edge.appendleft)(ahead)
    dug = []
    while cell != start:
        dug += [cell] * walls[cell[0]][cell[1]]
        cell = came[cell]
    return dug[::-1]
