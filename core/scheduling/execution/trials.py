"""Whole executions from a state on, what they cost, and a search for the list that costs least."""

import math
from typing import NamedTuple

import numpy as np

from core.compiled import inlined, inner, kernel
from core.scheduling.calendars import FAR, Ints
from core.scheduling.execution.dispatch import BY_LIST, play, unveil
from core.scheduling.execution.floor import NONE, Floor
from core.scheduling.execution.state import (
    BROKEN,
    CAUSE,
    LAST,
    NOW,
    ORDER,
    RESERVED,
    SHORT,
    State,
    new_state,
)
from core.scheduling.search.general.pauses import after
from core.scheduling.search.general.tables import FINISH, START
from core.scheduling.search.variation import Dice, below

_BROKEN_SHARE = 10  # a start against the rules costs this part of the makespan
_DOUBT = 0.5  # standard errors by which a list may trail
_FIRST_LOOK = 4  # scenarios after which a list may be dropped


class Scenarios(NamedTuple):
    """Each has a row of durations by way, and a seed for its outages."""

    durations: Ints
    seeds: Ints

    def part(self, rows: slice) -> "Scenarios":
        return Scenarios(self.durations[rows], self.seeds[rows])


class Tally(NamedTuple):
    """What executions came to. Only so many finishes are kept as there are rows for."""

    ends: Ints  # by scenario: the cost, the makespan, and the rules broken besides `missed`
    critical: Ints  # by task, how often it was on the chain that drove the end
    missed: Ints  # by rule that may break, how often it did
    finishes: Ints


class Search(NamedTuple):
    """`apart` seeks a list for each scenario, as if it were known, with so many executions each."""

    executions: int
    first: int = BY_LIST
    apart: bool = False
    reserving: bool = True  # whether it may change which tasks are reserved
    date: int = 0
    reach: int = 0
    weight: float = 0.0  # what each tick from the date to so far beyond it costs on top


class Bench(NamedTuple):
    """One thread's working memory."""

    state: State
    tried: Ints  # a list
    best: Ints
    work: Ints  # by task: marks, tasks set aside, and two rows for the waits on a driving chain
    dice: Dice


def new_bench(floor: Floor, rng: np.random.Generator) -> Bench:
    tables = (np.zeros((rows, len(floor.planned)), np.int64) for rows in (2, 2, 4))
    dice = rng.integers(1 << 63, size=16, dtype=np.uint64)
    return Bench(new_state(floor), next(tables), next(tables), next(tables), dice)


def new_tally(floor: Floor, scenarios: int, kept: int = 0) -> Tally:
    count = len(floor.planned)
    shapes = (scenarios, 3), count, len(floor.rules), (kept, count)
    return Tally(*(np.zeros(shape, np.int64) for shape in shapes))


@inlined
def _excess(floor: Floor, state: State, k: int) -> int:
    rule, tasks = floor.rules[k], state.tasks
    first = after(floor.breaks, rule[5], 0, tasks[rule[3], rule[2]], rule[4])
    return max(0, first - (0 if rule[0] == NONE else tasks[rule[1], rule[0]]))


@kernel
def _count_broken(floor: Floor, state: State, counts: Ints) -> None:
    for rule in range(len(floor.rules)):
        counts[rule] += _excess(floor, state, rule) > 0


def broken_rules(floor: Floor, state: State) -> Ints:
    """Say for each rule that may break whether this execution broke it."""
    _count_broken(floor, state, counts := np.zeros(len(floor.rules), np.int64))
    return counts


