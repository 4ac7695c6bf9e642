"""A programme's charts: demand against capacity, the tree, the flights, and the map of origins."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.airport.holding.costing import arrivals
from core.airport.holding.day import Day
from core.airport.holding.result import Result
from core.airports import Airport, known_airport, zone_of
from core.arrays import Floats, Ints
from core.clock import stamp_of
from core.earth import traced
from explain.airport.briefing import Worth
from explain.airport.tables import carrier_delays
from explain.drawing import BEST, PLAIN, PRECEDENCE, RESOURCE, SELECTED, STRONG, axis, figure, plain
from explain.scene import Lines, Scene, based
from explain.wording import percent

_MOST_BARS = 1500


def local(place: Airport, moments: Iterable[int]) -> list[str]:
    return [f"{stamp_of(moment, zone_of(place)):%Y-%m-%d %H:%M}" for moment in moments]


def time_axis() -> dict[str, Any]:
    return {"type": "date", "tickformat": "%H:%M", "hoverformat": "%H:%M", "automargin": True}


def _hourly(day: Day, counts: Ints | Floats) -> Floats:
    """Add up the periods of each hour. A last, shorter one is scaled up."""
    firsts = np.arange(0, day.periods, max(1, 60 // day.period_min))
    minutes = np.diff(firsts, append=day.periods) * day.period_min
    return np.asarray(np.add.reduceat(counts, firsts, axis=-1) * 60 / minutes).round(1)


def _hour_edges(day: Day) -> list[int]:
    return [
        day.begins(t) for t in (*range(0, day.periods, max(1, 60 // day.period_min)), day.periods)
    ]


def demand(day: Day, result: Result, scenario: int) -> go.Figure:
    edges = _hour_edges(day)
    middles = local(day.airport, ((a + b) // 2 for a, b in pairwise(edges)))
    planned = day.period_of(day.arrives + result.delays[scenario]).clip(min=0)
    before, after = _hourly(day, arrivals(day, np.array([day.due, planned]))).tolist()
    rates = _hourly(day, day.capacity[scenario]).tolist()
    traces: list[dict[str, Any]] = [
        {"type": "bar", "name": name, "x": middles, "y": counts, "marker": {"color": colour}}
        for name, counts, colour in (
            ("As scheduled", before, PLAIN),
            ("With the programme", after, BEST),
        )
    ]
    line = {"color": RESOURCE, "shape": "hv", "width": 2.5}
    traces.append(
        {
            "type": "scatter",
            "mode": "lines",
            "name": "Capacity",
            "x": local(day.airport, edges),
            "y": rates + rates[-1:],
            "line": line,
        }
    )
    return figure(traces, 270, {"xaxis": time_axis(), "yaxis": axis("Arrivals an hour")})


def tree(day: Day, scenario: int) -> go.Figure:
    """Each scenario ends on a row of its own. Branches part when they can be told apart."""
    nodes = day.alike(np.arange(-1, day.periods))
    row = np.argsort(np.lexsort(nodes[::-1]))
    heights = np.array([np.bincount(each, row)[each] / np.bincount(each)[each] for each in nodes])
    times = local(day.airport, map(day.begins, (0, *range(day.periods + 1))))
    traces = []
    for q in sorted(range(len(row)), key=lambda q: q == scenario):
        colour, width = (SELECTED, 4) if q == scenario else (STRONG, 1.5)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": times,
                "y": [*heights[:, q].tolist(), heights[-1, q]],
                "line": {"color": colour, "width": width, "shape": "hv"},
                "text": ["", *(f"{n} landings" for n in day.scenarios[q].landings), ""],
                "hovertemplate": "%{x}: %{text}<extra></extra>",
            }
        )
    labels = [f"{plain(each.name, 42)} ({percent(each.probability)})" for each in day.scenarios]
    side = {
        "tickvals": heights[-1].tolist(),
        "ticktext": labels,
        "side": "right",
        "autorange": "reversed",
    }
    layout = {
        "xaxis": time_axis(),
        "yaxis": side | {"automargin": True, "showgrid": False, "zeroline": False},
    }
    return figure(traces, max(140, 50 + 24 * len(row)), layout | {"showlegend": False})


def gantt(
    day: Day, result: Result, scenario: int, selected: int | None, ahead: Iterable[int] = ()
) -> go.Figure:
    """Draw each held flight's wait and its flight. With very many, only the longest waits."""
    delays = result.delays[scenario]
    shown = np.argsort(-delays, kind="stable")[: min(_MOST_BARS, (delays > 0).sum())].tolist()
    rows, before = sorted({*shown, *([] if selected is None else [selected])}), set(ahead)
    flights, waits = [day.flights[k] for k in rows], delays[rows].tolist()
    tips = [
        f"{plain(f.id)} from {plain(f.origin)}: held {wait} min"
        for f, wait in zip(flights, waits, strict=True)
    ]
    common: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(rows))),
        "customdata": rows,
        "hovertext": tips,
        "hoverinfo": "text",
    }
    common["unselected"] = {"marker": {"opacity": 1}}
    colours = [SELECTED if k == selected else PRECEDENCE if k in before else PLAIN for k in rows]
    traces = [
        common
        | {"name": "Held on the ground", "base": local(day.airport, (f.departs for f in flights))}
        | {
            "x": [60_000 * wait for wait in waits],
            "marker": {"color": RESOURCE, "line": {"width": 0}},
        },
        common
        | {
            "name": "Flying (blue: lands while the chosen one waits)",
            "base": local(
                day.airport, (f.departs + w for f, w in zip(flights, waits, strict=True))
            ),
        }
        | {
            "x": [60_000 * f.duration_min for f in flights],
            "marker": {"color": colours, "line": {"width": 0}},
        },
    ]
    named = [
        (y, plain(f.id, 12))
        for y, (k, f) in enumerate(zip(rows, flights, strict=True))
        if k == selected or len(rows) <= 30
    ]
    side = {
        "autorange": "reversed",
        "tickvals": [y for y, _ in named],
        "ticktext": [n for _, n in named],
        "automargin": True,
    }
    side |= {"showgrid": len(rows) > 30, "gridcolor": SELECTED, "zeroline": False}
    layout = {
        "xaxis": time_axis(),
        "yaxis": side,
        "barmode": "overlay",
        "bargap": 0.2 * (len(rows) < 150),
    }
    return figure(traces, int(np.clip(100 + 12 * len(rows), 200, 620)), layout)


