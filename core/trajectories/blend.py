"""The default predictor: the blend of all others that does best on the validation flights."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Floats
from core.trajectories.predictors import LEAD, Predictor
from core.trajectories.view import View
from core.trajectories.warping import beside, distances_m

Shares = dict[str, float]
_STEPS = np.array([0.25, 0.5, 0.75, 1.0])
_SURE = 1.5  # standard errors by which a change must help, or it may be luck


def aligned(view: View, predictors: Sequence[Predictor]) -> Floats:
    """Return their paths, with each point abeam of the first one's."""
    paths = np.array([predict(view).path for predict in predictors])
    return np.concatenate([paths[:1], beside(paths[0], paths[1:])])


def blended(view: View, predictors: Mapping[str, Predictor], shares: Shares) -> Floats:
    names = list({LEAD: 0.0} | shares)
    paths = aligned(view, [predictors[name] for name in names])
    return np.tensordot([shares.get(name, 0) for name in names], paths, 1)


def best_blend(
    views: Sequence[View], truths: Sequence[Floats], predictors: Mapping[str, Predictor]
) -> Shares:
    """Begin with the first predictor, and move towards whichever helps most, while any does."""
    paths = [aligned(view, list(predictors.values())) for view in views]
    alone = np.eye(len(predictors))
    shares = alone[0]
    for _ in predictors:
        tried = np.vstack([shares, *(shares + step * (alone - shares) for step in _STEPS)])
        errors = np.array(
            [
                distances_m(truth[None], np.tensordot(tried, each, 1))[0]
                for each, truth in zip(paths, truths, strict=True)
            ]
        )
        gains = errors[:, :1] - errors
        sure = gains.mean(axis=0) - _SURE * gains.std(axis=0) / np.sqrt(len(views) - 1)
        if sure.max() <= 0.005 * errors[:, 0].mean():
            break
        shares = tried[sure.argmax()]
    return {name: float(share) for name, share in zip(predictors, shares, strict=True) if share}
