"""What a heuristic makes of one moment: its value for every cell, beside the true distance."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Budget
from core.grids.board import Board
from core.grids.level import Domain, Level, Sketch
from core.grids.records import ARCHITECTURES, Heuristic, Method, check_fit
from core.grids.search.engine import estimate_all
from core.grids.search.retrograde import Retrograde
from core.grids.search.spaces import state_of, walks_from
from core.grids.search.tours import EXACT_GOALS, tour_values
from core.grids.solve import prepared
from explain.grids.records import DEAD, Insight, Picture

if TYPE_CHECKING:
    from core.grids.learned.shelf import Shelf

_MAP_SECONDS = 2.0


class Viewer:
    """One heuristic on one level. Of a team it sees one agent, as if the others stood aside."""

    def __init__(self, level: Level, heuristic: Heuristic, agent: int, shelf: Shelf | None) -> None:
        check_fit(level, heuristic)
        self._whole, self._name, self._agent, self._shelf = Board.of(level), heuristic, agent, shelf
        self._board = Board.of(self._alone(level))
        self._maps: dict[bytes, Floats] = {}
        if heuristic not in ARCHITECTURES:
            self._search = prepared(self._board, Method(heuristic), None)

    def estimate(self, now: Sketch) -> float:
        state = state_of(self._board, self._alone(now))
        return float(self._values(state, state[:1])[0])

    def insight(self, now: Sketch, seed: int) -> Insight:
        from explain.grids.probes import Probe

        board, state = self._board, state_of(self._board, self._alone(now))
        walks = walks_from(board, state)
        cells = walks.argsort()[: np.isfinite(walks).sum()]
        values = np.full(len(walks), np.nan)
        found = self._values(state, cells)
        values[cells[: len(found)]] = found
        truth, here = self._truth(now, state), state[0]
        shown = Insight(
            self._name,
            _plain(values[here]),
            Picture.of(board.unringed(values)),
            None
            if truth is None
            else Picture.of(board.unringed(np.where(walks < np.inf, truth, np.nan))),
            None if truth is None else _plain(truth[here]),
        )
        if not self._shelf or self._name not in ARCHITECTURES:
            return shown
        network = self._shelf.heuristic(self._whole.level.domain, self._name)
        return Probe(network, self._whole, self._codes(state), int(here)).added_to(shown, seed)

    def _alone(self, now: Sketch) -> Sketch:
        if self._whole.level.domain is not Domain.AGENTS:
            return now
        return Sketch(now.walls, (now.starts[self._agent],), (now.goals[self._agent],))

    def _codes(self, state: Ints) -> Ints:
        from core.grids.learned.planes import agent_codes, scene_codes

        if self._whole.level.domain is Domain.AGENTS:
            return agent_codes(self._whole)[[self._agent]]
        return scene_codes(self._board, state[None, 1:])

    def _values(self, state: Ints, cells: Ints) -> Floats:
        """Put the player on each cell, for as many as there is time for."""
        board, states = self._board, np.tile(state, (len(cells), 1))
        states[:, 0] = cells
        if board.level.boxes:
            done = np.full(len(cells), np.isin(state[1:], board.goals).all())
        else:
            for number, goal in enumerate(board.goals):
                states[cells == goal, 1] &= ~(1 << number)
            done = states[:, 1] == 0
        if self._shelf and self._name in ARCHITECTURES:
            if (scene := state[1:].tobytes()) not in self._maps:
                self._maps[scene] = self._shelf.maps(self._whole, self._name, self._codes(state))[0]
            return np.where(done, 0, self._maps[scene][cells])
        search, budget, values, first = self._search, Budget(_MAP_SECONDS), np.empty(len(cells)), 0
        while first < len(cells) and (not first or budget.seconds_left()):
            part = slice(first, first + 1 + first // 4)
            estimate_all(search.space, search.how.guide, search.task, states[part], values[part])
            first = part.stop
        return values[:first]

    def _truth(self, now: Sketch, state: Ints) -> Floats | None:
        if now.boxes:
            return table.values(state[1:]) if (table := _retrograde(self._whole.level)) else None
        alone = self._alone(now)
        if not alone.goals:
            return np.zeros(self._board.grid.size)
        if len(alone.goals) > EXACT_GOALS:
            return None
        return tour_values(replace(self._board, level=alone))


@lru_cache(maxsize=1)
def _retrograde(level: Sketch) -> Retrograde | None:
    return Retrograde.of(Board.of(level))


def _plain(value: float) -> float:
    return DEAD if value == math.inf else float(value)
