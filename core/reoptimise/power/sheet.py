"""Build a model a whole family of rows at a time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.arrays import Ints
from core.reoptimise.model import Model

ABSENT = -1  # in place of a column: the term is left out
type Term = tuple[Ints, ArrayLike]


class Sheet:
    """Columns and rows exist where a mask is true. All else is broadcast to its shape."""

    def __init__(self) -> None:
        self._columns: list[list[NDArray[Any]]] = []
        self._bounds: list[list[NDArray[Any]]] = []
        self._entries: list[list[NDArray[Any]]] = []
        self._width = self._height = 0

    def columns(
        self,
        where: ArrayLike,
        cost: ArrayLike = 0.0,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = 1.0,
        integer: bool = False,
    ) -> Ints:
        mask, *facts = np.broadcast_arrays(where, cost, lower, upper, integer)
        self._columns.append([fact[mask] for fact in facts])
        places = _numbered(mask, self._width)
        self._width += int(mask.sum())
        return places

    def rows(
        self,
        where: ArrayLike,
        terms: Iterable[Term],
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = 0.0,
    ) -> Ints:
        """A term with more axes than the rows is summed over its first ones."""
        mask, *bounds = np.broadcast_arrays(where, lower, upper)
        self._bounds.append([bound[mask] for bound in bounds])
        places = _numbered(mask, self._height)
        self._height += int(mask.sum())
        for term in terms:
            rows, columns, entries = np.broadcast_arrays(places, *term)
            kept = (rows != ABSENT) & (columns != ABSENT) & (np.abs(entries) > 1e-9)
            self._entries.append([rows[kept], columns[kept], entries[kept]])
        return places

    def model(self) -> Model:
        cost, lower, upper, integer = map(np.concatenate, zip(*self._columns, strict=True))
        row_lower, row_upper = map(np.concatenate, zip(*self._bounds, strict=True))
        rows, columns, entries = map(np.concatenate, zip(*self._entries, strict=True))
        cells, cell = np.unique(rows * self._width + columns, return_inverse=True)
        rows, columns = np.divmod(cells, self._width)
        entries = np.bincount(cell, entries)
        return Model(cost, lower, upper, integer, row_lower, row_upper, rows, columns, entries)


def _numbered(mask: NDArray[Any], first: int) -> Ints:
    return np.where(mask, first + np.cumsum(mask).reshape(mask.shape) - 1, ABSENT)


def earlier(columns: Ints, hours: int) -> Ints:
    """Return the columns of so many hours before, or after if the number is negative."""
    source = np.arange(columns.shape[-1]) - hours
    inside = (source >= 0) & (source < len(source))
    return np.where(inside, columns[..., source % len(source)], ABSENT)
