"""What the benchmarks of re-optimisation share: histories and long solves, which are kept."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import platformdirs

from core.budget import Budget
from core.reoptimise.batch import Wanted, solve_all
from core.reoptimise.cases import Case
from core.reoptimise.history import case_files, cases_in, file_name, keep
from core.reoptimise.learning import Lessons
from core.reoptimise.problem import Problem
from core.reoptimise.records import Outcome
from core.reoptimise.solve import solve
from core.reoptimise.solvers import start_solvers, usual_threads

KEPT = platformdirs.user_cache_path("whyplan") / "benchmarks" / "reoptimise"


def history(
    name: str, wanted: Sequence[Wanted], seconds: float, known: Sequence[Case] = ()
) -> list[Case]:
    """Return these cases, and solve those that an earlier run has not."""
    (folder := KEPT / name).mkdir(parents=True, exist_ok=True)
    files = case_files(folder)
    missing = [each for each in wanted if file_name(each.source) not in files]
    with ThreadPoolExecutor(1) as executor:
        before = [*known, *cases_in(files)]
        for _, found in solve_all(
            missing, before, lambda: Budget(seconds), executor, threads=usual_threads()
        ):
            keep(folder, [found] if isinstance(found, Case) else [])
    stored = {case.source: case for case in cases_in(case_files(folder))}
    return [stored[each.source] for each in wanted if each.source in stored]


def long_solve(name: str, problem: Problem, seconds: float) -> tuple[float, float]:
    """Return the cost and the bound that HiGHS reaches alone, on one thread."""
    path: Path = KEPT / "long" / f"{name}.json"
    if not path.exists():
        found = solve(problem, "cold", Budget(seconds), threads=1).outcome
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([found.cost, found.bound]))
    cost, bound = json.loads(path.read_text())
    return cost, bound


def raced(
    problem: Problem,
    methods: Sequence[str],
    seconds: float,
    past: Sequence[Case],
    reference: Case | None,
    seed: int,
) -> dict[str, Outcome]:
    """Learning from the history counts towards the budget. Perfect blocking comes last."""
    found: dict[str, Outcome] = {}
    for method in methods:
        plans = [(each.cost, each.plan) for each in found.values() if each.cost is not None]
        ideal = np.round(min(plans)[1][: len(problem.decisions)]) if method == "perfect" else None
        start_solvers(usual_threads())
        budget = Budget(seconds)
        lessons = Lessons(problem, () if method in ("cold", "guided") else past)
        found[method] = solve(
            problem, method, budget, lessons, reference, seed=seed, ideal=ideal
        ).outcome
    return found
