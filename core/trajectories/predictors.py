"""The predictors. Each takes a view, and returns the rest of the flight on the chart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.trajectories.clues import as_word
from core.trajectories.track import PLAN
from core.trajectories.view import View

_NEAREST, _MOST_AVERAGED = 5, 300


@dataclass(frozen=True)
class Flown:
    """`path` counts its seconds from now. Of a policy's `rollouts`, so many `arrived`."""

    path: Floats
    rollouts: int = 0
    arrived: int = 0


Predictor = Callable[[View], Flown]


def _mean_of(view: View, rows: Ints) -> Flown:
    return Flown(view.rests(rows[:: -(-len(rows) // _MOST_AVERAGED)]).mean(axis=0))


def resembling(view: View) -> Flown:
    return Flown(view.middle)


def mean_track(view: View) -> Flown:
    return _mean_of(view, view.past)


def route_mean(view: View) -> Flown:
    return _mean_of(view, view.past[view.labels[view.past] == view.chances().argmax()])


def nearest(view: View) -> Flown:
    """Average the five nearest to the track so far, or before departure the latest."""
    apart_m = view.standing.apart_m[view.past]
    since = view.comparer.since_landing(view.case)[view.past]
    return _mean_of(view, view.past[np.lexsort((-view.past, since, apart_m))[:_NEAREST]])


def same_plan(view: View) -> Flown:
    """Average the flights that filed the same plan. Without any, fly the plan, or the mean."""
    own, plans = as_word(view.case.facts.get(PLAN, "")), view.comparer.words(PLAN)
    rows = view.past[plans[view.past] == own] if own else view.past
    if not len(rows) and view.case.filed is not None:
        rows = np.array([len(plans)])
    return _mean_of(view, rows if len(rows) else view.past)


LEAD = "resembling"
PREDICTORS: dict[str, Predictor] = {
    LEAD: resembling,
    "mean": mean_track,
    "route-mean": route_mean,
    "nearest": nearest,
    "same-plan": same_plan,
}
