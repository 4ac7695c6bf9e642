"""What is still free of each resource over time, while a schedule is being built.

A grid has a cell for each tick and tests 64 ticks at once. Steps list the moments at which the
free amount changes: they hold any 64-bit time or amount, and their size follows the task count.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy.typing import NDArray

from core.compiled import inlined, inner, signed
from core.scheduling.project import Ints
from core.scheduling.search.lanes import LANES, at_least, subtract
from core.scheduling.search.packed import BYTE_GRID, GROUP, STEPS, WORD_GRID, Packed

_NEVER = np.iinfo(np.int64).max
_ALL = np.uint64(np.iinfo(np.uint64).max)


class Steps(NamedTuple):
    """From `times[k]` to `times[k + 1]`, `free[k]` is free. A row's last time is at `ends`."""

    times: Ints
    free: Ints
    ends: Ints


class Profile(NamedTuple):
    """Room for each kind of profile. Only the kind that the project uses has any cells."""

    bytes: NDArray[np.uint8]
    words: NDArray[np.uint16]
    steps: Steps
    dirty: Ints  # one number: the grid is untouched from this tick on


def empty_profile(packed: Packed) -> Profile:
    def cells(kind: int, dtype: Any) -> Any:
        return np.zeros(packed.row[-1] if packed.profile == kind else 0, dtype)

    ends = np.zeros(len(packed.capacities), np.int64)
    steps = Steps(cells(STEPS, np.int64), cells(STEPS, np.int64), ends)
    width = packed.row[1] if packed.profile != STEPS else 0
    dirty = np.array([width], np.int64)
    return Profile(cells(BYTE_GRID, np.uint8), cells(WORD_GRID, np.uint16), steps, dirty)


@inlined
def clear_grid(packed: Packed, cells: Any, ticks: int) -> None:
    for resource in range(len(packed.capacities) - (GROUP - 1)):
        row, capacity = cells[packed.row[resource] :], packed.capacities[resource]
        for time in range(ticks):
            row[time] = capacity


@inlined
def place_on_grid(packed: Packed, cells: Any, task: int, time: int) -> int:
    """Book the task at the first start from `time` on at which it fits, and return that start."""
    first, last = signed(packed.use_range[task]), signed(packed.use_range[task + 1])
    if first == last:
        return time
    while True:
        free = _ALL
        for group in range(first, last, GROUP):
            for lane in range(GROUP):
                use = np.uint64(group + lane)
                row = packed.row[packed.use_resource[use]]
                free &= at_least(cells, row + time, packed.use_amount[use])
        fits = free
        for step in range(6):
            fits &= fits >> packed.run_shifts[task, step]
        if fits:
            break
        time += LANES - signed(leading_zeros(~free))  # a run at the window's end may go on
    wait = trailing_zeros(fits)
    held = _ALL >> np.uint64(LANES - packed.durations[task]) << wait
    for group in range(first, last, GROUP):
        for lane in range(GROUP):
            use = np.uint64(group + lane)
            row = packed.row[packed.use_resource[use]]
            subtract(cells, row + time, packed.use_amount[use], held)
    return time + signed(wait)


@inlined
def clear_steps(packed: Packed, steps: Steps) -> None:
    for resource in range(len(packed.capacities)):
        first = packed.row[resource]
        steps.times[first], steps.free[first] = 0, packed.capacities[resource]
        steps.times[first + 1] = _NEVER
        steps.ends[resource] = first + 1


@inlined
def place_on_steps(packed: Packed, steps: Steps, task: int, time: int) -> int:
    """Book the task at the first start from `time` on at which it fits, and return that start."""
    first, last = signed(packed.use_range[task]), signed(packed.use_range[task + 1])
    duration, use, agreed = packed.durations[task], first, 0
    while agreed < last - first:  # ask the resources in turn until all accept the same start
        resource, amount = packed.use_resource[use], packed.use_amount[use]
        step = _step_at(steps, signed(packed.row[resource]), steps.ends[resource], time)
        agreed += 1
        while steps.times[np.uint64(step)] < time + duration:
            if steps.free[np.uint64(step)] < amount:
                time, agreed = steps.times[np.uint64(step + 1)], 1
            step += 1
        use = use + 1 if use + 1 < last else first
    for use in range(first, last):
        resource = packed.use_resource[use]
        step = _step_at(steps, signed(packed.row[resource]), steps.ends[resource], time)
        step = _split(steps, resource, step, time)
        while steps.times[np.uint64(step)] < time + duration:
            if steps.times[np.uint64(step + 1)] > time + duration:
                _split(steps, resource, step, time + duration)
            steps.free[np.uint64(step)] -= packed.use_amount[use]
            step += 1
    return time


@inlined
def _step_at(steps: Steps, first: int, end: int, time: int) -> int:
    """Find the step that holds this moment, by bisection."""
    length = end - first
    while length > 1:
        half = length >> 1
        first += half * (steps.times[np.uint64(first + half)] <= time)
        length -= half
    return first


@inner
def _split(steps: Steps, resource: int, step: int, time: int) -> int:
    """Let a step begin at this moment, which lies in the given step, and return it."""
    if steps.times[step] == time:
        return step
    for later in range(steps.ends[resource], step - 1, -1):
        steps.times[np.uint64(later + 1)] = steps.times[np.uint64(later)]
        steps.free[np.uint64(later + 1)] = steps.free[np.uint64(later)]
    steps.times[step + 1] = time
    steps.ends[resource] += 1
    return step + 1
