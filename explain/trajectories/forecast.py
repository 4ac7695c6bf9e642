"""One flight's forecast: predicted, checked and explained."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError, located, quoted
from core.trajectories.checker import faults
from core.trajectories.measures import errors
from core.trajectories.model import Model
from core.trajectories.pair import FEWEST
from core.trajectories.records import BLEND
from core.trajectories.track import ALTITUDE, LANDING, TIME, Track, at_times
from core.trajectories.trial import usual_step_s
from core.trajectories.view import View
from explain.trajectories.reasons import reasons
from explain.trajectories.records import Forecast, Line, Phase

_STEPS_S = 5, 10, 15, 30, 60, 120
_MOST_POINTS, _FLOWN_POINTS = 400, 200


@dataclass(frozen=True)
class Asked:
    """`route` counts from 1. `landing` is a direction, as `landing_course` reads it."""

    method: str = BLEND
    coverage: float = 0.9
    landing: str = ""
    route: int | None = None
    explained: bool = True


def forecast(model: Model, track: Track, asked: Asked) -> Forecast:
    """A flight is never compared with itself, should the history hold it too."""
    history = model.history
    if model.has_landed(track):
        return Forecast(track.id, Phase.LANDED, track.dated, track.start, _line(track.points))
    other_day = np.abs(history.starts - track.start) > history.durations if track.dated else False
    known = (np.array(history.ids) != track.id) | other_day
    return _forecast(model, track, known, asked)


def hindcast(model: Model, row: int, share: float | None, asked: Asked) -> Forecast:
    """Predict a past flight from those before it, or from the others if too few are."""
    history, whole = model.history, model.history.track(row)
    known = history.landed_by(whole.start) if whole.dated else np.arange(len(history)) < row
    known = known if known.sum() >= FEWEST else history.known_to(row)
    found = _forecast(model, track := whole.until(share), known, asked, row)
    rest = whole.points[max(0, len(track.points) - 1) :]
    missed = errors(np.array(found.points), rest, usual_step_s(history))
    return replace(
        found, truth=_line(rest), true_route=int(model.routes.labels[row]), errors=missed
    )


def _forecast(
    model: Model, track: Track, known: Bools, asked: Asked, row: int | None = None
) -> Forecast:
    history = model.history
    if asked.landing.strip():
        track = replace(track, facts={**track.facts, LANDING: asked.landing})
    with located(f"The flight {quoted(track.id)}"):
        view = model.view(track, known)
        _check_pair(view)
        view = view.on_route(asked.route - 1) if asked.route else view
    flown = model.predictors[asked.method](view)
    seconds = max(1.0, flown.path[-1, TIME].round())
    step_s = next((s for s in _STEPS_S if seconds <= s * _MOST_POINTS), _STEPS_S[-1])
    path = at_times(flown.path, np.r_[np.arange(0, seconds - 0.5, step_s), seconds])
    points = history.placed(path) + np.array([0, 0, 0, track.now])
    _, early, late = model.arrivals.seconds(view, asked.coverage)
    last = track.points[-1] if len(track.points) else None
    whole = view.case.flown if row is None else history.paths[row]
    return Forecast(
        track.id,
        Phase.WAITING if last is None else Phase.FLYING,
        track.dated,
        track.start,
        _line(track.points),
        _rounded(points),
        asked.method,
        model.shares(view) if asked.method == BLEND else {},
        view.chances().tolist(),
        int(model.hits[round(view.stage)]),
        (track.now + seconds, track.now + early, track.now + late),
        model.arrivals.held(asked.coverage),
        flown.rollouts,
        flown.arrived,
        faults(points, last, history.chart.place(history.paths[-200:, -1, :2])),
        reasons(model, view, whole) if asked.explained else None,
    )


def _check_pair(view: View) -> None:
    flown, length_m = view.case.flown, view.comparer.history.length_m
    if not len(flown):
        return
    if (apart_m := view.standing.apart_m[:-1].min()) > max(100_000, 0.3 * length_m):
        cause = f"It is {apart_m / 1000:,.0f} km from every past flight"
    elif flown[0, 0] - flown[-1, 0] > max(80_000, 0.15 * length_m) or _leaves_the_end(view):
        cause = "It flies the other way"
    else:
        return
    raise InputError(f"{cause}. Leave it out, or give the history of its own city pair.")


def _leaves_the_end(view: View) -> bool:
    """Does it begin low at the destination, and not come down there?"""
    flown, end = view.case.flown, view.comparer.history.mean[-1]
    there = (
        np.linalg.norm(flown[0, :2] - end[:2]) < 8000 and flown[0, ALTITUDE] < end[ALTITUDE] + 900
    )
    return bool(there and flown[-1, ALTITUDE] >= flown[0, ALTITUDE])


def _line(points: Floats) -> Line:
    if len(points) > _FLOWN_POINTS:
        points = points[np.linspace(0, len(points) - 1, _FLOWN_POINTS).round().astype(int)]
    return _rounded(points)


def _rounded(points: Floats) -> Line:
    return np.c_[points[:, :2].round(5), points[:, 2:].round(1)].tolist()  # type: ignore[no-any-return]
