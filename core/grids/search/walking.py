"""The walks between Sokoban's pushes, and an order of the same pushes that needs less walking.

A push is a row of the box's cell and the way. A run is pushes of one box with no other between.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.compiled import inner, kernel
from core.grids.board import CAPITALS, Board, descend, letters, measure

_MOST_CELLS_MEASURED = 3_000_000  # a few hundredths of a second

type Scratch = tuple[Bools, Floats, Ints, Ints]  # free cells, a field, a queue, the moves


@inner
def _play(floor: Bools, steps: Ints, first: Ints, pushes: Ints, most: int, work: Scratch) -> int:
    """Write the moves and count them. Return `most` if there are as many, or a push is illegal."""
    (free, field, queue, moves), player, count = work, first[0], 0
    for cell in range(len(floor)):
        free[cell] = floor[cell]
    for cell in first[1:]:
        free[cell] = False
    for push in range(len(pushes)):
        box, way = pushes[push, 0], pushes[push, 1]
        ahead, behind = box + steps[way], box - steps[way]
        if free[box] or not (free[ahead] and free[behind]):
            return most
        walk = 0.0
        if player != behind:
            measure(free, steps, behind, field, queue)
            walk = field[player]
        if count + walk + len(pushes) - push >= most:
            return most
        if walk:
            count = descend(free, steps, field, player, moves, count)
        moves[count], player, count = way + CAPITALS, box, count + 1
        free[box], free[ahead] = True, False
    return count


@inner
def _swap(pushes: Ints, begin: int, middle: int, end: int, swapped: Ints) -> None:
    """Copy the pushes, with the stretch from `middle` to `end` moved before that from `begin`."""
    for row in range(len(pushes)):
        source = begin + (row + middle - 2 * begin) % (end - begin) if begin <= row < end else row
        swapped[row, 0], swapped[row, 1] = pushes[source, 0], pushes[source, 1]


@kernel
def _shorten(
    floor: Bools, steps: Ints, first: Ints, orders: Ints, runs: Ints, work: Scratch
) -> int:
    """Swap neighbouring stretches of whole runs while that saves moves, within a fixed effort."""
    pushes, tried = orders[0], orders[1]
    best, effort, better = _play(floor, steps, first, pushes, len(work[3]), work), 0, True
    while better:
        better, count = False, 0
        for row in range(len(pushes)):
            if not row or pushes[row, 0] != pushes[row - 1, 0] + steps[pushes[row - 1, 1]]:
                runs[count], count = row, count + 1
        runs[count] = len(pushes)
        for span in range(2, count + 1):
            for begin in range(count + 1 - span):
                for middle in range(begin + 1, begin + span):
                    if better or effort > _MOST_CELLS_MEASURED:
                        break
                    if middle in (begin + 1, begin + span - 1):  # one of the two is a single run
                        _swap(pushes, runs[begin], runs[middle], runs[begin + span], tried)
                        length = _play(floor, steps, first, tried, best, work)
                        effort += count * len(floor)
                        if length < best:
                            pushes, tried, best, better = tried, pushes, length, True
    return _play(floor, steps, first, pushes, len(work[3]), work)


def with_walks(board: Board, states: Ints, ways: Ints) -> str:
    """Spell the pushes between these states. Each is from the one cell that the next lacks."""
    size, before, after = board.grid.size, states[:-1, 1:], states[1:, 1:]
    orders = np.empty((2, len(before), 2), np.int32)
    orders[0, :, 0], orders[0, :, 1] = (
        before[(before[..., None] != after[:, None]).all(2)],
        ways[1:],
    )
    moves, runs = np.empty(len(ways) * size, np.int8), np.empty(len(ways), np.int32)
    work = np.empty(size, bool), np.empty(size), np.empty(size, np.int32), moves
    count = _shorten(board.floor, board.steps, states[0], orders, runs, work)
    return letters(moves[:count])
