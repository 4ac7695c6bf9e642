"""What all commands that run a job share: options from its settings, progress, exit status."""

import inspect
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from cli.saving import export_to
from cli.terminal import plain, say, show_json, show_panels
from core.atmosphere import POUND_KG
from core.errors import InputError
from explain.panels import Panel
from runs.download import Download
from runs.job import Settings
from runs.jobs import job_of
from runs.store import Run, State
from runs.worker import execute

Command = Callable[..., None]


def with_options(model: type[Settings]) -> Callable[[Command], Command]:
    """Replace a command's parameter `settings` by one option for each field of the model.

    A field that the command declares itself is left to it. A mass in kg can also be given in lb.
    The settings' `model_fields_set` names what the user gave.
    """
    in_pounds = {n.removesuffix("kg") + "lb": n for n in model.model_fields if n.endswith("_kg")}

    def decorate(command: Command) -> Command:
        own = {n: p for n, p in inspect.signature(command).parameters.items() if n != "settings"}

        @wraps(command)
        def call(**values: Any) -> None:
            given = {name: v for name, v in values.items() if v is not None}
            for name in in_pounds.keys() & given:
                if in_pounds[name] in given:
                    raise InputError(
                        f"The setting {in_pounds[name]} is given in kg and in lb. Give one."
                    )
                given[in_pounds[name]] = given[name] * POUND_KG
            settings = model.checked(
                {name: given[name] for name in model.model_fields if name in given}
            )
            command(settings=settings, **{name: values[name] for name in own})

        options = [
            _option(name, field.annotation, field.description, field.default)
            for name, field in model.model_fields.items()
            if name not in own
        ]
        options += [_option(name, float, "The same as in kg, in pounds.") for name in in_pounds]
        vars(call)["__signature__"] = inspect.Signature([*own.values(), *options])
        call.__annotations__ = {p.name: p.annotation for p in [*own.values(), *options]}
        return call

    return decorate


def _option(name: str, kind: Any, about: str | None, default: object = None) -> inspect.Parameter:
    usual = f" [default: {default}]" * (default not in (None, "") and default is not False)
    annotation = Annotated[kind | None, typer.Option(help=f"{about}{usual}")]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


@contextmanager
def finished(run: Run) -> Iterator[None]:
    """Do the run here, then let the body print its result. Ctrl-C keeps the best so far."""
    job = job_of(run)
    interrupt = signal.signal(signal.SIGINT, lambda *_: (run.folder / "cancel").touch())
    waiting = "Loading the solver (the very first run compiles it)"
    try:
        with _output_to_stderr(), Console(stderr=True).status(waiting) as status:
            progress = execute(run, lambda result: status.update(plain(job.summary(run, result))))
    finally:
        signal.signal(signal.SIGINT, interrupt)
    if progress.refused:  # bad input leaves no run behind
        run.delete()
        raise InputError(progress.message)
    if progress.state is State.FAILED:
        say(f"The run {run.id} failed. {progress.message}", stderr=True)
        raise typer.Exit(1)
    if progress.state is State.CANCELLED and not run.has("result"):
        raise typer.Exit(130)
    yield
    if progress.state is State.CANCELLED:
        say("Cancelled. The best result so far is kept.", stderr=True)
        raise typer.Exit(130)


def deliver(
    run: Run,
    kinds: Mapping[str, Download],
    data: Callable[[Run], Mapping[str, Any]],
    panels: Callable[[Run], Iterable[Panel]],
    to: Path | None,
    overwrite: bool,
    as_json: bool,
    *hints: str,
) -> None:
    """Do the run, print its data or its panels and the hints, and export it if that is asked."""
    with finished(run):
        if as_json:
            show_json(data(run))
        else:
            show_panels(panels(run))
            say(*hints)
        if to:
            export_to(to, run, kinds, overwrite)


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
