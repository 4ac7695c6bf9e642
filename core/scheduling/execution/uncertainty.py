"""What is uncertain about a project, and scenarios drawn from that.

Each duration is a quantile of its estimate. Tasks that are correlated share a normal factor
(a Gaussian copula).
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.scheduling.calendars import Ints
from core.scheduling.execution.records import USUAL_SPREAD, Uncertainty
from core.scheduling.execution.trials import Scenarios
from core.scheduling.parts import Estimate, Shape
from core.scheduling.project import Project

CERTAIN = Estimate(1, 1, 1, Shape.UNIFORM)
_POINTS = 1025  # in a table of quantiles
_EDGE = 0.25 / _POINTS  # how near to 0 and 1 a chance may come
_Z90 = 1.2815515655446004


def with_estimates(project: Project, uncertainty: Uncertainty) -> Project:
    """Give the project the spread. One without any estimate gets the usual."""
    spread = uncertainty.spread
    if spread is None and not project.estimated:
        spread = USUAL_SPREAD
    if spread is None:
        return project
    even = Estimate(1 - spread, 1, 1 + spread, Shape.UNIFORM)
    tasks = (t.with_modes(*(replace(m, estimate=even) for m in t.modes)) for t in project.tasks)
    return replace(project, tasks=tuple(tasks))


def quantiles(estimate: Estimate) -> Floats:
    """Return the multiples of the planned duration at even steps of chance from 0 to 1."""
    from scipy.special import betaincinv, ndtri

    low, likely, high = estimate.low, estimate.likely, estimate.high
    chances, peak = np.linspace(0, 1, _POINTS), (likely - low) / (high - low or 1)
    match estimate.shape:
        case Shape.UNIFORM:
            shares = chances
        case Shape.PERT:
            shares = betaincinv(1 + 4 * peak, 5 - 4 * peak, chances)
        case Shape.TRIANGULAR:
            rising, falling = np.sqrt(chances * peak), 1 - np.sqrt((1 - chances) * (1 - peak))
            shares = np.where(chances < peak, rising, falling)
        case Shape.LOGNORMAL:
            scores = ndtri(chances.clip(_EDGE, 1 - _EDGE)) / _Z90
            return np.asarray(likely * np.where(scores < 0, likely / low, high / likely) ** scores)
    return np.asarray(low + (high - low) * shares)


class Durations:
    """Draws a duration for each way. The ways of one task share its luck."""

    def __init__(self, project: Project, uncertainty: Uncertainty) -> None:
        modes = [mode for own in project.options for mode in own]
        known: dict[Estimate, int] = {}
        self._rows = np.array([known.setdefault(m.estimate or CERTAIN, len(known)) for m in modes])
        self._tables = np.array([quantiles(estimate) for estimate in known])
        self.planned = np.array([mode.duration for mode in modes], float)
        self.varies = (np.ptp(self._tables, axis=1)[self._rows] > 0) & (self.planned > 0)
        self.tasks = np.repeat(np.arange(len(project.tasks)), list(map(len, project.options)))
        groups: dict[object, int] = {}
        keys = [
            (task.group[:1] or i) if uncertainty.by_group else 0
            for i, task in enumerate(project.tasks)
        ]
        self._groups = np.array([groups.setdefault(key, len(groups)) for key in keys])
        self._shared = min(uncertainty.correlation, 0.999)

    @property
    def correlated(self) -> bool:
        return self._shared > 0

    @cached_property
    def means(self) -> Floats:
        return np.asarray(
            self.planned * np.trapezoid(self._tables, dx=1 / (_POINTS - 1))[self._rows]
        )

    def at(self, chances: Floats) -> Ints:
        """Return the durations that the ways keep with these chances."""
        places = chances * (_POINTS - 1)
        cells = np.minimum(places.astype(np.int64), _POINTS - 2)
        flat, first = self._tables.ravel(), self._rows * _POINTS + cells
        multiples = flat[first] + (places - cells) * (flat[first + 1] - flat[first])
        ticks = np.maximum((multiples * self.planned).round(), self.planned > 0)
        return np.ascontiguousarray(ticks, np.int64)

    def chance(self, way: int, duration: int) -> float:
        """Return the chance that a way takes no longer than this."""
        table = self._tables[self._rows[way]] * self.planned[way]
        return float(np.interp(duration, table, np.linspace(0, 1, _POINTS)))

    def drawn(self, count: int, rng: np.random.Generator) -> Scenarios:
        return self.given({}, {}, count, rng)

    def given(
        self, took: dict[int, int], so_far: dict[int, int], count: int, rng: np.random.Generator
    ) -> Scenarios:
        """Draw scenarios that agree with what some ways `took`, and what others have taken."""
        from scipy.special import ndtr, ndtri

        chances = rng.random((count, len(self._groups)))[:, self.tasks]
        ways = list(so_far)
        passed = np.array([self.chance(way, time) for way, time in so_far.items()])
        if self._shared:
            own = np.sqrt(1 - self._shared)
            common = self._factors(took, count, rng)[:, self._groups[self.tasks]]
            passed = ndtr((ndtri(passed) - common[:, ways]) / own)
        chances[:, ways] = passed + (1 - passed) * chances[:, ways]
        durations = self.at(ndtr(common + own * ndtri(chances)) if self._shared else chances)
        durations[:, ways] = np.maximum(durations[:, ways], np.array([*so_far.values()]) + 1)
        return Scenarios(durations, rng.integers(1 << 62, size=count))

    def _factors(self, took: dict[int, int], count: int, rng: np.random.Generator) -> Floats:
        """Draw each group's part of its tasks' normal scores, given those that have finished."""
        from scipy.special import ndtri

        seen = [way for way in took if self.varies[way]] if self._shared else []
        scores = ndtri(np.clip([self.chance(way, took[way]) for way in seen], _EDGE, 1 - _EDGE))
        groups, kinds = self._groups[self.tasks[seen]], int(self._groups.max()) + 1
        noise = 1 - self._shared
        precision = 1 / self._shared + np.bincount(groups, minlength=kinds) / noise
        means = np.bincount(groups, scores, kinds) / noise / precision
        return np.asarray(means + rng.standard_normal((count, kinds)) / np.sqrt(precision))
