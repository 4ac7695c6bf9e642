"""Checks that a predicted path could be flown. It shares no code with any predictor."""

import numpy as np

from core.arrays import Floats
from core.earth import distance_m

_FASTEST_MS, _STEEPEST_MS, _HIGHEST_M = 420, 45, 20_000
_JOINED_M, _ARRIVED_M = 500, 15_000


def faults(points: Floats, last: Floats | None, ends: Floats) -> list[str]:
    """Points have degrees, metres and seconds. `last` was the last known, and `ends` are places."""
    if not np.isfinite(points).all():
        return ["has points that are not numbers"]
    seconds, metres = np.diff(points[:, 3]), distance_m(points[:-1, :2], points[1:, :2])
    broken = {
        "goes back in time": (seconds <= 0).any(),
        "is faster than an airliner": (metres > _FASTEST_MS * seconds + _JOINED_M).any(),
        "climbs or sinks faster than an airliner": (
            np.abs(np.diff(points[:, 2])) > _STEEPEST_MS * seconds + 100
        ).any(),
        "leaves the possible altitudes": (np.abs(points[:, 2] - 9700) > _HIGHEST_M - 9700).any(),
        "does not begin where the flight is": last is not None
        and distance_m(points[0, :2], last[:2]) > _JOINED_M,
        "does not reach the destination": distance_m(points[-1, :2], ends).min() > _ARRIVED_M,
    }
    return [fault for fault, found in broken.items() if found]
