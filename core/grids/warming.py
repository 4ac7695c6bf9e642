"""Loads the compiled code, or compiles it, by solving the smallest levels."""

from functools import cache

import numpy as np

from core.budget import Budget
from core.grids.board import Board
from core.grids.level import Level
from core.grids.search.conflicts import plan_team
from core.grids.search.engine import Rows, rehash
from core.grids.solve import solve

_HALL = np.zeros((2, 3), bool)
MAZE = Level(_HALL, ((0, 0),), ((0, 2),))
SOKOBAN = Level.of(MAZE, boxes=((0, 1),))
TEAM = Level(_HALL, ((0, 0), (0, 2)), ((0, 2), (0, 0)))


@cache
def warm_up() -> None:
    for level in (MAZE, Level.of(MAZE, neighbours=8), SOKOBAN):
        solve(level)
    plan_team(Board.of(TEAM), Budget(), 1)
    rehash(Rows(np.zeros((1, 1), np.int32), np.zeros(2, np.int32)), 1)
