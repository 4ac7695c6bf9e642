"""The expansion network in place of the rules: what it is shown, and how its answer is read."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from core.arrays import Ints
from core.compiled import kernel
from core.grids.board import DIAGONAL, Board
from core.grids.learned.networks import Expansion
from core.grids.learned.planes import GOAL, PLAYER, THING, WALL, bare, scene_codes
from core.grids.search import rules
from core.grids.search.engine import children_of
from core.grids.search.rules import Children, Space
from core.grids.search.spaces import room_for_children, space_of, state_of

CHANGING = np.array([GOAL, THING, PLAYER], np.uint8)
WINDOW = 4 * Expansion.REACH + 1  # all that can change round the player, and all that this sees


@kernel
def _claims(space: Space, states: Ints, codes: Ints) -> None:
    for number in range(len(states)):
        state = states[number]
        for step in space.steps:
            cell = (state[state[0]] >> 3) + step
            if rules.is_taken(space, state, cell):
                codes[number, cell] |= THING


@kernel
def _pass_turns(space: Space, state: Ints, cells: Ints, new: Children) -> int:
    """Whose turn it is, and who has finished, is bookkeeping that stays with the rules."""
    for child in range(len(cells)):
        rules.take_turn(new.states[child], cells[child], new.ways[child])
    return rules.stays(space, state, new, len(cells))


class Moves:
    def __init__(self, board: Board) -> None:
        self.board, self.space = board, space_of(board)
        self._team = self.space.kind == rules.TURNS

    def players(self, states: Ints) -> Ints:
        return states[np.arange(len(states)), states[:, 0]] >> 3 if self._team else states[:, 0]

    def codes(self, states: Ints) -> Ints:
        """Draw states on the whole grid, ring included. An agent sees the cells barred to it."""
        if self._team:
            _claims(self.space, states, codes := bare(self.board, len(states)))
        else:
            codes = scene_codes(self.board, states[:, 1:])
        codes[np.arange(len(states)), self.players(states)] |= PLAYER
        return codes

    def true(self, state: Ints) -> Children:
        new = room_for_children(self.space.kind, len(state))
        count = children_of(self.space, state, new)
        return Children(new.states[:count], new.costs[:count], new.ways[:count])

    def outcomes(self, state: Ints) -> Ints:
        """Draw the goals, things and player after each move. An illegal one leaves no player."""
        before, new = self.codes(state[None])[0], self.true(state)
        after = np.tile(before & (GOAL | THING), (len(self.board.steps), 1))
        for child, way in zip(new.states, new.ways.tolist(), strict=True):
            if way < len(after) and self._team:
                after[way, child[state[0]] >> 3] |= PLAYER
            elif way < len(after):
                after[way] = self.codes(child[None])[0] & CHANGING.sum()
        return after

    def wander(self, rng: np.random.Generator, steps: int) -> Iterator[Ints]:
        """Yield the states of a random walk, which seldom turns back."""
        state, way = state_of(self.board), 0
        for _ in range(steps):
            yield state
            if not len((new := self.true(state)).ways):
                return
            chances = np.where(new.ways == way, 2.0, 1.0) * np.where(
                new.ways == rules.FINISH, 0.1, 1
            )
            child = rng.choice(len(chances), p=chances / chances.sum())
            state, way = new.states[child], new.ways[child]
            if self._team and (state[1:] & 7 == rules.DONE).all():
                return

    def windows(self, values: Ints, players: Ints, beyond: int) -> Ints:
        """Cut out the surroundings of the player from each row of values."""
        grids = values.reshape(len(values), *self.board.grid.shape)
        padded = np.pad(grids, ((0, 0), *[(WINDOW // 2,) * 2] * 2), constant_values=beyond)
        views = sliding_window_view(padded, (WINDOW, WINDOW), axis=(1, 2))
        return views[np.arange(len(values)), *np.divmod(players, grids.shape[2])]


def predicted(network: Expansion, codes: Ints) -> Ints:
    """Return the codes after each move, as grid, way, row, column."""
    with torch.inference_mode():
        planes = (network(torch.from_numpy(codes)) > 0).numpy()
    after: Ints = np.moveaxis(planes.view(np.uint8) @ CHANGING, -1, 1)
    return after


class LearnedMoves(Moves):
    """Makes a state's children with the network. It is asked about those next in line as well."""

    def __init__(self, board: Board, network: Expansion) -> None:
        super().__init__(board)
        self._network, self._ready = network, dict[bytes, Ints]()
        near = np.arange(-Expansion.REACH, Expansion.REACH + 1)
        self._offsets = np.add.outer(near * board.grid.shape[1], near).ravel()
        self._batch = max(1, 2**20 // board.grid.size)

    def __call__(self, state: Ints, soon: Ints, new: Children) -> int:
        if state.tobytes() not in self._ready:
            states = np.concatenate([state[None], soon])[: self._batch]
            windows = self.windows(self.codes(states), self.players(states), WALL)
            middle = slice(Expansion.REACH, -Expansion.REACH)
            after = predicted(self._network, windows)[:, : len(self.board.steps), middle, middle]
            self._ready = dict(zip(map(np.ndarray.tobytes, states), after, strict=True))
        near, cells = (int(self.players(state[None])[0]) + self._offsets).tolist(), list[int]()
        for way, codes in enumerate(self._ready[state.tobytes()].reshape(-1, len(near)).tolist()):
            if (child := self._read(state.tolist(), near, codes)) is not None:
                count = len(cells)
                new.states[count] = state if self._team else child
                new.costs[count], new.ways[count] = 1 if way < 4 else DIAGONAL, way
                cells.append(child[0])
        return (
            _pass_turns(self.space, state, np.array(cells, int), new) if self._team else len(cells)
        )

    def _read(self, state: list[int], near: list[int], codes: list[int]) -> list[int] | None:
        """Return the player's cell and the scene, unless the picture is of no state at all."""
        players, things, goals = (
            [cell for cell, code in zip(near, codes, strict=True) if code & plane]
            for plane in (PLAYER, THING, GOAL)
        )
        rows, width = self.board.grid.shape
        drawn = players + things * bool(self.board.level.boxes)
        if len(players) != 1 or not all(width < cell < (rows - 1) * width - 1 for cell in drawn):
            return None
        if self.board.level.boxes:
            boxes = sorted([box for box in state[1:] if box not in near] + things)
            return players + boxes if len(boxes) == len(state) - 1 else None
        gone = (
            k
            for k, goal in enumerate(self.board.goals.tolist())
            if goal in near and goal not in goals
        )
        return [*players, state[1] & ~sum(1 << k for k in gone)]
