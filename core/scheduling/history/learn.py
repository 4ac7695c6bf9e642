"""From a user's history tables to all that they teach."""

from collections.abc import Sequence

from core.errors import InputError, located
from core.scheduling.history import durations, examples, outages
from core.scheduling.history.habits import learn_habits, plan_by
from core.scheduling.history.lessons import Findings, Habits, Lesson, accepted
from core.scheduling.history.rules import learn_rules
from core.scheduling.project import Project
from core.scheduling.readers.choices import Files
from core.scheduling.readers.layout import Source, named_source, sources_in
from core.scheduling.result import Schedule
from core.scheduling.writer import with_plan
from core.tables import Headings, Table


def learn(project: Project, plan: Schedule, files: Files, sheet: str = "") -> Findings:
    """Each file or sheet holds durations, resources' units or schedules, as its headings say."""
    sources, found = sources_in(files), Findings()
    records: list[tuple[Source, list[durations.Record]]] = []
    schedules: list[examples.Example] | None = None
    open_rows = strangers = 0
    for source in [named_source(sources, sheet)] if sheet else sources:
        if table := _table(source, outages.HEADINGS, [outages.REQUIRED]):
            with located(source.place):
                found += outages.learn_outages(project, table)
        elif table := _table(source, durations.HEADINGS, durations.REQUIRED):
            with located(source.place):
                finished, left = durations.records_in(table, project)
            records.append((source, finished))
            open_rows += left
        elif table := _table(source, examples.HEADINGS, examples.REQUIRED):
            with located(source.place):
                read = list(examples.examples_in(table, project))
            schedules = [*(schedules or ()), *(each for each, _ in read if each.present.sum() > 1)]
            strangers += sum(count for _, count in read)
        elif not source.title:
            raise InputError(f"{source.file}: {_HEADINGS}")
    if records:
        _check_once([source for source, _ in records])
        found = durations.learn_durations(project, [r for _, each in records for r in each]) + found
    if schedules:
        found += learn_habits(project, plan, schedules) + learn_rules(project, schedules)
    left_out = [
        f"Rows of durations that are unfinished or empty, and were not used: {open_rows:,}."
    ] * bool(open_rows)
    left_out += [f"Rows of schedules that are no task of this project: {strangers:,}."] * bool(
        strangers
    )
    if not (found.lessons or found.remarks or left_out):
        raise InputError(_HEADINGS)
    return found + Findings(remarks=tuple(left_out))


_HEADINGS = (
    "No row has the headings planned and actual; or resource, date, planned units and actual "
    "units; or id and start. Add them."
)


def _table(source: Source, headings: Headings, choices: Sequence[tuple[str, ...]]) -> Table | None:
    return next(filter(None, (source.table(headings, required) for required in choices)), None)


def _check_once(sources: list[Source]) -> None:
    """A workbook's progress sheets repeat each other, and would count each task several times."""
    for source in sources:
        if len(titles := [each.title for each in sources if each.file == source.file]) > 1:
            raise InputError(
                f"{source.file}: The sheets {', '.join(titles)} each hold durations. Pick one, "
                "with --sheet."
            )


def taught(project: Project, lessons: Sequence[Lesson]) -> Project:
    """Return the project with these lessons. Habits give it a new plan to start from."""
    project = accepted(project, lessons)
    for wishes in (lesson.wishes for lesson in lessons if isinstance(lesson, Habits)):
        project = with_plan(project, plan_by(project, wishes))
    return project
