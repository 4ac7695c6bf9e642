"""`whyplan reoptimise`: re-plan a recurring model within a budget, and ask why."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.reading import read_files
from cli.running import deliver, with_options
from cli.saving import Overwrite, To, check_export, export_to, save
from cli.terminal import Json, RunId, say, show_json, show_panels
from core.errors import InputError
from core.reoptimise.formats import KINDS, SUFFIXES, suffix_of
from core.reoptimise.history import case_files, keep, zipped
from core.reoptimise.power.files import write_system
from core.reoptimise.power.sample import sample_day
from core.text import read_file
from explain.reoptimise.reasons import why
from runs.job import Job, Settings
from runs.reoptimise import building, questions, reports, solving
from runs.reoptimise.inputs import Given, sample, stored_case
from runs.reoptimise.settings import (
    HistorySettings,
    SolveSettings,
)
from runs.store import is_run_id, open_run

commands = typer.Typer()


def _history(path: Path | None, learn: bool) -> dict[str, bytes]:
    if learn and (not path or path.is_file()):
        raise InputError("--learn adds to a history's folder. Name one with --history.")
    if not path or (learn and not path.exists()):
        return {}
    files = case_files(path)
    unsolved = path.is_file() or any(suffix_of(each.name) in SUFFIXES for each in path.iterdir())
    if unsolved and not files and not learn:
        raise InputError(
            f"{path}: It holds no solved cases. Solve past cases first, with "
            "whyplan reoptimise history FOLDER FILES."
        )
    return files


def _reference(path: Path | None) -> tuple[str, bytes] | None:
    if path and is_run_id(str(path)) and not path.exists():
        return solving.as_reference(open_run(str(path)))
    return (path.name, read_file(path)) if path else None


@commands.command()
@with_options(SolveSettings)
def solve(
    settings: SolveSettings,
    file: Annotated[Path, typer.Argument(help=KINDS)],
    history: Annotated[
        Path | None, typer.Option(help="A history's folder, or its zip file.")
    ] = None,
    reference: Annotated[
        Path | None,
        typer.Option(metavar="RUN|FILE", help="The plan in force: a run's id, or a table."),
    ] = None,
    learn: Annotated[bool, typer.Option("--learn", help="Add this case to the history.")] = False,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find a checked plan within the budget, and say what changed from the reference."""
    check_export(to, reports.DOWNLOADS, overwrite)
    given = Given(file.name, read_file(file), _history(history, learn), _reference(reference))
    run = solving.start_solve(given, settings)
    shown = reports.DOWNLOADS, reports.plan_json, reports.brief_panels
    deliver(run, *shown, to, overwrite, as_json, f"Ask why: whyplan reoptimise explain {run.id}")
    if learn and history and (case := stored_case(run, solving.PLAN)):
        keep(history, [case])
        say(f"Added the case to {history}", stderr=True)


@commands.command("history")
@with_options(HistorySettings)
def build_history(
    settings: HistorySettings,
    folder: Annotated[str, typer.Argument(help="For the solved cases.")],
    files: Annotated[list[Path], typer.Argument(help=f"Past cases, or folders of them. {KINDS}")],
    as_json: Json = False,
) -> None:
    """Solve past cases into a history. Run again, it solves only what is missing."""
    if Path(folder).is_file():
        raise InputError(f"{folder}: This is a file. Name the history's folder first.")
    found = [
        each
        for path in files
        for each in (sorted(path.iterdir()) if path.is_dir() else [path])
        if each == path or (suffix_of(each.name) in SUFFIXES and not each.name.startswith("."))
    ]
    settings = settings.model_copy(update={"folder": str(Path(folder).absolute())})
    run = building.start_history(read_files(*found), {}, settings)
    shown = reports.HISTORY_DOWNLOADS, reports.history_json, reports.history_panels
    deliver(run, *shown, None, False, as_json, f"Use it with --history {folder}")


@commands.command()
def explain(
    run_id: RunId,
    unit: Annotated[
        str | None, typer.Option(help="A unit or a variable. By default the one that changed most.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say why a unit or a variable was reopened, with SHAP values if there is a history."""
    solution = solving.planned(run := open_run(run_id))
    subject = unit or next(iter(solution.most_changed()), "")
    if as_json:
        show_json({"run": run.id, "unit": subject} | reports.why_json(solution, subject))
    else:
        show_panels([why(solution, subject)])


def _asking(job: Job[Any, Any], about: str) -> Callable[..., None]:
    def ask(
        settings: Settings,
        run_id: RunId,
        to: To = None,
        overwrite: Overwrite = False,
        as_json: Json = False,
    ) -> None:
        check_export(to, reports.ANSWER_DOWNLOADS, overwrite)
        solving.solution_of(run := open_run(run_id))
        shown = reports.ANSWER_DOWNLOADS, reports.answer_json, reports.answer_panels
        deliver(job.question(run, settings, True), *shown, to, overwrite, as_json)

    ask.__doc__ = about
    return with_options(job.settings)(ask)


commands.command("why-not")(
    _asking(questions.WHAT_IF, "Solve again with a unit kept off or on, or a variable at a value.")
)
commands.command("causes")(
    _asking(questions.SPLIT, "Split the difference from the reference's cost by cause.")
)
commands.command("compare")(
    _asking(questions.RACE, "Run every method on a run's problem, each with the same budget.")
)


@commands.command("sample")
def write_sample(
    folder: Annotated[Path, typer.Argument(help="For the day and its history.")] = Path(),
    days: Annotated[
        int, typer.Option(min=0, max=1000, help="Also write other days, unsolved.")
    ] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Write a generated day of a power system, and its solved history as a zip file."""
    given = sample()
    files = {given.name: given.content, "generated-history.zip": zipped(given.history)}
    files |= {
        f"past/generated-past-{k:02}.json": write_system(sample_day(k)) for k in range(1, days + 1)
    }
    save({folder / name: content for name, content in files.items()}, overwrite)


@commands.command()
def export(
    run_id: RunId,
    to: Annotated[
        Path, typer.Option(help="A file ending in .csv, .json or .html, or .zip for a history.")
    ],
    overwrite: Overwrite = False,
) -> None:
    """Write a run's plan as a table, as data, or as an offline report."""
    run = open_run(run_id)
    builds = run.request.job == building.HISTORY.name
    export_to(to, run, reports.HISTORY_DOWNLOADS if builds else reports.DOWNLOADS, overwrite)
