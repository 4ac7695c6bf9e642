"""The top of the command tree."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from cli import airport, flight, grid, reoptimise, schedule, stored, trajectory
from cli.terminal import say
from core.errors import InputError
from runs.jobs import warm_all

commands = typer.Typer(
    help="Make plans, and say why.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
commands.add_typer(schedule.commands, name="schedule", no_args_is_help=True)
commands.add_typer(flight.commands, name="flight", no_args_is_help=True)
commands.add_typer(airport.commands, name="airport", no_args_is_help=True)
commands.add_typer(trajectory.commands, name="trajectory", no_args_is_help=True)
commands.add_typer(grid.commands, name="grid", no_args_is_help=True)
commands.add_typer(reoptimise.commands, name="reoptimise", no_args_is_help=True)
commands.add_typer(stored.commands, name="runs", no_args_is_help=True)


@commands.command()
def app(
    port: Annotated[int | None, typer.Option(help="By default, the first free from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Start the web app, for this machine only."""
    script = str(Path(__file__).parent.parent / "app.py")
    options = [f"--server.port={port}"] * bool(port) + ["--server.headless=true"] * (not browser)
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", script, *options])


@commands.command("compile")
def compile_solvers() -> None:
    """Compile the solvers now. Otherwise the first run does that."""
    warm_all()


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the terminal lacks
    try:
        commands(prog_name="whyplan")
    except InputError as error:
        say(str(error), stderr=True)
        sys.exit(2)
