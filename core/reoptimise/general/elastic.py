"""Models in which rows may be broken at a price, and nothing else counts."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.reoptimise.model import Model

_FIRM = 1e3


def elastic(model: Model, prices: Floats | float = 1.0) -> Model:
    """Add two columns for each row: what it lacks to its lower limit, and has over its upper."""
    height = len(model.row_lower)
    slack = np.arange(2 * height)
    rows = np.append(model.rows, slack // 2)
    order = np.argsort(rows, kind="stable")
    return Model(
        np.append(0 * model.cost, np.repeat(prices * np.ones(height), 2)),
        np.append(model.lower, np.zeros(len(slack))),
        np.append(model.upper, np.full(len(slack), np.inf)),
        np.append(model.integer, np.zeros(len(slack), bool)),
        model.row_lower,
        model.row_upper,
        rows[order],
        np.append(model.columns, len(model.cost) + slack)[order],
        np.append(model.entries, 1.0 - 2 * (slack % 2))[order],
    )


def softened(model: Model) -> Model:
    """Price each breach so that it shows where the trouble is.

    An equation with a continuous variable defines it, as a stock is defined by its flows. One
    such breach would hide a shortage at all later times, so the variable's bounds give instead.
    """
    height, smooth = len(model.row_lower), ~model.integer[model.columns]
    defines = (model.row_lower == model.row_upper) & (np.bincount(model.rows, smooth, height) > 0)
    defined = np.unique(model.columns[smooth & defines[model.rows]])
    lower, upper, size = model.lower.copy(), model.upper.copy(), np.ones(height)
    lower[defined], upper[defined] = -np.inf, np.inf
    np.maximum.at(size, model.rows, np.abs(model.entries))
    opened = replace(
        model,
        lower=lower,
        upper=upper,
        row_lower=np.append(model.row_lower, model.lower[defined]),
        row_upper=np.append(model.row_upper, model.upper[defined]),
        rows=np.append(model.rows, height + np.arange(len(defined))),
        columns=np.append(model.columns, defined),
        entries=np.append(model.entries, np.ones(len(defined))),
    )
    firm = (model.row_lower == model.row_upper) & defines.any()
    return elastic(opened, np.append(np.where(firm, _FIRM, 1 / size), np.ones(len(defined))))
