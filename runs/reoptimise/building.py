"""The job that solves past cases into a history. Run again, it solves only what is missing."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import numpy as np

from core.batches import workers
from core.budget import Budget, Status
from core.errors import InputError, located
from core.reoptimise.cases import Case
from core.reoptimise.formats import POWER, opened
from core.reoptimise.history import MAX_CASES, case_files, cases_in, file_name, keep
from core.reoptimise.power.anomalies import draw_anomaly
from core.reoptimise.power.differences import with_missing_units
from core.reoptimise.power.files import read_system, write_system
from core.reoptimise.power.system import Dispatch
from core.reoptimise.scores import gap
from core.reoptimise.solvers import usual_threads
from explain.reoptimise import words
from explain.reoptimise.records import Built, Entry
from explain.wording import counted
from runs.job import Job, Sink
from runs.reoptimise.inputs import MODEL, history_in, history_input, system_in
from runs.reoptimise.settings import HistorySettings
from runs.reoptimise.solving import warm
from runs.store import Run

if TYPE_CHECKING:
    from core.reoptimise.batch import Wanted


def start_history(
    files: Mapping[str, bytes], known: Mapping[str, bytes], settings: HistorySettings
) -> Run:
    """`known` holds solved cases to add to, beside those in the settings' folder."""
    if not files:
        raise InputError("There are no past cases. Give their files.")
    if len(files) * (1 + settings.anomalies) > MAX_CASES:
        raise InputError(f"That is over the limit of {MAX_CASES:,} cases. Ask for fewer.")
    for name, content in files.items():
        if not system_in(name, content, settings.hours) and settings.anomalies:
            raise InputError(f"{name}: Anomalies are drawn for power systems only. Leave them out.")
    title = f"History of {PurePath(next(iter(files))).name}"
    title += f" and {counted(len(files) - 1, 'other')}" * (len(files) > 1)
    inputs = {MODEL + name: content for name, content in files.items()} | history_input(known)
    return HISTORY.create(title, list(files), settings, inputs)


def folder_of(run: Run) -> Path:
    return Path(run.request.settings["folder"] or run.folder / "history")


def files_of(run: Run) -> dict[str, bytes]:
    return case_files(folder) if (folder := folder_of(run)).is_dir() else {}


def _anomalies(day: Case, settings: HistorySettings) -> list[Wanted]:
    """The same day and seed always give the same anomalies."""
    from core.reoptimise.batch import Wanted

    system = read_system(day.source)
    energy = Dispatch.of(day.plan, system.hours).output_mw.sum(axis=1).clip(0)
    rng = np.random.default_rng([settings.seed, *file_name(day.source).encode()])
    drawn = [draw_anomaly(system, energy, rng) for _ in range(settings.anomalies)]
    return [
        Wanted(f"{day.title}, {each}", POWER, write_system(each.applied(system)), day)
        for each in drawn
    ]


def _entry(title: str, found: Case | Status, sense: int, status: str) -> Entry:
    if not isinstance(found, Case):
        return Entry(title, found.value)
    left = int(found.left.sum()) if found.evidence else None
    return Entry(
        title, status, sense * found.cost, found.bound and -gap(found.bound, found.cost), left
    )


def _days(run: Run, hours: int | None, stored: list[Case]) -> tuple[list[Wanted], int]:
    """Read and check all files, so that none is refused after others are solved.

    Return them with the sense of their objective.
    """
    from core.reoptimise.batch import Wanted
    from core.reoptimise.problems import check_fit, problem_in
    from core.reoptimise.solve import as_case

    days, known = [], stored
    for name, content in run.inputs_under(MODEL).items():
        system = system_in(name, content, hours)
        if system and known and known[0].suffix == POWER:
            system = with_missing_units(system, read_system(known[0].source))[0]
        with located(name):
            source = (POWER, write_system(system)) if system else opened(name, content)
            check_fit(problem := problem_in(*source), known)
        days.append(Wanted(PurePath(name).name, *source))
        known = known or [as_case(problem, np.zeros(0), np.inf)]
    return days, problem.sense


@contextmanager
def _solvers(
    settings: HistorySettings, sink: Sink
) -> Iterator[tuple[Executor, int, Callable[[], Budget]]]:
    """Here, one case takes all cores. A cluster takes one for each worker."""
    if settings.cluster.strip():
        with workers(settings.cluster, 0) as team:
            yield team.executor, team.count, partial(Budget, settings.seconds, settings.steps)
    else:
        with ThreadPoolExecutor(1) as executor:
            yield executor, 1, partial(settings.budget, sink)


def _detach(run: Run) -> None:
    """A trial must neither write to the user's history, nor find its cases solved there."""
    settings = run.request.settings | {"folder": "", "cluster": ""}
    run.write("request", replace(run.request, settings=settings))


def _build(run: Run, settings: HistorySettings, sink: Sink) -> Built:
    from core.reoptimise.batch import solve_all

    folder, given = folder_of(run), history_in(run)
    stored = cases_in(given | files_of(run))
    days, sense = _days(run, settings.hours, stored)
    keep(folder, cases_in(given))
    cases = {file_name(case.source): case for case in stored}
    built = Built(len(days) * (1 + settings.anomalies), len(cases), [])

    def work_off(wanted: list[Wanted]) -> None:
        nonlocal built
        fresh = {file_name(each.source): each for each in wanted}
        fresh = {name: each for name, each in fresh.items() if name not in cases}
        with _solvers(settings, sink) as (executor, wave, budget):
            known = list(cases.values())
            solved = solve_all(
                list(fresh.values()), known, budget, executor, wave, settings.seed, usual_threads()
            )
            for each in wanted:
                name, status = file_name(each.source), "solved before"
                found: Case | Status = cases.get(name, Status.UNKNOWN)
                if fresh.pop(name, None):
                    (_, found), status = next(solved), "solved"
                    if isinstance(found, Case):
                        keep(folder, [found])
                        cases[name] = found
                entry = _entry(each.title, found, sense, status)
                built = replace(built, kept=len(cases), entries=[*built.entries, entry])
                sink.going_on(built)

    work_off(days)
    for day in days if settings.anomalies else ():
        if solved_day := cases.get(file_name(day.source)):
            work_off(_anomalies(solved_day, settings))
    return built


HISTORY = Job(
    "reoptimise.history",
    HistorySettings,
    Built,
    _build,
    lambda _, built: words.built(built),
    warm,
    usual_threads,
    detach=_detach,
)
