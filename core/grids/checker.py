"""Replays a plan under the true rules. It shares no code with a search or a network."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

import numpy as np

from core.arrays import Ints
from core.grids.level import STEPS, Cell, Domain, Level, Sketch, place

_STEP_OF = np.zeros((256, 2), np.int64)
_STEP_OF[[ord(letter) for letter in STEPS]] = list(STEPS.values())


class Illegal(Exception):
    """A move that breaks a rule, or a plan that ends too soon."""


@dataclass(frozen=True)
class Verdict:
    """`length` counts a diagonal as √2. For agents, it is the sum of their arrival times."""

    length: float
    pushes: int


def check(level: Level, moves: str) -> Verdict:
    """Raise `Illegal` unless the moves solve the level."""
    tracks = tracks_of(level, moves)
    for track in tracks:
        _stay_on_the_floor(level, track)
    if level.domain is Domain.SOKOBAN:
        boxes = list(_push_boxes(level, tracks[0]))
        if loose := sorted(set(boxes[-1]) - set(level.goals)):
            raise Illegal(f"The box at {place(loose[0])} is left off the goals.")
        return Verdict(len(moves), sum(before is not now for before, now in pairwise(boxes)))
    if level.domain is Domain.AGENTS:
        _keep_apart(tracks)
        return Verdict(sum(map(_arrival, tracks, level.goals)), 0)
    for goal in level.goals:
        if not _at(tracks[0], goal).size:
            raise Illegal(f"The goal at {place(goal)} is never reached.")
    diagonals = sum(map(moves.count, "7931"))
    return Verdict(len(moves) + diagonals * (math.sqrt(2) - 1), 0)


def tracks_of(level: Sketch, moves: str) -> list[Ints]:
    """Return each agent's cells, from its start on, whether or not the moves are legal."""
    allowed = "lurd" + "7931" * (level.neighbours == 8) + "w" * (level.domain is Domain.AGENTS)
    parts = moves.lower().split(",")
    if len(parts) != len(level.starts):
        raise Illegal(f"There are moves for {len(parts)} agents, not for {len(level.starts)}.")
    if strange := "".join(parts).strip(allowed):
        raise Illegal(f'"{strange[0]}" is no move here. The moves are {", ".join(allowed)}.')
    return [
        np.concatenate([[start], _STEP_OF[np.frombuffer(part.encode(), np.uint8)]]).cumsum(axis=0)
        for start, part in zip(level.starts, parts, strict=True)
    ]


def spelled(level: Level, moves: str) -> str:
    """Write legal moves with capitals for the pushes, and for nothing else."""
    if not level.boxes:
        return moves.lower()
    boxes = list(_push_boxes(level, tracks_of(level, moves)[0]))
    pushed = (before is not now for before, now in pairwise(boxes))
    return "".join(m.upper() if p else m.lower() for m, p in zip(moves, pushed, strict=True))


def replay(level: Level, moves: str) -> Iterator[Sketch]:
    """Yield the level before the first move and after each. A maze loses the goals it visits."""
    tracks = tracks_of(level, moves)
    boxes, goals = _push_boxes(level, tracks[0]), level.goals
    now = Sketch(level.walls, level.starts, goals, level.boxes, level.neighbours)
    for cells in _in_step(tracks):
        if level.domain in (Domain.MAZE, Domain.GOALS):
            goals = tuple(goal for goal in goals if goal != cells[0])
        yield replace(now, starts=cells, goals=goals, boxes=next(boxes, ()))


def _in_step(tracks: list[Ints]) -> Iterator[tuple[Cell, ...]]:
    """Yield where all agents are at each time. One whose moves have ended stays put."""
    for cells in zip_longest(*(track.tolist() for track in tracks)):
        yield tuple(tuple(c or t[-1].tolist()) for c, t in zip(cells, tracks, strict=True))


def _at(track: Ints, cell: Cell) -> Ints:
    return np.flatnonzero((track[:, 0] == cell[0]) & (track[:, 1] == cell[1]))


def _stay_on_the_floor(level: Level, track: Ints) -> None:
    rows, columns = track.T
    height, width = level.walls.shape
    wrong = (rows < 0) | (rows >= height) | (columns < 0) | (columns >= width)
    rows, columns = rows.clip(0, height - 1), columns.clip(0, width - 1)
    wrong |= level.walls[rows, columns]
    cut = level.walls[rows[:-1], columns[1:]] | level.walls[rows[1:], columns[:-1]]
    if (faults := np.flatnonzero(wrong[1:] | cut)).size:
        move = int(faults[0]) + 1
        what = "runs into a wall" if wrong[move] else "cuts a corner"
        raise Illegal(f"Move {move}, from {place(track[move - 1].tolist())}, {what}.")


def _push_boxes(level: Level, track: Ints) -> Iterator[tuple[Cell, ...]]:
    boxes, cells = level.boxes, [(row, column) for row, column in track.tolist()]
    yield boxes
    for move, (before, cell) in enumerate(pairwise(cells), 1):
        if cell in boxes:
            beyond = 2 * cell[0] - before[0], 2 * cell[1] - before[1]
            if beyond in boxes or not level.is_floor(beyond):
                obstacle = "another box" if beyond in boxes else "a wall"
                raise Illegal(f"Move {move} pushes the box at {place(cell)} into {obstacle}.")
            boxes = tuple(beyond if box == cell else box for box in boxes)
        yield boxes


def _keep_apart(tracks: list[Ints]) -> None:
    before: dict[Cell, int] = {}
    for time, cells in enumerate(_in_step(tracks)):
        now: dict[Cell, int] = {}
        for agent, cell in enumerate(cells):
            other, left = now.setdefault(cell, agent), before.get(cell, agent)
            if other != agent:
                raise Illegal(f"Agents {other} and {agent} meet at {place(cell)} at time {time}.")
            if left != agent and before.get(cells[left]) == agent:
                raise Illegal(f"Agents {agent} and {left} swap at {place(cell)} at time {time}.")
        before = now


def _arrival(track: Ints, goal: Cell) -> int:
    away = np.flatnonzero((track != goal).any(axis=1))
    if away.size and away[-1] == len(track) - 1:
        raise Illegal(f"The agent from {place(track[0].tolist())} does not end at {place(goal)}.")
    return int(away[-1]) + 1 if away.size else 0
