"""The network on instances that it never saw: its plans, warm starts, and its explanations.

Its design was chosen on the PSPLIB files that end in _4 and _5, so those are left out.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
import plotly.graph_objects as go

from benchmarks.browser import chromium
from benchmarks.scheduling_quality import MPLIB, Known, instances
from benchmarks.table import Rows, Setup, timed
from core.arrays import Floats
from core.budget import Budget
from core.confidence import mean_margin
from core.scheduling.checker import violations
from core.scheduling.learned import plans
from core.scheduling.learned.network import load_network
from core.scheduling.project import Project
from core.scheduling.readers import files_at, read_project
from core.scheduling.result import Result
from core.scheduling.solve import solve, warm_up
from explain.document import Document
from explain.drawing import BEST, PLAIN, RESOURCE, STRONG, figure
from explain.scheduling.attention import Attention
from explain.scheduling.probing import Probe

CHART = Path(__file__).parents[1] / "docs" / "warm-start.png"
_SETS = ("psplib/j30", "psplib/j60", "psplib/j90", "psplib/j120", "rg300", MPLIB)
_WARM_SECONDS, _PLAIN_SECONDS, _CLEARLY = 1.0, 4.0, 1.25


def _projects(
    setup: Setup, folder: str, endings: tuple[str, ...] = ("_1.sm",)
) -> list[tuple[Known, Project]]:
    warm_up()
    plans.warm_up()
    known = instances(setup.data / "scheduling" / folder, endings=endings)
    return [(each, read_project(files_at(each.path))) for each in known]


def _length(project: Project, times: Floats, justified: bool, tries: int = 1) -> int:
    starts = plans.decoded(project, times, justified, tries).starts
    if broken := violations(project, starts):
        raise RuntimeError(broken[0].message)
    return project.makespan(starts)


def _one_pass(project: Project) -> Floats:
    plans.decoded(project, times := plans.network_times(project))
    return times


def one_pass(setup: Setup) -> Rows:
    """The rule gets the same decodings as the network, and the search the network's time."""
    for folder in _SETS:
        gaps, seconds = [], []
        for known, project in _projects(setup, folder, ("_1.sm", "_2.sm", "_3.sm")):
            times, took = timed(partial(_one_pass, project))
            latest = -1.0 * (project.tails + project.durations)
            lengths = [_length(project, 1e6 * latest, False)]
            for each in (latest, times):
                lengths += [
                    _length(project, each, *way)
                    for way in ((False, 1), (True, 1), (True, plans.TRIES))
                ]
            lengths.append(solve(project, Budget(took), setup.seed, "search").makespan)
            gaps.append(100 * (np.array(lengths) / known.makespan - 1))
            seconds.append(took)
        table = np.array(gaps)
        means = [f"{mean:.2f}" for mean in table.mean(axis=0)]
        yield {
            "set": f"{Path(folder).name} ({len(table)})",
            "network": f"{means[4]} ± {mean_margin(table[:, 4]):.2f}",
            "justified": means[5],
            f"best of {plans.TRIES}": means[6],
            "ms (median, most)": f"{1000 * median(seconds):.0f}, {1000 * max(seconds):.0f}",
            "rule, serial": means[0],
            "rule, as the network": " / ".join(means[1:4]),
            "search in that time": means[7],
        }


def _reached(result: Result, makespan: int) -> float:
    return next((max(1e-3, p.seconds) for p in result.trace if p.makespan <= makespan), np.inf)


def warm_start(setup: Setup) -> Rows:
    """Time plain CP-SAT to the makespan that it has after a second from the network's plan."""
    import_module("core.scheduling.exact.constraints")
    points = []
    for folder in _SETS[:4]:
        rows = []
        for known, project in _projects(setup, folder)[::3]:
            warm = solve(project, Budget(_WARM_SECONDS), setup.seed, "gnn-cpsat")
            others = (
                solve(
                    project,
                    Budget(_PLAIN_SECONDS),
                    setup.seed,
                    method,
                    warm.makespan,
                    any_plan=True,
                )
                for method in ("cpsat", "search")
            )
            rows.append([_reached(each, warm.makespan) for each in (warm, *others)])
            if warm.makespan == warm.rule_makespan:  # the pass gained nothing, but was paid for
                rows[-1][0] += timed(partial(_one_pass, project), 1)[1]
            points.append((known.path.stem, rows[-1][0], rows[-1][1]))
        ours, plain, search = np.array(rows).T
        yield {
            "set": f"{Path(folder).name} ({len(rows)})",
            "helps": str((plain > _CLEARLY * ours).sum()),
            "harms": str((ours > _CLEARLY * plain).sum()),
            f"plain needs over {_PLAIN_SECONDS:g} s": str(np.isinf(plain).sum()),
            "median s: warm, plain, search": ", ".join(
                f"{np.median(each):.3f}" for each in (ours, plain, search)
            ),
        }
    _save(_warm_chart(points))


