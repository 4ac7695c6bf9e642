"""From the network's times to a schedule, and how its length changes with those times.

Each step places the task with the least sum of its first possible start and a share of its time.
That lies between the serial scheme, which heeds only the times, and the parallel one.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.compiled import inlined, kernel, signed
from core.scheduling.calendars import Ints
from core.scheduling.search.decode import Bench, decode, empty_bench, ready_time, turn
from core.scheduling.search.packed import BACKWARD, BYTE_GRID, FORWARD, STEPS, Packed
from core.scheduling.search.profiles import (
    book_on_grid,
    book_on_steps,
    clear_grid,
    clear_steps,
    fit_on_grid,
    fit_on_steps,
)
from core.scheduling.search.variation import Dice, below

TIME_SHARE = 0.25


class Desk(NamedTuple):
    """Working memory. For each task that may be placed next, its least start and score."""

    bench: Bench
    missing: Ints
    open: Ints
    starts: Ints
    scores: Floats


def empty_desk(packed: Packed) -> Desk:
    count = len(packed.durations)
    missing, tasks, starts = np.zeros((3, count + 1), np.int64)
    return Desk(empty_bench(packed), missing, tasks, starts, np.zeros(count))


@inlined
def _placed(packed: Packed, bench: Bench, task: int, time: int) -> int:
    """Return the first start from this time on that fits. If it is that time, book the task."""
    profile = bench.profile
    if packed.use_range[task] == packed.use_range[task + 1]:
        return time
    if packed.profile == STEPS:
        start = fit_on_steps(packed, profile.steps, task, time, time)
        if start == time:
            book_on_steps(packed, profile.steps, task, time, time + packed.durations[task], 1)
        return start
    if packed.profile == BYTE_GRID:
        start, wait = fit_on_grid(packed, profile.bytes, task, time)
        if start + signed(wait) == time:
            book_on_grid(packed, profile.bytes, task, start, wait, 1)
    else:
        start, wait = fit_on_grid(packed, profile.words, task, time)
        if start + signed(wait) == time:
            book_on_grid(packed, profile.words, task, start, wait, 1)
    return start + signed(wait)


@inlined
def _offer(packed: Packed, desk: Desk, times: Floats, task: int, slot: int) -> None:
    desk.open[slot], desk.starts[slot] = (
        task,
        ready_time(packed, FORWARD, desk.bench.finishes, task),
    )
    holds = packed.use_range[task] < packed.use_range[task + 1]
    desk.scores[slot] = desk.starts[slot] + TIME_SHARE * times[task] if holds else -np.inf


@kernel
def construct(packed: Packed, desk: Desk, times: Floats) -> int:
    """Fill the bench's order and finishes, and return the makespan. Times count packed ticks."""
    bench, count, size, makespan = desk.bench, len(times), 0, 0
    if packed.profile == STEPS:
        clear_steps(packed, bench.profile.steps)
    elif packed.profile == BYTE_GRID:
        clear_grid(packed, bench.profile.bytes, bench.profile.dirty[0])
    else:
        clear_grid(packed, bench.profile.words, bench.profile.dirty[0])
    for task in range(count):
        desk.missing[task] = 0
        for link in range(packed.link_range[FORWARD, task], packed.link_range[FORWARD, task + 1]):
            desk.missing[task] += packed.link_task[link] < count
        if desk.missing[task] == 0:
            _offer(packed, desk, times, task, size)
            size += 1
    position = 0
    while size:  # a start can only move later, so only the best one needs a new look
        best, least = np.uint64(0), desk.scores[0]
        for slot in range(1, size):
            best, least = (
                (np.uint64(slot), desk.scores[slot]) if desk.scores[slot] < least else (best, least)
            )
        task, time = desk.open[best], desk.starts[best]
        desk.starts[best] = _placed(packed, bench, task, time)
        desk.scores[best] += desk.starts[best] - time
        if desk.starts[best] == time:
            bench.order[position], bench.finishes[task] = task, time + packed.durations[task]
            position, size, makespan = position + 1, size - 1, max(makespan, bench.finishes[task])
            desk.open[best], desk.starts[best] = desk.open[size], desk.starts[size]
            desk.scores[best] = desk.scores[size]
            for link in range(
                packed.link_range[BACKWARD, task], packed.link_range[BACKWARD, task + 1]
            ):
                after = signed(packed.link_task[link])
                desk.missing[after] -= 1
                if after < count and desk.missing[after] == 0:
                    _offer(packed, desk, times, after, size)
                    size += 1
    bench.profile.dirty[0] = makespan
    return makespan


@kernel
def probe(
    packed: Packed, desk: Desk, times: Floats, noise: Floats, pairs: int, dice: Dice, out: Floats
) -> None:
    """Decode the times with a run of the noise added, and taken away.

    `out[0]` gains each run times the difference that it made, which points uphill (Salimans et
    al. 2017). A pass backward counts for a part of the length. `out[1]` is working memory.
    """
    slope, tried = out[0], out[1]
    for _ in range(pairs):
        offset, gain = below(dice, len(noise) - len(times)), 0.0
        for sign in range(-1, 2, 2):
            for task in range(len(times)):
                tried[task] = times[task] + sign * noise[offset + task]
            length = construct(packed, desk, tried)
            turn(desk.bench, length)
            gain += sign * (0.7 * length + 0.3 * decode(packed, desk.bench, BACKWARD))
        for task in range(len(times)):
            slope[task] += gain * noise[offset + task]
