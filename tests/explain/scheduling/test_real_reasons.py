"""Reasons on projects with all kinds of rule. Each claim is tried against the checker."""

from itertools import combinations, count

import pytest

from core.budget import Budget, Status
from core.scheduling.changes import Edits, as_planned_until, asked, differences, edited
from core.scheduling.checker import violations
from core.scheduling.conflict import find_conflict
from core.scheduling.replan import replan
from core.scheduling.rules import Rule, eased, rules_of, suspects
from core.scheduling.solve import solve
from core.scheduling.writer import with_plan
from explain.scheduling import conflict_words, cost_words, staffing, task_words, words
from explain.scheduling.chain import Reason, driving_chain, hold_on
from explain.scheduling.compare import difference, moved_tasks
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import reasons_for
from explain.scheduling.slack import _Sweep
from explain.scheduling.what_if import resource_costs
from tests.core.scheduling.test_real_plans import CASES, WELDERS
from tests.real_plans import drawn, tables

CRANE = "[resources]\nname,capacity\ncrane,1\n"


def solved(project):
    return solve(project, Budget(iterations=3000), method="search")


def plan_for(case):
    project = tables(*list(CASES.values())[case][:2])
    return Plan.of(project, solved(project))


def could_start(plan, task, start):
    """Try the task at another time with any crew, and all else as it is."""
    starts = [start if i == task else time for i, time in enumerate(plan.starts.tolist())]
    for crew in combinations(range(len(plan.project.workers)), len(plan.crews[task])):
        crews = [crew if i == task else own for i, own in enumerate(plan.crews)]
        if not violations(plan.project, starts, plan.choices, crews):
            return True
    return False


@pytest.mark.parametrize("seed", range(100))
def test_chains_add_up_and_what_holds_a_task_really_does(seed):
    projects = map(drawn, count(1000 * seed))
    project, result = next((each, found) for each in projects if (found := solved(each)).starts)
    plan = Plan.of(project, result)
    for task, start in enumerate(result.starts):
        chain, hold = driving_chain(plan, task), hold_on(plan, task)
        assert sum(each.offset for each in chain) == start
        sooner = [t for t in range(0, start, project.tick) if could_start(plan, task, t)]
        assert (hold.reason is Reason.CHOICE) == bool(sooner)
        assert hold.earliest == min(sooner, default=start)
        assert all(task_words.why(plan, each) and task_words.held_by(plan, each) for each in chain)
        assert task_words.slack(plan, reasons_for(plan, task))
        assert len(staffing.mode_options(plan, task)) in (0, len(project.modes[task]))
    sweep = _Sweep(plan)
    while sweep.run():
        pass
    assert violations(project, sweep.latest[0], result.modes, result.crews) == []
    assert project.makespan(sweep.latest[0], result.modes) == result.makespan


@pytest.mark.parametrize(
    ("case", "task", "reason", "sentence"),
    [
        (0, 2, "lag", "so that it finishes 3 periods after its predecessor task A finishes."),
        (1, 0, "lag", "because task Finish starts at most 1 period after it finishes."),
        (3, 0, "calendar", "when A is back from an absence."),
        (4, 1, "precedence", "when its predecessor task Both finishes."),
        (5, 0, "resource", "when the capacity of crane rises."),
        (6, 1, "resource", "when task R starts and tips tilt back."),
        (7, 1, "release", "where it is pinned."),
        (9, 2, "calendar", "on Mon 8 Mar 2027 08:00, after a break in its calendar Office."),
        (10, 0, "release", "resumes at period 3, the status date"),
        (10, 2, "choice", "as planned before, but nothing forces that"),
    ],
)
def test_a_chain_names_its_cause(case, task, reason, sentence):
    plan = plan_for(case)
    assert (hold := hold_on(plan, task)).reason == reason
    assert sentence in task_words.why(plan, hold)


def test_a_wait_for_a_skill_names_the_worker_and_their_task():
    project = tables("id,duration,skills,deadline\nX,2,paint,5\nY,1,paint,\n", WELDERS)
    plan = Plan(project, [3, 5], crews=[(0,), (0,)])
    assert task_words.held_by(plan, hold_on(plan, 1)) == "A (paint), busy with task X"


def test_the_other_modes_and_workers_say_why_not():
    verdicts = [each.verdict for each in staffing.mode_options(plan_for(2), 0)]
    assert verdicts == ["chosen", "takes 1 more of cash, and the plan leaves 0"]
    others = [(each.name, each.verdict) for each in staffing.worker_options(plan_for(3), 1)]
    assert others == [("B", "chosen"), ("A", "busy with task Seam")]


def test_one_more_worker_is_solved_and_the_shares_add_up():
    """A alone paints 2 × 4 from time 3, to 11. One like A, never away, brings that to 7."""
    project = tables("id,duration,skills\nX,4,paint\nY,4,paint\n", WELDERS)
    costs = resource_costs(project, result := solved(project), placements=100_000)
    assert (result.makespan, costs.critical_path, costs.shares[0].ticks) == (11, 4, 7)
    [table] = cost_words.tables(Plan.of(project, result), costs)
    assert table["One more worker like"][0] == "A"
    assert table["Saves"][0].startswith("4 periods")


def test_the_bound_names_who_is_short():
    project = tables("id,duration,skills\nX,4,paint\nY,4,paint\nZ,1,weld\n", WELDERS)
    plan = Plan.of(project, solved(project))
    assert words.bottleneck(plan) == ["The work that only A can do needs 11 periods."]


