"""The front door of the scheduler, and its methods."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from core.budget import Budget, Status, cores
from core.errors import InputError
from core.scheduling.checker import violations
from core.scheduling.exact import cpsat
from core.scheduling.exact.assistant import Assistant, nominal_seconds
from core.scheduling.generator import random_project
from core.scheduling.learned.plans import TRIES, decoded, network_times
from core.scheduling.learned.scope import unfamiliar
from core.scheduling.project import Project
from core.scheduling.record import Record
from core.scheduling.result import Objective, Result, Schedule, as_planned
from core.scheduling.search.archipelago import Archipelago

_SCHEDULES_A_PART = 10_000  # what a call of CP-SAT counts as, in a budget of iterations


def solve(
    project: Project,
    budget: Budget,
    seed: int = 0,
    method: str = "auto",
    deadline: int | None = None,
    start_from: Schedule | None = None,
    report: Callable[[Result], None] | None = None,
    objective: Objective = "auto",
    any_plan: bool = False,
    weights: Path | None = None,
    gpu: bool = False,
) -> Result:
    """Find a good plan or, with `any_plan`, stop at the first. `report` gets each better one.

    The search starts from `start_from`, or else from the project's planned times. If that plan
    works, the result is no worse. A method that begins with gnn starts from the plan of the network
    with these `weights`. With `gpu`, one breeds beside the population search.
    """
    record = Record(project, budget, deadline, report, objective)
    record.enough, record.gpu = any_plan, gpu
    if method != "rule":
        record.start_from = start_from or as_planned(project)
        record.offer(record.start_from, doubtful=not (start_from and project.plain))
    rng = np.random.default_rng(seed)
    if method.startswith("gnn") and (reason := unfamiliar(project, record.goal)):
        record.note, method = f"{reason} The usual search was used.", "auto"
    if method.startswith("gnn"):
        tries = min(budget.iterations or TRIES, TRIES)
        record.start_from = decoded(project, network_times(project, weights), True, tries, rng)
        record.offer(record.start_from)
    record.publish()
    if not record.finished():
        METHODS[method](record, rng)
    return record.result()


def assess(project: Project, plan: Schedule) -> Result:
    """Check a user's own plan, and put the bound and the baseline beside it."""
    baseline = Record(project, Budget(), objective="end").result()
    found = violations(project, plan.starts, plan.modes, plan.crews)
    makespan = project.makespan(plan.starts, plan.modes)
    status = Status.OPTIMAL if makespan == baseline.lower_bound else Status.FEASIBLE
    return replace(
        baseline,
        status=Status.INFEASIBLE if found else status,
        starts=plan.starts,
        modes=plan.modes,
        crews=plan.crews,
        makespan=makespan,
        trace=(),
        own=True,
        broken=tuple(violation.message for violation in found),
    )


def warm_up(gpu: bool = False) -> None:
    """Compile both searches, or load them from the cache, so that no budget pays for that."""
    for modes in (1, 2):
        project = random_project(tasks=12, resources=1, seed=0, modes=modes)
        record, rng = Record(project, Budget(iterations=100)), np.random.default_rng(0)
        islands = Archipelago(record.builder, record.plan, record.budget, rng, gpu)
        with ThreadPoolExecutor(1) as pool:
            islands.advance(pool, 0)
            while gpu and not islands.on_gpu:
                islands.advance(pool, 0)


def _hybrid(record: Record, rng: np.random.Generator) -> None:
    assistant = Assistant(record, rng)
    _search(record, rng, assistant if assistant.is_useful() else None)


def _islands(record: Record, rng: np.random.Generator) -> Archipelago:
    islands = Archipelago(record.builder, record.plan, record.budget, rng, record.gpu)
    if record.plan and record.builder.effort > 1:
        islands.adopt(None)
    for plan in (record.start_from, as_planned(record.project) if record.goal.moved else None):
        if plan:
            islands.adopt(plan)
    record.offer(islands.cheaper_than(record.cost))
    return islands


def _search(record: Record, rng: np.random.Generator, assistant: Assistant | None = None) -> None:
    islands = _islands(record, rng)
    with ThreadPoolExecutor(cores()) as pool:
        try:
            while not record.finished():
                islands.advance(pool, record.target if record.enough else record.bound)
                record.schedules, record.on_gpu = islands.schedules, islands.on_gpu
                record.offer(islands.cheaper_than(record.cost))
                if assistant and (found := assistant.step(pool)):
                    islands.adopt(found)
                record.publish()
        finally:
            if assistant:
                assistant.stop()


def _neighbourhoods(record: Record, rng: np.random.Generator) -> None:
    """Let CP-SAT rework parts of the plan, and justify each result backward and forward."""
    _check_range(record)
    islands, assistant = _islands(record, rng), Assistant(record, rng, alone=True)
    with ThreadPoolExecutor(1) as pool:
        try:
            while not record.finished():
                if found := assistant.step(pool, wait=True):
                    islands.adopt(found)
                    record.offer(islands.cheaper_than(record.cost))
                record.schedules += _SCHEDULES_A_PART * (record.budget.iterations is not None)
                record.publish()
        finally:
            assistant.stop()


def _cpsat(record: Record, rng: np.random.Generator, warm: bool = False) -> None:
    project, budget = record.project, record.budget
    _check_range(record)
    effort, workers = math.inf, cores()
    if budget.iterations is not None:  # only a single worker repeats its search
        effort, workers = nominal_seconds(budget.iterations, record), 1
    solver = cpsat.Solver(int(rng.integers(2**31)), workers)
    question = cpsat.whole(project, record.goal, record.bound, record.target, record.end_by)
    if warm:
        question = replace(
            cpsat.whole(project, record.goal, record.bound, record.cost, record.end_by),
            plan=record.plan,
        )
    plans: SimpleQueue[Schedule] = SimpleQueue()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(
            solver.answer, project, question, budget.seconds_left(), effort, plans.put
        )
        while not wait([call], timeout=0.05).done or not plans.empty():
            while not plans.empty():
                record.offer(plans.get(), doubtful=not project.plain)
            record.publish()
            if budget.over():
                solver.stop(call)
    record.prove(call.result().bound)


def _check_range(record: Record) -> None:
    if not cpsat.fits(record.project, record.cost):
        raise InputError("The numbers are too large for CP-SAT. Use the method auto.")


def _rule(record: Record, rng: np.random.Generator) -> None:
    """Keep the first plan."""


METHODS: dict[str, Callable[[Record, np.random.Generator], None]] = {
    "auto": _hybrid,
    "search": _search,
    "lns": _neighbourhoods,
    "cpsat": _cpsat,
    "rule": _rule,
    "gnn": _rule,
    "gnn-search": _hybrid,
    "gnn-cpsat": partial(_cpsat, warm=True),
}
