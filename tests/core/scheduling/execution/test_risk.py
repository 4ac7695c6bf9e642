"""Monte Carlo against arithmetic, and promises against new scenarios."""

import numpy as np
import pytest

from core.budget import Budget, Status
from core.scheduling.checker import violations
from core.scheduling.execution.contest import on_mean_durations
from core.scheduling.execution.promise import assure, promised_list
from core.scheduling.execution.records import Uncertainty
from core.scheduling.execution.risk import assess_risk
from core.scheduling.execution.shop import Shop
from core.scheduling.generator import random_project
from core.scheduling.readers import files_at, read_project
from core.scheduling.writer import project_files
from explain.scheduling.risk import chance_of, percentile
from tests.projects import project
from tests.real_plans import tables
from tests.shops import shop_of, solved, troubled

ESTIMATED = "id,duration,optimistic,most likely,pessimistic,distribution\n"


def risk_of(shop, count=20_000):
    return assess_risk(shop, "fixed_order", shop.fixed_order, count, np.random.default_rng(0))


def test_two_tasks_side_by_side():
    """Each is even on 7 to 13 days. Both end by 10 in 25% of cases, and by 7 + 6 √0.8 in 80%."""
    risk = risk_of(shop_of(project(("A", 10, "", {}), ("B", 10, "", {}), ("C", 1, "", {})), 0.3))
    chance = chance_of(risk, 10)
    assert chance["lower_bound"] < 0.25 < chance["upper_bound"] < chance["lower_bound"] + 0.012
    assert percentile(risk.ends, 0.8) == pytest.approx(7 + 6 * 0.8**0.5, abs=0.03)
    assert np.array(risk.critical) / 20_000 == pytest.approx([0.5, 0.5, 0], abs=0.012)


def test_a_task_that_hands_over_a_resource_is_critical():
    work = project(
        ("A", 4, "", {"crane": 1}), ("B", 4, "", {"crane": 1}), ("C", 1, "", {}), crane=1
    )
    assert risk_of(shop_of(work, 0.3), 500).critical == (500, 500, 0)


def test_the_tornado_of_a_chain_is_each_tasks_own_range():
    """From P10 to P90, 10 days ± 30% span 4.8, and 5 days 2.4."""
    risk = risk_of(shop_of(project(("A", 5, "", {}), ("B", 10, "A", {})), 0.3))
    assert [(s.task, round(s.high - s.low, 3)) for s in risk.swings] == [(1, 4.8), (0, 2.4)]


@pytest.mark.parametrize(
    ("cells", "mean", "p90"),
    [
        ("4,6,14,", 8, 14 - 8**0.5),
        ("4,6,14,uniform", 9, 13),
        ("4,9,14,PERT", 9, 11.534),
        ("3,6,12,lognormal", 6 * np.exp(0.5 * (np.log(2) / 1.28155) ** 2), 12),
        ("50%,100%,150%,", 10, 15 - 5**0.5),
        (",,,symmetric", 10, 12 - 0.8**0.5),
    ],
)
def test_distributions(cells, mean, p90):
    work = tables(f"{ESTIMATED}1,10,{cells}\n")
    ends = risk_of(shop_of(work)).ends
    assert (np.mean(ends), percentile(ends, 0.9)) == pytest.approx((mean, p90), rel=0.015)
    assert read_project(project_files(work, "job")).tasks == work.tasks


@pytest.mark.parametrize(
    ("correlation", "by_group", "widening"), [(0, False, 1), (1, False, 4), (1, True, 2)]
)
def test_correlation_widens_a_chain(correlation, by_group, widening):
    """Four even tasks of 10 ± 3 days have a variance of 3 each. Moving together squares a count."""
    work = tables("id,duration,predecessors,group\n1,10,,a\n2,10,1,a\n3,10,2,b\n4,10,3,b\n")
    ends = risk_of(shop_of(work, 0.3, correlation=correlation, by_group=by_group)).ends
    assert np.var(ends) == pytest.approx(12 * widening, rel=0.04)


def test_futures_agree_with_what_has_been_seen():
    """A took 12.9 of at most 13, and B has run for 10: C is likely long, and B is over 10."""
    work = project(("A", 10, "", {}), ("B", 10, "", {}), ("C", 10, "", {}))
    for correlation, least, most in ((0, 9.9, 10.1), (0.8, 12, 13)):
        durations = shop_of(work, 0.3, correlation=correlation).durations
        days = (
            durations.given({0: 129_000}, {1: 100_000}, 4000, np.random.default_rng(0)).durations
            / 1e4
        )
        assert days[:, 1].min() > 10 and least < days[:, 2].mean() < most


