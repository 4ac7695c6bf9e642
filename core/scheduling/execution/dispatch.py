"""Starting tasks by a list: at each event, every ready task that fits starts, in the list's order.

A reserved task goes first on its resources, in its planned mode and with its planned crew: those
after it wait even if it is not ready. With all tasks reserved, the order is fixed.
"""

from typing import Any

import numpy as np

from core.compiled import inlined, inner, kernel
from core.scheduling.calendars import FAR, Ints
from core.scheduling.execution.events import (
    advance,
    change_supplies,
    first_worker,
    happen,
    hold,
    make_ready,
    presence,
    set_due,
    settle,
    spell,
)
from core.scheduling.execution.floor import (
    CALENDAR,
    DURATION,
    FREELY,
    NEVER,
    NONE,
    SWAP,
    TASK,
    Floor,
)
from core.scheduling.execution.obstacles import (
    BREAK,
    CREW,
    FITS,
    affordable,
    obstacle,
    obstacle_to,
    turn_of,
)
from core.scheduling.execution.state import (
    BACK,
    BROKEN,
    CAUSE,
    FAILS,
    FREE,
    FREED_BY,
    IDLE,
    LAST_SERVED,
    LEFT,
    MISSING,
    NEED,
    NOW,
    ORDER,
    PLACE,
    READY,
    READY_COUNT,
    RESERVED,
    RESUME,
    RUNNING,
    RUNNING_COUNT,
    SEED,
    SERVED,
    SHORT,
    SPELLS,
    STOP,
    WATCH,
    WAY,
    WORK,
    State,
)
from core.scheduling.search.general.stocks import switch
from core.scheduling.search.general.tables import FINISH, START

BY_LIST, WAIT = -1, -2  # a first move, besides a way to start
_MANY = 12  # ready tasks, from which it pays to remember what each lacks


@kernel
def unveil(floor: Floor, state: State, durations: Ints, seed: int) -> None:
    """Fill the hidden cells from a scenario. Work under way must be longer than it has been.

    With the seed NONE, nothing that works now will fail.
    """
    tasks, supplies = state.tasks, state.supplies
    for slot in range(state.clock[RUNNING_COUNT]):
        task = tasks[RUNNING, slot]
        if tasks[RESUME, task] != NONE:
            tasks[WORK, task] = durations[tasks[WAY, task]]
            set_due(floor, state, task)
    state.clock[SEED] = seed
    for supply in floor.changing:
        supplies[FAILS, supply], every = FAR, floor.outages[supply, 0]
        if every and seed != NONE and supplies[BACK, supply] == NONE:
            wait = spell(seed, supply, supplies[SPELLS, supply], every)
            supplies[FAILS, supply] = max(state.clock[NOW], floor.status) + wait
    change_supplies(floor, state)


@inlined
def take_list(floor: Floor, state: State, listed: Ints) -> None:
    """Queue the tasks that have not started, in the list's order."""
    tasks, served, (bounds, queues) = state.tasks, state.supplies[SERVED], floor.queues
    state.clock[READY_COUNT] = 0
    for supply in range(len(served)):
        served[supply] = 0
    for place in range(listed.shape[1]):
        task = np.uint64(listed[ORDER, place])
        if tasks[START, task] == NONE:
            tasks[PLACE, task], tasks[WATCH, task], tasks[NEED, task] = place, 0, NONE
            if tasks[MISSING, task] == 0:
                make_ready(state, listed[ORDER, place])
            for k in range(bounds[task], bounds[task + np.uint64(1)]):
                queue = np.uint64(queues[np.uint64(k), 0])
                state.tickets[np.uint64(k)] = served[queue]
                served[queue] += listed[RESERVED, task]
    for supply in range(len(served)):
        served[supply] = 0


