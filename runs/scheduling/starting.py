"""From a user's files, or from a change to a stored plan, to a new run."""

from pathlib import PurePath

from core.errors import InputError
from core.scheduling.changes import with_outages
from core.scheduling.project import Project
from core.scheduling.readers import TABLES, read_project
from core.scheduling.readers.choices import Choices, Files
from core.scheduling.readers.own_plan import read_plan
from core.scheduling.writer import project_files, with_plan
from explain.wording import listed, percent
from runs.job import Settings
from runs.scheduling.jobs import CHECK, SOLVE, check_ended, deadline_of, problem_of, result_of
from runs.scheduling.settings import Problem, SolveSettings, UncertaintySettings
from runs.store import Run

# These mark inputs that are no part of the project.
_PLAN, _ORIGINAL = "own plan/", "original/"
_INHERITED = {"deadline", "objective", "confidence", "policy", *UncertaintySettings.model_fields}


def start_solve(files: Files, settings: SolveSettings, choices: Choices | None = None) -> Run:
    problem = Problem(read_project(files, choices), choices=choices or Choices())
    return _create(problem.project.name, problem, settings, files)


def start_check(
    files: Files, plan: tuple[str, bytes] | None, choices: Choices | None = None
) -> Run:
    """Check a plan in a file of its own, or else the one in the project's file."""
    project, inputs = read_project(files, choices), dict(files)
    undated = [task for task in project.tasks if task.planned is None and task.finished is None]
    if undated and not plan:
        name = next(iter(files))
        if PurePath(name).suffix.lower() not in TABLES or len(undated) < len(project.tasks):
            raise InputError(
                f"{name}: There is no start for {undated[0].label}. Give a table with id and start."
            )
        plan = name, files[name]
    if plan:
        project, inputs[_PLAN + plan[0]] = read_plan(*plan, project), plan[1]
    problem = Problem(project, choices=choices or Choices())
    return CHECK.create(f"{project.name}, own plan", problem, Settings(), inputs)


def current_project(run: Run) -> Project:
    """Return the run's project with its plan, if it has one, as the planned one."""
    check_ended(run)
    project, result = result_of(run)
    return with_plan(project, result.schedule) if result.starts else project


def start_what_if(run: Run, changed: Project, changes: list[str], settings: SolveSettings) -> Run:
    """Solve a changed copy of the run's project. What the user did not set stays as in that run."""
    before = SolveSettings.checked(run.request.settings)
    given = settings.model_dump(include=settings.model_fields_set)
    settings = SolveSettings.checked(before.model_dump(include=_INHERITED) | given)
    if settings.deadline != before.deadline:
        changes = [
            *changes,
            f"all ends by {settings.deadline}" if settings.deadline else "there is no deadline",
        ]
    if settings.confidence and settings.confidence != before.confidence:
        changes = [*changes, f"the finish must hold in {percent(settings.confidence)} of cases"]
    if settings.objective == "auto":
        moved_on = changed.status != problem_of(run).project.status
        settings = settings.model_copy(update={"objective": "steady" if moved_on else "balanced"})
    change = listed(changes, 3) or "it is solved again"
    originals = {_ORIGINAL + name: content for name, content in original_files(run).items()}
    problem = Problem(changed, choices=problem_of(run).choices, change=change, on=run.id)
    inputs = project_files(changed, changed.name.replace("/", "-")) | originals
    return _create(f"{changed.name}, what if {change}", problem, settings, inputs)


def _create(title: str, problem: Problem, settings: SolveSettings, inputs: Files) -> Run:
    deadline_of(problem.project, settings)
    with_outages(problem.project, settings.outages)
    return SOLVE.create(
        title, problem, settings.model_copy(update={"seconds": settings.time_limit()}), inputs
    )


def source_of(run: Run) -> tuple[Files, Choices]:
    """Return the files of the run's project, and how to read them."""
    files = {
        name: content
        for name, content in run.inputs().items()
        if not name.startswith((_PLAN, _ORIGINAL))
    }
    return files, Choices() if problem_of(run).on else problem_of(run).choices


def original_files(run: Run) -> Files:
    """Return the files that the user gave, before any what-if."""
    return run.inputs_under(_ORIGINAL) or source_of(run)[0]
