"""A scene as a pydeck map for the page, and as a Plotly figure for the offline report."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import plotly.graph_objects as go
import pydeck

from core.arrays import Floats
from explain.drawing import figure, plain
from explain.scene import Scene

HEIGHT = 520
_NARROWEST = 560  # pixels that the route must fit into
_PAPER, _INK = "#FAFBFC", "#20262E"


class _Deck(pydeck.Deck):  # type: ignore[misc]
    """pydeck's own JSON is indented and written in Python, which takes most of a second."""

    spec: dict[str, Any]

    def to_json(self) -> str:
        return json.dumps(self.spec, separators=(",", ":"))


def deck(scene: Scene, width: int = _NARROWEST, height: int = HEIGHT) -> pydeck.Deck:
    """It has no base map, so it needs no network."""
    paper = [{"rings": [[-179, -85], [179, -85], [179, 85], [-179, 85]], "fill": _rgb(_PAPER)}]
    patches = [
        {
            "rings": [ring.tolist() for ring in rings],
            "fill": _rgb(each.colour, each.opacity),
            "tip": each.name,
        }
        for each in scene.patches
        for rings in each.polygons
    ]
    lines = {
        named: [
            {"path": line.tolist(), "ink": _rgb(each.colour, each.opacity), "width": each.width}
            | ({"tip": each.name} if named else {})
            for each in scene.lines
            for line in each.lines
            if bool(each.name) == named
        ]
        for named in (False, True)
    }
    marks = [asdict(mark) | {"fill": _rgb(mark.colour)} for mark in scene.marks]
    filled = {"getPolygon": "@@=rings", "getFillColor": "@@=fill"}
    stroked = {
        "getColor": "@@=ink",
        "getWidth": "@@=width",
        "widthUnits": "pixels",
        "jointRounded": True,
        "billboard": scene.pitch > 0,
        "parameters": {"depthCompare": "always"},
    }
    dots = {
        "getPosition": "@@=[x, y]",
        "getRadius": "@@=radius",
        "radiusUnits": "pixels",
        "getFillColor": "@@=fill",
    }
    text = {
        "getPosition": "@@=[x, y]",
        "getText": "@@=label",
        "getSize": 13,
        "getColor": _rgb(_INK),
    }
    text |= {
        "getPixelOffset": [0, -17],
        "fontFamily": "sans-serif",
        "fontWeight": 600,
        "characterSet": "auto",
        "parameters": {"depthCompare": "always"},
    }
    layers = [
        _layer("SolidPolygonLayer", "paper", paper, filled),
        _layer("SolidPolygonLayer", "patches", patches, filled | {"pickable": True}),
        _layer("PathLayer", "lines", lines[False], stroked),
        _layer("PathLayer", "routes", lines[True], stroked | {"pickable": True}),
        _layer("ScatterplotLayer", "marks", marks, dots | {"pickable": True}),
        _layer("TextLayer", "labels", [mark for mark in marks if mark["label"]], text),
    ]
    (west, south), (east, north) = _padded(scene)
    degrees_a_pixel = max((east - west) / width, (north - south) / height)
    view = {"longitude": (west + east) / 2, "latitude": (south + north) / 2, "pitch": scene.pitch}
    drawn = _Deck(
        [pydeck.Layer(each["@@type"], id=each["id"]) for each in layers],
        map_provider=None,
        tooltip={"text": "{tip}"},
    )
    drawn.spec = json.loads(pydeck.Deck.to_json(drawn)) | {
        "layers": layers,
        "initialViewState": view | {"zoom": float(np.log2(360 / 512 / degrees_a_pixel))},
    }
    return drawn


def _layer(
    kind: str, name: str, data: list[dict[str, Any]], options: dict[str, Any]
) -> dict[str, Any]:
    return {"@@type": kind, "id": name, "data": data} | options


def plot(scene: Scene) -> go.Figure:
    traces: list[dict[str, Any]] = []
    for patch in scene.patches:
        fill = "rgba({},{},{},{})".format(*_rgb(patch.colour)[:3], patch.opacity)
        rings = _joined([ring for rings in patch.polygons for ring in rings])
        traces.append(
            rings
            | {"fill": "toself", "fillcolor": fill, "mode": "none"}
            | _named(patch.name, False)
        )
    for each in scene.lines:
        style = {
            "mode": "lines",
            "line": {"color": each.colour, "width": each.width},
            "opacity": each.opacity,
        }
        traces.append(_joined(each.lines) | style | _named(each.name, bool(each.name)))
    traces.append(
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": [mark.x for mark in scene.marks],
            "y": [mark.y for mark in scene.marks],
            "text": [plain(mark.label) for mark in scene.marks],
            "hovertext": [plain(mark.tip) for mark in scene.marks],
            "textposition": "top center",
            "marker": {
                "color": [m.colour for m in scene.marks],
                "size": [2 * m.radius for m in scene.marks],
            },
            "hoverinfo": "text",
            "showlegend": False,
        }
    )
    low, high = _padded(scene)
    x, y = ({"visible": False, "range": [low[k], high[k]]} for k in (0, 1))
    return figure(
        traces, HEIGHT, {"xaxis": x, "yaxis": y | {"scaleanchor": "x"}, "plot_bgcolor": _PAPER}
    )


def _named(name: str, in_legend: bool) -> dict[str, Any]:
    hover = {"text": plain(name), "hoverinfo": "text" if name else "skip"}
    return {"name": plain(name), "showlegend": in_legend} | hover


def _joined(lines: Sequence[Floats]) -> dict[str, Any]:
    x, y = ([value for line in lines for value in (*line[:, k].tolist(), None)] for k in (0, 1))
    return {"type": "scatter", "x": x, "y": y}


def _padded(scene: Scene) -> list[list[float]]:
    margin = (0.14 if scene.pitch else 0.08) * np.ptp(scene.view, axis=0).max()
    return [(scene.view[0] - margin).tolist(), (scene.view[1] + margin).tolist()]


def _rgb(colour: str, opacity: float = 1.0) -> list[int]:
    return [*bytes.fromhex(colour[1:]), round(255 * opacity)]
