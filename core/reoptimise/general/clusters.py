"""Group decisions that share rows and that behaved alike in past cases."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.sparse import csr_array

from core.arrays import Floats, Ints
from core.reoptimise.model import Model

MAX_GROUPS = 400
_AXES = 12


class Neighbourhood:
    """A random walk from a column to one of its rows, short ones first, and on to a column."""

    def __init__(self, model: Model) -> None:
        length = np.bincount(model.rows, minlength=len(model.row_lower))
        cells, shape = (model.rows, model.columns), (len(length), len(model.cost))
        self._touches = csr_array((1 / length[model.rows], cells), shape)
        self._weight = np.maximum(self._touches.sum(axis=0), 1e-9)[:, None]

    def spread(self, values: Floats, steps: int = 3) -> Floats:
        """Blend each column's values with its neighbours'."""
        for _ in range(steps):
            values = (values + self._touches.T @ (self._touches @ values) / self._weight) / 2
        return values


def choices(model: Model, decisions: Ints, groups: Ints) -> Ints:
    """Put together the options of one choice: integer variables whose sum must be 1.

    Other decisions stay in their groups.
    """
    odd = np.bincount(
        model.rows, ~model.integer[model.columns] | (model.entries != 1), len(model.row_lower)
    )
    picks = ((odd == 0) & (model.row_lower == 1) & (model.row_upper == 1))[model.rows]
    found = np.full(len(model.cost), -1)
    found[model.columns[picks]] = model.rows[picks]
    numbers = np.where(found[decisions] < 0, -1 - groups, found[decisions])
    return np.asarray(np.unique(numbers, return_inverse=True)[1])


def clusters(near: Neighbourhood, width: int, decisions: Ints, past: Floats) -> Ints:
    """Return the groups. With few decisions, each is its own."""
    if len(decisions) <= MAX_GROUPS:
        return np.arange(len(decisions))
    rng = np.random.default_rng(0)
    place = near.spread(rng.normal(size=(width, _AXES)), 6)[decisions]
    moved = past != np.median(past, axis=0) if len(past) else past
    habit = moved.T @ rng.normal(size=(len(past), _AXES))
    points = np.hstack([each / (each.std() + 1e-9) for each in (place, habit)])
    with warnings.catch_warnings(action="ignore"):  # a cluster may end up empty
        found = kmeans2(points, MAX_GROUPS, iter=4, minit="points", rng=rng)[1]
    return np.asarray(np.unique(found, return_inverse=True)[1])
