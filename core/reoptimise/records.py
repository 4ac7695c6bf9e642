"""What a search is asked for and what it leaves behind. This loads no solver."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from core.budget import Status

Method = Literal[
    "auto", "naibrec", "suspen", "rote", "guided", "lp", "nearest", "random", "warm", "cold"
]
METHODS: tuple[Method, ...] = get_args(Method)
LEARNED = ("auto", "naibrec", "suspen", "rote")
FROM_REFERENCE = ("nearest", "random", "warm", "perfect")
OPTIMAL_GAP = 1e-4


class Broken(Exception):
    """A plan breaks a rule. The message says which, and where."""


@dataclass(frozen=True)
class Step:
    """One sub-problem. `cost` is that of the plan that it found, if that was the best so far."""

    move: str
    began: float
    seconds: float
    free: int
    status: Status
    cost: float | None = None


@dataclass(frozen=True)
class Outcome:
    """Costs are minimised. `bound` holds for the whole problem.

    `plan` begins with the decisions. `reopened_by` has, for each, the number of the first step
    that found a better plan while the decision was not held at its reference value, or -1.
    """

    method: str
    status: Status
    seconds: float
    cost: float | None = None
    bound: float | None = None
    plan: list[float] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    reopened_by: list[int] = field(default_factory=list)

    def trace(self) -> list[tuple[float, float]]:
        """Return when each better plan was found, and its cost."""
        return [(s.began + s.seconds, s.cost) for s in self.steps if s.cost is not None]


@dataclass(frozen=True)
class Miss:
    """What an infeasible problem lacks. `place` is an hour, or the name of a row."""

    place: str
    what: str
    amount: float
