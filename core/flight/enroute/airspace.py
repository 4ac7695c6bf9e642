"""The legs that a flight can take once it is in the air, and searches over them.

The route is free to change. Levels and speeds stay those of the filed plan, by the distance flown
in the first part of the flight and by the distance to go in the last.
"""

from collections.abc import Sequence

import numpy as np
import torch

from core.arrays import Bools, Floats, Ints
from core.atmosphere import LEVEL_M
from core.earth import course_and_distance, unit_vectors
from core.flight.areas import ClosedArea, crossings
from core.flight.enroute import kernels
from core.flight.flight import Flight, Surroundings
from core.flight.model import array
from core.flight.network import FILED, Network, network
from core.flight.plan import coordinate_point
from core.flight.profile import Profile
from core.flight.result import Assessed
from core.flight.simulator import STEP_M, steps_along
from core.flight.track import Batch, track

_STEPS = 4, 32


class Airspace:
    """`km` is by node: where the filed plan has the level that the aircraft has there.

    `steps` are by leg and step, with clocks from each leg's start. `filed` lists that route's legs.
    """

    def __init__(self, flight: Flight, around: Surroundings, filed: Assessed) -> None:
        net = network(flight, around, filed=filed.plan)
        assert net  # it holds the filed route
        self.trace, self.place, self._points = filed.trace, net.place, net.points
        whole_km = net.stretch * flight.distance_m / 1000
        late = np.interp(net.share, [0.3, 0.7], [0, 1])
        self.km = (net.share * whole_km + late * (filed.km - whole_km)).clip(0, filed.km)
        self.left_km = (1 - net.share) * whole_km
        kept = _usable(net, filed)
        self.start, self.end = net.start[kept], net.end[kept]
        first = np.searchsorted(self.start, np.arange(len(self.place) + 1))
        self.graph, self.last = kernels.Graph(first, self.end), len(self.place) - 1
        self.filed: Ints = np.flatnonzero(net.airway[kept] == FILED)
        self.course, self.length_m = course_and_distance(
            self.place[self.start], self.place[self.end]
        )
        # On the filed route itself, the distance flown is known.
        self.km[self.end[self.filed]] = (
            self.length_m[self.filed].cumsum() * filed.km / self.length_m[self.filed].sum()
        )
        count = int(np.clip(np.ceil(1.1 * np.median(self.length_m) / STEP_M), *_STEPS))
        km = np.linspace(self.km[self.start], self.km[self.end], count + 1, axis=1)
        self.altitude_m = self.planned("level", km) * LEVEL_M
        ends = unit_vectors(self.place)[np.c_[self.start, self.end]]
        points, altitude_m, mach = (
            torch.tensor(each, dtype=torch.float32)
            for each in (ends, self.altitude_m, self.planned("mach", km))
        )
        unused = mach[:, :1]
        ground = track(Batch(points, unused, unused, unused), count)
        self.steps = steps_along(ground, Profile(altitude_m, mach, unused, unused))
        self.step_place = array(torch.stack([ground.latitude, ground.longitude], dim=-1))

    def planned(self, part: str, km: Floats) -> Floats:
        """Read the filed flight's level, mach, minutes or fuel_kg."""
        return np.asarray(np.interp(km, self.trace.km, getattr(self.trace, part)))

    def out_of(self, node: int) -> Ints:
        return np.arange(self.graph.first[node], self.graph.first[node + 1])

    def name(self, node: int) -> str:
        return (self._points.get(node) or coordinate_point(self.place[node])).name

    def earliest_s(self, seconds: Floats, node: int, clock_s: float) -> Floats:
        at = np.empty(len(self.place))
        kernels.fill_earliest(self.graph, seconds, node, float(clock_s), at)
        return at

    def solved(self, cost: Floats, node: int = 0) -> tuple[Floats, Floats]:
        """Return the least cost to the destination by leg, and by node, from this node on.

        A second axis of the costs is for several problems at once.
        """
        values = np.array(cost.reshape(len(cost), -1), float, order="C")
        to_go = np.full((len(self.place), values.shape[1]), np.inf)
        kernels.fill_values(self.graph, node, values, to_go)
        return values.reshape(cost.shape), to_go.reshape(-1, *cost.shape[1:])

    def best(self, values: Floats) -> Ints:
        """Return the leg of least value out of each node but the last."""
        best = np.empty(self.last, int)
        kernels.fill_best(self.graph, np.ascontiguousarray(values, float), best)
        return best.clip(max=len(values) - 1)

    def route(self, best: Ints, leg: int) -> Ints:
        """Take a leg, and then each node's best."""
        legs = [leg]
        while (node := self.end[legs[-1]]) != self.last:
            legs.append(best[node])
        return np.array(legs)

    def along(self, best: Ints, amounts: Floats, node: int = 0) -> Floats:
        """Add up the legs' amounts from each node, by each node's best leg."""
        only = np.full(amounts.shape, np.inf)
        only[best] = amounts[best]
        return self.solved(only, node)[1]

    def places(self, legs: Ints) -> tuple[tuple[float, float], ...]:
        nodes = np.append(self.start[legs], self.end[legs[-1]])
        return tuple(map(tuple, self.place[nodes].round(4).tolist()))

    def inside(self, areas: Sequence[ClosedArea]) -> Bools:
        """Say which legs touch a closed area at its levels."""
        touched = np.zeros(len(self.start), bool)
        heights_m = self.altitude_m.min(1), self.altitude_m.max(1)
        crossed = crossings(areas, self.place[self.start], self.place[self.end])
        for area, legs in zip(areas, crossed, strict=True):
            touched |= legs & area.spans(*heights_m)
        return touched


def _usable(net: Network, filed: Assessed) -> Ints:
    """Keep one leg between two nodes, if it is open at the filed level and leads on."""
    plan, is_filed = filed.plan, net.airway == FILED
    leg = np.searchsorted(plan.shares[1:-1], (net.share[net.start] + net.share[net.end]) / 2)
    level = plan.levels[leg]
    legs = np.flatnonzero(is_filed | ((net.band[:, 0] <= level) & (level <= net.band[:, 1])))
    legs = legs[np.lexsort((~is_filed[legs], net.end[legs], net.start[legs]))]
    legs = legs[np.unique(net.start[legs] * len(net.place) + net.end[legs], return_index=True)[1]]
    first = np.searchsorted(net.start[legs], np.arange(len(net.place) + 1))
    values = np.zeros((len(legs), 1))
    kernels.fill_values(
        kernels.Graph(first, net.end[legs]), 0, values, np.empty((len(net.place), 1))
    )
    return np.asarray(legs[np.isfinite(values[:, 0])])
