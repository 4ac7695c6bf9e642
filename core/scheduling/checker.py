"""Checks a plan against the rules. It shares no code with any solver."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.scheduling.project import Project


@dataclass(frozen=True)
class Violation:
    """A broken rule, with the positions of the tasks involved."""

    rule: str
    tasks: tuple[int, ...]
    message: str


def violations(project: Project, starts: Sequence[int]) -> list[Violation]:
    """List the rules that these start times break. An empty list means that the plan works."""
    if len(starts) != len(project.tasks):
        message = f"The plan has {len(starts)} start times for {len(project.tasks)} tasks."
        return [Violation("one_start_per_task", (), message)]
    return [
        *_not_before_release(project, starts),
        *_predecessors_first(project, starts),
        *_within_capacity(project, starts),
    ]


def _not_before_release(project: Project, starts: Sequence[int]) -> Iterator[Violation]:
    when = project.time.moment
    for i, task in enumerate(project.tasks):
        if starts[i] < task.release:
            yield Violation(
                "not_before_release",
                (i,),
                f"At {when(starts[i])}, {task.label} starts, but it may not start before "
                f"{when(task.release)}.",
            )


def _predecessors_first(project: Project, starts: Sequence[int]) -> Iterator[Violation]:
    when = project.time.moment
    for link in project.links:
        before, after = project.tasks[link.before], project.tasks[link.after]
        finish = starts[link.before] + before.duration
        if starts[link.after] < finish:
            yield Violation(
                "predecessors_first",
                (link.before, link.after),
                f"At {when(starts[link.after])}, {after.label} starts, but its predecessor "
                f"{before.label} runs until {when(finish)}.",
            )


def _within_capacity(project: Project, starts: Sequence[int]) -> Iterator[Violation]:
    """Sweep each resource through time, and report the moment at which each overload begins."""
    events: list[list[tuple[int, int, int]]] = [[] for _ in project.resources]
    for i, task in enumerate(project.tasks):
        for demand in task.demands:
            if task.duration > 0 and demand.amount > 0:
                events[demand.resource].append((starts[i], demand.amount, i))
                events[demand.resource].append((starts[i] + task.duration, -demand.amount, i))
    for resource, changes in zip(project.resources, events, strict=True):
        load = 0
        running: set[int] = set()
        for time, change, i in sorted(changes):  # at one moment, what ends comes first
            running ^= {i}
            load += change
            if load > resource.capacity >= load - change:
                names = ", ".join(project.tasks[k].label for k in sorted(running))
                yield Violation(
                    "within_capacity",
                    tuple(sorted(running)),
                    f"At {project.time.moment(time)}, {resource.name} has a capacity of "
                    f"{resource.scale.text(resource.capacity)}, but "
                    f"{resource.scale.text(load)} are needed by {names}.",
                )
