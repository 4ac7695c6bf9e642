"""A level of any of the four domains, and the letters that its plans are written in."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from core.arrays import Bools
from core.errors import InputError

type Cell = tuple[int, int]  # row and column, from 0

# Diagonals are named as on a numeric keypad. Each lies between two straight moves in this order.
STEPS: dict[str, Cell] = {"l": (0, -1), "u": (-1, 0), "r": (0, 1), "d": (1, 0)}
STEPS |= {"7": (-1, -1), "9": (-1, 1), "3": (1, 1), "1": (1, -1), "w": (0, 0)}
LETTERS = "".join(STEPS)
MAX_CELLS, MAX_SOKOBAN_CELLS = 2048**2, 128**2
MAX_BOXES, MAX_GOALS, MAX_AGENTS = 100, 30, 500


class Domain(StrEnum):
    MAZE = "maze"
    GOALS = "multi-goal"
    AGENTS = "multi-agent"
    SOKOBAN = "sokoban"


def place(cell: Cell) -> str:
    return f"row {cell[0]}, column {cell[1]}"


def check_size(rows: int, columns: int, most: int = MAX_CELLS) -> None:
    if rows * columns > most:
        raise InputError(
            f"{rows:,} by {columns:,} cells are over the limit of {most:,} cells. Cut it down."
        )


@dataclass(frozen=True, eq=False)
class Sketch:
    """What is drawn on a grid, whether or not it makes a level. Beyond the edge is wall.

    With several starts, each agent has the goal of its own number.
    """

    walls: Bools
    starts: tuple[Cell, ...]
    goals: tuple[Cell, ...]
    boxes: tuple[Cell, ...] = ()
    neighbours: int = 4

    @property
    def domain(self) -> Domain:
        if self.boxes:
            return Domain.SOKOBAN
        if len(self.starts) > 1:
            return Domain.AGENTS
        return Domain.GOALS if len(self.goals) > 1 else Domain.MAZE

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.walls.shape[0] and 0 <= cell[1] < self.walls.shape[1]

    def is_floor(self, cell: Cell) -> bool:
        return self.holds(cell) and not self.walls[cell]


@dataclass(frozen=True, eq=False)
class Level(Sketch):
    """A sketch that can be played, though perhaps not solved."""

    def __post_init__(self) -> None:
        self._check_counts()
        self._check_places()

    @staticmethod
    def of(sketch: Sketch, **changes: Any) -> "Level":
        return Level(**vars(sketch) | changes)

    def _check_counts(self) -> None:
        domain, goals = self.domain, len(self.goals)
        if not self.starts:
            raise InputError("There is no player. Put an @ where it starts.")
        if len(self.boxes) > goals:
            loose = [box for box in self.boxes if box not in self.goals]
            raise InputError(
                f"There are more boxes ({len(self.boxes)}) than goals ({goals}), so one such as "
                f"that at {place(loose[-1])} has nowhere to go. Add a goal or remove a box."
            )
        if not goals:
            raise InputError("There is no goal. Put a full stop where the player should go.")
        rows, columns = self.walls.shape
        check_size(rows, columns, MAX_SOKOBAN_CELLS if self.boxes else MAX_CELLS)
        most = {Domain.SOKOBAN: MAX_BOXES, Domain.AGENTS: MAX_AGENTS}.get(domain, MAX_GOALS)
        if goals > most:
            raise InputError(f"{goals} goals are over the {domain} limit of {most}. Remove some.")
        if self.neighbours != 4 and domain in (Domain.SOKOBAN, Domain.AGENTS):
            raise InputError(f"A {domain} level has no diagonal moves. Use 4 neighbours.")

    def _check_places(self) -> None:
        for name, cells in (("start", self.starts), ("goal", self.goals), ("box", self.boxes)):
            for cell, count in Counter(cells).items():
                if not self.is_floor(cell):
                    where = "inside a wall" if self.holds(cell) else "outside the grid"
                    raise InputError(
                        f"The {name} at {place(cell)} is {where}. Move it to a free cell."
                    )
                if count > 1:
                    raise InputError(f"The {name} at {place(cell)} is given twice. Move one.")
