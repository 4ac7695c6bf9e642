"""One trial: an instance's run is done again with other settings, wherever this is called.

An instance travels as the files of its run, so a worker needs no shared folder.
"""

import math
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic_core import to_jsonable_python

from core.errors import InputError, MachineError, machine_limits, quoted
from core.studies.design import Value
from core.studies.records import Trial
from explain.wording import listed
from runs.job import Sink
from runs.jobs import AnyJob, job_named, subject_of
from runs.store import Run
from runs.worker import perform

_NOT_COPIED = "lock", "cancel", "error.log"


class Unmeasured(InputError):
    """No trial will have the figure that is asked for."""


@dataclass(frozen=True)
class Order:
    trial: Trial
    job: str
    files: Mapping[str, bytes]
    values: Mapping[str, Value]
    measure: str


def files_in(folder: Path) -> dict[str, bytes]:
    """Return a run's files, without the answers to its questions."""
    paths = [*folder.glob("*"), *folder.glob("inputs/*")]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and path.name not in _NOT_COPIED and path.suffix != ".draft"
    }


def lay_out(folder: Path, files: Mapping[str, bytes]) -> None:
    (folder / "inputs").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def job_called(name: str) -> AnyJob:
    if job := job_named(name):
        return job
    raise InputError(f"There is no job {quoted(name)}. `whyplan study jobs` lists them.")


def tried(order: Order) -> Trial:
    job = job_called(order.job)
    for module in job.late_modules:  # or the first trial would pay for them
        import_module(module)
    with machine_limits(), tempfile.TemporaryDirectory(prefix="whyplan-") as folder:
        lay_out(Path(folder), order.files)
        try:
            with machine_limits():
                run = _readied(job, Run(Path(folder)), order.values)
                with run.lock():
                    result, seconds = perform(run, Sink(lambda _: None, lambda: False))
                value = _measured(job, run, result, order.measure)
                fault = job.summary(run, result) if value is None else ""
        except Unmeasured, MachineError:
            raise
        except Exception as error:
            kind = f"{type(error).__name__}: " * (not isinstance(error, InputError))
            return replace(order.trial, fault=f"{kind}{error}")
    return replace(order.trial, value=value, seconds=seconds, fault=fault)


def _readied(job: AnyJob, copy: Run, values: Mapping[str, Value]) -> Run:
    if subject_of(job).name != job.name:
        return job.question(copy, job.settings.checked(values))
    job.detach(copy)
    request = Run(copy.folder).request
    copy.write("request", replace(request, settings=request.settings | dict(values)))
    (copy.folder / "result.json").unlink(missing_ok=True)
    return Run(copy.folder)


def _measured(job: AnyJob, run: Run, result: object, measure: str) -> float | None:
    if job.quality and not measure:
        return job.quality.of(run, result)
    figures = dict(_figures(to_jsonable_python(result, inf_nan_mode="null", bytes_mode="base64")))
    if measure not in figures:
        problem = f"has no figure {quoted(measure)}" if measure else "has no figure of its own"
        names = listed(sorted(figures, key=lambda name: name.count(".")), 40, "or")
        raise Unmeasured(f"{job.name} {problem} to judge by. Give as the measure {names}.")
    value = figures[measure]
    return value if value is not None and math.isfinite(value) else None


def _figures(part: Any, path: str = "") -> Iterator[tuple[str, float | None]]:
    """Name each number in a result by its path. Over a list, take the mean, and the count."""
    if isinstance(part, dict):
        for name, inner in part.items():
            yield from _figures(inner, f"{path}.{name}".lstrip("."))
    elif isinstance(part, list):
        yield f"{path}.count", len(part)
        columns: dict[str, list[float]] = {}
        for name, value in (figure for inner in part for figure in _figures(inner, path)):
            columns.setdefault(name, []).extend([] if value is None else [value])
        for name, values in columns.items():
            if name != f"{path}.count":
                yield name, fmean(values) if values else None
    elif not isinstance(part, str):
        yield path, None if part is None else float(part)
