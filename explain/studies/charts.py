"""Quality against time, and what each value of a setting does."""

import math
from typing import Any

import plotly.graph_objects as go

from core.studies.records import USUAL, Effects, Study
from core.studies.scores import Score
from explain import drawing
from explain.studies import words

_LOG_AXIS = {"type": "log", "tickformat": "~g", "dtick": "D2"}


def trade_off(study: Study, scores: dict[int, Score]) -> go.Figure:
    def points(name: str, chosen: list[int], colour: str, size: int, symbol: str) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [scores[k].seconds for k in chosen],
            "y": [scores[k].gap for k in chosen],
            "text": [drawing.plain(words.values(study, k)) for k in chosen],
            "hovertemplate": "%{text}<br>%{y:.2f}% behind, %{x:.2g} s<extra></extra>",
            "marker": {"color": colour, "size": size, "symbol": symbol},
        }

    tried = sorted((k for k in scores if k != USUAL), key=lambda k: scores[k].seconds)
    front = [
        k for n, k in enumerate(tried) if all(scores[k].gap < scores[j].gap for j in tried[:n])
    ]
    line = {"mode": "lines", "line": {"color": drawing.PLAIN, "shape": "hv"}, "hoverinfo": "skip"}
    traces = [
        points("The best for its time", front, drawing.PLAIN, 0, "circle") | line,
        points("A combination", tried, drawing.STRONG, 8, "circle"),
        points("The usual settings", [USUAL] * (USUAL in scores), drawing.CHANGED, 14, "diamond"),
        points("Chosen", [k for k in tried if k == study.recommended], drawing.BEST, 18, "star"),
    ]
    axes = {
        "xaxis": drawing.axis("Seconds a trial") | _LOG_AXIS,
        "yaxis": drawing.axis("% behind the best") | {"rangemode": "tozero"},
    }
    return drawing.figure(traces, 380, axes)


def effects(study: Study, quality: Effects) -> go.Figure:
    """Draw each setting's SHAP values against its own values, all on one scale."""
    columns = min(3, len(study.factors))
    rows = math.ceil(len(study.factors) / columns)
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "ygap": 0.4}
    layout: dict[str, Any] = {"grid": grid, "showlegend": False}
    traces = []
    for k, (factor, values) in enumerate(zip(study.factors, quality.values, strict=True)):
        suffix, own = str(k + 1) * bool(k), [each[k] for each in study.combinations]
        kind = _LOG_AXIS if factor.by_ratio else {} if factor.numbers else {"type": "category"}
        layout[f"xaxis{suffix}"] = drawing.axis(factor.name) | kind
        layout[f"yaxis{suffix}"] = drawing.axis("Adds to the % behind" * (k % columns == 0)) | (
            {"matches": "y"} if k else {}
        )
        trace = {"type": "scatter", "mode": "markers", "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        places = own if factor.numbers else [drawing.plain(words.value(each)) for each in own]
        marker = {"color": drawing.PRECEDENCE, "opacity": 0.7, "size": 8}
        hover = "%{x}: %{y:+.2f}<extra></extra>"
        traces.append(trace | {"x": places, "y": values, "marker": marker, "hovertemplate": hover})
    return drawing.figure(traces, 280 * rows, layout)
