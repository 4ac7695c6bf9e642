"""Exact decimal quantities: solvers count whole steps, users see their own unit."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

MAX_DECIMALS = 6


@dataclass(frozen=True)
class Scale:
    """One unit is 10 ** `decimals` steps, so 2.5 days are 25 steps at one decimal.

    Where steps are minutes, a unit is `minutes` of them, and a working day is `day`. Work
    in several `shifts` is written in hours, since its days on the calendar are longer than that.
    """

    decimals: int = 0
    unit: str = ""
    minutes: int = 0
    day: int = 0
    shifts: bool = False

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
        return self.minutes or int(10**self.decimals)

    def steps(self, value: Decimal) -> int:
        return round(value * self.steps_per_unit)

    def number(self, steps: float) -> float:
        """Convert to the user's unit. Whole values come back as integers."""
        value = float(steps) / self.steps_per_unit
        return int(value) if value.is_integer() else round(value, 6) if self.minutes else value

    def text(self, steps: float) -> str:
        """Write a quantity with its unit: "1 day", "2.5 days", or "4" where there is none."""
        if self.minutes:
            return self._working_time(round(steps))
        value = f"{self.number(steps):,.{self.decimals + 1}f}".rstrip("0").rstrip(".")
        if not self.unit:
            return value
        return f"{value} {self.unit}" if value == "1" else f"{value} {self.unit}s"

    def _working_time(self, minutes: int) -> str:
        """Write "12 days 4 hours"."""
        days, rest = (0, abs(minutes)) if self.shifts else divmod(abs(minutes), self.day)
        counts = zip((days, *divmod(rest, 60)), ("day", "hour", "minute"), strict=True)
        words = " ".join(Scale(unit=unit).text(count) for count, unit in counts if count)
        return "−" * (minutes < 0) + (words or "0")

    def moment(self, steps: float) -> str:
        """Write a point in time, counted from the project's start: "day 12"."""
        return f"{self.unit} {Scale(self.decimals).text(steps)}"
