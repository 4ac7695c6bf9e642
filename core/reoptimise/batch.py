"""Solve past cases for a history, in waves, each of which learns from those before it."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

from core.budget import Budget, Cancelled, Status
from core.errors import located
from core.reoptimise.cases import Case
from core.reoptimise.learning import Lessons
from core.reoptimise.problems import check_fit, problem_in
from core.reoptimise.solve import solve
from core.reoptimise.solvers import start_solvers


@dataclass(frozen=True)
class Wanted:
    """A problem's file. Without a `reference`, the nearest case that is solved is its reference."""

    title: str
    suffix: str
    source: bytes
    reference: Case | None = None


def _solved(
    known: Sequence[Case], budget: Callable[[], Budget], seed: int, threads: int, wanted: Wanted
) -> Case | Status:
    with located(wanted.title):
        problem = problem_in(wanted.suffix, wanted.source)
        check_fit(problem, known)
        lessons = Lessons(problem, known)
        start_solvers(threads)
        found = solve(
            problem,
            "auto",
            limit := budget(),
            lessons,
            wanted.reference,
            seed=seed,
            threads=threads,
        )
    if limit.cancelled():  # a case that was cut short would teach the wrong labels
        raise Cancelled
    return replace(found.case, title=wanted.title) if found.case else found.outcome.status


def solve_all(
    wanted: Sequence[Wanted],
    known: Sequence[Case],
    budget: Callable[[], Budget],
    executor: Executor,
    wave: int = 1,
    seed: int = 0,
    threads: int = 1,
) -> Iterator[tuple[Wanted, Case | Status]]:
    """Yield each with its case, or with the status that tells why it has none."""
    cases, left = list(known), list(wanted)
    while left:
        now = [left.pop(0) for _ in range(min(wave if cases else 1, len(left)))]
        work = partial(_solved, tuple(cases), budget, seed, threads)
        for each, found in zip(now, executor.map(work, now), strict=True):
            cases += [found] if isinstance(found, Case) else []
            yield each, found
