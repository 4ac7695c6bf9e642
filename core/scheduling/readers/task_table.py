"""The task table, with its table of capacities, and a table of start times."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from core.errors import InputError, located, quoted
from core.scale import Scale
from core.scheduling.project import MAX_TICKS, Demand, Link, Project, Resource, Task, check_size
from core.scheduling.readers.cells import (
    UNITS,
    Clock,
    Names,
    amount_in,
    demands_in,
    predecessors_in,
)
from core.tables import Table, simplified

_UNIT = rf"(?: (?:in )?(?:{'|'.join(UNITS)}))?"
_ID = "(?:task |activity )?(?:id|no|nr|number)"
TASK_HEADINGS = {
    "id": _ID,
    "name": "(?:task |activity )?name|task|activity",
    "duration": f"duration{_UNIT}",
    "predecessors": "predecessors?(?: ids?)?|preds?|depends on|dependencies",
    "resources": "resources?|resource (?:names?|demands?)",
    "release": f"release{_UNIT}",
}
CAPACITY_HEADINGS = {
    "name": "name|resources?|resource name",
    "capacity": "capacity|availability|available|max units",
    "renewable": "renewable",
}
START_HEADINGS = {"id": _ID, "start": f"start{_UNIT}"}
_YES, _NO = ("", "1", "true", "yes", "y"), ("0", "false", "no", "n")


@dataclass(frozen=True)
class Capacities:
    """Capacities by name. Resources that are used up, not given back, have None."""

    amounts: dict[str, Decimal | None]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Row:
    number: int
    id: str
    name: str
    duration: Decimal
    release: Decimal
    predecessors: str
    demands: dict[str, Decimal]


def read_capacities(table: Table) -> Capacities:
    check_size(resources=len(table.rows))
    amounts: dict[str, Decimal | None] = {}
    for number, row in table.rows:
        with located(f"Row {number}"):
            name, renewable = table.cell(row, "name"), table.cell(row, "renewable")
            if not name or name in amounts:
                raise InputError(f"The name {quoted(name)} is empty or taken. Use a new one.")
            if renewable.lower() not in _YES + _NO:
                raise InputError(f"Renewable is {quoted(renewable)}. Write yes or no.")
            amounts[name] = None
            if renewable.lower() in _YES:
                capacity = table.cell(row, "capacity")
                amounts[name] = amount_in(table, capacity, f"The capacity of {name}")
    used_up = [name for name, amount in amounts.items() if amount is None]
    notes = _listed("These resources are not renewable and were not used", used_up)
    notes += _listed("These columns of the capacities were not used", table.others().values())
    return Capacities(amounts, notes)


def read_tasks(name: str, table: Table, capacities: Capacities) -> Project:
    check_size(len(table.rows))
    known = Names(capacities.amounts)
    others = table.others()
    wide = {k: found for k, heading in others.items() if (found := known.find(heading))}
    unused = [heading for k, heading in others.items() if k not in wide]
    _check_columns(table, unused, needs_resources=bool(capacities.amounts) and not wide)
    clock = Clock(table, ("duration", "release"))
    rows = list(_rows(table, clock, known, wide))
    time = Scale.fitting([t for row in rows for t in (row.duration, row.release)], clock.unit)
    resources = _resources(capacities, rows)
    places = {resource.name: r for r, resource in enumerate(resources)}
    tasks = []
    for row in rows:
        held = sorted((places[key], value) for key, value in row.demands.items() if key in places)
        demands = tuple(Demand(r, resources[r].scale.steps(value)) for r, value in held if value)
        tasks.append(
            Task(row.id, time.steps(row.duration), demands, row.name, time.steps(row.release))
        )
    notes = _listed("These columns were not used", unused) + capacities.notes
    if table.total_row:
        notes += (f"Row {table.total_row} holds sums and is not a task.",)
    return Project(name, tuple(tasks), _links(rows), resources, time, notes)


def read_starts(table: Table, project: Project) -> tuple[Project, tuple[int, ...]]:
    """Return each task's start, and the project on a time scale that is fine enough for them."""
    clock = Clock(table, ("start",), project.time.unit)
    ids = Names({task.id for task in project.tasks})
    starts: dict[int, Decimal] = {}
    for number, row in table.rows:
        with located(f"Row {number}"):
            written = table.cell(row, "id")
            task = project.position(ids.find(written) or written)
            label = project.tasks[task].label
            if task in starts:
                raise InputError(f"There is a second start for {label}. Keep one.")
            starts[task] = clock.read(table.cell(row, "start"), f"The start of {label}")
    for i, missing in enumerate(project.tasks):
        if i not in starts:
            raise InputError(f"There is no start for {missing.label}. Add a row for it.")
    project = project.with_decimals(Scale.fitting(starts.values()).decimals)
    ticks = tuple(project.time.steps(starts[i]) for i in range(len(starts)))
    if max(ticks) > MAX_TICKS:
        raise InputError(f"A start is past the limit of {project.time.text(MAX_TICKS)}. Lower it.")
    return project, ticks


