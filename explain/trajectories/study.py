"""Sums up a model for the pages, which load no compiled code."""

from statistics import mode

import numpy as np

from core.arrays import Floats
from core.earth import course_and_distance
from core.trajectories.history import History
from core.trajectories.model import BLEND_STAGES, Model
from core.trajectories.records import compass
from core.trajectories.saving import Saved
from core.trajectories.track import evenly, metres_flown
from explain.trajectories.records import Learned, Line, Route, Study

_DRAWN, _OFFERED = 90, 500


def line(history: History, path: Floats, count: int) -> Line:
    points = history.placed(evenly(path, count))
    return np.c_[points[:, :2].round(4), points[:, 2:].round()].tolist()  # type: ignore[no-any-return]


def study(saved: Saved, waiting: list[str]) -> Study:
    model, history, count = saved.model, saved.model.history, len(saved.model.routes)
    learned = [
        Learned(
            name,
            len(policy.flights),
            policy.curve,
            policy.kept,
            policy.seconds,
            history.placed(policy.reward).reshape(-1, 3).round(4).tolist(),
            (policy.reward.shape[0], policy.reward.shape[1]),
            line(history, history.paths[np.isin(history.ids, policy.flights)].mean(axis=0), 64),
        )
        for name, imitator in model.imitators.items()
        for policy in imitator.policies
    ]
    return Study(
        origin=saved.pair.origin,
        destination=saved.pair.destination,
        routes=[_route(model, number) for number in range(count)],
        silhouette=float(model.routes.silhouettes[count - 2]) if count > 1 else 0.0,
        facts=list(model.comparer.facts),
        validated=model.validated,
        hits=model.hits.tolist(),
        blends=dict(zip(BLEND_STAGES, model.blends, strict=True)),
        methods=list(model.predictors),
        learned=learned,
        past=history.ids[-_OFFERED:][::-1],
        waiting=waiting,
        dated=bool(np.isfinite(history.starts).all()),
        notes=saved.notes,
        generated=saved.generated,
    )


def _route(model: Model, number: int) -> Route:
    history, middle = model.history, model.routes.middles[number]
    rows = np.flatnonzero(model.routes.labels == number)
    some = rows[:: max(1, min(len(history) // _DRAWN, len(rows) // 5))]
    along, aside = middle[np.abs(middle[:, 1]).argmax(), :2]
    outwards = course_and_distance(*history.chart.place(np.array([[along, 0], [along, aside]])))[0]
    landings = [compass(each) for each in history.landings[rows]]
    usual = mode(landings)
    return Route(
        len(rows),
        line(history, middle, 128),
        [line(history, history.paths[row], 64) for row in some],
        float(np.median([metres_flown(history.paths[row])[-1] for row in some])),
        float(np.median(history.durations[rows])),
        float(abs(aside)),
        compass(float(outwards)),
        usual if landings.count(usual) >= 0.7 * len(rows) else "",
    )
