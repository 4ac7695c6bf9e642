"""The shipped grid networks on levels that they did not learn from, and the three losses."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean, median
from typing import Any, get_args

import numpy as np

from benchmarks.grids_references import TEST, exact_successors, levels_of
from benchmarks.table import Rows, Setup
from core.budget import Budget
from core.devices import device_for
from core.grids.learned.shelf import Shelf
from core.grids.learned.training import Training, prepare, train_heuristic
from core.grids.level import Domain, Level
from core.grids.records import ARCHITECTURES, Loss, Method, Outcome, weights_name
from core.grids.solve import solve
from explain.grids.heuristics import SIGNIFICANT
from explain.grids.insight import Viewer
from explain.grids.sizes import levels_at, scores_on

_SIDES = 8, 16, 32, 64


def _shelf() -> Shelf:
    device_for("cpu", large=False)
    (shelf := Shelf()).warm_up()
    return shelf


def _greedily(levels: list[Level], name: Any, shelf: Shelf) -> dict[str, str]:
    found = [solve(each, Method(name), Budget(iterations=20_000), shelf).outcome for each in levels]
    return {
        "solved": f"{fmean(each.solved for each in found):.1%}",
        "median expansions": f"{median(each.expansions for each in found):,.0f}",
        "mean moves": f"{fmean(len(each.moves) for each in found if each.solved):.1f}",
        "ms a level": f"{1000 * fmean(each.seconds for each in found):.0f}",
    }


def boxoban(setup: Setup) -> Rows:
    shelf = _shelf()
    for label, file, count in (("test", TEST, 1000), ("hard", "boxoban/hard_000.txt", 100)):
        levels = levels_of(setup.data / "grids" / file)[:count]
        for name in ("hff", *ARCHITECTURES):
            yield {"levels": f"{count:,} {label}", "heuristic": name} | _greedily(
                levels, name, shelf
            )


def mazes(setup: Setup) -> Rows:
    """The distance table is the perfect heuristic here."""
    shelf = _shelf()
    for side in _SIDES[1:]:
        levels, first = levels_at(Domain.MAZE, side, 200, setup.seed), list[Outcome]()
        row = {"side": str(side)}
        for name in ("euclidean", "distance", *ARCHITECTURES):
            found = [solve(each, Method(name, "astar"), None, shelf).outcome for each in levels]  # type: ignore[arg-type]
            first = first or found
            share = sum(each.expansions for each in found) / sum(each.expansions for each in first)
            shortest = sum(one.cost == other.cost for one, other in zip(found, first, strict=True))
            row[name] = (
                f"{share:.1%}, {shortest} shortest, {1000 * fmean(e.seconds for e in found):.1f} ms"
            )
        yield row


def sizes(setup: Setup) -> Rows:
    shelf, names = _shelf(), ("euclidean", "hff", "lm-cut", *ARCHITECTURES)
    methods = [Method(name, "greedy") for name in names]  # type: ignore[arg-type]
    for domain, side in ((domain, side) for domain in Domain for side in _SIDES):
        scores = scores_on(
            levels_at(domain, side, 10, setup.seed), methods, lambda _: Budget(1), shelf
        )
        yield {"domain": domain, "side": str(side)} | {
            s.heuristic: f"{s.solved}; {s.expansions:,.0f}; {s.length or np.nan:.2f}; "
            f"{1000 * s.seconds:.0f}"
            for s in scores
        }


def successors(setup: Setup) -> Rows:
    shelf, rng = _shelf(), np.random.default_rng(setup.seed)
    for domain in Domain:
        row = {"domain": str(domain)}
        for side in _SIDES:
            levels = levels_at(domain, side, 40, setup.seed)
            if domain in (Domain.MAZE, Domain.GOALS):
                levels[::2] = [replace(each, neighbours=8) for each in levels[::2]]
            exact = [each for level in levels for each in exact_successors(level, shelf, rng, 100)]
            row[str(side)] = f"{sum(exact):,} of {len(exact):,}"
        yield row


def attention(setup: Setup) -> Rows:
    """Count the masks that pass the deletion test at a level's first move. Luck gives 5%."""
    shelf = _shelf()
    for domain in Domain:
        levels, row = levels_at(domain, 12, 50, setup.seed), {"domain": str(domain)}
        if domain is Domain.SOKOBAN:
            levels = levels_of(setup.data / "grids" / TEST)[:50]
        for name in ARCHITECTURES[1:]:
            seen = [Viewer(each, name, 0, shelf).insight(each, setup.seed) for each in levels]
            masks = [(mask, each.deletion) for each in seen if each.deletion for mask in each.masks]
            row[f"{name}: passes"] = f"{fmean(mask.chance <= SIGNIFICANT for mask, _ in masks):.0%}"
            row[f"{name}: beats the nearest"] = (
                f"{fmean(m.change > test.nearest_change for m, test in masks):.0%}"
            )
        yield row


def losses(setup: Setup) -> Rows:
    """Train the CNN briefly with each loss, on the same lessons, and search validation levels."""
    data, device = setup.data / "grids" / "boxoban", device_for("cpu", large=False)
    own, levels = (levels_of(data / f"unfiltered_{part}_000.txt") for part in ("train", "valid"))
    lessons = prepare(
        how := Training(Domain.SOKOBAN, 1500, 0, rounds=0, seed=setup.seed, own=own, device=device)
    )
    for loss in get_args(Loss):
        network = train_heuristic(replace(how, loss=loss), "cnn", lessons)
        yield {"loss": loss} | _greedily(
            levels[:300], "cnn", Shelf({weights_name(how.domain, "cnn"): network})
        )


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    f"grids-{each.__name__}": each
    for each in (boxoban, mazes, sizes, successors, attention, losses)
}