def test_the_dates_in_the_file_are_checked_and_compared():
    project = tables("id,duration,resources,start\nA,3,crane,0\nB,3,crane,1\n", CRANE)
    summary, [broken] = words.file_dates(Plan.of(project, solved(project)))
    assert "end 2 periods sooner and break 1 rule" in summary
    assert "crane has a capacity of 1" in broken


def test_a_conflict_names_only_the_rules_that_clash_and_the_least_repairs():
    """Both lifts need the crane for 3 and are due by 5, which takes 6. C has no part in that."""
    tasks = (
        "id,duration,resources,deadline,predecessors\nA,3,crane,5,\nB,3,crane,5,\nC,2,crane,,A\n"
    )
    project = tables(tasks, CRANE)
    found = conflict_words.conflict_data(project, None, find_conflict(project, None, Budget(600)))
    assert found["minimal"]
    assert found["rules"] == [
        "crane has a capacity of 1.",
        "Task A, of 3 periods, needs crane[1].",
        "Task B, of 3 periods, needs crane[1].",
        "Task A, of 3 periods, must finish by period 5.",
        "Task B, of 3 periods, must finish by period 5.",
    ]
    assert found["repairs"][1:3] == [
        "Move the deadline of task B by 1 period, to period 6. Any less is proven too little.",
        "Raise crane by 1. Any less is proven too little.",
    ]


def test_two_separate_conflicts_are_repaired_together():
    project = tables("id,duration,deadline\nA,3,2\nB,5,1\n")
    [repair] = find_conflict(project, None, Budget(600)).repairs
    assert [(each.rule, each.amount) for each in repair] == [
        (Rule("deadline", 0), 1),
        (Rule("deadline", 1), 4),
    ]


def test_without_time_a_conflict_claims_nothing():
    project = tables("id,duration,deadline\nA,3,2\nB,5,9\n")
    conflict = find_conflict(project, None, Budget(1e-9))
    assert (conflict.minimal, conflict.repairs) == (False, ())
    assert "not found in time" in conflict_words.summary(conflict)


@pytest.mark.parametrize("seed", range(12))
def test_a_minimal_conflict_is_one_and_its_repairs_work(seed):
    def works(changes):
        project, _ = eased(original, None, changes)
        return solve(project, Budget(iterations=10**7), objective="end", any_plan=True).answered

    projects = (drawn(each, most_tasks=4) for each in count(1000 * seed))
    original = next(
        p for p in projects if solve(p, Budget(iterations=10**7)).status is Status.INFEASIBLE
    )
    conflict = find_conflict(original, None, Budget(600))
    others = dict.fromkeys(set(rules_of(original, None)) - set(conflict.rules))
    assert conflict.minimal and not works(others)
    assert all(works(others | {rule: None}) for rule in conflict.rules)
    assert all(works({each.rule: each.amount for each in one}) for one in conflict.repairs)
    assert conflict_words.conflict_data(original, None, conflict)["repairs"]


def lifts():
    """B, then A beside C, takes 7. D has room to spare, and is planned at 2."""
    tasks = (
        "id,duration,resources,predecessors,start\nA,3,crane,,4\nB,4,crane,,0\nC,2,,B,4\nD,1,,,2\n"
    )
    project = tables(tasks, CRANE)
    return project, Plan(project, [4, 0, 4, 2])


@pytest.mark.parametrize("wish", [{"at": "0"}, {"before": "B"}])
def test_why_not_is_solved_and_moves_no_more_than_it_must(wish):
    project, before = lifts()
    changed, _ = asked(project, "A", **wish)
    after = Plan.of(changed, replan(changed, Budget(iterations=5000)))
    assert sorted(moved_tasks(before, after)) == ["A", "B", "C"]
    assert difference(before, after).startswith("The second plan is 2 periods longer")


def test_a_wish_against_the_links_is_impossible():
    changed, _ = asked(lifts()[0], "C", before="B")
    assert replan(changed, Budget(iterations=10**6)).status is Status.INFEASIBLE


def test_a_mode_or_a_worker_can_be_forced():
    for case, task, wish, makespan in (
        (2, "A", {"mode": "fast"}, 10),
        (3, "Tack", {"worker": "A"}, 10),
    ):
        changed, _ = asked(plan_for(case).project, task, **wish)
        assert solved(changed).makespan == makespan


def test_edits_are_named_and_solved():
    project, _ = lifts()
    changed = edited(project, Edits(["C.duration=1", "D.pinned=3"], ["crane=2"]))
    assert differences(project, changed) == [
        "task C has duration 1",
        "task D has pinned 3",
        "crane has capacity 2",
    ]
    assert replan(changed, Budget(iterations=5000)).makespan == 5


def test_moving_the_status_date_on_changes_nothing_else():
    plan = plan_for(9)
    project = with_plan(plan.project, solved(plan.project).schedule)
    later = as_planned_until(project, 3 * 480)
    assert [(t.finished, t.remaining) for t in later.tasks[:2]] == [(None, 480), (960, None)]
    assert solved(later).makespan == plan.makespan


def test_a_date_that_links_miss_is_traced_to_its_chain():
    tasks = "id,duration,predecessors,deadline\nA,5,,\nB,1,,\nC,1,A;B,4\nD,1,C,\n"
    project = tables(tasks)
    assert suspects(project) & set(rules_of(project, None)) == {Rule("lag", 0), Rule("deadline", 2)}


def test_work_in_shifts_is_told_in_hours():
    shifts = "[calendars]\ncalendar,days,hours\nEarly,Mon-Fri,6-14\nLate,Mon-Fri,14-22\n"
    project = tables("id,duration_h,calendar\nA,16,Early\nB,8,Late\n", shifts, start="2027-03-01")
    assert "Tue 2 Mar 2027 14:00, after 24 hours" in words.headline(project, solved(project))
