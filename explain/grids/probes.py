"""Experiments on a network: its attention with a deletion test, occlusion, and SHAP."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from core.arrays import Floats, Ints
from core.grids.board import Board
from core.grids.learned.networks import Heuristic
from core.grids.learned.planes import FLOOR, GOAL, THING, WALL, inside
from core.grids.learned.shelf import values_of
from core.grids.level import Domain
from explain.grids.records import Deletion, Effect, Insight, Mask, Picture
from explain.shapley import coalitions_in, joining_orders, shapley_values

DRAWS, MOST_PROBED = 39, 130**2
_DELETED_SHARE, _OCCLUDED_CELLS, _COALITIONS = 0.05, 600_000, 200
_THINGS = {Domain.SOKOBAN: "box", Domain.AGENTS: "other agent's goal"}


@dataclass(frozen=True)
class Probe:
    """`codes` is one row that draws the scene, and `player` a numbered cell."""

    network: Heuristic
    board: Board
    codes: Ints
    player: int

    def added_to(self, shown: Insight, seed: int) -> Insight:
        """A level too large for the experiments gets no masks, as they could not be tested."""
        if self.board.grid.size > MOST_PROBED:
            return shown
        rng = np.random.default_rng(seed)
        masks, deletion = self.tested_masks(rng)
        base, shap = self.shap(rng)
        return replace(
            shown, masks=masks, deletion=deletion, occlusion=self.occlusion(), shap=shap, base=base
        )

    def estimates(self, codes: Ints) -> Floats:
        values = values_of(self.network, inside(self.board, codes), self.board.level.neighbours)
        return values[:, *self._at()].astype(float)

    def _at(self) -> tuple[int, int]:
        row, column = divmod(self.player, self.board.grid.shape[1])
        return row - 1, column - 1

    def attention(self) -> Floats:
        """Return step, head and numbered cell. The ring of wall has NaN."""
        grid = torch.from_numpy(inside(self.board, self.codes).copy())
        with torch.inference_mode():
            _, found = self.network.attending(
                grid, self.board.level.neighbours, torch.tensor(self._at())
            )
        if not found:
            return np.empty((0, 0, self.board.grid.size))
        masks = torch.cat(found, 1)[0].numpy().astype(float)
        masks /= masks.sum(axis=(2, 3), keepdims=True)
        ringed = np.pad(masks, ((0, 0), (0, 0), (1, 1), (1, 1)), constant_values=np.nan)
        return ringed.reshape(*masks.shape[:2], -1)

    def tested_masks(self, rng: np.random.Generator) -> tuple[list[Mask], Deletion | None]:
        """A deleted cell has no plane set at all. The player's own cell is never deleted."""
        if not (masks := self.attention()).size:
            return [], None
        cells = rng.permutation(np.setdiff1d(np.flatnonzero(np.isfinite(masks[0, 0])), self.player))
        count = max(1, round(_DELETED_SHARE * len(cells)))
        tops = [
            cells[(-mask[cells]).argsort(stable=True)[:count]] for step in masks for mask in step
        ]
        sets = [
            cells[:0],
            self._nearest(cells, count),
            *tops,
            *(rng.permutation(cells)[:count] for _ in range(DRAWS)),
        ]
        codes = self.codes.repeat(len(sets), axis=0)
        for row, deleted in zip(codes, sets, strict=True):
            row[deleted] = 0
        whole, *others = self.estimates(codes)
        nearest, changes, random = np.split(
            np.abs(np.subtract(others, whole)).round(2), [1, 1 + len(tops)]
        )
        tested = [
            Mask(
                step,
                head,
                Picture.of(self.board.unringed(masks[step, head])),
                float(change),
                chance,
            )
            for (step, head), change in zip(np.ndindex(masks.shape[:2]), changes, strict=True)
            for chance in [(1 + int((random >= change).sum())) / (1 + DRAWS)]
        ]
        return tested, Deletion(count, DRAWS, float(np.median(random)), float(nearest[0]))

    def _players(self) -> tuple[Ints, int, str]:
        """Return the cells that SHAP shares among, the plane that they have, and their name."""
        domain = self.board.level.domain
        plane = THING if domain in _THINGS else GOAL
        cells = np.flatnonzero(self.codes[0] & plane)
        if plane == GOAL:  # with no goal there is no distance, so the nearest one always stays
            walks = self.board.fields(np.array([self.player], np.int32))[0]
            cells = cells[walks[cells].argsort()[1:]]
        return cells, plane, _THINGS.get(domain, "goal")

    def shap(self, rng: np.random.Generator) -> tuple[float | None, list[Effect]]:
        cells, plane, what = self._players()
        if not 0 < len(cells) <= 32:
            return None, []
        coalitions = coalitions_in(orders := joining_orders(len(cells), _COALITIONS, rng))
        codes = self.codes.repeat(len(coalitions), axis=0)
        for row, present in zip(codes, coalitions, strict=True):
            row[np.delete(cells, list(present))] ^= plane
        worth = dict(zip(coalitions, self.estimates(codes).tolist(), strict=True))
        values, _ = shapley_values(orders, worth.__getitem__)
        return worth[frozenset()], self._effects(cells, what, values)

    def occlusion(self) -> list[Effect]:
        """Turn each inner wall that touches floor into floor, nearest first, while time allows."""
        board = self.board
        inner = inside(board, np.arange(board.grid.size)).ravel()
        walls = inner[
            (self.codes[0, inner] == WALL) & board.floor[inner[:, None] + board.steps].any(1)
        ]
        walls = self._nearest(walls, _OCCLUDED_CELLS // board.grid.size)
        codes = self.codes.repeat(len(walls) + 1, axis=0)
        codes[np.arange(len(walls)), walls] = FLOOR
        values = self.estimates(codes)
        return self._effects(walls, "wall", values[-1] - values[:-1])

    def _nearest(self, cells: Ints, count: int) -> Ints:
        width = self.board.grid.shape[1]
        away = np.hypot(cells // width - self.player // width, cells % width - self.player % width)
        nearest: Ints = cells[away.argsort(stable=True)[:count]]
        return nearest

    def _effects(self, cells: Ints, what: str, moves: Floats) -> list[Effect]:
        found = map(
            Effect, self.board.cells(cells), [what] * len(cells), moves.tolist(), strict=True
        )
        return sorted(found, key=lambda effect: -abs(effect.moves))
