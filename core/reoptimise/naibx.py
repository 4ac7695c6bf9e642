"""NaiBX: a cascade of naive Bayes classifiers for several labels at once, learned online.

The first predicts the number of labels m. Then, m times, the next label is the y that maximises
P(y) P(m|y) prod p(x_i|y) prod P(y_j|y), over the labels y_j that are already chosen.

A label is taken to depend on its own features only. Dividing by the evidence, which is the same
for all labels, cancels every other feature and leaves each factor as a ratio to its marginal.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints

_SIZES = np.unique(np.round(1.4 ** np.arange(40)))  # sizes are classed on a scale of ratios
_POOLED = 30.0  # a label's counts are smoothed by this many cases' worth of all labels' counts
_INDEPENDENT = 30.0  # and P(m|y) by this many of P(m); P(y_j|y) by so many for each of m labels


@dataclass(frozen=True)
class Prediction:
    """`terms` has a row for each label: log P(y), and then the log of each factor's ratio.

    The factors are the features, then m, then the labels chosen before it.
    """

    chosen: Ints
    terms: Floats

    @property
    def scores(self) -> Floats:
        return np.asarray(self.terms.sum(axis=1))


class NaiBX:
    """Features of labels are categories, from 0. Features of the whole case are numbers."""

    def __init__(self, labels: int, features: int, categories: int, overall: int) -> None:
        self._seen = np.zeros((2, labels, features, categories), np.float32)  # always; with y
        self._moments = np.zeros((3, len(_SIZES) + 1, overall))
        self._targets: list[Bools] = []
        self._cells = np.indices((labels, features), sparse=True)

    def update(self, features: Ints, overall: Floats, target: Bools) -> None:
        self._seen[0][*self._cells, features] += 1
        self._seen[1][*self._cells, features] += target[:, None]
        self._moments[:, int(_size_class(int(target.sum())))] += overall ** np.arange(3)[:, None]
        self._targets.append(target)

    def _size(self, overall: Floats, sizes: Ints) -> int:
        """Choose the likeliest class under Gaussians of one variance, and its largest size."""
        known = np.flatnonzero(self._moments[0, :, 0])
        count, total, squares = self._moments[:, known]
        spread = (squares - total**2 / count).sum(axis=0) / count.sum(axis=0) + 0.01
        chance = np.log(count[:, 0]) - ((overall - total / count) ** 2 / (2 * spread)).sum(axis=1)
        return int(sizes[_size_class(sizes) == known[chance.argmax()]].max())

    def _evidence(self, features: Ints) -> Floats:
        pooled = self._seen.sum(axis=1, keepdims=True, dtype=float) + 0.5
        pooled /= pooled.sum(axis=3, keepdims=True)
        own = self._seen[:, *self._cells, features]
        usual = pooled[:, 0][:, self._cells[1], features]
        always, given = (own + _POOLED * usual) / (self._seen.sum(axis=3) + _POOLED)
        return np.asarray(np.log(given / always))

    def predict(self, features: Ints, overall: Floats) -> Prediction:
        targets = np.array(self._targets)
        sizes, counts = targets.sum(axis=1), targets.sum(axis=0)
        size = self._size(overall, sizes)
        prior = (counts + 2 * targets.mean() + 1e-6) / (len(targets) + 2)

        def ratio(cases: Bools, weight: float) -> Floats:
            """Return log P(cases | y) / P(cases) for each y."""
            share = cases.mean()
            both = targets[cases].sum(axis=0)
            return np.asarray(np.log((both + weight * share) / (counts + weight) / share))

        by_size = ratio(_size_class(sizes) == _size_class(size), _INDEPENDENT)
        terms = np.column_stack([np.log(prior), self._evidence(features), by_size, 0 * prior])
        alone, left, chosen = terms.sum(axis=1), np.ones(len(prior), bool), []
        for _ in range(size):
            chosen.append(label := int(np.where(left, alone + terms[:, -1], -np.inf).argmax()))
            left[label] = False
            if counts[label]:
                terms[:, -1] += left * ratio(targets[:, label], _INDEPENDENT * size)
        return Prediction(np.array(chosen, int), terms)


def _size_class(size: int | Ints) -> Ints:
    return np.asarray(np.searchsorted(_SIZES, size, "right"))
