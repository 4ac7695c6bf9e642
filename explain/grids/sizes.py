"""Heuristics side by side on generated levels of growing size."""

from collections.abc import Callable, Sequence
from statistics import fmean, median

import numpy as np

from core.budget import Budget
from core.grids.checker import check
from core.grids.generators import generate
from core.grids.level import Domain, Level
from core.grids.records import Method, Outcome
from core.grids.solve import Networks, solve
from explain.grids.records import Score


def levels_at(domain: Domain, side: int, count: int, seed: int) -> list[Level]:
    """Training draws from the seed alone, so these are other levels whatever the seed."""
    rng = np.random.default_rng([seed, side, 1])
    return [generate(domain, (side, side), rng) for _ in range(count)]


def scores_on(
    levels: Sequence[Level],
    methods: Sequence[Method],
    budget: Callable[[Method], Budget],
    networks: Networks | None,
) -> list[Score]:
    found = [[solve(each, m, budget(m), networks).outcome for each in levels] for m in methods]
    lengths = np.array([list(map(_length, levels, outcomes, strict=True)) for outcomes in found])
    shortest = lengths.min(axis=0)
    return [
        Score(
            len(levels[0].walls),
            method.heuristic,
            len(levels),
            sum(each.solved for each in outcomes),
            median(each.expansions for each in outcomes),
            median(each.seconds for each in outcomes),
            fmean(own[own < np.inf] / shortest[own < np.inf]) if own.min() < np.inf else None,
        )
        for method, outcomes, own in zip(methods, found, lengths, strict=True)
    ]


def _length(level: Level, found: Outcome) -> float:
    return check(level, found.moves).length if found.solved else np.inf
