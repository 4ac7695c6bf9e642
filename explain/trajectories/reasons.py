"""Why a route is likely: SHAP values of what is known, and the past flights that count most."""

from dataclasses import replace
from functools import cache

import numpy as np

from core.arrays import Floats, Ints
from core.trajectories.clues import ARRIVALS, MOVING, TRACK
from core.trajectories.history import drawn
from core.trajectories.likeness import allowed_for, softmax
from core.trajectories.model import Model
from core.trajectories.records import compass
from core.trajectories.track import HOUR, TIME
from core.trajectories.unusual import departures
from core.trajectories.view import View
from explain.shapley import Coalition, joining_orders, shapley_values
from explain.trajectories.records import Reason, Reasons, Resembled
from explain.trajectories.study import line
from explain.trajectories.words import TOLD, duration

_COALITIONS, _LISTED, _FUTURES = 200, 6, 24


def reasons(model: Model, view: View, whole: Floats) -> Reasons:
    """`whole` is the path in which to look for departures from the usual."""
    history, evidence = model.history, _by_source(model, view)
    names = [*evidence, *[TOLD] * bool((view.allowed != allowed_for(view.case)).any())]
    scores = np.array([evidence.get(name, 0 * view.weights) for name in names]).reshape(
        -1, len(view.weights)
    )

    @cache
    def chances(known: Coalition) -> Floats:
        """What is not known says nothing for any past flight."""
        told = names[-1:] == [TOLD] and len(names) - 1 in known
        allowed = view.allowed if told else allowed_for(view.case)
        weights = softmax(scores[list(known)].sum(axis=0), allowed)
        return replace(view, allowed=allowed, weights=weights).chances()

    found = []
    if names:
        orders = joining_orders(len(names), _COALITIONS, np.random.default_rng(0))
        values = shapley_values(orders, chances)[0]
        found = [Reason(n, _value(view, n), v.tolist()) for n, v in zip(names, values, strict=True)]
    rows = np.argsort(-view.weights, kind="stable")[: min(_LISTED, int(view.allowed.sum()))]
    usual = np.flatnonzero(view.case.known & (view.labels[:-1] == _route_of(model, view, whole)))
    return Reasons(
        chances(frozenset()).tolist(),
        found,
        [_resembled(view, row, evidence) for row in rows.tolist()],
        [line(history, each, 64) for each in view.rests(_typical(view.weights))],
        departures(history, whole, usual),
    )


def _typical(weights: Floats) -> Ints:
    """Draw rows that each stand for an equal share of the probability."""
    rows, shares = drawn(weights, 4 * _FUTURES)
    return np.asarray(
        rows[np.searchsorted(shares.cumsum(), (np.arange(_FUTURES) + 0.5) / _FUTURES)]
    )


def _route_of(model: Model, view: View, whole: Floats) -> int:
    ended = len(whole) > len(view.case.flown)
    return int(model.routes.nearest(whole[None])[0] if ended else view.chances().argmax())


def _by_source(model: Model, view: View) -> dict[str, Floats]:
    """Sum the clues that a user would call one thing. Leave out those that favour no flight."""
    evidence, summed = model.evidence(view), dict[str, Floats]()
    for clue, scores in zip((*MOVING, *model.comparer.fixed), evidence.T, strict=True):
        summed[clue.about] = summed.get(clue.about, 0) + scores
    allowed = allowed_for(view.case)
    return {name: scores for name, scores in summed.items() if np.ptp(scores[allowed]) > 1e-9}


def _resembled(view: View, row: int, evidence: dict[str, Floats]) -> Resembled:
    above = {name: scores[row] - scores[view.past].mean() for name, scores in evidence.items()}
    alike = sorted((name for name in above if above[name] > 0.2), key=lambda name: -above[name])
    name = [*view.comparer.history.ids[row : row + 1], ""][0]
    seconds = float(view.rests(np.array([row]), 2)[0, -1, TIME])
    return Resembled(name, int(view.labels[row]), float(view.weights[row]), seconds, alike[:3])


def _value(view: View, name: str) -> str:
    """Say what is known under this name."""
    if name == TRACK:
        return duration(view.case.flown[-1, TIME]) + " flown"
    if name == ARRIVALS:
        since = view.comparer.since_landing(view.case)
        last = int(since.argmin())
        way = compass(view.comparer.history.landings[last])
        return f"{duration(since[last])} ago: route {view.labels[last] + 1}, heading {way}"
    if isinstance(fact := view.case.facts.get(name, ""), str):
        return fact
    return f"{int(fact):02}:{int(fact % 1 * 60):02}" if name == HOUR else f"{fact:,.5g}"
