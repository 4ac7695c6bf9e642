"""The Gantt chart, above the load of resources on the same time axis."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from core.scheduling.parts import Kind
from core.scheduling.project import Project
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
from explain.scheduling.axis import bars, places, time_axis
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import Reasons
from explain.scheduling.staffing import takes

Marks = Mapping[str, tuple[str, Sequence[int]]]  # a legend's words, a colour and the tasks

_LABELLED_ROWS = 60
_MAX_BARS, _MAX_CHAIN_BARS = 2_000, 200
_LOAD_PX, _LOAD_GAP_PX = 44, 24


def chain_marks(reasons: Reasons) -> Marks:
    """Colour each task of the chain by the way in which it holds the next one."""
    links = [(hold.cause, hold.arc) for hold in reasons.chain if hold.cause is not None]
    return {
        "No slack": (STRONG, reasons.without_slack),
        "Drives by a link": (PRECEDENCE, [task for task, arc in links if arc]),
        "Drives by a resource": (RESOURCE, [task for task, arc in links if not arc]),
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
        held = {demand.resource for demand in plan.modes[reasons.task].demands}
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
    end: int | None = None,
) -> go.Figure:
    """Draw these tasks, or all, in order of start. A bar's custom data is its task's position."""
    project = plan.project
    count = len(project.tasks if tasks is None else tasks)
    rows = _rows(plan, range(count) if tasks is None else tasks, reasons)
    bars_px = min(max(17 * len(rows), 120), 720 if len(rows) <= _LABELLED_ROWS else 560)
    total_px = bars_px + len(resources) * (_LOAD_PX + _LOAD_GAP_PX)
    traces = [task_bars(plan, rows, marks or {})]
    traces += [legend_entry(name, colour) for name, (colour, some) in (marks or {}).items() if some]
    layout: dict[str, Any] = {
        "xaxis": time_axis(project, max(end or 0, plan.makespan))
        | {"anchor": f"y{len(resources) + 1}" if resources else "y"},
        "yaxis": task_axis(project, rows, count) | {"domain": [1 - bars_px / total_px, 1]},
        "shapes": _selection(plan, reasons, rows) if reasons else [],
        "annotations": [],
        "barmode": "overlay",
        "uirevision": str(count if tasks is None else rows[0]),
    }
    for k, resource in enumerate(resources):
        top = 1 - (bars_px + k * (_LOAD_PX + _LOAD_GAP_PX) + _LOAD_GAP_PX) / total_px
        domain = [max(0.0, top - _LOAD_PX / total_px), top]
        traces += _add_load(layout, plan, resource, k + 2, domain, reasons)
    return figure(traces, total_px + 90, layout)


def _rows(plan: Plan, tasks: Sequence[int], reasons: Reasons | None) -> list[int]:
    """Sort the tasks by start. Thin out very many: they would stall a browser."""
    wanted = set(tasks)
    rows = [i for i in plan.project.by_time(plan.starts).tolist() if i in wanted]
    kept = set(rows[:: -(-len(rows) // _MAX_BARS)])
    kept |= {hold.task for hold in reasons.chain[:_MAX_CHAIN_BARS]} if reasons else set()
    return [i for i in rows if i in kept]


def task_bars(plan: Plan, rows: list[int], marks: Marks) -> dict[str, Any]:
    project = plan.project

    def note(i: int) -> str:
        crew = ", ".join(project.workers[w].name for w in plan.crews[i])
        lines = (
            f"{plan.when(i)} to {plan.when(i, True)}",
            plain(takes(plan, plan.modes[i])),
            plain(crew),
        )
        return "<br>".join([f"<b>{plain(project.tasks[i].label)}</b>", *filter(None, lines)])

    shapes = bars(project, plan.starts[rows], plan.finishes[rows], plan.makespan)
    return shapes | clickable_rows(rows, marks, list(map(note, rows)))


def clickable_rows(rows: list[int], marks: Marks, notes: list[str]) -> dict[str, Any]:
    full = {"marker": {"opacity": 1}}
    return {
        "y": list(range(len(rows))),
        "width": 0.8 if len(rows) <= 250 else len(rows) / 250,
        "marker": {"color": task_colours(marks, rows), "line": {"width": 0}},
        "customdata": rows,
        "hovertext": notes,
        "hoverinfo": "text",
        "selected": full,
        "unselected": full,
        "showlegend": False,
    }


def task_axis(project: Project, rows: list[int], count: int) -> dict[str, Any]:
    axis = {"range": [len(rows) - 0.4, -0.6], "showgrid": False, "zeroline": False}
    if len(rows) > _LABELLED_ROWS:
        title = {"text": f"{len(rows):,} of " * (len(rows) < count) + f"{count:,} tasks, by start"}
        return axis | {"showticklabels": False, "title": title, "automargin": True}
    labels = [plain(project.tasks[i].label, 36) for i in rows]
    ticks = {"tickvals": list(range(len(rows))), "ticktext": labels, "tickfont": {"size": 11}}
    return axis | ticks | {"automargin": True}


def _selection(plan: Plan, reasons: Reasons, rows: list[int]) -> list[dict[str, Any]]:
    """Draw the task's start through all panels, its wait before it and its slack after it."""
    task, project = reasons.task, plan.project
    ready, start = places(project, [reasons.chain[0].ready, int(plan.starts[task])])
    slipped = plan.breaks(task).finish(int(plan.finishes[task]), reasons.slack.ticks)
    finish, slack_end = places(project, [int(plan.finishes[task]), slipped], True)
    lines = [_line(start, start, 0, 1, SELECTED) | {"yref": "paper", "layer": "below"}]
    for row in [rows.index(task)] if task in rows else ():
        lines += [
            _line(ready, start, row, row, RESOURCE, "dot"),
            _line(finish, slack_end, row, row, STRONG, "dot"),
        ]
    return lines


