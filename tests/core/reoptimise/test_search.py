"""The methods, their budget and their bounds."""

import os
import signal

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from core.budget import Budget, Status
from core.errors import InputError
from core.reoptimise import solvers
from core.reoptimise.formats import opened
from core.reoptimise.general.checker import check
from core.reoptimise.general.differences import causes, mixed
from core.reoptimise.general.programme import Programme
from core.reoptimise.learning import Lessons
from core.reoptimise.mending import Mender
from core.reoptimise.model import Model
from core.reoptimise.power.commitment import Commitment
from core.reoptimise.power.sample import sample_day
from core.reoptimise.records import METHODS, Broken, Miss
from core.reoptimise.reduction import reduced
from core.reoptimise.scores import primal_integral
from core.reoptimise.search import Hand, Search
from core.reoptimise.shortfall import shortfall
from core.reoptimise.solve import solve
from tests.power import knapsack, solved, town


@pytest.fixture(scope="module")
def past():
    first = solved(town()).case
    return [first, *(solved(town((80, mw, 80)), reference=first).case for mw in (90, 165, 175))]


@pytest.mark.parametrize("method", [*METHODS, "perfect"])
def test_every_method_starts_the_spare_unit(past, method):
    """170 MW need all three units: 1000 + 1200 + 500, two starts, and 800 twice."""
    problem, ideal = Commitment(town((80, 170, 80))), past[2].solution
    found = solved(problem, method, lessons=Lessons(problem, past), reference=past[0], ideal=ideal)
    assert (found.outcome.method, found.outcome.cost) == (method, pytest.approx(4500))


@pytest.mark.parametrize(
    "method", ["auto", "naibrec", "suspen", "rote", "warm", "nearest", "random"]
)
def test_without_a_history_the_best_baseline_answers(method):
    found = solved(town(), method).outcome
    assert (found.method, found.cost) == ("guided", pytest.approx(3200))


def test_a_sub_problem_proves_nothing_about_the_whole(past):
    """Kept on, Peak is optimal for its sub-problem at 2,900. Base alone would cost 2,500."""
    problem = Commitment(town((80, 90, 80)))
    found = solved(problem, "nearest", lessons=Lessons(problem, past[:1])).outcome
    assert [step.status for step in found.steps if step.cost is None] == [Status.OPTIMAL]
    assert (found.status, found.cost, found.bound) == (Status.FEASIBLE, pytest.approx(2900), None)


def test_an_infeasible_sub_problem_unblocks_more(past):
    problem = Commitment(town((80, 170, 80)))
    steps = solved(problem, "nearest", lessons=Lessons(problem, past[:1])).outcome.steps
    assert (steps[0].free, steps[0].status) == (0, Status.INFEASIBLE)
    assert steps[-1].free > 0
    assert steps[-1].status is Status.OPTIMAL


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="No process can be frozen here")
def test_a_solver_that_never_answers_is_killed_and_the_status_is_unknown():
    solvers.start_solvers(1)
    frozen = solvers._IDLE[-1]._process
    os.kill(frozen.pid, signal.SIGSTOP)
    assert (
        solve(Commitment(town()), "cold", Budget(0.2), threads=1).outcome.status is Status.UNKNOWN
    )
    assert frozen.poll() == -signal.SIGKILL
    assert solved(town()).outcome.cost == pytest.approx(3200)


def test_a_budget_of_steps_repeats_a_search():
    one, other = (solved(sample_day().first(12), steps=3, seed=5).outcome for _ in range(2))
    assert one.plan == other.plan
    assert one.bound <= one.cost


def test_a_model_is_maximised_and_checked():
    found = solved(problem := Programme(".lp", knapsack())).outcome
    assert (found.status, problem.sense * found.cost, found.plan) == (
        Status.OPTIMAL,
        23,
        [1, 1, 0, 0],
    )
    for values, fault in (
        ([1, 1, 1, 0], '"weight" is broken, by 3'),
        ([0.5, 0, 0, 0], "not whole"),
        ([2, 0, 0, 0], "bounds"),
    ):
        with pytest.raises(Broken, match=fault):
            check(problem.written, np.array(values))


def test_an_impossible_model_names_its_row_and_an_unbounded_one_is_refused():
    assert solved(problem := Programme(".lp", knapsack(-2))).outcome.status is Status.INFEASIBLE
    assert shortfall(problem, Budget()) == [Miss("weight", "above", 2)]
    with pytest.raises(InputError, match="no limit"):
        solved(Programme(".lp", b"Maximize\n obj: x\nSubject To\n c: x >= 1\nGeneral\n x\nEnd"))


