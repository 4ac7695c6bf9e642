"""CP-SAT on the whole project, for proofs, or on a window of a plan, to shorten it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass

import numpy as np

from core.budget import Budget
from core.scheduling.project import Ints, Project

# CP-SAT multiplies times by amounts and adds the products up, in 64 bits.
_MAX_AREA = 1 << 60


@dataclass(frozen=True)
class Question:
    """Start each task from `earliest` to `latest`, and end as early as can be in [low, high]."""

    earliest: Ints
    latest: Ints
    low: int
    high: int


@dataclass(frozen=True)
class Answer:
    """The best starts found, if any. No plan within the question's ranges ends before `bound`."""

    starts: Ints | None
    bound: int
    finished: bool


def fits(project: Project, makespan: int) -> bool:
    """Say whether CP-SAT's integers can hold this project."""
    largest = max([len(project.tasks), *(sum(amounts.tolist()) for _, amounts in project.users)])
    return makespan // project.tick * largest < _MAX_AREA


def whole(project: Project, low: int, high: int) -> Question:
    """Ask for any plan that ends by `high`. The answer's bound holds for the project."""
    latest = high - project.tails - project.durations
    return Question(project.earliest_starts, latest, low, high)


def window(project: Project, starts: Ints, first: int, count: int, low: int) -> Question:
    """Ask to rearrange `count` tasks that start in a row. All later ones move up as one block."""
    makespan = project.makespan(starts)
    ranked = np.sort(starts)
    opens, closes = ranked[first], ranked[min(first + count, len(starts)) - 1]
    fixed = np.where(starts > closes, starts - project.tick, starts)
    free = (starts >= opens) & (starts <= closes)
    widest = whole(project, low, makespan - project.tick)
    reach = project.durations.max()
    earliest = np.where(free, opens - reach, fixed)
    latest = np.where(free, closes + reach, fixed)
    return Question(
        np.maximum(earliest, widest.earliest), np.minimum(latest, widest.latest), low, widest.high
    )


class Solver:
    """One call of CP-SAT, which another thread may stop.

    OR-Tools takes half a second to load, so the first call loads it, on that call's thread.
    """

    def __init__(self, seed: int, workers: int = 1) -> None:
        self._seed, self._workers = seed, workers
        self._stop_search: Callable[[], None] = lambda: None

    def stop(self, call: Future[Answer]) -> None:
        """End the call. CP-SAT forgets a request that comes before it begins, so keep asking."""
        while not call.done():
            self._stop_search()
            wait([call], timeout=0.01)

    def wait(self, call: Future[Answer], budget: Budget) -> Answer:
        """Let the call finish, unless the time is up or the solve is cancelled."""
        while not wait([call], timeout=0.05).done:
            if budget.over():
                self.stop(call)
        return call.result()

    def answer(
        self,
        project: Project,
        question: Question,
        seconds: float,
        effort: float = float("inf"),
        found: Callable[[Ints], object] | None = None,
    ) -> Answer:
        """Search for some seconds, or for an `effort` in CP-SAT's own repeatable measure."""
        from ortools.sat.python import cp_model

        from core.scheduling.constraints import Listener, build_model, new_solver

        impossible = Answer(None, question.high + project.tick, finished=True)
        if question.low > question.high or (question.earliest > question.latest).any():
            return impossible
        model, starts = build_model(project, question)
        solver = new_solver(self._seed, self._workers, seconds, effort)
        self._stop_search = solver.stop_search
        listener = Listener(starts, project.tick, found)
        status = solver.solve(model, listener)
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"CP-SAT refused the model: {model.validate()}")
        if status == cp_model.INFEASIBLE:
            return impossible
        bound = max(question.low, round(solver.best_objective_bound) * project.tick)
        return Answer(listener.best, bound, finished=status == cp_model.OPTIMAL)
