"""The job that learns from a city pair's flights, or opens a saved model."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from core.budget import Cancelled
from core.devices import cpu_threads, device_for
from core.errors import InputError, located, quoted
from core.tables import simplified
from core.text import MAX_DATA_MB, read_file
from core.trajectories import sample
from core.trajectories.records import MODEL_SUFFIX
from core.trajectories.track import Track
from explain.panels import Panel
from explain.trajectories import exports, views, words
from explain.trajectories.records import Study
from explain.wording import DEVICES, listed
from runs.download import Download, usual_downloads
from runs.job import Job, Quality, Sink
from runs.store import Run, flat
from runs.trajectories import inputs as files
from runs.trajectories.inputs import Inputs, Role
from runs.trajectories.settings import LearnSettings

if TYPE_CHECKING:
    from core.trajectories.saving import Saved

_MODEL = f"model{MODEL_SUFFIX}"


def start_learning(settings: LearnSettings, inputs: Inputs) -> Run:
    if not (names := list(inputs.get(Role.HISTORY, ()))):
        raise InputError("There are no past flights. Give their tracks, or a saved model.")
    settings.imitations()
    more = f" and {len(names) - 1} more" * (len(names) > 1)
    title = f"Trajectories from {PurePath(names[0]).name}{more}"
    return LEARN.create(title, names, settings, flat(inputs))


def study_of(run: Run) -> Study:
    if run.request.job != LEARN.name or not (found := LEARN.result_of(run)) or not found.routes:
        raise InputError(f"Run {run.id} has no trajectory model. Choose one that has ended.")
    return found


def model_bytes(run: Run) -> bytes:
    study_of(run)
    return read_file(run.folder / _MODEL, MAX_DATA_MB)


def saved_of(run: Run) -> Saved:
    return _opened(run, tuple(study_of(run).methods))


@lru_cache(maxsize=1)
def _opened(run: Run, methods: tuple[str, ...]) -> Saved:
    from core.trajectories.saving import read_saved

    with located(f"The model of run {run.id}"):
        return read_saved(model_bytes(run))


def figures(run: Run) -> dict[str, str]:
    found = study_of(run)
    return {
        "Share of routes told before departure": f"{found.hits[0] / found.validated:.0%}",
        "Flights": f"{found.flights:,}",
        "Routes": str(len(found.routes)),
        "Facts": ", ".join(found.facts),
    }


def _learn(run: Run, settings: LearnSettings, sink: Sink) -> Study:
    from core.trajectories.clues import Comparer
    from core.trajectories.model import fit
    from core.trajectories.routes import find_routes
    from core.trajectories.saving import saved_bytes
    from core.trajectories.trial import first_part
    from explain.trajectories.study import study

    shown, inputs, waiting = Study(), files.inputs_of(run), list[Track]()

    def doing(stage: str) -> None:
        sink.going_on(replace(shown, stage=stage))

    def keep(saved: Saved) -> Study:
        run.write_bytes(_MODEL, saved_bytes(saved))
        return study(saved, [track.id for track in waiting])

    names = settings.imitations()
    # The networks are small and no GPU is measured to help, so `auto` takes none.
    device = (
        device_for(settings.device, large=False) if names or settings.device == "cuda" else None
    )
    doing("Reading the flights")
    if inputs[Role.FLIGHTS]:
        waiting = files.flights_in(inputs[Role.FLIGHTS], settings.altitude_unit, "", []).tracks
    shown = keep(saved := _reopened(inputs) or _fitted(inputs, waiting, settings, doing))
    if names and device:
        from core.trajectories.imitation.training import Training, train

        past = saved.model.history[: first_part(len(saved.model.history))]
        comparer = Comparer.of(past, find_routes(past, settings.routes))
        how = Training(device, settings.seed, settings.effort, doing)
        trained = dict(saved.model.imitators)
        with suppress(Cancelled):
            for name in names:
                trained[name] = train(name, comparer, how)
                shown = keep(replace(saved, model=replace(saved.model, imitators=dict(trained))))
            shown = keep(
                replace(saved, model=fit(saved.model.history, settings.routes, trained, doing))
            )
        shown = replace(
            shown, notes=[*shown.notes, f"Policies trained on the {DEVICES[device.type]}."]
        )
    return shown


def _reopened(inputs: Inputs) -> Saved | None:
    from core.trajectories.saving import read_saved

    for name, content in inputs[Role.HISTORY].items():
        if name.lower().endswith(MODEL_SUFFIX):
            with located(name):
                if len(inputs[Role.HISTORY]) > 1:
                    raise InputError("A saved model holds its own flights. Give it alone.")
                return read_saved(content)
    return None


def _fitted(
    inputs: Inputs, waiting: list[Track], settings: LearnSettings, doing: Callable[[str], None]
) -> Saved:
    from core.trajectories.history import History
    from core.trajectories.model import fit
    from core.trajectories.pair import one_pair
    from core.trajectories.saving import Saved

    notes, given = list[str](), inputs[Role.HISTORY]
    reading = files.flights_in(given, settings.altitude_unit, "The history", notes)
    with located(listed(list(given), 3)):
        pair, tracks = one_pair(reading.tracks, settings.origin, settings.destination)
    kept = {track.id for track in tracks}
    if left := [track.id for track in reading.tracks if track.id not in kept]:
        notes.append(f"Left out, as no whole flight from {pair}: {listed(left, 5)}.")
    tracks = files.planned(_known(tracks, waiting, settings.ignore, notes), reading.plans, notes)
    history = History.of(tracks)
    if inputs[Role.WEATHER]:
        doing("Reading the weather")
        tracks = files.with_weather(
            tracks, inputs[Role.WEATHER], history.placed(history.mean), notes
        )
        if files.weathered(tracks) < len(tracks) / 4:
            raise InputError(
                f"{listed(list(inputs[Role.WEATHER]), 3)}: {notes[-1]} Give wind or temperature on "
                f"pressure levels, for their dates and from {pair}."
            )
        history = History.of(tracks)
    if astray := [name for name, plan in history.plans.items() if not history.leads(plan)]:
        notes.append(
            f"Known by id alone, as their points do not lead from {pair}: {listed(astray)}."
        )
    plans = {name: plan for name, plan in reading.plans.items() if history.leads(plan)}
    model = fit(replace(history, plans=plans), settings.routes, doing=doing)
    return Saved(pair, model, notes, any(PurePath(name).name == sample.HISTORY for name in given))


def _known(tracks: list[Track], waiting: list[Track], ignore: str, notes: list[str]) -> list[Track]:
    """Drop the facts that the user names, and those that no flight to predict has."""
    from core.trajectories.files.layouts import HEADINGS

    facts = list(dict.fromkeys(name for track in tracks for name in track.facts))
    dropped = []
    for text in filter(str.strip, ignore.split(";")):
        plain = simplified(text)
        found = [
            f for f in facts if simplified(f) == plain or re.fullmatch(HEADINGS.get(f, ""), plain)
        ]
        if not found:
            raise InputError(
                f"There is no column {quoted(text)} to ignore. The flights have "
                f"{listed(facts, 20)}."
            )
        dropped += found
    lacking = [f for f in facts if f not in dropped and not any(f in t.facts for t in waiting)]
    if waiting and lacking:
        notes.append(f"Not used, as the flights to predict lack it: {listed(lacking, 20)}.")
    return files.without(tracks, dropped + lacking * bool(waiting))


def learned_json(run: Run) -> dict[str, Any]:
    return {"run": run.id} | exports.study_data(study_of(run))


def learned_panels(run: Run) -> list[Panel]:
    return views.study_panels(study_of(run))


def warm() -> None:
    from core.trajectories.warming import warm_up

    warm_up()


LEARN = Job(
    "trajectory.learn",
    LearnSettings,
    Study,
    _learn,
    lambda run, found: found.stage or words.headline(found),
    warm,
    cpu_threads,
    quality=Quality(
        "Share of routes told before departure",
        lambda run, found: found.hits[0] / found.validated,
        True,
    ),
)
DOWNLOADS = usual_downloads(
    "Routes",
    lambda run: exports.routes_csv(study_of(run)),
    learned_json,
    learned_panels,
) | {MODEL_SUFFIX: Download("Trained model", "application/octet-stream", model_bytes)}
