"""Executions that can be followed on paper, and drawn ones against the checker."""

from dataclasses import replace

import numpy as np
import pytest

from core.scheduling.execution.carrying import carry_out
from core.scheduling.execution.contest import Contest
from core.scheduling.execution.floor import DURATION
from core.scheduling.execution.records import Uncertainty
from core.scheduling.execution.replay import audit, replay
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.state import NOW
from core.scheduling.execution.trials import Scenarios
from core.scheduling.generator import random_project
from core.scheduling.parts import Outage
from explain.scheduling.decisions import Story
from tests.projects import lifts, project
from tests.real_plans import tables
from tests.shops import executed, shop_of, solved, troubled


def late_lift():
    return project(
        ("P", 1, "", {}),
        ("B", 4, "P", {"crane": 1}),
        ("C", 9, "B", {}),
        ("A", 5, "", {"crane": 1}),
        crane=1,
    )


def test_the_fixed_order_keeps_the_crane_for_a_late_task_and_the_rule_does_not():
    """The plan lifts B, after P, before A. If P takes 3 and not 1, A waits until 7 for its turn."""
    shop = shop_of(late_lift(), 0.3)
    assert executed(shop, shop.fixed_order, 3, 4, 9, 5)[0] == [0, 3, 7, 7]
    assert executed(shop, shop.rule, 3, 4, 9, 5)[0] == [0, 5, 9, 0]


def test_the_fixed_order_does_not_tie_tasks_that_share_nothing():
    work = project(("A", 2, "", {}), ("B", 2, "A", {}), ("C", 3, "", {}), ("D", 1, "C", {}))
    shop = shop_of(work, 0.3)
    assert executed(shop, shop.fixed_order, 9, 2, 3, 1)[0] == [0, 9, 0, 3]


def test_durations_are_not_rounded():
    shop = shop_of(lifts(), 0.3)
    assert executed(shop, shop.rule, 3.1416, 2.7183, 1)[1] == pytest.approx(
        [5.8599, 2.7183, 3.7183]
    )


@pytest.mark.parametrize(
    ("link", "first", "start", "finish"),
    [
        ("1FS-2", 10, 8, 13),
        ("1FS-2", 14, 8, 17),  # it starts as planned, and ends as if it had started at 12
        ("1FS-2", 6, 6, 11),  # nobody knew at 4 that the first would end at 6
        ("1FF+1", 10, 6, 11),
        ("1FF+1", 14, 6, 15),
        ("1SS+3", 14, 3, 8),
    ],
)
def test_a_link_that_looks_ahead_uses_only_what_is_known(link, first, start, finish):
    shop = shop_of(tables(f"id,duration,predecessors\n1,10,\n2,5,{link}\n"), 0.3)
    starts, finishes = executed(shop, shop.fixed_order, first, 5)
    assert (starts[1], finishes[1]) == (start, finish)


def test_work_that_overruns_waits_for_its_crew_to_come_back():
    """Planned for 4 of the 5 days before the absence, it takes 6: the last comes after day 9."""
    work = tables("id,duration,skills\n1,4,weld\n", "worker,skills,absent\nW,weld,5..9\n")
    shop = shop_of(work, 0.3)
    assert executed(shop, shop.rule, 6)[1] == [10]


def test_the_rule_takes_another_mode_when_the_planned_crew_is_busy():
    tasks = "id,duration,predecessors,skills,mode\nA,2,,x,\nP,2,,,\nB,3,P,x,1\nB,3,,y,2\n"
    work = tables(tasks, "worker,skills\nX,x\nY,y\n")
    plan = replace(solved(work).schedule, starts=(0, 0, 2), modes=(0, 0, 0), crews=((0,), (), (0,)))
    shop = Shop.of(work, plan, Uncertainty(0.3))
    assert executed(shop, shop.fixed_order, 7, 2, 3, 3)[0][2] == 7
    assert executed(shop, shop.rule, 7, 2, 3, 3)[0][2] == 2


def test_an_outage_stops_work_for_its_length():
    """Up for 10 days and down for 2 on average, 100 days of work take 120."""
    work = project(("A", 100, "", {"crane": 1}), crane=1)
    work = replace(work, resources=(replace(work.resources[0], outage=Outage(10, 2)),))
    contest, rng = Contest(shop := shop_of(work, 0), 3, 0), np.random.default_rng(0)
    ends = shop.tally(shop.rule, shop.durations.drawn(4000, rng), rng).ends[:, 1] / shop.fine
    assert ends.mean() == pytest.approx(120, abs=0.5)
    one = replay(contest, "rule", 1)
    assert one.finishes[0] == pytest.approx(100 + sum(s.ends - s.begins for s in one.stops))


@pytest.mark.parametrize("seed", range(0, 400, 2))
def test_on_planned_durations_the_fixed_order_is_no_later_than_the_plan(seed):
    work = troubled(seed)
    if (result := solved(work)).answered:
        shop = Shop.of(work, result.schedule, Uncertainty(0))
        lengths = shop.floor.ways[:, DURATION] / shop.project.time.steps_per_unit
        assert (
            max(executed(shop, shop.fixed_order, *lengths)[1])
            <= work.time.number(result.makespan) + 1e-6
        )


