"""CP-SAT on the whole project, for proofs, or on a window of a plan, to shorten it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass

import numpy as np
from ortools.sat.python import cp_model

from core.budget import Budget
from core.scheduling.critical_path import earliest_starts, tails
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
    latest = high - tails(project) - project.durations
    return Question(earliest_starts(project), latest, low, high)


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
    """One call of CP-SAT, which another thread may stop."""

    def __init__(self, seed: int, workers: int = 1) -> None:
        self._solver = cp_model.CpSolver()
        parameters = self._solver.parameters
        parameters.random_seed, parameters.num_workers = seed % 2**31, workers
        parameters.catch_sigint_signal = False
        if workers == 1:  # clause learning alone proves the most in a short time
            parameters.linearization_level = 0
            parameters.cp_model_probing_level = 0
            parameters.symmetry_level = 0

    def stop(self, call: Future[Answer]) -> None:
        """End the call. CP-SAT forgets a request that comes before it begins, so keep asking."""
        while not call.done():
            self._solver.stop_search()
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
        impossible = Answer(None, question.high + project.tick, finished=True)
        if question.low > question.high or (question.earliest > question.latest).any():
            return impossible
        model, starts = _model(project, question)
        self._solver.parameters.max_time_in_seconds = seconds
        self._solver.parameters.max_deterministic_time = effort
        listener = _Listener(starts, project.tick, found)
        status = self._solver.solve(model, listener)
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"CP-SAT refused the model: {model.validate()}")
        if status == cp_model.INFEASIBLE:
            return impossible
        bound = max(question.low, round(self._solver.best_objective_bound) * project.tick)
        return Answer(listener.best, bound, finished=status == cp_model.OPTIMAL)


class _Listener(cp_model.CpSolverSolutionCallback):
    def __init__(
        self, starts: list[cp_model.IntVar], tick: int, found: Callable[[Ints], object] | None
    ) -> None:
        super().__init__()
        self._starts, self._tick, self._found = starts, tick, found
        self.best: Ints | None = None

    def on_solution_callback(self) -> None:
        self.best = np.array([self.value(start) for start in self._starts]) * self._tick
        if self._found:
            self._found(self.best)


def _model(project: Project, question: Question) -> tuple[cp_model.CpModel, list[cp_model.IntVar]]:
    model, tick = cp_model.CpModel(), project.tick
    ranges = zip(
        (question.earliest // tick).tolist(), (question.latest // tick).tolist(), strict=True
    )
    starts = [model.new_int_var(first, last, "") for first, last in ranges]
    end = model.new_int_var(-(-question.low // tick), question.high // tick, "")
    _predecessors_first(model, project, question, starts, end)
    _within_capacity(model, project, starts)
    model.minimize(end)
    return model, starts


def _predecessors_first(
    model: cp_model.CpModel,
    project: Project,
    question: Question,
    starts: list[cp_model.IntVar],
    end: cp_model.IntVar,
) -> None:
    durations = (project.durations // project.tick).tolist()
    earliest, last_finish = (
        question.earliest.tolist(),
        (question.latest + project.durations).tolist(),
    )
    for before, successors in enumerate(project.successors):
        finish = starts[before] + durations[before]
        for after in successors:
            if last_finish[before] > earliest[after]:
                model.add(finish <= starts[after])
        if not successors:
            model.add(finish <= end)


def _within_capacity(
    model: cp_model.CpModel, project: Project, starts: list[cp_model.IntVar]
) -> None:
    durations = (project.durations // project.tick).tolist()
    spans = [
        model.new_fixed_size_interval_var(start, duration, "")
        for start, duration in zip(starts, durations, strict=True)
    ]
    for r in project.binding:
        tasks, amounts = project.users[r]
        capacity = project.resources[r].capacity
        model.add_cumulative([spans[i] for i in tasks], amounts.tolist(), capacity)
