"""A ridge regression on the words that describe a task."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from core.arrays import Floats
from core.scheduling.calendars import Ints
from core.scheduling.project import Project

Words = frozenset[str]

FOLDS = 5
_VOCABULARY, _RAREST = 300, 3
_PENALTIES = (np.inf, 100, 30, 10, 3, 1)  # the first ignores all words
_WORTH = 0.98  # of the error, which a smaller penalty must beat


def words_in(*texts: str) -> Words:
    return frozenset(re.findall(r"[^\W\d_]{3,}", " ".join(texts).casefold()))


def task_words(project: Project) -> list[Words]:
    return [
        words_in(
            task.name,
            *task.group,
            *(project.resources[demand.resource].name for demand in task.demands),
            *(need.skill for need in task.needs),
        )
        for task in project.tasks
    ]


class Regression:
    """Its penalty is the one that predicts each fold best from the others.

    `unseen` are those predictions, so their errors are as large as on new rows.
    """

    def __init__(self, rows: Sequence[Words], values: Floats, folds: Ints) -> None:
        counts = Counter(word for row in rows for word in sorted(row)).most_common(_VOCABULARY)
        self._places = {word: k for k, (word, count) in enumerate(counts) if count >= _RAREST}
        table, best = self._table(rows), np.inf
        parts = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        squares = [(table[part].T @ table[part]).toarray() for part in parts]
        sums = [table[part].T @ values[part] for part in parts]
        for penalty in _PENALTIES:
            unseen = np.zeros(len(values))
            for part, square, total in zip(parts, squares, sums, strict=True):
                unseen[part] = table[part] @ _solved(
                    sum(squares) - square, sum(sums) - total, penalty
                )
            if (error := float(((unseen - values) ** 2).sum())) < _WORTH * best:
                best, self.unseen = error, unseen
                self._weights = _solved(sum(squares), sum(sums), penalty)

    def predict(self, rows: Sequence[Words]) -> Floats:
        return np.asarray(self._table(rows) @ self._weights)

    @property
    def effects(self) -> dict[str, float]:
        return {word: float(self._weights[k]) for word, k in self._places.items()}

    def _table(self, rows: Iterable[Words]) -> Any:
        """The last column is the constant."""
        from scipy.sparse import csr_array

        width = len(self._places) + 1
        cells = [[*(self._places[w] for w in row if w in self._places), width - 1] for row in rows]
        columns, bounds = np.concatenate(cells), np.cumsum([0, *map(len, cells)])
        return csr_array((np.ones(len(columns)), columns, bounds), (len(cells), width))


def _solved(squares: Any, sums: Any, penalty: float) -> Floats:
    ridge = np.append(np.full(len(sums) - 1, min(penalty, 1e15)), 1e-9)
    return np.asarray(np.linalg.solve(squares + np.diag(ridge), sums))
