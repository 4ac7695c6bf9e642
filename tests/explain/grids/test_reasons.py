import numpy as np
import pytest

from core.budget import Budget, Status
from core.grids.board import Board
from core.grids.generators import generate
from core.grids.learned.planes import THING, scene_codes
from core.grids.learned.shelf import Shelf
from core.grids.level import Domain, Level
from core.grids.search.spaces import state_of
from core.grids.solve import solve
from explain.grids import words
from explain.grids.alternatives import alternatives
from explain.grids.insight import Viewer
from explain.grids.obstacles import obstacle_in
from explain.grids.probes import Probe
from explain.grids.records import DEAD, Picture
from tests.grids import CORNER, level

SHELF = Shelf()
ROOM = generate(Domain.SOKOBAN, (10, 10), np.random.default_rng(3), 3)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("#####\n#@#.#\n#####", "Removing the wall at (1, 2) opens a way"),
        ("######\n#$   #\n# $@ #\n#  ..#\n######", "box at row 1, column 1 can never"),
        ("#######\n#. $ $ #\n#  @   #\n#    . #\n########", "can reach only 1 goal"),
        ("########\n#.$$. @#\n#   $ .#\n########", "boxes at (1, 2) and (1, 3) block each other"),
        ("2 4\n....\n@@@.\n3\n0 0 0 1\n0 1 0 0\n1 3 1 3", "Agents 0 and 1 cannot get past"),
        ("1 4\n..@.\n2\n0 0 0 0\n0 1 0 3", "Agent 1 is walled off"),
    ],
)
def test_an_unsolvable_level_names_the_fewest_culprits(text, said):
    assert solve(level(text)).outcome.status is Status.INFEASIBLE
    assert said in words.obstacle(obstacle_in(level(text), Budget()))


def test_the_named_walls_are_the_fewest_that_open_a_way():
    """Straight across are two walls. Round the bottom there is one."""
    made = level("@##.\n-##-\n--#-")
    [wall] = obstacle_in(made, Budget()).walls
    walls = made.walls.copy()
    walls[wall] = False
    assert solve(Level.of(made, walls=walls)).outcome.solved


def test_each_other_move_is_solved():
    """After RR the player goes up. Pushing on would need a wall to give, and back costs 2 more."""
    now = level("######\n#    #\n#  @$#\n#   .#\n######")
    found = {each.letter: each for each in alternatives(now, "u", 0, None, Budget())}
    assert [found[way].length.value for way in "uld"] == [3, 5, 5]
    assert found["r"].barred == "a box with a wall behind it"
    said = words.why_this_move(list(found.values()), False, solve(now).outcome)[1]
    assert "Left takes 2 moves more." in said and "Right is blocked." in said


def test_a_fatal_push_is_explained():
    now = level("#####\n#   #\n# $ #\n# @.#\n#####")
    found = alternatives(now, "l", 0, None, Budget())
    assert "Up is a dead end. The box at row 1, column 2" in " ".join(
        words.why_this_move(found, False, solve(now).outcome)
    )


def test_an_agent_is_forced_and_the_team_plans_again():
    """Agent 0 lets 1 pass by way of the bay: 4 + 3. Waiting first makes 1 use the bay: the same."""
    now = level("2 3\n...\n@.@\n2\n0 0 0 2\n0 2 0 0")
    found = {
        e.letter: e.length and e.length.value for e in alternatives(now, "r", 0, None, Budget())
    }
    assert found == {"l": None, "u": None, "r": 7, "d": None, "w": 7}


def test_values_stand_beside_true_distances():
    shown = Viewer(made := level(CORNER), "distance", 0, None).insight(made, 0)
    assert (shown.estimate, shown.true_here, shown.truth.rows[1][1]) == (3, 5, 6)
    assert shown.values.rows[0][0] is None and not shown.masks


@pytest.mark.parametrize(("name", "masks"), [("cnn", 0), ("attention", 8), ("mac", 4)])
def test_shap_adds_up_and_masks_sum_to_one(name, masks):
    shown = Viewer(ROOM, name, 0, SHELF).insight(ROOM, 0)
    assert shown.base + sum(each.moves for each in shown.shap) == pytest.approx(
        shown.estimate, 1e-4
    )
    assert {each.cell for each in shown.shap} == set(ROOM.boxes) and len(shown.masks) == masks
    assert all(
        np.nansum(each.weights.values()) == pytest.approx(1, abs=1e-3) for each in shown.masks
    )
    wall = shown.occlusion[0]
    walls = ROOM.walls.copy()
    walls[wall.cell] = False
    opened = Level.of(ROOM, walls=walls)
    without = Viewer(opened, name, 0, SHELF).estimate(opened)
    assert shown.estimate - without == pytest.approx(wall.moves, abs=1e-2)


def test_the_deletion_test_passes_a_true_mask_and_fails_a_false_one():
    board = Board.of(ROOM)
    state = state_of(board)
    boxes = np.isin(np.arange(board.grid.size), state[1:]).astype(float)

    class CountsBoxes(Probe):
        def estimates(self, codes):
            return (codes & THING > 0).sum(axis=1).astype(float)

        def attention(self):
            return np.array([[boxes, 1 - boxes]])

    probe = CountsBoxes(None, board, scene_codes(board, state[None, 1:]), state[0])
    (true, false), _ = probe.tested_masks(np.random.default_rng(0))
    assert (true.change, true.chance, false.change, false.chance) == (3, 1 / 40, 0, 1)


def test_a_picture_keeps_gaps_and_dead_ends_and_shrinks_large_grids():
    assert Picture.of(np.array([[1, np.nan, np.inf]])).rows == [[1, None, DEAD]]
    assert Picture.of(np.arange(6.0).reshape(2, 3), most_side=2) == Picture([[4, 5]], 2)
