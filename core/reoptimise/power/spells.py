"""Each unit's cheapest day at given hourly prices of output and of reach.

A unit's day is a path through the moments 0 to T, in spells that are on or off in turn. A spell
from -1 began before the day did. Ramps count only around starts and stops.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.compiled import inlined, inner, kernel

NEVER = 1e30


class Fleet(NamedTuple):
    """One row for each unit. Output is counted above the minimum."""

    least: Floats
    idle_cost: Floats
    width: Floats  # by segment
    price: Floats
    after_start: Floats  # the most output, by hours since a start
    before_stop: Floats
    up: Ints
    was_on: Ints
    start_cost: Floats  # by hours off; NEVER while too soon
    first_start_cost: Floats  # by hour, if it has been off since before the day
    first_reach: Floats  # the most output by hour, if it has been on since before the day
    must_run: Floats  # by hour, 0 or 1
    may_run: Floats


class Desk(NamedTuple):
    """Scratch space for one unit. The first index is 1 for a spell that is on."""

    running: Floats  # the cost of running in all hours before each moment
    barred: Floats  # how many hours before each moment forbid the state
    lost: Floats  # what a start (1) or a stop (0) at each moment loses by its ramp
    reach: Floats  # the cheapest way to each moment at which such a spell begins
    rest: Floats  # and the cheapest way on from there
    came: Ints


@inlined
def _hour(f: Fleet, g: int, cap: float, energy: float, reserve: float) -> tuple[float, float]:
    """Return the net cost of running for an hour under a cap, and the output."""
    cost = f.idle_cost[g] - (energy + reserve) * f.least[g] - reserve * cap
    output = 0.0
    for k in range(f.width.shape[1]):
        if f.price[g, k] < energy:
            taken = min(f.width[g, k], cap - output)
            output += taken
            cost += taken * (f.price[g, k] - energy)
    return cost, output


@inner
def _prepare(f: Fleet, g: int, prices: Floats, d: Desk) -> None:
    hours = prices.shape[1]
    for t in range(hours):
        cost = _hour(f, g, f.first_reach[g, t], prices[0, t], prices[1, t])[0]
        d.running[t + 1] = d.running[t] + cost
        d.barred[0, t + 1] = d.barred[0, t] + f.must_run[g, t]
        d.barred[1, t + 1] = d.barred[1, t] + 1 - f.may_run[g, t]
    for t in range(hours + 1):
        for on in range(2):
            d.lost[on, t] = 0
            for k in range(f.after_start.shape[1] if t < hours else 0):
                s = t + k if on else t - 1 - k
                cap = f.after_start[g, k] if on else f.before_stop[g, k]
                if 0 <= s < hours and cap < f.first_reach[g, s]:
                    cost = _hour(f, g, cap, prices[0, s], prices[1, s])[0]
                    d.lost[on, t] += cost - d.running[s + 1] + d.running[s]


@inlined
def _spell(f: Fleet, g: int, d: Desk, on: int, a: int, b: int) -> float:
    """Return the cost of being on or off from a to b. An off spell pays for the next start."""
    hours, first = len(d.running) - 1, max(a, 0)
    if d.barred[on, b] > d.barred[on, first]:
        return NEVER
    if not on:
        if b == hours:
            return 0.0
        return float(f.first_start_cost[g, b] if a < 0 else f.start_cost[g, b - a])
    if a >= 0 and b - a < f.up[g] and b < hours and f.may_run[g, b]:
        return NEVER
    start, stop = d.lost[1, a] if a >= 0 else 0.0, d.lost[0, b]
    return float(
        d.running[b] - d.running[first] + (max(start, stop) if b - a == 1 else start + stop)
    )


@inner
def _forward(f: Fleet, g: int, d: Desk) -> None:
    for b in range(len(d.running)):
        for on in range(2):
            best, came = _spell(f, g, d, on, -1, b) if on == f.was_on[g] else NEVER, -1
            for a in range(b):
                cost = d.reach[on, a] + _spell(f, g, d, on, a, b)
                if cost < best:
                    best, came = cost, a
            d.reach[1 - on, b], d.came[1 - on, b] = best, came


@kernel
def answer(f: Fleet, prices: Floats, d: Desk, running: Floats, supply: Floats) -> float:
    """Fill in who runs at these prices, and the output and reach of all; return the net cost."""
    hours, total = prices.shape[1], 0.0
    running[:] = 0
    supply[:] = 0
    for g in range(len(f.least)):
        _prepare(f, g, prices, d)
        _forward(f, g, d)
        on, b = int(d.reach[0, hours] < d.reach[1, hours]), hours
        total += d.reach[1 - on, hours]
        while b >= 0:
            a = d.came[1 - on, b]
            for t in range(max(a, 0), b * on):
                cap = f.first_reach[g, t]
                if a >= 0 and t - a < f.after_start.shape[1]:
                    cap = min(cap, f.after_start[g, t - a])
                if b < hours and b - 1 - t < f.before_stop.shape[1]:
                    cap = min(cap, f.before_stop[g, b - 1 - t])
                running[g, t] = 1
                supply[0, t] += f.least[g] + _hour(f, g, cap, prices[0, t], prices[1, t])[1]
                supply[1, t] += f.least[g] + cap
            on, b = 1 - on, a
    return total


@kernel
def best_days(f: Fleet, prices: Floats, d: Desk, found: Floats) -> None:
    """Fill in the cost of each unit's best day if it must be off (0) or on (1) in each hour."""
    hours = prices.shape[1]
    found[:] = NEVER
    for g in range(len(f.least)):
        _prepare(f, g, prices, d)
        _forward(f, g, d)
        d.rest[:, hours] = 0
        for a in range(hours - 1, -2, -1):
            for on in range(2):
                before = d.reach[on, a] if a >= 0 else 0.0 if on == f.was_on[g] else NEVER
                best = NEVER
                for b in range(hours, max(a, 0), -1):
                    best = min(best, _spell(f, g, d, on, a, b) + d.rest[1 - on, b])
                    found[on, g, b - 1] = min(found[on, g, b - 1], before + best)
                if a >= 0:
                    d.rest[on, a] = best


def desk(hours: int) -> Desk:
    barred, lost, reach, rest = np.zeros((4, 2, hours + 1))
    return Desk(np.zeros(hours + 1), barred, lost, reach, rest, np.zeros((2, hours + 1), np.int64))
