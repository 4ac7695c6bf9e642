"""A flight as it was recorded, and what is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Floats

# The columns of a track's points. On a chart, the places are metres along and across it.
NORTH, EAST, ALTITUDE, TIME = range(4)

Fact = str | float
# Facts that have a meaning of their own. Any other column is compared as it is.
TYPE, AIRLINE, PLAN, LANDING = "aircraft type", "airline", "filed plan", "landing"
HOUR, WEEKDAY = "time of day", "day of the week"
WEATHER = "weather: "  # begins the names of facts from weather files


@dataclass(frozen=True)
class Track:
    """Points in the air, in order: degrees north and east, metres, and seconds since 1970.

    A flight that has not left has no points, and leaves at `start`. One that is not `dated`
    counts its seconds from any zero. `course` is the reported one at its last point, or NaN.
    `plan` has the places of its filed route, if they are known.
    """

    id: str
    points: Floats
    start: float
    dated: bool = True
    facts: Mapping[str, Fact] = field(default_factory=dict)
    course: float = np.nan
    plan: Floats | None = None

    @property
    def now(self) -> float:
        return float(self.points[-1, TIME]) if len(self.points) else self.start

    def until(self, share: float | None) -> "Track":
        """Keep what is known at this share of the flight's time, or before departure if None."""
        times = self.points[:, TIME]
        known = times <= (-np.inf if share is None else times[0] + share * (times[-1] - times[0]))
        facts = {name: fact for name, fact in self.facts.items() if name != LANDING}
        return replace(self, points=self.points[known], facts=facts, course=np.nan)


def number(facts: Mapping[str, Fact], name: str) -> float:
    """Return NaN for a fact that is missing, or is a word."""
    return np.nan if isinstance(fact := facts.get(name, ""), str) else fact


def at_times(points: Floats, seconds: Floats) -> Floats:
    """Interpolate points whose last column is the time."""
    return np.stack([np.interp(seconds, points[:, -1], column) for column in points.T], axis=-1)


def evenly(points: Floats, count: int) -> Floats:
    return at_times(points, np.linspace(points[0, -1], points[-1, -1], count))


def metres_flown(path: Floats) -> Floats:
    """Add up the way along a path on a chart."""
    return np.asarray(np.r_[0, np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1).cumsum()])
