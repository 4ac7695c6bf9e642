"""How two models of the same variables differ, cause by cause."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from core.reoptimise.general.programme import Programme

_LIMITS, _MATRIX = ("row_lower", "row_upper"), ("rows", "columns", "entries")


def _parts(before: Programme, after: Programme) -> dict[str, dict[str, Any]]:
    """Return the later model's fields by cause, with its columns in the earlier one's order."""
    source = after.order[np.argsort(before.order)]
    fields = vars(after.model) | {"columns": np.argsort(source)[after.model.columns]}
    fields |= {name: fields[name][source] for name in ("cost", "lower", "upper")}
    by_row = np.lexsort((fields["columns"], fields["rows"]))
    fields |= {name: fields[name][by_row] for name in _MATRIX}
    causes: dict[str, tuple[str, ...]] = {"Costs": ("cost", "offset"), "Bounds": ("lower", "upper")}
    if before.written.rows == after.written.rows:
        causes |= {"Right-hand sides": _LIMITS, "Coefficients": _MATRIX}
    else:
        causes["Constraints"] = (*_LIMITS, *_MATRIX)
    return {cause: {name: fields[name] for name in names} for cause, names in causes.items()}


def causes(before: Programme, after: Programme) -> list[str]:
    old, new = _parts(before, before), _parts(before, after)
    return [
        cause
        for cause, fields in new.items()
        if cause not in old or not all(map(np.array_equal, fields.values(), old[cause].values()))
    ]


def mixed(before: Programme, after: Programme, chosen: Iterable[str]) -> Programme:
    """Return the earlier model with these causes taken from the later one."""
    parts, found, rows = _parts(before, after), copy.copy(before), before.written.rows
    for cause in chosen:
        found.model = replace(found.model, **parts[cause])
        rows = after.written.rows if cause == "Constraints" else rows
    found.written = replace(before.written, model=found.model, rows=rows)
    return found