@pytest.mark.parametrize("seed", range(160))
def test_every_policy_keeps_the_rules_and_can_say_why(seed):
    work = troubled(seed)
    if not (result := solved(work)).answered:
        return
    contest = Contest(Shop.of(work, result.schedule, Uncertainty(0.6, 0.3)), 1, seed, effort=0.004)
    *_, comparison = contest.compared(names := ["fixed_order", "rule", "resolve", "hindsight"])
    for name in names:
        story = Story(work, found := replay(contest, name, 0))  # which audits it
        assert max(found.finishes) == comparison.outcomes[name].makespans[0]
        assert max(found.finishes) >= comparison.outcomes["perfect"].makespans[0]
        for decision in found.decisions:
            assert " because " in story.reason(decision)
            assert all(
                story.why_not(decision, task).endswith(".") for task in range(len(work.tasks))
            )


def test_the_audit_finds_an_overload():
    contest = Contest(shop := shop_of(lifts(), 0.3), 1, 0)
    state, _ = contest.carried_out("rule", 0)
    assert audit(shop, state) == []
    state.tasks[0, :2] = 0
    assert [each.rule for each in audit(shop, state)] == ["within_capacity"]


@pytest.mark.parametrize(
    "name", ["rule", "tuned", "resolve", "network", "hindsight", "hindsight_network"]
)
def test_no_policy_sees_a_duration_before_the_task_ends(name):
    """Two worlds agree on all that has ended by some moment. Until then, so do the decisions."""
    contest = Contest(
        shop := shop_of(random_project(14, 2, seed=5), 0.5, correlation=0.5), 1, 0, 0.02
    )

    def seen(world):
        log = []

        def watch(situation, listed, moves, verdict):
            figures = {move: ends.tolist() for move, ends in verdict.ends.items()}
            log.append(
                (
                    situation.now,
                    verdict.move,
                    listed.tolist(),
                    figures,
                    situation.state.cells.tolist(),
                )
            )

        return carry_out(shop, contest.policy(name), world, np.random.default_rng(1), watch)[0], log

    state, first = seen(world := contest.world(0))
    moment = first[len(first) // 2][0]
    longer = np.where(state.tasks[1] > moment, 3 * world.durations, world.durations)
    other, second = seen(Scenarios(longer, world.seeds + 1))
    assert [e for e in first if e[0] <= moment] == [e for e in second if e[0] <= moment]
    assert other.clock[NOW] > state.clock[NOW]


def test_hindsight_waits_where_waiting_pays_and_beats_the_rule():
    """Starting A at once blocks the crane for 5 days, just before B and its long tail need it."""
    contest = Contest(shop_of(work := late_lift(), 0.3), 6, 0, effort=0.01)
    *_, comparison = contest.compared(["rule", "hindsight"])
    ends = {name: np.array(each.makespans) for name, each in comparison.outcomes.items()}
    assert (ends["hindsight"] == ends["perfect"]).all() and (
        ends["rule"] > ends["perfect"] + 2
    ).all()
    assert comparison.proven == 6
    story = Story(work, found := replay(contest, "hindsight", 0))
    wait = next(each for each in found.decisions if each.task is None)
    assert [each.task for each in wait.candidates] == [None, 3]
    assert wait.candidates[1].loss == pytest.approx(4, abs=0.7)
    assert "task A must let task B go first" in story.reason(wait)


def test_the_rules_reason_is_the_latest_start():
    """B has C behind it, so its latest start is day 0 and A's is day 3."""
    story = Story(lifts(), found := replay(Contest(shop_of(lifts(), 0.3), 1, 0), "rule", 0))
    first = story.decision_on(1)
    assert story.reason(first).startswith("Task B starts because its latest start is 3 days before")
    assert first.candidates[1].loss == pytest.approx(2, abs=0.3)
    assert story.why_not(first, 2) == "Task C still waits for task B."
    assert len(found.decisions) == 3
    assert "takes nothing that another task could need" in story.reason(story.decision_on(2))


def test_hindsight_stands_in_where_the_network_does_not_apply():
    contest = Contest(
        shop_of(tables("id,duration,predecessors\n1,4,\n2,5,1SS+1\n"), 0.3), 2, 0, 0.001
    )
    *_, comparison = contest.compared(["network"])
    assert list(comparison.outcomes) == ["hindsight", "perfect"] and "lags" in comparison.notes[0]


@pytest.mark.parametrize(("workers", "modes"), [(0, 1), (9, 1), (9, 2)])
def test_a_crowd_of_ready_tasks_goes_the_same_in_one_go_as_move_by_move(workers, modes):
    """In one go, a task is looked at again only when what it lacked has risen."""
    work = random_project(60, 3, seed=1, modes=modes, workers=workers)
    contest = Contest(shop := shop_of(replace(work, links=work.links[::4]), 0.4), 2, 0, 0.002)
    *_, comparison = contest.compared(names := ["fixed_order", "plan_order", "tuned"])
    for name in names:
        stepped = [contest.carried_out(name, k)[0].clock[NOW] / shop.fine for k in range(2)]
        assert tuple(stepped) == comparison.outcomes[name].makespans
