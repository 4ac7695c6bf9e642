"""How a job is declared. Its command's options, its form and its worker all come from this."""

import hashlib
import importlib.metadata
import platform
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.budget import Cancelled, cores
from core.errors import InputError, quoted
from explain.wording import listed
from runs.store import Request, Run, State, new_run, whole_or_gone

CLUSTER = "The address of a Dask scheduler, as tcp://HOST:PORT. By default all runs here."


class Settings(BaseModel):
    """A field's title is its label in the form, and its description is its help."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"The setting {first['loc'][0]}: {first['msg']}.") from None

    def time_limit(self) -> float | None:
        return None


def setting(default: Any, title: str, about: str, **limits: Any) -> Any:
    return Field(default, title=title, description=about, **limits)


def automatic(title: str, about: str, usual: str = "auto", **limits: Any) -> Any:
    """Declare a number that is worked out unless it is given."""
    return setting(None, title, about, examples=[usual], **limits)


def named[Name: str](text: str, known: tuple[Name, ...]) -> list[Name]:
    names = list(dict.fromkeys(filter(None, text.lower().replace(" ", "").split(","))))
    if strange := [name for name in names or [""] if name not in known]:
        raise InputError(
            f"{quoted(strange[0])} is not known. Choose from {listed(known, 20, 'or')}."
        )
    return [known[known.index(name)] for name in names]


@dataclass(frozen=True)
class Sink:
    """Where a job leaves its best result so far, and learns that it should stop."""

    report: Callable[[object], None]
    cancelled: Callable[[], bool]

    def going_on(self, result: object) -> None:
        """Report, unless the run is cancelled: then the work ends here."""
        if self.cancelled():
            raise Cancelled
        self.report(result)


@dataclass(frozen=True)
class Quality[R]:
    """The figure by which a study judges a job's results. It is None where one holds no answer."""

    label: str
    of: Callable[[Run, R], float | None]
    more_is_better: bool = False


@dataclass(frozen=True)
class Job[S: Settings, R]:
    """`warm` loads what `work` needs before any clock starts, and `prepare` what it needs for
    some runs only. `summary` is one sentence.

    `work` loads its `late_modules` itself if it needs them, unless an idle worker already has.
    An idle worker warms up for the job that the open page expects, and for no other.
    `detach` readies a copy of a run to be done again, on any machine and with other settings.
    """

    name: str
    settings: type[S]
    result: type[R]
    work: Callable[[Run, S, Sink], R]
    summary: Callable[[Run, R], str]
    warm: Callable[[], None]
    threads: Callable[[], int] = cores
    late_modules: tuple[str, ...] = ()
    prepare: Callable[[Run, S], None] = lambda run, settings: None
    quality: Quality[R] | None = None
    detach: Callable[[Run], None] = lambda run: None

    def create(self, title: str, problem: object, settings: S, inputs: Mapping[str, bytes]) -> Run:
        """Store a new run: the problem as it was read, and the files that it was read from."""
        with whole_or_gone(run := new_run()):
            names = _stored(run, inputs)
            run.write("problem", problem)
            run.write("request", self._request(title, settings, names))
        return run

    def folder_of(self, about: Run, settings: S, inputs: Mapping[str, bytes] = {}) -> Run:
        """Return where a question is kept, whether or not it was asked."""
        digest = hashlib.sha256(settings.model_dump_json().encode())
        for name, content in inputs.items():
            digest.update(ascii(name).encode() + hashlib.sha256(content).digest())
        return Run(about.folder / "answers" / f"{self.name}-{digest.hexdigest()[:12]}")

    def question(
        self, about: Run, settings: S, again: bool = False, inputs: Mapping[str, bytes] = {}
    ) -> Run:
        """Find or make the folder of a question. `again` forgets a try that gave no answer."""
        question = self.folder_of(about, settings, inputs)
        ended = question.has("progress") and question.progress().state
        if again and ended in (State.FAILED, State.CANCELLED):
            shutil.rmtree(question.folder)
        if not question.has("request"):
            with whole_or_gone(question):
                question.folder.mkdir(parents=True, exist_ok=True)
                names = _stored(question, inputs)
                question.write("request", self._request(about.request.title, settings, names))
        return question

    def result_of(self, run: Run) -> R | None:
        """Return the result, or the best so far."""
        return run.read("result", self.result) if run.has("result") else None

    def _request(self, title: str, settings: S, inputs: dict[str, str]) -> Request:
        values = settings.model_dump(mode="json")
        return Request(self.name, title, values, inputs, versions(), time.time())


def _stored(run: Run, inputs: Mapping[str, bytes]) -> dict[str, str]:
    """Copy the user's files, and return each one's own name by the name that it is kept under."""
    run.reserve()
    (run.folder / "inputs").mkdir(exist_ok=True)
    names = {}
    for number, (name, content) in enumerate(inputs.items(), 1):
        stored = str(number) + "".join(
            c for c in PurePath(name).suffix[:8] if c.isalnum() or c == "."
        )
        (run.folder / "inputs" / stored).write_bytes(content)
        names[stored] = name
    return names


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("whyplan", "numba", "numpy", "openap", "ortools", "torch"):
        with suppress(importlib.metadata.PackageNotFoundError):
            found[package] = importlib.metadata.version(package)
    return found
