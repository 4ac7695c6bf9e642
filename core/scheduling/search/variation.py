"""Ways to make a new task order from old ones. Each keeps every task after what it waits for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.compiled import inlined, inner, signed
from core.scheduling.search.decode import Bench, ready_time, turn
from core.scheduling.search.packed import Indices, Packed

Dice = NDArray[np.uint64]
STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def below(dice: Dice, limit: int) -> int:
    """Draw a whole number under a limit of at most 2**32 (SplitMix64; Steele et al. 2014)."""
    dice[0] += STRIDE
    return signed(scrambled(dice[0]) * np.uint64(limit) >> np.uint64(32))


@inlined
def scrambled(count: Any) -> Any:
    """Return 32 random bits for a place in the stream."""
    bits = (count ^ count >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits >> np.uint64(32)


@inner
def random_order(packed: Packed, bench: Bench, direction: int, span: int, dice: Dice) -> None:
    """Turn `bench.order` into one for the other direction: longest random tail first.

    Tasks that wait for nothing get a random head start, which reorders whole subprojects.
    """
    spread, latest = below(dice, 16), 0
    for task in bench.order:
        time = ready_time(packed, direction, bench.finishes, task)
        if time == 0:
            time = span * below(dice, 64) * spread // 128
        bench.finishes[task] = time + packed.durations[task] * below(dice, 17) + 1
        latest = max(latest, bench.finishes[task])
    turn(bench, latest)


@inner
def cross(bench: Bench, father: Indices, mother: Indices, first: int, last: int) -> None:
    """Take the father's order, but put the tasks from first to last in the mother's order."""
    child, inside = bench.order, bench.spare
    for position in range(len(father)):
        child[position] = father[position]
        inside[father[position]] = first <= position < last
    filled = np.uint64(first)
    for task in mother:
        if filled == last:
            break
        child[filled] = task
        filled += np.uint64(inside[task])


@inner
def shift_tasks(packed: Packed, bench: Bench, direction: int, moves: int, dice: Dice) -> None:
    """Move some tasks, each to a random place between its predecessors and its successors."""
    order, place, count = bench.order, bench.spare, len(bench.order)
    waits, blocks = packed.link_range[direction], packed.link_range[1 - direction]
    for position in range(count):
        place[order[position]] = position
    for _ in range(moves):
        position = below(dice, count)
        task, low, high = order[position], 0, count - 1
        for link in range(waits[task], waits[task + 1]):
            if packed.link_task[link] < count:
                low = max(low, place[packed.link_task[link]] + 1)
        for link in range(blocks[task], blocks[task + 1]):
            if packed.link_task[link] < count:
                high = min(high, place[packed.link_task[link]] - 1)
        target = low + below(dice, high - low + 1)
        step = 1 if target > position else -1
        for hole in range(position, target, step):
            other = order[np.uint64(hole + step)]
            order[np.uint64(hole)], place[other] = other, hole
        order[target], place[task] = task, target
