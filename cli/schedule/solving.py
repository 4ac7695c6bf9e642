"""The commands that make a run: solve, check, why-not and what-if."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.running import finished, with_options
from cli.schedule.questions import conflict_of, show_conflict
from cli.terminal import Json, RunId, say, show_json, show_table
from core.budget import Status
from core.scheduling.changes import Edits, as_planned_until, asked, differences, edited, pair_in
from core.scheduling.readers import SUFFIXES, files_at
from core.scheduling.readers.choices import Choices
from core.scheduling.readers.clock import tick_of
from core.scheduling.result import Result
from core.text import read_file
from explain.scheduling import compare, words
from explain.scheduling.plan import Plan
from explain.scheduling.task_words import shown_time
from runs.scheduling.downloads import plan_json
from runs.scheduling.jobs import plan_before, problem_of, result_of
from runs.scheduling.settings import ConflictSettings, SolveSettings
from runs.scheduling.starting import current_project, start_check, start_solve, start_what_if
from runs.store import Run, open_run

File = Annotated[Path, typer.Argument(metavar="FILE", help=f"A project: {', '.join(SUFFIXES)}.")]
Capacities = Annotated[
    Path | None, typer.Option(help="The table of capacities, if it is not found beside FILE.")
]
Capacity = Annotated[list[str] | None, typer.Option(help="A resource's capacity: crane=2.")]
_ROWS = 40


def _choices(
    sheet: Annotated[str, typer.Option(help="The sheet with the tasks.")] = "",
    column: Annotated[
        list[str] | None, typer.Option(help='A heading\'s meaning: "duration=Est. time".')
    ] = None,
    capacity: Capacity = None,
    start: Annotated[str, typer.Option(help="The date on which a table's project starts.")] = "",
    hours_per_day: Annotated[str, typer.Option(help="How long a table's day is.")] = "",
    progress: Annotated[str, typer.Option(help="A sheet with the progress so far.")] = "",
    status_date: Annotated[str, typer.Option(help="From when the rest is planned.")] = "",
    project: Annotated[str, typer.Option(help="One of the projects in an XER file.")] = "",
) -> Choices:
    columns = dict(pair_in(text, "duration=Days") for text in column or ())
    capacities = dict(pair_in(text, "crane=2") for text in capacity or ())
    return Choices(sheet, progress, project, start, status_date, hours_per_day, columns, capacities)


def with_choices(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter `choices` by the options that say how to read a file."""
    options = signature(_choices).parameters
    own = [each for name, each in signature(command).parameters.items() if name != "choices"]

    @wraps(command)
    def call(**values: Any) -> None:
        choices = _choices(**{name: values.pop(name) for name in options})
        command(choices=choices, **values)

    vars(call)["__signature__"] = Signature([*own, *options.values()])
    call.__annotations__ = {each.name: each.annotation for each in (*own, *options.values())}
    return call


@with_options(SolveSettings)
@with_choices
def solve(
    file: File,
    settings: SolveSettings,
    choices: Choices,
    capacities: Capacities = None,
    as_json: Json = False,
) -> None:
    """Find a good plan that keeps all rules."""
    run_and_show(start_solve(files_at(file, capacities), settings, choices), as_json)


@with_choices
def check(
    file: File,
    choices: Choices,
    plan: Annotated[
        Path | None, typer.Option(help="A table with id and start, if FILE has no starts.")
    ] = None,
    capacities: Capacities = None,
    as_json: Json = False,
) -> None:
    """Check your own plan, and store it as a run that can be explained."""
    own = (plan.name, read_file(plan)) if plan else None
    run_and_show(start_check(files_at(file, capacities), own, choices), as_json)


