"""The constrained stochastic shortest path over policies that branch on the storms that are seen.

A column is a tree: legs, then a look at the last picture, and other legs for each answer. Prices
on the flight's limits steer a search for the best fork. Each tree is then judged exactly on the
known scenarios, and its fuel comes from the surrogate, which carries the mass along each branch.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.flight.choice import aims_of
from core.flight.columns import Column, generated
from core.flight.enroute.policies import keeping_to
from core.flight.enroute.records import Branch, Contingent, Fork
from core.flight.enroute.situation import CLOSED_KG, Situation
from core.flight.enroute.theatre import Theatre
from core.flight.flight import Kind
from core.flight.labels import COST, FUEL
from core.flight.model import array

_SCENARIOS, _DEPTH, _ROUNDS = 200, 2, 6
_TIMES, _PLACES = 10, 3  # at which forks are tried, and places for each
_RADIUS = 8  # of a place, in pixels
_SMALLEST_SIDE, _LEAST_GAIN = 0.12, 0.001  # shares of the scenarios, and of the cost
_PRICE_STEPS = 0.5, 1, 2, 4
_MOST_PRICE = 2.0  # trips, for a chance of 1: above it, a limit that cannot be met buys absurdities


@dataclass(frozen=True)
class Tree:
    """After the legs, `sides` are for no and for yes: is the cover of `place` over `cover`?"""

    legs: tuple[int, ...]
    node: int
    place: int = 0
    cover: float = 0.0
    sides: tuple["Tree", ...] = ()
    likelier: int = 0

    def likely_route(self) -> tuple[int, ...]:
        return self.legs + (self.sides[self.likelier].likely_route() if self.sides else ())


class Branching:
    """`burn_kg` gives a whole route's fuel. By default, it is the sum of its legs' usual fuel."""

    def __init__(self, theatre: Theatre, burn_kg: Callable[[Ints], float] | None = None) -> None:
        self._theatre, self._airspace, radar = theatre, theatre.airspace, theatre.radar
        model, known = theatre.model, theatre.model.ensemble.known[:_SCENARIOS]
        self._fuel_kg, self._seconds = theatre.legs.fuel_kg.mean(1), theatre.legs.seconds.mean(1)
        self._burn_kg = burn_kg or (lambda route: float(self._fuel_kg[route].sum()))
        self._clear_kg = theatre.cost_kg(self._fuel_kg, self._seconds) + CLOSED_KG * theatre.closed
        self._at_s = self._airspace.earliest_s(self._seconds, 0, 0)
        self._storm_min = theatre.legs.storm_min(
            self._at_s[self._airspace.start], self._seconds, known
        )
        self._tolerance_min, self._late_s = model.flight.limits[0].value, array(known.departure_s)
        self.pixels = _discs(radar.shape)
        place, kft = radar.place[self.pixels.ravel()], radar.kft.ravel()[self.pixels]
        frames = (
            radar.tops(known, place, k).reshape(-1, *kft.shape) for k in range(len(radar.times))
        )
        self._cover = np.stack([(tops >= kft).mean(2) for tops in frames])
        self._all, self._trees = np.ones(len(known), bool), dict[Column, Tree]()
        aims, sheet = aims_of(model), theatre.filed.fuel
        asked_kg = [limit.value for limit in model.flight.limits if limit.kind is Kind.FUEL]
        most_kg = min([sheet.trip + sheet.contingency + sheet.extra, *asked_kg])
        self._limits = np.array(
            [aims[Kind.STORM], aims.get(Kind.EXPOSURE, np.inf), np.inf, most_kg]
        )
        self.tree, self.record = self._solved()

    def _solved(self) -> tuple[Tree, Contingent]:
        first = self._priced(np.zeros(4), 0)
        self._column(Tree(tuple(self._airspace.filed.tolist()), self._airspace.last))
        for depth in (0, _DEPTH):
            relaxed = generated(self._limits, first, partial(self._proposed, depth), _ROUNDS)
            for step in _PRICE_STEPS:  # a single tree must meet the limits without mixing
                self._priced(relaxed.prices, depth, step)
        chosen = min(self._trees, key=self._rank)
        plain = min((c for c, tree in self._trees.items() if not tree.sides), key=self._rank)
        mixed = relaxed.weights @ [(column.sums[COST], column.chance) for column in relaxed.columns]
        tree = self._trees[chosen]
        return tree, Contingent(
            self._branch(tree, "1", self._all, np.zeros(0, int)),
            len(self._all),
            (chosen.sums[COST], chosen.chance),
            (plain.sums[COST], plain.chance),
            (float(mixed[0]), float(mixed[1])),
            not self._rank(chosen)[1],
            chosen.sums[FUEL],
            float(self._limits[FUEL]),
            len(self._trees),
        )

    def _rank(self, column: Column) -> tuple[bool, bool, float]:
        """Fuel comes first. Of trees that miss a limit, a fifth of it is worth 1% of the cost."""
        over = (column.uses - self._limits).clip(min=0)
        missed = (over[:2] / self._limits[:2].clip(min=0.05)).sum()
        return (
            bool(over[FUEL] > 0),
            bool(over.any()),
            float(column.sums[COST] * (1 + 0.05 * missed)),
        )

    def _proposed(self, depth: int, prices: Floats, below: float) -> tuple[list[Column], float]:
        """The search is not exhaustive, so it proves no bound."""
        return [self._priced(prices, depth)], -np.inf

    def _priced(self, prices: Floats, depth: int, scale: float = 1.0) -> Column:
        """A chance is no sum over legs, so each leg is charged its share of the storm minutes."""
        most_kg = _MOST_PRICE * self._theatre.filed.fuel.trip * (1 + prices[FUEL])
        chance_kg, minute_kg = scale * prices[:2].clip(max=most_kg) / (1 + prices[FUEL])
        used = (self._storm_min / max(self._tolerance_min, 0.1)).clip(max=1)
        storms_kg = (chance_kg * used + minute_kg * self._storm_min).astype(np.float32)
        return self._column(self._grown(0, self._all, storms_kg, depth))

    def _grown(self, node: int, here: Bools, storms_kg: Floats, depth: int) -> Tree:
        """Return the best tree from a node, for the scenarios that come here."""
        airspace, mine_kg = self._airspace, storms_kg[:, here]
        cost_kg = self._clear_kg + mine_kg.mean(1)
        values, to_go = airspace.solved(cost_kg, node)
        best = airspace.best(values)
        route = airspace.route(best, best[node])
        looks = list(self._looks(route, here, mine_kg)) if depth else []
        if looks:
            yes = np.array(
                [self._covers(at_s, place)[here] > cover for at_s, _, place, cover in looks]
            ).T
            sides = np.hstack([~yes, yes]).astype(np.float32)
            after = airspace.solved(
                self._clear_kg[:, None] + mine_kg @ (sides / sides.sum(0)), node
            )[1]
            weighted = (after * sides.mean(0)).reshape(len(after), 2, -1).sum(1)
            since_kg, (from_s, until_s) = (
                airspace.earliest_s(cost_kg, node, 0),
                np.array(looks).T[:2],
            )
            in_time = (from_s <= self._at_s[:, None]) & (self._at_s[:, None] < until_s)
            total_kg = np.where(in_time, since_kg[:, None] + weighted, np.inf)[:-1]
            fork, look = map(int, np.unravel_index(total_kg.argmin(), total_kg.shape))
            _, _, place, cover = looks[look]
            seen = self._covers(self._at_s[fork], place) > cover
            split = here & ~seen, here & seen
            if total_kg[fork, look] < to_go[node] * (1 - _LEAST_GAIN) and all(
                s.any() for s in split
            ):
                grown = tuple(self._grown(fork, side, storms_kg, depth - 1) for side in split)
                trunk = self._way_to(fork, node, since_kg, cost_kg)
                return Tree(trunk, fork, place, cover, grown, int(split[1].sum() > split[0].sum()))
        return Tree(tuple(route.tolist()), airspace.last)

    def _looks(
        self, route: Ints, here: Bools, storms_kg: Floats
    ) -> Iterator[tuple[float, float, int, float]]:
        """Yield spans of time, with the places whose cover then best foretells the storms."""
        begins_s, least = (
            self._at_s[self._airspace.start[route]],
            max(3, _SMALLEST_SIDE * len(here)),
        )
        times_s = np.linspace(0, self._at_s[-1], _TIMES + 1)
        for at_s, until_s in pairwise(times_s):
            later_kg = storms_kg[route[begins_s >= at_s]].sum(0)
            if until_s <= begins_s[0] or not np.ptp(later_kg):
                continue
            cover = self._covers(at_s, slice(None))[here]
            likeness = np.abs((later_kg - later_kg.mean()) @ cover) / (cover.std(0) + 0.02)
            for place in np.argsort(-likeness)[:_PLACES].tolist():
                for bar in np.unique(
                    np.quantile(cover[:, place], [0.25, 0.5, 0.75], method="lower")
                ):
                    if least <= (cover[:, place] > bar).sum() <= len(cover) - least:
                        yield at_s, until_s, place, float(bar) + 0.5 / self.pixels.shape[1]

    def _covers(self, flown_s: float, place: int | slice) -> Floats:
        """Return each scenario's cover in its last picture, so long after its take-off."""
        frames = [self._theatre.radar.issued(flown_s + late_s) for late_s in self._late_s]
        return np.asarray(self._cover[frames, np.arange(len(frames)), place])

    def _way_to(self, goal: int, node: int, since_kg: Floats, cost_kg: Floats) -> tuple[int, ...]:
        airspace, legs = self._airspace, list[int]()
        while goal != node:
            into = np.flatnonzero(airspace.end == goal)
            legs.append(int(into[(since_kg[airspace.start[into]] + cost_kg[into]).argmin()]))
            goal = int(airspace.start[legs[-1]])
        return tuple(legs[::-1])

    def _split(self, tree: Tree, here: Bools) -> Iterator[tuple[Tree, Bools]]:
        seen = self._covers(self._at_s[tree.node], tree.place) > tree.cover
        return zip(tree.sides, (here & ~seen, here & seen), strict=False)

    def _leaves(self, tree: Tree, here: Bools, before: Ints) -> Iterator[tuple[Ints, Bools]]:
        route = np.append(before, np.array(tree.legs, int))
        if not tree.sides:
            yield route, here
        for side, there in self._split(tree, here):
            yield from self._leaves(side, there, route)

    def _column(self, tree: Tree) -> Column:
        sums, minutes, steps = np.zeros(4), np.zeros(len(self._all)), list[tuple[int, int]]()
        for route, here in self._leaves(tree, self._all, np.zeros(0, int)):
            minutes[here] = self._storm_min[route][:, here].sum(0)
            parts = (
                self._clear_kg[route].sum(),
                minutes[here].mean(),
                self._seconds[route].sum() / 60,
            )
            sums += here.mean() * np.array([*parts, self._burn_kg(route)])
            steps += [(leg, int(here.sum())) for leg in route.tolist()]
        column = Column(
            tuple(steps), tuple(sums.tolist()), float((minutes > self._tolerance_min).mean())
        )
        self._trees.setdefault(column, tree)
        return column

    def _branch(self, tree: Tree, label: str, here: Bools, before: Ints) -> Branch:
        airspace, radar, legs = self._airspace, self._theatre.radar, np.array(tree.legs, int)
        leaves, fork = list(self._leaves(tree, here, before)), None
        if tree.sides:
            otherwise, then = (
                self._branch(side, label + mark, there, np.append(before, legs))
                for mark, (side, there) in zip("BA", self._split(tree, here), strict=True)
            )
            north, east = radar.place[self.pixels[tree.place, 0]].round(3).tolist()
            fork = Fork((north, east), _RADIUS * radar.pixel_m / 1000, tree.cover, then, otherwise)
        return Branch(
            label,
            airspace.places(legs) if len(legs) else (),
            airspace.name(tree.node),
            float(self._at_s[tree.node] / 60),
            float(here.mean()),
            float(
                sum(self._fuel_kg[route].sum() * there.sum() for route, there in leaves)
                / here.sum()
            ),
            float(
                sum(self._storm_min[route][:, there].sum() for route, there in leaves) / here.sum()
            ),
            fork,
        )