def origins(day: Day, result: Result, scenario: int, selected: int | None) -> Scene:
    """A mark's area is the delay that is taken at that airport."""
    minutes: dict[str, list[int]] = {}
    for flight, delay in zip(day.flights, result.issued[scenario], strict=True):
        minutes.setdefault(flight.origin, []).extend([delay] * (delay > 0))
    places = {code: found for code in minutes if (found := known_airport(code))}
    held = [place.place for code, place in places.items() if minutes[code]]
    drawn = based(np.array(day.airport.place), 60)
    corners = drawn.plane([day.airport.place, *held])
    drawn.view = np.array([corners.min(axis=0) - 1, corners.max(axis=0) + 1])
    totals = {code: sum(minutes[code]) for code in places}
    largest, chosen = (
        sorted(totals, key=totals.__getitem__)[-8:],
        "" if selected is None else day.flights[selected].origin,
    )
    for code, place in places.items():
        total, label = (
            totals[code],
            code * (code == chosen or (code in largest and totals[code] > 0)),
        )
        tip = f"{code}: {len(minutes[code])} flights held, {total:,} min"
        radius = 2.5 + 11 * (total / max(1, *totals.values())) ** 0.5
        drawn.mark(place.place, label, tip, RESOURCE if total else STRONG, radius)
        if code == chosen:
            drawn.lines.append(
                Lines(
                    SELECTED,
                    3,
                    [drawn.plane(traced(np.array([place.place, day.airport.place]), 1e5))],
                )
            )
    drawn.mark(day.airport.place, day.airport.name, day.airport.title, BEST, 7)
    return drawn


def equity(day: Day, result: Result) -> go.Figure:
    found = dict(list(carrier_delays(day, result).items())[:30])
    names, mean = [plain(name, 12) for name in found], result.costs.ground_min / len(day.flights)
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": "Carrier",
            "x": names,
            "y": [round(each[2], 1) for each in found.values()],
            "marker": {"color": RESOURCE},
        },
        {
            "type": "scatter",
            "mode": "lines",
            "name": "All flights",
            "x": names,
            "y": [round(mean, 1)] * len(names),
            "line": {"color": STRONG, "dash": "dash"},
        },
    ]
    return figure(
        traces,
        260,
        {"xaxis": {"type": "category", "automargin": True}, "yaxis": axis("Mean delay, min")},
    )


def worth(day: Day, answer: Worth) -> go.Figure:
    times = local(day.airport, (moment + 30 for moment, _ in answer.by_hour))
    bars = {
        "type": "bar",
        "x": times,
        "y": [round(saved, 2) for _, saved in answer.by_hour],
        "marker": {"color": BEST},
    }
    return figure([bars], 220, {"xaxis": time_axis(), "yaxis": axis("Expected cost saved")})
