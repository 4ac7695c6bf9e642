"""Does a run's work. As a program, it takes orders from standard input, one a line.

An order is the folder of a run, or the name of a job to warm up for.
"""

import math
import os
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from core.budget import Cancelled
from core.errors import InputError, MachineError, machine_limits
from runs.job import Job, Sink
from runs.jobs import job_named, job_of
from runs.store import Progress, Run, State

OVERRUN_SECONDS = 30.0
CANCEL_SECONDS = 5.0


def execute(run: Run, watch: Callable[[object], None] = lambda result: None) -> Progress:
    """Do the work, unless another process has. `watch` sees each better result."""
    if not run.has("request"):  # taking the lock would bring its folder back
        raise InputError(f"Run {run.id} was deleted.")
    with run.lock():
        if not run.has("progress") or run.read("progress", Progress).active:
            run.mark(_outcome(run, watch))
        return run.read("progress", Progress)


def _outcome(run: Run, watch: Callable[[object], None]) -> Progress:
    def report(result: object) -> None:
        run.write("result", result)
        watch(result)

    try:
        with machine_limits():
            run.write("progress", Progress(State.RUNNING))
            result, _ = perform(run, Sink(report, run.cancelled))
            report(result)
        return Progress(
            State.CANCELLED if run.cancelled() else State.DONE, job_of(run).summary(run, result)
        )
    except Cancelled:
        return Progress(State.CANCELLED, "Cancelled before it had a result.")
    except InputError as error:
        return Progress(State.FAILED, str(error), refused=True)
    except MachineError as error:
        return Progress(State.FAILED, str(error))
    except Exception as error:
        log = run.folder / "error.log"
        with suppress(OSError):
            log.write_text(traceback.format_exc(), "utf-8")
        return Progress(State.FAILED, f"{type(error).__name__}: {error} (details in {log})")


def perform(run: Run, sink: Sink) -> tuple[Any, float]:
    """Load what the run needs and do its work. Return the result, and the seconds of the work."""
    job = job_of(run)
    settings = job.settings.checked(run.request.settings)
    job.warm()
    job.prepare(run, settings)
    run.write("progress", Progress(State.RUNNING))  # the budget counts from here
    with _guard(run, settings.time_limit()):
        began = time.perf_counter()
        return job.work(run, settings, sink), time.perf_counter() - began


@contextmanager
def _guard(run: Run, seconds: float | None) -> Iterator[None]:
    """End the whole process if the work ignores its time limit or a cancel.

    Compiled code cannot be interrupted in any other way. The best result so far is on disk.
    """
    finished = threading.Event()

    def watch() -> None:
        last = time.monotonic() + (seconds or math.inf) + OVERRUN_SECONDS
        outcome = Progress(State.FAILED, "The solver overran its time limit and was stopped.")
        while not finished.wait(0.2):
            if run.cancelled():
                last = min(last, time.monotonic() + CANCEL_SECONDS)
                outcome = Progress(State.CANCELLED, "The solver did not stop and was ended.")
            if time.monotonic() > last:
                with suppress(OSError):
                    run.mark(outcome)
                print(f"Run {run.id}: {outcome.message}", file=sys.stderr, flush=True)
                os._exit(1 if outcome.state is State.FAILED else 130)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def serve(once: bool) -> None:
    """Warm up, then work. The input is a pipe from the server, so it ends when the server does."""
    orders: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            orders.put(os.fsdecode(line.removesuffix(b"\n")))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    if hasattr(os, "nice"):  # the page comes first, then runs, then questions
        os.nice(5 if once else 10)
    chores = deque[Callable[[], object]]()
    while True:
        if chores and orders.empty():
            chores.popleft()()
        elif job := job_named(order := orders.get()):
            chores.extendleft(reversed(_chores(job)))
        else:
            with suppress(OSError, InputError):  # the run was deleted under us
                execute(Run(Path(order)))
            if once:
                os._exit(0)


def _chores(job: Job[Any, Any]) -> list[Callable[[], object]]:
    return [job.warm, *(partial(import_module, module) for module in job.late_modules)]


if __name__ == "__main__":
    serve(once="--once" in sys.argv)
