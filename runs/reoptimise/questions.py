"""Questions about a re-optimised plan. Each is answered by solving again."""

import re
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from core.budget import Budget, Cancelled, Status
from core.errors import InputError, quoted
from core.reoptimise.cases import Case
from core.reoptimise.formats import opened
from core.reoptimise.history import cases_in
from core.reoptimise.power.anomalies import parse_hours
from core.reoptimise.records import METHODS
from core.reoptimise.solvers import start_solvers, usual_threads
from explain.reoptimise.records import Race, Racer, Solution, Split, WhatIf
from explain.shapley import Coalition, joining_orders, shapley_values
from runs.job import Job, Sink, named
from runs.reoptimise.inputs import Given, stored_case
from runs.reoptimise.settings import RaceSettings, SplitSettings, Timed, WhatIfSettings
from runs.reoptimise.solving import PLAN, SHORTFALL_SECONDS, SOLVED, planned, solution_of, warm
from runs.store import Run

if TYPE_CHECKING:
    from core.arrays import Floats
    from core.reoptimise.problem import Problem
    from core.reoptimise.solve import Solved


class _Again:
    """A run's problem and history, to solve variations of it."""

    def __init__(self, run: Run, settings: Timed, sink: Sink) -> None:
        from core.reoptimise.learning import Lessons
        from core.reoptimise.problems import problem_in

        given = Given.of(run)
        suffix = opened(given.name, given.content)[0]
        self.problem = problem_in(suffix, (run.folder / SOLVED).read_bytes())
        self.lessons = Lessons(self.problem, cases_in(given.history))
        self._settings, self._sink = settings, sink

    def solve(
        self,
        problem: Problem,
        reference: Case | None,
        method: str = "auto",
        ideal: Floats | None = None,
    ) -> Solved:
        from core.reoptimise.solve import solve

        start_solvers(usual_threads())
        budget, seed = self._settings.budget(self._sink), self._settings.seed
        found = solve(problem, method, budget, self.lessons, reference, seed=seed, ideal=ideal)
        if self._sink.cancelled():
            raise Cancelled
        return found


def _race(question: Run, settings: RaceSettings, sink: Sink) -> Race:
    from core.reoptimise.solve import method_for

    asked = named(settings.methods, (*METHODS, "perfect"))
    solution, again = solution_of(question.parent), _Again(question.parent, settings, sink)
    best, kept = solution.result.outcome, solution.reference
    race = Race(settings.seconds, best.cost, [], [])
    for method in sorted(asked, key=lambda name: name == "perfect"):
        lacking = method_for(again.problem, method, again.lessons, kept) != method
        if lacking or (method == "perfect" and best.cost is None):
            race = replace(race, left_out=[*race.left_out, method])
            continue
        ideal = np.round(best.plan[: solution.result.decisions])
        found = again.solve(
            again.problem, kept, method, ideal if method == "perfect" else None
        ).outcome
        if found.cost is not None and (best.cost is None or found.cost < best.cost):
            best = found
        racer = Racer(method, found.status, found.trace())
        sink.report(race := replace(race, best=best.cost, racers=[*race.racers, racer]))
    return race


class _NoPlan(Exception):
    pass


def _split(question: Run, settings: SplitSettings, sink: Sink) -> Split:
    from core.reoptimise.problems import between, problem_in

    solution = planned(question.parent)
    kept, outcome = solution.reference, solution.result.outcome
    if not kept or solution.reference_cost is None:
        raise InputError("This run has no priced reference. Give it an anomaly, a history or one.")
    again = _Again(question.parent, settings, sink)
    causes, mixed = between(problem_in(kept.suffix, kept.source), again.problem)
    if not causes:
        return Split([])
    doubts = []

    @cache
    def cost(chosen: Coalition) -> float:
        names = [causes[k] for k in sorted(chosen)]
        found = (
            kept
            if not names
            else outcome
            if names == causes
            else again.solve(mixed(names), kept).outcome
        )
        if found.cost is None:
            raise _NoPlan(names)
        doubts.append(np.inf if found.bound is None else found.cost - found.bound)
        return found.cost

    try:
        shares, _ = shapley_values(joining_orders(len(causes), 0, np.random.default_rng(0)), cost)
    except _NoPlan as stuck:
        return Split(causes, stuck=stuck.args[0])
    return Split(causes, shares.tolist(), max(doubts) if np.isfinite(doubts).all() else None)


def held(solution: Solution, settings: WhatIfSettings) -> tuple[list[int], float]:
    """Return the hours and the value that a question asks for."""
    solution.places(settings.unit)
    text = {"off": "0", "on": "1"}.get(settings.keep.lower(), settings.keep)
    if not re.fullmatch("[01]" if solution.system else r"-?\d{1,15}", text):
        remedy = "off or on" if solution.system else "a whole number"
        raise InputError(f"It cannot be kept at {quoted(settings.keep)}. Write {remedy}.")
    if settings.during and not solution.system:
        raise InputError("Only a power system has hours. Leave them out.")
    return list(parse_hours(settings.during, solution.system)) if solution.system else [1], int(
        text
    )


def _what_if(question: Run, settings: WhatIfSettings, sink: Sink) -> WhatIf:
    from core.reoptimise.shortfall import shortfall

    solution = planned(question.parent)
    hours, value = held(solution, settings)
    places = solution.places(settings.unit)[np.array(hours) - 1]
    if (solution.decided[places] == value).all():
        return WhatIf(settings.unit, hours, value, solution.result.outcome)
    again = _Again(question.parent, settings, sink)
    problem = again.problem.holding(places, value)
    outcome, misses = again.solve(problem, stored_case(question.parent, PLAN)).outcome, []
    if outcome.status is Status.INFEASIBLE:
        misses = shortfall(problem, Budget(SHORTFALL_SECONDS, None, sink.cancelled))
    return WhatIf(settings.unit, hours, value, outcome, misses)


RACE = Job(
    "reoptimise.race",
    RaceSettings,
    Race,
    _race,
    lambda _, race: f"{len(race.racers)} of the methods have run.",
    warm,
)
SPLIT = Job(
    "reoptimise.split",
    SplitSettings,
    Split,
    _split,
    lambda *_: "The difference is split.",
    warm,
)
WHAT_IF = Job(
    "reoptimise.what-if",
    WhatIfSettings,
    WhatIf,
    _what_if,
    lambda *_: "The question is solved.",
    warm,
)
