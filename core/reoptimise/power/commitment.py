"""A power system's day as a problem for the search. A decision is a unit's state in an hour."""

from collections import defaultdict
from dataclasses import replace
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Budget
from core.errors import InputError, quoted
from core.reoptimise.model import Model
from core.reoptimise.power import checker
from core.reoptimise.power.files import write_system
from core.reoptimise.power.formulation import Formulation
from core.reoptimise.power.pricing import Market
from core.reoptimise.power.system import BLOCK_HOURS, Dispatch, System
from core.reoptimise.problem import Problem, Relaxation
from core.reoptimise.records import Miss
from core.reoptimise.solvers import Answer

_MISSED = "demand", "surplus", "reserve"


class Commitment(Problem):
    def __init__(self, system: System) -> None:
        self.system, self._form = system, Formulation(system)
        self.model, self.decisions = self._form.model, self._form.on.ravel()
        self._unit, self._hour = np.divmod(np.arange(len(self.decisions)), system.hours)
        self.names = [f"{u.name}@{hour + 1}" for u in system.units for hour in range(system.hours)]
        can = self._form.limits
        for unit in np.flatnonzero((can.must_run & ~can.may_run).any(axis=1))[:1]:
            raise InputError(
                f"{quoted(system.units[unit].name)} must run, but has not yet been off for its "
                "minimum time. Mend must_run or time_down_t0."
            )
        capacity = can.least + can.room
        # By hour: what is left for the thermal units, and how much of them is not at hand.
        self.parameters = np.concatenate(
            [system.demand_mw - system.renewable_range()[1], (capacity * ~can.may_run).sum(axis=0)]
        )
        self._prepare()

    def _prepare(self) -> None:
        must, may = self.model.lower[self._form.on], self.model.upper[self._form.on]
        self._market = Market(self.system, self._form.limits, must, may)
        alike = defaultdict(list)
        for k, unit in enumerate(self.system.units):
            memory = max(unit.up_hours, unit.down_hours, unit.start_costs[-1][0])
            key = replace(unit, name="", hours_before=min(unit.hours_before, memory))
            alike[key, must[k].tobytes(), may[k].tobytes()].append(k)
        self._twins = [np.array(units) for units in alike.values() if len(units) > 1]

    def holding(self, places: Ints, value: float | Floats) -> Self:
        held = super().holding(places, value)
        held._prepare()
        return held

    def source(self) -> tuple[str, bytes]:
        return ".json", write_system(self.system)

    def plan(self, values: Floats) -> Floats:
        return self._form.dispatch(values).flat()

    def checked_cost(self, plan: Floats) -> float:
        return float(checker.check(self.system, Dispatch.of(plan, self.system.hours)).sum())

    def _priced(self, values: Floats, prices: Floats, noise: float) -> Relaxation:
        turnover = np.abs(prices.sum(axis=0) * self.parameters[: self.system.hours]).sum()
        idling = np.abs(self._form.limits.idle_cost * values).sum()
        slope = self._market.regrets(prices).ravel() / max(turnover, idling, 1e-9)
        return Relaxation(values.ravel(), np.clip(slope, -1, 1), noise)

    def relaxation(self, answer: Answer) -> Relaxation:
        prices = answer.row_prices[self._form.priced]
        prices[1] += answer.row_prices[self._form.covers]
        return self._priced(answer.values[self._form.on], prices, 1e-6)

    def sketch(self, budget: Budget) -> Relaxation:
        prices, share = self._market.settle(budget)
        return self._priced(share, prices, 0.05)

    def groups(self, past: Floats) -> Ints:
        return np.asarray(
            self._unit * -(-self.system.hours // BLOCK_HOURS) + self._hour // BLOCK_HOURS
        )

    def families(self, groups: Ints) -> Ints:
        return self._unit

    def pressure(self, parameters: Floats, reference: Floats) -> Floats:
        """More to supply pushes units on, and less pushes them off."""
        more = (self.parameters - parameters).reshape(2, -1).sum(axis=0)
        share: Floats = more[self._hour] / max(float(np.mean(self.system.demand_mw)), 1e-9)
        return share * (1 - 2 * reference)

    def around(self, place: int) -> Floats:
        return np.asarray(np.abs(self._hour - self._hour[place]) / BLOCK_HOURS)

    def edges(self, decided: Floats) -> Floats:
        """A start or a stop can move by an hour."""
        on = decided.reshape(-1, self.system.hours)
        padded = np.hstack([self._form.limits.was_on, on, on[:, -1:]])
        return np.ravel(1.0 * ((padded[:, :-2] != on) | (padded[:, 2:] != on)))

    def aligned(self, values: Floats, reference: Floats) -> Floats:
        """Units that are alike in everything swap days, the closest pair first."""
        on, wanted = values[self._form.on], reference.reshape(self._form.on.shape)
        found = values.copy()
        for twins in self._twins:
            apart = np.abs(on[twins, None] - wanted[twins]).sum(axis=2).round(3)
            swaps, cost = {}, apart - 1e-4 * np.eye(len(twins))
            for _ in twins if apart.trace() > apart.min(axis=1).sum() else ():
                day, unit = np.unravel_index(cost.argmin(), cost.shape)
                swaps[day], cost[day], cost[:, unit] = unit, np.inf, np.inf
            if sum(apart[pair] for pair in swaps.items()) < apart.trace():
                for day, unit in swaps.items():
                    columns = self._form.columns_of
                    found[columns(twins[unit])] = values[columns(twins[day])]
        return found

    def elastic(self) -> Model:
        model = Formulation(self.system, elastic=True).model
        for loose, own in ((model.lower, self.model.lower), (model.upper, self.model.upper)):
            loose[self.decisions] = own[self.decisions]
        return model

    def misses(self, values: Floats) -> list[Miss]:
        return _listed(values[len(self.model.cost) :].reshape(3, -1))

    def evident_misses(self) -> list[Miss]:
        can, on, (least, most) = self._form.limits, self._form.on, self.system.renewable_range()
        demand, reserve = np.array([self.system.demand_mw, self.system.reserve_mw])
        short = demand - most - (self.model.upper[on] * (can.least + can.room)).sum(axis=0)
        surplus = least + (self.model.lower[on] * can.least).sum(axis=0) - demand
        return _listed(np.array([short, surplus, reserve + np.minimum(short, 0)]))


def _listed(missed: Floats) -> list[Miss]:
    return [
        Miss(str(hour + 1), _MISSED[kind], float(missed[kind, hour]))
        for hour, kind in np.argwhere(checker.SLACK_MW / 10 < missed.T)
    ]
