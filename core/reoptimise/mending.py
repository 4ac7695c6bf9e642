"""Find a first plan where that is hard, by searching among plans that break rows at a price."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.reoptimise.features import Grouping
from core.reoptimise.search import Hand, Search, lowest

_MOVE = "mending"
_DEARER = 1.2


@dataclass
class Mender:
    """`soft` searches the softened problem, whose last columns are what the rows miss."""

    hand: Hand
    soft: Hand
    families: Ints
    size: float

    @classmethod
    def of(cls, hand: Hand, grouping: Grouping) -> "Mender | None":
        search = hand.search
        if not (problem := search.problem.softened()):
            return None
        soft = Search(problem, search.budget, None, over=search.over)
        return cls(hand, replace(hand, search=soft), grouping.families, len(soft.open) / 8 + 1)

    def _begin(self) -> None:
        """Start from the reference or the rounded relaxation."""
        search, soft = self.hand.search, self.soft.search
        start = search.lp.values.round() if search.lp else np.zeros(len(soft.open))
        start = start if search.reference is None else search.reference
        self.soft.attempt(_MOVE, np.zeros(len(start), bool), start)

    def _reprice(self) -> None:
        if found := (soft := self.soft.search).best:
            soft.best = replace(found, cost=soft.problem.model.objective(found.values))
            soft.bound = -np.inf  # it held at the old prices

    def _rank(self, missed: Bools, decided: Floats) -> Floats:
        """Whole families go free, and sooner if they take part in a broken row."""
        problem = self.soft.search.problem
        model, broken = problem.model, missed.reshape(-1, 2).any(axis=1)
        touched = np.bincount(model.columns, broken[model.rows], len(model.cost))
        if not touched[problem.decisions].any():  # go on through the continuous variables
            beside = np.bincount(model.rows, touched[model.columns])
            touched = np.bincount(model.columns, beside[model.rows], len(model.cost))
        heat = np.bincount(self.families, touched[problem.decisions] * (0.1 + (decided != 0)))
        noise = self.hand.rng.gumbel(size=len(heat))
        return np.asarray(-noise - np.log(heat + heat.mean() + 1e-9))[self.families]

    def work(self, steps: int, seconds: float) -> None:
        search, soft = self.hand.search, self.soft.search
        width = len(search.problem.model.cost)
        if not soft.best:
            self._begin()
        for _ in range(steps):
            if search.best or not soft.best or (decided := soft.decided) is None:
                return
            if not (missed := soft.best.values[width:] > 1e-6).any():
                self.hand.attempt(_MOVE, np.zeros(len(decided), bool), decided)
                soft.best = None
                return
            # Rows that stay broken get dearer, until it pays to break others instead.
            prices = soft.problem.model.cost[width:]
            prices[missed] = np.minimum(prices[missed] * _DEARER, 1e6)
            self._reprice()
            free = lowest(self._rank(missed, decided), round(self.size), soft.open)
            step = self.soft.attempt(_MOVE, free, decided, seconds)
            self.size = min(self.hand.resized(self.size, step, seconds), 0.7 * len(decided))
