"""The figures of a re-optimised plan."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.arrays import Ints
from core.reoptimise.scores import Trace, gap
from explain.drawing import (
    BEST,
    CHANGED,
    PLAIN,
    PRECEDENCE,
    RESOURCE,
    RIVALS,
    SELECTED,
    STRONG,
    axis,
    figure,
    plain,
)
from explain.reoptimise.records import Solution

MAX_UNITS, MAX_CELLS = 50, 2400
_LINES = (PRECEDENCE, RIVALS[1], CHANGED, RIVALS[0], RESOURCE, RIVALS[2])
_ROW = 40  # variables
_OUT = 6
# By fate, and then whether the decision is other than zero.
_COLOURS = (
    "rgba(185,192,201,.2)",
    PLAIN,
    "rgba(86,180,233,.35)",
    RIVALS[0],
    CHANGED,
    RIVALS[2],
    RESOURCE,
)
_STATES = (
    "Kept off",
    "Kept on",
    "Reopened, stays off",
    "Reopened, stays on",
    "Switched off",
    "Switched on",
    "Outage",
)
_VALUES = "Kept at 0", "Kept", "Reopened, stays 0", "Reopened, stays", "Changed to 0", "Changed"


def dispatch(solution: Solution, selected: str | None = None) -> go.Figure:
    """Stack output by hour. The units whose energy moved most have colours of their own."""
    plans = solution.dispatches()
    first, last = plans[0][2].output_mw, plans[-1][2].output_mw
    moved = np.abs(last - first).sum(axis=1) if len(plans) > 1 else last.sum(axis=1)
    named = [int(k) for k in np.argsort(-moved, kind="stable")[: len(_LINES)] if moved[k] > 0.01]
    colours = dict(zip(named, _LINES, strict=False))
    if selected:
        colours[solution.subjects.index(selected)] = SELECTED
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"barmode": "stack", "bargap": 0.05, "yaxis": axis("MW")}
    for side, (title, system, plan) in enumerate(plans):
        output, key = plan.output_mw, str(side + 1) * side
        layers = [("Other units", np.delete(output, list(colours), axis=0).sum(axis=0), PLAIN)]
        layers += [(solution.subjects[k], output[k], colour) for k, colour in colours.items()]
        layers += [("Renewables", system.demand_mw - output.sum(axis=0), BEST)] * bool(
            system.renewables
        )
        common = {"x": list(range(1, system.hours + 1)), "xaxis": f"x{key}", "showlegend": not side}
        for k, (name, mw, colour) in enumerate(layers):
            bars = {"type": "bar", "name": plain(name, 40), "legendgroup": str(k)}
            traces.append(common | bars | {"y": mw.round(1).tolist(), "marker": {"color": colour}})
        line = {"type": "scatter", "mode": "lines", "line": {"color": STRONG, "shape": "hvh"}}
        traces.append(common | line | {"name": "Demand", "y": list(system.demand_mw)})
        span = [side * 0.51, 0.49 + side * 0.51] if len(plans) > 1 else [0, 1]
        layout[f"xaxis{key}"] = axis(f"{title}, by hour") | {"domain": span, "anchor": "y"}
    return figure(traces, 380, layout)


def mapped(solution: Solution) -> Ints:
    """Choose the subjects for the map: those that changed or were reopened, and those that run."""
    if not solution.system:
        chosen = np.argsort(-solution.fates, kind="stable")[:MAX_CELLS]
        padded = {k: re.sub(r"\d+", lambda n: n[0].zfill(12), solution.subjects[k]) for k in chosen}
        return np.array(sorted(padded, key=padded.__getitem__), int)
    fates, on = (
        each.reshape(len(solution.subjects), -1) for each in (solution.fates, solution.decided)
    )
    rank = 2 * (fates.max(axis=1) + 3 * solution.system.out().any(axis=1)) + on.any(axis=1)
    order = np.argsort(-rank, kind="stable")[:MAX_UNITS]
    return np.asarray(np.sort(order[rank[order] > 0]))


def decisions(solution: Solution, selected: str | None = None) -> go.Figure:
    """Draw a cell for each decision. Each carries the number of its unit or variable."""
    codes, shown = 2 * solution.fates + (solution.decided != 0), mapped(solution)
    names = [plain(solution.subjects[k], 40) for k in shown]
    if system := solution.system:
        cells = np.where(system.out(), _OUT, codes.reshape(-1, system.hours))[shown].ravel()
        row, column = np.divmod(np.arange(len(cells)), system.hours)
        owner, width, labels = row, system.hours, _STATES
        y_axis = {"tickvals": list(range(len(shown))), "ticktext": names, "tickfont": {"size": 11}}
    else:
        cells, owner, width, labels = codes[shown], np.arange(len(shown)), _ROW, _VALUES  # type: ignore[assignment]
        row, column = np.divmod(owner, _ROW)
        y_axis = {"tickvals": list(range(row.max(initial=0) + 1)), "ticktext": names[::_ROW]}
    traces = []
    for code in np.unique(cells):
        at = np.flatnonzero(cells == code)
        label = (
            labels[code]
            if solution.reference or code == _OUT
            else ("Off", "On")[code]
            if system
            else ("0", "Not 0")[code]
        )
        traces.append(
            {"type": "bar", "orientation": "h", "name": label, "marker": {"color": _COLOURS[code]}}
            | {"y": row[at].tolist(), "base": (column[at] + 0.54).tolist(), "x": [0.92] * len(at)}
            | {"customdata": shown[owner[at]].tolist(), "hoverinfo": "text", "width": 0.86}
            | {
                "hovertext": [
                    f"{names[owner[k]]}{f', hour {column[k] + 1}' * bool(system)}: {label.lower()}"
                    for k in at
                ]
            }
            | {"unselected": {"marker": {"opacity": 1}}}
        )
    own = (
        np.flatnonzero(shown[owner] == solution.subjects.index(selected)) if selected else owner[:0]
    )
    frames = [
        {
            "type": "rect",
            "x0": column[k] + 0.5,
            "x1": column[own[-1]] + 1.5,
            "line": {"color": SELECTED, "width": 3},
        }
        | {"y0": row[k] - 0.5, "y1": row[k] + 0.5}
        for k in own[:1]
    ]
    rows = int(row.max(initial=0)) + 1
    layout = {
        "barmode": "overlay",
        "shapes": frames,
        "showlegend": True,
        "xaxis": axis("Hour" if system else "Variables in order of name")
        | {"range": [0.4, width + 0.6]},
        "yaxis": y_axis
        | {"range": [rows - 0.4, -0.6], "automargin": True, "showgrid": False, "zeroline": False},
    }
    return figure(traces, 130 + 16 * rows, layout)


def contributions(shares: Mapping[str, float], title: str) -> go.Figure:
    values = list(shares.values())
    bars = {"type": "bar", "orientation": "h", "x": values, "y": list(range(len(values)))}
    bars |= {"marker": {"color": [RESOURCE if value > 0 else PRECEDENCE for value in values]}}  # type: ignore[dict-item]
    names = {"tickvals": bars["y"], "ticktext": [plain(name, 48) for name in shares]}
    layout = {"xaxis": axis(title), "yaxis": names | {"autorange": "reversed", "automargin": True}}
    return figure([bars | {"hoverinfo": "x"}], 80 + 28 * len(values), layout)


def race(
    traces: Mapping[str, Trace], best: float, seconds: float, dashed: Sequence[str] = ()
) -> go.Figure:
    """Both axes are logarithmic. A gap under 0.001% is drawn at that level."""
    lines, colours = [], (BEST, *_LINES, STRONG, SELECTED, PLAIN, "#332288")
    for (name, trace), colour in zip(traces.items(), colours, strict=False):
        points = [*trace, *((max(seconds, found), cost) for found, cost in trace[-1:])]
        style = {"color": colour, "shape": "hv", "dash": "dot" if name in dashed else "solid"}
        lines.append(
            {"type": "scatter", "mode": "lines+markers", "name": name, "line": style}
            | {"x": [found for found, _ in points], "marker": {"size": 5}}
            | {"y": [max(100 * gap(cost, best), 0.001) for _, cost in points]}
        )
    log = {"type": "log", "dtick": "D2"}
    layout = {
        "xaxis": axis("Seconds") | log,
        "yaxis": axis("% worse than the best known") | log | {"dtick": 1},
    }
    return figure(lines, 400, layout)
