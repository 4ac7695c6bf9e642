"""One execution, with the candidates at each decision, and its check against the rules."""

from dataclasses import replace

import numpy as np

from core.scheduling.calendars import Ints
from core.scheduling.checker import Violation, violations
from core.scheduling.execution.contest import Contest
from core.scheduling.execution.dispatch import WAIT
from core.scheduling.execution.floor import DURATION, NONE, TASK, contested
from core.scheduling.execution.obstacles import BREAK, CREW, FITS, LINKS
from core.scheduling.execution.perfect import stops_in
from core.scheduling.execution.policies import Verdict, shortlist
from core.scheduling.execution.records import Candidate, Decision, Lack, Ready, Replay
from core.scheduling.execution.risk import misses
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.state import BROKEN, LOST, NOW, ORDER, RESERVED, WAY, WORK, State
from core.scheduling.execution.trials import broken_rules, new_bench
from core.scheduling.parts import ALWAYS, Kind
from core.scheduling.search.general.tables import FINISH, START

_EFFORT = 1.5e7  # for the candidates of all decisions that the policy did not weigh
_FUTURES = (16, 200)
_READY = 40  # tasks listed at a decision
_LACKS = {FITS: Lack.NOTHING, LINKS: Lack.LINKS, BREAK: Lack.BREAK, CREW: Lack.CREW}


def replay(contest: Contest, policy: str, scenario: int, focus: int | None = None) -> Replay:
    """Replay a scenario, counted from 0, as it went in the contest.

    On a large project, candidates get their figures only where the task in `focus` starts.
    """
    shop, fine = contest.shop, contest.shop.fine
    scribe = _Scribe(shop, contest.rng(5), focus)
    state, _ = contest.carried_out(policy, scenario, scribe.note)
    if not state.clock[BROKEN] and (broken := audit(shop, state)):
        raise RuntimeError(f"The execution breaks a rule. {broken[0].message}")
    plan, stops = (
        shop.schedule_in(state),
        stops_in(shop, contest.world(scenario), int(state.clock[NOW])),
    )
    starts, finishes, works = (
        tuple((state.tasks[k] / fine).tolist()) for k in (START, FINISH, WORK)
    )
    return Replay(
        policy,
        scenario,
        starts,
        finishes,
        works,
        plan.modes,
        plan.crews,
        tuple((shop.latest_starts / fine).tolist()),
        tuple(replace(stop, begins=stop.begins / fine, ends=stop.ends / fine) for stop in stops),
        tuple(scribe.decisions),
        misses(shop, broken_rules(shop.floor, state)),
        bool(state.clock[BROKEN]),
        shop.device,
    )


def audit(shop: Shop, state: State) -> list[Violation]:
    """Put an execution through the checker, with each task as long as it held its resources.

    Left out are the rules that hang on durations which were not known at the start.
    """
    lengths = shop.floor.ways[:, DURATION].copy()
    lengths[state.tasks[WAY]] = state.tasks[WORK] + state.tasks[LOST]
    project, plan = shop.lasting(lengths), shop.schedule_in(state)
    kept = [
        replace(k, max_lag=None) for k in project.links if k.type[1] == "S" and (k.lag or 0) >= 0
    ]
    open_ended = {"start_by": None, "deadline": None, "pinned": None, "finish_from": None}
    project = replace(
        project,
        tasks=tuple(replace(task, **open_ended) for task in project.tasks),  # type: ignore[arg-type]
        links=tuple(link for link in kept if link.lag is not None),
        resources=tuple(
            replace(r, capacity=max(r.capacities), changes=()) for r in project.resources
        ),
        workers=tuple(replace(one, absences=(), calendar=ALWAYS) for one in project.workers),
    )
    return violations(project, plan.starts, plan.modes, plan.crews)


