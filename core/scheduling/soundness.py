"""Refuses a project that is nonsense, or that has a task which could not be done even alone."""

from collections import Counter
from typing import TYPE_CHECKING

from core.errors import InputError, quoted
from core.scheduling.calendars import MAX_YEARS
from core.scheduling.extent import serial_length_of
from core.scheduling.limits import (
    MAX_AMOUNT,
    MAX_DOWN,
    MAX_MODES,
    MAX_NEEDS,
    MAX_OUTAGES,
    MAX_PRIORITY,
    MAX_TICKS,
    check_size,
)
from core.scheduling.parts import MOMENTS, Kind, Mode, Resource, Task, Worker

if TYPE_CHECKING:
    from core.scheduling.project import Project


def check(project: "Project") -> None:
    parts = project.tasks, project.resources, project.links, project.workers, project.calendars
    check_size(*map(len, parts))
    _names(project)
    _resources(project)
    for task in project.tasks:
        _task(project, task)
    _links(project)
    _outages(project)
    for task, modes, usable in zip(project.tasks, project.modes, project.usable, strict=True):
        if not usable:
            which = f"No mode of {task.label} can be used. " * (len(modes) > 1)
            raise InputError(f"{which}{obstacle(project, task, modes[task.planned_mode])}")
    _ = project.order
    _length(project)


def obstacle(project: "Project", task: Task, mode: Mode) -> str | None:
    """Say why the task cannot be done in this mode, however it is scheduled."""
    for demand in mode.demands if mode.duration else ():
        resource = project.resources[demand.resource]
        over = demand.amount > resource.capacity and resource.kind is Kind.RENEWABLE
        if over and demand.amount > (most := max(resource.capacities)):
            return (
                f"The demand of {task.label} for {resource.name} is "
                f"{resource.scale.text(demand.amount)}, but its capacity is "
                f"{resource.scale.text(most)}. Raise the capacity or lower the demand."
            )
    if mode.needs and not project.crews[mode.needs].possible:
        crew = project.crews[mode.needs]
        for need in mode.needs:
            if (able := project.crews.mask(need).bit_count()) < need.count:
                return _too_few(task, need.label, need.count, able)
        for needs, count, able in zip(crew.needs, crew.counts, crew.members.sum(1), strict=True):
            if able < count or count > crew.size:
                behind = needs if len(needs) > 1 else mode.needs
                skills = " and ".join(need.label for need in behind)
                return _too_few(task, skills, count, min(able, crew.size))
    return None


def _too_few(task: Task, skills: str, count: int, able: int) -> str:
    return (
        f"For {skills}, {task.label} needs {count} of the workers, but only {able} can do that. "
        "Add a worker, or give one the skill."
    )


def _names(project: "Project") -> None:
    if not project.tasks:
        raise InputError("The project has no tasks. Add at least one.")
    for kind, names in (
        ("task id", [task.id for task in project.tasks]),
        ("resource name", [resource.name for resource in project.resources]),
        ("worker's name", [worker.name for worker in project.workers]),
    ):
        for name, count in Counter(names).items():
            if count > 1:
                raise InputError(
                    f"The {kind} {quoted(name)} is used {count} times. Make each one unique."
                )


def _resources(project: "Project") -> None:
    for resource in project.resources:
        if not all(0 <= capacity <= MAX_AMOUNT for capacity in resource.capacities):
            raise InputError(
                f"The capacity of {resource.name} is outside 0 to "
                f"{resource.scale.text(MAX_AMOUNT)}. Correct it, or use a larger unit."
            )
        times = [0, *(time for time, _ in resource.changes)]
        if times != sorted(set(times)) or (resource.changes and resource.kind != Kind.RENEWABLE):
            raise InputError(
                f"The capacity of {resource.name} may change only if it is renewable, and once "
                "at a time. Remove a row."
            )
    for worker in project.workers:
        if any(not 0 <= first <= last for first, last in worker.absences):
            raise InputError(f"An absence of {worker.name} ends before it begins. Correct it.")


def _task(project: "Project", task: Task) -> None:
    modes, resources = task.modes, project.resources
    times = [getattr(task, name) or 0 for name in (*MOMENTS, "remaining")]
    if min(*times, *(mode.duration for mode in modes)) < 0:
        raise InputError(f"The times of {task.label} are negative. Use 0 or more.")
    if max(times) > MAX_TICKS:
        raise InputError(f"A date of {task.label} is past the limit. Use a larger unit of time.")
    if task.finished is not None and (task.started is None or task.finished < task.started):
        raise InputError(f"The actual finish of {task.label} is before its start. Correct it.")
    if not 0 <= task.priority <= MAX_PRIORITY:
        raise InputError(f"The priority of {task.label} is outside 0 to {MAX_PRIORITY}. Lower it.")
    if len(modes) > MAX_MODES or any(len(mode.needs) > MAX_NEEDS for mode in modes):
        raise InputError(
            f"A task may have {MAX_MODES} modes and need {MAX_NEEDS} skills, but {task.label} has "
            "more. Split it up."
        )
    for mode in modes:
        used = {demand.resource for demand in mode.demands}
        if len(used) < len(mode.demands) or not all(0 <= r < len(resources) for r in used):
            raise InputError(f"The demands of {task.label} must name each resource once.")
        for demand in mode.demands:
            if not 0 <= demand.amount <= MAX_AMOUNT:
                resource = resources[demand.resource]
                if demand.amount < 0 and resource.kind is not Kind.BALANCE:
                    raise InputError(
                        f"The demand of {task.label} for {resource.name} is negative. "
                        "Use 0 or more."
                    )
                if abs(demand.amount) > MAX_AMOUNT:
                    raise InputError(
                        f"The demand of {task.label} for {resource.name} is past the limit. "
                        "Use a larger unit."
                    )


def _links(project: "Project") -> None:
    tasks = project.tasks
    for link in project.links:
        if not (0 <= link.before < len(tasks) and 0 <= link.after < len(tasks)):
            raise InputError("A link names a task that is not in the project. Remove the link.")
        if link.max_lag is not None and link.before == link.after:
            raise InputError(
                f"There is a link from {tasks[link.after].label} to itself. Remove it."
            )


def _outages(project: "Project") -> None:
    for resource in project.resources:
        if resource.outage and resource.kind is not Kind.RENEWABLE:
            raise InputError(
                f"Only a renewable resource has outages. Remove those of {resource.name}."
            )
    supplies: list[Resource | Worker] = [*project.resources, *project.workers]
    for each in supplies:
        if (outage := each.outage) is None:
            continue
        if not 0 < outage.lasts <= MAX_DOWN * outage.every or outage.every > MAX_TICKS:
            raise InputError(
                f"The outages of {each.name} must last over 0, and at most {MAX_DOWN} times as "
                "long as the time between them. Correct both."
            )
        if outage.every * MAX_OUTAGES < serial_length_of(project):
            raise InputError(
                f"{each.name} would fail over {MAX_OUTAGES:,} times in this project, which is the "
                "limit. Lower its capacity instead."
            )


def _length(project: "Project") -> None:
    if serial_length_of(project) > MAX_TICKS:
        raise InputError(
            f"The durations add up to more than {project.time.text(MAX_TICKS)}, which is the "
            "limit. Use a larger unit of time or fewer decimals."
        )
    if project.timeline and max(project.last_date, project.critical_path) > project.timeline.end:
        raise InputError(
            f"The project runs for over {MAX_YEARS} years, which is the limit. "
            "Correct its dates and durations."
        )
