"""The task table. A task has a row for each mode, and a summary row stands for those under it."""

import difflib
import math
import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, lru_cache, partial
from typing import Any

from core.errors import InputError, located, quoted
from core.scale import Scale
from core.scheduling.calendars import ROUND_THE_CLOCK
from core.scheduling.draft import Draft
from core.scheduling.limits import check_size
from core.scheduling.parts import DATES, Demand, Kind, Link, Mode, Need, Resource, Task
from core.scheduling.readers.cells import (
    NOTHING,
    Names,
    WrittenLink,
    amount_in,
    demands_in,
    items_in,
    links_in,
    needs_in,
)
from core.scheduling.readers.choices import MissingCapacities
from core.scheduling.readers.clock import Clock, is_elapsed
from core.scheduling.readers.dates import is_date
from core.scheduling.readers.estimates import ESTIMATE_HEADINGS, estimate_in
from core.scheduling.readers.outline import Outline
from core.scheduling.readers.supplies import Supply, calendar_named
from core.tables import Table, simplified

_PRIORITIES = {"lowest": 1, "low": 1, "normal": 1, "medium": 1, "high": 3, "highest": 9, "top": 9}
_EVENING = ("start_by", "deadline", "due")
# The columns that a plan's export adds. They follow from the others.
_DERIVED = ("finish", "finish date", "slack", "waits for")


@dataclass
class _Entry:
    """A task's rows, and for each of its modes the amounts that are not yet on a scale."""

    rows: list[tuple[int, list[str]]]
    modes: list[tuple[Mode, dict[str, Decimal]]] = field(default_factory=list)


