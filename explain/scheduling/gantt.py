"""The Gantt chart, above the load of resources on the same time axis."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from explain.drawing import (
    PLAIN,
    PRECEDENCE,
    RESOURCE,
    SELECTED,
    STRONG,
    figure,
    legend_entry,
    plain,
)
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import Reasons

Marks = Mapping[str, tuple[str, Sequence[int]]]  # a legend's words, a colour and the tasks

_LABELLED_ROWS = 60
_MAX_BARS, _MAX_CHAIN_BARS = 2_000, 200
_LOAD_PX, _LOAD_GAP_PX = 44, 24


def chain_marks(reasons: Reasons) -> Marks:
    """Colour each task of the chain by the way in which it holds the next one."""
    links = [(hold.cause, hold.resource) for hold in reasons.chain if hold.cause is not None]
    return {
        "No slack": (STRONG, reasons.without_slack),
        "Drives by a link": (PRECEDENCE, [task for task, r in links if r is None]),
        "Drives by a resource": (RESOURCE, [task for task, r in links if r is not None]),
        "Selected": (SELECTED, [reasons.task]),
    }


def task_colours(marks: Marks, tasks: Iterable[int]) -> list[str]:
    """Return each task's colour. Where marks overlap, the later one wins."""
    marked = {task: colour for colour, some in marks.values() for task in some}
    return [marked.get(task, PLAIN) for task in tasks]


def busiest_resources(plan: Plan, count: int = 4, reasons: Reasons | None = None) -> list[int]:
    """Choose the loads to draw: what the selected task waited for or holds, then the busiest."""
    held, awaited = set(), None
    if reasons:
        held = {demand.resource for demand in plan.project.tasks[reasons.task].demands}
        awaited = reasons.chain[0].resource
    everything = range(len(plan.project.resources))
    ranked = sorted(everything, key=lambda r: (r != awaited, r not in held, -plan.busy_share(r)))
    return sorted(ranked[:count])


def gantt(
    plan: Plan,
    marks: Marks | None = None,
    resources: Sequence[int] = (),
    reasons: Reasons | None = None,
    tasks: Sequence[int] | None = None,
    end: float | None = None,
) -> go.Figure:
    """Draw these tasks, or all, in order of start. A bar's custom data is its task's position."""
    project, number = plan.project, plan.project.time.number
    count = len(project.tasks if tasks is None else tasks)
    rows = _rows(plan, range(count) if tasks is None else tasks, reasons)
    bars_px = min(max(17 * len(rows), 120), 720 if len(rows) <= _LABELLED_ROWS else 560)
    total_px = bars_px + len(resources) * (_LOAD_PX + _LOAD_GAP_PX)
    traces = [_bars(plan, rows, marks or {})]
    traces += [legend_entry(name, colour) for name, (colour, some) in (marks or {}).items() if some]
    layout: dict[str, Any] = {
        "xaxis": {
            "title": {"text": f"{project.time.unit.capitalize()}s from the start"},
            "range": [0, (end or number(plan.makespan)) * 1.01 or 1],
            "anchor": f"y{len(resources) + 1}" if resources else "y",
            "showgrid": True,
            "automargin": True,
        },
        "yaxis": _task_axis(plan, rows, count) | {"domain": [1 - bars_px / total_px, 1]},
        "shapes": _selection(plan, reasons, rows) if reasons else [],
        "annotations": [],
        "barmode": "overlay",
        "uirevision": str(count if tasks is None else rows[0]),
    }
    for k, resource in enumerate(resources):
        top = 1 - (bars_px + k * (_LOAD_PX + _LOAD_GAP_PX) + _LOAD_GAP_PX) / total_px
        domain = [max(0.0, top - _LOAD_PX / total_px), top]
        traces.append(_add_load(layout, plan, resource, k + 2, domain, reasons))
    return figure(traces, total_px + 90, layout)


