"""Between plans and the compiled search's genomes and sheets."""

import heapq
from functools import cached_property

import numpy as np

from core.scheduling.calendars import Ints
from core.scheduling.parts import Kind
from core.scheduling.project import Project
from core.scheduling.result import Goal, Schedule
from core.scheduling.search.builders import effort_of
from core.scheduling.search.general.decode import BROKEN, decode, tighten
from core.scheduling.search.general.desk import LOOSE, TASTE_SHIFT, Sheet, empty_desk
from core.scheduling.search.general.island import Island, breed, improve, new_island
from core.scheduling.search.general.rosters import TASTE_BITS, choose
from core.scheduling.search.general.tables import FINISH, START, tables_of, urgency
from core.scheduling.search.packed import FORWARD, Indices
from core.scheduling.search.population import VACANT

_ALWAYS_RETHINK = 256
_HASTE = 0.001  # what time counts for, beside the share of resources and skills that a mode takes


class GeneralBuilder:
    def __init__(self, project: Project, goal: Goal, deadline: int | None) -> None:
        self.project, self.tables = project, tables_of(project, goal, deadline)
        self.effort = max(3, effort_of(project))
        self._desk, self._dice = empty_desk(self.tables), np.zeros(1, np.uint64)
        self._urgency = urgency(project, goal)
        self._rule = self._order(self._urgency)

    def by_rule(self) -> Schedule | None:
        self.trial()
        return self._schedule(self._desk.sheet, FORWARD) if self._cost < BROKEN else None

    def following(self, wishes: Schedule) -> Schedule | None:
        desk = self._desk
        desk.bench.order[:], desk.genes[:] = (
            self._order(np.array(wishes.starts)),
            self._genes(wishes),
        )
        cost = decode(self.tables, desk, FORWARD, 0, 0, self._dice)
        return self._schedule(desk.sheet, FORWARD) if cost < BROKEN else None

    def trial(self) -> int:
        self._desk.bench.order[:], self._desk.genes[:], self._dice[:] = self._rule, self._lean, 0
        self._cost = decode(self.tables, self._desk, FORWARD, 0, _ALWAYS_RETHINK, self._dice)
        return int(self._desk.sheet.times.max())

    def tidied(self, schedule: Schedule) -> Schedule:
        project, desk = self.project, self._desk
        desk.bench.order[:], desk.genes[:] = project.by_time(schedule.starts), self._genes(schedule)
        desk.sheet.ways[:] = self.tables.first_way[:-1] + self._choices(schedule)
        desk.sheet.times[:] = schedule.starts, project.finishes(schedule.starts, schedule.modes)
        desk.sheet.times[:] //= project.tick
        desk.sheet.crews[:] = -1
        for row, crew in zip(desk.sheet.crews, schedule.crews, strict=False):
            row[: len(crew)] = crew
        tighten(self.tables, desk, max(3, 100_000 // len(project.tasks)))
        self._sign_off(desk.sheet)
        return self._schedule(desk.sheet, FORWARD)

    def _sign_off(self, sheet: Sheet) -> None:
        """Give a task that takes no time to workers who are not in the middle of another."""
        staff, roster, (starts, finishes) = self.tables.staff, self._desk.roster, sheet.times
        for task in np.flatnonzero(
            (starts == finishes) & (staff.way_crew[sheet.ways] >= 0)
        ).tolist():
            crew, time = staff.way_crew[sheet.ways[task]], starts[task]
            candidates = staff.candidates.cells[slice(*staff.candidates.bounds[crew : crew + 2]), 0]
            roster.soonest[:] = time
            roster.cost[: len(candidates)] = np.isin(
                candidates, sheet.crews[(starts < time) & (time < finishes)]
            )
            if choose(staff, roster, crew, task, time, 0):
                sheet.crews[task, : staff.sizes[crew]] = roster.chosen[: staff.sizes[crew]]

    def island(self, size: int, span: int, rng: np.random.Generator) -> Island:
        return new_island(self.tables, size, span, rng)

    def adopt(self, island: Island, schedule: Schedule | None, radius: int) -> None:
        if schedule:
            seeds = [(self._order(np.array(schedule.starts), tied=False), self._genes(schedule))]
        else:
            seeds = [(self._order(keys), self._lean.tolist()) for keys in self._rules()]
        for order, genes in seeds:
            island.desk.bench.order[:], island.desk.genes[:] = order, genes
            improve(self.tables, island, FORWARD, VACANT, radius, 3)

    def recall(self, island: Island, genome: Indices, side: int, radius: int) -> None:
        island.desk.genome[:] = genome
        improve(self.tables, island, 1 - side if self.tables.symmetric else side, VACANT, radius, 3)

    def breed(
        self, island: Island, schedules: int, radius: int, bound: int, at_random: bool
    ) -> int:
        return breed(self.tables, island, island.population, schedules, radius, bound, at_random)

    def best_of(self, island: Island) -> Schedule | None:
        cost, direction = island.best[:2]
        return self._schedule(island.best_sheet, direction) if cost < BROKEN else None

    def _rules(self) -> list[Ints]:
        """Besides the rule, put first what is hard to fit in later: long work for large crews."""
        project = self.project
        if not project.workers:
            return [self._urgency]
        sizes = np.array([project.crews[own[0].needs].size for own in project.options])
        return [self._urgency - k * sizes**2 * project.durations for k in (0, 1, 8)]

    def _order(self, keys: Ints, tied: bool = True) -> list[int]:
        """Take the ready task with the least key. Tasks tied by maximum lags stay together."""
        project, by_need = self.project, self.project.by_need(keys)
        if not (tied and project.has_loops):
            return list(by_need)
        own = np.argsort(by_need).tolist()
        knot, members = list(range(len(own))), dict[int, list[int]]()
        for group in project.knots:
            for i in group:
                knot[i] = group[0]
        for i in by_need.tolist():
            members.setdefault(knot[i], []).append(i)
        waits = dict.fromkeys(members, 0)
        for i, before in enumerate(project.predecessors):
            waits[knot[i]] += sum(knot[k] != knot[i] for k in before)
        ready = sorted((own[tasks[0]], k) for k, tasks in members.items() if not waits[k])
        order: list[int] = []
        while ready:
            k = heapq.heappop(ready)[1]
            order += members[k]
            for after in (knot[j] for i in members[k] for j in project.successors[i]):
                waits[after] -= 1
                if after != k and not waits[after]:
                    heapq.heappush(ready, (own[members[after][0]], after))
        return order

    @cached_property
    def _lean(self) -> Ints:
        """Choose the modes that take the least of the stocks, and then the least work."""
        tables, project = self.tables, self.project
        spent = (tables.spends / tables.stocks.clip(1)).sum(axis=1)
        held = {r: max(project.resources[r].capacities) for r in project.binding_of(Kind.RENEWABLE)}
        work = [
            mode.duration
            * (
                _HASTE
                + sum(d.amount / held[d.resource] for d in mode.demands if held.get(d.resource))
                + sum(n.count / project.crews.mask(n).bit_count() for n in mode.needs)
            )
            for modes in project.options
            for mode in modes
        ]
        tasks = np.repeat(np.arange(len(project.tasks)), np.diff(tables.first_way))
        return np.asarray(
            np.lexsort((np.array(work, float), spent, tasks))[tables.first_way[:-1]]
            - tables.first_way[:-1]
        )

    def _choices(self, schedule: Schedule) -> list[int]:
        modes = schedule.modes or (0,) * len(schedule.starts)
        pairs = zip(self.project.usable, modes, strict=True)
        return [usable.index(mode) if mode in usable else 0 for usable, mode in pairs]

    def _genes(self, schedule: Schedule) -> list[int]:
        early = np.array(schedule.starts) < self.tables.planned * self.project.tick
        genes: list[int] = (self._choices(schedule) + LOOSE * early).tolist()
        for i, crew in enumerate(schedule.crews):
            for worker in crew:
                genes[i] |= 1 << TASTE_SHIFT + worker % TASTE_BITS
        return genes

    def _schedule(self, sheet: Sheet, direction: int) -> Schedule:
        times = (
            sheet.times[START] if direction == FORWARD else sheet.times.max() - sheet.times[FINISH]
        )
        choices = (sheet.ways - self.tables.first_way[:-1]).tolist()
        return Schedule(
            tuple((times * self.project.tick).tolist()),
            tuple(usable[k] for usable, k in zip(self.project.usable, choices, strict=True)),
            tuple(tuple(sorted(w for w in row if w >= 0)) for row in sheet.crews.tolist()),
        )
