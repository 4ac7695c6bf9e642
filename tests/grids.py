"""Small levels, and plain searches that share nothing with the solvers."""

import heapq
import math
from itertools import product

import numpy as np

from core.grids.files import read_levels
from core.grids.level import Level

STRAIGHT = (0, -1), (-1, 0), (0, 1), (1, 0)
# The box must go right twice and then down: rr, round it by ur, and d. That is 3 pushes in 5 moves.
CORNER = """
######
#    #
#@$  #
#   .#
######
"""


def level(text, **changes):
    return Level.of(read_levels({"level.txt": text.encode()})[0].sketch(), **changes)


def scattered(seed, shape, starts=1, goals=1, boxes=0, walled=0.2, neighbours=4):
    """Many of these cannot be solved."""
    rng = np.random.default_rng(seed)
    cells = [divmod(k, shape[1]) for k in rng.permutation(shape[0] * shape[1]).tolist()]
    free = cells[: max(round((1 - walled) * len(cells)), starts + boxes, goals)]
    walls = np.ones(shape, bool)
    walls[*np.transpose(free)] = False
    homes = tuple(free[k] for k in rng.permutation(len(free))[:goals])
    return Level(walls, tuple(free[:starts]), homes, tuple(free[starts:][:boxes]), neighbours)


def _cheapest(first, children, solved):
    edge, done = [(0, first)], set()
    while edge:
        cost, state = heapq.heappop(edge)
        if solved(state):
            return cost
        if state not in done:
            done.add(state)
            for more, child in children(state):
                heapq.heappush(edge, (cost + more, child))
    return None


def fewest(level, walk_cost=1):
    """Return the least cost, or None. With free walks, that counts Sokoban's pushes."""
    ways = [*STRAIGHT, *product((-1, 1), repeat=2)][: level.neighbours]

    def children(state):
        (row, column), things = state
        for down, right in ways:
            cell, beyond = (row + down, column + right), (row + 2 * down, column + 2 * right)
            if not all(map(level.is_floor, (cell, (row, cell[1]), (cell[0], column)))):
                continue
            rest = tuple(each for each in things if each != cell)
            if not level.boxes or cell not in things:
                yield walk_cost * math.hypot(down, right), (cell, rest)
            elif level.is_floor(beyond) and beyond not in things:
                yield 1, (cell, tuple(sorted((*rest, beyond))))

    things = level.boxes or [goal for goal in level.goals if goal not in level.starts]
    done = (lambda s: set(s[1]) <= set(level.goals)) if level.boxes else (lambda s: not s[1])
    return _cheapest((level.starts[0], tuple(sorted(things))), children, done)


def least_sum(level):
    """Move all agents at once. One on its goal may retire, and then costs nothing more."""

    def children(state):
        cells, retired = state
        for agent, cell in enumerate(cells):
            if cell == level.goals[agent] and agent not in retired:
                yield 0, (cells, tuple(sorted((*retired, agent))))
        choices = [
            [(r, c)] + [(r + d, c + e) for d, e in STRAIGHT if agent not in retired]
            for agent, (r, c) in enumerate(cells)
        ]
        for after in product(*([each for each in own if level.is_floor(each)] for own in choices)):
            steps = {pair for pair in zip(cells, after, strict=True) if pair[0] != pair[1]}
            if len(set(after)) == len(after) and not any((b, a) in steps for a, b in steps):
                yield len(cells) - len(retired), (after, retired)

    return _cheapest((level.starts, ()), children, lambda state: state[0] == level.goals)