def test_a_model_without_integers_is_solved_whole():
    found = solved(Programme(".lp", b"Minimize\n obj: 2 x\nSubject To\n c: x >= 1.5\nEnd")).outcome
    assert (found.status, found.cost) == (Status.OPTIMAL, 3)


def test_causes_are_mixed_whatever_the_order_of_the_variables():
    """With d worth 20, a and d give 30 within 10. Within 13, the old values give 30 too."""
    swapped = knapsack(13, (10, 13, 7, 20)).replace(b"10 a + 13 b", b"13 b + 10 a")
    before, after = Programme(".lp", knapsack()), Programme(".lp", swapped)
    assert causes(before, after) == ["Costs", "Right-hand sides"]
    assert solved(mixed(before, after, ["Costs"])).outcome.plan == [1, 0, 0, 1]
    assert solved(mixed(before, after, ["Right-hand sides"])).outcome.plan == [1, 1, 1, 0]


def optimum(model):
    matrix = np.zeros((len(model.row_lower), len(model.cost)))
    matrix[model.rows, model.columns] = model.entries
    rows = LinearConstraint(matrix, model.row_lower, model.row_upper)
    found = milp(
        model.cost,
        integrality=model.integer,
        bounds=Bounds(model.lower, model.upper),
        constraints=rows,
    )
    return None if found.fun is None else found.fun + model.offset


def test_reduction_keeps_the_optimum():
    rng, feasible = np.random.default_rng(0), 0
    for _ in range(150):
        matrix = rng.integers(-3, 4, (6, 7)) * (rng.random((6, 7)) < 0.35)
        middle, cells = matrix @ rng.integers(0, 3, 7), np.nonzero(matrix)
        limits = middle - rng.choice([0, 2, np.inf], 6), middle + rng.choice([0, 3, np.inf], 6)
        columns = rng.normal(size=7), np.zeros(7), np.full(7, 2.0), rng.random(7) < 0.6
        model = Model(*columns, *limits, *cells, 1.0 * matrix[cells])
        model = model.blocked(np.arange(2), rng.integers(0, 3, 2))
        part, expected = reduced(model), optimum(model)
        found = part and (optimum(part.model) if len(part.kept) else part.model.offset)
        assert found == pytest.approx(expected, abs=1e-3)
        feasible += expected is not None
    assert 30 < feasible < 140


def test_a_real_model_is_grouped_by_clustering(model_data):
    path = model_data / "mipcc23" / "rhs_obj_s2" / "rhs_obj_s2_i01.mps.gz"
    problem = Programme(*opened(path.name, path.read_bytes()))
    found = solved(problem, steps=1)
    grouping = Lessons(problem, [found.case]).grouping
    assert (len(grouping.of), 100 < grouping.count <= 400) == (1440, True)
    assert found.outcome.bound < found.outcome.cost


def test_a_first_plan_is_mended_where_the_reference_does_not_fit():
    """Six jobs of size 2 share three slots of size 4. The reference has them all in the first."""
    jobs = [[f"j{job}s{slot}" for slot in range(3)] for job in range(6)]
    rows = [" + ".join(options) + " = 1" for options in jobs]
    rows += [" + ".join(f"2 {job[k]}" for job in jobs) + f" - load{k} = 0" for k in range(3)]
    bounds, names = [f"load{k} <= 4" for k in range(3)], " ".join(map(" ".join, jobs))
    text = "\n".join(["min", "j0s0", "st", *rows, "bounds", *bounds, "binary", names, "end"])
    problem = Programme(".lp", text.encode())
    search = Search(problem, Budget(iterations=99), np.tile([1.0, 0, 0], 6))
    with solvers.leased(1) as [solver]:
        hand = Hand(search, solver, np.random.default_rng(0))
        Mender.of(hand, Lessons(problem).grouping).work(50, np.inf)
    assert search.decided.reshape(6, 3).sum(axis=0).tolist() == [2, 2, 2]
    assert (search.steps[0].move, search.bound) == ("mending", -np.inf)


def test_the_primal_integral_adds_up_the_gap():
    """No plan for 1 s, then 125 for 2 s at a gap of a fifth, then the best."""
    assert primal_integral([(1, 125), (3, 100)], 100, 5) == pytest.approx(1.4)