def _warm_chart(points: list[tuple[str, float, float]]) -> go.Figure:
    def verdict(warm: float, plain: float) -> str:
        return (
            "Helps" if plain > _CLEARLY * warm else "Harms" if warm > _CLEARLY * plain else "Even"
        )

    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [warm for _, warm, plain in points if verdict(warm, plain) == name],
            "y": [
                min(plain, _PLAIN_SECONDS)
                for _, warm, plain in points
                if verdict(warm, plain) == name
            ],
            "marker": {"color": colour, "size": 9, "opacity": 0.8},
        }
        for name, colour in (("Helps", BEST), ("Even", PLAIN), ("Harms", RESOURCE))
    ]
    ends, scale = [1e-3, _PLAIN_SECONDS], {"type": "log", "automargin": True, "dtick": 1}
    traces.append(
        {
            "type": "scatter",
            "mode": "lines",
            "x": ends,
            "y": ends,
            "showlegend": False,
            "line": {"color": STRONG, "dash": "dash"},
        }
    )
    layout = {
        "xaxis": scale
        | {"title": {"text": "Seconds for the network and CP-SAT to reach their makespan"}},
        "yaxis": scale | {"title": {"text": f"Seconds for plain CP-SAT, up to {_PLAIN_SECONDS:g}"}},
    }
    return figure(traces, 420, layout)


def _save(chart: go.Figure) -> None:
    (page := Document("")).figure(chart)
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 720, "height": 600})
        tab.set_content(page.html().decode())
        tab.locator(".js-plotly-plot").screenshot(path=CHART)


def seeding(setup: Setup) -> Rows:
    """The network is loaded beforehand, which a command would pay seconds for."""
    projects = _projects(setup, "psplib/j120")
    for seconds in (0.05, 0.5):
        gaps = np.array(
            [
                [
                    solve(project, Budget(seconds), setup.seed, method).makespan / known.makespan
                    - 1
                    for method in ("auto", "gnn-search")
                ]
                for known, project in projects
            ]
        )
        gain = 100 * (gaps[:, 0] - gaps[:, 1])
        means = dict(
            zip(
                ("auto", "gnn-search"),
                (f"{100 * mean:.2f}" for mean in gaps.mean(axis=0)),
                strict=True,
            )
        )
        yield (
            {"j120, seconds": f"{seconds:g}"}
            | means
            | {"gain": f"{gain.mean():.2f} ± {mean_margin(gain):.2f}"}
        )


def explanations(setup: Setup) -> Rows:
    """Delete the edge that a task attends to most, against any of its edges."""
    rng, found, seconds = np.random.default_rng(setup.seed), [], []
    for _, project in _projects(setup, "psplib/j120")[::5]:
        probe, tasks = Probe(project, load_network(None)), rng.integers(1, 121, 5).tolist()
        seconds.append(timed(partial(probe.reading, tasks[0]), 1)[1])
        for reading in map(probe.reading, tasks):
            layers = range(len(reading.neighbours[0].attention) + 1)
            found.append([Attention(project, reading, layer).deletion() for layer in layers])
    for layer, (top, random) in enumerate(np.array(found).transpose(1, 2, 0)):
        yield {
            "layer": str(layer or "mean of all"),
            "most attended ÷ random": f"{top.mean() / random.mean():.2f}",
            f"tasks where it is more, of {len(top)}": str((top > random).sum()),
            "first task's SHAP and attention, s": ""
            if layer
            else f"{fmean(seconds):.2f}, at most {max(seconds):.2f}",
        }


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "network": one_pass,
    "network-warm-start": warm_start,
    "network-seeding": seeding,
    "network-explanations": explanations,
}
