"""The job that compares heuristics on generated levels of 8, 16, 32 and 64 cells a side."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from core.budget import Budget
from core.errors import InputError
from core.grids.level import Domain
from core.grids.records import Method, misfit
from core.tables import write_columns
from explain.grids import heuristics, views
from explain.grids.records import Sizes
from explain.panels import Panel
from runs.download import usual_downloads
from runs.grids import solving
from runs.grids.inputs import shelf_of
from runs.grids.settings import SizesSettings
from runs.job import Job, Sink
from runs.store import Run


def start_sizes(settings: SizesSettings) -> Run:
    settings.methods()
    return SIZES.create(f"Heuristics by size: {settings.domain}", settings.domain, settings, {})


def _compare(run: Run, settings: SizesSettings, sink: Sink) -> Sizes:
    from explain.grids.sizes import levels_at, scores_on

    domain, methods = Domain(settings.domain), settings.methods()
    search = {"astar": "A*", "weighted": "weighted A*"}.get(settings.search, settings.search)
    found, shelf = (
        Sizes(domain, search, settings.seconds, []),
        shelf_of(None) if settings.learns() else None,
    )

    def budget(side: int, method: Method) -> Budget:
        sink.going_on(
            replace(
                found, stage=f"Trying {heuristics.NAMES[method.heuristic]} at {side} cells a side"
            )
        )
        if shelf:
            shelf.load_for(domain, method)
        return Budget(settings.seconds, None, sink.cancelled)

    for side in (8 << k for k in range((settings.largest // 8).bit_length())):
        levels = levels_at(domain, side, settings.count, settings.seed)
        fitting = [method for method in methods if not misfit(levels[0], method.heuristic)]
        scores = scores_on(levels, fitting, partial(budget, side), shelf) if fitting else []
        if sink.cancelled():
            break
        found = replace(found, scores=found.scores + scores)
    return found


def sizes_of(run: Run) -> Sizes:
    if not (found := SIZES.result_of(run)) or not found.scores:
        raise InputError(f"Run {run.id} was stopped before it had a result. Compare again.")
    return found


def sizes_json(run: Run) -> dict[str, Any]:
    return {"run": run.id, "scores": list(map(asdict, sizes_of(run).scores))}


def sizes_panels(run: Run) -> list[Panel]:
    return [views.sizes(sizes_of(run))]


def figures(run: Run) -> dict[str, str]:
    """Sum up either kind of run."""
    if run.request.job != SIZES.name:
        return solving.figures(run)
    scores = {(s.side, heuristics.NAMES[s.heuristic]): s.expansions for s in sizes_of(run).scores}
    return {
        f"Median of expansions at side {side} with {name}": f"{expansions:,.0f}"
        for (side, name), expansions in scores.items()
    }


SIZES = Job(
    "grid.sizes",
    SizesSettings,
    Sizes,
    _compare,
    lambda run, found: found.stage or (heuristics.sizes(found) if found.scores else "Cancelled."),
    solving.warm,
    lambda: 1,
    prepare=solving.load_networks,
)
DOWNLOADS = usual_downloads(
    "Figures", lambda run: write_columns(sizes_panels(run)[0].table or {}), sizes_json, sizes_panels
)
