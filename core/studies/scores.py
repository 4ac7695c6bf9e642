"""Trials on different instances, put on one scale: percent behind the best on that instance."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.confidence import mean_margin
from core.studies.records import USUAL, Confirmation, Study, Trial

_LEAST_PENALTY = 10.0  # percent
_SHORTEST = 1e-4  # seconds


@dataclass(frozen=True)
class Score:
    """A combination's gaps by instance and seed, and the geometric mean of its seconds."""

    gaps: Floats
    seconds: float
    unanswered: int

    @property
    def gap(self) -> float:
        return float(self.gaps.mean())


def gaps_of(trials: Sequence[Trial], more_is_better: bool) -> list[float]:
    """A trial without an answer counts as twice the worst gap.

    Where the best value is 0, a gap is a share of the worst.
    """
    sign, seen = -1 if more_is_better else 1, defaultdict[int, list[float]](list)
    for trial in trials:
        seen[trial.instance] += [] if trial.value is None else [sign * trial.value]
    best = {k: min(values) for k, values in seen.items() if values}
    scale = {k: abs(least) or max(seen[k]) or 1 for k, least in best.items()}
    gaps = [
        None if t.value is None else 100 * (sign * t.value - best[t.instance]) / scale[t.instance]
        for t in trials
    ]
    penalty = max(_LEAST_PENALTY, 2 * max(filter(None, gaps), default=0))
    return [
        penalty * (trial.instance in best) if gap is None else gap
        for gap, trial in zip(gaps, trials, strict=True)
    ]


def scores_of(study: Study, fresh: bool = False) -> dict[int, Score]:
    """Score the combinations that are as far along as any."""
    trials = sorted((each for each in study.trials if each.fresh == fresh), key=lambda t: t.key)
    rows = defaultdict[int, list[tuple[float, float, bool]]](list)
    for trial, gap in zip(trials, gaps_of(trials, study.more_is_better), strict=True):
        rows[trial.combination].append((gap, max(_SHORTEST, trial.seconds), trial.value is None))
    most = max(map(len, rows.values()), default=0)
    tables = {k: np.array(own).T for k, own in rows.items() if len(own) == most}
    return {
        k: Score(gaps, float(np.exp(np.log(seconds).mean())), int(lacking.sum()))
        for k, (gaps, seconds, lacking) in tables.items()
    }


def recommended(scores: dict[int, Score]) -> int:
    """Take the best, or one that takes at most half its time and trails by under a standard error.

    Time counts only so coarsely because it varies between runs and machines.
    """
    tried = {k: score for k, score in scores.items() if k != USUAL}
    first = min(tried, key=lambda k: tried[k].gap)
    best = tried[first]

    def rivals(score: Score) -> bool:
        behind = score.gaps - best.gaps
        error = behind.std(ddof=1) / len(behind) ** 0.5 if len(behind) > 1 else 0
        sound = score.unanswered <= best.unanswered
        return bool(sound and behind.mean() <= error and 2 * score.seconds <= best.seconds)

    quick = [k for k, score in tried.items() if rivals(score)]
    return min(quick, key=lambda k: tried[k].seconds, default=first)


def confirmation(study: Study) -> Confirmation:
    scores = scores_of(study, fresh=True)
    usual, chosen = scores.pop(USUAL), scores.popitem()[1]
    gains = usual.gaps - chosen.gaps
    return Confirmation(
        len(gains),
        float(gains.mean()),
        mean_margin(gains) if len(gains) > 1 else None,
        (usual.seconds, chosen.seconds),
        (usual.unanswered, chosen.unanswered),
    )
