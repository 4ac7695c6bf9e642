"""The front door of the scheduler, and its methods."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from queue import SimpleQueue

import numpy as np

from core.budget import Budget, Status, cores
from core.errors import InputError
from core.scheduling import cpsat
from core.scheduling.assistant import Assistant, nominal_seconds
from core.scheduling.checker import violations
from core.scheduling.generator import random_project
from core.scheduling.project import Ints, Project
from core.scheduling.record import Record
from core.scheduling.result import Result
from core.scheduling.search.archipelago import Archipelago


def solve(
    project: Project,
    budget: Budget,
    seed: int = 0,
    method: str = "auto",
    deadline: int | None = None,
    start_from: Sequence[int] | None = None,
    report: Callable[[Result], None] | None = None,
) -> Result:
    """Find a short plan. `report` gets the first at once, and then each better one.

    `start_from` is a valid plan: the result is no longer than it.
    """
    record = Record(project, budget, deadline, report)
    if start_from is not None:
        record.offer(np.array(start_from))
    record.publish()
    if not record.finished():
        METHODS[method](record, np.random.default_rng(seed))
    return record.result()


def assess(project: Project, starts: Sequence[int]) -> Result:
    """Check a user's own plan, and put the bound and the baseline beside it."""
    baseline = Record(project, Budget()).result()
    broken = tuple(violation.message for violation in violations(project, starts))
    makespan = project.makespan(starts)
    status = Status.OPTIMAL if makespan == baseline.lower_bound else Status.FEASIBLE
    return replace(
        baseline,
        status=Status.INFEASIBLE if broken else status,
        starts=tuple(starts),
        makespan=makespan,
        trace=(),
        own=True,
        broken=broken,
    )


def warm_up() -> None:
    """Compile the search, or load it from the cache, so that no budget pays for that."""
    record = Record(random_project(tasks=12, resources=1, seed=0), Budget(iterations=100))
    with ThreadPoolExecutor(1) as pool:
        rng = np.random.default_rng(0)
        Archipelago(record.builder, record.order, record.budget, rng).advance(pool, 0)


def _hybrid(record: Record, rng: np.random.Generator) -> None:
    assistant = Assistant(record, rng)
    _search(record, rng, assistant if assistant.is_useful() else None)


def _search(record: Record, rng: np.random.Generator, assistant: Assistant | None = None) -> None:
    islands = Archipelago(record.builder, record.order, record.budget, rng)
    record.offer(islands.shorter_than(record.makespan))
    with ThreadPoolExecutor(cores()) as pool:
        try:
            while not record.finished():
                islands.advance(pool, record.bound)
                record.schedules = islands.schedules
                record.offer(islands.shorter_than(record.makespan))
                if assistant and assistant.step(pool):
                    islands.adopt(record.order)
                record.publish()
        finally:
            if assistant:
                assistant.stop()


def _cpsat(record: Record, rng: np.random.Generator) -> None:
    project, budget = record.project, record.budget
    if not cpsat.fits(project, record.makespan):
        raise InputError("The numbers are too large for CP-SAT. Use the method auto.")
    effort, workers = math.inf, cores()
    if budget.iterations is not None:  # only a single worker repeats its search
        effort, workers = nominal_seconds(budget.iterations, len(project.tasks)), 1
    solver = cpsat.Solver(int(rng.integers(2**31)), workers)
    question = cpsat.whole(project, record.bound, record.target)
    plans: SimpleQueue[Ints] = SimpleQueue()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(
            solver.answer, project, question, budget.seconds_left(), effort, plans.put
        )
        while not wait([call], timeout=0.05).done or not plans.empty():
            while not plans.empty():
                record.offer(plans.get())
            record.publish()
            if budget.over():
                solver.stop(call)
    record.prove(call.result().bound)


def _rule(record: Record, rng: np.random.Generator) -> None:
    """Keep the first plan."""


METHODS: dict[str, Callable[[Record, np.random.Generator], None]] = {
    "auto": _hybrid,
    "search": _search,
    "cpsat": _cpsat,
    "rule": _rule,
}
