"""From a user's files to a project."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePath

from core.errors import InputError, located
from core.scheduling.project import Project
from core.scheduling.readers import task_table
from core.scheduling.readers.instances import read_mplib, read_patterson, read_psplib
from core.tables import find_table
from core.text import as_text, read_file

Files = Mapping[str, bytes]  # each file's name and content

_INSTANCES = {".sm": read_psplib, ".rcp": read_patterson, ".rcmp": read_mplib}
SUFFIXES = (*_INSTANCES, ".csv", ".tsv", ".txt", ".xlsx")


def files_at(path: Path, capacities: Path | None = None) -> dict[str, bytes]:
    """Read a file, and the capacities beside it: X.resources.csv for X.tasks.csv or X.csv."""
    files = {path.name: read_file(path)}
    if capacities is None and path.suffix.lower() not in _INSTANCES:
        stems = (re.sub("tasks$", "resources", path.stem, flags=re.I), f"{path.stem}.resources")
        beside = (path.with_name(stem + path.suffix) for stem in stems if stem != path.stem)
        capacities = next((other for other in beside if other.is_file()), None)
    if capacities is not None:
        name = capacities.name if capacities.name != path.name else f"other {capacities.name}"
        files[name] = read_file(capacities)
    return files


def read_project(files: Files) -> Project:
    """Read one instance file, or a task table and its capacities in either order."""
    for name, content in files.items():
        with located(name):
            suffix = PurePath(name).suffix.lower()
            if suffix not in SUFFIXES:
                raise InputError(f"This kind of file is not known. Use {', '.join(SUFFIXES)}.")
            if suffix in _INSTANCES:
                if len(files) > 1:
                    raise InputError("This file is a whole project. Remove the other files.")
                return _INSTANCES[suffix](_title(name), as_text(content))
    return _read_tables(files)


def read_plan(name: str, content: bytes, project: Project) -> tuple[Project, tuple[int, ...]]:
    with located(name):
        table = find_table(name, content, task_table.START_HEADINGS, ("id", "start"))
        if table is None:
            raise InputError("No row has the headings id and start. Add them above the plan.")
        return task_table.read_starts(table, project)


def _read_tables(files: Files) -> Project:
    tasks, capacities = {}, {}
    for name, content in files.items():
        with located(name):
            if table := find_table(name, content, task_table.TASK_HEADINGS, ("id", "duration")):
                tasks[name] = table
            if table := find_table(
                name, content, task_table.CAPACITY_HEADINGS, ("capacity", "name")
            ):
                capacities[name] = task_table.read_capacities(table)
            if name not in tasks and name not in capacities:
                raise InputError(
                    "No row has the headings id and duration, for tasks, or name and capacity, "
                    "for resources. Add them above the table."
                )
    if len(tasks) != 1 or len(capacities) > 1:
        raise InputError(
            f"{', '.join(files) or 'No file'}: There are {len(tasks)} tables of tasks and "
            f"{len(capacities)} of capacities. Give one of tasks and at most one of capacities."
        )
    [(name, table)] = tasks.items()
    with located(name):
        given = next(iter(capacities.values()), task_table.Capacities({}))
        return task_table.read_tasks(_title(name), table, given)


def _title(name: str) -> str:
    return re.sub(r"\.tasks$", "", PurePath(name).stem, flags=re.I)
