"""Commands for a flight in the air."""

from pathlib import Path
from typing import Annotated

import typer

from cli.batches import Cluster
from cli.running import Command, deliver, with_options
from cli.saving import Overwrite, To, check_export
from cli.terminal import Json, RunId, say
from core.batches import workers
from core.budget import cores
from core.devices import device_for
from core.text import read_file
from explain.flight.diversion import views
from runs.flight.diversion import (
    DOWNLOADS,
    DivertSettings,
    diversion_json,
    diversion_of,
    start_diversion,
)
from runs.flight.enroute import BRANCH, COVER, REPLAY, TRIAL, Question
from runs.flight.enroute_settings import (
    BranchSettings,
    CoverSettings,
    TrainSettings,
)
from runs.flight.jobs import briefing_of
from runs.flight.landing import Files, Role
from runs.job import Settings
from runs.store import open_run

Reports = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="METAR and TAF text. Repeat it for more files."),
]
Runways = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A newer runways.csv of OurAirports.")
]
Approved = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The codes of the approved airports.")
]
Closed = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Closed areas as GeoJSON.")]
Closing = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="GeoJSON areas that close at --close-at-min."),
]
Weights = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own, from `flight train`.")
]


def _files(**given: list[Path] | Path | None) -> Files:
    paths = {role: [some] if isinstance(some, Path) else some or [] for role, some in given.items()}
    return Files.by_role(
        {Role(role): {str(p): read_file(p) for p in some} for role, some in paths.items()}
    )


def _ask[S: Settings, R](
    asked: Question[S, R],
    run_id: str,
    settings: S,
    files: Files,
    to: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    briefing_of(run := open_run(run_id))
    check_export(to, asked.downloads, overwrite)
    question = asked.job.question(run, settings, True, files.inputs)
    shown = asked.downloads, asked.json, lambda done: asked.panels(*asked.answer(done))
    deliver(question, *shown, to, overwrite, as_json)


@with_options(DivertSettings)
def divert(
    settings: DivertSettings,
    reports: Reports = None,
    runways: Runways = None,
    approved_file: Approved = None,
    closed: Closed = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Choose an airport for an aircraft in the air, and say why each other one lost."""
    files = _files(reports=reports, runways=runways, approved=approved_file, areas=closed)
    check_export(to, DOWNLOADS, overwrite)
    shown = DOWNLOADS, diversion_json, lambda run: views.panels(*diversion_of(run))
    deliver(start_diversion(settings, files), *shown, to, overwrite, as_json)


def _flying[S: Settings, R](asked: Question[S, R], name: str, about: str) -> Command:
    def command(
        run_id: RunId,
        settings: S,
        reports: Reports = None,
        runways: Runways = None,
        approved_file: Approved = None,
        close_file: Closing = None,
        weights: Weights = None,
        to: To = None,
        overwrite: Overwrite = False,
        as_json: Json = False,
    ) -> None:
        files = _files(
            reports=reports,
            runways=runways,
            approved=approved_file,
            areas=close_file,
            weights=weights,
        )
        _ask(asked, run_id, settings, files, to, overwrite, as_json)

    command.__name__, command.__doc__ = name, about
    return with_options(asked.job.settings)(command)


fly = _flying(
    REPLAY, "fly", "Fly a plan in one fresh scenario, with your events, and log each decision."
)
policies = _flying(
    TRIAL,
    "policies",
    "Fly each policy in the same fresh scenarios, beside the fixed plan and the bound.",
)


@with_options(BranchSettings)
def branches(
    run_id: RunId,
    settings: BranchSettings,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Make a plan that branches on the storms that are seen: if storms at X, then Y."""
    _ask(BRANCH, run_id, settings, _files(), to, overwrite, as_json)


@with_options(CoverSettings)
def alternates(
    run_id: RunId,
    settings: CoverSettings,
    reports: Reports = None,
    runways: Runways = None,
    approved_file: Approved = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """List the best alternate along a plan's route, and the stretches that have none."""
    files = _files(reports=reports, runways=runways, approved=approved_file)
    _ask(COVER, run_id, settings, files, to, overwrite, as_json)


@with_options(TrainSettings)
def train(
    folder: Annotated[Path, typer.Argument(help="For the weights.")],
    settings: TrainSettings,
    cluster: Cluster = "",
    overwrite: Overwrite = False,
) -> None:
    """Generate flights, and train the learned policy, the route's proposer and the heuristic."""
    from core.flight.enroute import networks, training

    check_export(folder / networks.WEIGHTS, [".safetensors"], overwrite)
    device = device_for(settings.device, large=True)
    plan = training.Training(settings.flights, settings.steps, settings.seed)
    say("Generating the flights.", stderr=True)
    with workers(cluster, cores()) as makers:
        for done in training.train(plan, folder, device, makers.executor):
            say(
                f"Step {done.step}, on {device.type}: storms add {done.policy:.2f} min with "
                f"the policy, {done.proposer:.2f} with the proposer, {done.nowcast:.2f} with "
                f"the nowcast and {done.perfect:.2f} with perfect information. The heuristic "
                f"is off by {done.heuristic:.2f}."
            )
    say(f"Use them with --weights {folder / networks.WEIGHTS}")
