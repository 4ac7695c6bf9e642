"""Let each unit plan its own day against hourly prices, and adjust the prices until all fit.

This is a Lagrangian relaxation of demand and reserve, solved by the volume algorithm. It takes a
tenth of the LP relaxation's time or less. It guides the search, and no bound is taken from it.
"""

from typing import Any

import numpy as np

from core.arrays import Floats
from core.budget import Budget
from core.reoptimise.power import spells
from core.reoptimise.power.limits import RAMP_HOURS, Limits
from core.reoptimise.power.system import System

_ROUNDS = 200


def _start_costs(can: Limits, hours_off: Floats) -> Floats:
    costs = can.start_cost[0] + 0 * hours_off
    for lag, cost in zip(can.lag[1:], can.start_cost[1:], strict=True):
        costs = np.where((lag > 0) & (hours_off >= lag), cost, costs)
    return np.where(can.may_start, costs, spells.NEVER)


class Market:
    """`must_run` and `may_run` are the bounds on each unit's state in each hour."""

    def __init__(self, system: System, can: Limits, must_run: Floats, may_run: Floats) -> None:
        k, off = np.arange(RAMP_HOURS), np.arange(system.hours + 1.0)
        ramping = k < np.maximum(can.up - 1, 1)
        # Until it has ramped down from where it was, a unit cannot stop.
        stuck = (can.before - can.hour * can.fall > can.at_stop + 1e-9) | ~can.may_stop
        stuck = can.was_on & np.logical_and.accumulate(stuck & ~can.trips, axis=1)
        fields: tuple[Any, ...] = (
            can.least[:, 0],
            can.idle_cost[:, 0],
            can.width[..., 0].T,
            can.price[..., 0].T,
            np.where(ramping, can.at_start + k * can.rise, np.inf),
            np.where(ramping, can.at_stop + k * can.fall, np.inf),
            can.up[:, 0].astype(np.int64),
            can.was_on[:, 0].astype(np.int64),
            np.where(off < can.down, spells.NEVER, _start_costs(can, off)),
            _start_costs(can, off + can.off_before),
            np.clip(can.before + (can.hour + 1) * can.rise, 0, can.room),
            np.maximum(must_run, stuck * may_run),
            may_run,
        )
        self._fleet = spells.Fleet._make(map(np.ascontiguousarray, fields))
        self._desk, self._free = spells.desk(system.hours), system.renewable_range()
        self._needs = np.cumsum([system.demand_mw, system.reserve_mw], axis=0, dtype=float)

    def regrets(self, prices: Floats) -> Floats:
        """Return what it costs each unit at these prices to be on in an hour rather than off."""
        found = np.zeros((2, *self._fleet.may_run.shape))
        spells.best_days(self._fleet, np.ascontiguousarray(prices), self._desk, found)
        return np.asarray(found[1] - found[0])

    def _merit_prices(self) -> Floats:
        fleet = self._fleet
        full = fleet.least + fleet.width.sum(axis=1)
        mean = (fleet.idle_cost + (fleet.width * fleet.price).sum(axis=1)) / np.maximum(full, 1e-9)
        order = np.flatnonzero(full)[np.argsort(mean[full > 0])]
        supply, cost = np.append(0, np.cumsum(full[order])), np.append(0, mean[order])
        return np.outer([1, 0], np.interp(self._needs[1] - self._free[1], supply, cost))

    def _heading(self, prices: Floats, supply: Floats) -> Floats:
        """Return what is short. Where power is worth nothing, renewables fill the gap."""
        short, worth, (least, most) = self._needs - supply, prices.sum(axis=0), self._free
        filling = np.clip(np.where(prices[1] > 0, short.mean(axis=0), short[0]), least, most)
        short -= np.where(worth > 0, most, np.where(worth < 0, least, filling))
        short[1] *= (prices[1] > 0) | (short[1] > 0)
        return np.asarray(short)

    def settle(self, budget: Budget) -> tuple[Floats, Floats]:
        """Return the prices, and for what share of the last rounds each unit ran in each hour."""
        running, supply = np.zeros(self._fleet.may_run.shape), np.zeros(self._needs.shape)

        def value(prices: Floats) -> float:
            cost = spells.answer(self._fleet, prices, self._desk, running, supply)
            free = np.where(prices.sum(axis=0) > 0, self._free[1], self._free[0])
            return cost + float((prices * (self._needs - free)).sum())

        best = value(prices := self._merit_prices())
        share, usual, step = running.copy(), supply.copy(), 0.05 * max(float(prices.max()), 1e-6)
        for k in range(_ROUNDS):
            if budget.over():
                break
            heading = self._heading(prices, usual)
            trial = prices + step * heading / max(np.sqrt((heading**2).mean()), 1e-9)
            trial[1] = np.maximum(trial[1], 0)
            crossed = trial.sum(axis=0) * prices.sum(axis=0) < 0  # stop at the kink of curtailing
            trial[0, crossed] = -trial[1, crossed]
            found, weight = value(trial), (0.2, 0.08, 0.04)[3 * k // _ROUNDS]
            usual += weight * (supply - usual)
            share += weight * (running - share)
            if found > best:
                best, prices, step = found, trial, step * 1.25
            else:
                step *= 0.93
        return prices, share
