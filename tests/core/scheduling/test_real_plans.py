"""The solvers on projects with modes, skills, lags, calendars, dates and progress."""

import csv

import pytest

from core.budget import Budget, Status
from core.scheduling.bounds import lower_bound
from core.scheduling.checker import violations
from core.scheduling.generator import random_project
from core.scheduling.readers import files_at, read_project
from core.scheduling.result import Goal
from core.scheduling.solve import solve
from tests.real_plans import drawn, every_plan, tables

SOLVERS = "auto", "search", "lns", "cpsat"
WEEK = "[calendars]\ncalendar,days,hours\nOffice,Mon-Fri,08:00-16:00\nSite,Mon-Sun,08:00-16:00\n"
FRIDAY = "[project]\nsetting,value\nstart,2027-03-05 08:00\n"
WELDERS = "[workers]\nworker,skills,absent\nA,weld:2;paint,0..3\nB,weld,\n"

# Each case gives its tables, and then the starts of the one best plan, in the file's unit.
CASES = {
    "each link type ties its own ends": (
        "id,duration,predecessors\nA,4,\nB,2,ASS+1\nC,2,AFF+3\nD,2,ASF+5\nE,5,AFS-2\n",
        "",
        [0, 1, 5, 3, 2],
    ),
    "a maximum lag drags its predecessor along": (
        "id,duration,predecessors,release\nPour,2,,\nFinish,1,PourFS+0..1,9\n",
        "",
        [6, 9],
    ),
    "the stock pays for one fast mode, and the longer task gets it": (
        "id,mode,duration,predecessors,resources\nA,slow,4,,\nA,fast,3,,cash\n"
        "B,slow,9,,\nB,fast,2,,cash\nC,,1,A;B,\n",
        "[resources]\nname,capacity,kind\ncash,1,consumable\n",
        [0, 0, 4],
    ),
    "only A has level 2, and is away until 3": (
        "id,duration,skills\nSeam,2,weld:2\nTack,5,weld\n",
        WELDERS,
        [3, 0],
    ),
    "one worker fills one place, but may hold two skills among the crew": (
        "id,duration,skills,predecessors\nBoth,1,anyone;with weld;with paint,\n"
        "Two,1,weld;paint,Both\n",
        WELDERS,
        [3, 4],
    ),
    "work waits for the capacity to return": (
        "id,duration,resources\nLift,3,crane\n",
        "[resources]\nname,capacity,from\ncrane,1,\ncrane,0,2\ncrane,1,6\n",
        [6],
    ),
    "the second left engine waits until the right one is off": (
        "id,duration,resources,release,predecessors\nL1,1,tilt[5],,\nL2,2,tilt[5],,L1\nR,1,tilt[-5],4,\n",
        "[resources]\nname,capacity,kind\ntilt,5,balance\n",
        [0, 4, 4],
    ),
    "a pinned task goes first, though that is longer": (
        "id,duration,resources,pinned\nA,3,crane,\nB,1,crane,2\n",
        "[resources]\nname,capacity\ncrane,1\n",
        [3, 2],
    ),
    "the task of higher priority meets its due date": (
        "id,duration,resources,due,priority\nA,3,crane,3,1\nB,3,crane,3,5\n",
        "[resources]\nname,capacity\ncrane,1\n",
        [3, 0],
    ),
    "office work pauses over the weekend, and site work does not": (
        "id,duration_days,predecessors,calendar\nDraw,2,,Office\nDig,2,,Site\n"
        "Order,1,Dig,Office\nBuild,1,Draw,Site\n",
        WEEK + FRIDAY,
        [0, 0, 3, 4],
    ),
    "after a delay, only what must move does": (
        "id,duration,predecessors,start,actual_start,remaining\nA,4,,0,0,3\nB,2,A,4,,\nC,1,,9,,\n",
        "[project]\nsetting,value\nstatus date,3\n",
        [3, 6, 9],
    ),
}


@pytest.mark.parametrize("method", SOLVERS)
@pytest.mark.parametrize("case", CASES)
def test_a_rule_shapes_the_plan(case, method):
    tasks, setup, starts = CASES[case]
    project = tables(tasks, setup)
    result = solve(
        project, Budget(iterations=200_000 if method != "search" else 2000), method=method
    )
    assert [project.time.number(start) for start in result.starts] == starts


@pytest.mark.parametrize("seed", range(120))
def test_the_search_and_cpsat_agree(seed):
    """Each result passes the checker before it is returned. They share no code but that."""
    project = drawn(seed)
    exact = solve(project, Budget(iterations=10**7), method="cpsat")
    searched = solve(project, Budget(iterations=1500), method="search")
    assert not (searched.starts and exact.status is Status.INFEASIBLE)
    assert not (exact.starts and searched.status is Status.INFEASIBLE)
    if searched.starts and exact.status is Status.OPTIMAL:
        assert Goal(project).cost(searched.schedule) >= Goal(project).cost(exact.schedule)
        assert lower_bound(project) <= exact.makespan


