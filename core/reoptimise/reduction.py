"""Strip a model of what its fixed columns have settled, faster than a solver's presolve would."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.reoptimise.model import Model

_ROUNDS, _SLACK = 6, 1e-9
_BROKEN = 1e-6


@dataclass(frozen=True)
class Reduced:
    """`model` has the columns `kept` of the whole one, whose others stand in `settled`."""

    model: Model
    kept: Ints
    settled: Floats

    def whole(self, values: Floats) -> Floats:
        found = self.settled.copy()
        found[self.kept] = values
        return found


def reduced(model: Model) -> Reduced | None:
    """Return None if the bounds alone break a row."""
    lower, upper = model.lower.copy(), model.upper.copy()
    floor, ceiling = model.row_lower.copy(), model.row_upper.copy()
    rows, columns, entries = model.rows, model.columns, model.entries
    margin, height = (
        _BROKEN * (1 + np.abs(np.nan_to_num([floor, ceiling], posinf=0, neginf=0))),
        len(floor),
    )
    for round_ in range(_ROUNDS + 1):
        free = lower < upper
        moved = np.bincount(rows, entries * np.where(free, 0, lower)[columns], height)
        floor, ceiling = floor - moved, ceiling - moved
        live = np.flatnonzero(free[columns] & (entries != 0))
        rows, columns, entries = rows[live], columns[live], entries[live]
        ends = entries * lower[columns], entries * upper[columns]
        least = np.bincount(rows, np.minimum(*ends), height)
        most = np.bincount(rows, np.maximum(*ends), height)
        if ((least > ceiling + margin[1]) | (most < floor - margin[0])).any():
            return None
        needed = (least < floor - _SLACK) | (most > ceiling + _SLACK)
        count = np.bincount(rows, minlength=height)
        needed &= count > 0
        if round_ < _ROUNDS:
            # A row at one end of its range fixes its columns, and a row of one column bounds it.
            low, high = least >= ceiling - _SLACK, most <= floor + _SLACK
            at = np.flatnonzero((needed & (low | high | (count == 1)))[rows])
            row, column, entry = rows[at], columns[at], entries[at]
            forced = np.where(low[row] == (entry > 0), lower[column], upper[column])
            limits = np.where((low | high)[row], forced, [floor[row] / entry, ceiling[row] / entry])
            np.maximum.at(lower, column, limits.min(axis=0))
            np.minimum.at(upper, column, limits.max(axis=0))
            whole = column[model.integer[column]]
            lower[whole] = np.ceil(lower[whole] - _BROKEN)
            upper[whole] = np.floor(upper[whole] + _BROKEN)
            if (lower[column] > upper[column] + _BROKEN).any():
                return None
            needed[row] = False
        floor[~needed], ceiling[~needed] = -np.inf, np.inf
        live = np.flatnonzero(needed[rows])
        rows, columns, entries = rows[live], columns[live], entries[live]
    kept, settled = np.flatnonzero(free), np.where(free, 0, lower)
    small = Model(
        model.cost[kept],
        lower[kept],
        upper[kept],
        model.integer[kept],
        floor[needed],
        ceiling[needed],
        (np.cumsum(needed) - 1)[rows],
        (np.cumsum(free) - 1)[columns],
        entries,
        model.objective(settled),
    )
    return Reduced(small, kept, settled)
