"""A level drawn to scale, with a plan to play or a value on each cell."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.grids.checker import replay, tracks_of
from core.grids.level import Cell, Domain, Level, Sketch
from explain import drawing
from explain.grids.records import DEAD, Effect, Obstacle, Picture

type Trace = dict[str, Any]

_MOST_FRAMES, _MOST_SIDE, _WALL, _BOX = 300, 200, "#4A525C", "#B58150"
_CIRCLE = np.exp(2j * np.pi * np.arange(17) / 16)
_SQUARE, _DIAMOND = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j, 1 + 1j]), _CIRCLE[::4]
_SCALES = {
    "expansions": ["#DCEEF9", drawing.RIVALS[0], drawing.PRECEDENCE],
    "distance": ["#F7FCF9", "#99D8C9", drawing.BEST],
    "attention": ["#FBF6F9", *drawing.ATTENTION],
    "effect": [drawing.PRECEDENCE, "#F7F7F7", drawing.RESOURCE],
}
_MOST_SHAPES, _INK = 20_000, "#1B1F24"


def _shapes(
    level: Sketch,
    cells: Sequence[Cell],
    outline: Any,
    size: float,
    fill: str | None,
    line: str = _INK,
) -> Trace:
    """Outlines are in the grid's units, so they keep their size as the figure is resized."""
    radius = size * max(1, max(level.walls.shape) / 48)
    points = np.array(
        [[*(complex(c, r) + radius * outline), complex(np.nan, np.nan)] for r, c in cells]
    ).ravel()
    x, y = (
        [None if math.isnan(v) else round(v, 2) for v in part.tolist()]
        for part in (points.real, points.imag)
    )
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": y, "hoverinfo": "skip"}
    filled = {"fill": "toself", "fillcolor": fill} if fill else {}
    return trace | filled | {"line": {"color": line, "width": 1 if fill else 2, "simplify": False}}


def _numbers(cells: Sequence[Cell], shown: bool, colour: str) -> Trace:
    cells = cells if shown else ()
    trace = {"type": "scatter", "mode": "text", "text": list(map(str, range(len(cells))))}
    place = {"x": [column for _, column in cells], "y": [row for row, _ in cells]}
    return trace | place | {"textfont": {"color": colour, "size": 11}, "hoverinfo": "skip"}


def _pieces(now: Sketch) -> list[Trace]:
    numbered = now.domain is Domain.AGENTS and len(now.starts) <= 40
    return [
        _shapes(now, now.boxes, _SQUARE, 0.36, _BOX),
        _shapes(now, now.starts, _CIRCLE, 0.36, drawing.SELECTED),
        _shapes(now, now.goals, _DIAMOND, 0.46 if numbered else 0.28, None),
        _numbers([g if g not in now.starts else (-9, -9) for g in now.goals], numbered, _INK),
        _numbers(now.starts, numbered, _INK),
    ]


def _heat(values: Any, block: int, colours: list[str], **more: Any) -> Trace:
    scale = [[k / (len(colours) - 1), colour] for k, colour in enumerate(colours)]
    place = dict.fromkeys(("x0", "y0"), (block - 1) / 2) | {"dx": block, "dy": block}
    trace = {"type": "heatmap", "z": values, "colorscale": scale, "showscale": False}
    return trace | place | {"hoverongaps": False} | more


def _walls(level: Sketch, colour: str = _WALL) -> Trace:
    block = math.ceil(max(level.walls.shape) / _MOST_SIDE)
    share = level.walls.astype(float)
    for axis, size in enumerate(share.shape):
        share = np.add.reduceat(share, np.arange(0, size, block), axis) / block
    # Where cells are smaller than pixels, a thin wall must show as grey and not vanish.
    blurred = {"zsmooth": "best"} if block > 1 else {}
    colours = ["rgba(74,82,92,0)", colour]
    return _heat(
        np.sqrt(share).round(2).tolist(),
        block,
        colours,
        zmin=0,
        zmax=1,
        hoverinfo="skip",
        **blurred,
    )


def _drawn(
    level: Sketch,
    traces: list[Trace],
    height: int,
    more: Trace | None = None,
    frames: list[Trace] | None = None,
) -> go.Figure:
    rows, columns = level.walls.shape
    axis = {
        "showgrid": False,
        "zeroline": False,
        "constrain": "domain",
        "tickformat": "d",
        "automargin": True,
    }
    layout = {
        "xaxis": axis
        | {
            "range": [-0.5, columns - 0.5],
            "side": "top",
            "dtick": _tick(columns),
            "constraintoward": "left",
        },
        "yaxis": axis
        | {
            "range": [rows - 0.5, -0.5],
            "scaleanchor": "x",
            "dtick": _tick(rows),
            "constraintoward": "top",
        },
        "showlegend": False,
        "plot_bgcolor": "#FFFFFF",
    }
    return drawing.figure(traces, min(height, 70 + 60 * rows), layout | (more or {}), frames)


def _tick(count: int) -> int:
    return next(step for step in (1, 2, 5, 10, 20, 50, 100, 200, 500, 10**6) if count <= 12 * step)


