"""A project under construction, whose times are not yet on the project's own clock."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from core.scale import MAX_DECIMALS, Scale
from core.scheduling.calendars import Calendar, day_spans, timeline_of
from core.scheduling.limits import check_size
from core.scheduling.parts import ALWAYS, MOMENTS, Link, Outage, Resource, Task, Worker
from core.scheduling.project import Project

_NAMED = 8  # of the things in a note


@dataclass
class Draft:
    name: str
    tasks: list[Task] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    resources: list[Resource] = field(default_factory=list)
    workers: list[Worker] = field(default_factory=list)
    calendars: list[Calendar] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    status: int = 0
    _remarks: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, project: Project) -> "Draft":
        names = "tasks", "links", "resources", "workers", "calendars", "notes"
        lists: dict[str, Any] = {name: list(getattr(project, name)) for name in names}
        return cls(project.name, status=project.status, **lists)

    def remark(self, start: str, *things: str) -> None:
        """Add things to the note that begins so."""
        if things:
            self._remarks.setdefault(start, []).extend(things)

    def calendar(self, calendar: Calendar) -> int:
        """Return the position of a calendar with these hours, and add it if there is none."""
        for k, known in enumerate(self.calendars):
            if (known.week, known.exceptions) == (calendar.week, calendar.exceptions):
                return k
        check_size(calendars=len(self.calendars) + 1)
        taken = any(known.name == calendar.name for known in self.calendars)
        self.calendars.append(
            replace(calendar, name=calendar.name + f" {len(self.calendars) + 1}" * taken)
        )
        return len(self.calendars) - 1

    def tie(self, befores: Sequence[int], afters: Sequence[int], link: Link, label: str) -> None:
        """Link two tasks, either of which may be a summary that stands for several."""
        from_finish, to_finish = link.type.ends
        if set(befores) & set(afters) and len(befores) + len(afters) > 2:
            self.remark("Links between a summary and its own tasks were not used", label)
            return
        if (len(befores) > 1 and not from_finish) or (len(afters) > 1 and to_finish):
            self.remark(
                "Links from a summary's start or to its finish tie its first or last task", label
            )
            befores, afters = (
                befores if from_finish else befores[:1],
                afters[-1:] if to_finish else afters,
            )
        check_size(links=len(self.links) + len(befores) * len(afters))
        rule = link.type, link.lag, link.max_lag, link.calendar
        self.links += [Link(a, b, *rule) for a in befores for b in afters]

    def refine(self, decimals: int) -> None:
        """Give all times more decimals, or take away some that they do not need."""

        def convert(time: int) -> int:
            return int(time * 10**decimals if decimals >= 0 else time // 10**-decimals)

        self._retime(convert, convert)

    def scaled(self, unit: str, at_least: int = 0) -> Project:
        """Finish an undated project whose times are millionths, with the fewest decimals."""
        common = math.gcd(*self._times())
        spare = next(k for k in range(MAX_DECIMALS - at_least, -1, -1) if common % 10**k == 0)
        self.refine(-spare)
        return self._project(Scale(MAX_DECIMALS - spare, unit), None)

    def finer(self, project: Project, decimals: int) -> Project:
        """Finish a draft of an undated project, with more decimals than that has."""
        self.refine(decimals)
        return self._project(replace(project.time, decimals=project.time.decimals + decimals), None)

    def dated(self, start: datetime, time: Scale) -> Project:
        """Finish a project whose moments are minutes on the wall clock, from the start."""
        modes = (mode for task in self.tasks for mode in task.modes if mode.duration)
        used = {mode.calendar for mode in modes} | {one.calendar for one in self.workers}
        used |= {link.calendar for link in self.links if link.lag or link.max_lag is not None}
        places = {old: new for new, old in enumerate(sorted(used - {ALWAYS}) or [0])}
        self.calendars = [self.calendars[old] for old in places]
        self._renumber(lambda old: places.get(old, min(old, 0)))
        self._retime(timeline_of(start, tuple(self.calendars)).tick, lambda span: span)
        days = ([span for each in self.calendars for span in each.week[d]] for d in range(7))
        longest = max(sum(end - begin for begin, end in day_spans(day)) for day in days)
        return self._project(replace(time, shifts=longest > 1.5 * time.day), start)

    def _times(self) -> Iterable[int]:
        times = {
            getattr(task, name)
            for task in self.tasks
            for name in (*MOMENTS, "remaining", "duration")
        }
        times |= {mode.duration for task in self.tasks for mode in task.other_modes}
        times |= {lag for link in self.links for lag in (link.lag, link.max_lag)}
        times |= {time for resource in self.resources for time, _ in resource.changes}
        times |= {time for one in self.workers for span in one.absences for time in span}
        return (times | {self.status}) - {None}

    def _renumber(self, new: Callable[[int], int]) -> None:
        self.workers = [replace(one, calendar=new(one.calendar)) for one in self.workers]
        self.links = [
            replace(k, calendar=new(k.calendar) if k.lag or k.max_lag is not None else 0)
            for k in self.links
        ]
        self.tasks = [
            task.with_modes(
                *(replace(m, calendar=new(m.calendar) if m.duration else 0) for m in task.modes)
            )
            for task in self.tasks
        ]

    def _retime(self, moment: Callable[[int], int], span: Callable[[int], int]) -> None:
        def mean(length: float) -> float:
            """Convert a length that need not be whole."""
            return float(span(round(length * 10**MAX_DECIMALS)) / 10**MAX_DECIMALS)

        def stops(outage: Outage | None) -> Outage | None:
            return outage and Outage(mean(outage.every), mean(outage.lasts), outage.amount)

        self.status = moment(self.status)
        self.tasks = [task.retimed(moment, span) for task in self.tasks]
        for k, link in enumerate(self.links):
            if link.lag or link.max_lag:
                self.links[k] = replace(
                    link,
                    lag=link.lag and span(link.lag),
                    max_lag=link.max_lag and span(link.max_lag),
                )
        for w, one in enumerate(self.workers):
            spans = ((moment(first), moment(last)) for first, last in one.absences)
            self.workers[w] = replace(
                one,
                absences=tuple(each for each in spans if each[0] != each[1]),
                outage=stops(one.outage),
            )
        for r, resource in enumerate(self.resources):
            steps = {0: resource.capacity} | {
                moment(t): amount for t, amount in sorted(resource.changes)
            }
            changes = [
                pair
                for old, pair in zip(steps.values(), list(steps.items())[1:], strict=False)
                if pair[1] != old
            ]
            self.resources[r] = replace(
                resource, capacity=steps[0], changes=tuple(changes), outage=stops(resource.outage)
            )

    def _project(self, time: Scale, start: datetime | None) -> Project:
        for opening, named in self._remarks.items():
            things = list(dict.fromkeys(named))
            shown = (
                things
                if len(things) <= 3 * _NAMED
                else [*things[:_NAMED], f"{len(things) - _NAMED:,} more"]
            )
            self.notes.append(f"{opening}: {', '.join(shown)}.")
        return Project(
            self.name,
            tuple(self.tasks),
            tuple(sorted(dict.fromkeys(self.links), key=lambda link: link.after)),
            tuple(self.resources),
            time,
            tuple(self.notes),
            tuple(self.workers),
            tuple(self.calendars) if start else (),
            start,
            self.status,
        )
