"""The front door: solve a problem by one method within one budget."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.budget import Budget
from core.reoptimise.cases import Case
from core.reoptimise.learning import Lessons, evidence
from core.reoptimise.methods import WAYS
from core.reoptimise.naibx import Prediction
from core.reoptimise.problem import Problem
from core.reoptimise.records import FROM_REFERENCE, LEARNED, Outcome
from core.reoptimise.search import Hand, Search
from core.reoptimise.solvers import Stopped, leased, usual_threads
from core.reoptimise.tactics import Brief

_POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Solved:
    """`case` is there if a plan is, ready to join a history."""

    outcome: Outcome
    case: Case | None = None
    prediction: Prediction | None = None


def method_for(problem: Problem, asked: str, lessons: Lessons, reference: Case | None) -> str:
    """A method that lacks its history or its reference gives way to the best baseline."""
    if not len(problem.decisions):
        return "cold"
    if asked in LEARNED:
        return asked if (lessons.cases if asked == "auto" else lessons.labelled) else "guided"
    return "guided" if asked in FROM_REFERENCE and not reference else asked


def solve(
    problem: Problem,
    method: str,
    budget: Budget,
    lessons: Lessons | None = None,
    reference: Case | None = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    ideal: Floats | None = None,
    report: Callable[[Outcome], object] = lambda outcome: None,
) -> Solved:
    """The reference is by default the nearest past case.

    A budget of iterations counts sub-problems, and uses one thread so that it can be repeated.
    """
    lessons = lessons or Lessons(problem)
    past = lessons.nearest(problem)
    reference = reference or next(iter(past), None)
    method = method_for(problem, method, lessons, reference)
    count = 1 if budget.iterations else threads or usual_threads()
    brief = Brief(lessons, reference, tuple(case.solution for case in past[:20]), count, ideal)
    search = Search(problem, budget, reference.solution if reference else None)
    if problem.clashes():
        search.infeasible = True
    else:
        _run(search, brief, method, seed, report)
    outcome = search.outcome(method)
    if outcome.cost is None:
        return Solved(outcome)
    seen, relaxation = brief.seen, search.lp or search.sketch
    if not seen and reference and relaxation:
        seen = evidence(problem, reference, relaxation)
    episodes = [np.array(rows) for rows in brief.episodes if rows]
    case = as_case(problem, np.array(outcome.plan), outcome.cost)
    case = replace(case, bound=outcome.bound, evidence=seen, episodes=episodes)
    return Solved(outcome, case, brief.prediction)


def as_case(problem: Problem, plan: Floats, cost: float) -> Case:
    suffix, source = problem.source()
    facts = problem.signature, len(problem.decisions), suffix, cost, None, time.time()
    return Case("", *facts, source, problem.parameters, plan)


def _run(
    search: Search, brief: Brief, method: str, seed: int, report: Callable[[Outcome], object]
) -> None:
    failures: list[Exception] = []

    def work(hand: Hand) -> None:
        try:
            WAYS[method](hand, brief)
        except Stopped:
            pass
        except Exception as error:
            failures.append(error)

    with leased(brief.threads) as solvers:
        hands = [
            Hand(search, solver, np.random.default_rng([seed, k]), k == 0, k == len(solvers) - 1)
            for k, solver in enumerate(solvers)
        ]
        working = [threading.Thread(target=work, args=(hand,), daemon=True) for hand in hands]
        for thread in working:
            thread.start()
        shown, due = None, 0.3
        try:
            while working and not (failures or search.settled() or search.budget.over()):
                working[0].join(min(_POLL_SECONDS, search.budget.seconds_left()))
                working = [thread for thread in working if thread.is_alive()]
                if (
                    search.best is not shown
                    and due < search.budget.elapsed() < search.budget.seconds - 0.3
                ):
                    shown, began = search.best, search.budget.elapsed()
                    report(search.outcome(method))
                    due = began + max(0.5, 20 * (search.budget.elapsed() - began))
        finally:
            search.over.set()
    if failures:
        raise failures[0]
