"""The records that a project is made of. Times are in the project's ticks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from core.scale import Scale
from core.scheduling.limits import MAX_AMOUNT

ALWAYS = -1  # in place of a calendar's position: no break counts
# A task's fields that are points in time.
DATES = ("release", "start_by", "finish_from", "deadline", "pinned", "due")
MOMENTS = (*DATES, "planned", "started", "finished")


class Kind(StrEnum):
    RENEWABLE = "renewable"  # held while a task runs, and given back
    CONSUMABLE = "consumable"  # used up
    BALANCE = "balance"  # tipped either way as a task starts, at most by the capacity


class Shape(StrEnum):
    """How durations spread between three points."""

    TRIANGULAR = "triangular"
    PERT = "pert"
    UNIFORM = "uniform"
    LOGNORMAL = "lognormal"  # the points are passed in 10%, 50% and 90% of cases


@dataclass(frozen=True, slots=True)
class Estimate:
    """The optimistic, most likely and pessimistic duration, as multiples of the planned one."""

    low: float
    likely: float
    high: float
    shape: Shape = Shape.TRIANGULAR

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.low * factor, self.likely * factor, self.high * factor, self.shape)


@dataclass(frozen=True)
class Outage:
    """Unplanned stops, with the mean time between two and their mean length. 0 stops all units."""

    every: float
    lasts: float
    amount: int = 0


@dataclass(frozen=True)
class Resource:
    """A crew, machine, space, stock or balance. `changes` are times and new capacities."""

    name: str
    capacity: int
    scale: Scale = Scale()
    kind: Kind = Kind.RENEWABLE
    changes: tuple[tuple[int, int], ...] = ()
    outage: Outage | None = None

    @property
    def capacities(self) -> list[int]:
        return [self.capacity, *(capacity for _, capacity in self.changes)]

    def with_more(self, extra: int) -> "Resource":
        changes = tuple((time, min(MAX_AMOUNT, each + extra)) for time, each in self.changes)
        return replace(self, capacity=min(MAX_AMOUNT, self.capacity + extra), changes=changes)


@dataclass(frozen=True)
class Demand:
    """How much of the resource at one position in `Project.resources` a task takes."""

    resource: int
    amount: int


@dataclass(frozen=True)
class Need:
    """So many workers with a skill, or with that name. Without a skill, anyone will do.

    A worker fills one place. A need `among` the crew adds no place: it asks that so many of those
    who fill the others have the skill.
    """

    skill: str = ""
    count: int = 1
    level: int = 0
    among: bool = False

    @property
    def label(self) -> str:
        return (self.skill or "anyone") + f" at level {self.level}" * bool(self.level)


@dataclass(frozen=True)
class Worker:
    """A person with a level in each skill, who works on one task at a time."""

    name: str
    skills: tuple[tuple[str, int], ...] = ()
    absences: tuple[tuple[int, int], ...] = ()
    calendar: int = ALWAYS
    outage: Outage | None = None

    def meets(self, need: Need) -> bool:
        named = need.skill in ("", self.name)
        return named or any(s == need.skill and level >= need.level for s, level in self.skills)


@dataclass(frozen=True, slots=True)
class Mode:
    """One way to do a task. The duration is working time: work pauses in the calendar's breaks."""

    duration: int
    demands: tuple[Demand, ...] = ()
    needs: tuple[Need, ...] = ()
    calendar: int = 0
    name: str = ""
    estimate: Estimate | None = None


@dataclass(frozen=True, slots=True)
class Task:
    """A piece of work. Its own duration, demands, needs, calendar and estimate are its first mode.

    `due` may be missed, at a cost of `priority` for each tick. The other dates must hold.
    `planned` is the start in an earlier plan. A task that has `started` and not `finished` has
    `remaining` work, in its planned mode, and a plan's start for it is when that resumes.
    """

    id: str
    duration: int
    demands: tuple[Demand, ...] = ()
    name: str = ""
    release: int = 0
    needs: tuple[Need, ...] = ()
    calendar: int = 0
    mode_name: str = ""
    other_modes: tuple[Mode, ...] = ()
    start_by: int | None = None
    finish_from: int | None = None
    deadline: int | None = None
    pinned: int | None = None
    due: int | None = None
    priority: int = 1
    group: tuple[str, ...] = ()
    planned: int | None = None
    planned_mode: int = 0
    planned_crew: tuple[int, ...] = ()
    started: int | None = None
    finished: int | None = None
    remaining: int | None = None
    estimate: Estimate | None = None

    @property
    def label(self) -> str:
        """What a sentence calls this task."""
        if not self.name:
            return f"task {self.id}"
        return self.name if self.name.endswith(f" {self.id}") else f"{self.name} ({self.id})"

    @property
    def modes(self) -> tuple[Mode, ...]:
        first = Mode(
            self.duration, self.demands, self.needs, self.calendar, self.mode_name, self.estimate
        )
        return first, *self.other_modes

    def with_modes(self, first: Mode, *others: Mode) -> "Task":
        return replace(
            self,
            duration=first.duration,
            demands=first.demands,
            needs=first.needs,
            calendar=first.calendar,
            mode_name=first.name,
            estimate=first.estimate,
            other_modes=others,
        )

    def retimed(self, moment: Callable[[int], int], span: Callable[[int], int]) -> "Task":
        """Convert its points in time, and its lengths of time."""
        times: dict[str, Any] = {name: moment(t) for name in MOMENTS if (t := getattr(self, name))}
        others = tuple(
            Mode(span(m.duration), m.demands, m.needs, m.calendar, m.name, m.estimate)
            for m in self.other_modes
        )
        left = self.remaining and span(self.remaining)
        return replace(
            self, duration=span(self.duration), other_modes=others, remaining=left, **times
        )


class LinkType(StrEnum):
    """Which end of the earlier task is tied to which end of the later one."""

    FS = "FS"
    SS = "SS"
    FF = "FF"
    SF = "SF"

    @property
    def ends(self) -> tuple[bool, bool]:
        """Say for each of the two tasks whether its finish is meant."""
        return self[0] == "F", self[1] == "F"


@dataclass(frozen=True, slots=True)
class Link:
    """From an end of the task at `before` to an end of the one at `after`, between `lag` and
    `max_lag` of the calendar's working time pass. None sets no limit.
    """

    before: int
    after: int
    type: LinkType = LinkType.FS
    lag: int | None = 0
    max_lag: int | None = None
    calendar: int = 0

    @property
    def plain(self) -> bool:
        return self.type is LinkType.FS and self.lag == 0 and self.max_lag is None
