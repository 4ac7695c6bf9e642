"""What each unit may do, as arrays with one row for each unit."""

from itertools import pairwise

import numpy as np

from core.arrays import Floats
from core.reoptimise.power.system import System, Unit

RAMP_HOURS = 4  # how far limits follow a ramp from a start or to a stop


def _segments(unit: Unit) -> list[tuple[float, float]]:
    """Return the MW and the cost per MWh of each piece of the curve's lower convex envelope."""

    def slope(left: tuple[float, float], right: tuple[float, float]) -> float:
        return (right[1] - left[1]) / (right[0] - left[0])

    hull = [unit.curve[0]]
    for point in unit.curve[1:]:
        if point[0] > hull[-1][0]:
            while len(hull) > 1 and slope(hull[-2], hull[-1]) >= slope(hull[-1], point):
                hull.pop()
            hull.append(point)
    top = unit.curve[0][0] + unit.maximum_mw - unit.minimum_mw
    return [(min(b[0], top) - a[0], slope(a, b)) for a, b in pairwise(hull) if a[0] < top]


def _padded(lists: list[list[tuple[float, float]]]) -> Floats:
    """Return both numbers of each pair by place in the list, unit and one hour."""
    table = np.zeros((2, max(1, *map(len, lists)), len(lists), 1))
    for k, pairs in enumerate(lists):
        table[:, : len(pairs), k, 0] = np.reshape(pairs, (-1, 2)).T
    return table


class Limits:
    """Output is counted above a unit's minimum. Arrays broadcast to units by hours."""

    def __init__(self, system: System) -> None:
        def of(field: str) -> Floats:
            return np.array([[getattr(unit, field)] for unit in system.units], float)

        self.hour = hour = np.arange(system.hours)
        self.least = of("minimum_mw")
        self.room = of("maximum_mw") - self.least
        self.rise, self.fall = of("ramp_up_mw"), of("ramp_down_mw")
        self.at_start = np.clip(of("start_mw") - self.least, 0, np.minimum(self.room, self.rise))
        self.reach_at_stop = np.clip(of("stop_mw") - self.least, 0, self.room)
        self.at_stop = np.minimum(self.reach_at_stop, self.fall)
        self.up, self.down = np.maximum(of("up_hours"), 1), np.maximum(of("down_hours"), 1)
        self.was_on = was_on = of("on_before") > 0
        self.before = was_on * (of("mw_before") - self.least)
        self.off_before = of("hours_before") * ~was_on

        self.idle_cost = np.array([[unit.curve[0][1]] for unit in system.units])
        self.width, self.price = _padded([_segments(unit) for unit in system.units])
        self.lag, self.start_cost = _padded([[*unit.start_costs] for unit in system.units])
        self.cold_cost = np.array([[unit.start_costs[-1][1]] for unit in system.units])

        # A trip is a stop that no limit holds. It ends all duty to run until a start is allowed.
        out = system.out()
        self.trips = out & ~np.pad(out, ((0, 0), (1, 0)))[:, :-1]
        self.since_trip = hour - np.maximum.accumulate(np.where(self.trips, hour, -np.inf), axis=1)
        held = hour < np.where(was_on, self.up, self.down) - of("hours_before")
        needed = (of("must_run") > 0) & ~out & (self.since_trip >= self.down)
        self.must_run = needed | held & was_on & np.isinf(self.since_trip)
        self.may_run = ~(out | held & ~was_on)
        self.may_start = of("start_mw") >= self.least - 1e-9
        too_high = (hour == 0) & (self.before > self.at_stop + 1e-9)
        self.may_stop = self.trips | (of("stop_mw") >= self.least - 1e-9) & ~too_high
