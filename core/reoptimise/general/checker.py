"""Check a solution against the model as it was read. This shares no code with the search."""

import numpy as np

from core.arrays import Floats
from core.errors import quoted
from core.reoptimise.general.files import Written
from core.reoptimise.records import Broken

SLACK = 2e-6  # for a row, times the size of its terms where that is above 1


def check(written: Written, values: Floats) -> float:
    """Return the cost, as it is minimised. Raise `Broken` at the first fault."""
    model = written.model
    terms, height = model.entries * values[model.columns], len(written.rows)
    sums, sizes = np.bincount(model.rows, terms, height), np.zeros(height)
    np.maximum.at(sizes, model.rows, np.abs(terms))
    outside = np.maximum(model.lower - values, values - model.upper)
    missed = np.maximum(model.row_lower - sums, sums - model.row_upper)
    for fault, names, excess, size in (
        ("is outside its bounds", written.columns, outside, np.abs(values)),
        ("is not whole", written.columns, np.abs(values - values.round()) * model.integer, 1),
        ("is broken", written.rows, missed, sizes),
    ):
        for k in np.flatnonzero(~(excess <= SLACK * np.maximum(size, 1)))[:1]:
            raise Broken(f"{quoted(names[k])} {fault}, by {excess[k]:.6g}.")
    return float(np.sum(model.cost * values) + model.offset)
