"""Augmented Random Search (Mania, Guy and Recht, 2018) over route, level and Mach.

Several searches advance in one batch. Each step tries random changes in both directions, flies
them all in the same scenarios, and moves by what they gained. The price of storms rises while a
search is over its limit and falls while it is under.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from core.arrays import Floats
from core.atmosphere import LEVEL_M
from core.budget import Budget, Cancelled
from core.earth import RADIUS_M, along, distance_m, unit_vectors
from core.flight.barriers import Barriers
from core.flight.direct import Direct, overrun_kg
from core.flight.flight import Kind
from core.flight.model import Model, array
from core.flight.plan import Leg, Plan, coordinate_point
from core.flight.simulator import Flown, Path
from core.flight.track import Batch

STEPS = 36
_ROUTE_TRIALS, _CRUISE_TRIALS = 5, 2
_LEG_M, _LEGS = 170_000, (6, 18)
_TURN = 0.06  # a trial's change in a leg's direction, in radians
_CRUISE = 6 * LEVEL_M, 6 * LEVEL_M, 0.008  # and in level, in its rise along the way, and in Mach
_FIRST_STEP, _LAST_STEP = 1.8, 0.25
_PRICE_STEP = 0.25
_PRICES = 0.003, 0.15, 3.0  # least, first and most: for a chance of 1, as shares of the cost


@dataclass(frozen=True)
class Curve:
    """A route as unit vectors, with levels and a Mach that need not be legal."""

    points: Floats
    levels: Floats
    mach: float


class RandomSearch:
    def __init__(self, model: Model, direct: Direct) -> None:
        self._model, self._direct = model, direct
        stops = model.flight.route
        lengths_m = distance_m(stops[:-1], stops[1:])
        leg_m = lengths_m.sum() / np.clip(lengths_m.sum() / _LEG_M, *_LEGS)
        self._counts = (lengths_m / leg_m).round().clip(min=2).astype(int)
        firsts = np.concatenate([[0], self._counts.cumsum()])
        self._stops = dict(zip(firsts.tolist(), model.flight.stops, strict=True))
        # A change turns each leg. Those between two stops add up to nothing, so the stops stay.
        sideways = np.zeros((firsts[-1], firsts[-1] + 1, 3))
        for k, (first, last) in enumerate(pairwise(firsts)):
            count, pole = last - first, np.cross(*unit_vectors(stops[k : k + 2]))
            bridge = np.triu(np.ones((count, count))) - np.arange(1, count + 1) / count
            step = _TURN * lengths_m[k] / count / RADIUS_M
            sideways[first:last, first + 1 : last + 1] = (
                bridge[..., None] * step * pole / np.linalg.norm(pole)
            )
        self._sideways = self._tensor(sideways).flatten(1)
        self._rise = torch.linspace(-1, 1, int(firsts[-1]), device=model.device)
        self._barriers = Barriers(model.around, self._all_covered, model.device)

    def curve(self, plan: Plan) -> Curve:
        """Spread the search's points evenly along a plan, between each two stops."""
        route, points, levels, first = plan.route, [plan.route[:1]], [], 0
        for stop, count in zip(self._model.flight.stops[1:], self._counts, strict=True):
            last = plan.points.index(stop, first + 1)
            part, shares = route[first : last + 1], np.linspace(0, 1, 2 * count + 1)
            points.append(along(part, shares[2::2]))
            done_m = distance_m(part[:-1], part[1:]).cumsum()
            levels.append(plan.levels[first + np.searchsorted(done_m, shares[1::2] * done_m[-1])])
            first = last
        return Curve(unit_vectors(np.vstack(points)), np.concatenate(levels), plan.legs[0].mach)

    def plan(self, curve: Curve) -> Plan:
        x, y, z = curve.points.T
        place = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T
        mach = min(
            round(curve.mach, 2), math.floor(self._model.aircraft.max_mach * 100 + 1e-6) / 100
        )
        return Plan(
            tuple(self._stops.get(k) or coordinate_point(at) for k, at in enumerate(place)),
            tuple(Leg(round(level), mach) for level in curve.levels.tolist()),
        )

    def improve(
        self,
        seeds: Sequence[Curve],
        aims: Sequence[dict[Kind, float]],
        rng: np.random.Generator,
        budget: Budget,
    ) -> list[Curve]:
        """Each seed has its own aims: the chance and the mean of storms that it may have."""
        model, legs = self._model, len(self._rise)
        start = [
            self._tensor(np.array([getattr(seed, name) for seed in seeds]))
            for name in ("points", "levels", "mach")
        ]
        wanted = self._tensor(
            np.array([[aim.get(k, np.inf) for k in (Kind.STORM, Kind.EXPOSURE)] for aim in aims])
        )
        cost_kg = (
            model.usual_kg
            - self._direct.mass_kg[-1]
            + model.flight.cost_index * self._direct.clock_s[-1] / 60
        )
        scale = (
            wanted.isfinite()
            * cost_kg
            * 0.05
            / wanted.clamp(
                min=self._tensor(np.array([0.005, 0.05])), max=self._tensor(np.array([0.05, 0.5]))
            )
        )
        price = torch.full_like(wanted, _PRICES[1])
        trials = np.zeros((STEPS, len(seeds), _ROUTE_TRIALS + _CRUISE_TRIALS, legs + 3))
        for block in (trials[..., :_ROUTE_TRIALS, :legs], trials[..., _ROUTE_TRIALS:, legs:]):
            block[:] = rng.standard_normal(block.shape)
        change = torch.zeros(len(seeds), 1, legs + 3, device=model.device)
        mean, known, size = (
            torch.zeros_like(change),
            model.ensemble.known,
            len(model.ensemble.planning),
        )
        for step, trial in enumerate(self._tensor(trials)):
            if budget.cancelled():
                raise Cancelled
            first = step % (len(known) // size) * size
            batch = self._batch(start, torch.cat([change + trial, change - trial], dim=1))
            path = model.simulator.lay_out(batch, model.ensemble.mean)
            flown = model.simulator.fly(path.loaded, known[first : first + size])
            merit, felt, measured = (
                v.unflatten(0, (len(seeds), -1)) for v in self._scores(path, flown, cost_kg)
            )
            ahead_kg, back_kg = (merit + (felt * (price * scale)[:, None]).sum(-1)).chunk(2, dim=1)
            gains = (back_kg - ahead_kg).split([_ROUTE_TRIALS, _CRUISE_TRIALS], dim=1)
            weights = torch.cat(
                [normalize(g, dim=1, eps=1e-5 * cost_kg) / g.shape[1] ** 0.5 for g in gains], dim=1
            )
            length = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** (step / (STEPS - 1))
            change = change + length * weights[:, None] @ trial
            over = (measured.mean(1) / wanted.clamp(min=1e-9) - 1).clamp(-1, 1)
            price = (price * (_PRICE_STEP * over).exp()).clamp(_PRICES[0], _PRICES[2])
            if step >= STEPS - STEPS // 4:  # the mean of the last steps has less of their noise
                mean += change / (STEPS // 4)
        found = self._batch(start, mean)
        rows = zip(
            array(found.points),
            array(found.level_m) / LEVEL_M,
            array(found.mach[:, 0]),
            strict=True,
        )
        return [Curve(points, levels, float(mach)) for points, levels, mach in rows]

    def _batch(self, start: Sequence[Tensor], change: Tensor) -> Batch:
        points, levels, mach = (each[:, None] for each in start)
        turns, (higher, rising, faster) = change[..., :-3], change[..., -3:].unbind(-1)
        points = normalize(points + (turns @ self._sideways).unflatten(-1, (-1, 3)), dim=-1)
        level_m = (
            levels * LEVEL_M
            + _CRUISE[0] * higher[..., None]
            + _CRUISE[1] * rising[..., None] * self._rise
        )
        level_m = level_m.clamp(*(self._direct.levels[[0, -1]] * LEVEL_M).tolist()).flatten(0, 1)
        mach = (mach + _CRUISE[2] * faster).clamp(0.3, self._model.aircraft.max_mach).view(-1, 1)
        mass_kg = torch.full_like(mach[:, 0], self._model.usual_kg)
        return Batch(points.flatten(0, 1), level_m, mach.expand_as(level_m), mass_kg)

    def _scores(self, path: Path, flown: Flown, cost_kg: float) -> tuple[Tensor, Tensor, Tensor]:
        """Return the cost with penalties, then the chance and mean of storms: smooth and true."""
        flight, direct = self._model.flight, self._direct
        minutes, fuel_kg = flown.seconds.mean(1) / 60, flown.fuel_kg.mean(1)
        merit = (
            fuel_kg
            + flight.cost_index * minutes
            + overrun_kg(minutes, fuel_kg, direct.most_min, direct.most_kg)
        )
        steps = path.loaded.steps
        trespass = self._barriers.share(steps.latitude, steps.longitude, steps.altitude_m)
        merit = merit + cost_kg * (0.1 * path.unflyable + trespass)
        tolerance_s, exposure_min = flight.limits[0].value * 60, flown.storm_s.mean(1) / 60
        squared = flown.storm_s**2
        smooth = (squared / (squared + (tolerance_s + 20) ** 2)).mean(1)
        chance = (flown.storm_s > tolerance_s).float().mean(1)
        return (
            merit,
            torch.stack([smooth, exposure_min], -1),
            torch.stack([chance, exposure_min], -1),
        )

    @property
    def _all_covered(self) -> bool:
        region = self._model.flight.region
        corners = np.array([[region.south, region.west], [region.north, region.east]])
        weather = self._model.around.weather
        return bool(weather.covers(corners).all()) and all(f.known.all() for f in weather.fields)

    def _tensor(self, values: Floats) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self._model.device)
