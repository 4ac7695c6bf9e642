"""What keeps a ready task from starting now, judged by planned durations alone."""

from typing import Any

import numpy as np

from core.compiled import inlined, inner, signed
from core.scheduling.calendars import FAR
from core.scheduling.execution.events import (
    amount_held,
    first_worker,
)
from core.scheduling.execution.floor import (
    CALENDAR,
    DURATION,
    NONE,
    TASK,
    Floor,
)
from core.scheduling.execution.state import (
    BACK,
    EVENTS,
    FREE,
    GATE,
    LOST,
    NOW,
    RUNNING,
    RUNNING_COUNT,
    SERVED,
    STEP,
    WAKE,
    WAY,
    State,
)
from core.scheduling.search.general.pauses import after, fit
from core.scheduling.search.general.rosters import choose, first_gap
from core.scheduling.search.general.stocks import overdrawn
from core.scheduling.search.general.tables import FINISH, START

# Why a task cannot start, besides the number of a supply or balance that it lacks.
FITS, LINKS, BREAK, CREW = NONE, -2, -3, -4


@inner
def _lead_gate(floor: Floor, state: State, task: int, way: int) -> int:
    """Return the first start by links that look ahead: by their other end, once that is known."""
    tasks, (bounds, leads), breaks = state.tasks, floor.leads, floor.breaks
    start, finish = 0, floor.floors[FINISH, task]
    for k in range(bounds[task], bounds[task + 1]):
        known = tasks[leads[k, 1], leads[k, 0]]
        if known != NONE and leads[k, 2] == FINISH:
            finish = max(finish, after(breaks, leads[k, 4], 0, known, leads[k, 3]))
        elif known != NONE:
            start = max(start, after(breaks, leads[k, 4], 0, known, leads[k, 3]))
        elif leads[k, 5] == NONE:
            start = max(start, leads[k, 7])
        else:
            start = max(
                start, after(breaks, leads[k, 4], 0, tasks[leads[k, 6], leads[k, 5]], leads[k, 7])
            )
    if finish:
        first, _ = fit(breaks, floor.ways[way, CALENDAR], 0, 0, finish, floor.ways[way, DURATION])
        start = max(start, first)
    return start


@inner
def _lasts(floor: Floor, state: State, resource: int, amount: int, finish: int) -> bool:
    """Say whether an amount fits each planned step of capacity before this finish."""
    tasks, steps, step = state.tasks, floor.steps.cells, state.supplies[STEP, resource]
    for later in range(step + 1, floor.steps.bounds[resource + 1]):
        if steps[later, 0] >= finish:
            break
        free = steps[later, 1]
        for slot in range(state.clock[RUNNING_COUNT]):
            task = tasks[RUNNING, slot]
            way = floor.ways[tasks[WAY, task]]
            work = way[DURATION] + tasks[LOST, task]
            if after(floor.breaks, way[CALENDAR], 0, tasks[START, task], work) > steps[later, 0]:
                free -= amount_held(floor, state, task, resource)
        if free < amount:
            return False
    return True


@inner
def _staffed(floor: Floor, state: State, way: int, finish: int, kept: bool) -> bool:
    """Choose a crew that is idle now and there until the finish: the planned one, if it is."""
    staff, roster, now, task = floor.staff, state.roster, state.clock[NOW], floor.ways[way, TASK]
    crew, idle, (bounds, there) = staff.way_crew[way], 0, staff.present
    first = staff.candidates.bounds[crew]
    for k in range(staff.candidates.bounds[crew + 1] - first):
        worker, wanted = staff.candidates.cells[first + k, 0], not kept
        for place in range(staff.kept.shape[1] if kept else 0):
            wanted |= staff.kept[task, place] == worker
        roster.soonest[k], roster.cost[k] = FAR, staff.prices[worker]
        supply = first_worker(floor) + worker
        if wanted and state.supplies[FREE, supply] > 0:
            row = staff.present_row[0, floor.ways[way, CALENDAR], worker]
            gap = first_gap(
                there, bounds[row], bounds[row + 1], now, finish, floor.ways[way, DURATION]
            )
            roster.soonest[k] = there[gap, 0]
            idle += there[gap, 0] <= now
            if there[gap, 0] > now:
                state.clock[WAKE] = min(state.clock[WAKE], there[gap, 0])
        elif wanted and state.supplies[BACK, supply] != NONE:
            state.clock[WAKE] = min(state.clock[WAKE], state.supplies[BACK, supply])
    return idle >= staff.sizes[crew] and choose(staff, roster, crew, task, now, 0)


@inlined
def obstacle(floor: Floor, state: State, task: Any, way: Any, reserved: bool) -> int:
    """Say what keeps a ready task from starting now in this way, and wake up when that may end."""
    clock, free, now, (bounds, uses) = (
        state.clock,
        state.supplies[FREE],
        state.clock[NOW],
        floor.uses,
    )
    gate = state.tasks[GATE, task]
    if len(floor.leads.cells) or floor.floors[FINISH, task]:
        gate = max(gate, _lead_gate(floor, state, signed(task), signed(way)))
    if gate > now:
        clock[WAKE] = min(clock[WAKE], gate)
        return LINKS
    for k in range(bounds[way], bounds[way + np.uint64(1)]):
        resource: int = uses[np.uint64(k), 0]
        if free[np.uint64(resource)] < uses[np.uint64(k), 1]:
            if len(floor.changing) and state.supplies[BACK, resource] != NONE:
                clock[WAKE] = min(clock[WAKE], state.supplies[BACK, resource])
            return resource
    if floor.simple:
        return FITS
    duration = floor.ways[way, DURATION]
    start, finish = fit(floor.breaks, floor.ways[way, CALENDAR], 0, now, 0, duration)
    if start > now:
        clock[WAKE] = min(clock[WAKE], start)
        return BREAK
    for k in range(bounds[way], bounds[way + np.uint64(1)] if len(floor.changing) else 0):
        if not _lasts(floor, state, uses[k, 0], uses[k, 1], finish):
            return signed(uses[k, 0])
    for balance in range(0 if reserved else len(floor.balances)):
        level = free[len(floor.outages) + balance]
        if abs(level + floor.tips[way, balance]) > max(floor.balances[balance], abs(level)):
            return len(floor.outages) + balance
    crew, calendar, refused = floor.staff.way_crew[way], floor.ways[way, CALENDAR], state.refused
    if duration and crew >= 0:
        same = refused[crew, 0] == clock[EVENTS] and refused[crew, 1] == calendar
        if same and refused[crew, 2] <= duration:
            return CREW
        if not _staffed(floor, state, signed(way), finish, reserved):
            if not reserved:
                refused[crew, 0], refused[crew, 1], refused[crew, 2] = (
                    clock[EVENTS],
                    calendar,
                    duration,
                )
            return CREW
    return FITS


@inlined
def turn_of(floor: Floor, state: State, task: Any) -> int:
    """Return a supply on which a reserved task goes before this one, or else FITS."""
    bounds, queues = floor.queues
    for k in range(bounds[task], bounds[task + np.uint64(1)]):
        supply: int = queues[np.uint64(k), 0]
        if state.supplies[SERVED, np.uint64(supply)] < state.tickets[np.uint64(k)]:
            return supply
    return FITS


@inlined
def affordable(floor: Floor, state: State, task: int, way: int) -> bool:
    return not overdrawn(floor.spends, state.stock, state.tasks[WAY, task], way)


@inner
def obstacle_to(floor: Floor, state: State, task: int, way: int) -> int:
    """The same, for code that asks seldom."""
    return obstacle(floor, state, np.uint64(task), np.uint64(way), False)
