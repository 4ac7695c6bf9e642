"""The time still to fly: that of the resembling flights, corrected, with a conformal interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.confidence import chance_floor
from core.trajectories.joining import ABOVE, WHEN
from core.trajectories.track import HOUR, TIME
from core.trajectories.view import View

_FLOOR_S = 120  # is added before any logarithm, so that the last minutes are no special case
_RIDGES = np.geomspace(3, 3000, 7)
_LATELY_S = 6 * 3600


@dataclass(frozen=True)
class Arrivals:
    """By stage: the slopes of the correction, the usual spread, and the sorted errors.

    An error is that of a validation flight, in logarithms and in units of its own spread.
    """

    slopes: Floats
    spreads: Floats
    errors: Floats

    def held(self, coverage: float) -> float:
        """Return this coverage, or the most that so few validation flights can vouch for."""
        return min(coverage, float(self._floors[-1]))

    @cached_property
    def _floors(self) -> Floats:
        """Return the share of flights that each error bounds, at 95% confidence."""
        count = self.errors.shape[1]
        return np.array([chance_floor(rank, count) for rank in range(1, count + 1)])

    def seconds(self, view: View, coverage: float) -> tuple[float, float, float]:
        """Return the estimate, and the ends of an interval that holds at least this share."""
        centre, spread, signs = _evidence(view)
        rank = np.searchsorted(self._floors, self.held(coverage))
        slopes, usual, error = (
            at_stage(each, view.stage) for each in (self.slopes, self.spreads, self.errors[:, rank])
        )
        reach = error * np.hypot(spread, usual) * np.array([0, -1, 1])
        estimate, early, late = (np.exp(centre + signs @ slopes + reach) - _FLOOR_S).clip(min=1)
        return float(estimate), float(early), float(late)


def at_stage(by_stage: Floats, stage: float) -> Floats:
    low = min(int(stage), len(by_stage) - 2)
    return np.asarray(by_stage[low] + (stage - low) * (by_stage[low + 1] - by_stage[low]))


def fit_arrivals(views: Sequence[Sequence[View]], durations: Floats) -> Arrivals:
    """The views are by stage and flight, with clue weights that were fitted without that flight.

    A day's flights share its winds and queues, so a few days understate what another may bring.
    The errors are widened by one part in the number of days.
    """
    stages, wider = [], 1 + 1 / views[0][0].comparer.history.days
    for stage in views:
        centres, spreads, signs = map(np.array, zip(*map(_evidence, stage), strict=True))
        flown = [view.case.flown[-1:, TIME].sum() for view in stage]
        slopes, missed = _ridge(signs, np.log(durations - flown + _FLOOR_S) - centres)
        usual = float(np.median(spreads)) + 1e-4
        stages.append((slopes, usual, np.sort(wider * np.abs(missed) / np.hypot(spreads, usual))))
    return Arrivals(*map(np.array, zip(*stages, strict=True)))


def _evidence(view: View) -> tuple[float, float, Floats]:
    """Return the resembling flights' median and spread, and the signs that this one is slower."""
    comparer, standing, history = view.comparer, view.standing, view.comparer.history
    weights = view.weights[:-1] + 0.01 * view.allowed[:-1] / len(view.past)
    weights /= weights.sum()
    logs = np.log(history.durations - standing.match[:-1, WHEN] + _FLOOR_S)
    order = np.argsort(logs)
    median = np.interp(0.5, np.cumsum(weights[order]) - weights[order] / 2, logs[order])
    lately = np.exp(-comparer.since_landing(view.case) / _LATELY_S)
    whole, members = np.log(history.durations), comparer.routes.members
    slower = whole - members @ (whole @ members / members.sum(axis=0).clip(min=1))
    on_filed = view.weights[-1] * view.allowed[-1]
    filed_s = (
        view.case.filed[-1, TIME] - standing.match[-1, WHEN] if view.case.filed is not None else 0
    )
    signs = [
        weights @ standing.pace[:-1].clip(-0.3, 0.3),
        weights @ standing.match[:-1, ABOVE] / 1000,
        lately @ slower / (lately.sum() + 1) - weights @ slower,
        weights @ slower,
        weights @ logs - median,
        *(
            weights @ np.nan_to_num(comparer.differences(view.case, name)).clip(-4, 4)
            for name in comparer.numbers
            if name != HOUR
        ),
    ]
    centre = median + on_filed * (np.log(filed_s + _FLOOR_S) - median)
    return float(centre), float(weights @ np.abs(logs - median)), np.array(signs)


def _ridge(signs: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """Return the slopes, and each flight's error when it is left out. Those choose the penalty."""
    scale = np.sqrt((signs**2).mean(axis=0))
    scale = np.where(scale > 1e-6, scale, np.inf)
    signs, fits = signs / scale, []
    cap = 3 * np.median(np.abs(wanted))  # a holding pattern must not set the slopes
    tamed = wanted.clip(-cap, cap)
    for penalty in _RIDGES:
        solved = np.linalg.solve(signs.T @ signs + penalty * np.eye(len(scale)), signs.T)
        leverage, slopes = (signs * solved.T).sum(axis=1), solved @ tamed
        fits.append((slopes / scale, wanted - (signs @ slopes - leverage * tamed) / (1 - leverage)))
    return min(fits, key=lambda fit: float(np.abs(fit[1]).mean()))
