"""What happens by itself: work ends, crews leave, capacities change and resources fail.

Work that loses a resource or a worker stands still, and keeps the rest of what it holds.
"""

import math
from typing import Any

import numpy as np

from core.compiled import inlined, inner, kernel
from core.scheduling.calendars import FAR, Ints
from core.scheduling.execution.floor import CALENDAR, NONE, Floor
from core.scheduling.execution.state import (
    BACK,
    CAUSE,
    CHANGE,
    DUE,
    EVENTS,
    FAILS,
    FREE,
    FREED_BY,
    GATE,
    HELD,
    IDLE,
    LAST,
    LEFT,
    LOST,
    MISSING,
    NOW,
    PLACE,
    READY,
    READY_COUNT,
    RESUME,
    RUNNING,
    RUNNING_COUNT,
    SEED,
    SPELLS,
    STEP,
    STOP,
    WAKE,
    WAY,
    WORK,
    State,
)
from core.scheduling.search.general.pauses import after, work_between
from core.scheduling.search.general.rosters import first_gap
from core.scheduling.search.general.tables import FINISH, START, Rows
from core.scheduling.search.variation import STRIDE, scrambled


@kernel
def spell(seed: int, supply: int, count: int, mean: int) -> int:
    """Return the length of a supply's so-manieth time up or down. It depends on no decision."""
    bits = scrambled((np.uint64(seed) + np.uint64((supply << 32) + count)) * STRIDE)
    return 1 + int(-mean * math.log((bits + 0.5) / 2.0**32))


@inlined
def first_worker(floor: Floor) -> int:
    return len(floor.outages) - len(floor.staff.prices)


@inlined
def make_ready(state: State, task: Any) -> None:
    ready, place, slot = state.tasks[READY], state.tasks[PLACE, task], state.clock[READY_COUNT]
    state.clock[READY_COUNT] += 1
    while slot > 0 and ready[np.uint64(slot - 1)] > place:
        ready[np.uint64(slot)] = ready[np.uint64(slot - 1)]
        slot -= 1
    ready[np.uint64(slot)] = place


@inlined
def happen(floor: Floor, state: State, task: int, end: int) -> None:
    """Let a task start or finish now, and tell those that wait for it."""
    tasks, now, (bounds, cells) = state.tasks, state.clock[NOW], floor.followers
    tasks[end, task], row = now, np.uint64(2 * task + end)
    for k in range(bounds[row], bounds[row + np.uint64(1)]):
        arc = np.uint64(k)
        other, time = np.uint64(cells[arc, 0]), now
        if cells[arc, 1]:
            time = after(floor.breaks, cells[arc, 2], 0, now, cells[arc, 1])
        if time >= tasks[GATE, other]:
            tasks[GATE, other], tasks[CAUSE, other] = time, task
        tasks[MISSING, other] -= 1
        if tasks[MISSING, other] == 0 and tasks[START, other] == NONE:
            make_ready(state, other)
    if end == FINISH:
        state.clock[LEFT] -= 1
        state.clock[LAST] = task


@inlined
def hold(floor: Floor, state: State, task: int, sign: int) -> None:
    """Take the task's resources and crew or, with a sign of -1, give them back."""
    supplies, way, (bounds, uses) = state.supplies, np.uint64(state.tasks[WAY, task]), floor.uses
    for k in range(bounds[way], bounds[way + np.uint64(1)]):
        resource = np.uint64(uses[np.uint64(k), 0])
        supplies[FREE, resource] -= sign * uses[np.uint64(k), 1]
        if sign < 0:
            supplies[FREED_BY, resource] = task
    for place in range(state.crews.shape[1]):
        if state.crews[task, place] != NONE:
            supplies[FREE, first_worker(floor) + state.crews[task, place]] -= sign
            state.clock[IDLE] -= sign
            if sign < 0:
                supplies[FREED_BY, first_worker(floor) + state.crews[task, place]] = task


@inlined
def work_ends(floor: Floor, state: State, task: int, start: int) -> int:
    tasks = state.tasks
    work = tasks[WORK, task] + tasks[LOST, task]
    calendar = floor.ways[np.uint64(tasks[WAY, task]), CALENDAR] if work else NONE
    return after(floor.breaks, calendar, 0, start, work)


@inlined
def set_due(floor: Floor, state: State, task: int) -> None:
    ends = work_ends(floor, state, task, state.tasks[START, task])
    state.tasks[DUE, task] = min(ends, state.tasks[STOP, task])


@inner
def presence(present: Rows, rows: Ints, crew: Ints, time: int) -> tuple[int, int]:
    """Return from when the whole crew may be there, and when the first leaves after that time."""
    back, leaves = time, FAR
    for worker in crew:
        if worker != NONE:
            low, high = present.bounds[rows[worker]], present.bounds[rows[worker] + 1]
            gap = first_gap(present.cells, low, high, time, time + 1, 0)
            back, leaves = max(back, present.cells[gap, 0]), min(leaves, present.cells[gap, 1])
    return back, leaves


@inner
def _suspend(floor: Floor, state: State, task: int, until: int) -> None:
    """Stop the work until then, and until all of its crew are there."""
    tasks, since = state.tasks, max(state.clock[NOW], state.tasks[RESUME, task])
    calendar, until = floor.ways[tasks[WAY, task], CALENDAR], max(until, since)
    while state.crews.shape[1]:
        rows = floor.staff.present_row[0, calendar]
        back, tasks[STOP, task] = presence(floor.staff.present, rows, state.crews[task], until)
        if back == until:
            break
        until = back
    tasks[LOST, task] += work_between(floor.breaks, calendar, since, until)
    tasks[RESUME, task] = until
    set_due(floor, state, task)


