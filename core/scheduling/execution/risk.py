"""Monte Carlo: many executions by one list, and what makes their finish swing."""

import copy
from collections.abc import Callable

import numpy as np

from core.budget import Cancelled
from core.scheduling.calendars import Ints
from core.scheduling.execution.floor import breakable, contested
from core.scheduling.execution.records import Miss, Risk, Swing
from core.scheduling.execution.shop import Shop, joined
from core.scheduling.execution.trials import Scenarios, Tally
from core.scheduling.timing import Arc

_EFFORT = 5e7
_SCENARIOS = (100, 10_000)
_CELLS = 2_000_000  # durations drawn at a time, and finishes kept
_BARS = 12


def usual_scenarios(shop: Shop) -> int:
    """Take as many as a few seconds allow."""
    return int(np.clip(round(_EFFORT / shop.load, -2), *_SCENARIOS))


def simulated(
    shop: Shop,
    listed: Ints,
    count: int,
    rng: np.random.Generator,
    cancelled: Callable[[], bool] = lambda: False,
) -> tuple[Tally, Scenarios]:
    """Execute new scenarios, a batch at a time. Also return the first batch."""
    size, tallies = max(20, int(_CELLS / max(shop.load / 10, len(shop.floor.ways)))), []
    first = batch = shop.durations.drawn(min(size, count), rng)
    for done in range(0, count, size):
        if cancelled():
            raise Cancelled
        batch = shop.durations.drawn(min(size, count - done), rng) if done else batch
        tallies.append(shop.tally(listed, batch, rng, kept=0 if done else 2000))
    return joined(tallies), first


def assess_risk(
    shop: Shop,
    policy: str,
    listed: Ints,
    count: int,
    rng: np.random.Generator,
    cancelled: Callable[[], bool] = lambda: False,
) -> Risk:
    tally, batch = simulated(shop, listed, count, rng, cancelled)
    ends = tally.ends[:, 1] / shop.fine
    finishes = np.quantile(tally.finishes, (0.5, 0.8), axis=0, method="inverted_cdf") / shop.fine
    some = batch.part(slice(max(4, min(500, count // (2 * _BARS)))))
    swings = _task_swings(shop, listed, some, tally, rng) + _stop_swings(shop, listed, some, rng)
    shift = float(ends.mean() - ends[: len(some.seeds)].mean())  # the luck of those few
    swings = [
        Swing(each.low + shift, each.high + shift, each.task, each.resource)
        for each in sorted(swings, key=lambda each: -abs(each.high - each.low))[:_BARS]
        if each.high != each.low
    ]
    return Risk(
        policy,
        shop.uncertainty,
        tuple(np.sort(ends).tolist()),
        tuple(tally.critical.tolist()),
        tuple(zip(*finishes.tolist(), strict=True)),
        misses(shop, tally.missed),
        int(np.count_nonzero(tally.ends[:, 2])),
        tuple(swings),
        shop.device,
    )


def misses(shop: Shop, counts: Ints) -> tuple[Miss, ...]:
    found = (
        Miss(rule.other, "lag", count, rule.task)
        if isinstance(rule, Arc)
        else Miss(rule.task, rule.rule, count)
        for rule, count in zip(breakable(shop.project), counts.tolist(), strict=True)
        if count
    )
    return tuple(sorted(found, key=lambda miss: -miss.count))


def _mean_end(shop: Shop, listed: Ints, some: Scenarios, rng: np.random.Generator) -> float:
    return float(shop.tally(listed, some, rng).ends[:, 1].mean() / shop.fine)


def _task_swings(
    shop: Shop, listed: Ints, some: Scenarios, tally: Tally, rng: np.random.Generator
) -> list[Swing]:
    """Fix a task's duration low and high, for those whose range and criticality promise most."""
    durations = shop.durations
    low, high = (durations.at(np.full(len(durations.tasks), chance)) for chance in (0.1, 0.9))
    promise, swings = (high - low)[shop.floor.planned] * tally.critical.astype(float), []
    for task in np.argsort(-promise, kind="stable")[: _BARS + 4].tolist():
        if promise[task]:
            ways = durations.tasks == task
            fixed = (np.where(ways, end, some.durations) for end in (low, high))
            means = [_mean_end(shop, listed, Scenarios(each, some.seeds), rng) for each in fixed]
            swings.append(Swing(means[0], means[1], task))
    return swings


def _stop_swings(
    shop: Shop, listed: Ints, some: Scenarios, rng: np.random.Generator
) -> list[Swing]:
    resources, every = contested(shop.project), shop.floor.outages[:, 0]
    sources: dict[int | None, slice] = {r: slice(k, k + 1) for k, r in enumerate(resources)}
    sources[None] = slice(len(resources), None)
    swings, usual = [], _mean_end(shop, listed, some, rng)
    for resource, rows in [pair for pair in sources.items() if every[pair[1]].any()][:_BARS]:
        reliable, outages = copy.copy(shop), shop.floor.outages.copy()
        outages[rows], reliable.floor = 0, shop.floor._replace(outages=outages)
        swings.append(Swing(_mean_end(reliable, listed, some, rng), usual, resource=resource))
    return swings
