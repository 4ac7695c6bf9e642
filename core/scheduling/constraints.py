"""The project as a CP-SAT model: one function for each rule, named as in the checker."""

from collections.abc import Callable

import numpy as np
from ortools.sat.python import cp_model

from core.scheduling.cpsat import Question
from core.scheduling.project import Ints, Project


def new_solver(seed: int, workers: int, seconds: float, effort: float) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    parameters = solver.parameters
    parameters.random_seed, parameters.num_workers = seed, workers
    parameters.max_time_in_seconds, parameters.max_deterministic_time = seconds, effort
    parameters.catch_sigint_signal = False
    if workers == 1:  # clause learning alone proves the most in a short time
        parameters.linearization_level = 0
        parameters.cp_model_probing_level = 0
        parameters.symmetry_level = 0
    return solver


class Listener(cp_model.CpSolverSolutionCallback):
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


def build_model(
    project: Project, question: Question
) -> tuple[cp_model.CpModel, list[cp_model.IntVar]]:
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
