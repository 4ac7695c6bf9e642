"""An airport's runway configurations and weather, as they were logged."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.weather.reports import INSTRUMENT_FT, INSTRUMENT_M, Report

STEP_MIN = 15
_LONGEST_HELD_MIN = 7 * 1440
_SPAN = 1 << 28  # minutes: more than any moment


@dataclass(frozen=True)
class Runway:
    """One direction of a strip. `line` runs from its threshold to its far end, if that is known."""

    name: str
    heading: float
    line: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Configuration:
    name: str
    arrivals: tuple[Runway, ...]
    departures: tuple[Runway, ...]

    @property
    def runways(self) -> tuple[Runway, ...]:
        return tuple(dict.fromkeys(self.arrivals + self.departures))


@dataclass(frozen=True)
class Rate:
    """Landings an hour."""

    configuration: str
    visual: float
    instrument: float
    assumed: bool = False


@dataclass(frozen=True)
class Log:
    """From each of the rising `moments`, one of the configurations is in use."""

    configurations: tuple[Configuration, ...]
    moments: Ints
    states: Ints
    by_direction: bool

    def at(self, moments: Ints) -> Ints:
        """Return what is in use, or -1 before the log and after a week without an entry."""
        last = np.searchsorted(self.moments, moments, "right") - 1
        known = (last >= 0) & (moments - self.moments[last] <= _LONGEST_HELD_MIN)
        return np.where(known, self.states[last], -1)


@dataclass(frozen=True)
class Air:
    """Arrays of one shape. `wind_kt` is complex: where the wind comes from, as north + i east."""

    wind_kt: np.typing.NDArray[np.complex128]
    gust_kt: Floats
    visibility_m: Floats
    ceiling_ft: Floats
    passing: Floats

    @property
    def instrument(self) -> Bools:
        return (self.visibility_m < INSTRUMENT_M) | (self.ceiling_ft < INSTRUMENT_FT)

    def __getitem__(self, part: object) -> "Air":
        return Air(*(values[part] for values in vars(self).values()))


@dataclass(frozen=True)
class Score:
    """Shares of right forecasts: with the weather `known`, and with what was `issued` by then."""

    minutes: int
    cases: int
    no_change: float
    known: float
    issued: float


class Reports:
    """Finds what was known when. Later reports, and later parts of one, replace earlier ones."""

    def __init__(self, reports: list[Report]) -> None:
        table = np.array([tuple(vars(report).values()) for report in reports], float).T
        issued, begins, ends, observed = table[:4].astype(int)
        wind_kt = np.nan_to_num(table[5] * np.exp(1j * np.radians(table[4])))
        self.air = Air(wind_kt, (table[6] - table[5]).clip(min=0), *table[7:])
        self._observed, self._issued = observed.astype(bool), issued
        first = -(-begins // STEP_MIN)
        counts = (-(-ends // STEP_MIN) - first).clip(min=0)
        report = np.repeat(np.arange(len(reports)), counts)
        step = np.arange(len(report)) + np.repeat(first - counts.cumsum() + counts, counts)
        self._kinds = []
        for kind in (1, 0):
            own = observed[report] == kind
            keys = step[own] * _SPAN + issued[report[own]]
            order = np.argsort(keys, kind="stable")
            self._kinds.append((np.append(-1, keys[order]), np.append(-1, report[own][order])))

    def is_forecast(self, found: Ints) -> Bools:
        return np.asarray((found >= 0) & ~self._observed[found])

    def seen_after(self, moment: int) -> bool:
        return bool((self._issued[self._observed] > moment).any())

    def find(self, steps: Ints, issued_by: Ints | None = None) -> Ints:
        """Return the report for each step, or -1. Steps along the last axis are one path.

        With `issued_by`, only what was issued by that moment counts, and a forecast goes before an
        old observation. Without it, all is known.
        """
        latest = _SPAN - 1 if issued_by is None else issued_by
        seen, forecast = (
            np.where(keys[at] // _SPAN == steps, reports[at], -1)
            for keys, reports in self._kinds
            for at in [np.searchsorted(keys, steps * _SPAN + latest, "right") - 1]
        )
        return np.where(
            (seen >= 0) & ((steps * STEP_MIN <= latest) | (forecast < 0)), seen, forecast
        )


def filled(found: Ints) -> Ints:
    """Along each path, hold the last report over gaps, and take the first back to the start."""
    position = np.where(found >= 0, np.arange(found.shape[-1]), (found >= 0).argmax(-1)[..., None])
    return np.take_along_axis(found, np.maximum.accumulate(position, axis=-1), -1)
