"""What all methods share: the best plan, the bound, and how one sub-problem is solved.

Each thread of a search is a `Hand` with a solver of its own.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.budget import Budget, Status
from core.reoptimise.model import Model
from core.reoptimise.problem import Problem, Relaxation
from core.reoptimise.records import OPTIMAL_GAP, Broken, Outcome, Step
from core.reoptimise.reduction import reduced
from core.reoptimise.solvers import Answer, Lease, Stopped, Task

_NODES = 200  # for a sub-problem, where the budget counts steps and the clock must not steer
WHOLE = "whole"


@dataclass(frozen=True)
class Incumbent:
    values: Floats
    plan: Floats
    cost: float


@dataclass
class Search:
    problem: Problem
    budget: Budget
    reference: Floats | None
    best: Incumbent | None = None
    bound: float = -np.inf
    infeasible: bool = False
    lp: Relaxation | None = None
    sketch: Relaxation | None = None
    steps: list[Step] = field(default_factory=list)
    lp_seconds: float = 0.0
    attempts: int = 0
    stalled: int = 0  # sub-problems since the plan last improved
    over: threading.Event = field(default_factory=threading.Event)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def __post_init__(self) -> None:
        model, at = self.problem.model, self.problem.decisions
        self.lower, self.upper = np.ceil(model.lower[at] - 1e-9), np.floor(model.upper[at] + 1e-9)
        self.open = self.lower < self.upper
        self.reopened_by = np.full(len(at), -1)

    @property
    def decided(self) -> Floats | None:
        return self.best.plan[: len(self.open)].round() if self.best else None

    def gap(self) -> float:
        if not self.best:
            return np.inf
        return max(self.best.cost - self.bound - 1e-6, 0) / max(abs(self.best.cost), 1e-9)

    def offer(self, values: Floats, step: Step, loose: Bools) -> None:
        """Keep a solution if it is the best so far and the checker passes it."""
        problem, best = self.problem, self.best
        if best and problem.model.objective(values) >= best.cost - 1e-7 * abs(best.cost):
            return
        if self.reference is not None:
            values = problem.aligned(values, self.reference)
        plan = problem.plan(values)
        try:
            cost = problem.checked_cost(plan)
        except Broken:
            return
        with self.lock:
            if self.over.is_set() or (self.best and cost >= self.best.cost):
                return
            if self.reference is not None:
                loose = loose | (plan[: len(loose)].round() != self.reference)
            self.reopened_by[loose & (self.reopened_by < 0)] = len(self.steps)
            self.steps.append(replace(step, seconds=self.budget.elapsed() - step.began, cost=cost))
            self.best, self.stalled = Incumbent(values, plan, cost), 0

    def prove(self, answer: Answer) -> None:
        """Take what was proven of the whole problem or of its relaxation, never of a part."""
        with self.lock:
            if not self.over.is_set():
                self.bound = max(self.bound, answer.bound)
                self.infeasible |= answer.status is Status.INFEASIBLE and not self.best

    def found_since(self, step: Step) -> float:
        """Return the cost of the best plan that this sub-problem found."""
        own = [s.cost for s in self.steps[-50:] if s.began == step.began and s.cost is not None]
        return min(own, default=np.inf)

    def settled(self) -> bool:
        return self.infeasible or self.gap() <= OPTIMAL_GAP

    def outcome(self, method: str) -> Outcome:
        with self.lock:
            bound, seconds = self.bound if np.isfinite(self.bound) else None, self.budget.elapsed()
            if not (best := self.best):
                if self.infeasible:
                    return Outcome(method, Status.INFEASIBLE, seconds, steps=[*self.steps])
                return Outcome(method, Status.UNKNOWN, seconds, None, bound, steps=[*self.steps])
            return Outcome(
                method,
                Status.OPTIMAL if self.settled() else Status.FEASIBLE,
                seconds,
                best.cost,
                bound if bound is None else min(bound, best.cost),
                best.plan.tolist(),
                [*self.steps],
                self.reopened_by.tolist(),
            )


@dataclass
class Hand:
    search: Search
    solver: Lease
    rng: np.random.Generator
    first: bool = True
    last: bool = True

    def _task(self, model: Model, seconds: float, light: bool) -> Task:
        search, budget = self.search, self.search.budget
        if search.over.is_set() or search.settled() or budget.over(search.attempts):
            raise Stopped
        counted = budget.iterations is not None
        seconds = budget.seconds_left() if counted else min(seconds, budget.seconds_left())
        nodes = (_NODES if light else 20 * _NODES) if counted else None
        return Task(model, seconds, None, light, nodes, seed=int(self.rng.integers(2**31)))

    def relax(self, seconds: float = np.inf) -> Relaxation | None:
        """Solve the LP relaxation, whose value bounds the whole problem."""
        search, problem = self.search, self.search.problem
        began = search.budget.elapsed()
        answer = self.solver.solve(self._task(problem.model.relaxed(), seconds, light=True))
        search.lp_seconds = search.budget.elapsed() - began
        search.prove(answer)
        if answer.status is Status.OPTIMAL:
            if search.reference is not None:
                answer = replace(answer, values=problem.aligned(answer.values, search.reference))
            search.lp = problem.relaxation(answer)
        return search.lp

    def attempt(
        self, move: str, free: Bools, anchor: Floats, seconds: float = np.inf, patient: bool = False
    ) -> Step:
        """Solve with all but the free decisions blocked at the anchor.

        A `patient` attempt overruns its seconds, up to six times, while it has no solution.
        """
        search, problem = self.search, self.search.problem
        if (free | ~search.open).all():
            return self.solve_whole(seconds)
        task = self._task(problem.model, seconds, light=True)
        step = Step(move, search.budget.elapsed(), 0, int(free.sum()), Status.FEASIBLE)
        anchor = np.clip(anchor, search.lower, search.upper)
        if patient and not search.budget.iterations:
            task = replace(
                task, seconds=min(6 * seconds, search.budget.seconds_left()), enough=seconds
            )
        if not (part := reduced(problem.model.blocked(problem.decisions[~free], anchor[~free]))):
            return self._logged(step, Status.INFEASIBLE)
        if not len(part.kept):
            search.offer(part.settled, step, free)
            return self._logged(step, Status.OPTIMAL)
        if (best := search.best) and (best.plan[: len(free)].round() == anchor)[~free].all():
            task = replace(task, start=(np.arange(len(part.kept)), best.values[part.kept]))
        status = self._solve(replace(task, model=part.model), step, free, part.whole).status
        return self._logged(step, status)

    def solve_whole(
        self,
        seconds: float = np.inf,
        start: tuple[Ints, Floats] | None = None,
        threads: int = 1,
        enough: float = np.inf,
    ) -> Step:
        """Leave everything to HiGHS, from the best plan so far."""
        search, model = self.search, self.search.problem.model
        if best := search.best:
            start = np.arange(len(model.cost)), best.values
        task = replace(
            self._task(model, seconds, light=False), start=start, threads=threads, enough=enough
        )
        step = Step(WHOLE, search.budget.elapsed(), 0, int(search.open.sum()), Status.FEASIBLE)
        return self._logged(step, self._solve(task, step, search.open, None).status)

    def _solve(
        self, task: Task, step: Step, free: Bools, widen: Callable[[Floats], Floats] | None
    ) -> Answer:
        def take(answer: Answer) -> None:
            if len(answer.values):
                self.search.offer(widen(answer.values) if widen else answer.values, step, free)
            if not widen:
                self.search.prove(answer)

        take(answer := self.solver.solve(task, take))
        return answer

    def _logged(self, step: Step, status: Status) -> Step:
        search = self.search
        with search.lock:
            step = replace(step, seconds=search.budget.elapsed() - step.began, status=status)
            search.steps.append(step)
            search.attempts += 1
            search.stalled += 1
        return step

    def resized(self, size: float, step: Step, seconds: float, scale: int = 1) -> float:
        """Keep a move's size at what HiGHS can finish in the time."""
        if step.status is not Status.OPTIMAL:
            return max(size * (0.75 if scale == 1 else 0.95), 4)
        used = 0.3 if self.search.budget.iterations else step.seconds / seconds
        return size * (1.4 if used < 0.15 else 1.2 if used < 0.5 else 1)

    def await_plan(self) -> None:
        while not self.search.best:
            if self.search.over.wait(0.005):
                raise Stopped

    def repair(
        self, move: str, rank: Floats, size: int, anchor: Floats, seconds: float, tries: int = 99
    ) -> None:
        """Free the `size` decisions of lowest rank, and twice as many each time that fails."""
        for _ in range(tries):
            free = lowest(rank, size, self.search.open)
            step = self.attempt(move, free, anchor, seconds, patient=bool(self.search.sketch))
            if self.search.best:
                return
            size = max(2 * size, 8) if step.status is Status.INFEASIBLE else size + size // 4 + 1
            seconds *= 1.2 if step.status is Status.INFEASIBLE else 2


def lowest(rank: Floats, size: int, among: Bools) -> Bools:
    chosen = np.zeros(len(rank), bool)
    chosen[np.argsort(np.where(among, rank, np.inf), kind="stable")[:size]] = True
    return chosen & among
