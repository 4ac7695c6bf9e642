"""`whyplan study`: what a job's settings do to its quality and its time."""

from pathlib import Path
from typing import Annotated

import typer

from cli.reading import read_files
from cli.running import deliver, with_options
from cli.saving import Overwrite, To, check_export, export_to
from cli.terminal import Json, RunId, say, show_json, show_panels, show_table
from explain.studies import views
from runs.jobs import all_jobs, subject_of
from runs.store import Run, is_run_id, open_run
from runs.studies.instances import Files, drafted
from runs.studies.job import DOWNLOADS, STUDY, resumed, start_study, study_json, study_of
from runs.studies.settings import StudySettings, variable

commands = typer.Typer()


def _files(job: str, path: Path) -> Files:
    if job == "schedule.solve":
        from core.scheduling.readers import files_at

        return files_at(path)
    if job == "grid.solve":
        from cli.grid import files_at as levels_at

        return levels_at(path)
    return read_files(path)


def _carry_out(run: Run, to: Path | None, overwrite: bool, as_json: bool) -> None:
    say(f"If this is stopped, go on with: whyplan study resume {run.id}", stderr=True)
    deliver(
        run, DOWNLOADS, study_json, lambda _: views.panels(study_of(run)), to, overwrite, as_json
    )


@commands.command("run")
@with_options(StudySettings)
def run_study(
    settings: StudySettings,
    job: Annotated[str, typer.Argument(help="As `whyplan study jobs` names it.")],
    instances: Annotated[
        list[str], typer.Argument(metavar="INSTANCE...", help="Files, or the ids of runs.")
    ],
    vary: Annotated[
        list[str], typer.Option(help="NAME=LOW..HIGH, NAME=A,B,C, or NAME for all its choices.")
    ],
    fix: Annotated[list[str] | None, typer.Option(help="NAME=VALUE, for all trials.")] = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Try combinations of settings, say which matter, and confirm the best on fresh seeds."""
    check_export(to, DOWNLOADS, overwrite)
    ids = [each for each in instances if is_run_id(each) and not Path(each).exists()]
    with drafted(job, (_files(job, Path(each)) for each in instances if each not in ids)) as drafts:
        run = start_study([*map(open_run, ids), *drafts], settings)
    _carry_out(run, to, overwrite, as_json)


@commands.command()
def resume(
    run_id: RunId,
    cluster: Annotated[
        str | None, typer.Option(help="Another Dask scheduler than before, or '' for none.")
    ] = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Go on with a study that was cancelled, or whose process ended."""
    check_export(to, DOWNLOADS, overwrite)
    _carry_out(resumed(open_run(run_id), cluster), to, overwrite, as_json)


@commands.command()
def show(run_id: RunId, to: To = None, overwrite: Overwrite = False, as_json: Json = False) -> None:
    """Show a study as it stands."""
    study = study_of(run := open_run(run_id))
    if to:
        export_to(to, run, DOWNLOADS, overwrite)
    elif as_json:
        show_json(study_json(run))
    else:
        show_panels(views.panels(study))


@commands.command()
def jobs() -> None:
    """List the jobs that can be studied, with their settings."""
    found = [job for job in all_jobs() if variable(job) and job is not STUDY]
    show_table(
        {
            "Job": [job.name for job in found],
            "Instances are of": [subject_of(job).name for job in found],
            "Judged by": [job.quality.label if job.quality else "--measure" for job in found],
            "Settings": [", ".join(variable(job)) for job in found],
        }
    )
