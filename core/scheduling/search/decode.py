"""Serial schedule generation: tasks are taken in a given order, and each starts as soon as it can.

Sorting a schedule by finish, latest first, gives an order for the other direction whose schedule
is never longer. Forward-backward improvement alternates the two.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from core.compiled import inlined, inner, kernel, signed
from core.scheduling.calendars import Ints
from core.scheduling.search.packed import (
    BYTE_GRID,
    FORWARD,
    GROUP,
    STEPS,
    WORD_GRID,
    Indices,
    Packed,
)
from core.scheduling.search.profiles import (
    Profile,
    clear_grid,
    clear_steps,
    empty_profile,
    place_on_grid,
    place_on_steps,
)


class Bench(NamedTuple):
    """One thread's working memory: the order in hand and the finish times that it gave."""

    order: Indices
    finishes: Ints  # with one more cell, always 0, for the padding of the links
    profile: Profile
    spare: Indices
    buckets: Indices


def empty_bench(packed: Packed) -> Bench:
    count = packed.heads.shape[1]
    return Bench(
        order=np.zeros(count, np.uint32),
        finishes=np.zeros(count + 1, np.int64),
        profile=empty_profile(packed),
        spare=np.zeros(count + 1, np.uint32),
        buckets=np.zeros(1 << (8 * count).bit_length(), np.uint32),
    )


@inlined
def ready_time(packed: Packed, direction: int, finishes: Ints, task: int) -> int:
    """Return when the task's release has passed and all that it waits for has finished."""
    time: int = packed.heads[direction, task]
    first, last = packed.link_range[direction, task], packed.link_range[direction, task + 1]
    for group in range(signed(first), signed(last), GROUP):
        for lane in range(GROUP):
            time = max(time, finishes[packed.link_task[np.uint64(group + lane)]])
    return time


@inlined
def _fill(packed: Packed, bench: Bench, direction: int, kind: int) -> int:
    profile, makespan = bench.profile, 0
    if kind == BYTE_GRID:
        clear_grid(packed, profile.bytes, profile.dirty[0])
    elif kind == WORD_GRID:
        clear_grid(packed, profile.words, profile.dirty[0])
    else:
        clear_steps(packed, profile.steps)
    for position in range(len(bench.order)):
        task = bench.order[position]
        time = ready_time(packed, direction, bench.finishes, task)
        if kind == BYTE_GRID:
            time = place_on_grid(packed, profile.bytes, task, time)
        elif kind == WORD_GRID:
            time = place_on_grid(packed, profile.words, task, time)
        else:
            time = place_on_steps(packed, profile.steps, task, time)
        bench.finishes[task] = time + packed.durations[task]
        makespan = max(makespan, bench.finishes[task] + packed.tails[direction, task])
    profile.dirty[0] = makespan
    return makespan


@inner
def decode(packed: Packed, bench: Bench, direction: int) -> int:
    """Schedule `bench.order` into `bench.finishes`, and return the makespan."""
    # Each call names its kind as a constant, so that each gets a loop without the other two.
    if packed.profile == BYTE_GRID:
        return _fill(packed, bench, direction, BYTE_GRID)
    if packed.profile == WORD_GRID:
        return _fill(packed, bench, direction, WORD_GRID)
    return _fill(packed, bench, direction, STEPS)


@inner
def turn(bench: Bench, latest: int) -> None:
    """Sort `bench.order` by finish, latest first, for the other direction.

    A radix sort: it is stable, so linked tasks that finish together stay in a valid order.
    """
    order, spare, buckets, count = bench.order, bench.spare, bench.buckets, len(bench.order)
    for position in range(count):
        spare[position] = order[np.uint64(count - 1 - position)]
    shift, mask = 0, len(buckets) - 1
    while True:
        used = min(mask, latest >> shift) + 1
        for bucket in range(used):
            buckets[bucket] = 0
        for task in range(count):
            buckets[np.uint64((latest - bench.finishes[task]) >> shift & mask)] += 1
        total = 0
        for bucket in range(used):
            buckets[bucket], total = total, total + buckets[bucket]
        for position in range(count):
            digit = np.uint64((latest - bench.finishes[spare[position]]) >> shift & mask)
            order[buckets[digit]] = spare[position]
            buckets[digit] += 1
        if latest >> shift <= mask:
            return
        shift += signed(trailing_zeros(len(buckets)))
        for position in range(count):
            spare[position] = order[position]


@kernel
def justify(packed: Packed, bench: Bench, direction: int, passes: int) -> None:
    """Decode `bench.order` back and forth while that gains, and end with a forward plan."""
    shortest = np.iinfo(np.int64).max
    while True:
        makespan = decode(packed, bench, direction)
        passes -= 1
        if direction == FORWARD:
            if makespan >= shortest or passes <= 0:
                return
            shortest = makespan
        turn(bench, makespan)
        direction = 1 - direction
