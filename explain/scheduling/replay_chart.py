"""A replayed execution at one of its decisions: what is known by then, and what came after."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.scheduling.execution.records import Decision, Lack, Replay
from core.scheduling.project import Project
from explain.drawing import (
    CHANGED,
    PLAIN,
    PRECEDENCE,
    RESOURCE,
    RIVALS,
    SELECTED,
    STRONG,
    figure,
    legend_entry,
    plain,
)
from explain.scheduling.axis import bars, places, time_axis
from explain.scheduling.gantt import Marks, clickable_rows, task_axis
from explain.scheduling.promise_words import span

_ROWS = 60
_STOPS = 40


def replay_chart(
    project: Project, replay: Replay, decision: Decision, other: int | None
) -> go.Figure:
    """Draw the tasks that start nearest to the decision. A bar's custom data is its task."""
    starts, finishes, now = np.array(replay.starts), np.array(replay.finishes), decision.time
    order = project.by_time(starts).tolist()
    first = max(0, min(int((starts < now).sum()) - _ROWS // 2, len(order) - _ROWS))
    near = {*order[first : first + _ROWS - 1], decision.task, other}
    rows, marks = [i for i in order if i in near], _marks(replay, decision)

    def note(i: int) -> str:
        planned = span(project, project.modes[i][replay.modes[i]].duration)
        took = f"took {span(project, replay.works[i])}, planned {planned}"
        return f"<b>{plain(project.tasks[i].label)}</b><br>{took}"

    end = int(np.ceil(finishes[rows].max()))
    trace = bars(project, starts[rows], finishes[rows], end)
    trace |= clickable_rows(rows, marks, list(map(note, rows)))
    x, tall = places(project, [now])[0], {"yref": "paper", "y0": 0, "y1": 1}
    shapes: list[dict[str, Any]] = [
        {"type": "line", "x0": x, "x1": x, "line": {"color": SELECTED}} | tall
    ]
    stops = sorted(replay.stops, key=lambda stop: abs(stop.begins - now))[:_STOPS]
    for stop in stops:
        begins, ends = places(project, [stop.begins, stop.ends])
        style = {"fillcolor": CHANGED, "opacity": 0.25, "line": {"width": 0}, "layer": "below"}
        shapes.append({"type": "rect", "x0": begins, "x1": ends} | tall | style)
    legend = [legend_entry(name, colour) for name, (colour, some) in marks.items() if some]
    legend += [legend_entry("Outage", CHANGED)] * bool(stops)
    layout = {
        "xaxis": time_axis(project, end, int(starts[rows].min())),
        "yaxis": task_axis(project, rows, len(order)),
        "shapes": shapes,
    }
    return figure([trace, *legend], max(120, 15 * len(rows)) + 110, layout)


def _marks(replay: Replay, decision: Decision) -> Marks:
    now, times = decision.time, list(enumerate(zip(replay.starts, replay.finishes, strict=True)))
    waiting = [each for each in decision.ready if replay.starts[each.task] > now]
    return {
        "Later": (PLAIN, [i for i, (start, _) in times if start > now]),
        "Done": (STRONG, [i for i, (_, finish) in times if finish <= now]),
        "Under way": (PRECEDENCE, [i for i, (start, finish) in times if start <= now < finish]),
        "Could start": (RIVALS[0], [each.task for each in waiting if each.lack is Lack.NOTHING]),
        "Lacks resources": (
            RESOURCE,
            [e.task for e in waiting if e.lack in (Lack.RESOURCE, Lack.CREW)],
        ),
        "Chosen": (SELECTED, [] if decision.task is None else [decision.task]),
    }