class Following:
    """Flies a tree in one flight. Once forced off it, the aircraft keeps to its new route."""

    def __init__(self, branching: Branching) -> None:
        self._tree, self._pixels = branching.tree, branching.pixels

    def __call__(self, now: Situation) -> Floats:
        while (tree := self._tree).sides and tree.node == now.node and now.outlook:
            self._tree = tree.sides[
                int(now.outlook.seen[self._pixels[tree.place]].mean() > tree.cover)
            ]
        route = np.array(self._tree.likely_route())
        starts = now.theatre.airspace.start[route]
        return keeping_to(now, route[starts >= now.node] if now.node in starts else now.route)


def _discs(shape: tuple[int, int]) -> Ints:
    """Return the pixels at which overlapping discs are looked at, the middle one first."""
    offsets = np.mgrid[-_RADIUS : _RADIUS + 1 : 3, -_RADIUS : _RADIUS + 1 : 3].reshape(2, -1).T
    offsets = np.vstack([[0, 0], offsets[np.hypot(*offsets.T) <= _RADIUS]])
    axes = (np.arange(_RADIUS, size - _RADIUS, round(1.5 * _RADIUS)) for size in shape)
    middles = np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, 1, 2)
    return np.asarray((middles + offsets) @ [shape[1], 1])
