"""Instances from files, for the jobs that need nothing else. Any other instance is a stored run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from core.errors import InputError
from runs.store import Run

type Files = Mapping[str, bytes]

SAMPLE = {"vary": ("iterations=30..30000", "method=search,auto"), "fix": ("iterations=200",)}


def _project(files: Files) -> Run:
    from runs.scheduling.settings import SolveSettings
    from runs.scheduling.starting import start_solve

    run = start_solve(files, usual := SolveSettings.checked({}))
    # Its time limit stays open, or the usual one would cut short a trial of many iterations.
    run.write("request", replace(run.request, settings=usual.model_dump(mode="json")))
    return run


def _levels(files: Files) -> Run:
    from runs.grids.settings import SolveSettings
    from runs.grids.solving import start_solve

    return start_solve(files, SolveSettings.checked({}))


def _model(files: Files) -> Run:
    from runs.reoptimise.inputs import Given
    from runs.reoptimise.settings import SolveSettings
    from runs.reoptimise.solving import start_solve

    return start_solve(Given(*next(iter(files.items())), {}), SolveSettings.checked({}))


FROM_FILES: dict[str, Callable[[Files], Run]] = {
    "schedule.solve": _project,
    "grid.solve": _levels,
    "reoptimise.solve": _model,
}


@contextmanager
def drafted(job: str, instances: Iterable[Files]) -> Iterator[list[Run]]:
    """Make runs that are never started or listed, and remove them afterwards."""
    runs: list[Run] = []
    try:
        for files in instances:
            if job not in FROM_FILES:
                raise InputError(f"The instances of {job} are runs. Do one first, and give its id.")
            runs.append(FROM_FILES[job](files))
        yield runs
    finally:
        for run in runs:
            run.delete()


def grouped(files: Files) -> list[Files]:
    """Keep together the tables of one project, and a scenario with the maps."""
    groups: dict[str, dict[str, bytes]] = {}
    maps = {name: held for name, held in files.items() if name.lower().endswith(".map")}
    for name, content in files.items():
        table = name.lower().endswith(".csv") and name.count(".") > 1
        group = groups.setdefault(name.rsplit(".", 2)[0] if table else name, {})
        group |= {name: content} | (maps if name.lower().endswith(".scen") else {})
    return [group for name, group in groups.items() if name not in maps]


def sample() -> list[Files]:
    from core.scheduling.generator import random_project
    from core.scheduling.writer import project_files

    return [project_files(random_project(60, 4, seed), f"generated-{seed}") for seed in (1, 2, 3)]
