"""Charts of a prediction's altitude and reasons, of errors, and of training."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.atmosphere import FOOT_M
from core.trajectories.records import Trial
from explain.drawing import BEST, PLAIN, PRECEDENCE, STORM, axis, figure, plain
from explain.trajectories import words
from explain.trajectories.records import Forecast, Learned, Line
from explain.trajectories.scenes import FLOWN, PREDICTED, ROUTES, TRUTH
from explain.wording import capitalised

_BARS = 8


def _curve(x: Any, y: Any, name: str, colour: str, width: float, **more: Any) -> dict[str, Any]:
    line = {"type": "scatter", "mode": "lines", "line": {"color": colour, "width": width}}
    return line | {"x": list(x), "y": list(y), "name": name} | more


def profile(found: Forecast) -> go.Figure:
    def curve(line: Line, name: str, colour: str, width: float, zero: float, **more: Any) -> Any:
        minutes = [round((point[3] - zero) / 60, 2) for point in line]
        return _curve(
            minutes, [round(point[2] / FOOT_M) for point in line], name, colour, width, **more
        )

    since = found.start - found.points[0][3] if found.points else 0
    faint = {"opacity": 0.18, "showlegend": False, "hoverinfo": "skip"}
    traces = [
        curve(f, "", PREDICTED, 1, since, **faint) for f in (found.why.futures if found.why else ())
    ]
    lines = (
        ("Flown", found.flown, FLOWN, 3),
        ("Predicted", found.points, PREDICTED, 3),
        ("Truth", found.truth, TRUTH, 1.5),
    )
    traces += [
        curve(line, name, colour, width, found.start) for name, line, colour, width in lines if line
    ]
    early, late = ((each - found.start) / 60 for each in found.arrival[1:])
    band = {
        "type": "rect",
        "x0": early,
        "x1": late,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
    }
    band |= {
        "fillcolor": PLAIN,
        "opacity": 0.3,
        "line": {"width": 0},
        "name": "Arrival",
        "showlegend": True,
    }
    layout = {"xaxis": axis("Minutes after take-off"), "yaxis": axis("Feet")}
    return figure(traces, 260, layout | {"shapes": [band] * bool(found.points)})


def shap(found: Forecast, route: int) -> go.Figure:
    assert found.why
    ranked = sorted(found.why.reasons, key=lambda reason: -abs(reason.adds[route]))
    bars = [(capitalised(each.about), 100 * each.adds[route]) for each in ranked]
    if len(bars) > _BARS:
        bars[_BARS - 1 :] = [
            (f"{len(bars) - _BARS + 1} others", sum(v for _, v in bars[_BARS - 1 :]))
        ]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [round(value, 1) for _, value in bars],
        "hovertext": [plain(name) for name, _ in bars],
        "hoverinfo": "x+text",
        "marker": {"color": [PRECEDENCE if value > 0 else STORM for _, value in bars]},
    }
    names = {"tickvals": list(range(len(bars))), "ticktext": [plain(name, 34) for name, _ in bars]}
    layout = {
        "xaxis": axis(f"Percentage points for route {route + 1}"),
        "yaxis": names | {"autorange": "reversed", "automargin": True},
    }
    return figure([trace], 80 + 26 * len(bars), layout)


def errors(trial: Trial) -> go.Figure:
    names = dict.fromkeys(score.method for score in trial.scores if score.method != "resembling")
    traces = []
    for name, colour in zip(names, (BEST, *ROUTES, *ROUTES), strict=False):
        own = [score for score in trial.scores if score.method == name]
        x, y = [100 * s.cut for s in own], [round(s.mean.rmse_3d / 1000, 2) for s in own]
        label, width = capitalised(words.method(name)), 4 if colour == BEST else 2
        traces.append(_curve(x, y, label, colour, width, mode="lines+markers"))
    layout = {"xaxis": axis("Flown, %"), "yaxis": axis("3D RMSE, km") | {"rangemode": "tozero"}}
    return figure(traces, 360, layout)


def training(policy: Learned) -> go.Figure:
    errors_km = np.round(np.divide(policy.curve, 1000), 2).tolist()
    trace = _curve(range(1, len(errors_km) + 1), errors_km, "", PRECEDENCE, 2, mode="lines+markers")
    layout = {"xaxis": axis("Round"), "yaxis": axis("Km off its flights") | {"rangemode": "tozero"}}
    return figure([trace], 240, layout)