@pytest.mark.parametrize("seed", range(40))
def test_no_plan_that_the_checker_passes_beats_a_proof(seed):
    project = drawn(seed, most_tasks=3)
    result, goal = solve(project, Budget(iterations=10**7)), Goal(project)
    plans = list(every_plan(project, 9))
    assert result.status in (Status.OPTIMAL, Status.INFEASIBLE)
    assert bool(result.starts) >= bool(plans)
    assert all(goal.cost(plan) >= goal.cost(result.schedule) for plan in plans)


def test_the_neighbourhood_search_improves_on_the_rule_and_repeats():
    project = random_project(200, 2, seed=2, modes=2, workers=8)
    first, second = (solve(project, Budget(iterations=80_000), method="lns") for _ in range(2))
    assert first.schedule == second.schedule
    assert first.makespan < first.rule_makespan


def test_a_long_horizon_costs_nothing():
    project = tables("id,duration,skills\nA,1e12,weld\nB,7,weld:2\nC,3e12,weld\n", WELDERS)
    assert solve(project, Budget(iterations=500)).makespan == 3 * 10**12


def test_the_bound_counts_the_hours_that_workers_are_there():
    """B gives 3 hours until A is back. The other 9 of the 12 take both of them 4.5 more."""
    tasks = "id,duration,skills\n" + "".join(f"T{k},1,weld\n" for k in range(12))
    assert lower_bound(tables(tasks, WELDERS)) == 8


@pytest.mark.parametrize(
    ("case", "starts", "modes", "crews", "rule", "words"),
    [
        (0, [0, 0, 5, 3, 2], (), (), "predecessors_first", "at least 1 period after the start"),
        (1, [5, 9], (), (), "predecessors_first", "at most 1 period after the finish"),
        (2, [0, 0, 4], (1, 1, 0), (), "within_stock", "use up 2 of cash, but there are only 1"),
        (3, [3, 5], (), ((1,), (0,)), "skilled_crew", "is B, but it needs 1 × weld at level 2"),
        (3, [2, 0], (), ((0,), (1,)), "present_for_work", "A is away"),
        (3, [3, 4], (), ((0,), (0,)), "one_task_at_a_time", "A works on both"),
        (4, [3, 4], (), ((0,), (0,)), "skilled_crew", "needs 1 × weld, 1 × paint"),
        (5, [0], (), (), "within_capacity", "At period 2, crane has a capacity of 0"),
        (6, [0, 1, 4], (), (), "in_balance", "tips to 10, but its limit is ±5"),
        (7, [0, 3], (), (), "as_pinned", "pinned to period 2"),
        (9, [0, 0, 960, 1920], (), (), "in_working_time", "Sun 7 Mar 2027 08:00"),
        (10, [2, 6, 9], (), (), "not_before_release", "may not start before period 3"),
    ],
)
def test_the_checker_names_the_one_broken_rule(case, starts, modes, crews, rule, words):
    [found] = violations(tables(*list(CASES.values())[case][:2]), starts, modes, crews)
    assert found.rule == rule
    assert words in found.message


@pytest.mark.parametrize(
    "folder",
    [
        "large/aircraft_b737",
        "multimode/mmlib50",
        "multimode/psplib_j30",
        "multiskill/imopse_d36",
        "multiskill/mspsp_set1a",
        "timelags/j30",
    ],
)
def test_plans_bounds_and_verdicts_agree_with_the_published_ones(data, folder):
    with (data / folder / "best_known.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows[:: len(rows) // 8]:
        project = read_project(files_at(data / folder / row["instance"]))
        result = solve(project, Budget(iterations=1_000_000 // len(project.tasks)))
        if row["status"] == "infeasible":
            assert not result.starts
        else:
            best = int(row["upper_bound"] or result.makespan)
            assert result.lower_bound <= best
            assert int(row["lower_bound"] or 0) <= result.makespan <= 1.1 * best


def test_the_whole_boeing_is_solved_and_proven(data):
    project = read_project(files_at(data / "large/aircraft_b737/B737NG600-1454.json"))
    result = solve(project, Budget(iterations=20_000), method="search")
    assert (result.makespan, result.status) == (973, Status.OPTIMAL)


def test_a_worker_of_another_shift_is_away_in_one_span():
    """Otherwise each task would look through every day of a hundred years."""
    shifts = "[calendars]\ncalendar,days,hours\nEarly,Mon-Fri,6-14\nLate,Mon-Fri,14-22\n"
    workers = "[workers]\nworker,skills,shift\nA,weld,Early\nB,weld,Late\n"
    project = tables("id,duration_h,skills\nSeam,12,weld\n", shifts + workers + FRIDAY)
    assert [len(project.away(worker, 0)) for worker in (0, 1)] == [0, 1]
