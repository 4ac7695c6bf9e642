"""The public grid data with its known optima, the true successors, and the peers."""

import csv
import importlib.util
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from core.grids.board import Board
from core.grids.files import base_name, maps_named_in, read_levels
from core.grids.learned.moves import Moves, predicted
from core.grids.learned.planes import PLAYER, WALL
from core.grids.learned.shelf import Shelf
from core.grids.level import STEPS, Cell, Level
from core.grids.search.relaxed import ways_on

TEST = "boxoban/unfiltered_test_000.txt"
_DOMAIN = """(define (domain sokoban)
(:predicates (at ?c) (box ?c) (clear ?c) (next ?a ?b) (line ?a ?b ?c))
(:action move :parameters (?a ?b)
 :precondition (and (at ?a) (next ?a ?b) (clear ?b)) :effect (and (not (at ?a)) (at ?b)))
(:action push :parameters (?a ?b ?c)
 :precondition (and (at ?a) (line ?a ?b ?c) (box ?b) (clear ?c))
 :effect (and (not (at ?a)) (at ?b) (not (box ?b)) (clear ?b) (box ?c) (not (clear ?c)))))"""


def levels_of(path: Path, agents: int | None = None) -> list[Level]:
    maps = [path.parent / base_name(name) for name in maps_named_in(path.read_bytes())]
    files = {each.name: each.read_bytes() for each in (path, *maps)}
    return [entry.level() for entry in read_levels(files, agents)]


def column(path: Path, name: str) -> list[int | None]:
    rows = csv.DictReader(path.read_text().splitlines())
    return [int(row[name]) if row[name] else None for row in rows]


def scenario_lengths(path: Path) -> list[float]:
    return [float(row.split()[-1]) for row in path.read_text().strip().splitlines()[1:]]


def exact_successors(
    level: Level, shelf: Shelf, rng: np.random.Generator, steps: int
) -> list[bool]:
    """Say for each state of a random walk whether the network gives just its successors.

    The network sees the whole grid here, not only the player's surroundings as in a search.
    As there, beyond the edge is wall.
    """
    moves = Moves(Board.of(level))
    states, shape = np.array(list(moves.wander(rng, steps))), (-1, *moves.board.grid.shape)
    walled = np.pad(
        moves.codes(states).reshape(shape), ((0, 0), (2, 2), (2, 2)), constant_values=WALL
    )
    guesses = predicted(shelf.expansion(level.domain), walled)[..., 2:-2, 2:-2]
    exact = []
    for state, guess in zip(states, guesses, strict=True):
        pairs = zip(guess, moves.outcomes(state).reshape(shape), strict=False)
        exact.append(
            all((one == true).all() or not ((one | true) & PLAYER).any() for one, true in pairs)
        )
    return exact


def as_graph(board: Board) -> csr_array:
    here, there, costs = zip(*ways_on(board), strict=True)
    edges = np.concatenate(here).astype(np.int32), np.concatenate(there).astype(np.int32)
    return csr_array((np.repeat(costs, list(map(len, here))), edges), (board.grid.size,) * 2)


def _problem(level: Level) -> str:
    def fact(name: str, *cells: Cell) -> str:
        return f"({name} {' '.join(f'c{row}-{column}' for row, column in cells)})"

    floor = [(row, column) for row, column in np.argwhere(~level.walls).tolist()]
    facts = [
        fact("at", *level.starts),
        *(fact("box" if c in level.boxes else "clear", c) for c in floor),
    ]
    for (row, column), (down, right) in ((c, s) for c in floor for s in list(STEPS.values())[:4]):
        line = [(row + k * down, column + k * right) for k in range(3)]
        for name, cells in (("next", line[:2]), ("line", line)):
            facts += [fact(name, *cells)] * all(map(level.is_floor, cells))
    goal = " ".join(fact("box", cell) for cell in level.goals)
    return (
        f"(define (problem level) (:domain sokoban) {fact(':objects', *floor)} "
        f"(:init {' '.join(facts)}) (:goal (and {goal})))"
    )


def fast_downward(level: Level) -> tuple[int, float, float]:
    """Return greedy hFF's expansions, its search's own seconds, and those of the whole process.

    It is under the GPL, so it is only ever run as a program.
    """
    package = importlib.util.find_spec("up_fast_downward")
    assert package and package.origin, "Install the bench extra."
    driver = Path(package.origin).parent / "downward" / "fast-downward.py"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "domain.pddl").write_text(_DOMAIN)
        Path(folder, "problem.pddl").write_text(_problem(level))
        command = [sys.executable, str(driver), "domain.pddl", "problem.pddl"]
        began = time.perf_counter()
        log = subprocess.check_output(
            [*command, "--search", "eager_greedy([ff()])"], cwd=folder, text=True
        )
    expanded, search = (
        re.findall(each, log)[-1] for each in (r"Expanded (\d+)", r"Search time: ([\d.e-]+)s")
    )
    return int(expanded), float(search), time.perf_counter() - began