def _check_columns(table: Table, unused: list[str], needs_resources: bool) -> None:
    """A column that is passed over must not be one that would have changed the plan."""
    for column in ("predecessors", "resources"):
        if column not in table.columns:
            for heading in unused:
                if difflib.SequenceMatcher(None, column, simplified(heading)).ratio() > 0.6:
                    raise InputError(
                        f"The column {quoted(heading)} is not understood, and there is no column "
                        f'"{column}". Rename it, or add that column.'
                    )
    if needs_resources and "resources" not in table.columns:
        raise InputError(
            'There are capacities, but the tasks have no column "resources". Add it, with cells '
            "such as crane[1];fitters[3]."
        )


def _rows(table: Table, clock: Clock, known: Names, wide: dict[int, str]) -> Iterator[_Row]:
    for number, row in table.rows:
        with located(f"Row {number}"):
            task = table.cell(row, "id")
            if not task:
                raise InputError("The id is empty. Give the task an id, or remove the row.")
            duration = clock.read(table.cell(row, "duration"), f"The duration of task {task}")
            release = clock.read(table.cell(row, "release") or "0", f"The release of task {task}")
            asked = demands_in(table.cell(row, "resources"), known)
            asked += [(resource, row[k]) for k, resource in wide.items() if row[k]]
            demands: dict[str, Decimal] = {}
            for resource, amount in asked:
                if resource in demands:
                    raise InputError(f"Task {task} asks for {resource} twice. Give one amount.")
                demands[resource] = amount_in(table, amount, f"The demand for {resource}")
        name, links = table.cell(row, "name"), table.cell(row, "predecessors")
        yield _Row(number, task, name, duration, release, links, demands)


def _resources(capacities: Capacities, rows: list[_Row]) -> tuple[Resource, ...]:
    values = {name: [amount] for name, amount in capacities.amounts.items() if amount is not None}
    for row in rows:
        for name in row.demands.keys() & values.keys():
            values[name].append(row.demands[name])
    scales = {name: Scale.fitting(amounts) for name, amounts in values.items()}
    return tuple(Resource(name, s.steps(values[name][0]), s) for name, s in scales.items())


def _links(rows: list[_Row]) -> tuple[Link, ...]:
    places: dict[str, int] = {}
    for i, row in enumerate(rows):
        if (first := places.setdefault(row.id, i)) != i:
            raise InputError(
                f"Row {row.number}: The id {quoted(row.id)} is also in row {rows[first].number}. "
                "Give each task its own."
            )
    ids = Names(places)
    links: list[Link] = []
    for i, row in enumerate(rows):
        with located(f"Row {row.number}"):
            links += [Link(places[k], i) for k in predecessors_in(row.predecessors, row.id, ids)]
        check_size(links=len(links))
    return tuple(dict.fromkeys(links))


def _listed(start: str, names: Iterable[str]) -> tuple[str, ...]:
    text = ", ".join(names)
    return (f"{start}: {text}.",) if text else ()
