"""What the classifier is told about each group of decisions, and about the whole case."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints

# Each feature, with the values at which one category ends and the next begins.
CUTS = {
    "relaxation": (1e-4, 0.2, 0.5, 0.999),
    "regret": (1e-9, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2),
    "reference": (1e-9, 0.999),
    "forced": (0.5,),
    "pressure": (-0.05, -0.005, 0.005, 0.05, 0.15),
    "family": (1e-4, 0.5),
}
CATEGORIES = max(map(len, CUTS.values())) + 1
OVERALL = 3


@dataclass(frozen=True)
class Evidence:
    """By decision, what was known before the solve. `regret` is a share of the objective."""

    reference: Floats
    relaxed: Floats
    regret: Floats
    forced: Floats
    pressure: Floats


class Grouping:
    def __init__(self, groups: Ints, families: Ints) -> None:
        self.of, self.count = groups, int(groups.max(initial=-1)) + 1
        self.families, self._order = families, np.argsort(groups, kind="stable")
        self._firsts = np.searchsorted(groups[self._order], np.arange(self.count))

    def each(self, combine: np.ufunc, values: Floats | Bools) -> Floats:
        return np.asarray(combine.reduceat(values[self._order], self._firsts), float)

    def labels(self, solution: Floats, reference: Floats) -> Bools:
        """Mark the groups that left the reference."""
        return self.each(np.maximum, solution != reference) > 0

    def measures(self, seen: Evidence) -> Floats:
        """Return each group's features, in the order of `CUTS`."""
        apart = self.each(np.maximum, np.abs(seen.relaxed - seen.reference))
        family, sizes = self.families[self._order][self._firsts], np.bincount(self.of)
        return np.column_stack(
            [
                apart,
                self.each(np.minimum, seen.regret),
                np.bincount(self.of, seen.reference != 0) / sizes,
                self.each(np.maximum, seen.forced),
                self.each(np.maximum, seen.pressure),
                np.bincount(family, apart)[family] - apart,
            ]
        )


def categories(measures: Floats) -> tuple[Ints, Floats]:
    """Return the features as NaiBX takes them: by group, and of the whole case."""
    binned = [
        np.searchsorted(cuts, values)
        for cuts, values in zip(CUTS.values(), measures.T, strict=True)
    ]
    apart, *_, pressure, _ = measures.T
    overall = [(apart > 1e-4).sum(), (apart > 0.5).sum(), 100 * np.abs(pressure).mean()]
    return np.column_stack(binned), np.log1p(overall)
