"""Charts of heuristics: against the truth, and against each other."""

from typing import Any

import plotly.graph_objects as go

from core.grids.records import HEURISTICS
from explain import drawing
from explain.grids import heuristics
from explain.grids.records import Insight, Sizes

_CLASSICAL = ("#1B1F24", drawing.PLAIN, drawing.STRONG, drawing.RIVALS[0], drawing.PRECEDENCE)
_COLOURS = (*_CLASSICAL, drawing.BEST, drawing.RIVALS[1], drawing.CHANGED, drawing.RIVALS[2])
_MEASURES = {
    "solved": "Levels solved",
    "expansions": "Expansions, median",
    "length": "Plan length over the shortest found",
    "seconds": "Seconds, median",
}


def against_truth(shown: Insight) -> go.Figure:
    assert shown.truth
    values, truth = shown.values.values(), shown.truth.values()
    both = (values >= 0) & (truth >= 0)
    ends = [float(truth[both].min()), float(truth[both].max())] if both.any() else []
    exact = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "name": "exact"}
    cells = {
        "type": "scatter",
        "mode": "markers",
        "x": truth[both].tolist(),
        "y": values[both].tolist(),
    }
    cells |= {"name": "a cell", "marker": {"color": drawing.BEST, "opacity": 0.6}}
    axes = {"xaxis": drawing.axis("True distance"), "yaxis": drawing.axis("Estimate")}
    return drawing.figure([exact | {"line": {"color": drawing.PLAIN}}, cells], 290, axes)


def by_size(found: Sizes) -> go.Figure:
    sides, traces = sorted({each.side for each in found.scores}), []
    layout: dict[str, Any] = {
        "grid": {"rows": 2, "columns": 2, "pattern": "independent", "xgap": 0.15, "ygap": 0.25}
    }
    for panel, (measure, title) in enumerate(_MEASURES.items()):
        suffix = str(panel + 1) * bool(panel)
        layout[f"xaxis{suffix}"] = drawing.axis("Cells a side") | {"type": "log", "tickvals": sides}
        layout[f"yaxis{suffix}"] = drawing.axis(title) | (
            {"type": "log", "dtick": 1} if panel % 2 else {}
        )
        for name, colour in zip(HEURISTICS, _COLOURS, strict=True):
            if own := [each for each in found.scores if each.heuristic == name]:
                trace: dict[str, Any] = {
                    "type": "scatter",
                    "mode": "lines+markers",
                    "line": {"color": colour},
                }
                trace |= {
                    "x": [each.side for each in own],
                    "y": [getattr(each, measure) for each in own],
                }
                trace |= {
                    "name": heuristics.label(name),
                    "legendgroup": name,
                    "showlegend": not panel,
                }
                traces.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})
    return drawing.figure(traces, 640, layout)
