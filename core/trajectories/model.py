"""All that is learned from a city pair's flights, and how it is fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.trajectories.arrival import Arrivals, at_stage, fit_arrivals
from core.trajectories.blend import Shares, best_blend, blended
from core.trajectories.clues import Comparer
from core.trajectories.history import Case, History, charted
from core.trajectories.imitation.policies import Imitator
from core.trajectories.likeness import (
    Lessons,
    allowed_for,
    fit_clue_weights,
    lessons,
    route_labels,
    softmax,
    weights_under,
)
from core.trajectories.predictors import PREDICTORS, Flown, Predictor
from core.trajectories.records import BLEND, STAGES
from core.trajectories.routes import Routes, find_routes
from core.trajectories.track import ALTITUDE, LANDING, TIME, Track, evenly
from core.trajectories.view import COUNT, View

_LANDED_M = 2000, 100  # from where a past flight ended, and above where they usually do
_FASTEST_MS = 380, 380, 40
BLEND_STAGES = 0, 1, 3, 5, 6
_POOL, _LESSONS, _FOLDS, _BLENDED = 400, 200, 3, 40  # the latest flights that each step uses


@dataclass(frozen=True)
class Model:
    """Arrays are by stage. `progress` is how far along a flight then seems to be.

    `hits` counts the validation flights whose likeliest route was the one flown.
    """

    comparer: Comparer
    clue_weights: Floats
    progress: Floats
    arrivals: Arrivals
    blends: list[Shares]
    hits: Ints
    imitators: Mapping[str, Imitator] = field(default_factory=dict)

    @property
    def history(self) -> History:
        return self.comparer.history

    @property
    def routes(self) -> Routes:
        return self.comparer.routes

    @property
    def validated(self) -> int:
        return int(self.arrivals.errors.shape[1])

    @cached_property
    def predictors(self) -> dict[str, Predictor]:
        return {BLEND: self._blend, **PREDICTORS, **self.imitators}

    def has_landed(self, track: Track) -> bool:
        if len(track.points) < 2:
            return False
        last, ends = charted(self.history.chart, track.points[-1:])[0], self.history.paths[:, -1]
        near = np.linalg.norm(ends[:, :2] - last[:2], axis=1).min() < _LANDED_M[0]
        return bool(near and last[ALTITUDE] < np.median(ends[:, ALTITUDE]) + _LANDED_M[1])

    def is_new_and_whole(self, track: Track) -> bool:
        if not self.has_landed(track) or track.id in self.history.ids:
            return False
        first = self.history.chart.flat(track.points[0, :2])
        return bool(np.linalg.norm(first - self.history.mean[0, :2]) < 10 * _LANDED_M[0])

    def knowing(self, tracks: Sequence[Track]) -> "Model":
        """Add flights that have landed since, without fitting again."""
        if not tracks:
            return self
        more = History.of(tracks, self.history.chart)
        routes = self.routes.with_more(more.paths)
        return replace(
            self, comparer=replace(self.comparer, history=self.history + more, routes=routes)
        )

    def view(self, track: Track, known: Bools | None = None) -> View:
        case = Case.of(self.history, track, known)
        standing = self.comparer.standing(case)
        stages = np.arange(1, len(STAGES))
        stage = float(np.interp(standing.progress, self.progress[1:], stages)) * bool(
            len(case.flown)
        )
        labels, allowed = route_labels(self.comparer, case), allowed_for(case)
        view = View(self.comparer, case, standing, stage, labels, allowed, np.zeros(0))
        view = replace(view, weights=softmax(self.evidence(view).sum(axis=1), allowed))
        return view.landing(str(track.facts[LANDING])) if LANDING in track.facts else view

    def evidence(self, view: View) -> Floats:
        """Return what each clue adds to each past flight's score."""
        clues = np.c_[view.standing.clues, self.comparer.fixed_clues(view.case)]
        return np.asarray(clues * at_stage(self.clue_weights, view.stage))

    def shares(self, view: View) -> Shares:
        return self.blends[np.abs(np.subtract(BLEND_STAGES, view.stage)).argmin()]

    def _blend(self, view: View) -> Flown:
        path = blended(view, self.predictors, self.shares(view))
        seconds = np.maximum.accumulate(path[:, TIME]) + np.linspace(0, 1, len(path))
        steps = np.diff(seconds) / seconds[-1] * self.arrivals.seconds(view, 0.5)[0]
        quickest = np.linalg.norm(np.diff(path[:, :3], axis=0) / _FASTEST_MS, axis=1)
        path[:, TIME] = np.r_[0, np.maximum(steps, quickest).cumsum()]
        return Flown(path)


def fit(
    history: History,
    routes: int | None = None,
    imitators: Mapping[str, Imitator] = {},
    doing: Callable[[str], None] = lambda step: None,
) -> Model:
    """The imitators must not have seen the latest flights: the blend is chosen on those."""
    doing("Finding the routes")
    comparer = Comparer.of(history, found := find_routes(history, routes))
    doing("Learning what tells the route")
    first = max(0, len(history) - _POOL)
    latest = replace(
        comparer, history=history[first:], routes=replace(found, labels=found.labels[first:])
    )
    taught = lessons(latest, np.arange(len(latest.history))[-_LESSONS:])
    clue_weights = fit_clue_weights(latest, taught, np.arange(len(taught.rows)))
    doing("Validating")
    views = _validation(latest, taught)
    flown = latest.routes.labels[taught.rows]
    hits = [sum(v.chances().argmax() == r for v, r in zip(s, flown, strict=True)) for s in views]
    arrivals = fit_arrivals(views, latest.history.durations[taught.rows])
    seen = max((each.seen for each in imitators.values()), default=0) - first
    unseen, blends = np.flatnonzero(taught.rows >= seen)[-_BLENDED:], []
    for stage in BLEND_STAGES:
        doing("Choosing the blend")
        some, paths = [views[stage][k] for k in unseen], latest.history.paths[taught.rows[unseen]]
        truths = [
            evenly(path[max(0, len(view.case.flown) - 1) :], COUNT)
            for view, path in zip(some, paths, strict=True)
        ]
        blends.append(best_blend(some, truths, {**PREDICTORS, **imitators}))
    progress = np.array([np.mean([s.progress for s in stage]) for stage in taught.standings])
    return Model(comparer, clue_weights, progress, arrivals, blends, np.array(hits), imitators)


def _validation(comparer: Comparer, taught: Lessons) -> list[list[View]]:
    """View each lesson with the weights of the other blocks of time, by stage."""
    views: list[list[View]] = [[] for _ in STAGES]
    everyone = np.arange(len(taught.rows))
    for block in np.array_split(everyone, _FOLDS):
        clue_weights = fit_clue_weights(comparer, taught, np.setdiff1d(everyone, block))
        weights = weights_under(taught, clue_weights, block).astype(float)
        for place, k in enumerate(block):
            known = route_labels(comparer, taught.cases[0][k]), taught.allowed[k]
            for stage, each in enumerate(views):
                case, standing = taught.cases[stage][k], taught.standings[stage][k]
                each.append(View(comparer, case, standing, stage, *known, weights[stage, place]))
    return views
