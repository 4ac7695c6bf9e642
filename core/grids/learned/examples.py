"""What the heuristic networks learn from: a few scenes of one level, with true distances.

Labels are infinite at dead ends and NaN where nothing is known. The scenes of one example are
neighbours in the search, on and off the plan, since those are what a heuristic must tell apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Budget
from core.grids.board import Board
from core.grids.checker import replay, tracks_of
from core.grids.learned.planes import agent_codes, inside, scene_codes
from core.grids.level import Domain, Level
from core.grids.search.retrograde import Retrograde
from core.grids.search.spaces import space_of, state_of, walks_from
from core.grids.search.tours import tour_values
from core.grids.solve import solve

SCENES = 4
_ANCHORS, _PLACEMENTS, _EXACT_STATES, _EXACT_GOALS = 8, 5, 3_000_000, 10


@dataclass(frozen=True)
class Example:
    codes: Ints
    labels: Floats
    neighbours: int


def _example(board: Board, codes: Ints, labels: Floats) -> Example:
    labels = np.where(board.floor, labels, np.nan).astype(np.float16)
    return Example(inside(board, codes), inside(board, labels), board.level.neighbours)


def exact_examples(level: Level, rng: np.random.Generator) -> list[Example]:
    """Return none where the level is too large to label exactly."""
    board = Board.of(level)
    if level.domain is Domain.SOKOBAN:
        return list(_sokoban(board, rng))
    if level.domain is Domain.AGENTS:
        return _team(level, rng)
    if len(level.goals) > _EXACT_GOALS:
        return []
    count = len(level.goals)
    if count == 1:  # the same maze, with other goals
        cells = board.cells(rng.choice(np.flatnonzero(board.floor), SCENES))
        boards = [Board.of(replace(level, goals=(cell,))) for cell in cells]
        codes = np.concatenate([scene_codes(each, np.array([[1]])) for each in boards])
        return [_example(board, codes, np.stack([tour_values(each) for each in boards]))]
    masks = [2**count - 1, *(2**count - 1 ^ 1 << rng.permutation(count)[: SCENES - 1]).tolist()]
    masks = (masks * SCENES)[:SCENES]
    goals = (tuple(g for k, g in enumerate(level.goals) if mask >> k & 1) for mask in masks)
    labels = np.stack([tour_values(Board.of(replace(level, goals=each))) for each in goals])
    return [_example(board, scene_codes(board, np.array(masks)[:, None]), labels)]


def _team(level: Level, rng: np.random.Generator) -> list[Example]:
    """Label each agent's time to go along optimal plans, from several placements of the team."""
    board, agents = Board.of(level), len(level.starts)
    far = board.fields(board.goals)
    sums, counts = np.zeros((2, *far.shape))
    free = np.flatnonzero(np.isfinite(far[0]))
    for placement in range(_PLACEMENTS if len(free) >= agents else 0):
        starts = board.cells(rng.choice(free, agents, replace=False)) if placement else level.starts
        found = solve(moved := Level.of(level, starts=starts), budget=Budget(iterations=40)).outcome
        for agent, track in enumerate(tracks_of(moved, found.moves) if found.solved else ()):
            cells = board.numbers(tuple(track.tolist()))
            np.add.at(sums[agent], cells, np.arange(len(cells))[::-1])
            np.add.at(counts[agent], cells, 1)
    with np.errstate(invalid="ignore"):
        labels = np.where(np.isinf(far), np.inf, sums / counts)
    rows = np.resize(rng.permutation(agents), SCENES)
    return [_example(board, agent_codes(board)[rows], labels[rows])]


def _sokoban(board: Board, rng: np.random.Generator) -> Iterator[Example]:
    if not (table := Retrograde.of(board, _EXACT_STATES)):
        return
    live, steps = space_of(board).live.tolist(), board.steps.tolist()

    def pushed(state: Ints) -> tuple[list[Ints], Floats]:
        """Return the states one push on, and how far each is from the goal by way of that push."""
        walk, boxes = walks_from(board, state).tolist(), state[1:].tolist()
        found, lengths = [], []
        for box, step in ((box, step) for box in boxes for step in steps):
            ahead = box + step
            legal = walk[box - step] < np.inf and board.floor[ahead] and ahead not in boxes
            if legal and (live[ahead] or rng.random() < 0.3):  # dead squares are soon learned
                found.append(np.array([box, *sorted({*boxes, ahead} - {box})]))
                lengths.append(walk[box - step] + table.values(found[-1][1:])[box])
        return found, np.array(lengths)

    state, line = state_of(board), list[tuple[Ints, list[Ints], Floats]]()
    while 0 < table.values(state[1:])[state[0]] < np.inf and len(line) < 40:
        children, lengths = pushed(state)
        line.append((state, children, lengths))
        strays = rng.random() < 0.25
        state = children[
            rng.choice(np.flatnonzero(lengths < np.inf)) if strays else lengths.argmin()
        ]
    for anchor in rng.permutation(len(line))[:_ANCHORS]:
        state, children, lengths = line[anchor]
        best = children.pop(lengths.argmin())
        states = [state, best, *(children[k] for k in rng.permutation(len(children))[:2])]
        if len(states) == SCENES and rng.random() < 0.4:  # a search also meets what lies beyond
            beyond = pushed(states[-1])[0] or [state]
            states[0] = beyond[rng.integers(len(beyond))]
        states += [line[k][0] for k in rng.integers(len(line), size=SCENES - len(states))]
        labels = [
            np.where(walks_from(board, s) < np.inf, table.values(s[1:]), np.nan) for s in states
        ]
        yield _example(board, scene_codes(board, np.array(states)[:, 1:]), np.array(labels))


def plan_examples(level: Level, moves: str) -> list[Example]:
    """Label the scenes of any plan, for bootstrapping: walk to where it leaves each, and follow it.

    These labels are upper bounds.
    """
    board = Board.of(level)
    if level.domain is Domain.AGENTS:
        labels = np.full((len(level.starts), board.grid.size), np.nan)
        for agent, track in enumerate(tracks_of(level, moves)):
            labels[agent, board.numbers(tuple(track.tolist()))] = np.arange(len(track))[::-1]
        codes = agent_codes(board)
    else:
        last = {}
        for step, now in enumerate(list(replay(level, moves))[:-1]):
            state = state_of(board, now)
            last[state[1:].tobytes()] = state, len(moves) - step
        if not last:
            return []
        codes = scene_codes(board, np.array([state[1:] for state, _ in last.values()]))
        labels = np.array([walks_from(board, state) + left for state, left in last.values()])
        labels[np.isinf(labels)] = np.nan
    groups = np.resize(np.arange(len(codes)), (-(-len(codes) // SCENES), SCENES))
    return [_example(board, codes[rows], labels[rows]) for rows in groups]
