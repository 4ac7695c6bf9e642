"""The commands about carrying a plan out: risk, simulate and replay."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.running import finished, with_options
from cli.saving import Overwrite, export_to
from cli.schedule.solving import Capacities, with_choices
from cli.terminal import Json, RunId, say, show_json, show_panels, show_table
from core.errors import InputError
from core.scheduling.execution.records import Comparison, Replay, Risk
from core.scheduling.readers import files_at
from core.scheduling.readers.choices import Choices
from core.tables import Columns
from explain.panels import Panel
from explain.scheduling import dispatch, replay_views
from explain.scheduling import risk as risk_words
from explain.scheduling.decisions import Story
from explain.scheduling.plan import Plan
from runs.job import Job
from runs.scheduling.futures import (
    DISPATCH,
    REPLAY,
    RISK,
    date_of,
    downloads,
    inherited,
    project_of,
)
from runs.scheduling.jobs import plan_of, problem_of
from runs.scheduling.settings import (
    DispatchSettings,
    ReplaySettings,
    RiskSettings,
    SolveSettings,
    UncertaintySettings,
)
from runs.scheduling.starting import start_solve
from runs.store import Run, is_run_id, open_run

Subject = Annotated[
    str,
    typer.Argument(metavar="FILE", help="A project's file, or the id of a run that has a plan."),
]
Seconds = Annotated[float, typer.Option(help="For a file, how long to search for its plan.")]
To = Annotated[Path | None, typer.Option(help="Also write a table (.csv) or a report (.html).")]
_SECONDS = 2.0


def _planned(
    subject: str, capacities: Path | None, choices: Choices, seconds: float, seed: int, outages: str
) -> Run:
    if is_run_id(subject) and not Path(subject).exists():
        return open_run(subject)
    settings = SolveSettings.checked({"seconds": seconds, "seed": seed, "outages": outages})
    with finished(run := start_solve(files_at(Path(subject), capacities), settings, choices)):
        say(*problem_of(run).project.notes, stderr=True)
    return run


def _question[S: UncertaintySettings](job: Job[S, Any], run: Run, settings: S) -> Run:
    project_of(run, settings)
    return job.question(run, settings, again=True)


def _save(
    to: Path | None,
    run: Run,
    columns: Callable[[], Columns],
    panels: Iterable[Panel],
    overwrite: bool,
) -> None:
    if to:
        export_to(to, run, downloads(run.request.title, columns, lambda: list(panels)), overwrite)


@with_options(RiskSettings)
@with_choices
def risk(
    subject: Subject,
    settings: RiskSettings,
    choices: Choices,
    deadline: Annotated[str, typer.Option(help="The date whose chance you want.")] = "",
    seconds: Seconds = _SECONDS,
    capacities: Capacities = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Simulate a plan many times: its P50 and P80, the chance of a date, and what moves it."""
    run = _planned(subject, capacities, choices, seconds, settings.seed, settings.outages)
    settings, date = inherited(run, settings), date_of(run, deadline)
    with finished(question := _question(RISK, run, settings)):
        plan, found = (
            Plan.of(project_of(run, settings), plan_of(run)[1]),
            question.read("result", Risk),
        )
        panels = risk_words.panels(plan, found, date)
        if as_json:
            show_json({"run": run.id} | risk_words.risk_data(plan, found, date))
        else:
            show_panels(panels)
            say(f"For a safer plan: whyplan schedule what-if {run.id} --confidence 0.9")
        _save(to, run, partial(risk_words.task_columns, plan.project, found), panels, overwrite)


@with_options(DispatchSettings)
@with_choices
def simulate(
    subject: Subject,
    settings: DispatchSettings,
    choices: Choices,
    seconds: Seconds = _SECONDS,
    capacities: Capacities = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Compare the ways of starting tasks during execution, on common scenarios."""
    run = _planned(subject, capacities, choices, seconds, settings.seed, settings.outages)
    settings = inherited(run, settings)
    with finished(question := _question(DISPATCH, run, settings)):
        project, found = project_of(run, settings), question.read("result", Comparison)
        panels = [dispatch.panel(project, found)]
        if as_json:
            show_json({"run": run.id} | dispatch.comparison_data(project, found))
        else:
            show_panels(panels)
            say(f"Replay one, with these settings: whyplan schedule replay {run.id} --scenario 1")
        _save(to, run, partial(dispatch.scenario_columns, project, found), panels, overwrite)


@with_options(ReplaySettings)
def replay(
    run_id: RunId,
    settings: ReplaySettings,
    instead: Annotated[str, typer.Option(help="With --task: say why not this task.")] = "",
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Replay one execution, and say at each decision why this task starts and not another."""
    settings = inherited(run := open_run(run_id), settings)
    project = project_of(run, settings)
    task, other = (project.position(key) if key else None for key in (settings.task, instead))
    if task is None and other is not None:
        raise InputError("--instead needs --task. Name the task that was started.")
    with finished(question := _question(REPLAY, run, settings)):
        story = Story(project, question.read("result", Replay))
        decision = None if task is None else story.decision_on(task)
        if task is not None and decision is None:
            raise InputError(
                f"No decision starts {story.label(task)}: it takes no time, or is done."
            )
        panels = replay_views.panels(story, decision, other) if decision else []
        if as_json:
            why = {"why": panels[1].lines} if panels else {}
            show_json({"run": run.id} | replay_views.data(story) | why)
        elif panels:
            show_panels(panels)
        else:
            say(story.summary(), "")
            show_table(replay_views.columns(story))
        _save(
            to,
            run,
            partial(replay_views.columns, story),
            panels or replay_views.overview(story),
            overwrite,
        )
