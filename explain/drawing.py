"""What all figures share: colours with one meaning each, and text that stays text."""

import html
from typing import Any

import plotly.graph_objects as go

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
SELECTED = "#F0C400"
PRECEDENCE = "#0072B2"
RESOURCE = STORM = "#D55E00"  # what stands in the way
BEST = "#009E73"
CHANGED = "#CC79A7"
RIVALS = "#56B4E9", "#E69F00", "#882255"
ATTENTION = "#DDB8D0", "#B5609B", "#661150"  # from little to much
STRONG = "#66707C"
PLAIN = "#B9C0C9"


def plain(text: str, limit: int = 120) -> str:
    """Make a user's text safe for a Plotly label, which would read it as HTML."""
    line = " ".join(text.split())
    return html.escape(line if len(line) <= limit else line[: limit - 1] + "…", quote=False)


def figure(
    traces: list[dict[str, Any]],
    height: int,
    layout: dict[str, Any],
    frames: list[dict[str, Any]] | None = None,
) -> go.Figure:
    common = {
        "height": height,
        "margin": {"l": 8, "r": 28, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "modebar": {"orientation": "v"},
        "hoverlabel": {"align": "left"},
    }
    # Plotly's own check of every colour and label takes longer than all the rest of a page.
    return go.Figure({"data": traces, "layout": common | layout, "frames": frames}, _validate=False)


def legend_entry(name: str, colour: str) -> dict[str, Any]:
    marker = {"color": colour, "symbol": "square", "size": 11}
    entry = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
    return entry | {"name": name, "marker": marker}


def axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title}, "automargin": True, "tickformat": ",~f"}
