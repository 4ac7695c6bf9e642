"""What a network sees: a grid of codes, one for each cell, which it turns into one-hot planes.

The ring of wall is left out. `THING` is a box, or whatever another agent claims.
"""

import numpy as np
from numpy.typing import NDArray

from core.arrays import Ints
from core.grids.board import Board

WALL, FLOOR, GOAL, THING, PLAYER = (1 << plane for plane in range(5))
PLANES = 5


def inside[Value: np.generic](board: Board, values: NDArray[Value]) -> NDArray[Value]:
    """Shape rows of one value for each numbered cell as grids without the ring."""
    return values.reshape(-1, *board.grid.shape)[:, 1:-1, 1:-1]


def bare(board: Board, count: int) -> Ints:
    return np.tile(np.where(board.floor, FLOOR, WALL).astype(np.uint8), (count, 1))


def scene_codes(board: Board, scenes: Ints) -> Ints:
    """Draw Sokoban's boxes, or the goals that are left in a maze. There is no player."""
    codes = bare(board, len(scenes))
    if board.level.boxes:
        codes[:, board.goals] |= GOAL
        codes[np.arange(len(scenes))[:, None], scenes] |= THING
    else:
        codes[:, board.goals] |= (scenes >> np.arange(len(board.goals)) & 1).astype(np.uint8) * GOAL
    return codes


def agent_codes(board: Board) -> Ints:
    """Draw a scene for each agent: its own goal, and those where the others will park."""
    codes = bare(board, len(board.goals))
    codes[:, board.goals] |= np.where(np.eye(len(codes)), GOAL, THING).astype(np.uint8)
    return codes
