"""The changes that a planner tries on a project. Each says in a few words what it is."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

from core.errors import InputError, quoted
from core.scheduling.parts import Link, LinkType, Need, Outage, Task
from core.scheduling.project import Project
from core.scheduling.readers import read_project
from core.scheduling.readers.cells import Names
from core.scheduling.readers.choices import Choices
from core.scheduling.readers.clock import tick_of
from core.scheduling.readers.dates import is_date
from core.scheduling.readers.own_plan import mode_named, worker_named
from core.scheduling.writer import (
    EDITABLE,
    ESTIMATE_COLUMNS,
    Columns,
    setup_columns,
    table_files,
    task_columns,
)

_NUMBER = r"[0-9]{1,12}(\.[0-9]{1,6})?"
_BY_MODE = ("mode", "resources", "skills", "calendar", "workers", *ESTIMATE_COLUMNS)


def asked(
    project: Project, task_id: str, at: str = "", before: str = "", mode: str = "", worker: str = ""
) -> tuple[Project, str]:
    """Force a task to start at a time or before another, or to have a mode or a worker."""
    i = project.position(task_id)
    task, links, wishes = project.tasks[i], project.links, []
    if task.started is not None:
        raise InputError(f"Work on {task.label} has begun. Ask about a task that is still to come.")
    if at:
        task, words = _started_at(project, task, at)
        wishes.append(words)
    if before:
        other = project.position(before)
        if other == i:
            raise InputError("A task cannot come before itself. Name another.")
        # Against the links it is a maximum lag, so that the answer is a conflict, not a cycle.
        follows = _reaches(project, other, i)
        links += (Link(other, i, LinkType.SF, None, 0) if follows else Link(i, other),)
        wishes.append(f"is done before {project.tasks[other].label}")
    if mode:
        chosen = task.modes[k := mode_named(task, mode)]
        task = replace(task, planned_mode=0).with_modes(
            replace(chosen, name=chosen.name or f"mode {k + 1}")
        )
        wishes.append(f"is done in {'mode ' * bool(chosen.name)}{task.mode_name}")
    if worker:
        need = Need(project.workers[worker_named(project, worker)].name, among=True)
        task = task.with_modes(*(replace(m, needs=(*m.needs, need)) for m in task.modes))
        wishes.append(f"has {need.skill} in its crew")
    if not wishes:
        raise InputError("Nothing is asked. Give a time, another task, a mode or a worker.")
    tasks = (*project.tasks[:i], task, *project.tasks[i + 1 :])
    return replace(project, tasks=tasks, links=links), f"{task.label} {' and '.join(wishes)}"


def _started_at(project: Project, task: Task, text: str) -> tuple[Task, str]:
    """A date without a time means any start on that day."""
    first = tick_of(project, text, "The time")
    if not (project.timeline and is_date(text) and ":" not in text):
        return replace(task, pinned=first), f"starts at {project.when(first)}"
    last = tick_of(project, text, "The time", evening=True) - 1
    if last < first:
        raise InputError(
            f"Nobody works on {text}, or it is before the project starts. Choose a working day."
        )
    last = (
        last // project.tick * project.tick
        if last // project.tick * project.tick >= first
        else first
    )
    by = last if task.start_by is None else min(last, task.start_by)
    return replace(
        task, release=max(task.release, first), start_by=by, pinned=None
    ), f"starts on {project.when(first)[:-6]}"


def _reaches(project: Project, first: int, last: int) -> bool:
    reached = {first}
    for task in project.order:
        if task in reached:
            reached.update(project.successors[task])
    return last in reached


def as_planned_until(project: Project, status: int) -> Project:
    """Move the status date on, and take all planned work before it as done."""
    if status < project.status:
        raise InputError(
            f"The status date is already {project.when(project.status)}. Give a later one."
        )
    tasks = list(project.tasks)
    for i, task in enumerate(tasks):
        if task.finished is None and task.planned is not None and task.planned < status:
            mode = project.modes[i][task.planned_mode]
            breaks = project.breaks[mode.calendar]
            finish, started = (
                int(breaks.finish(task.planned, mode.duration)),
                task.planned if task.started is None else task.started,
            )
            left = int(breaks.worked(finish) - breaks.worked(status))
            if finish <= status:
                tasks[i] = replace(
                    task, started=started, finished=finish, remaining=None, planned=started
                )
            else:
                tasks[i] = replace(
                    task,
                    started=started,
                    remaining=left,
                    planned=int(breaks.resumed(breaks.worked(status))),
                )
    return replace(project, tasks=tuple(tasks), status=status)


@dataclass(frozen=True)
class Edits:
    """As typed. `cells` are TASK.COLUMN=VALUE, and `workers` NAME=SKILLS."""

    cells: list[str] = field(default_factory=list)
    capacities: list[str] = field(default_factory=list)
    workers: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.cells or self.capacities or self.workers)


def pair_in(text: str, example: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{quoted(text)} has no equals sign. Write it as {example}.")
    return name.strip(), value.strip()


def with_outages(project: Project, text: str) -> Project:
    """Add outages as typed: "Crane=40/4; Fitters=60/8/2". Times are in the project's unit."""
    resources, workers = list(project.resources), list(project.workers)
    names = Names([each.name for each in resources] + [one.name for one in workers])
    for item in filter(str.strip, text.split(";")):
        written, value = pair_in(item, "Crane=40/4")
        if (name := names.find(written)) is None:
            some = ", ".join(list(names.names)[:8])
            raise InputError(f"There is no resource or worker {quoted(written)}. Use {some}.")
        if not re.fullmatch(rf"{_NUMBER}/{_NUMBER}(/{_NUMBER})?", value := value.replace(" ", "")):
            raise InputError(
                f"The outages of {name} are {quoted(value)}. Write two numbers, as 40/4."
            )
        every, lasts, *units = map(Decimal, value.split("/"))
        unit = project.time.steps_per_unit
        outage = Outage(float(every * unit), float(lasts * unit))
        for r, each in enumerate(resources):
            if each.name == name:
                amount = max(1, each.scale.steps(units[0])) if units else 0
                resources[r] = replace(each, outage=replace(outage, amount=amount))
        workers = [replace(one, outage=outage) if one.name == name else one for one in workers]
    return replace(project, resources=tuple(resources), workers=tuple(workers)) if text else project