@inlined
def _cost(
    floor: Floor, base: Ints, state: State, listed: Ints, scenarios: Scenarios, k: int, first: int
) -> int:
    """Execute a scenario. The cost is the makespan, and more for each date or rule that breaks."""
    for cell in range(len(base)):
        state.cells[cell] = base[cell]
    unveil(floor, state, scenarios.durations[k], scenarios.seeds[k])
    play(floor, state, listed, scenarios.durations[k], first, len(base) < 0)
    extra = float(state.clock[BROKEN]) * (state.clock[NOW] // _BROKEN_SHARE)
    for rule in range(len(floor.rules)):
        extra += float(_excess(floor, state, rule)) * floor.rules[rule, 6]
    return int(state.clock[NOW] + int(min(extra, FAR >> 16)))


@inner
def _trace(tasks: Ints, task: int, marks: Ints) -> None:
    """Mark the chain of causes from a task back."""
    for other in range(len(marks)):
        marks[other] = 0
    while task != NONE and not marks[task]:
        marks[task], task = 1, tasks[CAUSE, task]


@kernel
def execute(
    floor: Floor,
    base: Ints,
    bench: Bench,
    listed: Ints,
    scenarios: Scenarios,
    first: int,
    out: Tally,
) -> None:
    """Make a first move from the state whose cells are the base, and follow the list."""
    state = bench.state
    for k in range(len(scenarios.seeds)):
        out.ends[k, 0] = _cost(floor, base, state, listed, scenarios, k, first)
        out.ends[k, 1], out.ends[k, 2] = state.clock[NOW], state.clock[BROKEN]
        _trace(state.tasks, state.clock[LAST], bench.work[0])
        for task in range(len(out.critical)):
            out.critical[task] += bench.work[0, task]
            if k < len(out.finishes):
                out.finishes[k, task] = state.tasks[FINISH, task]
        _count_broken(floor, state, out.missed)


@inner
def _waits(tasks: Ints, last: int, begun: Ints, work: Ints) -> int:
    """List the tasks on the driving chain that waited for another's resources, with that other."""
    _trace(tasks, last, work[0])
    count = 0
    for task in range(len(begun)):
        cause = tasks[CAUSE, task]
        if work[0, task] and tasks[SHORT, task] != NONE and cause != NONE and begun[task] == NONE:
            work[2, count], work[3, count] = task, cause
            count += 1
    return count


@inner
def _move(bounds: Ints, followers: Ints, order: Ints, source: int, target: int, work: Ints) -> None:
    """Move a task to another place, and with it those that must stay before or after it."""
    marks, aside, step, moved = work[0], work[1], 1 if target > source else -1, 0
    for task in range(len(marks)):
        marks[task] = 0
    marks[order[source]] = 1
    for place in range(source, target + step, step):
        task = order[place]
        for k in range(bounds[2 * task], bounds[2 * task + 2]):
            if step > 0:
                marks[followers[k, 0]] |= marks[task]
            else:
                marks[task] |= marks[followers[k, 0]]
        if marks[task]:
            aside[moved], moved = task, moved + 1
        else:
            order[place - step * moved] = task
    for k in range(moved):
        order[target - step * (moved - 1 - k)] = aside[k]


@inner
def _vary(floor: Floor, bench: Bench, waits: int, first: int, reserving: bool) -> None:
    """Let a waiting task overtake what it waited for, or make a random change from a place on."""
    order, reserved, dice = bench.tried[ORDER], bench.tried[RESERVED], bench.dice
    count, kind = len(order) - first, below(dice, 10)
    early = first + below(dice, count)
    late = min(len(order) - 1, early + 1 + below(dice, 12))
    if waits and kind < 7:
        pick = below(dice, waits)
        for place in range(first, len(order)):
            late = place if order[place] == bench.work[2, pick] else late
        early = max(first, late - 1 - below(dice, 12))
        for place in range(first, late if kind < 5 else 0):
            early = place if order[place] == bench.work[3, pick] else early
    if reserving and below(dice, 4) == 0:
        reserved[order[early]] = 0
    if reserving and below(dice, 3) == 0:
        reserved[order[late]] ^= 1
    source, target = (late, early) if below(dice, 3) else (early, late)
    _move(floor.followers.bounds, floor.followers.cells, order, source, target, bench.work)


@inlined
def _copy(source: Ints, target: Ints) -> None:
    for row in range(2):
        for place in range(source.shape[1]):
            target[row, place] = source[row, place]


@kernel
def improve(
    floor: Floor,
    base: Ints,
    bench: Bench,
    listed: Ints,
    scenarios: Scenarios,
    task: Search,
    costs: Ints,
) -> None:
    """Change the list while its mean cost falls. `bench.best` gets it, and `costs[0]` a row of
    costs and one of makespans.

    Tasks that have begun must stand first in it. A change that does badly in its first few
    scenarios is dropped.
    """
    state, tried, best, count, begun = bench.state, bench.tried, bench.best, listed.shape[1], 0
    started = base[START * count : (START + 1) * count]
    for time in started:
        begun += time != NONE
    size = 1 if task.apart else len(scenarios.seeds)
    for group in range(0, len(scenarios.seeds), size):
        _copy(listed, best)
        waits, fresh, budget = 0, True, task.executions
        while fresh or (budget > 0 and begun < count - 1):
            _copy(best, tried)
            for _ in range(0 if fresh else 1 + (below(bench.dice, 4) == 0)):
                _vary(floor, bench, waits, begun, task.reserving)
            offset, total, squares, hopeful = below(bench.dice, size), 0.0, 0.0, True
            for done in range(1, size + 1):
                k = group + (offset + done) % size
                cost = _cost(floor, base, state, tried, scenarios, k, task.first)
                cost += int(task.weight * min(max(0, cost - task.date), task.reach))
                costs[1, 0, k], costs[1, 1, k] = cost, state.clock[NOW]
                loss, budget = float(cost - costs[0, 0, k]), budget - 1
                total, squares = total + loss, squares + loss * loss
                if not fresh and size > 1 and done >= min(size, _FIRST_LOOK):
                    hopeful = total < _DOUBT * math.sqrt(squares * (1 - done / size))
                    if not (hopeful or (total == 0 and done < min(size, 2 * _FIRST_LOOK))):
                        break
            if fresh or (hopeful and total <= 0):
                _copy(tried, best)
                for k in range(group, group + size):
                    costs[0, 0, k], costs[0, 1, k] = costs[1, 0, k], costs[1, 1, k]
            if fresh or total <= 0:
                waits, fresh = _waits(state.tasks, state.clock[LAST], started, bench.work), False
