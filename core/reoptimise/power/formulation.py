"""Unit commitment as a mixed-integer programme.

It has the plans and the costs of pglib-uc's model, and a tighter relaxation: a unit's limits
follow its ramp for some hours after a start and before a stop, segment by segment of its curve.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.reoptimise.power.limits import RAMP_HOURS, Limits
from core.reoptimise.power.sheet import ABSENT, Sheet, Term, earlier
from core.reoptimise.power.system import Dispatch, System


class Formulation:
    """The columns are arrays by unit and hour. Reach is output plus reserve.

    An `elastic` model may miss demand and reserve, and minimises by how much.
    """

    def __init__(self, system: System, elastic: bool = False) -> None:
        self.system, self.limits, self._sheet = system, Limits(system), Sheet()
        self._all = np.ones((len(system.units), system.hours), bool)
        self._decisions()
        self._starts_and_stops()
        self._minimum_times()
        self._start_costs()
        self._output_limits()
        self._ramps()
        self._demand_and_reserve(elastic)
        self.model = self._sheet.model()
        if elastic:
            self.model.cost[:] = 0
            self.model.cost[self.missed] = [[2], [2], [1]]  # reserve gives way before demand

    def _decisions(self) -> None:
        sheet, can = self._sheet, self.limits
        self.on = sheet.columns(self._all, can.idle_cost, can.must_run, can.may_run, True)
        self._start = sheet.columns(self._all, can.cold_cost, 0, can.may_start, True)
        self._stop = sheet.columns(self._all, 0, 0, can.may_stop, True)
        self._gentle_stop = np.where(can.trips, ABSENT, self._stop)
        self._piece = sheet.columns(self._all & (can.width > 0), can.price, 0, can.width)

    def _starts_and_stops(self) -> None:
        terms = [(self.on, 1), (earlier(self.on, 1), -1), (self._start, -1), (self._stop, 1)]
        first = 1.0 * self.limits.was_on * (self.limits.hour == 0)
        self._sheet.rows(self._all, terms, first, first)

    def _started(self, hours: int, weight: Floats | Bools) -> tuple[Ints, Floats]:
        """A start of so many hours ago, unless the unit has tripped since."""
        return earlier(self._start, hours), 1.0 * weight * (self.limits.since_trip >= hours)

    def _minimum_times(self) -> None:
        up, down = self.limits.up, self.limits.down
        lags = range(min(self.system.hours, int(max(up.max(), down.max()))))
        self._sheet.rows(self._all, [*(self._started(k, k < up) for k in lags), (self.on, -1)])
        stops = [(earlier(self._stop, k), 1.0 * (k < down)) for k in lags]
        self._sheet.rows(self._all, [*stops, (self.on, 1)], upper=1)

    def _start_costs(self) -> None:
        """A start costs the coldest price, less a discount that a recent stop may earn."""
        can, hour = self.limits, self.limits.hour + 1
        discount, first, end = can.cold_cost - can.start_cost[:-1], can.lag[:-1], can.lag[1:]
        early = hour < end
        offered = (end > 0) & (discount > 0) & ~(early & (hour > end - can.off_before))
        self._warm = self._sheet.columns(offered, -discount)
        self._sheet.rows(offered.any(axis=0), [(self._warm, 1), (self._start, -1)])
        stops = [
            (earlier(self._stop, k), -1.0 * ((first <= k) & (k < end)))
            for k in range(min(self.system.hours, int(end.max(initial=0))))
        ]
        self._sheet.rows(offered & ~early, [(self._warm, 1), *stops])

    def _cap(self, of_output: bool, stop_first: bool = False) -> list[tuple[Ints, Floats]]:
        """Return the most of each segment of output, or of reach, as terms to subtract.

        A start and a stop share a row only if the minimum up time keeps them from both
        happening. If it is one hour, one of the two counts in full and the other tops it up.
        """
        can = self.limits
        width, at_stop = (can.width, can.at_stop) if of_output else (can.room, can.reach_at_stop)
        below = (np.cumsum(width, axis=0) - width) * of_output

        def lost(most: Floats) -> Floats:
            return np.asarray(width - np.clip(most - below, 0, width))

        start, stop = lost(can.at_start), lost(at_stop)
        if stop_first:
            start = np.where(can.up == 1, np.maximum(start - stop, 0), start)
        else:
            stop = np.where(can.up == 1, np.maximum(stop - start, 0), stop)
        terms = [(self.on, -width), (self._start, start), (earlier(self._gentle_stop, -1), stop)]
        spare = can.up - 2
        for k in range(1, RAMP_HOURS):
            after = lost(can.at_start + k * can.rise) * (spare > 0)
            spare = spare - (after > 0)
            before = lost(at_stop + k * can.fall) * (spare > 0) * of_output
            spare = spare - (before > 0)
            terms += [self._started(k, after), (earlier(self._gentle_stop, -1 - k), before)]
        return terms

    def _output_limits(self) -> None:
        """Reach needs a column of its own only where two limits compete."""
        sheet, can, pieces = self._sheet, self.limits, self._piece != ABSENT
        brief = (can.up == 1) & (can.at_start < can.room) & (can.at_stop < can.room)
        sheet.rows(pieces, [(self._piece, 1), *self._cap(True)])
        sheet.rows(pieces & brief, [(self._piece, 1), *self._cap(True, stop_first=True)])
        own = self._all & (brief | (can.rise + np.minimum(can.before, 0) < can.room))
        self._reach, self._most = sheet.columns(own, 0, 0, can.room), self._cap(False)
        sheet.rows(own, [(self._reach, 1), *self._most])
        sheet.rows(own & brief, [(self._reach, 1), *self._cap(False, stop_first=True)])
        sheet.rows(own, [(self._piece, 1), (self._reach, -1)])
        self._ready = [(self._reach, np.ones(1)), *((at, -by * ~own) for at, by in self._most)]

    def _ramps(self) -> None:
        can, last = self.limits, earlier(self._piece, 1)
        first = can.hour == 0
        rise = can.rise + can.before * first
        terms: list[Term] = [(self.on, -rise), (self._start, can.rise - can.at_start)]
        self._sheet.rows(rise < can.room, [(self._reach, 1), (last, -1), *terms])
        terms = [(earlier(self.on, 1), -can.fall), (self._stop, can.fall - can.at_stop)]
        self._sheet.rows(
            (can.fall < can.room) & ~can.trips,
            [(last, 1), (self._piece, -1), *terms],
            upper=first * (can.fall * can.was_on - can.before),
        )

    def _demand_and_reserve(self, elastic: bool) -> None:
        sheet, hours, minimum = self._sheet, self._all[0], (self.on, self.limits.least)
        demand = np.array(self.system.demand_mw)
        needed = demand + self.system.reserve_mw
        least, most = self.system.renewable_range()
        self._renewable = sheet.columns(hours, 0, least, most)
        self.missed = sheet.columns(np.full((3, len(hours)), elastic), 0, 0, np.inf)
        short, surplus, unreserved = self.missed
        base: list[Term] = [minimum, (self._renewable, 1), (short, 1), (surplus, -1)]
        self.priced = np.stack(
            [
                sheet.rows(hours, [*base, (self._piece, 1)], demand, demand),
                sheet.rows(hours, [*base, *self._ready, (unreserved, 1)], needed, np.inf),
            ]
        )
        # These rows follow from the others, but hold whole numbers only: the solver cuts on them.
        able = [minimum, *((at, -by) for at, by in self._most)]
        self.covers = sheet.rows(hours & (not elastic), able, needed - most, np.inf)

    def columns_of(self, unit: int) -> Ints:
        families = self.on, self._start, self._stop, self._piece, self._warm, self._reach
        found = np.concatenate([family[..., unit, :].ravel() for family in families])
        return np.asarray(found[found != ABSENT])

    def dispatch(self, values: Floats) -> Dispatch:
        padded, on = np.append(values, 0), values[self.on] > 0.5
        above = padded[self._piece].sum(axis=0)
        spare = np.maximum(sum(padded[at] * by for at, by in self._ready) - above, 0)
        return Dispatch(on, (self.limits.least + above) * on, spare * on)
