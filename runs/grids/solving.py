"""The job that solves a file's levels, or checks the user's own plan."""

import time
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from core.budget import Budget, Status
from core.errors import InputError, located
from core.grids.checker import Illegal, check, spelled
from core.grids.level import Level
from core.grids.records import Outcome
from explain.grids import exports, heuristics, views, words
from explain.grids.records import Attempt, Batch
from explain.panels import Panel
from runs.download import usual_downloads
from runs.grids.inputs import level_files, level_of, levels_in, shelf_of
from runs.grids.settings import SolveSettings
from runs.job import Job, Quality, Sink
from runs.store import Run

_LISTED, _DRAWN = 50, 5


def start_solve(files: Mapping[str, bytes], settings: SolveSettings) -> Run:
    if not (names := list(level_files(files))):
        raise InputError("There are no levels. Give a file of them.")
    found = levels_in(files, settings)
    if settings.plan:
        _own(found[0][1], settings.plan)
    name = PurePath(min(names, key=lambda each: each.lower().endswith(".map"))).name
    title = name + f", {heuristics.label(settings.heuristic)}" * (settings.heuristic != "auto")
    return SOLVE.create(title, [entry.number for entry, _ in found], settings, files)


def _own(level: Level, plan: str) -> Outcome:
    moves = "".join(plan.split())
    try:
        length = check(level, moves).length
    except Illegal as fault:
        raise InputError(f"The plan does not solve the level. {fault}") from None
    return Outcome(Status.FEASIBLE, "your own plan", moves=spelled(level, moves), cost=length)


def _solve(run: Run, settings: SolveSettings, sink: Sink) -> Batch:
    from core.grids.solve import solve
    from explain.grids.obstacles import obstacle_in

    found, method = levels_in(run.inputs(), settings), settings.method()
    shelf, attempts = shelf_of(run) if method.learns else None, list[Attempt]()
    due = time.monotonic() + 0.5
    for entry, level in found:
        if shelf:
            shelf.load_for(level.domain, method)
        budget = Budget(settings.seconds, settings.expansions, sink.cancelled)
        with located(entry.source):
            outcome = (
                _own(level, settings.plan)
                if settings.plan
                else solve(level, method, budget, shelf).outcome
            )
        why = obstacle_in(level, budget.share(1)) if outcome.status is Status.INFEASIBLE else None
        attempts.append(Attempt(entry.number, entry.title, outcome, why))
        if outcome.stopped == "cancelled":
            break
        if time.monotonic() > due:
            sink.report(Batch(len(found), attempts))
            if sink.cancelled():
                break
            due = time.monotonic() + 0.5 + len(attempts) / 2000  # a long list is slow to write
    return Batch(len(found), attempts)


def batch_of(run: Run) -> Batch:
    if run.request.job != SOLVE.name or not (found := SOLVE.result_of(run)):
        raise InputError(f"Run {run.id} has no solved levels. Choose one that has.")
    return found


def attempt_of(run: Run, number: int | None) -> tuple[Level, Attempt]:
    for attempt in batch_of(run).attempts:
        if number in (None, attempt.number):
            return level_of(run, attempt.number), attempt
    raise InputError(f"Run {run.id} has no level {number}. Choose one that it tried.")


def batch_json(run: Run) -> dict[str, Any]:
    return {"run": run.id} | exports.batch_data(batch_of(run))


def brief_panels(run: Run) -> list[Panel]:
    batch = batch_of(run)
    return [views.levels(batch, _LISTED) if batch.total > 1 else views.plan(*attempt_of(run, None))]


def _report(run: Run) -> list[Panel]:
    batch = batch_of(run)
    plans = [views.plan(level_of(run, each.number), each) for each in batch.attempts[:_DRAWN]]
    return [views.levels(batch), *plans] if batch.total > 1 else plans


def figures(run: Run) -> dict[str, str]:
    batch = batch_of(run)
    solved = [exports.outcome_data(each.outcome) for each in batch.attempts if each.outcome.solved]
    return {
        "Median of expansions": words.median_expansions(batch),
        "Levels solved": f"{len(solved):,} of {batch.total:,}",
        "Length of all plans": words.number(sum(each["length"] for each in solved)),
        "Time": words.duration(sum(each.outcome.seconds for each in batch.attempts)),
    }


def _length(run: Run, batch: Batch) -> float | None:
    outcomes = [each.outcome for each in batch.attempts]
    if any(each.status is Status.UNKNOWN for each in outcomes):
        return None
    return float(sum(exports.outcome_data(each)["length"] for each in outcomes if each.solved))


def warm() -> None:
    from core.grids.warming import warm_up

    warm_up()


def load_networks(run: Run, settings: Any) -> None:
    if settings.learns():
        shelf_of(None).warm_up()


SOLVE = Job(
    "grid.solve",
    SolveSettings,
    Batch,
    _solve,
    lambda run, batch: words.summary(batch),
    warm,
    lambda: 1,
    prepare=load_networks,
    quality=Quality("Length of all plans", _length),
)
DOWNLOADS = usual_downloads(
    "Plans", lambda run: exports.batch_csv(batch_of(run)), batch_json, _report
)
