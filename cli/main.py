"""The top of the command tree. A group's module loads only when one of its commands is used."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from core.devices import kernels_on_gpu
from core.errors import InputError, MachineError, machine_limits
from explain.wording import CAUTION

_GROUPS = {
    "schedule": "Schedule a project, and say why each task starts when it does.",
    "flight": f"Plan, fly and divert a flight under uncertain weather, and say why. {CAUTION}",
    "airport": f"Forecast the runways, hold flights on the ground, and say why. {CAUTION}",
    "trajectory": f"Learn from past flights, and predict others. {CAUTION}",
    "grid": "Solve mazes and Sokoban, with classical and learned heuristics.",
    "reoptimise": "Re-optimise a power system's day, or a series of MPS or LP files.",
    "study": "Find what a job's settings do, and which values serve your instances best.",
    "cluster": "Start a Dask scheduler or worker, for studies and training data.",
    "runs": "List, compare, cancel and delete runs. The app shows the same ones.",
}
_STYLE: dict[str, Any] = {
    "no_args_is_help": True,
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}


class _Top(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in _GROUPS:
            loaded = typer.Typer(**_STYLE)
            own = import_module(f"cli.{name}").commands
            loaded.add_typer(own, name=name, help=_GROUPS[name], no_args_is_help=True)
            self.commands[name] = typer.main.get_group(loaded).commands[name]
        return super().resolve_command(ctx, args)


commands = typer.Typer(cls=_Top, help="Make plans, and say why.", **_STYLE)
for _name, _about in _GROUPS.items():
    commands.add_typer(typer.Typer(), name=_name, help=_about)


@commands.command()
def app(
    port: Annotated[int | None, typer.Option(help="By default, the first free from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Start the web app, for this machine only."""
    script = str(Path(__file__).parent.parent / "app.py")
    options = [f"--server.port={port}"] * bool(port) + ["--server.headless=true"] * (not browser)
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", script, *options])


@commands.command()
def tour(
    to: Annotated[Path | None, typer.Option(help="Also write it as an .html report.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Do its runs anew.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """Tell six short stories from real runs, which the app's tour then has ready."""
    from cli.tour import tell

    tell(to, again, overwrite)


@commands.command("compile")
def compile_solvers() -> None:
    """Compile the solvers now. Otherwise the first run does that."""
    from runs.jobs import warm_all

    warm_all()
    if kernels_on_gpu("auto", large=True):
        from core.scheduling.execution.contest import warm_up

        warm_up(gpu=True)


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the terminal lacks
    try:
        with machine_limits():
            commands(prog_name="whyplan")
    except (InputError, MachineError) as error:
        from cli.terminal import say

        say(str(error), stderr=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
