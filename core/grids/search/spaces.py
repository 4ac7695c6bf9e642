"""Between a level and its search space: the tables, the first state, and a plan's letters."""

from functools import lru_cache

import numpy as np

from core.arrays import Floats, Ints
from core.grids.board import CAPITALS, Board, letters
from core.grids.level import LETTERS, Domain, Sketch
from core.grids.search import jumps, pushes, rules
from core.grids.search.rules import Children, Space
from core.grids.search.walking import with_walks

KINDS = {Domain.SOKOBAN: rules.SHOVES, Domain.AGENTS: rules.TURNS}
BY_BOXES = rules.PUSHES, rules.PULLS
_NO_TABLE, _NO_MARKS = np.empty((0, 0)), np.empty((0, 0), np.int32)


def space_of(board: Board, kind: int | None = None) -> Space:
    """Without a `kind`, the space has the domain's single moves."""
    kind = KINDS.get(board.level.domain, rules.WALKS) if kind is None else kind
    size, goals, home = board.grid.size, board.goals, 0
    if kind == rules.PULLS:
        first = state_of(board)
        goals, home = first[1:], int(np.isfinite(walks_from(board, first)).argmax())
    is_goal, live, marks, sums = np.zeros(size, bool), board.floor, _NO_MARKS, _NO_TABLE
    is_goal[goals], far = True, _NO_TABLE
    if board.level.boxes:
        far, marks = np.empty((len(goals), size)), np.zeros((pushes.MARKS, size), np.int32)
        pushes.box_distances(
            board.floor, board.steps, goals, kind == rules.PULLS, far, marks[pushes.STACK]
        )
        live, sums = far.min(axis=0) < np.inf, np.empty((4, len(goals) + 1))
    table = _jump_table(_Map(board)) if kind == rules.JUMPS else _NO_MARKS
    return Space(
        kind, board.floor, board.steps, goals, home, is_goal, far, live, table, marks, sums
    )


class _Map:
    """Stands for all boards on the same grid."""

    def __init__(self, board: Board) -> None:
        self.board = board

    def __hash__(self) -> int:
        return id(self.board.grid)

    def __eq__(self, other: object) -> bool:
        return hash(self) == hash(other)


@lru_cache(maxsize=1)
def _jump_table(shared: _Map) -> Ints:
    table = np.empty((4, shared.board.grid.size), np.int32)
    jumps.tabulate(shared.board.floor, shared.board.steps, table)
    return table


def state_of(board: Board, now: Sketch | None = None) -> Ints:
    """Return the first state, or that of a later moment."""
    level, now = board.level, now or board.level
    starts = board.numbers(now.starts).tolist()
    if level.domain is Domain.AGENTS:
        return np.array([1, *(cell << 3 | rules.STILL for cell in starts)], np.int32)
    if level.boxes:
        return np.array([*starts, *sorted(board.numbers(now.boxes).tolist())], np.int32)
    left = sum(1 << level.goals.index(goal) for goal in now.goals if goal not in now.starts)
    return np.array([*starts, left], np.int32)


def root_of(board: Board, kind: int) -> Ints:
    return (
        np.array([0, *np.sort(board.goals)], np.int32) if kind == rules.PULLS else state_of(board)
    )


def walks_from(board: Board, state: Ints) -> Floats:
    """Return the steps from the state's player to each cell, with no push."""
    free = board.floor.copy()
    free[state[1:] if board.level.boxes else []] = False
    return board.fields(state[:1].astype(np.int32), free).ravel()


def room_for_children(kind: int, width: int) -> Children:
    most = max(8, 4 * width * (kind in BY_BOXES))
    return Children(np.empty((most, width), np.int32), np.empty(most), np.empty(most, np.int8))


def spell(board: Board, kind: int, states: Ints, ways: Ints) -> str:
    """Write the plan through these states. `ways` says how each was reached."""
    if kind == rules.PUSHES:
        return with_walks(board, states, ways)
    if kind == rules.PULLS:
        forwards = np.concatenate([state_of(board)[None], states[-2::-1]])
        return with_walks(board, forwards, np.roll(ways[::-1], 1))
    if kind == rules.SHOVES:
        pushed = (states[1:, 1:] != states[:-1, 1:]).any(axis=1)
        return letters(ways[1:] + CAPITALS * pushed)
    if kind == rules.TURNS:
        moves = [""] * len(board.goals)
        for agent, way in zip(states[:, 0].tolist(), ways[1:].tolist(), strict=False):
            moves[agent - 1] += LETTERS[way : way + 1]
        return ",".join(each.rstrip("w") for each in moves)
    lengths = np.diff(states[:, 0]) // board.steps[ways[1:]] if kind == rules.JUMPS else 1
    return letters(np.repeat(ways[1:], lengths))
