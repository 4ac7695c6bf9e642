"""Lend out processes that run HiGHS. One that overruns is killed, so every budget holds."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Status, cores
from core.errors import InputError
from core.reoptimise.model import Model

_SERVE = "from core.reoptimise.highs import serve; serve()"


def _empty() -> Floats:
    return np.zeros(0)


@dataclass(frozen=True)
class Task:
    """`start` gives columns and their values. HiGHS completes it, or drops it if it cannot."""

    model: Model
    seconds: float = np.inf
    start: tuple[Ints, Floats] | None = None
    light: bool = False
    nodes: int | None = None
    threads: int = 1
    seed: int = 0
    enough: float = np.inf  # seconds after which any solution will do


@dataclass(frozen=True)
class Answer:
    """One that is not `final` tells of progress. `values` is empty unless it has a solution."""

    status: Status
    values: Floats = field(default_factory=_empty)
    bound: float = -np.inf
    row_prices: Floats = field(default_factory=_empty)
    column_prices: Floats = field(default_factory=_empty)
    final: bool = True
    unbounded: bool = False


class Stopped(Exception):
    """The solver was taken away while it worked."""


class Solver:
    def __init__(self) -> None:
        root = str(Path(__file__).parents[2])
        code = f"import sys; sys.path.insert(0, {root!a}); {_SERVE}"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._pipes: tuple[Any, Any] = self._process.stdin, self._process.stdout
        self._greeted = self._lost = False

    def greet(self) -> None:
        """Wait until the process has loaded HiGHS."""
        self._greeted = self._greeted or pickle.load(self._pipes[1])

    def solve(self, task: Task, progress: Callable[[Answer], object] = lambda _: None) -> Answer:
        try:
            self.greet()
            pickle.dump(task, self._pipes[0], pickle.HIGHEST_PROTOCOL)
            self._pipes[0].flush()
            while not (answer := pickle.load(self._pipes[1])).final:
                progress(answer)
        except BaseException as error:
            taken = self._lost
            self.kill()
            if taken:
                raise Stopped from None
            if isinstance(error, (EOFError, OSError, pickle.UnpicklingError)):
                raise RuntimeError("HiGHS ended without an answer. Memory may be short.") from None
            raise
        if answer.unbounded:
            raise InputError("The objective has no limit. Bound the variables that it rewards.")
        found: Answer = answer
        return found

    def kill(self) -> None:
        self._lost = True
        self._process.kill()
        self._process.wait()
        for pipe in self._pipes:
            with suppress(OSError):
                pipe.close()

    def alive(self) -> bool:
        return self._process.poll() is None


class Lease:
    """One use of a solver. After it ends, the solver cannot be reached through it."""

    def __init__(self) -> None:
        self._lock, self._over, self._working = threading.Lock(), False, False
        self._solver = _idle()

    def solve(self, task: Task, progress: Callable[[Answer], object] = lambda _: None) -> Answer:
        with self._lock:
            if self._over:
                raise Stopped
            self._working = True
        try:
            return self._solver.solve(task, progress)
        finally:
            self._working = False

    def greet(self) -> None:
        self._solver.greet()

    def end(self) -> None:
        with self._lock:
            ended, self._over = self._over, True
            if self._working:
                self._solver.kill()
            elif not ended:
                _IDLE.append(self._solver)


_IDLE: list[Solver] = []


@atexit.register
def _end_idle() -> None:
    while _IDLE:
        _IDLE.pop().kill()


def _idle() -> Solver:
    with suppress(IndexError):
        while not (solver := _IDLE.pop()).alive():
            solver.kill()  # to close its pipes
        return solver
    return Solver()


def usual_threads() -> int:
    """One search keeps up to four solvers busy."""
    return min(cores(), 4)


@contextmanager
def leased(count: int) -> Iterator[list[Lease]]:
    leases = [Lease() for _ in range(count)]
    try:
        yield leases
    finally:
        for lease in leases:
            lease.end()


def start_solvers(count: int, wait: bool = True) -> None:
    """Have this many solvers idle, so that no budget pays for their start."""
    with leased(count) as leases:
        for lease in leases if wait else ():
            lease.greet()
