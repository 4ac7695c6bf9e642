"""The distribution of the finish, the tornado chart, and criticality on the Gantt chart."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.scheduling.execution.records import Swing
from core.scheduling.project import Project
from explain.drawing import BEST, PLAIN, PRECEDENCE, RESOURCE, RIVALS, STRONG, axis, figure, plain
from explain.scheduling.axis import histogram, length_unit, places
from explain.scheduling.gantt import gantt
from explain.scheduling.plan import Plan

_BINS = 40
_COLOURS = {"Plan": BEST, "Deadline": RESOURCE}
_CRITICAL = (
    ("Critical in 5 to 33%", 0.05, RIVALS[0]),
    ("33 to 67%", 1 / 3, RIVALS[1]),
    ("Over 67%", 2 / 3, RIVALS[2]),
)


def distribution(project: Project, ends: Sequence[float], marks: Mapping[str, float]) -> go.Figure:
    """Draw how often each finish occurs, under the chance of ending by then."""
    counts, edges = histogram(project, ends, _BINS)
    ranks = np.linspace(0, len(ends) - 1, 400).round().astype(int)
    heights = {
        "type": "scatter",
        "mode": "lines",
        "name": "How often",
        "x": edges,
        "y": [*counts.tolist(), 0],
        "line": {"shape": "hv", "width": 0},
        "fill": "tozeroy",
        "fillcolor": PLAIN,
        "hoverinfo": "skip",
    }
    chances = {
        "type": "scatter",
        "mode": "lines",
        "name": "Chance to end by then",
        "x": places(project, np.array(ends)[ranks], finish=True),
        "y": ((ranks + 1) / len(ends)).tolist(),
        "yaxis": "y2",
        "line": {"color": PRECEDENCE},
        "hovertemplate": "%{y:.0%} by %{x}<extra></extra>",
    }
    layout: dict[str, Any] = {
        "xaxis": {"automargin": True}
        if project.start
        else axis(f"Finish, in {project.time.unit}s"),
        "yaxis": {"visible": False, "range": [0, 1.6 * int(counts.max())]},
        "yaxis2": {"overlaying": "y", "range": [0, 1.2], "tickformat": ".0%", "automargin": True}
        | {"tickvals": [0, 0.25, 0.5, 0.75, 1]},
        "shapes": [],
        "annotations": [],
    }
    for k, (name, tick) in enumerate(sorted(marks.items(), key=lambda mark: mark[1])):
        x, colour = places(project, [tick], finish=True)[0], _COLOURS.get(name, STRONG)
        top, line = 0.93 - 0.07 * (k % 2), {"color": colour, "width": 1.5, "dash": "dash"}
        where = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": top}
        layout["shapes"].append({"type": "line", "line": line} | where)
        label = {"text": name, "showarrow": False, "font": {"color": colour}, "yanchor": "bottom"}
        layout["annotations"].append({"x": x, "yref": "paper", "y": top} | label)
    return figure([heights, chances], 340, layout)


def tornado(
    project: Project, labels: Sequence[str], swings: Sequence[Swing], mean: float
) -> go.Figure:
    (size, unit), rows = length_unit(project), list(range(len(swings)))
    sides = (
        ("Short, or no outages", [each.low for each in swings], PRECEDENCE),
        ("Long", [each.high for each in swings], RESOURCE),
    )
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": rows,
            "x": [(end - mean) / size for end in ends],
            "marker": {"color": colour},
            "hovertemplate": f"%{{x:+.2f}} {unit}s<extra></extra>",
        }
        for name, ends, colour in sides
    ]
    names = {"tickvals": rows, "ticktext": [plain(label, 36) for label in labels]}
    layout = {
        "xaxis": axis(f"Change in the mean finish, in {unit}s"),
        "yaxis": names | {"autorange": "reversed", "automargin": True},
        "barmode": "overlay",
    }
    return figure(traces, 22 * len(rows) + 100, layout)


def criticality(plan: Plan, shares: Sequence[float]) -> go.Figure:
    marks = {
        name: (colour, [i for i, share in enumerate(shares) if share >= least])
        for name, least, colour in _CRITICAL
    }
    return gantt(plan, marks)
