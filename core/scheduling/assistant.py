"""CP-SAT beside the population search: it borrows a core to prove bounds and rework windows."""

import math
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import numpy as np

from core.scheduling import cpsat
from core.scheduling.record import Record

_SHORTEST_CALL = 0.05  # seconds
_WINDOW_CALL = 0.15
_FIRST_CALL = 0.004  # until proofs have earned this, the search may meet the bound alone


@dataclass
class _Account:
    """The share of one core that a kind of call may take, and the seconds that it has taken."""

    share: float
    spent: float = 0.0


@dataclass(frozen=True)
class _Call:
    account: _Account
    solver: cpsat.Solver
    answer: Future[cpsat.Answer]
    seconds: float
    began: float


def nominal_seconds(schedules: int, tasks: int) -> float:
    """Convert iterations to about the seconds that they take, without asking the clock."""
    return schedules * tasks / 1e8


class Assistant:
    """Proofs are likely on small projects, so these get the larger share.

    Each proof starts afresh, with the best plan to beat and twice the time of all before it.
    Windows earn their share: it grows with each gain and shrinks without.
    """

    def __init__(self, record: Record, rng: np.random.Generator) -> None:
        self._record, self._rng, self._tasks = record, rng, len(record.project.tasks)
        self._repeatable = record.budget.iterations is not None
        self._proofs = _Account(min(1.0, max(0.06, (32 / self._tasks) ** 2)))
        self._windows = _Account(0.06)
        self._window_size = 30.0
        self._call: _Call | None = None

    def is_useful(self) -> bool:
        """Say whether the project fits CP-SAT, and the budget is long enough to load it."""
        seconds, record = self._record.budget.seconds, self._record
        worth_loading = seconds >= 2 or self._proofs.share * seconds >= 0.5
        return worth_loading and cpsat.fits(record.project, record.makespan)

    def step(self, pool: Executor) -> bool:
        """Collect an answer and ask the next question if due. Say whether the plan got shorter.

        Under an iteration budget, an answer is always collected one round after its question.
        """
        gained = False
        if self._call and (self._repeatable or self._call.answer.done()):
            gained = self._collect()
        if not self._call and not self._record.finished():
            self._ask(pool)
        return gained

    def stop(self) -> None:
        """End the call in hand, and keep what it found."""
        if self._call:
            if not self._repeatable:
                self._call.solver.stop(self._call.answer)
            self._collect()

    def _clock(self) -> tuple[float, float]:
        """Return the seconds gone and the seconds left."""
        budget = self._record.budget
        if budget.iterations is None:
            return budget.elapsed(), budget.seconds_left()
        gone = nominal_seconds(self._record.schedules, self._tasks)
        return gone, nominal_seconds(budget.iterations, self._tasks) - gone

    def _ask(self, pool: Executor) -> None:
        record, (gone, left) = self._record, self._clock()
        proofs, windows = self._proofs, self._windows
        setup = self._tasks * 2e-4  # a call shorter than this only builds its model
        allowed = min(left, proofs.share * (gone + left) - proofs.spent)
        shortest = max(_SHORTEST_CALL, setup)
        if max(_FIRST_CALL, proofs.spent) <= proofs.share * gone and allowed >= shortest:
            account, seconds = proofs, min(allowed, max(2 * shortest, 2 * proofs.spent))
            question = cpsat.whole(record.project, record.bound, record.target)
        elif left < gone and windows.spent + shortest <= windows.share * gone and left > shortest:
            account, seconds = windows, min(left, _WINDOW_CALL + setup)
            size = min(self._tasks, round(self._window_size))
            first = int(self._rng.integers(self._tasks - size + 1))
            question = cpsat.window(record.project, record.starts, first, size, record.bound)
        else:
            return
        solver = cpsat.Solver(int(self._rng.integers(2**31)))
        limits = (math.inf, seconds) if self._repeatable else (seconds, math.inf)
        answer = pool.submit(solver.answer, record.project, question, *limits)
        self._call = _Call(account, solver, answer, seconds, gone)

    def _collect(self) -> bool:
        assert self._call
        call, self._call = self._call, None
        answer = call.solver.wait(call.answer, self._record.budget)
        call.account.spent += call.seconds if self._repeatable else self._clock()[0] - call.began
        gained = self._record.offer(answer.starts)
        if call.account is self._proofs:
            self._record.prove(answer.bound)
        else:
            self._window_size = max(8, self._window_size * (1.1 if answer.finished else 0.85))
            self._window_size = min(self._tasks, self._window_size)
            call.account.share = min(0.5, max(0.03, call.account.share * (2 if gained else 0.97)))
        return gained