@with_options(SolveSettings)
def why_not(
    run_id: RunId,
    settings: SolveSettings,
    task: Annotated[str, typer.Option(help="A task's id.")],
    at: Annotated[str, typer.Option(help="Start it on this date, or at this time.")] = "",
    before: Annotated[str, typer.Option(help="Finish it before this task starts.")] = "",
    mode: Annotated[str, typer.Option(help="Do it in this mode.")] = "",
    worker: Annotated[str, typer.Option(help="Put this worker in its crew.")] = "",
    as_json: Json = False,
) -> None:
    """Force a task to be otherwise, and show what moves and what that costs, or what forbids it."""
    run = open_run(run_id)
    changed, wish = asked(current_project(run), task, at, before, mode, worker)
    run_and_show(start_what_if(run, changed, [wish], settings), as_json)


@with_options(SolveSettings)
def what_if(
    run_id: RunId,
    settings: SolveSettings,
    cell: Annotated[
        list[str] | None,
        typer.Option("--set", help="A cell of the task table: A12.duration=5, A12.pinned=20."),
    ] = None,
    capacity: Capacity = None,
    add_worker: Annotated[
        list[str] | None, typer.Option(help='A name and skills: "Welder 4=welding:2".')
    ] = None,
    status_date: Annotated[str, typer.Option(help="Take the plan as carried out until then.")] = "",
    as_json: Json = False,
) -> None:
    """Change the project, solve it from the run's plan, and show what moves."""
    run, changes = open_run(run_id), []
    project = current_project(run)
    if status_date:
        project = as_planned_until(project, tick_of(project, status_date, "The status date"))
        changes.append(f"it is now {project.when(project.status)}")
    if edits := Edits(cell or [], capacity or [], add_worker or []):
        changes += differences(project, project := edited(project, edits))
    run_and_show(start_what_if(run, project, changes, settings), as_json)


def run_and_show(run: Run, as_json: bool) -> None:
    with finished(run):
        project, result = result_of(run)
        say(*project.notes * (not problem_of(run).on), stderr=True)
        conflict = _conflict(run, result)
        if as_json:
            show_json(plan_json(run) | ({"conflict": conflict} if conflict else {}))
            return
        say(*[f"What if {problem_of(run).change}?"] * bool(problem_of(run).on))
        say(words.headline(project, result), *result.broken)
        if result.answered:
            _show_plan(run, Plan.of(project, result), result)
        else:
            if conflict:
                show_conflict(conflict)
            say(f"Stored as run {run.id}.")


def _conflict(run: Run, result: Result) -> dict[str, Any] | None:
    """Spend what a proof has left of the time limit on its reasons."""
    left = (run.request.settings.get("seconds") or 0) - result.seconds
    if result.status is Status.INFEASIBLE and left >= 1 and not run.cancelled():
        return conflict_of(run, ConflictSettings(seconds=min(20, int(left))))
    return None


def _show_plan(run: Run, plan: Plan, result: Result) -> None:
    project = plan.project
    if before := plan_before(run):
        say(compare.difference(before, plan, "The new plan"), *words.lateness(plan), "")
        table = compare.moves(before, plan, ("the old plan", "the new"))
        more = f"whyplan runs compare {problem_of(run).on} {run.id}"
    else:
        say(*words.remarks(plan, result), "")
        order, more = (
            project.by_time(result.starts).tolist(),
            f"whyplan schedule export {run.id} --to plan.csv",
        )
        table = {"Task": [project.tasks[i].label for i in order]}
        for heading, finish in (("Start", False), ("Finish", True)):
            table[heading] = [shown_time(plan, i, finish) for i in order[:_ROWS]]
        if any(plan.crews):
            table["Workers"] = [
                ", ".join(project.workers[w].name for w in plan.crews[i]) for i in order[:_ROWS]
            ]
    if table["Task"]:
        show_table({heading: cells[:_ROWS] for heading, cells in table.items()})
    if hidden := len(table["Task"][_ROWS:]):
        say(f"and {hidden:,} more: {more}")
    say(
        "",
        *[words.effort(result)] * (not result.own),
        f"Ask why: whyplan schedule explain {run.id} --task ID",
    )
