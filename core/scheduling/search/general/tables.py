"""All rules of a project as flat arrays. Times count ticks.

An array whose first axis has length 2 holds each direction. Backward, every time is negated, so
a finish is a start and the same code serves. A way is one usable mode of one task.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.scheduling.calendars import FAR, Ints, between
from core.scheduling.crews import Crew
from core.scheduling.parts import Kind, Mode
from core.scheduling.project import Project
from core.scheduling.result import Goal
from core.scheduling.search.packed import Packed, held_units, pack, ranges
from core.scheduling.timing import latest, own_window

START, FINISH = 0, 1


class Rows(NamedTuple):
    """Lists of different lengths: list k is `cells[bounds[k] : bounds[k + 1]]`."""

    bounds: Ints
    cells: Ints


class Staff(NamedTuple):
    way_crew: Ints  # -1 where a way needs nobody
    sizes: Ints
    candidates: Rows
    quotas: Rows  # the count, and where its flags begin in `members`
    members: NDArray[np.bool_]
    prices: Ints  # how much in demand each worker is, up to 1000
    present: Rows
    present_row: Ints  # by direction, the task's calendar and worker
    kept: Ints  # each task's crew in the earlier plan, padded with -1


class Tables(NamedTuple):
    packed: Packed
    first_way: Ints
    calendars: Ints  # of each way, or -1
    breaks: Rows  # by calendar and direction: begin, end and time lost before
    arcs: Rows  # by direction and task: other task, its end, own end, lag, calendar
    leaving: Rows  # those out of a task that can point at one which is placed before it
    early: Ints  # by direction, end and task
    late: Ints  # by end and task
    pinned: NDArray[np.bool_]
    pins: Ints
    capacities: Rows  # by direction and resource: time, capacity
    stocks: Ints
    spends: Ints  # by way and stock
    balances: Ints
    tips: Ints  # by way and balance
    staff: Staff
    dues: Ints
    planned: Ints  # -1 where a move costs nothing
    weights: tuple[int, int, int]
    horizon: int
    loops: bool
    symmetric: bool  # a plan that was built backward is a plan, and costs the same


def tables_of(project: Project, goal: Goal, deadline: int | None) -> Tables:
    tick, count = project.tick, len(project.tasks)
    horizon, ways = project.horizon // tick, [mode for own in project.options for mode in own]
    first, last = own_window(project, latest=False), own_window(project, latest=True)
    pinned = first[START] == last[START]
    if deadline is not None:
        last = np.minimum(last, deadline)
    ends = last.copy()  # backward, due dates and deadlines hold tasks back as releases do forward
    if goal.late:
        ends[FINISH, goal.dues[0]] = np.minimum(ends[FINISH, goal.dues[0]], goal.dues[1])
    backward = np.where(ends[::-1] < FAR, -(ends[::-1] // tick), -FAR)
    planned = np.full(count, -1)
    planned[goal.planned[0]] = goal.planned[1] // tick if goal.moved else -1
    stocks, balances = project.binding_of(Kind.CONSUMABLE), project.binding_of(Kind.BALANCE)
    limits = np.array([resource.capacity for resource in project.resources], np.int64)
    timeless = not (project.last_date or project.limits or project.pauses or deadline is not None)
    return Tables(
        packed=pack(project, longest=6 * horizon + 1),
        first_way=ranges(map(len, project.options)).astype(np.int64),
        calendars=np.array([m.calendar if project.breaks[m.calendar].any else -1 for m in ways]),
        breaks=breaks_of(project, tick),
        arcs=_arcs(project),
        leaving=_leaving(project, pinned),
        early=np.stack([project.earliest // tick, backward]),
        late=np.minimum(last // tick, horizon),
        pinned=pinned,
        pins=np.flatnonzero(pinned),
        capacities=_capacities(project),
        stocks=limits[stocks],
        spends=amounts_of(ways, stocks),
        balances=limits[balances],
        tips=amounts_of(ways, balances),
        staff=staff_of(project, ways, tick),
        dues=np.ascontiguousarray(goal.dues.T // [1, tick, 1]),
        planned=planned,
        weights=(goal.end, goal.late, goal.moved),
        horizon=horizon,
        loops=project.has_loops,
        symmetric=timeless and goal.end_only,
    )


def urgency(project: Project, goal: Goal) -> Ints:
    """Return each latest finish if the critical path, deadlines and dues are to hold."""
    dates = own_window(project, latest=True)
    if goal.late:
        dates[FINISH, goal.dues[0]] = np.minimum(dates[FINISH, goal.dues[0]], goal.dues[1])
    dated = bool((dates < FAR).any())
    return np.asarray(
        latest(project, project.horizon if dated else project.critical_path, dates)[1]
    )


def rows_of(lists: list[Ints] | list[list[tuple[int, ...]]], width: int) -> Rows:
    bounds = ranges(map(len, lists)).astype(np.int64)
    if lists and isinstance(lists[0], np.ndarray):
        return Rows(bounds, np.ascontiguousarray(np.concatenate(lists).reshape(-1, width)))
    return Rows(
        bounds, np.array([row for rows in lists for row in rows], np.int64).reshape(-1, width)
    )


def _within(project: Project, spans: Ints) -> Ints:
    """Past the horizon nothing is in the way: a task that ends up there counts as misplaced."""
    return np.asarray(spans[spans[:, 0] < project.horizon])


def breaks_of(project: Project, tick: int) -> Rows:
    lists = []
    for breaks in project.breaks:
        spans = _within(project, breaks.spans) // tick
        for own in (spans, -spans[::-1, ::-1]):
            own = np.append(own, [[2 * FAR, 2 * FAR]], axis=0)
            lengths = own[:, 1] - own[:, 0]
            lists.append(np.column_stack([own, lengths.cumsum() - lengths]))
    return rows_of(lists, 3)


def _arcs(project: Project) -> Rows:
    tick = project.tick
    lists: list[list[tuple[int, ...]]] = [
        [(a.other, a.other_finish, a.finish, a.lag // tick, a.calendar) for a in arcs]
        for arcs in (*project.arcs_into, *project.arcs_from)
    ]
    return rows_of(lists, 5)


def _leaving(project: Project, pinned: NDArray[np.bool_]) -> Rows:
    lists: list[list[tuple[int, ...]]] = [
        [
            (a.other, not a.other_finish, not a.finish, a.lag // project.tick, a.calendar)
            for a in arcs
            if a.link.max_lag is not None or pinned[a.other]
        ]
        for arcs in (*project.arcs_from, *project.arcs_into)
    ]
    return rows_of(lists, 5)


def _capacities(project: Project) -> Rows:
    forward: list[list[tuple[int, ...]]] = []
    backward: list[list[tuple[int, ...]]] = []
    for r, unit in held_units(project).items():
        resource = project.resources[r]
        times, amounts = [], [max(resource.capacities) // unit]
        if resource.changes:
            times = [t // project.tick for t in (0, *(t for t, _ in resource.changes))]
            times.append(max(times[-1] + 1, project.horizon // project.tick))
            amounts += [*(each // unit for each in resource.capacities), amounts[0]]
        forward.append(list(zip([-FAR, *times], amounts, strict=True)))
        backward.append(list(zip([-FAR, *(-t for t in times[::-1])], amounts[::-1], strict=True)))
    return rows_of(forward + backward, 2)


def amounts_of(ways: list[Mode], resources: list[int]) -> Ints:
    table = np.zeros((len(ways), len(resources)), np.int64)
    places = {r: k for k, r in enumerate(resources)}
    for way, mode in enumerate(ways if resources else ()):
        for demand in mode.demands:
            if demand.resource in places:
                table[way, places[demand.resource]] = demand.amount
    return table


def staff_of(project: Project, ways: list[Mode], tick: int) -> Staff:
    numbers: dict[Crew, int] = {}
    way_crew = [
        numbers.setdefault(project.crews[mode.needs], len(numbers)) if mode.needs else -1
        for mode in ways
    ]
    quotas: list[list[tuple[int, ...]]] = []
    offset = 0
    for crew in numbers:
        width = len(crew.candidates)
        quotas.append([(count, offset + q * width) for q, count in enumerate(crew.counts.tolist())])
        offset += crew.members.size
    sizes = np.array([crew.size for crew in numbers], np.int64)
    kept = np.full((len(project.tasks), sizes.max(initial=0)), -1)
    for row, task in zip(kept, project.tasks, strict=True):
        row[: len(task.planned_crew)] = task.planned_crew[: len(row)]
    return Staff(
        np.array(way_crew, np.int64),
        sizes,
        rows_of([crew.candidates for crew in numbers], 1),
        rows_of(quotas, 2),
        np.concatenate([np.zeros(0, bool), *(crew.members.ravel() for crew in numbers)]),
        _prices(project),
        *_presence(project, {mode.calendar for mode in ways if mode.needs}, tick),
        kept,
    )


def _prices(project: Project) -> Ints:
    """Spread each need's work evenly over those who can do it."""
    work: dict[int, float] = {}
    for modes in project.options:
        for mode in modes:
            for need in mode.needs:
                mask = project.crews.mask(need)
                work[mask] = work.get(mask, 0) + mode.duration * need.count / len(modes)
    load = np.zeros(len(project.workers))
    for mask, amount in work.items():
        load[[w for w in range(len(load)) if mask >> w & 1]] += amount / mask.bit_count()
    return np.array(1000 * load / max(1, load.max(initial=0)), np.int64)


def _presence(project: Project, calendars: set[int], tick: int) -> tuple[Rows, Ints]:
    lists: list[Ints] = []
    known: dict[int, int] = {}  # workers who are away alike share one array
    rows = np.zeros((2, len(project.breaks), len(project.workers)), np.int64)
    for calendar in calendars:
        for w in range(len(project.workers)):
            if id(away := project.away(w, calendar)) not in known:
                known[id(away)] = len(lists)
                there = between(_within(project, away) // tick)
                lists += [there, -there[::-1, ::-1]]
            rows[:, calendar if project.breaks[calendar].any else -1, w] = (
                np.arange(2) + known[id(away)]
            )
    return rows_of(lists, 2), rows
