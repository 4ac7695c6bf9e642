"""Generated levels. A Sokoban level is played backwards from its solution, so it has one."""

import numpy as np

from core.arrays import Bools
from core.errors import InputError
from core.grids.level import STEPS, Cell, Domain, Level

_STRAIGHT = list(STEPS.values())[:4]
USUAL_COUNT = {Domain.MAZE: 1, Domain.GOALS: 4, Domain.AGENTS: 3, Domain.SOKOBAN: 3}


def generate(
    domain: Domain,
    shape: tuple[int, int],
    rng: np.random.Generator,
    count: int | None = None,
    opened: float = 0.1,
) -> Level:
    """`count` counts goals, agents or boxes. A maze loses the share `opened` of its inner walls."""
    count = 1 if domain is Domain.MAZE else count or USUAL_COUNT[domain]
    if domain is Domain.SOKOBAN:
        return _sokoban(shape, count, rng)
    walls, agents = maze(shape, opened, rng), count if domain is Domain.AGENTS else 1
    cells = _some(walls, agents + count, rng)
    return Level(walls, cells[:agents], cells[agents:])


def maze(shape: tuple[int, int], opened: float, rng: np.random.Generator) -> Bools:
    """Carve by a depth-first walk between odd cells, then remove some inner walls."""
    walls, trail = np.ones(shape, bool), [(1, 1)]
    walls[1, 1] = False
    while trail:
        row, column = trail[-1]
        ahead = [(row + 2 * down, column + 2 * right) for down, right in _STRAIGHT]
        fresh = [(r, c) for r, c in ahead if 0 < r < shape[0] - 1 and 0 < c < shape[1] - 1]
        if fresh := [cell for cell in fresh if walls[cell]]:
            trail.append(cell := fresh[rng.integers(len(fresh))])
            walls[cell] = walls[(row + cell[0]) // 2, (column + cell[1]) // 2] = False
        else:
            trail.pop()
    inner = np.argwhere(walls[1:-1, 1:-1]) + 1
    walls[*rng.permutation(inner)[: round(opened * len(inner))].T] = False
    return walls


def region(walls: Bools, start: Cell, boxes: tuple[Cell, ...] = ()) -> set[Cell]:
    """Return the cells that one can walk to."""
    free = {(row, column) for row, column in np.argwhere(~walls).tolist()} - set(boxes)
    found, edge = {start}, [start]
    for row, column in edge:
        for down, right in _STRAIGHT:
            if (cell := (row + down, column + right)) in free and cell not in found:
                found.add(cell)
                edge.append(cell)
    return found


def _some(walls: Bools, count: int, rng: np.random.Generator) -> tuple[Cell, ...]:
    """Draw distinct cells that are connected to each other."""
    floor = [(row, column) for row, column in np.argwhere(~walls).tolist()]
    cells = max((sorted(region(walls, floor[k])) for k in (0, len(floor) // 2)), key=len)
    if len(cells) < count:
        raise InputError(f"{len(cells)} free cells cannot hold {count} things. Make it larger.")
    return tuple(cells[k] for k in rng.choice(len(cells), count, replace=False))


def _room(shape: tuple[int, int], rng: np.random.Generator) -> Bools:
    """Dig with a wandering brush, until half to three quarters of the inside is floor."""
    inside = np.ones((shape[0] - 2, shape[1] - 2), bool)
    (height, width), share = inside.shape, rng.uniform(0.25, 0.5)
    row, column, way = rng.integers((height, width, 4)).tolist()
    while inside.mean() > share:
        turn, new_way, tall, wide = rng.integers((3, 4, 2, 2)).tolist()
        way = way if turn else new_way
        row = min(max(row + _STRAIGHT[way][0], 0), height - 1)
        column = min(max(column + _STRAIGHT[way][1], 0), width - 1)
        inside[row : row + 1 + tall, column : column + 1 + wide] = False
    return np.pad(inside, 1, constant_values=True)


def _sokoban(shape: tuple[int, int], count: int, rng: np.random.Generator) -> Level:
    for _ in range(200):
        walls = _room(shape, rng)
        player, *homes = _some(walls, count + 1, rng)
        boxes = goals = tuple(homes)
        best, level = (0, 0), None
        for _ in range(8 * count):
            if not (pulled := _pull(walls, player, boxes, rng)):
                break
            player, boxes = pulled
            score = len(set(boxes) - set(goals)), np.abs(np.subtract(boxes, goals)).sum()
            if score > best:
                best, level = score, Level(walls, (player,), goals, boxes)
        if level and best[0] >= 0.75 * count:
            return level
    raise InputError(f"{count} boxes cannot be moved in so small a room. Make it larger.")


def _pull(
    walls: Bools, player: Cell, boxes: tuple[Cell, ...], rng: np.random.Generator
) -> tuple[Cell, tuple[Cell, ...]] | None:
    """Pull one box in a line. Prefer a pull that leaves the player room to go on."""
    free, options = region(walls, player, boxes), []
    for number, (row, column) in enumerate(boxes):
        for down, right in _STRAIGHT:
            line = [(row + down, column + right)]
            while line[-1] in free:
                line.append((line[-1][0] + down, line[-1][1] + right))
            options += [(number, line[k], line[k + 1]) for k in range(min(len(line) - 2, 6))]
    found = None
    for choice in rng.permutation(len(options))[:4]:
        number, box, player = options[choice]
        found = player, (*boxes[:number], box, *boxes[number + 1 :])
        if len(region(walls, *found)) > len(free) / 3:
            break
    return found
