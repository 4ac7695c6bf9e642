"""Solves a changed project from the plan that it had: first for its aim, then for few moves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.budget import Budget
from core.scheduling.project import Project
from core.scheduling.result import Goal, Objective, Result
from core.scheduling.solve import solve

_FIRST_SHARE = 0.7


def replan(
    project: Project,
    budget: Budget,
    seed: int = 0,
    method: str = "auto",
    deadline: int | None = None,
    objective: Objective = "balanced",
    report: Callable[[Result], None] | None = None,
    weights: Path | None = None,
    gpu: bool = False,
) -> Result:
    goal = Goal(project, objective)
    aiming = partial(
        solve,
        project,
        seed=seed,
        method=method,
        deadline=deadline,
        report=report,
        objective=objective,
        weights=weights,
        gpu=gpu,
    )
    if goal.moved or not goal.planned.size:
        return aiming(budget)
    best = aiming(Budget(_FIRST_SHARE * budget.seconds_left(), budget.iterations, budget.cancelled))
    if not best.answered:
        return best
    tasks, finishes = list(project.tasks), project.finishes(best.starts, best.modes).tolist()
    for i, due, _ in goal.dues.T.tolist() if goal.late else ():
        last, stated = max(due, finishes[i]), tasks[i].deadline
        tasks[i] = replace(tasks[i], deadline=last if stated is None else min(last, stated))
    seconds = min(budget.seconds_left(), (1 - _FIRST_SHARE) * budget.seconds)
    second = Budget(max(seconds, 1e-3), budget.iterations, budget.cancelled)
    held = replace(project, tasks=tuple(tasks))
    calm = solve(
        held,
        second,
        seed,
        "auto" if method.startswith("gnn") else method,
        best.makespan,
        best.schedule,
        objective="steady",
    )
    if not calm.answered:
        return best
    return replace(
        best,
        starts=calm.starts,
        modes=calm.modes,
        crews=calm.crews,
        makespan=calm.makespan,
        seconds=round(budget.elapsed(), 3),
    )
