"""What executions come to, as records. Times are in the project's ticks, and need not be whole."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

ListName = Literal["fixed_order", "plan_order", "rule", "tuned"]
PolicyName = Literal[
    "fixed_order",
    "plan_order",
    "rule",
    "tuned",
    "resolve",
    "network",
    "hindsight",
    "hindsight_network",
]
MAX_DISPATCHED = 5_000  # tasks, for policies that decide move by move
PERFECT = "perfect"
USUAL_SPREAD = 0.3


@dataclass(frozen=True)
class Uncertainty:
    """A `spread` takes the place of all estimates. `by_group` correlates only within a group."""

    spread: float | None = None
    correlation: float = 0.0
    by_group: bool = False


@dataclass(frozen=True)
class Swing:
    """The mean finish if a task takes its P10 or its P90, or with and without some outages.

    Without a task or a resource, the outages are those of all workers.
    """

    low: float
    high: float
    task: int | None = None
    resource: int | None = None


@dataclass(frozen=True)
class Miss:
    """How often a task breaks one of its dates, or a maximum lag from another."""

    task: int
    rule: str
    count: int
    other: int | None = None


@dataclass(frozen=True)
class Risk:
    """`ends` are sorted. `forced` counts those in which a capacity or balance could not be kept."""

    policy: str
    uncertainty: Uncertainty
    ends: tuple[float, ...]
    critical: tuple[int, ...]
    finishes: tuple[tuple[float, float], ...]  # each task's P50 and P80
    misses: tuple[Miss, ...]
    forced: int
    swings: tuple[Swing, ...]
    device: str = "cpu"


@dataclass(frozen=True)
class Outcome:
    """A policy's makespan in each scenario, and in how many it broke a rule or missed a date."""

    makespans: tuple[float, ...]
    faults: int = 0
    decision_seconds: float = 0.0
    slowest_seconds: float = 0.0


@dataclass(frozen=True)
class Comparison:
    """`proven` counts the scenarios in which no policy could beat perfect information."""

    uncertainty: Uncertainty
    outcomes: dict[str, Outcome]
    proven: int = 0
    notes: tuple[str, ...] = ()
    device: str = "cpu"


class Lack(StrEnum):
    NOTHING = "nothing"
    LINKS = "links"
    BREAK = "break"
    CREW = "crew"
    RESOURCE = "resource"


@dataclass(frozen=True)
class Ready:
    """A task whose predecessors allow it, what it lacks, and a task that is to go before it."""

    task: int
    lack: Lack
    resource: int | None = None
    turn_of: int | None = None


@dataclass(frozen=True)
class Candidate:
    """Starting a task or, without one, waiting: the expected finish, and the loss to the choice.

    Each has one standard error. `penalty` is what missed dates add to the loss.
    """

    task: int | None
    mode: int
    finish: float
    error: float
    loss: float
    loss_error: float
    penalty: float


@dataclass(frozen=True)
class Decision:
    """The start of a task, or a wait although some could start. The choice is the first candidate.

    `weighed` says that the candidates' figures made the choice, and `overruled` that the policy's
    list would have made another. `ready` is in the order of that list.
    """

    time: float
    task: int | None
    ready: tuple[Ready, ...]
    candidates: tuple[Candidate, ...]
    futures: int
    weighed: bool
    overruled: bool
    contested: bool


@dataclass(frozen=True)
class Stop:
    """An outage of a resource, or else of a worker."""

    begins: float
    ends: float
    resource: int | None = None
    worker: int | None = None


@dataclass(frozen=True)
class Replay:
    """`works` are the durations as they turned out, without the time in which work stood still."""

    policy: str
    scenario: int
    starts: tuple[float, ...]
    finishes: tuple[float, ...]
    works: tuple[float, ...]
    modes: tuple[int, ...]
    crews: tuple[tuple[int, ...], ...]
    latest_starts: tuple[float, ...]
    stops: tuple[Stop, ...]
    decisions: tuple[Decision, ...]
    misses: tuple[Miss, ...]
    forced: bool
    device: str = "cpu"
