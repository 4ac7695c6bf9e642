"""The settings that a study varies, and the combinations of their values that it tries."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from core.arrays import Floats

type Value = bool | int | float | str | None
type Combination = tuple[Value, ...]

_WIDE = 20  # a range whose ends are so many times apart is spread by ratio


@dataclass(frozen=True)
class Factor:
    """A setting with its `choices` or, for a `ranged` one, the two ends of its range."""

    name: str
    choices: tuple[Value, ...]
    ranged: bool = False

    @property
    def numbers(self) -> list[float]:
        """Its choices, if they are all numbers."""
        found = [float(each) for each in self.choices if type(each) in (int, float)]  # type: ignore[arg-type]
        return found if len(found) == len(self.choices) else []

    @property
    def by_ratio(self) -> bool:
        return bool(self.numbers) and 0 < _WIDE * min(self.numbers) <= max(self.numbers)

    def listed(self, most: int) -> Sequence[Value] | None:
        """Return all its values, unless they are more than so many."""
        low, high = self.choices[0], self.choices[-1]
        if not self.ranged:
            return self.choices
        if isinstance(low, int) and isinstance(high, int) and high - low < most:
            return range(low, high + 1)
        return None

    def at(self, share: float) -> Value:
        """Return the value so far along, from 0 to under 1, with no more digits than tell apart."""
        if values := self.listed(_WIDE):
            return values[int(share * len(values))]
        low, high = self.numbers
        value = low * (high / low) ** share if self.by_ratio else low + share * (high - low)
        step = value if self.by_ratio else high - low
        value = min(high, max(low, round(value, 2 - math.floor(math.log10(step)) - self.by_ratio)))
        return round(value) if isinstance(self.choices[0], int) else value

    def distances(self, values: Sequence[Value]) -> Floats:
        """Return how far each value is from each other, from 0 to 1."""
        if not self.numbers:
            return np.array([[one != other for other in values] for one in values], float)
        places = np.array([*values, min(self.numbers), max(self.numbers)], float)
        places = np.log(places) if self.by_ratio else places
        return np.asarray(np.abs(places[:-2, None] - places[:-2]) / (places[-1] - places[-2]))


def combinations(factors: Sequence[Factor], count: int, seed: int) -> list[Combination]:
    """Return all, if there are no more than so many. Else spread them as a Latin hypercube."""
    lists = [values for factor in factors if (values := factor.listed(count))]
    if len(lists) == len(factors) and math.prod(map(len, lists)) <= count:
        return list(product(*lists))
    rng, found = np.random.default_rng(seed), dict[Combination, None]()
    for _ in range(20):  # until those that came twice are made up for
        shares = [(rng.permutation(count) + rng.random(count)) / count for _ in factors]
        columns = [map(f.at, each.tolist()) for f, each in zip(factors, shares, strict=True)]
        found |= dict.fromkeys(zip(*columns, strict=True))
        if len(found) >= count:
            break
    return list(found)[:count]
