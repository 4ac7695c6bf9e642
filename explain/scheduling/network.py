"""The precedence network around one task, with the task that freed its resource."""

import textwrap
from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from explain.drawing import ATTENTION, PLAIN, PRECEDENCE, RESOURCE, figure, plain
from explain.scheduling.gantt import Marks, task_colours
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import Reasons

_DEPTH = 2
_COLUMN = 6  # tasks


def network(
    plan: Plan, reasons: Reasons, marks: Marks, attention: Mapping[int, float] | None = None
) -> go.Figure:
    """Draw two steps each way. A full column keeps the tasks that are nearest in time.

    `attention` is the share that other tasks get from this one. Unlinked ones stand around it.
    """
    project, attention = plan.project, attention or {}
    columns, hidden = _columns(plan, reasons)
    shown = {task for tasks in columns.values() for task in tasks}
    for k, task in enumerate(
        sorted(attention.keys() - shown, key=lambda i: -attention[i])[:_COLUMN]
    ):
        columns[0].insert(len(columns[0]) * (k % 2), task)
    places = {
        task: (x, (len(tasks) - 1) / 2 - k)
        for x, tasks in columns.items()
        for k, task in enumerate(tasks)
    }
    edges = {(a, b): PLAIN for a in places for b in project.successors[a] if b in places}
    for hold in reasons.chain:
        if hold.cause is None or hold.cause not in places or hold.task not in places:
            continue
        if places[hold.cause][0] < places[hold.task][0]:
            edges[hold.cause, hold.task] = PRECEDENCE if hold.arc else RESOURCE
    nodes = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [x for x, _ in places.values()],
        "y": [y for _, y in places.values()],
        "text": [_wrapped(project.tasks[task].label) for task in places],
        "textposition": "bottom center",
        "textfont": {"size": 11},
        "marker": {"size": 18, "color": task_colours(marks, places), "opacity": 1},
        "unselected": {"marker": {"opacity": 1}},
        "customdata": list(places),
        "hovertext": [plain(project.tasks[task].label) for task in places],
        "hoverinfo": "text",
    }
    rows = max(map(len, columns.values()))
    notes = [_arrow(places[a], places[b], colour) for (a, b), colour in edges.items()]
    for x, count in hidden.items():
        notes.append(
            {"x": x, "y": -rows / 2 - 0.3, "text": f"and {count} more", "showarrow": False}
        )
    bare = {"visible": False, "fixedrange": True}
    layout = {
        "xaxis": bare | {"range": [min(columns) - 0.5, max(columns) + 0.5]},
        "yaxis": bare | {"range": [-rows / 2 - 0.5, rows / 2 - 0.2]},
        "annotations": notes,
        "showlegend": False,
    }
    halos = {
        "type": "scatter",
        "mode": "markers",
        "x": [places[task][0] for task in attention if task in places],
        "y": [places[task][1] for task in attention if task in places],
        "marker": {
            "size": [18 + 50 * share**0.5 for task, share in attention.items() if task in places],
            "color": ATTENTION[1],
            "opacity": 0.35,
        },
        "hoverinfo": "skip",
    }
    return figure([*[halos] * bool(attention), nodes], 62 * rows + 50, layout)


def _columns(plan: Plan, reasons: Reasons) -> tuple[dict[int, list[int]], dict[int, int]]:
    """Return the tasks at each number of steps before or after, and how many were left out."""
    project, causes = plan.project, {hold.task: hold.cause for hold in reasons.chain}
    columns, hidden, seen = {0: [reasons.task]}, {}, {reasons.task}
    for sign, neighbours in ((-1, project.predecessors), (1, project.successors)):
        for x in range(sign, sign * (_DEPTH + 1), sign):
            near = {other for task in columns[x - sign] for other in neighbours[task]}
            if sign < 0:
                near |= {c for task in columns[x - sign] if (c := causes.get(task)) is not None}
            times = plan.starts if sign > 0 else -plan.finishes
            ranked = sorted((task not in causes, times[task], task) for task in near - seen)
            if not ranked:
                break
            columns[x] = [task for _, _, task in ranked[:_COLUMN]]
            seen |= set(columns[x])
            if len(ranked) > _COLUMN:
                hidden[x] = len(ranked) - _COLUMN
    return columns, hidden


def _wrapped(label: str) -> str:
    return "<br>".join(map(plain, textwrap.wrap(label, 17, max_lines=2, placeholder="…")))


def _arrow(tail: tuple[int, float], head: tuple[int, float], colour: str) -> dict[str, Any]:
    ends = {"ax": tail[0], "ay": tail[1], "x": head[0], "y": head[1], "axref": "x", "ayref": "y"}
    style = {"arrowcolor": colour, "arrowhead": 2, "arrowwidth": 1 if colour == PLAIN else 2}
    return ends | style | {"text": "", "standoff": 11, "startstandoff": 11}
