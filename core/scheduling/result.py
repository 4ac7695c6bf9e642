"""What a solver hands back."""

from dataclasses import dataclass

from core.budget import Status


@dataclass(frozen=True)
class Point:
    """The best makespan and the proven bound at one moment of a solve."""

    seconds: float
    makespan: int
    lower_bound: int


@dataclass(frozen=True)
class Result:
    """A plan and what is known about it. Times are in the project's ticks.

    Where the status is infeasible or unknown, `starts` is no answer: it is the shortest plan
    found, which misses the deadline, or a user's own plan, which breaks the rules in `broken`.
    `rule_makespan` is the baseline: what the latest-finish priority rule gives.
    """

    status: Status
    starts: tuple[int, ...]
    makespan: int
    lower_bound: int
    rule_makespan: int
    deadline: int | None = None
    seconds: float = 0.0
    schedules: int = 0
    trace: tuple[Point, ...] = ()
    own: bool = False
    broken: tuple[str, ...] = ()

    @property
    def answered(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)