def _add_load(
    layout: dict[str, Any],
    plan: Plan,
    r: int,
    axis: int,
    domain: list[float],
    reasons: Reasons | None,
) -> list[dict[str, Any]]:
    """Add a panel to the layout, and return the traces of the resource's load and capacity."""
    project, load, resource = plan.project, plan.loads[r], plan.project.resources[r]
    amounts, limits = (
        [resource.scale.number(v) for v in values.tolist()]
        for values in (load.amounts, load.capacities)
    )
    y, top, signs = f"y{axis}", max(limits), (1, -1)[: 1 + (resource.kind is Kind.BALANCE)]
    reach = max(top, *map(abs, amounts)) * 1.1 or 1
    layout[f"yaxis{axis}"] = {
        "domain": domain,
        "range": [-reach * (len(signs) > 1), reach],
        "tickvals": [-top * (len(signs) > 1), top],
        "fixedrange": True,
        "automargin": True,
    }
    share = {
        Kind.RENEWABLE: "used",
        Kind.CONSUMABLE: "used up",
        Kind.BALANCE: "of its limit, at most",
    }[resource.kind]
    title = f"{plain(resource.name, 60)}: {plan.busy_share(r):.0%} {share}"
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": domain[1], "yanchor": "bottom"}
    layout["annotations"].append({"text": title, "showarrow": False, "xanchor": "left"} | place)
    for demand in plan.modes[reasons.task].demands if reasons else ():
        if reasons and demand.resource == r:
            start, finish = (
                places(project, [plan.time(reasons.task, end)], end)[0] for end in (False, True)
            )
            box = _line(start, finish, 0, resource.scale.number(demand.amount), SELECTED)
            layout["shapes"].append(box | {"type": "rect", "yref": y, "fillcolor": SELECTED})
    steps = {"type": "scatter", "mode": "lines", "yaxis": y, "showlegend": False}
    used = steps | {
        "x": places(project, [*load.times.tolist(), max(plan.makespan, int(load.times[-1]))]),
        "y": [*amounts, amounts[-1]],
        "line": {
            "shape": "hv",
            "width": 1,
            "color": RESOURCE if reasons and reasons.chain[0].resource == r else STRONG,
        },
        "fill": "tozeroy",
        "hovertemplate": "%{y} in use from %{x}<extra></extra>",
    }
    times = places(
        project,
        [0, *(time for time, _ in resource.changes), max(project.last_date, 2 * plan.makespan)],
    )
    limits = [
        resource.scale.number(each) for each in (*resource.capacities, resource.capacities[-1])
    ]
    dashes = steps | {
        "x": times,
        "hoverinfo": "skip",
        "line": {"shape": "hv", "width": 1.5, "color": STRONG, "dash": "dash"},
    }
    return [used, *(dashes | {"y": [sign * each for each in limits]} for sign in signs)]


def _line(
    x0: object, x1: object, y0: float, y1: float, colour: str, dash: str = "solid"
) -> dict[str, Any]:
    style = {"color": colour, "width": 1.5, "dash": dash}
    return {"type": "line", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": style}
