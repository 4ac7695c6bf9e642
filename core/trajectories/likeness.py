"""Learns how much each clue counts at each stage of a flight.

A flight goes on as past flight j did with a probability that is a softmax over j of the weighted
clues. Summed over a route's flights, that is the chance of the route. The weights make the past
flights likeliest, when each is predicted from the others.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from core.arrays import Bools, Floats, Ints
from core.trajectories.clues import COARSE, MOVING, Comparer, Standing
from core.trajectories.history import POINTS, Case
from core.trajectories.joining import apart_m
from core.trajectories.records import STAGES
from core.trajectories.track import evenly

_TAIL, _ROUTE = 4.0, 0.25  # how fast a fit falls with distance, and how much the route counts
_RIDGE, _LASSO, _SMOOTH = 1.2, 1.0, 3.0
_LUCK = 0.7  # standard errors by which a fact must help before it gets any weight
_ITERATIONS = 30
_LEAST_LOG, _LEAST_FIT = -40, 1e-14  # smaller products are subnormal, and many times slower


@dataclass(frozen=True)
class Lessons:
    """Past flights as cases at each stage. Arrays are by stage, case, past flight and clue.

    `fits` says how near each past flight's rest came to what the case then flew.
    """

    rows: Ints
    cases: list[list[Case]]
    standings: list[list[Standing]]
    fixed: Floats
    moving: Floats
    allowed: Bools
    fits: Floats
    same_route: Bools


def lessons(comparer: Comparer, rows: Ints) -> Lessons:
    history, shape = comparer.history, (len(STAGES), len(rows), len(comparer.history) + 1)
    cases, standings = [list[Case]() for _ in STAGES], [list[Standing]() for _ in STAGES]
    fixed, moving = [], np.empty((*shape, len(MOVING)), np.float32)
    apart, same_route = np.empty(shape, np.float32), np.empty(shape[1:], bool)
    for k, row in enumerate(rows):
        path, others = history.paths[row], history.known_to(row)
        waiting = Case.of(history, history.track(row).until(None), others)
        fixed.append(comparer.fixed_clues(waiting))
        same_route[k] = route_labels(comparer, waiting) == comparer.routes.labels[row]
        for stage, share in enumerate(STAGES):
            count = 0 if share is None else round(share * (POINTS - 1)) + 1
            standing = comparer.standing(case := waiting.at_points(path, count))
            moving[stage, k] = standing.clues
            apart[stage, k] = apart_m(evenly(path[max(0, count - 1) :], COARSE), standing.rests)
            cases[stage].append(case)
            standings[stage].append(standing.without_rests(moving[stage, k]))
    allowed = np.array([allowed_for(case) for case in cases[0]])
    nearest = np.sort(np.where(allowed, apart, np.inf), axis=-1)[..., max(2, len(history) // 25)]
    width = np.median(nearest, axis=1)[:, None, None] + 1
    fits = (1 + (apart / width) ** 2) ** -_TAIL + _LEAST_FIT
    return Lessons(rows, cases, standings, np.array(fixed), moving, allowed, fits, same_route)


def allowed_for(case: Case) -> Bools:
    return np.asarray(np.r_[case.known, case.filed is not None])


def route_labels(comparer: Comparer, case: Case) -> Ints:
    routes = comparer.routes
    return np.asarray(
        np.r_[routes.labels, 0 if case.filed is None else routes.nearest(case.filed[None])]
    )


def softmax(scores: Floats, allowed: Bools) -> Floats:
    weights = scores - np.where(allowed, np.float32(0), np.float32(1e9))
    weights -= weights.max(axis=-1, keepdims=True)
    np.exp(weights.clip(min=_LEAST_LOG, out=weights), out=weights)
    weights *= allowed
    weights /= weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights)


def weights_under(taught: Lessons, clue_weights: Floats, cases: Ints | slice) -> Floats:
    """Return each past flight's probability, by stage and case."""
    by_stage = clue_weights.astype(np.float32)
    moving = (taught.moving[:, cases] @ by_stage[:, None, : len(MOVING), None])[..., 0]
    fixed = np.moveaxis(taught.fixed[cases] @ by_stage[:, len(MOVING) :].T, -1, 0)
    return softmax(moving + fixed, taught.allowed[cases])


def fit_clue_weights(comparer: Comparer, taught: Lessons, cases: Ints) -> Floats:
    """Return weights by stage and clue. None is negative: being alike never speaks against."""
    usual = np.tile([clue.usual for clue in (*MOVING, *comparer.fixed)], (len(STAGES), 1))
    own = Lessons(
        cases,
        [],
        [],
        taught.fixed[cases],
        np.ascontiguousarray(taught.moving[:, cases]),
        taught.allowed[cases],
        np.ascontiguousarray(taught.fits[:, cases]),
        taught.same_route[cases],
    )
    fixed = own.fixed.reshape(-1, own.fixed.shape[-1])
    moving = own.moving.reshape(len(STAGES), -1, len(MOVING))
    # Scaling each weight by its clue's spread makes the problem round, and the steps few.
    steady = np.tile(own.fixed.std(axis=1).mean(axis=0), (len(STAGES), 1))
    spread = np.c_[own.moving[:, :, ::7].std(axis=2).mean(axis=1), steady]
    scale = 1 / np.sqrt(0.3 * len(cases) * spread.astype(float) ** 2 + 2 * _RIDGE + 4 * _SMOOTH)
    doubt = (_LASSO + _LUCK * np.sqrt(len(cases)) * spread) * (usual == 0)

    def loss(flat: Floats) -> tuple[float, Floats]:
        now = flat.reshape(usual.shape) * scale
        weights = weights_under(own, now, slice(None))
        value, slope = 0.0, (1 + _ROUTE) * weights
        for share, good in ((1, own.fits), (_ROUTE, own.same_route)):
            hit = weights * good
            chance = hit.sum(axis=-1, keepdims=True) + np.float32(1e-12)
            value -= share * float(np.log(chance).sum(dtype=float))
            slope -= hit * (share / chance)
        slope = slope.reshape(len(STAGES), -1)
        gradient = np.c_[(slope[:, None] @ moving)[:, 0], slope @ fixed].astype(float)
        steps, off = np.diff(now, axis=0), now - usual
        value += _RIDGE * (off**2).sum() + _SMOOTH * (steps**2).sum()
        value += (doubt * now).sum()
        gradient += 2 * _RIDGE * off + doubt
        gradient -= 2 * _SMOOTH * np.diff(steps, axis=0, prepend=0, append=0)
        return value, (gradient * scale).ravel()

    # NumPy and SciPy each have idle threads, which would spin against the other's.
    with threadpool_limits(1, "blas"):
        found = minimize(
            loss,
            (usual / scale).ravel(),
            jac=True,
            method="L-BFGS-B",
            bounds=[(0, None)] * usual.size,
            options={"maxiter": _ITERATIONS, "ftol": 1e-5},
        )
    return np.asarray(found.x.reshape(usual.shape) * scale)