def _rows(plan: Plan, tasks: Sequence[int], reasons: Reasons | None) -> list[int]:
    """Sort the tasks by start. Thin out very many: they would stall a browser."""
    wanted = set(tasks)
    rows = [i for i in plan.project.by_time(plan.starts).tolist() if i in wanted]
    kept = set(rows[:: -(-len(rows) // _MAX_BARS)])
    kept |= {hold.task for hold in reasons.chain[:_MAX_CHAIN_BARS]} if reasons else set()
    return [i for i in rows if i in kept]


def _bars(plan: Plan, rows: list[int], marks: Marks) -> dict[str, Any]:
    project, number = plan.project, plan.project.time.number
    least = number(plan.makespan) / 300 or 0.01  # a milestone needs some width to be clicked
    notes = [
        f"<b>{plain(project.tasks[i].label)}</b><br>{project.time.moment(plan.starts[i])} to "
        f"{number(plan.finishes[i])}<br>{plain(', '.join(project.holdings(i)))}"
        for i in rows
    ]
    full = {"marker": {"opacity": 1}}
    return {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(rows))),
        "base": [number(plan.starts[i]) for i in rows],
        "x": [number(project.durations[i]) or least for i in rows],
        "width": 0.8 if len(rows) <= 250 else len(rows) / 250,
        "marker": {"color": task_colours(marks, rows), "line": {"width": 0}},
        "customdata": rows,
        "hovertext": notes,
        "hoverinfo": "text",
        "selected": full,
        "unselected": full,
        "showlegend": False,
    }


def _task_axis(plan: Plan, rows: list[int], count: int) -> dict[str, Any]:
    axis = {"range": [len(rows) - 0.4, -0.6], "showgrid": False, "zeroline": False}
    if len(rows) > _LABELLED_ROWS:
        title = {"text": f"{len(rows):,} of " * (len(rows) < count) + f"{count:,} tasks, by start"}
        return axis | {"showticklabels": False, "title": title, "automargin": True}
    labels = [plain(plan.project.tasks[i].label, 36) for i in rows]
    ticks = {"tickvals": list(range(len(rows))), "ticktext": labels, "tickfont": {"size": 11}}
    return axis | ticks | {"automargin": True}


def _selection(plan: Plan, reasons: Reasons, rows: list[int]) -> list[dict[str, Any]]:
    """Draw the task's start through all panels, its wait before it and its slack after it."""
    number, task = plan.project.time.number, reasons.task
    start, finish = number(plan.starts[task]), number(plan.finishes[task])
    row = rows.index(task)
    slack_end = number(plan.finishes[task] + reasons.slack.ticks)
    return [
        _line(start, start, 0, 1, SELECTED) | {"yref": "paper", "layer": "below"},
        _line(number(reasons.chain[0].ready), start, row, row, RESOURCE, "dot"),
        _line(finish, slack_end, row, row, STRONG, "dot"),
    ]


def _add_load(
    layout: dict[str, Any],
    plan: Plan,
    r: int,
    axis: int,
    domain: list[float],
    reasons: Reasons | None,
) -> dict[str, Any]:
    """Add a panel to the layout, and return the trace of the resource's load."""
    project, load, resource = plan.project, plan.loads[r], plan.project.resources[r]
    number, capacity = project.time.number, resource.scale.number(resource.capacity)
    amounts, y = [resource.scale.number(amount) for amount in load.amounts], f"y{axis}"
    layout[f"yaxis{axis}"] = {
        "domain": domain,
        "range": [0, max(capacity, *amounts) * 1.1 or 1],
        "tickvals": [0, capacity],
        "fixedrange": True,
        "automargin": True,
    }
    title = f"{plain(resource.name, 60)}: {plan.busy_share(r):.0%} used"
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": domain[1], "yanchor": "bottom"}
    layout["annotations"].append({"text": title, "showarrow": False, "xanchor": "left"} | place)
    layout["shapes"].append(
        _line(0, 1, capacity, capacity, STRONG, "dash") | {"xref": "paper", "yref": y}
    )
    for demand in project.tasks[reasons.task].demands if reasons else ():
        if reasons and demand.resource == r:
            start, finish = number(plan.starts[reasons.task]), number(plan.finishes[reasons.task])
            box = _line(start, finish, 0, resource.scale.number(demand.amount), SELECTED)
            layout["shapes"].append(box | {"type": "rect", "yref": y, "fillcolor": SELECTED})
    colour = RESOURCE if reasons and reasons.chain[0].resource == r else STRONG
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [number(time) for time in load.times],
        "y": amounts,
        "yaxis": y,
        "line": {"shape": "hv", "width": 1, "color": colour},
        "fill": "tozeroy",
        "hovertemplate": f"%{{y}} of {capacity} in use from %{{x}}<extra></extra>",
        "showlegend": False,
    }


def _line(
    x0: float, x1: float, y0: float, y1: float, colour: str, dash: str = "solid"
) -> dict[str, Any]:
    style = {"color": colour, "width": 1.5, "dash": dash}
    return {"type": "line", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": style}
