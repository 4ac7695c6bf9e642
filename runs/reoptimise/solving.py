"""The job that re-optimises one model."""

from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING

from core.budget import Budget, Status
from core.errors import InputError, located
from core.reoptimise.cases import SUFFIX, Case, read_case, write_case
from core.reoptimise.formats import POWER, opened
from core.reoptimise.history import cases_in
from core.reoptimise.power.differences import with_missing_units
from core.reoptimise.power.files import read_system
from core.reoptimise.records import LEARNED, Outcome
from core.reoptimise.solvers import start_solvers, usual_threads
from explain.reoptimise import words
from explain.reoptimise.records import Forecast, Result, Solution
from explain.wording import listed
from runs.job import Job, Quality, Sink
from runs.reoptimise.inputs import Given, changed, check_anomaly, stored_case, system_in
from runs.reoptimise.settings import SolveSettings
from runs.store import Run

if TYPE_CHECKING:
    from core.reoptimise.learning import Lessons
    from core.reoptimise.problem import Problem
    from core.reoptimise.solve import Solved

# Files in the run's folder: the model as it was solved, and two solved cases.
SOLVED, PLAN, KEPT = "solved.model", "plan" + SUFFIX, "reference" + SUFFIX
_REFERENCE_SHARE = 0.35
SHORTFALL_SECONDS = 10.0


def start_solve(given: Given, settings: SolveSettings) -> Run:
    check_anomaly(system_in(given.name, given.content, settings.hours), settings)
    parts = {"outage of": settings.outage, "demand": settings.demand, "wind": settings.wind}
    said = [f"{what} {text.strip()}" for what, text in parts.items() if text.strip()]
    said += [settings.method] * (settings.method != "auto")
    return SOLVE.create(
        ", ".join([PurePath(given.name).name, *said]), given.name, settings, given.files()
    )


def _problems(
    given: Given, settings: SolveSettings, known: list[Case], notes: list[str]
) -> tuple[Problem, Problem]:
    """Return the problem as the file has it, and with the anomaly."""
    from core.reoptimise.general.programme import Programme
    from core.reoptimise.power.commitment import Commitment

    if not (system := system_in(given.name, given.content, settings.hours)):
        with located(given.name):
            return (problem := Programme(*opened(given.name, given.content))), problem
    if known and known[0].suffix == POWER:
        system, missing = with_missing_units(system, read_system(known[0].source))
        if missing:
            notes.append(f"The file lacks {listed(missing)} of the known units: out all day.")
    with located(given.name):
        nominal, after = Commitment(system), changed(system, settings)
        return nominal, nominal if after == system else Commitment(after)


def _reference(
    given: Given,
    nominal: Problem,
    problem: Problem,
    lessons: Lessons,
    budget: Budget,
    notes: list[str],
) -> Case | None:
    """Take the one that is given, or the plan of the day without its anomaly, or the nearest."""
    from core.reoptimise import own, problems
    from core.reoptimise.solve import solve

    if given.reference:
        name, content = given.reference
        with located(name):
            if name.endswith(SUFFIX):
                problems.check_fit(problem, [found := read_case(content)], "reference")
                notes.append(f"The reference is the plan of {found.title}.")
                return found
            decided = own.read_decisions(nominal, name, content)
        found, fault = own.completed(nominal, decided, budget.share(_REFERENCE_SHARE))
        notes.append(
            f"The reference is your plan {name}{f', which does not fit. {fault}' if fault else '.'}"
        )
        return replace(found, title=name)
    if nominal is not problem:
        source = nominal.source()[1]
        if stored := next((case for case in lessons.cases if case.source == source), None):
            notes.append("The reference is the history's plan for this day without the anomaly.")
            return stored
        first = solve(nominal, "auto", budget.share(_REFERENCE_SHARE), lessons)
        if first.case:
            notes.append(
                "The reference is the day without the anomaly, solved first in "
                f"{first.outcome.seconds:.2f} s of the budget."
            )
            start_solvers(usual_threads(), wait=False)
            return replace(first.case, title=given.name)
        notes.append("No plan for the day without the anomaly was found in its part of the budget.")
    if nearest := next(iter(lessons.nearest(problem)), None):
        same = ", which is this very model" * (nearest.source == problem.source()[1])
        notes.append(f"The reference is the nearest past case, {nearest.title}{same}.")
    return nearest


def _fallback(asked: str, used: str, history: int) -> list[str]:
    if used == "guided" != asked:
        lacks = "no history" if not history else "too short a history"
        lacks = lacks if asked in LEARNED else "no reference and no history"
        return [f"There is {lacks}, so nothing was learned: the best baseline, guided, answered."]
    return ["It has no integer variables, so it was solved whole."] * (used != asked)


