"""The shortest walk through a maze's goals: distance fields, then the best order of the goals."""

import numpy as np

from core.arrays import Floats
from core.budget import Budget, Status
from core.compiled import kernel
from core.grids.board import Board
from core.grids.records import Outcome

EXACT_GOALS = 18


@kernel
def _fill(between: Floats, rest: Floats) -> None:
    """Held and Karp: `rest[left, k]` is the walk from goal k through the set `left`."""
    rest[0] = 0
    for left in range(1, len(rest)):
        rest[left] = np.inf
        for then in range(len(between)):
            if left >> then & 1:
                after = rest[left ^ 1 << then, then]
                for goal in range(len(between)):
                    rest[left, goal] = min(rest[left, goal], between[then, goal] + after)


def _rests(between: Floats) -> Floats:
    rest = np.empty((1 << len(between), len(between)))
    _fill(np.ascontiguousarray(between), rest)
    return rest


def tour_values(board: Board) -> Floats:
    """Return the true length of the tour from each cell."""
    fields, goals = board.fields(board.goals), np.arange(len(board.goals))
    rest = _rests(fields[:, board.goals])
    values: Floats = (fields + rest[len(rest) - 1 ^ 1 << goals, goals, None]).min(axis=0)
    return values


def best_tour(board: Board, budget: Budget, memory_mb: int) -> tuple[Outcome, Floats]:
    """Each cell of each field counts as an expansion. Also return how often each cell counted."""
    name, fields = "distance fields", board.fields(board.goals)
    seen = np.isfinite(fields).sum(axis=0, dtype=float)
    stops = np.append(board.goals, board.starts)
    between = fields[:, stops]
    if np.isinf(between).any():
        return Outcome(Status.INFEASIBLE, name, int(seen.sum())), seen
    exact = len(fields) <= EXACT_GOALS and 8 * len(fields) << len(fields) <= memory_mb * 2**19
    order = _exact_order(between) if exact else _good_order(between, budget)
    moves = "".join(map(board.walk, fields[order], stops[[-1, *order[:-1]]]))
    return Outcome(Status.OPTIMAL if exact else Status.FEASIBLE, name, int(seen.sum()), moves), seen


def _exact_order(between: Floats) -> list[int]:
    rest, order = _rests(between[:, :-1]), [-1]
    left = len(rest) - 1
    while left:
        open_ = [goal for goal in range(len(between)) if left >> goal & 1]
        order.append(min(open_, key=lambda g: between[g, order[-1]] + rest[left ^ 1 << g, g]))
        left ^= 1 << order[-1]
    return order[1:]


def _good_order(between: Floats, budget: Budget) -> list[int]:
    """From many random orders, reverse stretches for as long as that shortens the walk."""
    count, rng, tours = len(between), np.random.default_rng(0), list[tuple[float, list[int]]]()
    gaps = np.zeros((count + 2, count + 2))  # the start, and an end that is next to everything
    gaps[:count, : count + 1], gaps[count, :count] = between, between[:, -1]
    while not tours or (len(tours) < 200 and budget.seconds_left() and not budget.cancelled()):
        tour = np.array([count, *rng.permutation(count), count + 1])
        while True:
            here, there = tour[:-1], tour[1:]
            legs = gaps[here, there]
            saved = legs + legs[:, None] - gaps[np.ix_(here, here)] - gaps[np.ix_(there, there)]
            first, last = divmod(int(np.triu(saved, 2).argmax()), count + 1)
            if last == 0:
                break
            tour[first + 1 : last + 1] = tour[last:first:-1].copy()
        tours.append((legs.sum(), tour[1:-1].tolist()))
    return min(tours)[1]
