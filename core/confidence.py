"""Confidence bounds from independent scenarios. All but `mean_margin` hold at any sample size."""

import math

import numpy as np

from core.arrays import Floats

DOUBT = 0.05


def chance_bound(hits: int, trials: int) -> float:
    """Return the one-sided Clopper-Pearson bound on a probability."""
    from scipy.special import betaincinv

    return 1.0 if hits == trials else float(betaincinv(hits + 1, trials - hits, 1 - DOUBT))


def chance_floor(hits: int, trials: int) -> float:
    """Return the bound from below."""
    return 1 - chance_bound(trials - hits, trials)


def trials_needed(chance: float) -> int:
    """Count the trials without a hit that it takes to bound a probability by this, if over 0."""
    return 1 if chance >= 1 else math.ceil(math.log(DOUBT) / math.log1p(-chance))


def mean_margin(values: Floats) -> float:
    """Return half the width of Student's two-sided interval for the mean."""
    from scipy.special import stdtrit

    if (count := len(values)) < 2:
        return math.inf
    return float(stdtrit(count - 1, 1 - DOUBT / 2) * values.std(ddof=1) / math.sqrt(count))


def mean_bound(values: Floats, most: float) -> float:
    """Bound the mean of values that lie between 0 and `most`.

    The product of (most - value) / (most - mean) has expectation 1, so by Markov's inequality it
    seldom passes 1 / DOUBT. That suits values which are mostly near 0.
    """
    with np.errstate(divide="ignore"):
        logs = np.log(np.maximum(most - values.astype(float), 0))
    return most - math.exp(logs.mean() + math.log(DOUBT) / len(values))
