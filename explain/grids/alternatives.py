"""Why this move and not that one: each move is made, and the rest of the level is solved."""

import math
from collections.abc import Callable
from dataclasses import replace

from core.budget import Budget, Status
from core.grids.board import Board
from core.grids.checker import check
from core.grids.level import STEPS, Domain, Level, Sketch
from core.grids.records import MEMORY_MB, Method, Outcome
from core.grids.search.conflicts import plan_team
from core.grids.solve import solve
from explain.grids.obstacles import obstacle_in
from explain.grids.records import DEAD, Alternative, Figure

type Estimator = Callable[[Sketch], float]


def alternatives(
    now: Level, taken: str, agent: int, estimate: Estimator | None, budget: Budget
) -> list[Alternative]:
    letters = [*list(STEPS)[: now.neighbours], *"w" * (now.domain is Domain.AGENTS)]
    found = []
    for way, letter in enumerate(letters):
        option, after = Alternative(letter, letter == taken.lower()), _after(now, letter, agent)
        if isinstance(after, str):
            found.append(replace(option, barred=after))
            continue
        cost, within = math.hypot(*STEPS[letter]) or 1, budget.share(1 / (len(letters) - way))
        if estimate:
            guess = cost + estimate(after)
            option = replace(option, estimate=DEAD if guess == math.inf else guess)
        if now.domain is Domain.AGENTS:
            found.append(replace(option, length=_as_a_team(now, agent, way, within)))
        else:
            found.append(
                _alone(replace(option, pushes_box=after.boxes != now.boxes), after, cost, within)
            )
    return found


def _after(now: Level, letter: str, agent: int) -> Sketch | str:
    """Return the level after the move, or what bars it."""
    (row, column), (down, right) = now.starts[agent], STEPS[letter]
    cell, beyond = (row + down, column + right), (row + 2 * down, column + 2 * right)
    if not now.is_floor(cell):
        return "a wall"
    if not (now.is_floor((row, column + right)) and now.is_floor((row + down, column))):
        return "a corner"
    if cell in now.boxes and (beyond in now.boxes or not now.is_floor(beyond)):
        return f"a box with {'another' if beyond in now.boxes else 'a wall'} behind it"
    starts = (*now.starts[:agent], cell, *now.starts[agent + 1 :])
    boxes = tuple(beyond if box == cell else box for box in now.boxes)
    return Sketch(now.walls, starts, now.goals, boxes, now.neighbours)


def _figure(found: Outcome, more: float) -> Figure:
    return Figure(found.status, None if found.cost is None else found.cost + more)


def _alone(option: Alternative, after: Sketch, cost: float, budget: Budget) -> Alternative:
    level = Level.of(after)
    best = solve(level, budget=budget.share(0.5 if level.boxes else 1)).outcome
    if best.status is Status.INFEASIBLE:
        return replace(
            option, length=Figure(best.status), obstacle=obstacle_in(level, budget.share(1))
        )
    if not level.boxes:
        return replace(option, length=_figure(best, cost))
    shortest = solve(level, Method("distance"), budget.share(1)).outcome
    if best.solved and not shortest.solved:
        shortest = replace(best, status=Status.FEASIBLE, cost=len(best.moves))
    return replace(option, length=_figure(shortest, cost), pushes=_figure(best, option.pushes_box))


def _as_a_team(now: Level, agent: int, way: int, budget: Budget) -> Figure:
    found, _ = plan_team(Board.of(now), budget, MEMORY_MB, {agent: way})
    return Figure(found.status, check(now, found.moves).length if found.solved else None)
