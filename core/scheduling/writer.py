"""From a project to the tables that read back as the same project."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby

from core.scale import Scale
from core.scheduling.calendars import Calendar, Spans
from core.scheduling.parts import ALWAYS, DATES, Kind, Link, Mode, Need, Outage, Shape, Task
from core.scheduling.project import Project
from core.scheduling.readers import SETUP
from core.scheduling.readers.calendar_tables import WEEKDAYS
from core.scheduling.readers.cells import listable
from core.scheduling.readers.outline import GROUP_MARK
from core.scheduling.result import Schedule
from core.tables import write_columns, write_sections

Columns = dict[str, list[object]]
_FINISHES = ("finish_from", "deadline", "due")
ESTIMATE_COLUMNS = ("optimistic", "most_likely", "pessimistic", "distribution")
EDITABLE = (
    *(*DATES, "priority", "actual_start", "actual_finish", "remaining", *ESTIMATE_COLUMNS),
    *("from", "absent", "outage_every", "outage_lasts", "outage_units"),
)
_ALWAYS_THERE = ("id", "name", "predecessors", "resources", "capacity", "worker", "skills")


def with_plan(project: Project, plan: Schedule) -> Project:
    """Make a plan the project's planned one."""
    count = len(project.tasks)
    parts = zip(
        project.tasks,
        plan.starts,
        plan.modes or [0] * count,
        plan.crews or [()] * count,
        strict=True,
    )
    tasks = (replace(t, planned=s, planned_mode=m, planned_crew=c) for t, s, m, c in parts)
    return replace(project, tasks=tuple(tasks))


def moment(project: Project, tick: int | None, finish: bool = False) -> object:
    """Write a date, or else a number."""
    if tick is None or project.timeline is None:
        return "" if tick is None else project.time.number(tick)
    return written(project.timeline.date(tick, finish))


def written(date: datetime) -> str:
    return date.isoformat(" ", "minutes")


def demands_text(project: Project, mode: Mode) -> list[str]:
    held = ((project.resources[d.resource], d.amount) for d in mode.demands)
    return [f"{listable(r.name)}[{digits(r.scale.number(amount))}]" for r, amount in held]


def need_text(need: Need) -> str:
    level, count = f":{need.level}" * bool(need.level), f"[{need.count}]" * (need.count > 1)
    return "with " * need.among + (listable(need.skill, True) or "anyone") + level + count


def link_text(project: Project, link: Link) -> str:
    text, number = listable(project.tasks[link.before].id), project.time.number
    if link.plain:
        return text
    bounded = link.max_lag is not None
    text += link.type
    if link.lag is not None and (link.lag or bounded):
        text += "+" * (link.lag >= 0) + digits(number(link.lag))
    text += f"..{digits(number(link.max_lag or 0))}" * bounded
    return text + (f"@{listable(project.calendars[link.calendar].name)}" if link.calendar else "")


def digits(number: object) -> str:
    """Write a number for inside a text cell, where 1.125 could be taken for a thousand and more."""
    text = f"{number:f}" if isinstance(number, float) else str(number)
    whole, _, decimals = text.partition(".")
    decimals = decimals.rstrip("0")
    return f"{whole}.{decimals}{'0' * (len(decimals) == 3)}".rstrip(".")


def task_columns(
    project: Project, more: Mapping[str, Sequence[object]] | None = None, blank: Sequence[str] = ()
) -> Columns:
    """Write a row for each mode. `more` adds columns with a cell for each task's planned mode.

    Optional columns that no task uses are left out, unless they are named in `blank`.
    """
    into: list[list[str]] = [[] for _ in project.tasks]
    for link in project.links:
        into[link.after].append(link_text(project, link))
    rows = []
    for i, task in enumerate(project.tasks):
        for k, mode in enumerate(task.modes):
            row = _mode_cells(project, task, k, mode, ";".join(into[i]) * (k == 0))
            row |= _task_cells(project, task) if k == 0 else {}
            if k == task.planned_mode:
                row |= _planned_cells(project, task) | {
                    name: cells[i] for name, cells in (more or {}).items()
                }
            rows.append(row)
    columns = _columns(rows, blank)
    if not project.workers:
        del columns["skills"]
    return columns


def _mode_cells(project: Project, task: Task, k: int, mode: Mode, links: str) -> dict[str, object]:
    return {
        "id": task.id,
        "name": task.name,
        "mode": mode.name or (str(k + 1) if task.other_modes else ""),
        f"duration_{project.time.unit}s": project.time.number(mode.duration),
        "predecessors": links,
        "resources": ";".join(demands_text(project, mode)),
        "skills": ";".join(map(need_text, mode.needs)),
        "calendar": project.calendars[mode.calendar].name if len(project.calendars) > 1 else "",
    } | _estimate_cells(project, mode)


