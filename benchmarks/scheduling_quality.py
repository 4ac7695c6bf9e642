"""Project scheduling: plan quality on public instances, beside PyJobShop."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks.table import Rows, Setup
from core.budget import Budget, Status, cores
from core.scheduling.checker import violations
from core.scheduling.parts import Kind
from core.scheduling.project import Project
from core.scheduling.readers import files_at, read_project
from core.scheduling.result import Result
from core.scheduling.solve import solve, warm_up

J120, MPLIB, AIRCRAFT = "psplib/j120", "large/mplib1_set3", "large/aircraft_b737"


@dataclass(frozen=True)
class Known:
    """The best known makespan or, where there is none, a lower bound."""

    path: Path
    makespan: int
    status: str


@dataclass(frozen=True)
class Outcome:
    makespan: int | None
    status: Status
    seconds: float


def instances(folder: Path, step: int = 2, endings: tuple[str, ...] = ("_1.sm",)) -> list[Known]:
    """Return files that no setting was tuned on.

    These are the first of each PSPLIB parameter group, and the first of every few in other sets.
    """
    with (folder / "best_known.csv").open() as file:
        rows = list(csv.DictReader(file))
    chosen = [row for row in rows if row["instance"].endswith(endings)] or rows[::step]
    return [
        Known(
            folder / row["instance"],
            int(row["upper_bound"] or row["lower_bound"] or 0),
            row["status"],
        )
        for row in chosen
    ]


def _raced(
    seconds: float, seed: int, peer: bool, files: dict[str, bytes]
) -> tuple[Result, Outcome | None]:
    """Both solvers run on the same machine, one after the other."""
    warm_up()
    import_module("core.scheduling.exact.constraints")
    result = solve(project := read_project(files), Budget(seconds), seed)
    fits = all(sum(need.count for need in task.needs) < 2 for task in project.tasks)
    return result, _pyjobshop(project, seconds) if peer and fits else None


def quality(folder: str, seconds: float, setup: Setup, step: int = 2) -> Rows:
    known = instances(setup.data / "scheduling" / folder, step)
    race = partial(_raced, seconds, setup.seed, setup.peer)
    raced = setup.spread(race, (files_at(each.path) for each in known))
    ours = [Outcome(r.makespan if r.starts else None, r.status, r.seconds) for r, _ in raced]
    rule = [
        Outcome(r.rule_makespan, Status.UNKNOWN, r.trace[0].seconds if r.trace else 0)
        for r, _ in raced
    ]
    yield _row(known, "whyplan", ours)
    yield _row(known, "its rule", rule)
    if len(theirs := [peer for _, peer in raced if peer]) == len(known):
        matched = [
            next((p.seconds for p in result.trace if p.makespan <= peer.makespan), seconds)
            for result, peer in raced
            if peer and peer.makespan
        ]
        yield _row(known, "PyJobShop", theirs) | {"matched in, s": f"{median(matched or [0]):.3f}"}


def _row(known: list[Known], solver: str, outcomes: list[Outcome]) -> dict[str, str]:
    pairs = list(zip(known, outcomes, strict=True))
    gaps = [(100 * (o.makespan / k.makespan - 1), k) for k, o in pairs if o.makespan and k.makespan]
    closed = [gap for gap, each in gaps if each.status == "optimal"]
    wrong = sum(
        bool(o.makespan)
        if k.status == "infeasible"
        else o.status is Status.INFEASIBLE and k.status != "unknown"
        for k, o in pairs
    )
    seconds = [outcome.seconds for outcome in outcomes]
    return {
        "solver": solver,
        "plans": f"{len(gaps)} of {sum(each.status != 'infeasible' for each in known)}",
        "mean % above best known": f"{fmean(gap for gap, _ in gaps):.2f}" if gaps else "",
        "on optimal rows": f"{fmean(closed):.2f}" if closed else "",
        "at or below": str(sum(gap <= 0 for gap, _ in gaps)),
        "proven optimal": str(sum(o.status is Status.OPTIMAL for o in outcomes)),
        "proven impossible": str(sum(o.status is Status.INFEASIBLE for o in outcomes)),
        "wrong verdicts": str(wrong),
        "seconds (median, mean)": f"{median(seconds):.3f}, {fmean(seconds):.3f}",
        "matched in, s": "",
    }


def _pyjobshop(project: Project, seconds: float) -> Outcome:
    """Solve with PyJobShop's CP-SAT. Building its model is not counted."""
    model, ways = _their_model(project)
    result = model.solve(time_limit=seconds, display=False, num_workers=cores())
    status = {"optimal": Status.OPTIMAL, "infeasible": Status.INFEASIBLE}.get(
        result.status.value.lower()
    )
    if not (starts := [task.start for task in result.best.tasks]):
        return Outcome(None, status or Status.UNKNOWN, result.runtime)
    modes, crews = zip(*(ways[task.mode] for task in result.best.tasks), strict=True)
    if broken := violations(project, starts, modes, crews):
        raise RuntimeError(f"PyJobShop's plan breaks a rule. {broken[0].message}")
    return Outcome(project.makespan(starts, modes), status or Status.FEASIBLE, result.runtime)


def _their_model(project: Project) -> tuple[Any, list[tuple[int, tuple[int, ...]]]]:
    """Each worker who can do a task is a mode there. Also return our mode and crew for each."""
    import pyjobshop

    model, ways = pyjobshop.Model(), []
    resources = [
        (model.add_renewable if each.kind is Kind.RENEWABLE else model.add_consumable)(
            each.capacity
        )
        for each in project.resources
    ]
    workers = [model.add_machine() for _ in project.workers]
    tasks = [model.add_task(earliest_start=task.release) for task in project.tasks]
    for theirs, modes, usable in zip(tasks, project.modes, project.usable, strict=True):
        for k in usable:
            held, amounts = (
                [resources[d.resource] for d in modes[k].demands],
                [d.amount for d in modes[k].demands],
            )
            for crew in [(w,) for w in project.crews[modes[k].needs].candidates.tolist()] or [()]:
                model.add_mode(
                    theirs,
                    held + [workers[w] for w in crew],
                    modes[k].duration,
                    amounts + [0] * len(crew),
                )
                ways.append((k, crew))
    for arc in project.arcs:
        add = model.add_end_before_start if arc.other_finish else model.add_start_before_start
        add(tasks[arc.other], tasks[arc.task], arc.lag)
    return model, ways


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "j30": partial(quality, "psplib/j30", 10),
    "j60": partial(quality, "psplib/j60", 10),
    "j120-1s": partial(quality, J120, 1),
    "j120": partial(quality, J120, 10),
    "rg300": partial(quality, "rg300", 10),
    "mplib": partial(quality, MPLIB, 10),
    "aircraft": partial(quality, AIRCRAFT, 10, step=1),
    "mmlib50": partial(quality, "multimode/mmlib50", 10, step=6),
    "mmlib100": partial(quality, "multimode/mmlib100", 10, step=6),
    "lags-j30": partial(quality, "timelags/j30", 10),
    "lags-ubo100": partial(quality, "timelags/ubo100", 10, step=1),
    "mspsp": partial(quality, "multiskill/mspsp_set1a", 10),
    "imopse": partial(quality, "multiskill/imopse_big", 2, step=2),
}