def edited(project: Project, edits: Edits) -> Project:
    tasks, setup = task_columns(project, blank=EDITABLE), setup_columns(project)
    for text in edits.cells:
        place, value = pair_in(text, "A12.duration=5")
        key, _, column = place.rpartition(".")
        column = (
            next((name for name in tasks if name.startswith("duration_")), "")
            if column == "duration"
            else column
        )
        if column not in tasks:
            raise InputError(
                f"There is no column {quoted(column)}. Use duration, {', '.join(list(tasks)[1:])}."
            )
        task = project.tasks[project.position(key)]
        mode = task.planned_mode if column in _BY_MODE or column.startswith("duration") else 0
        tasks[column][tasks["id"].index(key) + mode] = value
    for text in edits.workers:
        name, skills = pair_in(text, "Welder 4=welding:2")
        table = setup.setdefault("workers", {"worker": [], "skills": []})
        for column, cells in table.items():
            cells.append({"worker": name, "skills": skills}.get(column, ""))
    capacities = dict(pair_in(text, "crane=2") for text in edits.capacities)
    known = {resource.name.casefold() for resource in project.resources}
    if unknown := [name for name in capacities if name.casefold() not in known and not edits.cells]:
        raise InputError(
            f"There is no resource {quoted(unknown[0])}. Use "
            f"{', '.join(r.name for r in project.resources[:8])}."
        )
    return from_tables(project, tasks, setup, Choices(capacities=capacities))


def from_tables(
    project: Project, tasks: Columns, setup: dict[str, Columns], choices: Choices | None = None
) -> Project:
    """Read a project's own tables again, after they were edited."""
    changed = read_project(table_files("Edited", tasks, setup), choices)
    return replace(
        changed, name=project.name, notes=tuple(dict.fromkeys(project.notes + changed.notes))
    )


def differences(before: Project, after: Project) -> list[str]:
    """Name what was edited."""
    found = []
    old, new = ({"tasks": task_columns(p)} | setup_columns(p) for p in (before, after))
    for title in dict.fromkeys([*old, *new]):
        first, second = (_keyed(tables.get(title, {})) for tables in (old, new))
        for key in dict.fromkeys([*first, *second]):
            name = f"task {key[0]}" if title == "tasks" else str(key[0])
            if key not in first or key not in second:
                found.append(f"{name} is {'added' if key in second else 'removed'}")
                continue
            for column in dict.fromkeys([*first[key], *second[key]]):
                was, now = first[key].get(column, ""), second[key].get(column, "")
                if was != now and column not in ("start", "start_date"):
                    what = (
                        column.split("_")[0]
                        if column.startswith("duration")
                        else column.replace("_", " ")
                    )
                    found.append(
                        f"{name} has {what} {now}" if now != "" else f"{name} has no {what}"
                    )
    return found


def _keyed(columns: Columns) -> dict[tuple[object, int], dict[str, object]]:
    rows: dict[tuple[object, int], dict[str, object]] = {}
    counts: dict[object, int] = {}
    for row in zip(*columns.values(), strict=True):
        counts[row[0]] = counts.get(row[0], 0) + 1
        rows[row[0], counts[row[0]]] = dict(zip(columns, row, strict=True))
    return rows
