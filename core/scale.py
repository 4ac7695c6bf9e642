"""Exact decimal quantities: solvers count whole steps, users see their own unit."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

MAX_DECIMALS = 6


@dataclass(frozen=True)
class Scale:
    """One unit is 10 ** `decimals` steps, so 2.5 days are 25 steps at one decimal."""

    decimals: int = 0
    unit: str = ""

    @classmethod
    def fitting(cls, values: Iterable[Decimal], unit: str = "") -> "Scale":
        """Return the coarsest scale that holds all values, rounded to `MAX_DECIMALS`."""
        finest = [round(value.scaleb(MAX_DECIMALS)) for value in values]
        for decimals in range(MAX_DECIMALS):
            if all(steps % 10 ** (MAX_DECIMALS - decimals) == 0 for steps in finest):
                return cls(decimals, unit)
        return cls(MAX_DECIMALS, unit)

    @property
    def steps_per_unit(self) -> int:
        return int(10**self.decimals)

    def steps(self, value: Decimal) -> int:
        return round(value.scaleb(self.decimals))

    def number(self, steps: float) -> float:
        """Convert to the user's unit. Whole values come back as integers."""
        value = float(steps) / self.steps_per_unit
        return int(value) if value.is_integer() else value

    def text(self, steps: float) -> str:
        """Write a quantity with its unit: "1 day", "2.5 days", or "4" where there is none."""
        value = f"{self.number(steps):,.{self.decimals + 1}f}".rstrip("0").rstrip(".")
        if not self.unit:
            return value
        return f"{value} {self.unit}" if value == "1" else f"{value} {self.unit}s"

    def moment(self, steps: int) -> str:
        """Write a point in time, counted from the project's start: "day 12"."""
        return f"{self.unit} {Scale(self.decimals).text(steps)}"
