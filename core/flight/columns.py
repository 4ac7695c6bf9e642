"""The constrained stochastic shortest path, by linear programming and column generation.

After Geißer and others (ICAPS 2020): the program mixes whole paths, and a search that is priced
by its duals adds the path that helps it most.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linprog

from core.arrays import Floats
from core.flight.labels import COST, FUEL, Edges, Labels, Wanted, extend_all, fill_to_go

_OVERSTEP = np.array(
    [1e7, 1e6, 1e6, 1e4]
)  # kg for a unit past each limit, so that the LP has an answer
_ROUNDS = 60
_SLOTS, _LABEL_WORK = (8, 400), 4e6  # the work grows with the square of the slots


@dataclass(frozen=True)
class Column:
    """A path as pairs of edge and level. `sums` are those of `labels`; `chance` is of storms."""

    steps: tuple[tuple[int, int], ...]
    sums: tuple[float, ...] = field(compare=False)
    chance: float = field(compare=False)

    @property
    def uses(self) -> Floats:
        """Return what the limits hold down. The chance stands where the sums have the cost."""
        return np.array([self.chance, *self.sums[1:]])


@dataclass(frozen=True)
class Relaxation:
    """The best mixture. `bound` is proven, and equals its cost if it is `exact`."""

    columns: list[Column]
    weights: Floats
    prices: Floats
    bound: float
    feasible: bool
    exact: bool


# From prices, and the rank that a column must be under, to columns and a rank that none is under.
Search = Callable[[Floats, float], tuple[list[Column], float]]


def generated(limits: Floats, first: Column, search: Search, rounds: int = _ROUNDS) -> Relaxation:
    """Solve the program over mixtures, and add the columns that its prices call for."""
    columns, held = [first], np.flatnonzero(np.isfinite(limits))
    bound, exact, best = first.sums[COST], False, 0.0
    for _ in range(rounds):
        costs = [column.sums[COST] for column in columns]
        uses = np.array([column.uses[held] for column in columns]).T
        answer = linprog(
            np.concatenate([costs, _OVERSTEP[held]]),
            np.hstack([uses, -np.eye(len(held))]),
            limits[held],
            [[1.0] * len(columns) + [0.0] * len(held)],
            [1.0],
        )
        prices, best = np.zeros(4), float(answer.eqlin.marginals[0])
        prices[held] = (-answer.ineqlin.marginals).clip(min=0)
        weights, oversteps = np.split(answer.x, [len(columns)])
        found, floor = search(prices, best - 1e-9 * abs(best) - 1e-6)
        bound = max(bound, min(floor, best) - float(prices[held] @ limits[held]))
        exact = bound >= answer.fun - 1e-7 * abs(answer.fun) - 1e-5
        if not (fresh := [column for column in found if column not in columns][:4]):
            break
        columns += fresh
    weights = np.pad(weights, (0, len(columns) - len(weights)))
    return Relaxation(columns, weights, prices, bound, bool(oversteps.max() < 1e-9), exact)


class Paths:
    """Limits and prices have four entries: chance of storms, their mean, time and fuel."""

    def __init__(self, edges: Edges, tolerance_s: int) -> None:
        self.edges, self._tolerance_s = edges, tolerance_s
        self._slots = int(np.clip((_LABEL_WORK / edges.amounts[..., 0].size) ** 0.5, *_SLOTS))

    def cheapest(self, extra: Floats | float = 0.0) -> Column | None:
        """Ignore the limits. `extra` adds to the cost, by edge and level."""
        found = self._search(np.zeros(4), extra=extra)[0]
        return found[0] if found else None

    def relaxation(self, limits: Floats, first: Column) -> Relaxation:
        return generated(limits, first, lambda prices, below: self._search(prices, below=below))

    def within(self, limits: Floats, prices: Floats) -> list[Column]:
        """Return single paths that meet the limits, cheapest first. They need not be columns."""
        return sorted(self._search(prices, limits)[0], key=lambda column: column.sums[COST])

    def _search(
        self,
        prices: Floats,
        limits: Floats | None = None,
        below: float = np.inf,
        extra: Floats | float = 0.0,
    ) -> tuple[list[Column], float]:
        """Return the paths found, best first, and a rank that no path is under."""
        edges, weights = self.edges, np.array([1.0, *prices[1:]])
        scenarios = edges.storm_s.shape[2]
        priced, change_weight = edges.amounts @ weights + extra, weights[COST] + weights[FUEL]
        to_go = self._to_go(priced, change_weight)
        caps, least, most_over = np.full(4, np.inf), np.zeros((4, *to_go.shape)), scenarios
        if limits is not None:
            caps[1:], most_over = limits[1:], int(min(limits[0], 1) * scenarios + 1e-9)
            for k in np.flatnonzero(np.isfinite(caps)):
                open_only = np.where(np.isfinite(priced), edges.amounts[..., k], np.inf)
                least[k] = self._to_go(open_only, float(k == FUEL))
        counted = prices[0] > 0 or most_over < scenarios
        slots = self._slots if counted or limits is not None else 1
        labels = _empty_labels((*to_go.shape, slots + 1), scenarios * counted)
        price = prices[0] / scenarios
        wanted = Wanted(
            priced,
            change_weight,
            price,
            self._tolerance_s,
            to_go,
            below,
            limits is not None,
            most_over,
            caps,
            least,
        )
        dropped = extend_all(edges, wanted, labels)
        ends = [(level, slot) for level, held in enumerate(labels.held[-1]) for slot in range(held)]
        ranks = {end: labels.additive[-1][end] + price * labels.over[-1][end] for end in ends}
        found = {self._column(labels, *end): None for end in sorted(ends, key=ranks.__getitem__)}
        distinct = {column.sums: column for column in reversed(found)}  # levels tie in the descent
        return [c for c in found if distinct[c.sums] is c], min([dropped, *ranks.values()])

    def _to_go(self, priced: Floats, change_weight: float) -> Floats:
        to_go = np.empty(self.edges.change_kg.shape[:2])
        fill_to_go(self.edges, priced, change_weight, to_go, np.full_like(to_go, np.inf))
        return to_go

    def _column(self, labels: Labels, level: int, slot: int) -> Column:
        node, steps = len(labels.held) - 1, []
        sums = tuple(labels.sums[node, level, slot].tolist())
        while node > 0:
            edge, old, slot = labels.parent[node, level, slot].tolist()
            steps.append((edge, level))
            node, level = int(self.edges.start[edge]), old
        seconds = self.edges.storm_s[tuple(np.transpose(steps))].sum(axis=0)
        return Column(tuple(reversed(steps)), sums, float((seconds > self._tolerance_s).mean()))


def _empty_labels(shape: tuple[int, ...], scenarios: int) -> Labels:
    """Only the origin has labels, and those are all zeros."""
    held = np.zeros(shape[:2], np.int32)
    held[0] = 1
    return Labels(
        held,
        np.zeros(shape),
        np.zeros(shape, np.int32),
        np.zeros((*shape, 4)),
        np.zeros((*shape, scenarios), np.int16),
        np.zeros((*shape, 3), np.int32),
    )


def warm_up() -> None:
    first, start = np.array([0, 0, 1]), np.zeros(1, int)
    edges = Edges(
        first, start, np.ones((1, 1, 4)), np.zeros((1, 1, 1), np.int16), np.zeros((2, 1, 1))
    )
    Paths(edges, 1).cheapest()
