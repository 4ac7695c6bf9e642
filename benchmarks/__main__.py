"""The runner. Each benchmark prints a row of a Markdown table for each thing that it measures."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.scheduling import BENCHMARKS, Setup

_DATA = Path(__file__).parents[2] / "shared" / "data"


def main(
    names: Annotated[list[str] | None, typer.Argument(help=", ".join(BENCHMARKS))] = None,
    data: Annotated[Path, typer.Option(help="The folder that holds `scheduling`.")] = _DATA,
    peer: Annotated[bool, typer.Option(help="Run the peer too, at equal time.")] = True,
    seed: int = 0,
) -> None:
    """Run the named benchmarks, or all. Run nothing else meanwhile: each uses every core."""
    if unknown := set(names or ()) - set(BENCHMARKS):
        raise typer.BadParameter(f"There is no benchmark {', '.join(sorted(unknown))}.")
    for name in names or BENCHMARKS:
        for number, row in enumerate(BENCHMARKS[name](Setup(data / "scheduling", peer, seed))):
            if number == 0:
                print(f"\n{name}\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
            print(f"| {' | '.join(row.values())} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
