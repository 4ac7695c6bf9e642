"""From a project to the two tables that read back as the same project."""

from collections.abc import Mapping, Sequence

from core.scheduling.project import Project
from core.tables import write_csv


def task_table(project: Project, more: Mapping[str, Sequence[object]] | None = None) -> bytes:
    """Write one row a task. `more` adds columns, such as a plan's times."""
    tasks, time = project.tasks, project.time
    columns: dict[str, Sequence[object]] = {
        "id": [task.id for task in tasks],
        "name": [task.name for task in tasks],
        f"duration_{time.unit}s": [time.number(task.duration) for task in tasks],
        "predecessors": [";".join(tasks[k].id for k in before) for before in project.predecessors],
        "resources": [";".join(project.holdings(i)) for i in range(len(tasks))],
    }
    if project.releases.any():
        columns["release"] = [time.number(task.release) for task in tasks]
    columns |= more or {}
    return write_csv(list(columns), zip(*columns.values(), strict=True))


def capacity_table(project: Project) -> bytes:
    rows = [(r.name, r.scale.number(r.capacity)) for r in project.resources]
    return write_csv(["name", "capacity"], rows)


def project_files(project: Project, stem: str) -> dict[str, bytes]:
    return {
        f"{stem}.tasks.csv": task_table(project),
        f"{stem}.resources.csv": capacity_table(project),
    }
