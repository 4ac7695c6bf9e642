"""Example schedules, laid on a project's tasks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError, located
from core.scale import MAX_DECIMALS
from core.scheduling.calendars import Ints, timeline_of
from core.scheduling.project import Project
from core.scheduling.readers.cells import Names, items_in
from core.scheduling.readers.clock import SERIAL_DATE, UNIT, Clock
from core.scheduling.readers.dates import Dates, is_date
from core.scheduling.readers.layout import PLAN_HEADINGS
from core.scheduling.readers.own_plan import mode_named
from core.tables import Table

_UNIT = rf"(?: (?:in )?{UNIT})?"
HEADINGS = {
    "example": "schedule|example|project|plan",
    "id": PLAN_HEADINGS["id"],
    "name": "(?:task |activity )?name|task|activity",
    "start": f"start{_UNIT}",
    "finish": f"(?:finish|end){_UNIT}",
    "start_date": "start date",
    "finish_date": "(?:finish|end) date",
    "mode": PLAN_HEADINGS["mode"],
    "workers": PLAN_HEADINGS["workers"],
}
REQUIRED = (("id", "start"), ("id", "start_date"), ("name", "start"), ("name", "start_date"))
MAX_TASKS, MAX_EXAMPLES = 2_000, 500
ABSENT = -1


@dataclass(frozen=True)
class Example:
    """Starts and finishes by task, in the project's ticks. A task that it lacks is `ABSENT`."""

    starts: Ints
    finishes: Ints
    modes: dict[int, int] = field(default_factory=dict)
    crews: dict[int, tuple[int, ...]] = field(default_factory=dict)

    @property
    def present(self) -> NDArray[np.bool_]:
        return np.asarray(self.starts != ABSENT)


def closure(project: Project) -> NDArray[np.bool_]:
    """Say for each two tasks whether links lead from the first to the second."""
    leads = np.zeros((len(project.tasks),) * 2, bool)
    for task in reversed(project.order):
        for after in project.successors[task]:
            leads[task] |= leads[after]
            leads[task, after] = True
    return leads


def examples_in(table: Table, project: Project) -> Iterator[tuple[Example, int]]:
    """Yield each schedule, and how many of its rows are no task of the project."""
    groups: dict[str, list[tuple[int, list[str]]]] = {}
    for number, row in table.rows:
        groups.setdefault(table.cell(row, "example"), []).append((number, row))
    if len(project.tasks) > MAX_TASKS or len(groups) > MAX_EXAMPLES:
        raise InputError(
            f"Learning from schedules is limited to {MAX_TASKS:,} tasks and {MAX_EXAMPLES} "
            "examples. Use a part of them."
        )
    suffix = "" if "start" in table.columns else "_date"
    columns = [f"start{suffix}", f"finish{suffix}"]
    dates = Dates([table.cell(row, column) for _, row in table.rows for column in columns])
    for rows in groups.values():
        yield _example(table, rows, project, columns, dates)


def _example(
    table: Table,
    rows: Sequence[tuple[int, list[str]]],
    project: Project,
    columns: list[str],
    dates: Dates,
) -> tuple[Example, int]:
    times = _times(table, rows, project, columns, dates)
    example, strangers = Example(*np.full((2, len(project.tasks)), ABSENT)), 0
    named = {task.name: i for i, task in enumerate(project.tasks)}
    positions = project.positions if "id" in table.columns else named
    keys, workers = Names(positions), Names({one.name: w for w, one in enumerate(project.workers)})
    for (number, row), (start, finish) in zip(rows, times, strict=True):
        key = keys.find(table.cell(row, "id" if "id" in table.columns else "name"))
        strangers += key is None
        if key is None or start is None:
            continue
        task = project.tasks[i := positions[key]]
        if example.starts[i] != ABSENT or (finish is not None and finish < start):
            raise InputError(
                f"Row {number}: {task.label} has a second start, or ends before it starts. Correct "
                'it, or name each schedule in a column "schedule".'
            )
        with suppress(InputError):  # a mode that the task no longer has
            example.modes[i] = mode_named(task, table.cell(row, "mode"))
        mode = task.modes[example.modes.get(i, 0)]
        example.starts[i], example.finishes[i] = (
            start,
            start + mode.duration if finish is None else finish,
        )
        crew = [workers.find(name) for name in items_in(table.cell(row, "workers"), workers)]
        if crew and all(crew):
            example.crews[i] = tuple(
                sorted(w for w, one in enumerate(project.workers) if one.name in crew)
            )
    return example, strangers


def _times(
    table: Table,
    rows: Sequence[tuple[int, list[str]]],
    project: Project,
    columns: list[str],
    dates: Dates,
) -> list[list[int | None]]:
    """Dates count the working time of the project's calendars, from the schedule's first."""
    time, texts = project.time, [table.cell(row, columns[0]) for _, row in rows]
    first = min((dates.read(text, "A start") for text in texts if is_date(text)), default=None)
    if first and not project.start:
        raise InputError(
            f"The schedules have dates, but the project has none. Write numbers of {time.unit}s."
        )
    if project.start and all(map(SERIAL_DATE.fullmatch, texts)):
        raise InputError(
            f"A start is {texts[0]}, a spreadsheet's number for a date. Write it as a date."
        )
    clock = Clock(time.unit, time.unit, dates, project.start, day=time.day)

    def tick(text: str, column: str) -> int | None:
        if first and text:
            return timeline_of(first, project.calendars).tick_at(
                dates.read(text, f"The {column}", "finish" in column)
            )
        steps = clock.span(table, text, f"The {column}", column) if text else None
        return steps and (
            steps if project.start else round(steps / 10 ** (MAX_DECIMALS - time.decimals))
        )

    found = []
    for number, row in rows:
        with located(f"Row {number}"):
            found.append([tick(table.cell(row, column), column) for column in columns])
    return found
