"""Routes to airports: direct, or with the one turn that best clears closed areas and storms."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from core.arrays import Bools, Floats
from core.earth import ahead, course_and_distance, distance_m
from core.flight.areas import CLEARANCE_DEGREES, ClosedArea, crossings, outline
from core.flight.diversion.escape import APPROACH_M, DESCENT, HIGHEST_M, STEEPEST

# The turns that are tried: how far along the direct route they lie, and how far to its right.
_ASIDE = [side * share for share in (0.05, 0.1, 0.17, 0.27, 0.4, 0.6, 0.9) for side in (1, -1)]
_TURNS = np.array([(0.5, 0), *((along, aside) for aside in _ASIDE for along in (0.15, 0.5, 0.85))])
_PIECES, _LOOKS = 4, 24  # of each leg, for closed areas and for storms
_STORM_WEIGHT = 10  # km flown to avoid one in a storm

Hazard = Callable[[Floats], Floats]  # the chance of storms at places


def routes(
    start: Floats, end: Floats, ground_m: Floats, areas: Sequence[ClosedArea], storms: Hazard | None
) -> tuple[Floats, Bools]:
    """Return each trip's start, turn and end, and whether a closed area still blocks it."""
    best = _turned(start, end, _TURNS[:1])
    cost_m = _cost_m(best, ground_m, areas, storms)[:, 0]
    best = best[:, 0]
    if len(poor := np.flatnonzero(cost_m > 1.001 * distance_m(start, end) + 1)):
        tried = _turned(start[poor], end[poor], _TURNS)
        costs_m = _cost_m(tried, ground_m[poor], areas, storms)
        best[poor], cost_m[poor] = tried[np.arange(len(poor)), costs_m.argmin(1)], costs_m.min(1)
    return best, ~np.isfinite(cost_m)


def _turned(start: Floats, end: Floats, turns: Floats) -> Floats:
    course, metres = (each[:, None] for each in course_and_distance(start, end))
    abeam, onward = ahead(start[:, None], course, metres * turns[:, 0])
    turn = ahead(abeam, onward + 90, metres * turns[:, 1])[0]
    return np.stack(np.broadcast_arrays(start[:, None], turn, end[:, None]), axis=2)


def _cost_m(
    tried: Floats, ground_m: Floats, areas: Sequence[ClosedArea], storms: Hazard | None
) -> Floats:
    """The arrays are by trip, route and leg."""
    first = tried[:, :, :2]
    course, metres = course_and_distance(first, tried[:, :, 1:])
    cost_m = metres.sum(2)

    def points(shares: Floats) -> Floats:
        return ahead(first[..., None, :], course[..., None], metres[..., None] * shares)[0]

    if storms:
        met = storms(points((np.arange(_LOOKS) + 0.5) / _LOOKS)).mean(3)
        cost_m += _STORM_WEIGHT * (met * metres).sum(2)
    if areas:
        shares = np.linspace(0, 1, _PIECES + 1)
        ends = points(shares)
        left_m = metres[..., None] * (1 - shares) + (metres[..., 1:] * [1, 0])[..., None]
        # The level is not chosen yet, so any that the aircraft could have counts.
        highest_m = (
            ground_m[:, None, None, None] + STEEPEST * left_m[..., :-1] + DESCENT * APPROACH_M
        ).clip(max=2 * HIGHEST_M)
        legs = ends[..., :-1, :].reshape(-1, 2), ends[..., 1:, :].reshape(-1, 2)
        for area, crossed in zip(areas, crossings(areas, *legs), strict=True):
            if crossed.any():
                hit = (crossed.reshape(highest_m.shape) & area.spans(0, highest_m)).any(axis=(2, 3))
                shape = outline(area, CLEARANCE_DEGREES)
                within, under = (
                    shapely.contains_xy(shape, *tried[:, 0, k, ::-1].T) for k in (0, 2)
                )
                leaves = within & ~(under & area.spans(ground_m, ground_m))
                cost_m[hit & ~leaves[:, None]] = np.inf
    return np.asarray(cost_m)