class TaskReader:
    def __init__(
        self,
        table: Table,
        clock: Clock,
        draft: Draft,
        supplies: dict[str, Supply | None],
        calendars: dict[str, int],
    ) -> None:
        self._clock, self._draft, self._supplies, self._calendars = (
            clock,
            draft,
            supplies,
            calendars,
        )
        self._known, self._workers = (
            Names(supplies),
            {one.name: w for w, one in enumerate(draft.workers)},
        )
        self._skills = Names({*self._workers, *(s for one in draft.workers for s, _ in one.skills)})
        self._either = Names({*supplies, *self._skills.names})
        self._shifts: dict[tuple[Need, ...], list[int]] = {}
        self._needs = cache(partial(needs_in, known=self._skills))
        self._demands = cache(partial(demands_in, known=self._either))
        self._amount = lru_cache(None, typed=True)(self._read_amount)
        self._missing: dict[str, tuple[int, Decimal]] = {}
        idle = {"skills", "workers"} if not draft.workers else set()
        undated = not clock.start and any(is_date(table.cell(row, "due")) for _, row in table.rows)
        idle |= {"due"} if undated else set()
        idle |= {"calendar"} if len(calendars) < 2 else set()
        idle |= (
            set()
            if any(self._known.find(table.cell(r, "zone")) for _, r in table.rows)
            else {"zone"}
        )
        kept = {
            column: k
            for column, k in table.columns.items()
            if column not in idle
            and (column in ("id", "duration", "name") or not self._known.find(table.header[k]))
        }
        self._table = replace(table, columns=kept)
        self._estimated = bool(kept.keys() & ESTIMATE_HEADINGS.keys())
        others = self._table.others()
        self._wide = {
            k: found for k, heading in others.items() if (found := self._known.find(heading))
        }
        unused = [
            h
            for k, h in others.items()
            if k not in self._wide and not ("start" in kept and simplified(h) in _DERIVED)
        ]
        self._check_columns(unused)
        draft.remark("These columns were not used", *unused)

    def read(self) -> None:
        table, draft = self._table, self._draft
        outline, entries = Outline(table), dict[str, _Entry]()
        for key, rows in outline.tasks.items():
            entries[key] = entry = _Entry(rows)
            for number, row in rows:
                with located(f"Row {number}"):
                    entry.modes.append(self._mode(number, row, key))
        self._check_capacities()
        self._add_resources(entries)
        places = {resource.name: r for r, resource in enumerate(draft.resources)}
        for key, entry in entries.items():
            with located(f"Row {entry.rows[0][0]}"):
                draft.tasks.append(self._task(key, entry, places, outline.groups[key]))
        ids = Names(outline.members)
        for key, (number, row) in outline.rows():
            with located(f"Row {number}"):
                for link in links_in(table.cell(row, "predecessors"), key, ids):
                    self._tie(outline.members[link.other], outline.members[key], link, key)
                for link in links_in(table.cell(row, "successors"), key, ids, "successor"):
                    self._tie(outline.members[key], outline.members[link.other], link, key)
            if key not in entries and any(
                table.cell(row, k) for k in ("resources", "skills", *DATES)
            ):
                draft.remark("The resources and dates of these summary rows were not used", key)
        if table.total_row:
            draft.notes.append(f"Row {table.total_row} holds sums and is not a task.")

    def _check_columns(self, unused: list[str]) -> None:
        """A column that is passed over must not be one that would have changed the plan."""
        columns = self._table.columns
        for column in ("predecessors", "resources"):
            for heading in unused if column not in columns else ():
                if difflib.SequenceMatcher(None, column, simplified(heading)).ratio() > 0.6:
                    raise InputError(
                        f"The column {quoted(heading)} is not understood, and there is no column "
                        f'"{column}". Rename it, or add that column.'
                    )
        if self._supplies and not self._wide and not columns.keys() & {"resources", "zone"}:
            raise InputError(
                'There are capacities, but the tasks have no column "resources". Add it, with '
                "cells such as crane[1];fitters[3]."
            )

    def _mode(self, number: int, row: list[str], task: str) -> tuple[Mode, dict[str, Decimal]]:
        table, text = self._table, self._table.cell(row, "duration")
        duration = self._clock.span(table, text, f"The duration of task {task}", "duration")
        asked = [*self._demands(table.cell(row, "resources"))]
        asked += [(resource, row[k]) for k, resource in self._wide.items() if row[k]]
        needs, amounts = [*self._needs(table.cell(row, "skills"))], dict[str, Decimal]()
        if not needs and (named := items_in(table.cell(row, "workers"), self._skills)):
            needs = [Need(self._skills.find(name) or name) for name in named]
        if zone := table.cell(row, "zone"):
            heads = sum(need.count for need in needs if not need.among) or 1
            asked.append((self._known.find(zone) or zone, str(heads)))
        for name, written in asked:
            amount = self._amount(name, written)
            if name in amounts:
                raise InputError(f"Task {task} asks for {name} twice. Give one amount.")
            if name in self._supplies:
                amounts[name] = amount
            elif name in self._skills.names:
                needs += [Need(name, math.ceil(amount))] * bool(amount)
            else:
                first, largest = self._missing.get(name, (number, amount))
                self._missing[name] = first, max(largest, amount)
        calendar = self._calendar(table.cell(row, "calendar"), text)
        estimate = (
            estimate_in(table, row, self._clock, self._draft, task, duration)
            if self._estimated
            else None
        )
        return Mode(
            duration, (), tuple(needs), calendar, table.cell(row, "mode"), estimate
        ), amounts

    def _read_amount(self, name: str, text: str) -> Decimal:
        signed = (supply := self._supplies.get(name)) is not None and supply.kind is Kind.BALANCE
        return amount_in(self._table, text, f"The demand for {name}", signed)

    def _calendar(self, name: str, length: str) -> int:
        if self._clock.start and is_elapsed(length):
            return self._draft.calendar(ROUND_THE_CLOCK)
        return calendar_named(name, self._calendars) if name.casefold() not in NOTHING else 0

    def _check_capacities(self) -> None:
        if self._missing:
            (name, (number, _)), *others = self._missing.items()
            also = f" Nor have {', '.join(quoted(key) for key, _ in others[:8])}." * bool(others)
            error = MissingCapacities(
                f"Row {number}: The resource {quoted(name)} has no capacity.{also} Correct the "
                "name, give --capacity NAME=N, or list it in a table with the columns name and "
                "capacity: a second sheet, or a file such as X.resources.csv beside X.tasks.csv."
            )
            error.largest = {
                key: f"{most.normalize():f}" for key, (_, most) in self._missing.items()
            }
            raise error

    def _add_resources(self, entries: dict[str, _Entry]) -> None:
        values = {
            name: {*supply.steps.values(), supply.lost}
            for name, supply in self._supplies.items()
            if supply
        }
        for _, amounts in (mode for entry in entries.values() for mode in entry.modes):
            for name in amounts.keys() & values.keys():
                values[name].add(amounts[name])
        check_size(resources=len(values))
        for name, supply in self._supplies.items():
            if supply:
                scale = Scale.fitting(values[name])
                steps = {time: scale.steps(amount) for time, amount in sorted(supply.steps.items())}
                first = steps.pop(0, 0)
                outage = supply.outage and replace(supply.outage, amount=scale.steps(supply.lost))
                self._draft.resources.append(
                    Resource(name, first, scale, supply.kind, tuple(steps.items()), outage)
                )

    def _task(
        self, key: str, entry: _Entry, places: dict[str, int], group: tuple[str, ...]
    ) -> Task:
        table, resources, first = self._table, self._draft.resources, entry.rows[0][1]
        modes, values = list[Mode](), dict[str, Any]()
        for (_, row), (mode, amounts) in zip(entry.rows, entry.modes, strict=True):
            held = sorted(
                (places[name], value) for name, value in amounts.items() if name in places
            )
            demands = tuple(
                Demand(r, resources[r].scale.steps(value)) for r, value in held if value
            )
            values |= self._dates(row, key, len(modes))
            name = "" if mode.name == str(len(modes) + 1) else mode.name
            modes += self._by_shift(
                Mode(mode.duration, demands, mode.needs, mode.calendar, name, mode.estimate),
                table.cell(row, "calendar"),
            )
        if (priority := table.cell(first, "priority").casefold()) not in NOTHING:
            if re.fullmatch(r"[0-9]{1,4}(\.0*)?", priority) or priority in _PRIORITIES:
                values["priority"] = _PRIORITIES.get(priority) or int(float(priority))
            else:
                self._draft.remark(
                    "These priorities are no whole numbers and were not used", priority
                )
        own = modes[0]
        return Task(
            key,
            own.duration,
            own.demands,
            table.cell(first, "name"),
            needs=own.needs,
            calendar=own.calendar,
            mode_name=own.name,
            other_modes=tuple(modes[1:]),
            group=group,
            estimate=own.estimate,
            **values,
        )

    def _dates(self, row: list[str], task: str, mode: int) -> dict[str, Any]:
        table, clock, values = self._table, self._clock, dict[str, Any]()
        for column in DATES:
            if (
                column in table.columns
                and (text := table.cell(row, column)).casefold() not in NOTHING
            ):
                what = f"The {column.replace('_', ' ')} of task {task}"
                values[column] = clock.moment(table, text, what, column, column in _EVENING)
        for column in ("start_date", "start", "baseline"):
            if (text := table.cell(row, column)) and "planned" not in values:
                try:
                    values["planned"] = clock.moment(table, text, "", column)
                except InputError:
                    self._draft.remark("The planned start of these tasks could not be read", task)
                    continue
                named = (
                    self._skills.find(n) for n in items_in(table.cell(row, "workers"), self._skills)
                )
                crew = tuple(self._workers[name] for name in named if name in self._workers)
                values |= {"planned_mode": mode, "planned_crew": crew}
        return values

    def _by_shift(self, mode: Mode, named: str) -> list[Mode]:
        """Work that names no calendar is done in the shift of its crew: each shift is a mode."""
        if named or mode.calendar or not (mode.needs and mode.duration):
            return [mode]
        if mode.needs not in self._shifts:
            able = (one for one in self._draft.workers if any(map(one.meets, mode.needs)))
            self._shifts[mode.needs] = sorted({max(0, one.calendar) for one in able}) or [0]
        shifts = self._shifts[mode.needs]
        names = (
            [f"{mode.name}, {self._draft.calendars[k].name}".removeprefix(", ") for k in shifts]
            if len(shifts) > 1
            else [mode.name]
        )
        return [replace(mode, calendar=k, name=name) for k, name in zip(shifts, names, strict=True)]

    def _tie(self, befores: list[int], afters: list[int], link: WrittenLink, task: str) -> None:
        what = f"A lag of task {task}"

        def length(text: str) -> int:
            size = text.lstrip("+- ")
            if size.endswith("%"):
                steps = round(
                    amount_in(self._table, size, what) * self._draft.tasks[befores[0]].duration
                )
            else:
                steps = self._clock.span(self._table, size, what, "duration") if size else 0
            return -steps if text.startswith("-") else steps

        least = None if link.most and not link.lag else length(link.lag)
        most = length(link.most) if link.most else None
        calendar = self._calendar(link.calendar, link.lag + " " + link.most)
        self._draft.tie(befores, afters, Link(0, 0, link.type, least, most, calendar), task)
