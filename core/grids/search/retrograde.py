"""The fewest moves from every state of a small Sokoban level, found backwards from the goal."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.arrays import Floats, Ints
from core.compiled import inlined, kernel
from core.grids.board import Board
from core.grids.search.rules import box_index, move_box
from core.grids.search.spaces import space_of

MAX_STATES = 20_000_000
_UNSEEN = 0


@inlined
def _rank(ranks: Ints, state: Ints) -> int:
    """Number a set of boxes by the combinatorial number system. Row 0 numbers the floor."""
    total = 0
    for box in range(1, len(state)):
        total += ranks[box, state[box]]
    return total


@kernel
def _pull_all(steps: Ints, ranks: Ints, table: Ints, queue: Ints, last: int) -> None:
    """The queue begins with the solved states. The table holds distances plus 1."""
    for first in range(last):
        table[_rank(ranks, queue[first]), ranks[0, queue[first, 0]]] = 1
    first = 0
    while first < last:
        state, first = queue[first], first + 1
        player, rank = state[0], _rank(ranks, state)
        further = table[rank, ranks[0, player]] + 1
        for way in range(4):
            back = player + steps[way]
            if ranks[0, back] < 0 or box_index(state, back):
                continue
            box = box_index(state, player - steps[way])
            for pulls in range(1 + (box > 0)):
                before = queue[last]
                for column in range(len(state)):
                    before[column] = state[column]
                before[0] = back
                if pulls:
                    move_box(before, box, player)
                row = _rank(ranks, before) if pulls else rank
                if table[row, ranks[0, back]] == _UNSEEN:
                    table[row, ranks[0, back]], last = further, last + 1


@dataclass(frozen=True)
class Retrograde:
    ranks: Ints
    table: Ints

    @staticmethod
    def of(board: Board, most_states: int = MAX_STATES) -> "Retrograde | None":
        """Return nothing if the level has too many states."""
        count, floor = len(board.level.boxes), np.flatnonzero(board.floor)
        live = np.flatnonzero(space_of(board).live)
        if (states := math.comb(len(live), count) * len(floor)) > most_states:
            return None
        ranks = np.full((count + 1, board.grid.size), -(2**40))
        ranks[0, floor] = np.arange(len(floor))
        for box in range(1, count + 1):
            ranks[box, live] = [min(math.comb(k, box), states) for k in range(len(live))]
        homes = combinations(sorted(board.goals.tolist()), count)
        solved = [(cell, *boxes) for boxes in homes for cell in floor.tolist() if cell not in boxes]
        queue = np.empty((states + 1, count + 1), np.int16)
        queue[: len(solved)] = solved
        table = np.zeros((states // len(floor), len(floor)), np.int16)
        _pull_all(board.steps, ranks, table, queue, len(solved))
        return Retrograde(ranks, table)

    def values(self, boxes: Ints) -> Floats:
        """Return the fewest moves from each cell, with the boxes on these sorted cells."""
        values = np.full(self.ranks.shape[1], np.inf)
        if (rank := self.ranks[np.arange(1, len(self.ranks)), boxes].sum()) >= 0:
            row = self.table[rank]
            values[self.ranks[0] >= 0] = np.where(row == _UNSEEN, np.inf, row - 1)
        return values
