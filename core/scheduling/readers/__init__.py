"""From a user's files to a project."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from core.errors import InputError, located
from core.scheduling.project import Project
from core.scheduling.readers import instances, skills
from core.scheduling.readers.aircraft import read_aircraft
from core.scheduling.readers.choices import Choices, Files
from core.scheduling.readers.clock import tick_of
from core.scheduling.readers.layout import title_of
from core.scheduling.readers.msproject import read_mpp, read_msproject
from core.scheduling.readers.primavera import read_primavera
from core.scheduling.readers.workbook import read_tables
from core.text import as_text, read_file

_TEXTS: dict[str, Callable[[str, str], Project]] = {
    ".sm": instances.read_psplib,
    ".mm": instances.read_psplib,
    ".sch": instances.read_progen_max,
    ".rcp": instances.read_patterson,
    ".rcmp": instances.read_mplib,
    ".dzn": skills.read_mspsp,
    ".def": skills.read_imopse,
    ".json": read_aircraft,
    ".xml": read_msproject,
}
TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
SUFFIXES = (*TABLES, ".xer", ".mpp", *_TEXTS)
SETUP = "setup"  # the text file that holds all tables but the tasks


def files_at(path: Path, capacities: Path | None = None) -> dict[str, bytes]:
    """Read a file, and the tables beside it: X.resources.csv for X.tasks.csv or X.csv."""
    files = {path.name: read_file(path)}
    if path.suffix.lower() in TABLES:
        found = {
            part: _beside(path, part)
            for part in (SETUP, "resources", "workers", "calendars", "project", "estimates")
        }
        found = {SETUP: found[SETUP]} if found[SETUP] and not capacities else found | {SETUP: None}
        found["resources"] = capacities or found.get("resources")
        for other in filter(None, found.values()):
            files[other.name if other.name != path.name else f"other {other.name}"] = read_file(
                other
            )
        agendas = path.with_name("projects.csv")
        if not found[SETUP] and agendas.is_file() and agendas != path:
            content = read_file(agendas)
            files |= (
                {agendas.name: content} if b"working_hours" in content.replace(b"\0", b"") else {}
            )
    elif capacities:
        files[capacities.name] = read_file(capacities)
    return files


def _beside(path: Path, part: str) -> Path | None:
    stems = (re.sub("tasks$", part, path.stem, flags=re.I), f"{path.stem}.{part}")
    beside = (path.with_name(stem + path.suffix) for stem in stems if stem != path.stem)
    return next((other for other in beside if other.is_file()), None)


def read_project(files: Files, choices: Choices | None = None) -> Project:
    """Read one file that is a whole project, or a task table and its other tables in any order."""
    choices = choices or Choices()
    for name, content in files.items():
        with located(name):
            if (suffix := PurePath(name).suffix.lower()) not in SUFFIXES:
                raise InputError(f"This kind of file is not known. Use {', '.join(SUFFIXES)}.")
            if suffix not in TABLES:
                if len(files) > 1:
                    raise InputError("This file is a whole project. Remove the other files.")
                return _whole(title_of(name), suffix, content, choices)
    return read_tables(files, choices)


def _whole(title: str, suffix: str, content: bytes, choices: Choices) -> Project:
    for name, value in vars(choices).items():
        if value and name != "status_date" and (name, suffix) != ("project", ".xer"):
            raise InputError(
                f"The choice of {name.replace('_', ' ')} is not for this kind of file. Leave it "
                "out."
            )
    if suffix == ".xer":
        project = read_primavera(title, as_text(content), choices)
    else:
        project = (
            read_mpp(title, content)
            if suffix == ".mpp"
            else _TEXTS[suffix](title, as_text(content))
        )
    if choices.status_date:
        return replace(project, status=tick_of(project, choices.status_date, "The status date"))
    return project