def editable(level: Sketch, height: int = 520) -> go.Figure:
    """Each cell carries its number, row by row."""
    rows, columns = np.indices(level.walls.shape).reshape(2, -1).tolist()
    cells: Trace = {"type": "scatter", "mode": "markers", "x": columns, "y": rows}
    cells |= {
        "customdata": list(range(len(rows))),
        "hovertemplate": "row %{y}, column %{x}<extra></extra>",
    }
    cells |= {
        "marker": {"color": drawing.PLAIN, "size": 3},
        "unselected": {"marker": {"opacity": 1}},
    }
    return _drawn(level, [_walls(level), cells, *_pieces(level)], height, {"hoverdistance": 40})


def plan(level: Level, moves: str, step: int = 0, height: int = 480) -> go.Figure:
    """Show the moment before move `step`, and a button that plays the rest."""
    tracks = tracks_of(level, moves) if moves else []
    count = max(map(len, tracks), default=1)
    most = min(_MOST_FRAMES, _MOST_SHAPES // len(level.starts + level.goals + level.boxes))
    stride = math.ceil((count - step) / most)
    every = replay(level, moves) if moves else iter([level])
    moments = [
        now
        for k, now in enumerate(islice(every, step, None))
        if k % stride == 0 or k == count - step - 1
    ]
    x, y = ([v for track in tracks for v in (*track[:, axis].tolist(), None)] for axis in (1, 0))
    line = {"color": drawing.PRECEDENCE, "width": 2}
    path = {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": line,
        "opacity": 0.55,
        "hoverinfo": "skip",
    }
    traces = [_walls(level), path, *_pieces(moments[0])]
    if len(moments) == 1:
        return _drawn(level, traces, height)
    frames = [{"data": _pieces(now), "traces": list(range(2, len(traces)))} for now in moments]
    pace = {"duration": min(220, 12_000 // len(frames)), "redraw": True}
    how = {"frame": pace, "transition": {"duration": 0}, "mode": "immediate"}
    buttons = [
        {"label": "▶ Play", "method": "animate", "args": [None, how | {"fromcurrent": True}]},
        {"label": "Pause", "method": "animate", "args": [[None], how]},
    ]
    menu = {
        "type": "buttons",
        "direction": "left",
        "x": 0,
        "xanchor": "left",
        "y": 0,
        "yanchor": "top",
    }
    menu |= {"buttons": buttons, "showactive": False, "pad": {"t": 6}}
    frames = [frame | {"name": str(k)} for k, frame in enumerate(frames)]
    return _drawn(level, traces, height, {"updatemenus": [menu]}, frames)


def shaded(
    now: Sketch,
    picture: Picture,
    what: str,
    height: int = 290,
    span: tuple[float, float] | None = None,
) -> go.Figure:
    """Colour each cell by its value, within `span`. Dead ends get a colour of their own."""
    values = picture.values()
    dead, hover = values == DEAD, f"row %{{y}}, column %{{x}}: {what} %{{z:.4~g}}<extra></extra>"
    alive = np.where(dead | ((values == 0) & (what == "expansions")), np.nan, values)
    bar = {"thickness": 8, "outlinewidth": 0, "len": 0.8, "y": 1, "yanchor": "top"}
    scale = {"showscale": True, "colorbar": bar, "hovertemplate": hover}
    scale["zmin"], scale["zmax"] = span or (0, float(np.nanmax(alive, initial=1e-9)))
    traces = [_heat(_with_gaps(alive), picture.block, _SCALES[what], **scale)]
    if dead.any():
        said = {"hovertemplate": "dead end<extra></extra>"}
        traces.append(
            _heat(
                _with_gaps(np.where(dead, 1, np.nan)), picture.block, [drawing.RESOURCE] * 2, **said
            )
        )
    walls = _walls(now, "rgba(74,82,92,0.45)" if what == "attention" else _WALL)
    return _drawn(now, [*traces, walls, *_pieces(now)], height)


def _with_gaps(values: Any) -> Any:
    return [[None if math.isnan(value) else value for value in row] for row in values.tolist()]


def effects(now: Sketch, found: Sequence[Effect], height: int = 330) -> go.Figure:
    values = np.full(now.walls.shape, np.nan)
    for effect in found:
        values[effect.cell] = effect.moves
    most = float(np.nanmax(np.abs(values), initial=1))
    hover = "row %{y}, column %{x}: adds %{z:.2f}<extra></extra>"
    scale = {
        "zmin": -most,
        "zmax": most,
        "showscale": True,
        "colorbar": {"thickness": 8, "outlinewidth": 0},
    }
    heat = _heat(_with_gaps(values), 1, _SCALES["effect"], hovertemplate=hover, **scale)
    tried = [each.cell for each in found if each.what == "wall"]
    marks = [_shapes(now, tried, _SQUARE, 0.5, None, _WALL)] * (max(now.walls.shape) <= 48)
    hollow = _shapes(now, now.boxes, _SQUARE, 0.36, None, _BOX)
    return _drawn(now, [_walls(now), heat, *marks, hollow, *_pieces(now)[1:]], height)


def obstacle(level: Level, found: Obstacle, height: int = 480) -> go.Figure:
    culprits = _shapes(level, found.cells + found.goals, _CIRCLE, 0.62, None, drawing.RESOURCE)
    cure = _shapes(level, found.walls, _SQUARE, 0.5, drawing.RESOURCE)
    return _drawn(level, [_walls(level), cure, *_pieces(level), culprits], height)
