"""`whyplan cluster`: a Dask scheduler and workers that can run whyplan's code."""

import asyncio
import ipaddress
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import typer

from cli.terminal import say
from core.batches import CONNECT_SECONDS, dask
from core.errors import InputError, MachineError, quoted

commands = typer.Typer()
Host = Annotated[
    str,
    typer.Option(help="This machine's IP address in a network where you trust everyone."),
]
_LOOPBACK = "127.0.0.1"


def _places(host: str) -> dict[str, Any]:
    """Dask's web pages would listen on every interface."""
    try:
        exposed = not ipaddress.ip_address(host).is_loopback
    except ValueError:
        raise InputError(f"The host {quoted(host)} is no IP address. Give one.") from None
    if exposed:
        say(f"Whoever can reach {host} can run any code on this machine.", stderr=True)
    return {"host": host, "dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}


def _serve(made: Callable[[], Any], ready: Callable[[Any], str], trouble: str) -> None:
    async def serving() -> None:
        async with made() as node:
            say(ready(node))
            await node.finished()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(serving())
    except (OSError, RuntimeError, ValueError) as error:
        raise MachineError(f"{trouble} ({error.__cause__ or error})") from None


@commands.command()
def scheduler(
    host: Host = _LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8786,
) -> None:
    """Start the scheduler. Whoever can reach it can run code on it and on its workers."""
    distributed, places = dask(), _places(host)
    _serve(
        lambda: distributed.Scheduler(port=port, **places),
        lambda node: f"The scheduler is at {node.address}",
        "The scheduler cannot start. Choose another host or port.",
    )


@commands.command()
def worker(
    address: Annotated[str, typer.Argument(help="The scheduler's, as tcp://HOST:PORT.")],
    host: Host = _LOOPBACK,
) -> None:
    """Start a worker. It does one piece of work at a time, with all cores of its machine."""
    distributed, places = dask(), _places(host)
    limits = {"nthreads": 1, "memory_limit": 0, "death_timeout": 6 * CONNECT_SECONDS}
    _serve(
        lambda: distributed.Nanny(address, **limits, **places),
        lambda node: f"The worker has joined {address}",
        f"No scheduler answers at {quoted(address)}. Start it first.",
    )
