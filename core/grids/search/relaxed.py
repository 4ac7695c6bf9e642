"""A level as a STRIPS task in which nothing is ever deleted, for hFF and LM-cut.

Facts come in layers of one for each cell. A maze has the layers "is at" and "has visited".
Sokoban has "is at", "holds a box" and "holds no box". Each agent has its own "is at".
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.grids.board import DIAGONAL, Board
from core.grids.level import Domain

type Actions = tuple[list[Ints], list[Ints], float]  # what they need, what they add, their cost


class Lists(NamedTuple):
    """List k is `items[first[k] : first[k + 1]]`."""

    first: Ints
    items: Ints


class Task(NamedTuple):
    """The last fact is the goal, and the last action adds it. The rest is scratch."""

    needs: Lists
    adds: Lists
    users: Lists
    adders: Lists
    costs: Floats
    left: Floats  # of each action's cost
    per_action: Ints
    values: Floats
    per_fact: Ints
    heap: Floats


def relaxed_task(board: Board) -> Task:
    size, domain = board.grid.size, board.level.domain
    make = {Domain.SOKOBAN: _sokoban, Domain.AGENTS: _agents}.get(domain, _maze)
    groups, wanted, layers = make(board)
    goal = np.array([layers * size])
    return _task([*groups, (list(wanted[:, None]), [goal], 0.0)], layers * size + 1)


def ways_on(board: Board) -> list[tuple[Ints, Ints, float]]:
    """Return for each way the cells that it leads from and to, and its cost."""
    floor, cells, found = board.floor, np.flatnonzero(board.floor), list[tuple[Ints, Ints, float]]()
    for way, step in enumerate(board.steps):
        sides = board.steps[[way - 4, (way - 3) % 4]] if way >= 4 else board.steps[:0]
        origins = cells[np.all([floor[cells + each] for each in (step, *sides)], axis=0)]
        found.append((origins, origins + step, DIAGONAL if way >= 4 else 1.0))
    return found


def _maze(board: Board) -> tuple[list[Actions], Ints, int]:
    visited = board.grid.size + board.goals
    groups: list[Actions] = [([here], [there], cost) for here, there, cost in ways_on(board)]
    return [*groups, ([board.goals], [visited], 0.0)], visited, 2


def _agents(board: Board) -> tuple[list[Actions], Ints, int]:
    layers = np.arange(len(board.goals)) * board.grid.size
    groups: list[Actions] = [
        ([np.add.outer(layers, here).ravel()], [np.add.outer(layers, there).ravel()], cost)
        for here, there, cost in ways_on(board)
    ]
    return groups, layers + board.goals, len(layers)


def _sokoban(board: Board) -> tuple[list[Actions], Ints, int]:
    box, clear, groups = board.grid.size, 2 * board.grid.size, list[Actions]()
    for here, there, cost in ways_on(board):
        groups.append(([here, clear + there], [there], cost))
        room = board.floor[2 * there - here]
        here, there, beyond = here[room], there[room], (2 * there - here)[room]
        groups.append(
            ([here, box + there, clear + beyond], [there, box + beyond, clear + there], 1)
        )
    emptied = clear + np.setdiff1d(np.flatnonzero(board.floor), board.goals)
    filled = box + board.goals if len(board.level.boxes) == len(board.goals) else emptied[:0]
    return groups, np.concatenate([emptied, filled]), 3


def _lists(owners: Ints, items: Ints, count: int) -> Lists:
    first = np.concatenate([[0], np.bincount(owners, minlength=count).cumsum()])
    return Lists(first.astype(np.int32), items[owners.argsort(stable=True)].astype(np.int32))


def _task(groups: list[Actions], facts: int) -> Task:
    counts = [len(adds[0]) for _, adds, _ in groups]
    actions, firsts = sum(counts), np.cumsum([0, *counts])

    def pairs(side: list[list[Ints]]) -> tuple[Ints, Ints]:
        owners = [np.tile(np.arange(firsts[k], firsts[k + 1]), len(s)) for k, s in enumerate(side)]
        return np.concatenate(owners), np.concatenate([each for s in side for each in s])

    needing, needed = pairs([needs for needs, _, _ in groups])
    adding, added = pairs([adds for _, adds, _ in groups])
    return Task(
        _lists(needing, needed, actions),
        _lists(adding, added, actions),
        _lists(needed, needing, facts),
        _lists(added, adding, facts),
        np.repeat([float(cost) for *_, cost in groups], counts),
        np.empty(actions),
        np.empty((3, actions), np.int32),
        np.empty(facts),
        np.empty((4, facts), np.int32),
        np.empty((facts + 3 * len(added), 3)),
    )


NO_TASK = _task([([np.zeros(1, int)], [np.zeros(1, int)], 0.0)], 1)
