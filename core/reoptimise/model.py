"""A mixed-integer programme as arrays."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Model:
    """Minimise `cost @ x + offset` within the bounds on columns and on rows.

    The matrix is a list of entries, sorted by row.
    """

    cost: Floats
    lower: Floats
    upper: Floats
    integer: Bools
    row_lower: Floats
    row_upper: Floats
    rows: Ints
    columns: Ints
    entries: Floats
    offset: float = 0.0

    def objective(self, values: Floats) -> float:
        return float((self.cost * values).sum()) + self.offset

    def relaxed(self) -> "Model":
        return replace(self, integer=np.zeros_like(self.integer))

    def blocked(self, columns: Ints, values: Floats) -> "Model":
        """Fix columns. A value outside its column's bounds moves to the nearer one."""
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[columns] = upper[columns] = np.clip(values, lower[columns], upper[columns])
        return replace(self, lower=lower, upper=upper)
