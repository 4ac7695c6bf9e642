"""What all commands that run a job share: options from its settings, progress, exit status."""

import inspect
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any

import typer
from rich.console import Console

from cli.terminal import plain, say
from runs.job import Settings
from runs.jobs import JOBS
from runs.store import Run, State
from runs.worker import execute

Command = Callable[..., None]


def with_options(model: type[Settings]) -> Callable[[Command], Command]:
    """Replace a command's parameter `settings` by one option for each field of the model."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**values: Any) -> None:
            settings = model.checked({name: values.pop(name) for name in model.model_fields})
            command(settings=settings, **values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        options = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=field.default,
                annotation=Annotated[field.annotation, typer.Option(help=field.description)],
            )
            for name, field in model.model_fields.items()
        ]
        vars(call)["__signature__"] = inspect.Signature(own + options)
        call.__annotations__ = {p.name: p.annotation for p in own + options}
        return call

    return decorate


@contextmanager
def finished(run: Run) -> Iterator[None]:
    """Do the run here, then let the body print its result. Ctrl-C keeps the best so far."""
    job = JOBS[run.request.job]
    interrupt = signal.signal(signal.SIGINT, lambda *_: (run.folder / "cancel").touch())
    waiting = "Loading the solver (the very first run compiles it)"
    try:
        with _output_to_stderr(), Console(stderr=True).status(waiting) as status:
            progress = execute(run, lambda result: status.update(plain(job.summary(run, result))))
    finally:
        signal.signal(signal.SIGINT, interrupt)
    if progress.state is State.FAILED:
        say(f"The run {run.id} failed. {progress.message}", stderr=True)
        raise typer.Exit(1)
    if progress.state is State.CANCELLED and not run.has("result"):
        raise typer.Exit(130)
    yield
    if progress.state is State.CANCELLED:
        say("Cancelled. The best result so far is kept.", stderr=True)
        raise typer.Exit(130)


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Keep the banners of native solvers out of the answer."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
