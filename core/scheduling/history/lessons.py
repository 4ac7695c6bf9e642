"""What was learned, with its evidence, and the project that results from accepting it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.scheduling.parts import Estimate, Link, Outage
from core.scheduling.project import Project
from core.scheduling.result import Schedule


@dataclass(frozen=True)
class Calibration:
    """On records that were held out: how many fell under the P10, the P50 and the P90.

    The losses are pinball losses on the logarithm: the model's, and one range's for all tasks.
    """

    records: int
    under: tuple[int, int, int]
    loss: float
    pooled_loss: float
    by_project: bool


@dataclass(frozen=True)
class Durations:
    """An estimate for each task, and the words that go with the longest and shortest overruns."""

    estimates: tuple[Estimate, ...]
    usual: Estimate
    effects: tuple[tuple[str, float], ...]
    correlation: float
    records: int
    check: Calibration


@dataclass(frozen=True)
class Outages:
    """The shares of periods that were short: in the first three quarters, and in the last."""

    name: str
    outage: Outage
    spells: int
    periods: int
    expected: float
    held_out: float


@dataclass(frozen=True)
class Precedence:
    """It holds in all of the examples, and nothing else explains the start in the `tight` ones."""

    link: Link
    examples: int
    tight: int
    shared: str  # a resource that both tasks use, if any


@dataclass(frozen=True)
class Capacity:
    """In so many examples the peak is `reached`, and a task `waited` as if it were the limit."""

    resource: int
    peak: int
    examples: int
    reached: int
    waited: int


@dataclass(frozen=True)
class Habits:
    """How many unlinked pairs of tasks are in the order of an example that was held out."""

    wishes: Schedule
    examples: int
    agreement: float
    solver_agreement: float


Lesson = Durations | Outages | Precedence | Capacity | Habits


@dataclass(frozen=True)
class Findings:
    """`remarks` say what was too little to learn from, or was left out."""

    lessons: tuple[Lesson, ...] = ()
    remarks: tuple[str, ...] = ()

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(self.lessons + other.lessons, self.remarks + other.remarks)


def accepted(project: Project, lessons: Sequence[Lesson]) -> Project:
    """Apply all but the habits, which change the plan and not the project."""
    tasks, links = list(project.tasks), list(project.links)
    resources, workers = list(project.resources), list(project.workers)
    for lesson in lessons:
        match lesson:
            case Durations(estimates):
                tasks = [
                    task.with_modes(
                        *(replace(m, estimate=own if m.duration else None) for m in task.modes)
                    )
                    for task, own in zip(tasks, estimates, strict=True)
                ]
            case Outages(name, outage):
                resources = [replace(r, outage=outage) if r.name == name else r for r in resources]
                workers = [replace(w, outage=outage) if w.name == name else w for w in workers]
            case Precedence(link):
                links.append(link)
            case Capacity(r, peak):
                resources[r] = replace(resources[r], capacity=peak)
    parts = tuple(tasks), tuple(links), tuple(resources), tuple(workers)
    return replace(project, tasks=parts[0], links=parts[1], resources=parts[2], workers=parts[3])
