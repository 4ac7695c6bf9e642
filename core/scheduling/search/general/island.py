"""One thread's share of the search: it breeds task orders with their modes and crews.

Where time has no fixed points, schedules of both directions are members, as in the plain search.
Elsewhere a backward pass only suggests the next order, and all members run forward.
"""

from typing import NamedTuple

import numpy as np

from core.compiled import inlined, inner, kernel, signed
from core.scheduling.calendars import Ints
from core.scheduling.search.decode import Bench, turn
from core.scheduling.search.general.decode import BROKEN, decode
from core.scheduling.search.general.desk import (
    LOOSE,
    MODE_MASK,
    TASTE_SHIFT,
    Desk,
    Sheet,
    empty_desk,
    empty_sheet,
)
from core.scheduling.search.general.rosters import TASTE_BITS
from core.scheduling.search.general.tables import FINISH, START, Tables
from core.scheduling.search.island import CACHE_LINE, parent, window
from core.scheduling.search.packed import FORWARD, Packed
from core.scheduling.search.population import VACANT, Population, Prints, empty_population, offer
from core.scheduling.search.variation import Dice, below, cross, random_order, shift_tasks

_MAX_MOVES = 2
_HOPELESS = 0.03  # a child that costs this share more than its father is dropped at once
_RETHINK = 32  # of 256 tasks try their other modes in each later pass


class Island(NamedTuple):
    population: Population
    desk: Desk
    dice: Dice
    mark: Prints
    near: Ints
    best: Ints  # the least cost so far, and the direction of `best_sheet`
    best_sheet: Sheet
    span: int


def new_island(tables: Tables, size: int, span: int, rng: np.random.Generator) -> Island:
    population = empty_population(size, len(tables.pinned), genes=len(tables.pinned))
    return Island(
        population=population,
        desk=empty_desk(tables),
        dice=rng.integers(1 << 63, size=CACHE_LINE, dtype=np.uint64),
        mark=np.zeros(population.prints.shape[2], np.uint8),
        near=np.zeros(size + 1, np.int64),
        best=np.full(CACHE_LINE, VACANT),
        best_sheet=empty_sheet(tables),
        span=span,
    )


@inner
def sort_by(packed: Packed, bench: Bench, direction: int, times: Ints, rising: bool) -> None:
    """Sort the order by these times, as far as the links allow.

    Falling, it becomes an order for the other direction.
    """
    order, keys, count = bench.order, bench.finishes, len(bench.order)
    first = times[0]
    for time in times:
        first = min(first, time)
    for task in order:
        key = times[task] - first
        for link in range(
            packed.link_range[direction, task], packed.link_range[direction, task + 1]
        ):
            key = max(key, keys[packed.link_task[link]])
        keys[task] = key
    latest = 0
    for task in range(count):
        latest = max(latest, keys[task])
    turn(bench, latest)
    for position in range(count // 2 if rising else 0):
        order[position], order[count - 1 - position] = order[count - 1 - position], order[position]


@kernel
def improve(
    tables: Tables, island: Island, direction: int, hopeless: int, radius: int, passes: int
) -> int:
    """Decode the genome in hand back and forth while it gains. Return the count of schedules."""
    desk, previous, origin, scale = island.desk, VACANT, 0, np.float32(255 / island.span)
    times, both = desk.sheet.times, tables.symmetric
    for built in range(1, passes + 1):
        rethink = 0 if built == 1 else _RETHINK
        cost = decode(tables, desk, direction, origin, rethink, island.dice)
        if both or direction == FORWARD:
            if cost > hopeless:
                return built
            if cost < island.best[0]:
                _keep(island, cost, direction)
            sort_by(
                tables.packed, desk.bench, direction, times[FINISH if both else START], not both
            )
            for task in range(len(desk.places)):
                island.mark[task] = min(np.float32(255), np.float32(times[FINISH, task]) * scale)
            offer(island.population, direction, cost, desk.genome, island.mark, radius, island.near)
            if cost >= previous or tables.weights[2]:
                return built
            previous = cost
        if not both:
            origin = 0
            for task in range(len(desk.places) if direction == FORWARD else 0):
                origin = min(origin, -times[FINISH, task])
            sort_by(tables.packed, desk.bench, direction, times[FINISH], False)
        direction = 1 - direction
    return passes


@inlined
def _keep(island: Island, cost: int, direction: int) -> None:
    sheet, kept = island.desk.sheet, island.best_sheet
    island.best[0], island.best[1] = cost, direction
    for task in range(len(sheet.ways)):
        kept.times[START, task], kept.times[FINISH, task] = (
            sheet.times[START, task],
            sheet.times[FINISH, task],
        )
        kept.ways[task] = sheet.ways[task]
        for place in range(sheet.crews.shape[1]):
            kept.crews[task, place] = sheet.crews[task, place]


@kernel
def breed(
    tables: Tables,
    island: Island,
    mates: Population,
    schedules: int,
    radius: int,
    bound: int,
    at_random: bool,
) -> int:
    """Build schedules, from a member and a mate each or at random, until one meets the bound."""
    population, desk, dice, built = island.population, island.desk, island.dice, 0
    bench, count = desk.bench, len(desk.places)
    while built < schedules and island.best[0] > bound:
        side = below(dice, 2) if tables.symmetric else FORWARD
        direction = 1 - side if tables.symmetric else FORWARD
        father, mother = parent(population, side, dice), parent(mates, side, dice)
        his, hers = population.orders[side, father], mates.orders[side, mother]
        first, last = window(dice, count)
        cross(bench, his[:count], hers[:count], first, last)
        for task in range(count):
            desk.genes[task] = hers[count + task] if bench.spare[task] else his[count + task]
        cost, hopeless = population.makespans[side, father], VACANT
        if at_random:
            random_order(tables.packed, bench, direction, island.span, dice)
            random_order(tables.packed, bench, 1 - direction, island.span, dice)
            _mutate(tables, desk, below(dice, count), dice)
        else:
            moves = below(dice, _MAX_MOVES + 1) + (mother == father)
            shift_tasks(tables.packed, bench, direction, moves, dice)
            _mutate(tables, desk, below(dice, 2), dice)
            if cost < BROKEN:
                hopeless = cost + int(cost * _HOPELESS + 0.5)
        built += improve(tables, island, direction, hopeless, radius, max(3, schedules - built))
    return built


@inlined
def _mutate(tables: Tables, desk: Desk, changes: int, dice: Dice) -> None:
    """Give some tasks another mode, a taste for one other worker, or leave to start early."""
    for _ in range(changes):
        task = below(dice, len(desk.places))
        gene, modes = signed(desk.genes[task]), tables.first_way[task + 1] - tables.first_way[task]
        mode = below(dice, modes) if modes > 1 else gene & MODE_MASK
        taste = gene >> TASTE_SHIFT & below(dice, 1 << TASTE_BITS)
        taste |= below(dice, 2) << below(dice, TASTE_BITS)
        desk.genes[task] = mode | LOOSE * below(dice, 2) | taste << TASTE_SHIFT
