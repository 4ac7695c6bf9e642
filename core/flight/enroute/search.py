"""A* over the legs, each flown at the mass and time that the route to it gives.

Learning can enter in three places: the legs, a first route, and the heuristic. Whatever route comes
out is flown in the simulator, and its cost is that flight's.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.earth import distance_m
from core.flight.enroute.features import Features, features
from core.flight.enroute.networks import Networks, preferences
from core.flight.enroute.policies import keeping_to
from core.flight.enroute.records import Learning
from core.flight.enroute.situation import Situation
from core.flight.enroute.surrogate import Surrogate
from core.flight.enroute.theatre import Theatre

_GOOD_ENOUGH = 0.002  # a proposed route is taken once no other can be cheaper by this share
# A route is within the second share of the best, if no true excess is under the first of its guess.
_TRUSTED, _TOLERATED = 0.8, 0.004
_FAR_KM = 400

Transitions = Callable[[Ints, Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Found:
    """`cost_kg` is as flown in the simulator."""

    route: Ints
    cost_kg: float
    expansions: int


class Search:
    def __init__(
        self, theatre: Theatre, networks: Networks, learning: Learning = Learning()
    ) -> None:
        self._theatre, self._networks, self.learning = theatre, networks, learning

    @cached_property
    def surrogate(self) -> Surrogate:
        return Surrogate(self._theatre)

    def __call__(self, now: Situation) -> Floats:
        return keeping_to(now, self.find(now, self.learning).route)

    def find(self, now: Situation, learning: Learning, to_go_kg: Floats | None = None) -> Found:
        """`to_go_kg` is a heuristic of the caller's own."""
        airspace, proposed = self._theatre.airspace, None
        seen = features(now) if learning.heuristic or learning.route else None
        if seen and learning.heuristic:
            to_go_kg = self.guided_kg(now, seen, self._networks.excess_min(seen))
        if seen and learning.route:
            best = airspace.best(preferences(self._networks.proposer, now, seen))
            route = airspace.route(best, best[now.node])
            proposed = Found(route, self.flown_kg(now, route), 0)
        transitions = self.surrogate if learning.legs else self.simulated
        to_go_kg = self.great_circle_kg(now) if to_go_kg is None else to_go_kg
        bound_kg = proposed.cost_kg * (1 - _GOOD_ENOUGH) if proposed else np.inf
        legs, expansions = self._a_star(now, transitions, to_go_kg, bound_kg)
        found = [Found(legs, self.flown_kg(now, legs), expansions)] if len(legs) else []
        found += [Found(proposed.route, proposed.cost_kg, expansions)] if proposed else []
        return min(found, key=lambda each: each.cost_kg)

    def simulated(self, legs: Ints, mass_kg: Floats, clock_s: Floats) -> tuple[Floats, Floats]:
        fuel_kg, seconds = self._theatre.legs.totals(
            legs, mass_kg, clock_s, self._theatre.legs.mean
        )
        return fuel_kg[:, 0], seconds[:, 0]

    def flown_kg(self, now: Situation, route: Ints) -> float:
        """Fly a route on the mean weather, until its masses and times agree with its fuel."""
        fuel_kg, seconds = now.fuel_kg[route], now.seconds[route]
        for _ in range(2):
            mass_kg = now.state.mass_kg - fuel_kg.cumsum() + fuel_kg
            fuel_kg, seconds = self.simulated(
                route, mass_kg, now.state.clock_s + seconds.cumsum() - seconds
            )
        return float((self._theatre.cost_kg(fuel_kg, seconds) + _extra_kg(now)[route]).sum())

    def guided_kg(self, now: Situation, seen: Features, excess_min: Floats) -> Floats:
        """Trust a small excess whole. Of a large one, take a share that is seldom too much."""
        excess_kg = self._theatre.minute_kg * excess_min
        doubted_kg = _TRUSTED * excess_kg + _TOLERATED * seen.clear_kg[now.node]
        return np.asarray(seen.clear_kg + np.minimum(excess_kg, doubted_kg))

    def great_circle_kg(self, now: Situation) -> Floats:
        """Price the great circle as the plan flies it, as high as is nowhere an overestimate."""
        theatre, airspace = self._theatre, self._theatre.airspace
        clear_kg, filed, km = airspace.solved(now.clear_kg)[1], theatre.filed, airspace.km
        direct_km = distance_m(airspace.place, airspace.place[-1]) / 1000
        done_kg = theatre.cost_kg(
            airspace.planned("fuel_kg", km), 60 * airspace.planned("minutes", km)
        )
        direct_kg = (done_kg[-1] - done_kg) * direct_km / (filed.km - km).clip(min=1)
        far = (direct_km > min(_FAR_KM, direct_km.max() / 2)) & (direct_kg > 0)
        return np.asarray(np.minimum(direct_kg * (clear_kg[far] / direct_kg[far]).min(), clear_kg))

    def _a_star(
        self, now: Situation, transitions: Transitions, to_go_kg: Floats, bound_kg: float
    ) -> tuple[Ints, int]:
        """Return no legs if no route is under the bound."""
        airspace, extra_kg, expansions = self._theatre.airspace, _extra_kg(now), 0
        spent_kg, came_by = np.full(len(to_go_kg), np.inf), np.full(len(to_go_kg), -1)
        spent_kg[now.node] = 0
        frontier = [(0.0, now.node, 0.0, now.state.mass_kg, now.state.clock_s)]
        while frontier and frontier[0][0] < bound_kg:
            _, node, cost_kg, mass_kg, clock_s = heapq.heappop(frontier)
            if node == airspace.last:
                route = [came_by[node]]
                while airspace.start[route[-1]] != now.node:
                    route.append(came_by[airspace.start[route[-1]]])
                return np.array(route[::-1]), expansions
            if cost_kg > spent_kg[node]:
                continue
            legs, expansions = airspace.out_of(node), expansions + 1
            fuel_kg, seconds = transitions(
                legs, np.full(len(legs), mass_kg), np.full(len(legs), clock_s)
            )
            costs_kg, ends = (
                cost_kg + self._theatre.cost_kg(fuel_kg, seconds) + extra_kg[legs],
                airspace.end[legs],
            )
            for k in np.flatnonzero(costs_kg < spent_kg[ends] - 0.1).tolist():
                end = int(ends[k])
                spent_kg[end], came_by[end] = costs_kg[k], legs[k]
                after = mass_kg - fuel_kg[k], clock_s + seconds[k]
                heapq.heappush(frontier, (costs_kg[k] + to_go_kg[end], end, costs_kg[k], *after))
        return np.zeros(0, int), expansions


def _extra_kg(now: Situation) -> Floats:
    """Return what storms and closed airspace add to each leg."""
    return (
        now.clear_kg - now.theatre.cost_kg(now.fuel_kg, now.seconds) + now.storm_kg * now.storm_min
    )
