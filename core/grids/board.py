"""A level as flat arrays inside a ring of wall, and walking distances on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.compiled import inlined, inner, kernel
from core.grids.level import LETTERS, STEPS, Cell, Sketch

# Sums of this are exact in floating point, so equally long paths tie.
DIAGONAL = round(math.sqrt(2) * 2**30) / 2**30
CAPITALS = len(LETTERS)  # added to a way, this spells it as a push
_SPELLING = np.frombuffer((LETTERS + LETTERS.upper()).encode(), np.uint8)
_last_ringed: list[tuple[Bools, Bools]] = []  # a scenario has thousands of levels on one map


@inlined
def can_step(floor: Bools, steps: Ints, cell: int, way: int) -> bool:
    """A diagonal step cuts no corner."""
    if not floor[cell + steps[way]]:
        return False
    return bool(way < 4 or (floor[cell + steps[way - 4]] and floor[cell + steps[(way - 3) % 4]]))


@inlined
def step_cost(way: int) -> float:
    return 1.0 if way < 4 else DIAGONAL


@inner
def measure(floor: Bools, steps: Ints, source: int, field: Floats, queue: Ints) -> None:
    """Fill in each cell's distance from the source. A cell in the queue is marked by its sign."""
    field[:] = np.inf
    field[source], queue[0], first, last = 0.0, source, 0, 1
    while first != last:
        cell, first = queue[first], first + 1 if first + 1 < len(queue) else 0
        field[cell] = here = abs(field[cell])
        for way in range(len(steps)):
            ahead, there = cell + steps[way], here + step_cost(way)
            if there < abs(field[ahead]) and can_step(floor, steps, cell, way):
                if field[ahead] > 0:
                    queue[last], last = ahead, last + 1 if last + 1 < len(queue) else 0
                field[ahead] = -there


@inner
def descend(floor: Bools, steps: Ints, field: Floats, cell: int, ways: Ints, count: int) -> int:
    """Append the ways from a cell to the field's source, and return their new count."""
    way = 0
    while field[cell] > 0:
        closer = field[cell + steps[way]] + step_cost(way) == field[cell]
        if closer and can_step(floor, steps, cell, way):
            ways[count], cell, count = way, cell + steps[way], count + 1
        else:
            way = (way + 1) % len(steps)
    return count


@kernel
def _measure_all(floor: Bools, steps: Ints, sources: Ints, fields: Floats, queue: Ints) -> None:
    for number in range(len(sources)):
        measure(floor, steps, sources[number], fields[number], queue)


@kernel
def _descend(floor: Bools, steps: Ints, field: Floats, cell: int, ways: Ints) -> int:
    return descend(floor, steps, field, cell, ways, 0)


def letters(ways: Ints) -> str:
    return _SPELLING[ways].tobytes().decode()


@dataclass(frozen=True, eq=False)
class Board:
    """Cells are numbered row by row. `margin` is 1 where the ring had to be added."""

    level: Sketch
    grid: Bools
    margin: int

    @staticmethod
    def of(level: Sketch) -> "Board":
        walls = level.walls
        known = next((grid for each, grid in _last_ringed if each is walls), None)
        if (grid := known) is None:
            ringed = walls[[0, -1]].all() and walls[:, [0, -1]].all()
            grid = np.ascontiguousarray(~walls if ringed else np.pad(~walls, 1))
            _last_ringed[:] = [(walls, grid)]
        return Board(level, grid, int(grid.shape != walls.shape))

    @cached_property
    def floor(self) -> Bools:
        return self.grid.ravel()

    @cached_property
    def steps(self) -> Ints:
        ways = list(STEPS.values())[: self.level.neighbours]
        return np.array([down * self.grid.shape[1] + right for down, right in ways])

    @cached_property
    def goals(self) -> Ints:
        return self.numbers(self.level.goals)

    @cached_property
    def starts(self) -> Ints:
        return self.numbers(self.level.starts)

    def numbers(self, cells: tuple[Cell, ...]) -> Ints:
        width, margin = self.grid.shape[1], self.margin
        return np.array([(r + margin) * width + c + margin for r, c in cells], np.int32)

    def cells(self, numbers: Ints) -> tuple[Cell, ...]:
        pairs = (divmod(number, self.grid.shape[1]) for number in numbers.tolist())
        return tuple((row - self.margin, column - self.margin) for row, column in pairs)

    def unringed(self, values: Floats) -> Floats:
        """Shape a value for each numbered cell as the level's own grid."""
        grid = values.reshape(*values.shape[:-1], *self.grid.shape)
        return grid[..., 1:-1, 1:-1] if self.margin else grid

    def fields(self, sources: Ints, floor: Bools | None = None) -> Floats:
        """Return the walking distance of each cell from each source."""
        fields = np.empty((len(sources), self.grid.size))
        queue = np.empty(self.grid.size, np.int32)
        _measure_all(self.floor if floor is None else floor, self.steps, sources, fields, queue)
        return fields

    def walk(self, field: Floats, cell: int) -> str:
        """Spell a shortest way from a cell to the field's source."""
        ways = np.empty(int(field[cell]), np.int8)
        return letters(ways[: _descend(self.floor, self.steps, field, int(cell), ways)])