@inner
def amount_held(floor: Floor, state: State, task: int, supply: int) -> int:
    way, amount = state.tasks[WAY, task], 0
    for k in range(floor.uses.bounds[way], floor.uses.bounds[way + 1]):
        amount += floor.uses.cells[k, 1] * (floor.uses.cells[k, 0] == supply)
    for worker in state.crews[task]:
        amount += worker != NONE and first_worker(floor) + worker == supply
    return 0 if state.tasks[RESUME, task] == NONE else amount


@inner
def change_supplies(floor: Floor, state: State) -> None:
    """Apply the steps, failures and repairs that are due. What started last gives way first."""
    supplies, now, steps = state.supplies, state.clock[NOW], floor.steps.cells
    state.clock[CHANGE] = FAR
    for supply in floor.changing:
        outage, step, changed = floor.outages[supply], supplies[STEP, supply], False
        while steps[step + 1, 0] <= now:
            supplies[FREE, supply] += steps[step + 1, 1] - steps[step, 1]
            supplies[STEP, supply], step, changed = step + 1, step + 1, True
        if supplies[BACK, supply] == now or supplies[FAILS, supply] == now:
            failed, changed = supplies[BACK, supply] == NONE, True
            supplies[SPELLS, supply] += 1
            supplies[FREE, supply] += -outage[2] if failed else outage[2]
            time = now + spell(
                state.clock[SEED], supply, supplies[SPELLS, supply], outage[1 * failed]
            )
            supplies[BACK, supply], supplies[FAILS, supply] = (
                (time, FAR) if failed else (NONE, time)
            )
        back = FAR if supplies[BACK, supply] == NONE else supplies[BACK, supply]
        until = min(back, steps[step + 1, 0])
        state.clock[CHANGE] = min(state.clock[CHANGE], until, supplies[FAILS, supply])
        lacking = -supplies[FREE, supply] if changed and until < FAR else 0
        for slot in range(state.clock[RUNNING_COUNT] - 1, -1, -1):
            task = state.tasks[RUNNING, slot]
            amount = amount_held(floor, state, task, supply) if lacking > 0 else 0
            if amount:
                lacking -= amount
                _suspend(floor, state, task, until)


@inner
def _signed_off(floor: Floor, state: State, task: int) -> int:
    """Return when links and dates let finished work count as finished, or FAR if not yet known.

    A task that started on a lead ends no sooner than if it had known when to start.
    """
    tasks, (bounds, leads) = state.tasks, floor.leads
    time: int = max(state.clock[NOW], floor.floors[FINISH, task])
    for k in range(bounds[task], bounds[task + 1]):
        if leads[k, 8]:
            if tasks[leads[k, 1], leads[k, 0]] == NONE:
                return FAR
            first = after(
                floor.breaks, leads[k, 4], 0, tasks[leads[k, 1], leads[k, 0]], leads[k, 3]
            )
            first = first if leads[k, 2] == FINISH else work_ends(floor, state, task, first)
            if first > time or (first == time and tasks[DUE, task] == FAR):
                time, tasks[CAUSE, task] = first, leads[k, 0]
    return time


@inlined
def settle(floor: Floor, state: State, task: int) -> bool:
    """End a task whose work is done, unless it is held. Say whether it ended."""
    tasks, now = state.tasks, state.clock[NOW]
    if len(floor.leads.cells) or floor.floors[FINISH, task] > now:
        held = tasks[DUE, task] == FAR
        tasks[DUE, task] = _signed_off(floor, state, task)
        state.clock[HELD] += 1 * (tasks[DUE, task] == FAR) - held
        if tasks[DUE, task] > now:
            return False
    happen(floor, state, task, FINISH)
    return True


@inlined
def advance(floor: Floor, state: State) -> bool:
    """Move on to the next event. Say whether there is one that could let a task start."""
    tasks, clock, running = state.tasks, state.clock, state.tasks[RUNNING]
    time = min(clock[WAKE], clock[CHANGE])
    for slot in range(clock[RUNNING_COUNT]):
        task = np.uint64(running[slot])
        if clock[HELD] and tasks[DUE, task] == FAR:
            tasks[DUE, task] = _signed_off(floor, state, running[slot])
            clock[HELD] -= tasks[DUE, task] < FAR
        time = min(time, tasks[DUE, task])
    if time >= FAR or (time == clock[CHANGE] and _stuck(floor, state)):
        return False
    clock[NOW], clock[WAKE], clock[EVENTS], kept = time, FAR, clock[EVENTS] + 1, 0
    for slot in range(clock[RUNNING_COUNT]):
        own, task = running[slot], np.uint64(running[slot])
        if tasks[DUE, task] == time:
            if tasks[RESUME, task] != NONE:
                if (
                    tasks[STOP, task] == time
                    and work_ends(floor, state, own, tasks[START, task]) > time
                ):
                    _suspend(floor, state, own, time)
                else:
                    hold(floor, state, own, -1)
                    tasks[RESUME, task] = NONE
            if tasks[RESUME, task] == NONE and settle(floor, state, own):
                continue
        running[np.uint64(kept)] = own
        kept += 1
    clock[RUNNING_COUNT] = kept
    if time == clock[CHANGE]:
        change_supplies(floor, state)
    return True


@inner
def _stuck(floor: Floor, state: State) -> bool:
    """Say whether only outages are to come, and no task waits for one to end."""
    if state.clock[WAKE] < FAR or state.clock[RUNNING_COUNT] > state.clock[HELD]:
        return False
    for supply in floor.changing:
        if floor.steps.cells[state.supplies[STEP, supply] + 1, 0] < FAR:
            return False
    return True