def _forecast(solved: Solved, lessons: Lessons) -> Forecast | None:
    if not (solved.prediction and solved.case and (seen := solved.case.evidence)):
        return None
    arrays = lessons.grouping.of, lessons.grouping.measures(seen), solved.prediction.terms
    return Forecast(*(each.tolist() for each in (*arrays, solved.prediction.chosen)))


def _solve(run: Run, settings: SolveSettings, sink: Sink) -> Result:
    from core.reoptimise import problems
    from core.reoptimise.general.programme import Programme
    from core.reoptimise.learning import Lessons
    from core.reoptimise.shortfall import shortfall
    from core.reoptimise.solve import solve

    given, notes = Given.of(run), list[str]()
    cases = cases_in(given.history)
    known = (
        cases_in(dict([given.reference]))
        if given.reference and given.reference[0].endswith(SUFFIX)
        else []
    )
    nominal, problem = _problems(given, settings, cases + known, notes)
    with located(given.name):
        problems.check_fit(problem, cases)
    run.write_bytes(SOLVED, problem.source()[1])
    start_solvers(usual_threads())
    budget = settings.budget(sink)
    lessons = Lessons(problem, cases)
    if reference := _reference(given, nominal, problem, lessons, budget, notes):
        run.write_bytes(KEPT, write_case(reference))
    variables = problem.variables if isinstance(problem, Programme) else []

    def result(outcome: Outcome) -> Result:
        said = notes + _fallback(settings.method, outcome.method, len(cases))
        return Result(outcome, len(problem.decisions), problem.sense, variables, len(cases), said)

    with located(given.name):
        solved = solve(
            problem,
            settings.method,
            budget,
            lessons,
            reference,
            seed=settings.seed,
            report=lambda outcome: sink.report(result(outcome)),
        )
    if solved.case:
        run.write_bytes(PLAN, write_case(replace(solved.case, title=run.request.title)))
    found = replace(result(solved.outcome), forecast=_forecast(solved, lessons))
    if solved.outcome.status is Status.INFEASIBLE:
        return replace(
            found, misses=shortfall(problem, Budget(SHORTFALL_SECONDS, None, sink.cancelled))
        )
    return found


def solution_of(run: Run) -> Solution:
    if run.request.job != SOLVE.name or not run.has("result"):
        raise InputError(f"Run {run.id} has no re-optimised plan. Choose one that has.")
    return _solution(run, run.version())


@lru_cache(maxsize=4)
def _solution(run: Run, version: int) -> Solution:
    result, reference = run.read("result", Result), stored_case(run, KEPT)
    if result.variables:
        return Solution(result, reference=reference)
    system = read_system((run.folder / SOLVED).read_bytes())
    return Solution(result, system, reference, read_system(reference.source) if reference else None)


def planned(run: Run) -> Solution:
    if not len((solution := solution_of(run)).plan):
        raise InputError(f"Run {run.id} found no plan. Choose one that did.")
    return solution


def as_reference(run: Run) -> tuple[str, bytes]:
    planned(run)
    if not (run.folder / PLAN).exists():
        raise InputError(f"Run {run.id} has not finished. Choose one that has.")
    return PLAN, (run.folder / PLAN).read_bytes()


def given_again(run: Run) -> Given:
    """Return a run's inputs, with the plan of its model without anomalies as the reference."""
    given = Given.of(run)
    name = KEPT if SolveSettings.checked(run.request.settings).anomalous() else PLAN
    if given.reference or not (run.folder / name).exists():
        return given
    return replace(given, reference=(name, (run.folder / name).read_bytes()))


def figures(run: Run) -> dict[str, str]:
    if run.request.job != SOLVE.name:
        return {"State": run.progress().message}
    solution = solution_of(run)
    outcome, sense = solution.result.outcome, solution.result.sense
    costs = {
        "Objective": outcome.cost,
        "Bound": outcome.bound,
        "Reference": solution.reference_cost,
    }
    found = {name: words.number(sense * cost) for name, cost in costs.items() if cost is not None}
    return found | {"Status": outcome.status.value, "Time": f"{outcome.seconds:.2f} s"}


def warm() -> None:
    from core.reoptimise import problems

    start_solvers(usual_threads(), wait=False)
    problems.warm_up()


SOLVE = Job(
    "reoptimise.solve",
    SolveSettings,
    Result,
    _solve,
    lambda run, result: words.summary(result),
    warm,
    usual_threads,
    quality=Quality("Cost", lambda run, result: result.outcome.cost),
)