def _estimate_cells(project: Project, mode: Mode) -> dict[str, object]:
    if (estimate := mode.estimate) is None:
        return dict.fromkeys(ESTIMATE_COLUMNS, "")
    points = (estimate.low, estimate.likely, estimate.high)
    lengths: list[object] = [
        round(project.time.number(point * mode.duration), 6) for point in points
    ]
    if project.start and any(round(point * mode.duration, 4) % 1 for point in points):
        lengths = [f"{digits(100.0 * point)}%" for point in points]  # no whole minutes
    shape = "" if estimate.shape is Shape.TRIANGULAR else estimate.shape.value
    return dict(zip(ESTIMATE_COLUMNS, (*lengths, shape), strict=True))


def _outage_cells(
    project: Project, outage: Outage | None, scale: Scale | None = None
) -> dict[str, object]:
    number = project.time.number
    cells: dict[str, object] = {
        "outage_every": number(outage.every) if outage else "",
        "outage_lasts": number(outage.lasts) if outage else "",
    }
    return (
        cells | {"outage_units": scale.number(outage.amount) or "" if outage else ""}
        if scale
        else cells
    )


def _task_cells(project: Project, task: Task) -> dict[str, object]:
    cells: dict[str, object] = {"group": GROUP_MARK.join(task.group)}
    for name in DATES:
        tick = getattr(task, name)
        cells[name] = moment(
            project, tick if tick or name != "release" else None, name in _FINISHES
        )
    return cells | {
        "priority": "" if task.priority == 1 else task.priority,
        "actual_start": moment(project, task.started),
        "actual_finish": moment(project, task.finished, task.finished != task.started),
        "remaining": "" if task.remaining is None else project.time.number(task.remaining),
    }


def _planned_cells(project: Project, task: Task) -> dict[str, object]:
    return {
        "start": "" if task.planned is None else project.time.number(task.planned),
        "start_date": moment(project, task.planned) if project.start else "",
        "workers": ";".join(listable(project.workers[w].name) for w in task.planned_crew),
    }


def _columns(rows: list[dict[str, object]], blank: Sequence[str] = ()) -> Columns:
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name, "") for row in rows] for name in names}
    kept = (*_ALWAYS_THERE, *blank)
    return {
        name: cells
        for name, cells in columns.items()
        if name in kept or cells.count("") < len(rows)
    }


def setup_columns(project: Project, blank: Sequence[str] = ()) -> dict[str, Columns]:
    """Write the tables beside the tasks, where the project has anything for them."""
    resources: list[dict[str, object]] = [
        {
            "name": each.name,
            "capacity": each.scale.number(capacity),
            "kind": "" if each.kind is Kind.RENEWABLE else each.kind.value,
            "from": moment(project, time or None),
        }
        | _outage_cells(project, None if time else each.outage, each.scale)
        for each in project.resources
        for time, capacity in ((0, each.capacity), *each.changes)
    ]
    workers: list[dict[str, object]] = [
        {
            "worker": one.name,
            "skills": ";".join(
                listable(s, True) + f":{level}" * (level != 1) for s, level in one.skills
            ),
            "shift": "" if one.calendar == ALWAYS else project.calendars[one.calendar].name,
            "absent": ";".join(
                f"{_end(project, a, False)}..{_end(project, b, True)}" for a, b in one.absences
            ),
        }
        | _outage_cells(project, one.outage)
        for one in project.workers
    ]
    settings: dict[str, object] = {
        "start": written(project.start) if project.start else "",
        "hours per day": project.time.day / 60 or "",
    }
    settings["status date"] = moment(project, project.status if project.tracked else None)
    tables: dict[str, list[dict[str, object]]] = {
        "resources": resources,
        "workers": workers,
        "calendars": [row for calendar in project.calendars for row in _calendar_rows(calendar)],
        "project": [
            {"setting": name, "value": value} for name, value in settings.items() if value != ""
        ],
    }
    return {name: _columns(rows, (*blank, "hours")) for name, rows in tables.items() if rows}


def _end(project: Project, tick: int, finish: bool) -> object:
    return moment(project, tick, finish) if project.start else digits(project.time.number(tick))


def _calendar_rows(calendar: Calendar) -> Iterator[dict[str, object]]:
    def row(days: str, spans: Spans) -> dict[str, object]:
        hours = "; ".join("-".join(f"{t // 60:02}:{t % 60:02}" for t in span) for span in spans)
        return {"calendar": calendar.name, "days": days, "hours": hours or "off"}

    for spans, group in groupby(
        zip(calendar.week, WEEKDAYS, strict=True), key=lambda pair: pair[0]
    ):
        days = [day for _, day in group]
        yield from [row("-".join(dict.fromkeys((days[0], days[-1]))), spans)] * bool(spans)
    yield from (row(day.isoformat(), spans) for day, spans in calendar.exceptions)


def table_files(stem: str, tasks: Columns, setup: Mapping[str, Columns]) -> dict[str, bytes]:
    """Name the tables so that the task table finds the others beside it."""
    files = {f"{stem}.tasks.csv": write_columns(tasks)}
    if setup.keys() - {"resources"}:
        return files | {f"{stem}.{SETUP}.csv": write_sections(setup)}
    return files | {
        f"{stem}.resources.csv": write_columns(setup.get("resources", {"name": [], "capacity": []}))
    }


def project_files(project: Project, stem: str) -> dict[str, bytes]:
    return table_files(stem, task_columns(project), setup_columns(project))
