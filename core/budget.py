"""How long a solver may work, and what it can say when it stops."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum


class Status(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    UNKNOWN = "unknown"


def cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Budget:
    """Seconds from now, or iterations, or whichever ends first. A solver may also be cancelled.

    With iterations, the clock never steers the solver: it can only end the work early.
    """

    seconds: float = math.inf
    iterations: int | None = None
    cancelled: Callable[[], bool] = lambda: False
    _began: float = field(default_factory=time.monotonic, init=False)

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def seconds_left(self) -> float:
        return max(0.0, self.seconds - self.elapsed())

    def share(self, part: float, spent: int = 0) -> "Budget":
        """Return this part of what is left, after `spent` iterations."""
        left = self.iterations and max(1, round(part * (self.iterations - spent)))
        return Budget(part * self.seconds_left(), left, self.cancelled)

    def used(self, iterations: int) -> float:
        """Return the share of the budget that is gone, from 0 to 1."""
        if self.iterations is not None:
            return min(1.0, iterations / self.iterations)
        return min(1.0, self.elapsed() / self.seconds)

    def over(self, iterations: int = 0) -> bool:
        return self.used(iterations) >= 1 or self.seconds_left() == 0 or self.cancelled()


class Cancelled(Exception):
    """Raised by work that has nothing to keep when it is cancelled."""
