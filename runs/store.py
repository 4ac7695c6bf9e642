"""The run store. A run's folder is its only state, and any process may read it at any time."""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import platformdirs
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import TypeAdapter

from core.errors import FULL_DISK, InputError, machine_limits, quoted
from core.text import MAX_DATA_MB, read_file, replace_file

FORMAT = 1
_RESERVE = "reserve"
_ID = re.compile("[0-9a-f]{12}")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(frozen=True)
class Request:
    """What was asked. `inputs` gives the user's name for each file in the folder `inputs`."""

    job: str
    title: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    versions: dict[str, str]
    created: float

    @property
    def domain(self) -> str:
        return self.job.partition(".")[0]

    def described(self) -> str:
        given = [
            f"{name} {value:.15g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in self.settings.items()
            if value not in (None, "")
        ]
        return f"Settings: {', '.join(given)}." if given else ""


@dataclass(frozen=True)
class Progress:
    """`message` sums up the result, or gives the cause of a failure.

    A run that is `refused` failed because its input cannot be used.
    """

    state: State
    message: str = ""
    since: float = field(default_factory=time.time)
    refused: bool = False

    @property
    def active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)


@dataclass(frozen=True)
class Run:
    """A run, or a question about one. Its worker holds the lock for as long as it lives."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def parent(self) -> Run:
        """The run that this question is about."""
        return Run(self.folder.parent.parent)

    @cached_property
    def request(self) -> Request:
        return self.read("request", Request)

    def version(self) -> int:
        """Return a number that changes with the result, for what is worked out from that."""
        return (self.folder / "result.json").stat().st_mtime_ns

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.json").exists()

    def read[T](self, name: str, kind: type[T]) -> T:
        try:
            stored = json.loads((self.folder / f"{name}.json").read_bytes())
            if stored["format"] > FORMAT:
                raise InputError(f"Run {self.id} comes from a newer whyplan. Upgrade to open it.")
            content: T = _adapter(kind).validate_python(stored["content"])
        except OSError, ValueError, KeyError, TypeError:
            raise InputError(
                f"Run {self.id}: {name}.json is missing or damaged. Delete the run and solve again."
            ) from None
        return content

    def write(self, name: str, content: object) -> None:
        body = _adapter(type(content)).dump_json(content)
        self.write_bytes(f"{name}.json", b'{"format":%d,"content":%b}' % (FORMAT, body))

    def write_bytes(self, name: str, content: bytes) -> None:
        replace_file(self.folder / name, content)

    def inputs(self, prefix: str | tuple[str, ...] = "") -> dict[str, bytes]:
        """Return the files that the user gave, under their own names."""
        names = self.request.inputs.items()
        return {
            name: read_file(self.folder / "inputs" / Path(kept).name, MAX_DATA_MB)
            for kept, name in names
            if name.startswith(prefix)
        }

    def inputs_under(self, prefix: str) -> dict[str, bytes]:
        """Return the files that are kept under this prefix, and name them without it."""
        return {name.removeprefix(prefix): held for name, held in self.inputs(prefix).items()}

    def lock(self, timeout: float = -1) -> BaseFileLock:
        return FileLock(self.folder / "lock", timeout=timeout)

    def progress(self) -> Progress:
        """Return the state. A run whose worker has vanished is marked as failed."""
        if (progress := self.read("progress", Progress)).state is State.RUNNING:
            cause = "The worker ended early: the app or the command was closed, or it was killed."
            return self._leave(State.RUNNING, Progress(State.FAILED, cause))
        return progress

    def mark(self, progress: Progress) -> None:
        """Write the state. If the disk has no room for it, fail with the one that lies ready."""
        try:
            self.write("progress", progress)
        except OSError:
            if not self.has(_RESERVE):
                raise
            (self.folder / f"{_RESERVE}.json").replace(self.folder / "progress.json")

    def reserve(self) -> None:
        self.write(_RESERVE, Progress(State.FAILED, FULL_DISK))

    def cancel(self) -> None:
        (self.folder / "cancel").touch()
        self._leave(State.QUEUED, Progress(State.CANCELLED, "Cancelled before it began."))

    def cancelled(self) -> bool:
        return (self.folder / "cancel").exists() or not self.has("request")

    def delete(self) -> None:
        """Stop the run's worker, if it has one, and remove the folder."""
        (self.folder / "request.json").unlink(missing_ok=True)
        with suppress(Timeout), self.lock(timeout=10):
            pass
        shutil.rmtree(self.folder, ignore_errors=True)

    def _leave(self, state: State, successor: Progress) -> Progress:
        """Move on from a state, unless a worker is at work or the state has changed meanwhile."""
        try:
            with suppress(Timeout), self.lock(timeout=0):
                if self.read("progress", Progress).state is state:
                    self.mark(successor)
        except OSError:  # a store that cannot be written can still be read
            return successor
        return self.read("progress", Progress)


def flat[Role: str](files: Mapping[Role, Mapping[str, bytes]]) -> dict[str, bytes]:
    """Name files as a run keeps them: ROLE/NAME."""
    return {f"{role}/{name}": held for role, some in files.items() for name, held in some.items()}


def by_role(inputs: Mapping[str, bytes]) -> dict[str, dict[str, bytes]]:
    files: dict[str, dict[str, bytes]] = {}
    for kept, content in inputs.items():
        role, _, name = kept.partition("/")
        files.setdefault(role, {})[name] = content
    return files


def home() -> Path:
    return Path(os.environ.get("WHYPLAN_HOME") or platformdirs.user_data_path("whyplan")).absolute()


def new_run() -> Run:
    run = Run(home() / "runs" / secrets.token_hex(6))
    try:
        with machine_limits():
            run.folder.mkdir(mode=0o700, parents=True)
    except OSError as error:
        raise InputError(
            f"Runs cannot be stored in {home()}: {error.strerror}. Set WHYPLAN_HOME to a folder "
            "that you can write to."
        ) from None
    return run


@contextmanager
def whole_or_gone(run: Run) -> Iterator[None]:
    """Leave nothing of a new run if it cannot all be stored."""
    try:
        with machine_limits():
            yield
    except Exception:
        shutil.rmtree(run.folder, ignore_errors=True)
        raise


def is_run_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def open_run(run_id: str) -> Run:
    if is_run_id(run_id) and (run := Run(home() / "runs" / run_id)).has("progress"):
        return run
    raise InputError(f"There is no run {quoted(run_id)}. Choose one from the list of runs.")


def shared_domain(*runs: Run) -> str:
    if len(domains := {run.request.domain for run in runs}) > 1:
        raise InputError("These runs are of different kinds. Compare two of one kind.")
    return domains.pop()


@dataclass(frozen=True)
class Listing:
    run: Run
    title: str
    created: float
    progress: Progress
    place: int = 0  # in the queue, from 1

    @property
    def state(self) -> str:
        return f"queued, number {self.place}" if self.place else self.progress.state.value


def listings() -> list[Listing]:
    """List all runs, newest first. One that cannot be read is listed as failed, with the cause."""
    found = []
    for path in home().glob("runs/*/progress.json"):
        run = Run(path.parent)
        try:
            found.append(Listing(run, run.request.title, run.request.created, run.progress()))
        except InputError as error:
            found.append(Listing(run, "", 0.0, Progress(State.FAILED, str(error))))
    queued = [each for each in found if each.progress.state is State.QUEUED]
    queued.sort(key=lambda each: each.progress.since)
    places = {each.run: place for place, each in enumerate(queued, 1)}
    found = [replace(each, place=places.get(each.run, 0)) for each in found]
    return sorted(found, key=lambda listing: -listing.created)