@inner
def _take_the_rest(floor: Floor, state: State, task: int, way: int, chosen: bool) -> None:
    """Switch the task to this way, tip the balances, and name the chosen or the planned crew."""
    tasks, staff, crew = state.tasks, floor.staff, floor.staff.way_crew[way]
    switch(floor.spends, state.stock, tasks[WAY], task, way)
    for balance in range(len(floor.balances)):
        state.supplies[FREE, len(floor.outages) + balance] += floor.tips[way, balance]
    if crew >= 0 and floor.ways[way, DURATION]:
        for place in range(staff.sizes[crew]):
            worker = state.roster.chosen[place] if chosen else staff.kept[task, place]
            state.crews[task, place] = worker
            freer = state.supplies[FREED_BY, first_worker(floor) + worker]
            cause = tasks[CAUSE, task]
            if (
                tasks[SHORT, task] == CREW
                and freer != NONE
                and (cause == NONE or tasks[FINISH, freer] > tasks[FINISH, cause])
            ):
                tasks[CAUSE, task] = freer
        rows = staff.present_row[0, floor.ways[way, CALENDAR]]
        back, leaves = presence(staff.present, rows, state.crews[task], state.clock[NOW])
        tasks[STOP, task] = leaves if back == state.clock[NOW] else state.clock[NOW]


@inlined
def begin(floor: Floor, state: State, listed: Ints, way: int, work: int, chosen: bool) -> None:
    """Start a task, for which `obstacle` has just `chosen` a crew."""
    tasks, clock, supplies, own = state.tasks, state.clock, state.supplies, floor.ways[way, TASK]
    task, ready, kept = np.uint64(own), state.tasks[READY], 0
    for slot in range(clock[READY_COUNT]):
        ready[np.uint64(kept)] = ready[slot]
        kept += ready[slot] != tasks[PLACE, task]
    clock[READY_COUNT], tasks[STOP, task] = kept, FAR
    if not floor.simple:
        _take_the_rest(floor, state, own, way, chosen)
    short, count = tasks[SHORT, task], supplies.shape[1]
    if short >= count:  # it waited for its turn, and so for what the task before it waited for
        before = supplies[LAST_SERVED, short - count]
        tasks[CAUSE, task] = tasks[CAUSE, before if before != NONE else own]
    elif short >= 0 and supplies[FREED_BY, short] != NONE:
        tasks[CAUSE, task] = supplies[FREED_BY, short]
    if listed[RESERVED, task]:
        for k in range(floor.queues.bounds[task], floor.queues.bounds[task + np.uint64(1)]):
            supplies[SERVED, np.uint64(floor.queues.cells[np.uint64(k), 0])] += 1
            supplies[LAST_SERVED, np.uint64(floor.queues.cells[np.uint64(k), 0])] = own
    tasks[WORK, task], tasks[RESUME, task] = work, clock[NOW] if work else NONE
    happen(floor, state, own, START)
    set_due(floor, state, own)
    if work:
        hold(floor, state, own, 1)
    if work or not settle(floor, state, own):
        tasks[RUNNING, np.uint64(clock[RUNNING_COUNT])] = own
        clock[RUNNING_COUNT] += 1


@inner
def _other_way(floor: Floor, state: State, task: int) -> int:
    """Find a way that can start now and is no slower than the planned one."""
    for way in range(floor.first_way[task], floor.first_way[task + 1]):
        if way == floor.planned[task] or floor.ways[way, SWAP] != FREELY:
            continue
        if affordable(floor, state, task, way) and obstacle_to(floor, state, task, way) == FITS:
            return way
    return NONE


@inlined
def _watch(floor: Floor, state: State, task: Any, short: int, alone: bool) -> None:
    """Note what must rise before the task is worth another look.

    That needs its planned way to be its only one, and no outage for whose end it would wake up.
    """
    tasks, count, way = state.tasks, state.supplies.shape[1], floor.planned[task]
    if short >= count:
        tasks[WATCH, task] = tasks.size + SERVED * count + short - count
        for k in range(floor.queues.bounds[task], floor.queues.bounds[task + np.uint64(1)]):
            if floor.queues.cells[k, 0] == short - count:
                tasks[NEED, task] = state.tickets[k]
    elif alone and not len(floor.changing):
        if short == CREW:
            tasks[WATCH, task] = tasks.size + state.supplies.size + IDLE
            tasks[NEED, task] = floor.staff.sizes[floor.staff.way_crew[way]]
        for k in range(floor.uses.bounds[way], floor.uses.bounds[way + 1]):
            if floor.uses.cells[k, 0] == short:
                tasks[WATCH, task] = tasks.size + FREE * count + short
                tasks[NEED, task] = floor.uses.cells[k, 1]


