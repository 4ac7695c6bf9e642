"""Every method against plain searches and published optima."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grids_references import TEST, column, levels_of, scenario_lengths
from core.budget import Budget, Status
from core.grids.board import Board
from core.grids.checker import Illegal, check, replay
from core.grids.generators import generate
from core.grids.level import Domain, Level
from core.grids.records import ADMISSIBLE, Method
from core.grids.search.best_first import Search
from core.grids.search.conflicts import plan_team
from core.grids.search.engine import Steering, estimate_all
from core.grids.search.estimates import DISTANCE
from core.grids.search.retrograde import Retrograde
from core.grids.search.rules import PULLS
from core.grids.search.spaces import space_of, state_of
from core.grids.solve import prepared, solve
from tests.grids import CORNER, fewest, least_sum, level, scattered

SEEDS = st.integers(0, 10**6)


def cost(level, heuristic="auto", order="auto"):
    found = solve(level, Method(heuristic, order)).outcome
    assert found.status in (Status.OPTIMAL, Status.INFEASIBLE)
    return found.cost


def estimate(level, heuristic):
    search, value = prepared(board := Board.of(level), Method(heuristic), None), np.empty(1)
    estimate_all(search.space, search.how.guide, search.task, state_of(board)[None], value)
    return value[0]


def test_a_box_goes_round_a_corner():
    found = solve(level(CORNER)).outcome
    assert (found.moves, found.cost, found.status) == ("RRurD", 3, Status.OPTIMAL)


def test_pushes_are_made_in_an_order_that_saves_walking():
    """The box beside the player goes first, for 1 move. Then 5 steps lead behind the other."""
    assert solve(level(".$----@$.")).outcome.moves == "RlllllL"


def test_each_heuristic_on_the_corner():
    """The box is √5 from its goal and needs 3 pushes. Relaxed, the player still walks round it."""
    found = [estimate(level(CORNER), name) for name in ("euclidean", "distance", "lm-cut")]
    assert found[:2] == pytest.approx([5**0.5, 3]) and 4 <= found[2] <= 5
    assert 4 <= estimate(level(CORNER), "hff") <= 7


@settings(max_examples=150)
@given(SEEDS, st.integers(1, 3), st.integers(0, 1))
def test_pruned_pushes_and_pulls_lose_no_plan(seed, boxes, spare):
    """Half of these are made solvable, and most of the others are not."""
    made = scattered(seed, (4, 5), 1, boxes + spare, boxes, 0.1)
    if seed % 2:
        made = generate(Domain.SOKOBAN, (7, 7), np.random.default_rng(seed), boxes + spare)
        made = Level.of(made, boxes=made.boxes[:boxes])
    true = fewest(made, walk_cost=0)
    assert cost(made) == true
    if true != 0 and not spare:
        board, how = Board.of(made), Steering(DISTANCE, 1.0, 1.0, True, True)
        found = Search(board, space_of(board, PULLS), how, 64).run("", Budget())
        assert (check(made, found.moves).pushes if found.solved else None) == true


@settings(max_examples=60)
@given(SEEDS, st.sampled_from(list(Domain)), st.booleans())
def test_admissible_heuristics_never_overestimate_and_a_star_is_optimal(seed, domain, diagonal):
    if domain is Domain.SOKOBAN:
        made = generate(domain, (7, 7), np.random.default_rng(seed), 2)
    elif domain is Domain.AGENTS:
        made = scattered(seed, (3, 3), 2, 2)
    else:
        made = scattered(
            seed, (5, 6), 1, 1 if domain is Domain.MAZE else 3, 0, 0.3, 4 + 4 * diagonal
        )
    true = least_sum(made) if domain is Domain.AGENTS else fewest(made)
    for name in ADMISSIBLE:
        assert true is None or estimate(made, name) <= true + 1e-6
        assert cost(made, name) == pytest.approx(true)
    assert made.boxes or cost(made) == pytest.approx(true)
    hurried = solve(made, Method("hff", "greedy")).outcome
    assert hurried.status is (Status.INFEASIBLE if true is None else Status.FEASIBLE)
    if true is not None:
        assert solve(made, Method("lm-cut", "weighted", 1.5)).outcome.cost <= 1.5 * true + 1e-6


@settings(max_examples=15)
@given(SEEDS)
def test_lm_cut_never_overestimates_in_any_state(seed):
    board = Board.of(generate(Domain.SOKOBAN, (7, 7), np.random.default_rng(seed), 2))
    table, search = Retrograde.of(board), prepared(board, Method("lm-cut"), None)
    floor = np.flatnonzero(board.floor)
    states = [(p, a, b) for a in floor for b in floor for p in floor if a < b and p not in (a, b)]
    states, values = np.array(states, np.int32), np.empty(len(states))
    estimate_all(search.space, search.how.guide, search.task, states, values)
    true = np.array([table.values(state[1:])[state[0]] for state in states[::7]])
    assert (values[::7] <= true).all() and (values[::7] > 0).any()
    first = state_of(board)
    assert table.values(first[1:])[first[0]] == fewest(board.level)


@settings(max_examples=200)
@given(SEEDS, st.sampled_from([0.1, 0.25, 0.4]))
def test_jump_points_miss_no_shortest_path(seed, walled):
    made = scattered(seed, (9, 13), walled=walled, neighbours=8)
    assert cost(made) == pytest.approx(fewest(made))


@settings(max_examples=80)
@given(SEEDS)
def test_conflict_based_search_finds_the_least_sum_and_a_true_bound(seed):
    made = scattered(seed, (4, 4), 4, 4)
    true, (found, _) = cost(made, "distance"), plan_team(Board.of(made), Budget(iterations=60), 64)
    if found.status is Status.OPTIMAL:
        assert check(made, found.moves).length == true
    elif found.status is Status.INFEASIBLE:
        assert true is None
    elif true is not None:
        assert found.bound <= true
        assert not found.solved or check(made, found.moves).length >= true


def test_a_tour_of_many_goals_is_a_plan_without_a_proof():
    """Twenty goals in a row: from the left end they take 20 moves."""
    found = solve(level("@" + "." * 20)).outcome
    assert (found.status, found.moves) == (Status.FEASIBLE, "r" * 20)


def test_all_boxoban_test_levels_get_the_fewest_pushes(grid_data):
    known = grid_data / "boxoban/unfiltered_test_000_reference.csv"
    levels = levels_of(grid_data / TEST)
    assert list(map(cost, levels)) == column(known, "min_pushes")
    assert [cost(each, "distance") for each in levels[:10]] == column(known, "min_moves")[:10]
    assert [cost(levels[k], "lm-cut") for k in (0, 2, 3)] == [23, 21, 30]


def test_microban_gets_the_fewest_pushes(grid_data):
    known = grid_data / "xsb/microban_155_reference.csv"
    pushes = dict(zip(column(known, "level"), column(known, "min_pushes"), strict=True))
    levels = enumerate(levels_of(grid_data / "xsb/microban_155.xsb"), 1)
    found = {number: solve(each, budget=Budget(iterations=8000)).outcome for number, each in levels}
    proven = {n: each.cost for n, each in found.items() if each.status is Status.OPTIMAL}
    assert len(proven) >= 125 and all(pushes.get(n, c) == c for n, c in proven.items())


def test_scenarios_get_their_lengths(grid_data):
    for path in (grid_data / "movingai").glob("*.scen"):
        for made, length in list(zip(levels_of(path), scenario_lengths(path), strict=True))[::101]:
            assert cost(made) == pytest.approx(length, abs=1e-3)
            assert length > 150 or cost(made, "euclidean") == pytest.approx(length, abs=1e-3)


def test_small_teams_get_their_optima(grid_data):
    known = column(grid_data / "mapf-small/min_sum_of_costs.csv", "min_sum_of_costs")
    for number, least in enumerate(known, 1):
        [made] = levels_of(grid_data / f"mapf-small/test_{number}.txt")
        assert cost(made) == cost(made, "distance") == least


def test_a_large_team_gets_a_plan_and_a_bound(grid_data):
    [made] = levels_of(grid_data / "mapf/random-32-32-20-random-1.scen", 60)
    found = solve(made, budget=Budget(iterations=5)).outcome
    assert found.status is Status.FEASIBLE and found.bound <= found.cost < 1.3 * found.bound


@pytest.mark.parametrize(
    ("method", "budget", "stopped"),
    [
        (Method("euclidean", memory_mb=1), Budget(), "memory"),
        (Method("euclidean"), Budget(iterations=700), "expansions"),
        (Method("euclidean"), Budget(cancelled=lambda: True), "cancelled"),
    ],
)
def test_a_stopped_search_keeps_a_bound_and_its_best_state(method, budget, stopped):
    made = generate(Domain.SOKOBAN, (14, 14), np.random.default_rng(1), 5)
    found = solve(made, method, budget).outcome
    assert (found.status, found.stopped, found.moves) == (Status.UNKNOWN, stopped, "")
    assert found.bound > 0 and found.closest
    assert stopped != "expansions" or found.expansions == 700
    with pytest.raises(Illegal, match="left off the goals"):
        check(made, found.closest)


def test_a_search_stays_within_its_memory():
    made = generate(Domain.SOKOBAN, (14, 14), np.random.default_rng(1), 5)
    search = prepared(Board.of(made), Method("blind", memory_mb=3), None)
    assert search.run("", Budget()).stopped == "memory"
    arrays = [a for part in search.store for a in (part if isinstance(part, tuple) else [part])]
    assert 2 * 2**20 < sum(each.nbytes for each in arrays) <= 3 * 2**20


@pytest.mark.parametrize(
    ("text", "moves", "said"),
    [
        (CORNER, "l", "Move 1, from row 2, column 1, runs into a wall"),
        (CORNER, "rrr", "Move 3 pushes the box at row 2, column 4 into a wall"),
        (CORNER, "rr", "row 2, column 4 is left off the goals"),
        (CORNER, "rxr", '"x" is no move'),
        ("@$$..", "r", "into another box"),
        ("@ .", "r", "never reached"),
        ("@ .", "lrrr", "runs into a wall"),
        ("1 3\n...\n2\n0 0 0 2\n0 2 0 0", "rr,ll", "meet at row 0, column 1 at time 1"),
        ("1 2\n..\n2\n0 0 0 1\n0 1 0 0", "r,l", "swap"),
        ("1 3\n...\n2\n0 0 0 2\n0 1 0 1", "wrr,", "meet at row 0, column 1 at time 2"),
        ("1 3\n...\n2\n0 0 0 1\n0 2 0 2", ",", "does not end at row 0, column 1"),
    ],
)
def test_the_checker_names_the_fault(text, moves, said):
    with pytest.raises(Illegal, match=said):
        check(level(text), moves)


def test_an_agent_whose_moves_have_ended_stays_put():
    moments = replay(level("1 4\n....\n2\n0 0 0 0\n0 1 0 3"), ",rr")
    assert [now.starts for now in moments] == [((0, 0), (0, column)) for column in (1, 2, 3)]


def test_a_diagonal_may_not_cut_a_corner():
    assert check(level("@-\n-.", neighbours=8), "3").length == pytest.approx(2**0.5)
    with pytest.raises(Illegal, match="cuts a corner"):
        check(level("@#\n-.", neighbours=8), "3")
