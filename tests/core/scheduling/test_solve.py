import csv
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.budget import Budget, Status
from core.scheduling.bounds import lower_bound
from core.scheduling.checker import violations
from core.scheduling.exact import cpsat
from core.scheduling.exact.neighbourhoods import Scene, shifted_window
from core.scheduling.generator import random_project
from core.scheduling.readers import files_at, read_project
from core.scheduling.result import Goal, Schedule
from core.scheduling.search.builders import PlainBuilder
from core.scheduling.search.packed import BYTE_GRID, STEPS, WORD_GRID, pack
from core.scheduling.solve import METHODS, assess, solve
from tests.projects import lifts, project, projects, serial_starts, shortest_makespan


@pytest.mark.parametrize("method", METHODS)
def test_one_crane_puts_lifts_in_sequence(method):
    result = solve(lifts(), Budget(iterations=50), method=method)
    assert (result.starts, result.makespan, result.status) == ((4, 0, 4), 7, Status.OPTIMAL)


@pytest.mark.parametrize("method", METHODS)
@given(plan=projects())
@settings(max_examples=60)
def test_every_plan_passes_the_checker(method, plan):
    if method not in ("cpsat", "lns", "gnn-cpsat") or cpsat.fits(plan, plan.horizon):
        result = solve(plan, Budget(iterations=2000), method=method)
        assert violations(plan, result.starts) == []
        assert result.lower_bound <= result.makespan == plan.makespan(result.starts)
        assert result.makespan <= result.rule_makespan


@given(projects(), st.randoms(use_true_random=False))
@settings(max_examples=300)
def test_the_compiled_decoder_agrees_with_plain_python(plan, random):
    depth = {}
    for i in plan.order:
        depth[i] = max([0, *(depth[k] for k in plan.predecessors[i])]) + random.randint(1, 9)
    order = np.array(sorted(depth, key=depth.get))
    assert list(PlainBuilder(plan).built(order).starts) == serial_starts(plan, order.tolist())


@pytest.mark.parametrize(
    ("capacity", "duration", "kind"),
    [(255, 64, BYTE_GRID), (256, 64, WORD_GRID), (65_536, 64, STEPS), (255, 65, STEPS)],
)
def test_nothing_overflows_at_the_edge_of_a_profile(capacity, duration, kind):
    """A and B are one unit too large to run together."""
    plan = project(("A", duration, "", {"r": capacity}), ("B", 1, "", {"r": 1}), r=capacity)
    assert pack(plan).profile == kind
    assert solve(plan, Budget(iterations=50)).makespan == duration + 1


@pytest.mark.parametrize("method", ["auto", "cpsat"])
@given(plan=projects(most_tasks=6, huge=False))
@settings(max_examples=30)
def test_small_projects_are_solved_and_proven_as_brute_force_finds(method, plan):
    result = solve(plan, Budget(iterations=10**7), method=method)
    assert result.makespan == result.lower_bound == shortest_makespan(plan)
    assert result.status is Status.OPTIMAL


@given(projects(most_tasks=6))
def test_the_search_alone_finds_the_optimum_and_the_bound_is_true(plan):
    result = solve(plan, Budget(iterations=3000), method="search")
    assert lower_bound(plan) <= shortest_makespan(plan) == result.makespan


def test_the_bound_counts_work_that_cannot_overlap():
    """No two of the three fit together: 1 day of preparation, then 3 × 4."""
    work = [(name, 4, "P", {"crew": 3}) for name in "ABC"]
    assert lower_bound(project(("P", 1, "", {}), *work, crew=5)) == 13


def test_the_search_stops_at_the_bound():
    assert solve(lifts(), Budget(iterations=10**12)).schedules == 1


@pytest.mark.parametrize("method", ["auto", "search", "cpsat"])
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cannot limit the cores here")
def test_iterations_and_a_seed_repeat_exactly_on_any_number_of_cores(method):
    plan, allowed = random_project(50, 4, seed=3), os.sched_getaffinity(0)
    first = solve(plan, Budget(iterations=400_000), 5, method)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        second = solve(plan, Budget(iterations=400_000), 5, method)
    finally:
        os.sched_setaffinity(0, allowed)
    assert (first.starts, first.lower_bound) == (second.starts, second.lower_bound)
    assert first.makespan < first.rule_makespan


@pytest.mark.parametrize(("deadline", "status"), [(6, Status.INFEASIBLE), (7, Status.OPTIMAL)])
def test_a_deadline_is_met_or_proven_impossible(deadline, status):
    assert solve(lifts(), Budget(iterations=100), deadline=deadline).status is status


def test_a_missed_deadline_without_a_proof_is_unknown():
    plan = random_project(60, 4, seed=1)
    result = solve(plan, Budget(iterations=1), method="rule", deadline=lower_bound(plan))
    assert result.status is Status.UNKNOWN


@pytest.mark.parametrize("method", ["auto", "cpsat"])
def test_the_first_plan_is_reported_and_a_cancel_keeps_the_best(method):
    seen = []
    budget = Budget(seconds=3600, cancelled=lambda: len(seen) >= 2)
    result = solve(random_project(200, 4, seed=1), budget, method=method, report=seen.append)
    assert result.makespan <= seen[1].makespan < seen[0].makespan == result.rule_makespan


def test_a_window_shortens_a_plan_without_touching_its_start():
    """After P, A runs before B. Swapping them saves 2 days."""
    rows = [("A", 3, "P", {"crane": 1}), ("B", 4, "P", {"crane": 1}), ("C", 2, "B", {})]
    plan = project(("P", 1, "", {}), *rows, crane=1)
    widest = cpsat.whole(plan, Goal(plan), 0, 9, 9)
    scene = Scene(plan, Schedule((0, 1, 4, 8)), widest, np.random.default_rng(0))
    starts = cpsat.Solver(0).answer(plan, shifted_window(scene, 3), seconds=60).plan.starts
    assert (starts[0], plan.makespan(starts), violations(plan, starts)) == (0, 8, [])


def test_an_own_plan_is_checked():
    assert assess(lifts(), Schedule((0, 3, 7))).status is Status.FEASIBLE
    broken = assess(lifts(), Schedule((0, 0, 4)))
    assert broken.status is Status.INFEASIBLE
    assert "crane" in broken.broken[0]


@pytest.mark.parametrize("folder", ["psplib/j30", "psplib/j120", "rg300", "large/mplib1_set3"])
def test_plans_and_bounds_agree_with_the_published_ones(data, folder):
    with (data / folder / "best_known.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows[:: len(rows) // 8]:
        plan = read_project(files_at(data / folder / row["instance"]))
        result = solve(plan, Budget(iterations=3_000_000 // len(plan.tasks)))
        assert result.lower_bound <= int(row["upper_bound"])
        assert int(row["lower_bound"] or 0) <= result.makespan <= 1.06 * int(row["upper_bound"])
