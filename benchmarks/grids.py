"""Grids without learning: Sokoban, paths and teams, beside known optima and peers."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean, median

from scipy.sparse.csgraph import dijkstra

from benchmarks import grids_references as references
from benchmarks.browser import timed_clicks
from benchmarks.command import timed_command
from benchmarks.grids_references import TEST, column, levels_of
from benchmarks.table import Rows, Setup, timed
from core.budget import Budget, Status
from core.grids.board import Board
from core.grids.level import Level
from core.grids.records import Method, Outcome
from core.grids.solve import solve
from core.grids.warming import warm_up

_SECONDS, _PEER_LEVELS = 10, 50
_TEAMS = {
    "random-32-32-20": (20, 30, 100),
    "room-32-32-4": (20, 50),
    "warehouse-10-20-10-2-1": (30, 200),
}


def _solved(levels: list[Level], method: Method = Method()) -> tuple[list[Outcome], float]:
    warm_up()
    return timed(lambda: [solve(each, method, Budget(_SECONDS)).outcome for each in levels], 1)


def sokoban(setup: Setup) -> Rows:
    data = setup.data / "grids"
    for name in (
        TEST,
        "boxoban/medium_valid_000.txt",
        "boxoban/hard_000.txt",
        "xsb/microban_155.xsb",
    ):
        found, seconds = _solved(levels_of(data / name))
        known = (data / name).with_name(f"{(data / name).stem}_reference.csv")
        numbers, pushes = (
            column(known, c) if known.exists() else [] for c in ("level", "min_pushes")
        )
        same = [found[n - numbers[0]].cost == p for n, p in zip(numbers, pushes, strict=True) if p]  # type: ignore[operator]
        yield {
            "levels": name,
            "solved": f"{sum(each.solved for each in found)} of {len(found)}",
            "proven": str(sum(each.status is Status.OPTIMAL for each in found)),
            "as the reference": f"{sum(same)} of {len(same)}" * bool(same),
            "seconds": f"{seconds:.2f}",
        }


def downward(setup: Setup) -> Rows:
    levels = levels_of(setup.data / "grids" / TEST)[:_PEER_LEVELS]

    def row(solver: str, expansions: Sequence[int], seconds: Sequence[float]) -> dict[str, str]:
        return {
            "solver": solver,
            "median expansions": f"{median(expansions):,.0f}",
            "median ms": f"{1000 * median(seconds):.2f}",
            "mean ms": f"{1000 * fmean(seconds):.2f}",
        }

    for label, method in {"default": Method(), "our greedy hFF": Method("hff")}.items():
        found, _ = _solved(levels, method)
        yield row(label, [each.expansions for each in found], [each.seconds for each in found])
    if setup.peer:
        expansions, searches, wholes = zip(*map(references.fast_downward, levels), strict=True)
        yield row("Fast Downward, whole", expansions, wholes)
        yield row("Fast Downward, search alone", expansions, searches)


def paths(setup: Setup) -> Rows:
    """The peer is told each length, so that it stops there. It is timed on every 20th row."""
    for path in sorted((setup.data / "grids" / "movingai").glob("*.scen")):
        levels, lengths = levels_of(path), references.scenario_lengths(path)
        found, seconds = _solved(levels)
        gap = max(
            abs((each.cost or 0) - length) for each, length in zip(found, lengths, strict=True)
        )
        row = {
            "map": path.name.partition(".")[0],
            "rows": str(len(levels)),
            "largest gap": f"{gap:.0e}",
        }
        row["ms a path"] = f"{1000 * seconds / len(levels):.2f}"
        if setup.peer:
            search = partial(
                dijkstra, references.as_graph(Board.of(levels[0])), return_predecessors=True
            )
            each = [
                timed(partial(search, indices=Board.of(level).starts, limit=length + 0.01), 1)[1]
                for level, length in zip(levels[::20], lengths[::20], strict=True)
            ]
            row["SciPy's Dijkstra"] = f"{1000 * sum(each) / len(each):.2f}"
        yield row


def teams(setup: Setup) -> Rows:
    for name, counts in _TEAMS.items():
        for count in counts:
            (found,), seconds = _solved(
                levels_of(setup.data / f"grids/mapf/{name}-random-1.scen", count)
            )
            row = {"map": name, "agents": str(count), "status": str(found.status)}
            yield row | {
                "cost": str(found.cost),
                "bound": str(found.bound),
                "seconds": f"{seconds:.2f}",
            }


def commands(setup: Setup) -> Rows:
    data = setup.data / "grids"
    asked = {
        "one Boxoban level": (TEST, "--levels=0"),
        "one level with the CNN": (TEST, "--levels=0", "--heuristic=cnn"),
        "1,000 test levels": (TEST,),
        "1,000 hard levels": ("boxoban/hard_000.txt",),
        "all rows of maze512-32-0": ("movingai/maze512-32-0.map.scen",),
        "a blind search that fills 1 GB": (
            "xsb/microban_155.xsb",
            "--levels=145",
            "--heuristic=blind",
            "--seconds=60",
        ),
    }
    with tempfile.TemporaryDirectory() as home:
        for label, (file, *options) in asked.items():
            repeats = 1 if "GB" in label else 3
            yield timed_command(
                label, home, "grid", "solve", str(data / file), *options, "--json", repeats=repeats
            )[0]


def page(setup: Setup) -> Rows:
    clicks = {
        "Solve": "No plan has",
        "Next": "Why move 2",
        "Race": "is the fastest",
        "Estimates": "By SHAP",
    }
    return timed_clicks("grid", clicks)


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    f"grids-{each.__name__}": each for each in (sokoban, downward, paths, teams, commands, page)
}
