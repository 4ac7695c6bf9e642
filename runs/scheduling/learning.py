"""Learning from a user's history about a run's project, and the what-if that accepts lessons."""

from collections.abc import Sequence

from core.errors import InputError
from core.scheduling.history.learn import learn, taught
from core.scheduling.history.lessons import Durations, Findings, Lesson
from core.scheduling.readers.choices import Files
from explain.scheduling.lessons import offer
from runs.scheduling.jobs import ended_plan_of
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import current_project, start_what_if
from runs.store import Run


def findings_of(run: Run, files: Files, sheet: str = "") -> Findings:
    project, result = ended_plan_of(run)
    return learn(project, result.schedule, files, sheet)


def start_accepting(run: Run, lessons: Sequence[Lesson], settings: SolveSettings) -> Run:
    """Learned durations also end any spread that the run had, and bring their correlation."""
    if not lessons:
        raise InputError("Nothing is accepted. Choose at least one offer.")
    project, given = current_project(run), settings.model_dump(include=settings.model_fields_set)
    for lesson in lessons:
        if isinstance(lesson, Durations):
            given = {"spread": None, "correlation": lesson.correlation or None} | given
    changes = [offer(project, lesson) for lesson in lessons]
    return start_what_if(run, taught(project, lessons), changes, SolveSettings.checked(given))
