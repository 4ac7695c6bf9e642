"""Any mixed-integer programme as a problem for the search. Each integer variable is a decision."""

import copy
import hashlib
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.reoptimise.general.checker import SLACK, check
from core.reoptimise.general.clusters import Neighbourhood, choices, clusters
from core.reoptimise.general.elastic import elastic, softened
from core.reoptimise.general.files import Written, read_model
from core.reoptimise.model import Model
from core.reoptimise.problem import Problem, Relaxation
from core.reoptimise.records import Broken, Miss
from core.reoptimise.solvers import Answer


class Programme(Problem):
    """A plan has the integer variables and then the others, each sorted by name."""

    def __init__(self, suffix: str, content: bytes) -> None:
        self._source, self.written = (suffix, content), read_model(suffix, content)
        self.model = model = self.written.model
        self.sense, columns = self.written.sense, self.written.columns
        self.order = np.lexsort((np.array(columns), ~model.integer))
        self.decisions = self.order[: model.integer.sum()]
        self.variables = [columns[k] for k in self.order]
        self.names = self.variables[: len(self.decisions)]
        self._near = Neighbourhood(model)
        # Rows are folded into their columns, so that cases may differ in which rows they have.
        lower, upper, floor, ceiling = (
            np.where(np.isfinite(each), each, 0)
            for each in (model.lower, model.upper, model.row_lower, model.row_upper)
        )
        limits = (floor + ceiling)[model.rows] * np.abs(model.entries)
        folded = [np.bincount(model.columns, each, len(lower)) for each in (limits, model.entries)]
        self.parameters = np.ravel([v[self.order] for v in (model.cost, lower, upper, *folded)])

    @property
    def signature(self) -> str:
        described = ascii((len(self.decisions), self.variables))
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    def source(self) -> tuple[str, bytes]:
        return self._source

    def plan(self, values: Floats) -> Floats:
        """Round the integer variables, unless a large coefficient would then break a row."""
        whole = np.where(self.model.integer, values.round(), values)
        try:
            check(self.written, whole)
        except Broken:
            whole = values
        return whole[self.order] + 0.0

    def checked_cost(self, plan: Floats) -> float:
        return check(self.written, plan[np.argsort(self.order)])

    def relaxation(self, answer: Answer) -> Relaxation:
        size = max(np.abs(self.model.cost * answer.values).sum(), 1e-9)
        slope = np.clip(answer.column_prices[self.decisions] / size, -1, 1)
        return Relaxation(answer.values[self.decisions], slope)

    def groups(self, past: Floats) -> Ints:
        return clusters(self._near, len(self.model.cost), self.decisions, past)

    def families(self, groups: Ints) -> Ints:
        return choices(self.model, self.decisions, groups)

    def softened(self) -> Self:
        soft, model = copy.copy(self), softened(self.model)
        soft.model = model
        soft.order = np.append(self.order, np.arange(len(self.order), len(model.cost)))
        soft.written = Written(model, [""] * len(model.cost), [""] * len(model.row_lower), 1)
        return soft

    def scale(self, known: Floats) -> Floats:
        """Costs, bounds, limits and coefficients each count as much as they usually vary."""
        spread = np.vstack([known, self.parameters]).std(axis=0).reshape(5, -1)
        return np.repeat(spread.sum(axis=1) + 1e-12, spread.shape[1])

    def pressure(self, parameters: Floats, reference: Floats) -> Floats:
        """A rise in a variable's cost pushes it down, and a fall pushes it off its lower bound."""
        now, then = self.parameters[: len(reference)], parameters[: len(reference)]
        rise = (now - then) / max(float(np.abs(then).mean()), 1e-9)
        return np.where(reference > self.model.lower[self.decisions], rise, -rise)

    def around(self, place: int) -> Floats:
        """Count places by nearness in the walk, a tenth of all to each step."""
        start = np.zeros((len(self.model.cost), 1))
        start[self.decisions[place]] = 1
        order = np.argsort(-self._near.spread(start, 4)[self.decisions, 0])
        return 10 * np.argsort(order) / len(order)

    def elastic(self) -> Model:
        return elastic(self.model)

    def misses(self, values: Floats) -> list[Miss]:
        missed = values[len(self.model.cost) :].reshape(-1, 2)
        return [
            Miss(self.written.rows[row], ("below", "above")[side], float(missed[row, side]))
            for row, side in np.argwhere(missed > SLACK / 2)
        ]

    def clashes(self) -> list[Miss]:
        model = self.model
        lower = np.where(model.integer, np.ceil(model.lower - 1e-9), model.lower)
        over = lower - model.upper
        return [
            Miss(self.written.columns[k], "bounds", float(over[k]))
            for k in np.flatnonzero(over > 1e-9)
        ]
