"""The runner. Each benchmark prints a row of a Markdown table for each thing that it measures."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks import (
    airport,
    airport_waits,
    features,
    flight,
    flight_enroute,
    flight_waits,
    grids,
    grids_learned,
    load,
    reoptimise,
    scheduling_execution,
    scheduling_network,
    scheduling_quality,
    scheduling_waits,
    trajectories,
    trajectories_waits,
)
from benchmarks.table import Setup, show

_DATA = Path(__file__).parents[2] / "shared" / "data"
BENCHMARKS = scheduling_quality.BENCHMARKS | scheduling_waits.BENCHMARKS
BENCHMARKS |= scheduling_network.BENCHMARKS | scheduling_execution.BENCHMARKS
BENCHMARKS |= flight.BENCHMARKS | flight_enroute.BENCHMARKS | flight_waits.BENCHMARKS
BENCHMARKS |= airport.BENCHMARKS | airport_waits.BENCHMARKS
BENCHMARKS |= trajectories.BENCHMARKS | trajectories_waits.BENCHMARKS
BENCHMARKS |= grids.BENCHMARKS | grids_learned.BENCHMARKS | reoptimise.BENCHMARKS
BENCHMARKS |= features.BENCHMARKS | load.BENCHMARKS
_SPREAD = [
    *scheduling_quality.BENCHMARKS,
    "flight-shield",
]  # their cases do not depend on each other


def main(
    names: Annotated[list[str] | None, typer.Argument(help=", ".join(BENCHMARKS))] = None,
    data: Annotated[Path, typer.Option(help="The folder with each domain's data.")] = _DATA,
    peer: Annotated[bool, typer.Option(help="Run the peers too.")] = True,
    seed: int = 0,
    cluster: Annotated[str, typer.Option(metavar="ADDRESS", help="A Dask scheduler.")] = "",
) -> None:
    """Run the named benchmarks, or all. Run nothing else meanwhile: each uses every core."""
    if unknown := set(names or ()) - set(BENCHMARKS):
        raise typer.BadParameter(f"There is no benchmark {', '.join(sorted(unknown))}.")
    offered = _SPREAD if cluster else list(BENCHMARKS)
    if local := set(names or ()) - set(offered):
        raise typer.BadParameter(f"{', '.join(sorted(local))} time this machine: use no cluster.")
    for name in names or offered:
        show(name, BENCHMARKS[name](Setup(data, peer, seed, cluster)))


if __name__ == "__main__":
    typer.run(main)
