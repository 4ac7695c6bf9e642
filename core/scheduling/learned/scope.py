"""Which projects the network is trained for."""

from core.scheduling.parts import Kind
from core.scheduling.project import Project
from core.scheduling.result import Goal

MAX_TASKS = 2_000


def unfamiliar(project: Project, goal: Goal | None = None) -> str:
    """Say what the project has that no training example had, if anything."""
    goal = goal or Goal(project, "balanced")
    kinds = {resource.kind for resource in project.resources}
    features = {
        "several modes": any(task.other_modes for task in project.tasks),
        "skilled crews": any(task.needs for task in project.tasks),
        "lags or links other than finish to start": not all(link.plain for link in project.links),
        "several calendars": project.pauses,
        "stocks or balances": bool(kinds - {Kind.RENEWABLE}),
        "changing capacities": any(resource.changes for resource in project.resources),
        "work that has begun": any(task.started is not None for task in project.tasks),
        "dates to keep": bool(goal.late)
        or any((k.latest or k.finish) and k.rule != "started" for k in project.limits),
        "planned starts to keep": bool(goal.moved),
        f"over {MAX_TASKS:,} tasks": len(project.tasks) > MAX_TASKS,
    }
    found = "; ".join(name for name, present in features.items() if present)
    return found and f"The network was not trained for what this project has: {found}."
