"""One thread's share of the search: it breeds task orders and improves each back and forth."""

from typing import NamedTuple

import numpy as np

from core.compiled import inlined, inner, kernel
from core.scheduling.calendars import Ints
from core.scheduling.search.decode import Bench, decode, empty_bench, turn
from core.scheduling.search.packed import Indices, Packed
from core.scheduling.search.population import VACANT, Population, Prints, empty_population, offer
from core.scheduling.search.variation import Dice, below, cross, random_order, shift_tasks

_WINDOW_PERCENT = (10, 50)  # how much of a child's order comes from its mother
_MAX_MOVES = 4
_HOPELESS = 0.02  # a child that is longer than its father by this share is dropped at once
CACHE_LINE = 16  # cells, so that two islands never write to one line


class Island(NamedTuple):
    population: Population
    bench: Bench
    dice: Dice
    mark: Prints
    near: Ints
    best: Ints  # the shortest makespan so far, and the direction in which to decode `best_order`
    best_order: Indices
    span: int  # the makespan that fills a print's range


def new_island(packed: Packed, size: int, span: int, rng: np.random.Generator) -> Island:
    tasks = len(packed.durations)
    population = empty_population(size, tasks)
    return Island(
        population=population,
        bench=empty_bench(packed),
        dice=rng.integers(1 << 63, size=CACHE_LINE, dtype=np.uint64),
        mark=np.zeros(population.prints.shape[2], np.uint8),
        near=np.zeros(size + 1, np.int64),
        best=np.full(CACHE_LINE, VACANT),
        best_order=np.zeros(tasks, np.uint32),
        span=span,
    )


@kernel
def improve(
    packed: Packed, island: Island, direction: int, hopeless: int, radius: int, passes: int
) -> int:
    """Decode the order in hand back and forth while it gains. Return the count of schedules.

    Each schedule is offered to the population. Two passes give it one of each direction.
    """
    bench, previous, scale = island.bench, VACANT, np.float32(255 / island.span)
    for built in range(1, passes + 1):
        makespan = decode(packed, bench, direction)
        if makespan > hopeless:
            return built
        turn(bench, makespan)
        for task in range(len(bench.order)):
            island.mark[task] = min(np.float32(255), np.float32(bench.finishes[task]) * scale)
        offer(island.population, direction, makespan, bench.order, island.mark, radius, island.near)
        direction = 1 - direction
        if makespan < island.best[0]:
            island.best[0], island.best[1] = makespan, direction
            for position in range(len(bench.order)):
                island.best_order[position] = bench.order[position]
        if makespan >= previous:
            return built
        previous = makespan
    return passes


@kernel
def welcome(
    hosts: Population, visitors: Population, members: Ints, radius: int, near: Ints
) -> None:
    """Offer these members of one population to another."""
    for side in range(2):
        for member in members:
            makespan = visitors.makespans[side, member]
            order, mark = visitors.orders[side, member], visitors.prints[side, member]
            if makespan != VACANT:
                offer(hosts, side, makespan, order, mark, radius, near)


@kernel
def breed(
    packed: Packed,
    island: Island,
    mates: Population,
    schedules: int,
    radius: int,
    bound: int,
    at_random: bool,
) -> int:
    """Build schedules, from a member and a mate each or at random, until one meets the bound."""
    population, bench, dice, built = island.population, island.bench, island.dice, 0
    while built < schedules and island.best[0] > bound:
        side = below(dice, 2)
        father, mother = parent(population, side, dice), parent(mates, side, dice)
        first, last = window(dice, len(bench.order))
        cross(bench, population.orders[side, father], mates.orders[side, mother], first, last)
        if at_random:
            random_order(packed, bench, 1 - side, island.span, dice)
            direction, hopeless = side, VACANT
        else:
            direction, makespan = 1 - side, population.makespans[side, father]
            hopeless = makespan + int(makespan * _HOPELESS + 0.5)
            moves = below(dice, _MAX_MOVES + 1) + (mother == father)
            shift_tasks(packed, bench, direction, moves, dice)
        built += improve(packed, island, direction, hopeless, radius, schedules - built)
    return built


@inlined
def parent(population: Population, side: int, dice: Dice) -> int:
    makespans = population.makespans[side]
    member = below(dice, len(makespans))
    while makespans[member] == VACANT:
        member = member + 1 if member + 1 < len(makespans) else 0
    return member


@inner
def window(dice: Dice, count: int) -> tuple[int, int]:
    """Draw a run of places. It may hang over either end, so that all places are drawn as often."""
    least, most = _WINDOW_PERCENT
    length = max(1, count * (least + below(dice, most - least + 1)) // 100)
    first = below(dice, count + length) - length
    return max(0, first), max(1, min(count, first + length))
