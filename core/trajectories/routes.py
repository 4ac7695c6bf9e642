"""Routes: clusters of past flights by their DTW distances, in a number that the flights choose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from core.arrays import Floats, Ints
from core.trajectories.history import History, drawn
from core.trajectories.track import at_times, metres_flown
from core.trajectories.warping import distances_m, middle_path

MOST = 8
_CLUSTERED, _POINTS = 400, 48  # other flights join the route with the nearest middle
_DISTINCT, _AS_GOOD = 0.3, 0.9
_LEAST_APART = 0.012  # of the way: nearer clusters are one route, flown loosely


@dataclass(frozen=True)
class Routes:
    """Numbered from the most flown. `silhouettes` are those of 2, 3, … routes.

    A flight that fits none is given the nearest, and takes no part in its middle.
    """

    labels: Ints
    middles: Floats
    silhouettes: Floats

    def __len__(self) -> int:
        return len(self.middles)

    @cached_property
    def members(self) -> Floats:
        """Return ones and zeros, by flight and route."""
        return np.eye(len(self))[self.labels]

    def nearest(self, paths: Floats) -> Ints:
        return np.asarray(distances_m(self._outlines, _outlines(paths)).argmin(axis=0))

    def with_more(self, paths: Floats) -> "Routes":
        return Routes(np.r_[self.labels, self.nearest(paths)], self.middles, self.silhouettes)

    @cached_property
    def _outlines(self) -> Floats:
        return _outlines(self.middles)


def find_routes(history: History, count: int | None = None) -> Routes:
    """Cut Ward's tree into `count` routes, or the most that have nearly the best silhouette."""
    rows = np.unique(np.linspace(0, len(history) - 1, _CLUSTERED).round().astype(int))
    apart = distances_m(_outlines(history.paths[rows]))
    tree, fewest = hierarchy.linkage(squareform(apart), "ward"), max(3, len(rows) // 40)
    cuts = {1: np.zeros(len(rows), int)}
    for pieces in range(2, min(3 * MOST, len(rows))):
        labels = _by_size(hierarchy.fcluster(tree, pieces, "maxclust"), fewest)
        if 0 < labels.max() + 1 <= MOST:
            cuts.setdefault(int(labels.max()) + 1, labels)
    scores = np.array([_silhouette(apart, cuts[k]) if k in cuts else 0 for k in range(2, MOST + 1)])
    if count is None:
        least_m = _LEAST_APART * history.length_m
        fair = scores * [k in cuts and _gap_m(apart, cuts[k]) > least_m for k in range(2, MOST + 1)]
        good = np.flatnonzero(fair >= max(_DISTINCT, _AS_GOOD * fair.max()))
        count = int(good[-1]) + 2 if len(good) else 1
    labels = cuts[max(k for k in cuts if k <= count)]
    middles = []
    for route in range(labels.max() + 1):
        some, weights = drawn((labels == route).astype(float), 40)
        middles.append(middle_path(history.paths[rows[some]], weights))
    routes = Routes(labels, np.array(middles), scores)
    everyone = routes.nearest(history.paths)
    everyone[rows[labels >= 0]] = labels[labels >= 0]
    order = np.argsort(-np.bincount(everyone), kind="stable")
    return Routes(np.argsort(order)[everyone], routes.middles[order], scores)


def _outlines(paths: Floats) -> Floats:
    """Space points evenly by distance, so that a slow flight has the outline of a fast one."""
    found = []
    for path in paths:
        metres = metres_flown(path)
        found.append(at_times(np.c_[path[:, :3], metres], np.linspace(0, metres[-1], _POINTS)))
    return np.array(found)


def _by_size(labels: Ints, fewest: int) -> Ints:
    """Number the clusters from the largest. Those that are too small get -1."""
    sizes = np.bincount(labels)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[labels] >= fewest, rank[labels], -1)


def _gap_m(apart: Floats, labels: Ints) -> float:
    """Return the mean distance between the two nearest clusters."""
    members = labels[:, None] == np.arange(labels.max() + 1)
    shares = members / members.sum(axis=0)
    return float((shares.T @ apart @ shares)[np.triu_indices(members.shape[1], 1)].min())


def _silhouette(apart: Floats, labels: Ints) -> float:
    """Rousseeuw's measure, from -1 to 1. A flight without a cluster counts as 0."""
    members = labels[:, None] == np.arange(labels.max() + 1)
    mean = (apart @ members / (members.sum(axis=0) - members))[labels >= 0]
    members = members[labels >= 0]
    own, other = mean[members], np.where(members, np.inf, mean).min(axis=1)
    return float(((other - own) / np.maximum(np.maximum(own, other), 1e-9)).sum() / len(labels))
