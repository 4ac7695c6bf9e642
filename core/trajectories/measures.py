"""How far a predicted path is from the one that was flown."""

import numpy as np

from core.arrays import Floats
from core.earth import RADIUS_M, unit_vectors
from core.trajectories.records import Errors
from core.trajectories.track import ALTITUDE, TIME, at_times
from core.trajectories.warping import pairs

_MOST_POINTS = 2000


def errors(predicted: Floats, flown: Floats, step_s: float) -> Errors:
    """Both begin at the same moment, and are sampled every `step_s`. They are points of a track."""
    step_s = max(step_s, max(np.ptp(predicted[:, TIME]), np.ptp(flown[:, TIME])) / _MOST_POINTS)
    guess, truth = (_sampled(each, step_s) for each in (predicted, flown))
    i, j = pairs(_in_space(guess), _in_space(truth))
    up = truth[j, :3] / RADIUS_M
    gap, east = guess[i] - truth[j], np.cross([0, 0, 1], up)
    east /= np.linalg.norm(east, axis=1, keepdims=True).clip(min=1e-12)
    level = (gap[:, :3] ** 2).sum(axis=1).mean()
    eastward, vertical = ((gap[:, :3] * east).sum(axis=1) ** 2).mean(), (gap[:, 3] ** 2).mean()
    squares = eastward, max(0, level - eastward), vertical, level + vertical
    both = min(len(guess), len(truth))
    gap, forward = guess[:both] - truth[:both], np.gradient(guess[:, :3], axis=0)[:both]
    forward /= np.linalg.norm(forward, axis=1, keepdims=True).clip(min=1e-9)
    right = np.cross(forward, guess[:both, :3] / RADIUS_M)
    late = predicted[-1:, TIME] - flown[-1:, TIME]
    tracks = (gap[:, :3] * forward).sum(axis=1), (gap[:, :3] * right).sum(axis=1), gap[:, 3], late
    means = [float(f(each).mean()) for each in tracks for f in (np.positive, np.abs)]
    return Errors(*np.sqrt(squares).tolist(), *means)


def _sampled(points: Floats, step_s: float) -> Floats:
    """Return three coordinates at sea level, and the altitude."""
    first, last = points[[0, -1], TIME]
    spatial = np.c_[RADIUS_M * unit_vectors(points), points[:, ALTITUDE], points[:, TIME]]
    return at_times(spatial, np.r_[np.arange(first, max(last, first + 1e-3), step_s), last])[:, :4]


def _in_space(sampled: Floats) -> Floats:
    return np.asarray(sampled[:, :3] * (1 + sampled[:, 3:] / RADIUS_M))
