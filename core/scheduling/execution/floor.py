"""The shop floor: a project's rules as arrays, in the form in which a dispatcher can keep them.

Some links look ahead: a lead or a finish-to-finish link asks when another task will end. Such a
task starts as long after an earlier event, its anchor, as the plan allows. A way is one usable
mode of one task. A supply is a renewable resource or, numbered after those, a worker.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.scheduling.calendars import FAR, Ints
from core.scheduling.parts import ALWAYS, Kind
from core.scheduling.project import Project
from core.scheduling.result import Goal, Schedule
from core.scheduling.search.general.tables import (
    FINISH,
    START,
    Rows,
    Staff,
    amounts_of,
    breaks_of,
    rows_of,
    staff_of,
)
from core.scheduling.search.packed import ranges
from core.scheduling.timing import Arc, Limit, own_window

NONE = -1
DURATION, CALENDAR, TASK, SWAP = range(4)  # of a way
NEVER, CHOSEN, FREELY = range(3)  # whether a way may stand in for the planned one
_BROKEN_WEIGHT = 10  # what a tick past a deadline or a maximum lag costs, in ticks of makespan


class Floor(NamedTuple):
    ways: Ints
    first_way: Ints
    planned: Ints  # each task's way
    uses: Rows  # by way: resource, amount
    queues: Rows  # by task: the supplies and balances for which it takes turns
    followers: Rows  # by task and end: task, lag, calendar
    leads: Rows  # by task: other, its end, own end, lag, calendar, anchor, its end, wait, holds
    floors: Ints  # by end and task
    rules: Ints  # task, its end, other, its end, lag, calendar, weight: as arcs that may break
    steps: Rows  # by supply: time and capacity
    outages: Ints  # by supply: mean time between, mean length, amount
    changing: Ints  # the supplies with steps or outages
    breaks: Rows
    staff: Staff
    spends: Ints
    stocks: Ints  # what the planned ways leave
    tips: Ints
    balances: Ints
    status: int
    simple: bool  # one way a task, no breaks, crews or balances, and supplies that never change


def contested(project: Project) -> list[int]:
    """Return the renewable resources that a task may have to wait for."""
    stopped = (r for r, each in enumerate(project.resources) if each.outage)
    return sorted({*project.binding_of(Kind.RENEWABLE), *stopped})


def breakable(project: Project) -> list[Limit | Arc]:
    """Return the rules that no dispatcher can guarantee, and the due dates."""
    dates = [each for each in project.limits if each.latest and each.rule != "started"]
    dues = [
        Limit(i, "due", True, True, task.due)
        for i, task in enumerate(project.tasks)
        if task.due is not None and task.finished is None
    ]
    return [*dates, *dues, *(arc for arc in project.arcs if arc.maximum)]


def floor_of(project: Project, plan: Schedule) -> Floor:
    count, modes = len(project.tasks), [mode for own in project.options for mode in own]
    first_way = ranges(map(len, project.options)).astype(np.int64)
    chosen = zip(project.usable, plan.modes or [0] * count, strict=True)
    planned = first_way[:-1] + np.array([usable.index(mode) for usable, mode in chosen], np.int64)
    places = {r: k for k, r in enumerate(contested(project))}
    uses: list[list[tuple[int, ...]]] = [
        [
            (places[d.resource], d.amount)
            for d in mode.demands
            if d.amount and mode.duration and d.resource in places
        ]
        for mode in modes
    ]
    stocks, balances = project.binding_of(Kind.CONSUMABLE), project.binding_of(Kind.BALANCE)
    spends, tips = amounts_of(modes, stocks), amounts_of(modes, balances)
    limits = np.array([resource.capacity for resource in project.resources], np.int64)
    staff, supplies = staff_of(project, modes, 1), len(places) + len(project.workers)
    staff.kept[:] = NONE
    queues: list[list[tuple[int, ...]]] = []
    for i, (way, crew) in enumerate(zip(planned.tolist(), plan.crews or [()] * count, strict=True)):
        staff.kept[i, : len(crew)] = crew
        own = [r for r, _ in uses[way]] + [len(places) + w for w in crew if modes[way].duration]
        queues.append([(k,) for k in (*own, *(supplies + np.flatnonzero(tips[way])).tolist())])
    durations = np.array([mode.duration for mode in modes], np.int64)
    tasks = np.repeat(np.arange(count), np.diff(first_way))
    swaps = (tips == tips[planned[tasks]]).all(axis=1) * np.where(
        (durations <= durations[planned[tasks]]) & (durations > 0), FREELY, CHOSEN
    )
    calendars = [_calendar(project, mode.calendar) for mode in modes]
    steps, outages, changing = _supplies(project)
    return Floor(
        np.column_stack([durations, calendars, tasks, swaps]),
        first_way,
        planned,
        rows_of(uses, 2),
        rows_of(queues, 1),
        *_Links(project, plan).tables(),
        own_window(project, latest=False),
        _rules(project),
        steps,
        outages,
        changing,
        breaks_of(project, 1),
        staff,
        spends,
        limits[stocks] - spends[planned].sum(axis=0),
        tips,
        limits[balances],
        project.status,
        len(modes) == count
        and not (project.pauses or project.workers or balances or changing.size),
    )


def _calendar(project: Project, calendar: int) -> int:
    return calendar if project.breaks[calendar].any else ALWAYS


def _supplies(project: Project) -> tuple[Rows, Ints, Ints]:
    resources = [project.resources[r] for r in contested(project)]
    steps: list[list[tuple[int, ...]]] = [
        [(0, r.capacity), *r.changes, (FAR, 0)] for r in resources
    ]
    steps += [[(0, 1), (FAR, 0)] for _ in project.workers]
    stops = [each.outage for each in resources] + [one.outage for one in project.workers]
    outages = [
        (math.ceil(stop.every), math.ceil(stop.lasts), stop.amount or max(row[1] for row in own))
        if stop
        else (0, 0, 0)
        for stop, own in zip(stops, steps, strict=True)
    ]
    changing = [k for k, own in enumerate(steps) if len(own) > 2 or stops[k]]
    return (
        rows_of(steps, 2),
        np.array(outages, np.int64).reshape(-1, 3),
        np.array(changing, np.int64),
    )


def _rules(project: Project) -> Ints:
    rows, late = list[tuple[int, ...]](), min(1, Goal(project, "balanced").late)
    for rule in breakable(project):
        if isinstance(rule, Arc):
            rows.append((*rule[:6], _BROKEN_WEIGHT))
        else:
            weight = late * project.tasks[rule.task].priority if rule.rule == "due" else None
            ends = NONE, START, rule.task, rule.finish
            rows.append((*ends, -rule.time, ALWAYS, _BROKEN_WEIGHT if weight is None else weight))
    return np.array(rows, np.int64).reshape(-1, 7)


class _Links:
    """Sorts the links into those that follow an event and those that look ahead."""

    def __init__(self, project: Project, plan: Schedule) -> None:
        self._project, self._plan = project, plan
        self._times = [list(plan.starts), project.finishes(plan.starts, plan.modes).tolist()]
        self._places = np.argsort(project.by_time(plan.starts)).tolist()

    def tables(self) -> tuple[Rows, Rows]:
        count = len(self._project.tasks)
        followers: list[list[tuple[int, ...]]] = [[] for _ in range(2 * count)]
        leads: list[list[tuple[int, ...]]] = [[] for _ in range(count)]
        for arc in self._project.arcs:
            if not (arc.finish or arc.maximum or arc.lag < 0):
                followers[2 * arc.other + arc.other_finish].append(
                    (arc.task, arc.lag, arc.calendar)
                )
                continue
            anchor, end, wait = self._anchor(arc)
            ends_later = self._times[FINISH][arc.task] >= self._times[arc.other_finish][arc.other]
            leads[arc.task].append(
                (
                    *arc[2:4],
                    arc.finish,
                    *arc[4:6],
                    anchor,
                    end,
                    wait,
                    ends_later and not arc.maximum,
                )
            )
            if anchor != NONE:
                followers[2 * anchor + end].append((arc.task, 0, ALWAYS))
        return rows_of(followers, 3), rows_of(leads, 9)

    def _allows(self, arc: Arc) -> int:
        """Return the first start that the arc leaves its task, in the plan."""
        project, breaks = self._project, self._project.breaks
        time = int(breaks[arc.calendar].after(self._times[arc.other_finish][arc.other], arc.lag))
        if not arc.finish:
            return time
        mode = project.modes[arc.task][self._plan.modes[arc.task] if self._plan.modes else 0]
        return breaks[mode.calendar].fit(0, time, mode.duration)[0]

    def _anchor(self, arc: Arc) -> tuple[int, int, int]:
        """Find the last event that leads up to the link's other end and precedes the start."""
        start = min(self._allows(arc), self._times[START][arc.task])
        for task, end in self._leading_to(arc.other, arc.other_finish):
            if self._times[end][task] <= start and self._places[task] < self._places[arc.task]:
                worked = self._project.breaks[arc.calendar].worked
                return task, end, int(worked(start) - worked(self._times[end][task]))
        return NONE, START, start

    def _leading_to(self, task: int, end: int) -> Iterator[tuple[int, int]]:
        while True:
            yield from ((task, each) for each in range(end, -1, -1))
            if not (arcs := [arc for arc in self._project.arcs_into[task] if not arc.maximum]):
                return
            tightest = max(arcs, key=self._allows)
            task, end = tightest.other, tightest.other_finish