@inlined
def _next(floor: Floor, state: State, listed: Ints, slot: int) -> tuple[int, int]:
    """Return the way of the first ready task from this slot on that may start, and its slot."""
    tasks = state.tasks
    for here in range(slot, state.clock[READY_COUNT]):
        own = listed[ORDER, np.uint64(tasks[READY, np.uint64(here)])]
        task = np.uint64(own)
        if state.cells[np.uint64(tasks[WATCH, task])] < tasks[NEED, task]:
            continue
        way, reserved = floor.planned[task], listed[RESERVED, task] > 0
        alone = reserved or floor.first_way[task + np.uint64(1)] == floor.first_way[task] + 1
        short = turn_of(floor, state, task)
        if short != FITS:
            short += state.supplies.shape[1]
        else:
            short = obstacle(floor, state, task, np.uint64(way), reserved)
            if short == FITS:
                return way, here
            way = NONE if alone else _other_way(floor, state, own)
            if way != NONE:
                return way, here
        tasks[SHORT, task] = tasks[SHORT, task] if short == BREAK else short
        if state.clock[READY_COUNT] > _MANY:
            _watch(floor, state, task, short, alone)
    return NONE, 0


@kernel
def play(floor: Floor, state: State, listed: Ints, durations: Ints, first: int, once: bool) -> int:
    """Make a first move, and then follow the list to the end. Or move `once`, and return that move.

    If nothing could ever start again, the list's next task starts against the rules.
    """
    clock, slot, anew = state.clock, 0, len(floor.balances) + len(floor.leads.cells) > 0
    unsorted = True
    while clock[LEFT]:
        if unsorted:
            take_list(floor, state, listed)
        way, chosen, unsorted = NONE, True, first >= 0  # a first move may be out of turn
        if first != WAIT:
            way, slot = _next(floor, state, listed, slot)
        for each in range(len(floor.ways) if first == WAIT else 0):  # learn when to look again
            task = floor.ways[each, TASK]
            if state.tasks[MISSING, task] == 0 and state.tasks[START, task] == NONE:
                obstacle_to(floor, state, task, each)
        if first >= 0 and first != way:
            way, chosen = first, obstacle_to(floor, state, floor.ways[first, TASK], first) == FITS
        first, slot = BY_LIST, 0 if unsorted else slot
        if way == NONE:
            for balance in range(len(floor.balances)):
                level = state.supplies[FREE, len(floor.outages) + balance]
                clock[BROKEN] += abs(level) > floor.balances[balance]
            if not advance(floor, state):
                for task in listed[ORDER, ::-1]:
                    way = floor.planned[task] if state.tasks[START, task] == NONE else way
                clock[BROKEN], chosen = clock[BROKEN] + 1, False
        if way != NONE:
            others = clock[READY_COUNT] - 1
            begin(floor, state, listed, way, durations[np.uint64(way)], chosen)
            slot = slot if clock[READY_COUNT] == others and not anew else 0
        if once:
            return WAIT if way == NONE else way
    return WAIT


@kernel
def survey(floor: Floor, state: State, listed: Ints, rows: Ints) -> int:
    """Write a row for each way open to a ready task: the way, its obstacle, and any turn that it
    awaits. Return their count.
    """
    take_list(floor, state, listed)
    count = 0
    for slot in range(state.clock[READY_COUNT]):
        task = listed[ORDER, state.tasks[READY, slot]]
        for way in range(floor.first_way[task], floor.first_way[task + 1]):
            if floor.ways[way, SWAP] != NEVER and affordable(floor, state, task, way):
                rows[count, 0], rows[count, 1] = way, obstacle_to(floor, state, task, way)
                rows[count, 2] = turn_of(floor, state, np.uint64(task))
                count += 1
    return count