class _Scribe:
    """Writes decisions down. Its own futures change nothing in the execution."""

    def __init__(self, shop: Shop, rng: np.random.Generator, focus: int | None) -> None:
        self.decisions: list[Decision] = []
        self._shop, self._rng, self._focus = shop, rng, focus
        self._bench = new_bench(shop.floor, rng)
        self._futures = int(min(_FUTURES[1], _EFFORT / shop.load / len(shop.project.tasks)))
        self._supplies: list[int | None] = [*contested(shop.project)]
        self._supplies += [None] * len(shop.project.workers)
        self._supplies += shop.project.binding_of(Kind.BALANCE)

    def note(self, seen: Situation, listed: Ints, moves: list[int], verdict: Verdict) -> None:
        situation, ways = replace(seen, bench=self._bench, rng=self._rng), self._shop.floor.ways
        move, ends = verdict.move, verdict.ends
        task = None if move == WAIT else int(ways[move, TASK])
        startable = [each for each in moves if each != WAIT] if task is None else [move]
        if not any(self._is_work(int(ways[way, TASK]), way) for way in startable):
            return
        wanted = self._futures >= _FUTURES[0] or (task is not None and task == self._focus)
        if wanted and not ends:
            futures = situation.futures(max(self._futures, 4 * _FUTURES[0] * (task == self._focus)))
            others = moves if verdict.contested else [each for each in moves if each == WAIT]
            ends = {each: situation.ends(listed, futures, each) for each in shortlist(move, others)}
        order = sorted(ends, key=lambda each: (each != move, ends[each][0].sum()))
        self.decisions.append(
            Decision(
                situation.now / self._shop.fine,
                task,
                self._ready(situation, listed, task),
                tuple(self._candidate(each, ends[each], ends[move]) for each in order),
                ends[move].shape[1] if ends else 0,
                weighed=bool(verdict.ends),
                overruled=bool(verdict.ends) and move != next(iter(verdict.ends)),
                contested=verdict.contested,
            )
        )

    def _is_work(self, task: int, way: int) -> bool:
        done = self._shop.project.tasks[task].finished is not None
        return bool(self._shop.floor.ways[way, DURATION]) and not done

    def _candidate(self, move: int, ends: Ints, chosen: Ints) -> Candidate:
        floor, fine, root = self._shop.floor, self._shop.fine, ends.shape[1] ** 0.5
        task = None if move == WAIT else int(floor.ways[move, TASK])
        mode = 0 if task is None else self._shop.project.usable[task][move - floor.first_way[task]]
        makespans, (costs, losses) = ends[1] / fine, (ends - chosen) / fine
        finish = float(makespans.mean()), float(makespans.std(ddof=1) / root)
        loss = float(losses.mean()), float(losses.std(ddof=1) / root)
        return Candidate(task, mode, *finish, *loss, float((costs - losses).mean()))

    def _ready(self, situation: Situation, listed: Ints, chosen: int | None) -> tuple[Ready, ...]:
        """Describe each task by a way that fits, or else by its planned one."""
        floor, found = self._shop.floor, dict[int, tuple[int, int]]()
        for way, short, turn in situation.options(listed).tolist():
            task = int(floor.ways[way, TASK])
            telling = short == FITS or way == floor.planned[task] or task not in found
            if self._is_work(task, way) and telling and found.get(task, (LINKS,))[0] != FITS:
                found[task] = short, turn
        return tuple(
            Ready(
                task,
                _LACKS.get(short, Lack.RESOURCE),
                self._supplies[short] if short >= 0 else None,
                None if turn == FITS else self._first_in_turn(situation, listed, turn),
            )
            for k, (task, (short, turn)) in enumerate(found.items())
            if k < _READY or task in (chosen, self._focus)
        )

    def _first_in_turn(self, situation: Situation, listed: Ints, supply: int) -> int:
        (bounds, cells), order = self._shop.floor.queues, listed[ORDER]
        users = np.searchsorted(bounds, np.flatnonzero(cells[:, 0] == supply), "right") - 1
        waiting = users[
            (situation.state.tasks[START, users] == NONE) & (listed[RESERVED, users] > 0)
        ]
        return int(order[np.isin(order, waiting)][0])
