"""The compiled heuristics: how far a state seems to be from the goal."""

import math

import numpy as np

from core.arrays import Ints
from core.compiled import inlined, inner
from core.grids.board import DIAGONAL
from core.grids.search.pushes import matching
from core.grids.search.relaxations import fast_forward, landmark_cut, list_facts
from core.grids.search.relaxed import Task
from core.grids.search.rules import PULLS, PUSHES, SHOVES, TURNS, Space

BLIND, EUCLIDEAN, DISTANCE, OCTILE, FF, LM_CUT, MAPS = range(7)
GUIDES = {"blind": BLIND, "euclidean": EUCLIDEAN, "distance": DISTANCE, "hff": FF, "lm-cut": LM_CUT}


@inlined
def _away(space: Space, guide: int, goal: int, cell: int) -> float:
    if guide == DISTANCE:
        return space.far[goal, cell]  # type: ignore[no-any-return]
    width, target = space.steps[3], space.goals[goal]
    down, right = abs(cell // width - target // width), abs(cell % width - target % width)
    if guide == OCTILE:
        return max(down, right) + (DIAGONAL - 1) * min(down, right)  # type: ignore[no-any-return]
    return math.sqrt(down * down + right * right)


@inner
def estimate(space: Space, guide: int, task: Task, state: Ints) -> float:
    """A plain distance is summed over agents or boxes. In a maze, the farthest goal counts."""
    if guide == BLIND:
        return 0.0
    if guide in (FF, LM_CUT):
        count = list_facts(space, state, task)
        return fast_forward(task, count) if guide == FF else landmark_cut(task, count)
    total = 0.0
    if space.kind == TURNS:
        for agent in range(len(space.goals)):
            total += _away(space, guide, agent, state[agent + 1] >> 3)
    elif space.kind in (SHOVES, PUSHES, PULLS):
        if guide == DISTANCE:
            return matching(space, state)
        for box in state[1:]:
            nearest = np.inf
            for goal in range(len(space.goals)):
                nearest = min(nearest, _away(space, guide, goal, box))
            total += nearest
    else:
        for goal in range(len(space.goals)):
            if state[1] >> goal & 1:
                total = max(total, _away(space, guide, goal, state[0]))
    return total
