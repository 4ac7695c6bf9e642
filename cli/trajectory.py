"""`whyplan trajectory`: learn from past flights, predict others, and say why."""

from pathlib import Path
from typing import Annotated

import typer

from cli.reading import file_option, read_files
from cli.running import deliver, finished, with_options
from cli.saving import Overwrite, To, check_export, export_to, save
from cli.terminal import Json, RunId
from core.errors import InputError
from core.trajectories.records import MODEL_SUFFIX
from core.trajectories.sample import sample_files
from explain.panels import Panel
from explain.trajectories import views
from runs.store import Run, flat, is_run_id, open_run
from runs.trajectories import learning, questions
from runs.trajectories.inputs import Inputs, Role
from runs.trajectories.settings import LearnSettings, PredictSettings, TestSettings

commands = typer.Typer()

_MORE = "The run is {}. Give that in place of the history, to ask more."

Past = Annotated[
    list[Path],
    typer.Argument(
        metavar="HISTORY...", help="Files or folders of past flights, or a saved model."
    ),
]
Weather = Annotated[list[Path] | None, file_option("NetCDF or GRIB. Repeat it for more files.")]
Plans = Annotated[
    Path | None,
    file_option("The filed routes. By default X_plans.csv beside X, or a *flight_plans.csv."),
]


class _Predicting(PredictSettings, LearnSettings):
    pass


class _Testing(TestSettings, LearnSettings):
    pass


def _tracks(paths: list[Path], plans: Path | None = None, beside: bool = True) -> dict[str, bytes]:
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += sorted(p for p in path.iterdir() if p.is_file() and not p.name.startswith("."))
            continue
        found += (
            [path]
            if plans or path.suffix == MODEL_SUFFIX or not beside
            else [path, *_plans_beside(path)]
        )
    if paths and not found:
        raise InputError(f"{paths[0]}: The folder has no files. Give one that holds the tracks.")
    return read_files(*dict.fromkeys([*found, plans]))


def _plans_beside(path: Path) -> list[Path]:
    stem = path.name.partition(".")[0]
    own = [path.parent / f"{stem}{end}" for end in ("_flight_plans.csv", "_plans.csv")]
    stems = {each.name.partition(".")[0] for each in path.parent.glob("*.*")}
    shared = [
        each
        for each in path.parent.glob("*flight_plans.csv")
        if each.name.removesuffix("_flight_plans.csv") not in stems  # or it is that file's
    ]
    return [each for each in own if each.is_file()] or shared * (len(shared) == 1)


def _learned(
    history: list[Path], plans: Path | None, more: Inputs, settings: LearnSettings
) -> tuple[Run, Inputs]:
    """Return the run that `history` names or a new one, and the inputs that it does not hold."""
    given = settings.model_dump(include=set(LearnSettings.model_fields), exclude_unset=True)
    if len(history) == 1 and is_run_id(str(history[0])) and not history[0].exists():
        if given:
            raise InputError(f"A run is not learned again. Leave out {next(iter(given))}.")
        learning.study_of(run := open_run(str(history[0])))
        return run, more | {Role.FLIGHTS: more.get(Role.FLIGHTS, {}) | read_files(plans)}
    inputs = more | {Role.HISTORY: _tracks(history, plans)}
    with finished(run := learning.start_learning(LearnSettings.checked(given), inputs)):
        pass
    return run, {}


@commands.command()
@with_options(LearnSettings)
def learn(
    settings: LearnSettings,
    history: Past,
    plans: Plans = None,
    weather: Weather = None,
    save_to: Annotated[
        Path | None, typer.Option("--to", metavar="FILE", help="Also export.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find a city pair's routes, and learn what tells them apart. Train policies if asked."""
    check_export(save_to, learning.DOWNLOADS, overwrite)
    inputs = {Role.HISTORY: _tracks(history, plans), Role.WEATHER: read_files(*weather or ())}
    run = learning.start_learning(settings, inputs)
    shown = learning.DOWNLOADS, learning.learned_json, learning.learned_panels
    hint = f"Predict: whyplan trajectory predict {run.id} --flights FILE"
    deliver(run, *shown, save_to, overwrite, as_json, hint)


@commands.command()
@with_options(_Predicting)
def predict(
    settings: _Predicting,
    history: Past,
    flights: Annotated[
        list[Path] | None, file_option("What is known of the flights so far.")
    ] = None,
    plans: Plans = None,
    weather: Weather = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Predict the rest of each flight, with reasons. HISTORY may also be a run's id."""
    check_export(to, questions.FORECAST_DOWNLOADS, overwrite)
    if not (flights or settings.flight):
        raise InputError("There is nothing to predict. Give --flights, or a past --flight.")
    more = {
        Role.FLIGHTS: _tracks(flights or [], beside=False),
        Role.WEATHER: read_files(*weather or ()),
    }
    run, own = _learned(history, plans, more, settings)
    asked = PredictSettings(**settings.model_dump(include=set(PredictSettings.model_fields)))
    question = questions.PREDICT.question(run, asked, True, flat(own))
    shown = questions.FORECAST_DOWNLOADS, questions.forecasts_json, _with_data
    deliver(question, *shown, to, overwrite, as_json, _MORE.format(run.id))


def _with_data(question: Run) -> list[Panel]:
    study = learning.study_of(question.parent)
    return [views.data(study), *questions.forecasts_panels(question)]


@commands.command()
@with_options(_Testing)
def test(
    settings: _Testing,
    history: Past,
    plans: Plans = None,
    weather: Weather = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Measure every predictor on the latest quarter of the flights. HISTORY may be a run's id."""
    check_export(to, questions.TRIAL_DOWNLOADS, overwrite)
    run, _ = _learned(history, plans, {Role.WEATHER: read_files(*weather or ())}, settings)
    asked = TestSettings(**settings.model_dump(include=set(TestSettings.model_fields)))
    shown = questions.TRIAL_DOWNLOADS, questions.trial_json, questions.trial_panels
    question = questions.TEST.question(run, asked, True)
    deliver(question, *shown, to, overwrite, as_json, _MORE.format(run.id))


@commands.command()
def export(
    run_id: RunId,
    to: Annotated[Path, typer.Option(help="A file ending in .safetensors, .csv, .json or .html.")],
    overwrite: Overwrite = False,
) -> None:
    """Write the trained model, its routes, its data, or an offline report."""
    export_to(to, open_run(run_id), learning.DOWNLOADS, overwrite)


@commands.command()
def sample(overwrite: Overwrite = False) -> None:
    """Write a generated history, its filed plans, and three flights to predict."""
    save({Path(name): content for name, content in sample_files().items()}, overwrite)
