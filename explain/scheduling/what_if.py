"""Measures the costs of resources by solving the project again under other capacities."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from core.budget import Budget, Cancelled
from core.scheduling.limits import MAX_AMOUNT
from core.scheduling.project import Project
from core.scheduling.result import Result
from core.scheduling.search.builders import effort_of
from core.scheduling.solve import solve
from explain.scheduling.costs import Costs, Gain, Share, Verdict
from explain.scheduling.plan import Plan
from explain.shapley import Coalition, coalitions_in, is_sampled, joining_orders, shapley_values

MAX_PLAYERS = 24
_SAMPLED_COALITIONS = 120
_MANY_TASKS = 5_000  # with more, and more than plain rules, each solve takes seconds to set up
_CONTROLS = 3
_WORKER_KINDS = 6


def resource_costs(
    project: Project,
    result: Result,
    placements: int = 190_000_000,
    cancelled: Callable[[], bool] = lambda: False,
) -> Costs:
    """Spend about this many task placements on all solves together. The answer is repeatable."""
    plan, count = Plan.of(project, result), len(project.resources)
    busiest = sorted(project.binding, key=plan.busy_share, reverse=True)
    most = MAX_PLAYERS if project.plain or len(project.tasks) <= _MANY_TASKS else 2
    extras = busiest[:most] + [count + worker for worker in _typical_workers(plan)[:most]]
    again = _Solver(project, cancelled)
    effort = placements * 4 // 5 // (len(extras) + _CONTROLS + 1)
    best, bound, noise = result, result.lower_bound, 0
    if result.makespan > bound:
        fresh = [again({}, effort, seed=seed + 1) for seed in range(_CONTROLS)]
        fresh = [control for control in fresh if control.starts] or [result]
        controls = [result, again({}, effort, result), *fresh]
        best = min(controls, key=lambda control: control.makespan)
        bound = max(control.lower_bound for control in controls)
        if best.makespan > bound:
            noise = max(project.tick, int(np.ptp([control.makespan for control in fresh])))
    gains = []
    for r in extras:
        more = again(
            {r: project.resources[r].scale.steps_per_unit if r < count else 1}, effort, best
        )
        gains.append(_gain(r, more, best.makespan, bound, noise))
    players: list[tuple[int, ...]] = [(r,) for r in busiest]
    if len(players) > most:
        players[most - 1 :] = [tuple(busiest[most - 1 :])]
    players += [(count,)] * any(plan.crews)
    shares, unlimited = _shares(again, players, best, placements // 5)  # these need less care
    return Costs(
        critical_path=unlimited,
        shares=shares,
        sampled=is_sampled(len(players)),
        avoidable=result.makespan - best.makespan,
        gains=tuple(gains),
        noise=noise,
    )


def _typical_workers(plan: Plan) -> list[int]:
    """Return the busiest worker of each mix of skills and shift."""
    workers = plan.project.workers
    ranked = sorted(range(len(workers)), key=plan.worker_share)
    kinds = {(workers[w].skills, workers[w].calendar): w for w in ranked}
    return sorted(kinds.values(), key=plan.worker_share, reverse=True)[:_WORKER_KINDS]


class _Solver:
    """Past the resources, `more` adds one like a worker or, at its largest, asks for no workers."""

    def __init__(self, project: Project, cancelled: Callable[[], bool]) -> None:
        self._project, self._cancelled = project, cancelled

    def __call__(
        self,
        more: Mapping[int, int],
        placements: int,
        start_from: Result | None = None,
        seed: int = 0,
    ) -> Result:
        project, plan = self._project.with_more(more), start_from.schedule if start_from else None
        for r, amount in more.items():
            if (worker := r - len(project.resources)) >= 0 and amount == MAX_AMOUNT:
                project, plan = _unstaffed(project), plan and replace(plan, crews=())
            elif worker >= 0:
                twin = replace(project.workers[worker], name="\0", absences=())
                project = replace(project, workers=(*project.workers, twin))
        # Past a thousand tasks, each placement has further to look. Small projects need few.
        tasks, placements = len(project.tasks), placements // effort_of(self._project)
        schedules = min(8 * tasks**2, placements // tasks // max(1, tasks // 1000)) + 1
        budget = Budget(iterations=schedules, cancelled=self._cancelled)
        result = solve(project, budget, seed, "search", start_from=plan, objective="end")
        if self._cancelled():
            raise Cancelled
        return result if result.starts or not start_from else start_from


def _unstaffed(project: Project) -> Project:
    tasks = (
        replace(task, planned_crew=()).with_modes(*(replace(m, needs=()) for m in task.modes))
        for task in project.tasks
    )
    return replace(project, tasks=tuple(tasks))


def _gain(resource: int, more: Result, makespan: int, bound: int, noise: int) -> Gain:
    saved = makespan - more.makespan
    if more.makespan < bound:
        verdict = Verdict.PROVEN
    elif more.lower_bound >= makespan:
        verdict = Verdict.NONE
    else:
        verdict = Verdict.CLEAR if saved > noise else Verdict.NOISE
    return Gain(resource, more.makespan, saved, verdict)


def _shares(
    again: _Solver, players: list[tuple[int, ...]], best: Result, placements: int
) -> tuple[tuple[Share, ...], int]:
    """A coalition's worth is the makespan when only its resources are limited.

    Each solve starts from the best plan of a larger coalition, so no share is negative.
    Return the shares, and the makespan with no limits.
    """
    coalitions = min(_SAMPLED_COALITIONS, 200_000 // len(best.starts) // (1 + bool(best.modes)))
    orders = joining_orders(len(players), coalitions, np.random.default_rng(0))
    everyone, *others = coalitions_in(orders)
    plans: dict[Coalition, Result] = {everyone: best}
    for coalition in others:
        larger = (plan for members, plan in plans.items() if members > coalition)
        shortest = min(larger, key=lambda plan: plan.makespan)
        unlimited = {r: MAX_AMOUNT for p in everyone - coalition for r in players[p]}
        plans[coalition] = again(unlimited, placements // len(others), shortest)
    values, errors = shapley_values(orders, lambda coalition: plans[coalition].makespan)
    shares = map(Share, players, values.tolist(), errors.tolist(), strict=True)
    return tuple(sorted(shares, key=lambda share: -share.ticks)), plans[frozenset()].makespan
