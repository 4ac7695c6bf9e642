"""The option that sends a command's batch of work to a cluster."""

from typing import Annotated

import typer

Cluster = Annotated[
    str,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers then make the examples."),
]
