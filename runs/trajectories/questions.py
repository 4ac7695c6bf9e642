"""Questions to a learned model: predict flights, and test it on the latest ones."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from core.budget import Cancelled
from core.errors import InputError, quoted
from core.tables import write_columns
from core.trajectories.records import Trial
from core.trajectories.track import WEATHER, Track
from explain.panels import Panel
from explain.trajectories import exports, views, words
from explain.trajectories.records import Forecasts
from explain.wording import counted, listed
from runs.download import usual_downloads
from runs.job import Job, Sink
from runs.store import Run
from runs.trajectories import inputs as files
from runs.trajectories.inputs import Role
from runs.trajectories.learning import saved_of, study_of, warm
from runs.trajectories.settings import PredictSettings, TestSettings

if TYPE_CHECKING:
    from core.trajectories.model import Model

_MOST_EXPLAINED, _MOST_TESTED = 10, 150


@dataclass(frozen=True)
class Tested:
    stage: str = ""
    trial: Trial | None = None


def _predict(question: Run, settings: PredictSettings, sink: Sink) -> Forecasts:
    from explain.trajectories.forecast import Asked, forecast, hindcast

    model, notes = saved_of(question.parent).model, list[str]()
    if settings.method not in model.predictors:
        raise InputError(
            f"The model has no predictor {quoted(settings.method)}. Choose "
            f"{listed(list(model.predictors), 20, 'or')}, or train a policy."
        )
    asked = Asked(settings.method, settings.coverage, settings.landing, settings.route)
    share, name = settings.flown_percent, settings.flight
    is_past = name in model.history.ids and name not in study_of(question.parent).waiting
    if name and is_past and not question.request.inputs:
        found = [hindcast(model, model.history.ids.index(name), share and share / 100, asked)]
        notes.append(
            "This past flight is hidden from its own prediction, but the weights of the clues were "
            "learned with it. The test on the latest flights is the fair one."
        )
    else:
        tracks = _flights(question, model, notes)
        model = model.knowing([track for track in tracks if model.is_new_and_whole(track)])
        if not (chosen := [track for track in tracks if name in ("", track.id)]):
            raise InputError(
                f"There is no flight {quoted(name)}. Give flights to predict, or name a past one "
                f"such as {quoted(model.history.ids[-1])}."
            )
        if share is not None:
            raise InputError("Only a past flight can be cut short. Leave out the share flown.")
        asked, found = replace(asked, explained=len(chosen) <= _MOST_EXPLAINED), []
        for track in chosen:
            found.append(forecast(model, track, asked))
            if sink.cancelled():
                raise Cancelled
    if (held := model.arrivals.held(settings.coverage)) < settings.coverage:
        notes.append(
            f"{counted(model.validated, 'flight')} can vouch for an interval of "
            f"{int(100 * held)}%, not {settings.coverage:.0%}. Give more flights for that."
        )
    return Forecasts(found, notes)


def _flights(question: Run, model: Model, notes: list[str]) -> list[Track]:
    """Take the question's own flights, or else those of the run."""
    own = files.inputs_of(question)
    earlier = files.inputs_of(question.parent, Role.FLIGHTS, Role.WEATHER)
    if not (given := own[Role.FLIGHTS] or earlier[Role.FLIGHTS]):
        return []
    unit, history = question.parent.request.settings["altitude_unit"], model.history
    reading = files.flights_in(given, unit, "To predict", notes)
    tracks = files.planned(reading.tracks, {**history.plans, **reading.plans}, notes)
    weather = earlier[Role.WEATHER] | own[Role.WEATHER]
    tracks = files.with_weather(tracks, weather, history.placed(history.mean), notes)
    if lacking := [f for f in model.comparer.facts if not any(f in t.facts for t in tracks)]:
        names = dict.fromkeys("the weather" if f.startswith(WEATHER) else f for f in lacking)
        notes.append(f"The model could also use, if it were given: {listed(list(names))}.")
    return tracks


def _test(question: Run, settings: TestSettings, sink: Sink) -> Tested:
    from core.trajectories.model import fit
    from core.trajectories.trial import first_part, trial

    def doing(stage: str) -> None:
        sink.going_on(Tested(stage))

    whole = saved_of(question.parent).model
    history, first = whole.history, first_part(len(whole.history))
    model = fit(history[:first], question.parent.request.settings["routes"], doing=doing)
    model = replace(model, imitators=whole.imitators)
    rows = np.unique(np.linspace(first, len(history) - 1, _MOST_TESTED).round().astype(int))
    found = trial(
        model,
        [history.track(row) for row in rows],
        model.predictors,
        model.arrivals.held(settings.coverage),
        settings.rolling,
        settings.told_landing,
        each_flight=lambda done: doing(f"Predicting flight {done + 1} of {len(rows)}"),
    )
    return Tested(trial=found)


def _outlook(question: Run, found: Forecasts) -> str:
    return words.outlook(study_of(question.parent), found.flights[0])


PREDICT = Job("trajectory.predict", PredictSettings, Forecasts, _predict, _outlook, warm)
TEST = Job(
    "trajectory.test",
    TestSettings,
    Tested,
    _test,
    lambda _, found: words.verdict(found.trial)[0] if found.trial else found.stage,
    warm,
)


def trial_of(question: Run) -> Trial:
    if not (found := question.read("result", Tested).trial):
        raise InputError("The test was stopped before it had a result. Run it again.")
    return found


def trial_json(question: Run) -> dict[str, Any]:
    return {"run": question.parent.id} | exports.trial_data(trial_of(question))


def trial_panels(question: Run) -> list[Panel]:
    return views.trial_panels(study_of(question.parent), trial_of(question))


def forecasts_json(question: Run) -> dict[str, Any]:
    found = question.read("result", Forecasts)
    return {"run": question.parent.id} | exports.forecasts_data(study_of(question.parent), found)


def forecasts_panels(question: Run) -> list[Panel]:
    return views.forecasts_panels(study_of(question.parent), question.read("result", Forecasts))


FORECAST_DOWNLOADS = usual_downloads(
    "Predicted points",
    lambda question: exports.forecasts_csv(question.read("result", Forecasts)),
    forecasts_json,
    forecasts_panels,
)
TRIAL_DOWNLOADS = usual_downloads(
    "Errors",
    lambda question: write_columns(views.measures(trial_of(question))),
    trial_json,
    trial_panels,
)
