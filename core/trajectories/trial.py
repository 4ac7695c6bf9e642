"""A model on trial: flights that it never saw, predicted from several points on their way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace

import numpy as np

from core.trajectories.history import History
from core.trajectories.measures import errors
from core.trajectories.model import Model
from core.trajectories.records import Errors, Score, Trial
from core.trajectories.track import LANDING, TIME, Track

CUTS = 0.0, 0.2, 0.5, 0.7
TESTED = 0.25  # the latest share of the flights
_STEPS = 400  # at which a flight of the usual length is sampled


def first_part(count: int) -> int:
    """Count the flights that come before the tested ones."""
    return count - round(TESTED * count)


def usual_step_s(history: History) -> float:
    return float(history.mean[-1, TIME] / _STEPS)


def trial(
    model: Model,
    tracks: Sequence[Track],
    methods: Iterable[str],
    coverage: float = 0.9,
    rolling: bool = False,
    told_landing: bool = False,
    step_s: float | None = None,
    cuts: Sequence[float] = CUTS,
    each_flight: Callable[[int], None] = lambda done: None,
) -> Trial:
    """If `rolling`, a prediction knows the tested flights that landed before its own take-off."""
    learned, model = len(model.history), model.knowing(tracks)
    history, step_s = model.history, step_s or usual_step_s(model.history)
    found: dict[tuple[str, float], list[tuple[float, ...]]] = {
        (method, cut): [] for method in methods for cut in cuts
    }
    inside, on_route = [0] * len(cuts), [0] * len(cuts)
    for row, track in enumerate(tracks, learned):
        each_flight(row - learned)
        known = (np.arange(len(history)) < learned) | (rolling & history.landed_by(track.start))
        told = {LANDING: f"{history.landings[row]:03.0f}"} if told_landing else {}
        for k, cut in enumerate(cuts):
            so_far = track.until(cut)
            view = model.view(replace(so_far, facts={**so_far.facts, **told}), known)
            rest = track.points[len(so_far.points) - 1 :]
            _, early, late = model.arrivals.seconds(view, coverage)
            inside[k] += early <= track.now - so_far.now <= late
            on_route[k] += int(view.chances().argmax() == model.routes.labels[row])
            for method in {method for method, _ in found}:
                flown = model.predictors[method](view)
                path = history.placed(flown.path) + np.array([0, 0, 0, so_far.now])
                missed = astuple(errors(path, rest, step_s))
                found[method, cut].append((*missed, flown.rollouts, flown.arrived))
    scores = [_score(*key, rows) for key, rows in found.items()]
    return Trial([track.id for track in tracks], coverage, scores, inside, on_route)


def _score(method: str, cut: float, rows: list[tuple[float, ...]]) -> Score:
    each = [Errors(*row[:-2]).rmse_3d for row in rows]
    rollouts, arrived = np.sum(rows, axis=0)[-2:].astype(int).tolist()
    return Score(method, cut, Errors(*np.mean(rows, axis=0)[:-2].tolist()), each, rollouts, arrived)
