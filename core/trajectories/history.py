"""Past flights on a chart of their city pair, and a flight to predict on the same chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.earth import Chart, ahead, course_and_distance, places_of, traced, unit_vectors
from core.trajectories.track import (
    LANDING,
    PLAN,
    TIME,
    WEEKDAY,
    Fact,
    Track,
    at_times,
    evenly,
    metres_flown,
)

POINTS = 256
_HEADING_S, _TELLING_S = 20, 86_400
_CUT = 0.085 * POINTS


@dataclass(frozen=True)
class History:
    """`paths` have POINTS each, evenly in time: metres along, across and up, and seconds flown.

    `starts` are the take-offs in seconds since 1970, or NaN. `plans` are places, by plan id.
    """

    chart: Chart
    ids: list[str]
    paths: Floats
    starts: Floats
    facts: list[Mapping[str, Fact]]
    plans: Mapping[str, Floats]

    @classmethod
    def of(cls, tracks: Sequence[Track], chart: Chart | None = None) -> "History":
        if chart is None:
            ends = unit_vectors(np.array([track.points[[0, -1], :2] for track in tracks]))
            chart = Chart.through(*places_of(np.median(ends, axis=0)))
        return cls(
            chart,
            [track.id for track in tracks],
            np.array([evenly(charted(chart, track.points), POINTS) for track in tracks]),
            np.array([track.start if track.dated else np.nan for track in tracks]),
            [{k: v for k, v in track.facts.items() if k != LANDING} for track in tracks],
            {str(t.facts[PLAN]): t.plan for t in tracks if t.plan is not None},
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: slice) -> "History":
        parts = {name: getattr(self, name)[rows] for name in ("ids", "paths", "starts", "facts")}
        return replace(self, **parts)

    def __add__(self, other: "History") -> "History":
        return History(
            self.chart,
            self.ids + other.ids,
            np.concatenate([self.paths, other.paths]),
            np.concatenate([self.starts, other.starts]),
            self.facts + other.facts,
            {**self.plans, **other.plans},
        )

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.paths.mean(axis=0))

    @cached_property
    def length_m(self) -> float:
        return float(np.linalg.norm(self.mean[-1, :2] - self.mean[0, :2]))

    @cached_property
    def durations(self) -> Floats:
        return self.paths[:, -1, TIME].copy()

    @cached_property
    def landings(self) -> Floats:
        """Return each flight's true course at its end."""
        last = self.chart.place(self.paths[:, [-3, -1], :2])
        return course_and_distance(last[:, 0], last[:, 1])[0]

    @cached_property
    def days(self) -> int:
        """Count the days that the flights are known to span, or without a sign of that, them."""
        if np.isfinite(self.starts).all():
            return len(np.unique(self.starts // 86_400))
        return len({facts.get(WEEKDAY, row) for row, facts in enumerate(self.facts)})

    def placed(self, path: Floats) -> Floats:
        """Turn the chart's metres into degrees."""
        return np.concatenate([self.chart.place(path[..., :2]), path[..., 2:]], axis=-1)

    def track(self, row: int) -> Track:
        dated, facts = bool(np.isfinite(self.starts[row])), self.facts[row]
        points, start = self.placed(self.paths[row]), float(np.nan_to_num(self.starts[row]))
        points[:, TIME] += start
        return Track(self.ids[row], points, start, dated, facts, plan=self.plan_of(facts))

    def plan_of(self, facts: Mapping[str, Fact]) -> Floats | None:
        return self.plans.get(str(facts.get(PLAN)))

    def landed_by(self, moment: float) -> Bools:
        return np.asarray(self.starts + self.durations <= moment)

    def known_to(self, row: int) -> Bools:
        """Mark the flights that one may be compared with, as if it were still to fly.

        Those in the air with it or soon after share its weather and traffic, and would tell.
        """
        since = self.starts + self.durations - self.starts[row]
        soon = np.flatnonzero((since > 0) & (since < _TELLING_S))
        known: Bools = np.arange(len(self)) != row
        known[soon[np.argsort(since[soon])][: len(self) // 4]] = False
        return known

    def leads(self, plan: Floats) -> bool:
        """Could this filed route be one of the pair's?"""
        along, across = self.chart.flat(plan).T / self.length_m
        inside = (np.abs(along - 0.5) < 0.9) & (np.abs(across) < 0.7)
        return bool(inside.all() and along[0] < 0.5 < along[-1])

    def as_flown(self, plan: Floats) -> Floats:
        """Fly a filed route with the mean flight's altitudes and pace, and the usual short cuts."""
        line = self.chart.flat(traced(plan, self.length_m / 20))
        ends, near_m = self.mean[[0, -1], :2], 0.01 * self.length_m
        line = line[np.linalg.norm(line[:, None] - ends, axis=-1).min(axis=1) > near_m]
        line = np.vstack([ends[0], line, ends[1]])
        own, usual = metres_flown(line), metres_flown(self.mean)
        path = self.mean * (1, 1, 1, own[-1] / usual[-1])
        path[:, :2] = at_times(np.c_[line, own], usual * own[-1] / usual[-1])[:, :2]
        path[:, :2] = _cutting_corners() @ path[:, :2]
        return np.asarray(path)


@cache
def _cutting_corners() -> Floats:
    """Return a matrix that smooths a path: most in the cruise, and not at all at its ends."""
    at = np.arange(POINTS)
    width = _CUT * np.sin(np.pi * at / at[-1])[:, None] + 1e-3
    weights = np.exp(-(((at[:, None] - at) / width) ** 2) / 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def charted(chart: Chart, points: Floats) -> Floats:
    return np.asarray(
        np.c_[chart.flat(points[:, :2]), points[:, 2], points[:, TIME] - points[:1, TIME]]
    )


@dataclass(frozen=True)
class Case:
    """A flight as far as it is known. It may be compared with the past flights that are `known`.

    `now` is in seconds since 1970, or NaN. `heading` is a unit vector on the chart, or zeros.
    """

    flown: Floats
    heading: Floats
    now: float
    facts: Mapping[str, Fact]
    filed: Floats | None
    known: Bools

    @classmethod
    def of(cls, history: History, track: Track, known: Bools | None = None) -> "Case":
        flown = charted(history.chart, track.points)
        heading: Floats = np.zeros(2)
        if len(flown) and np.isfinite(track.course):
            further = ahead(track.points[-1, :2], track.course, 1000)[0]
            heading = history.chart.flat(further) - flown[-1, :2]
        elif len(flown) > 1:
            heading = _heading(flown)
        plan = history.plan_of(track.facts) if track.plan is None else track.plan
        return cls(
            flown,
            heading / (np.linalg.norm(heading) or 1),
            track.now if track.dated else np.nan,
            track.facts,
            history.as_flown(plan) if plan is not None and history.leads(plan) else None,
            np.ones(len(history), bool) if known is None else known,
        )

    def at_points(self, path: Floats, count: int) -> "Case":
        """Move a case that has not left on to so many points of a path."""
        flown = path[:count]
        heading = _heading(flown) if count > 1 else np.zeros(2)
        now = self.now + (flown[-1, TIME] if count else 0)
        return replace(self, flown=flown, heading=heading / (np.linalg.norm(heading) or 1), now=now)


def _heading(flown: Floats) -> Floats:
    return np.asarray(flown[-1, :2] - at_times(flown, flown[-1:, TIME] - _HEADING_S)[0, :2])


def drawn(weights: Floats, count: int) -> tuple[Ints, Floats]:
    """Stand in for many weights by a few: the large ones as they are, and a sample of the rest."""
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    large, rest = order[: count // 2], order[count // 2 :]
    if len(order) <= count:
        return order, weights[order] / weights.sum()
    total = np.cumsum(weights[rest])
    marks = (np.arange(count // 2) + 0.5) / (count // 2) * total[-1]
    rows, times = np.unique(rest[np.searchsorted(total, marks)], return_counts=True)
    shares = np.r_[weights[large], times * total[-1] / (count // 2)]
    return np.r_[large, rows], shares / shares.sum()
