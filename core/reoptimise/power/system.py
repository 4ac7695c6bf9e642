"""A power system's day, as pglib-uc describes it, with outages added."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Bools, Floats
from core.errors import InputError

type Series = tuple[float, ...]

BLOCK_HOURS = 4  # a label stands for one unit in one block of hours


@dataclass(frozen=True)
class Unit:
    """A thermal generator. Hours count from 1.

    `curve` holds (MW, cost of an hour) and `start_costs` (hours off, cost), both ascending.
    `hours_before` is how long it has been on, or off, when the day begins.
    """

    name: str
    minimum_mw: float
    maximum_mw: float
    curve: tuple[tuple[float, float], ...]
    start_costs: tuple[tuple[int, float], ...]
    ramp_up_mw: float
    ramp_down_mw: float
    start_mw: float
    stop_mw: float
    up_hours: int = 1
    down_hours: int = 1
    on_before: bool = False
    mw_before: float = 0.0
    hours_before: int = 1
    must_run: bool = False
    outage_hours: tuple[int, ...] = ()


@dataclass(frozen=True)
class Renewable:
    """A source that costs nothing. What lies between its two series may be curtailed."""

    name: str
    minimum_mw: Series
    maximum_mw: Series


@dataclass(frozen=True)
class System:
    demand_mw: Series
    reserve_mw: Series
    units: tuple[Unit, ...]
    renewables: tuple[Renewable, ...] = ()

    @property
    def hours(self) -> int:
        return len(self.demand_mw)

    def renewable_range(self) -> tuple[Floats, Floats]:
        """Return the least and the most that all renewables give in each hour."""
        none = [(0.0,) * self.hours]
        return (
            np.sum(none + [each.minimum_mw for each in self.renewables], axis=0),
            np.sum(none + [each.maximum_mw for each in self.renewables], axis=0),
        )

    def out(self) -> Bools:
        """Mark outages by unit and hour."""
        marks = np.zeros((len(self.units), self.hours), bool)
        for row, unit in zip(marks, self.units, strict=True):
            row[[hour - 1 for hour in unit.outage_hours if hour <= self.hours]] = True
        return marks

    def first(self, hours: int | None) -> "System":
        if hours is None:
            return self
        if hours > self.hours:
            raise InputError(f"It has {self.hours} hours, not {hours}. Ask for fewer.")
        return replace(
            self,
            demand_mw=self.demand_mw[:hours],
            reserve_mw=self.reserve_mw[:hours],
            renewables=tuple(
                Renewable(each.name, each.minimum_mw[:hours], each.maximum_mw[:hours])
                for each in self.renewables
            ),
        )


@dataclass(frozen=True)
class Dispatch:
    """A plan, by unit and hour. Renewables give the rest of the demand."""

    on: Bools
    output_mw: Floats
    reserve_mw: Floats

    @classmethod
    def of(cls, plan: ArrayLike, hours: int) -> "Dispatch":
        on, output, reserve = np.reshape(plan, (3, -1, hours))
        return cls(on > 0.5, output, reserve)

    def flat(self) -> Floats:
        return np.ravel([self.on, self.output_mw, self.reserve_mw])