def test_a_maximum_lag_gets_its_chance_of_breaking():
    """2 must start by day 11, but waits for 3, which is even on 7 to 13: later in a third."""
    rows = "1,10,,,,\n3,10,,7,13,uniform\n2,1,1FS+0..1;3,,,\n"
    work = tables(f"id,duration,predecessors,optimistic,pessimistic,distribution\n{rows}")
    (miss,) = risk_of(shop_of(work)).misses
    assert (miss.rule, miss.task, miss.other) == ("lag", 2, 0)
    assert miss.count / 20_000 == pytest.approx(1 / 3, abs=0.012)


def test_the_fixed_order_of_a_comparison_is_planned_on_means():
    """A's tail is planned as 1 day but takes 9 on average, so A gets the crane first."""
    rows = "A,4,,crane,,\nB,4,,crane,,\nC,1,A,,1,25\nD,3,B,,,\n"
    work = tables(
        f"id,duration,predecessors,resources,optimistic,pessimistic\n{rows}",
        "name,capacity\ncrane,1\n",
    )
    shop = shop_of(work)
    assert (shop.plan.starts[1], on_mean_durations(shop, 0, 0.01).plan.starts[0]) == (0, 0)
    assert on_mean_durations(shop, 0, 0.01).durations.means == pytest.approx(
        shop.durations.means, rel=1e-4
    )


@pytest.mark.parametrize("policy", ["fixed_order", "plan_order", "rule", "tuned"])
def test_a_promise_holds_in_other_scenarios(policy):
    work, unsure = random_project(20, 3, seed=3), Uncertainty(0.4)
    first, budget = solved(work), Budget(iterations=600)
    result = assure(work, first, None, 0.9, policy, unsure, budget, 0)
    shop, rng = Shop.of(work, result.schedule, unsure), np.random.default_rng(99)
    ends = shop.tally(
        promised_list(shop, result.promise), shop.durations.drawn(40_000, rng), rng
    ).ends
    assert violations(work, result.starts) == [] and result.status is Status.FEASIBLE
    assert 0.895 < (ends[:, 1] / shop.fine <= result.promise.date).mean() < 0.92
    tight = assure(work, first, int(result.promise.date) - 2, 0.9, policy, unsure, budget, 0)
    assert tight.status is Status.UNKNOWN and tight.promise.least < 0.9


def test_a_promise_takes_the_steadier_mode():
    """The quick mode takes 8 days as planned but up to 20. The other always takes 10."""
    work = tables("id,mode,duration,optimistic,pessimistic\n1,quick,8,7,20\n1,sure,10,,\n")
    result = assure(work, solved(work), 11, 0.9, "tuned", Uncertainty(), Budget(iterations=50), 0)
    assert (result.modes, result.promise.date, result.status) == ((1,), 10, Status.FEASIBLE)


@pytest.mark.parametrize("seed", range(12))
def test_a_promised_plan_keeps_every_rule(seed):
    if (first := solved(work := troubled(seed))).answered:
        result = assure(work, first, None, 0.8, "rule", Uncertainty(0.3), Budget(iterations=50), 0)
        assert violations(work, result.starts, result.modes, result.crews) == []


@pytest.mark.parametrize(
    "cells", ["9,5,14,", "4,,,", "4,6,14,gamma", "a,6,14,", "0,6,14,lognormal"]
)
def test_a_faulty_estimate_is_named_and_the_plan_is_still_read(cells):
    work = tables(f"{ESTIMATED}1,10,{cells}\n")
    assert not work.estimated and work.notes[0].endswith("were not used: 1.")


def test_outages_are_read_and_written():
    setup = "[resources]\nname,capacity,MTBF,MTTR,outage units\ncrane,2,40,2.5,1\n"
    setup += "[workers]\nworker,skills,outage every,outage lasts\nW,weld,90,3\n"
    work = tables("id,duration,resources,skills\n1,4,crane,weld\n", setup)
    stops = work.resources[0].outage, work.workers[0].outage
    assert [(s.every, s.lasts, s.amount) for s in stops] == [(40, 2.5, 1), (90, 3, 0)]
    assert read_project(project_files(work, "job")) == work


def test_a_workbook_and_its_table_give_the_same_estimates(data):
    book = read_project(files_at(data / "plans/spreadsheet/project_data_input_sheet.xlsx"))
    table = read_project(files_at(next((data / "plans/real_projects").glob("C2011-12*tasks.csv"))))
    assert book.tasks[book.position("2")].estimate.high == pytest.approx(812 / 480)
    assert {t.id: t.estimate for t in book.tasks} == {t.id: t.estimate for t in table.tasks}
    assert read_project(project_files(table, "job")).estimated
