"""The network's view of a task in words and figures: its attention, and its SHAP values."""

from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.arrays import Floats
from core.errors import InputError
from core.scheduling.project import Project
from explain.drawing import ATTENTION, PRECEDENCE, RESOURCE, SELECTED, axis, figure
from explain.panels import Panel
from explain.scheduling.axis import length_unit
from explain.scheduling.gantt import Marks
from explain.scheduling.plan import Plan
from explain.scheduling.promise_words import span
from explain.scheduling.readings import Neighbour, Reading
from explain.wording import capitalised

_LEVELS = (("Little attention", 0.0), ("About even", 2 / 3), ("Much attention", 1.5))
_CLEARLY = 1.25


def sizes(reading: Reading) -> tuple[int, ...]:
    """Count the layers and the heads."""
    return np.shape(reading.neighbours[0].attention) if reading.neighbours else (0, 0)


class Attention:
    """A task's attention in one layer and head, counted from 1. 0 takes the mean of all."""

    def __init__(self, project: Project, reading: Reading, layer: int = 0, head: int = 0) -> None:
        self._project, self._reading, self.neighbours = project, reading, reading.neighbours
        layers, heads = sizes(reading)
        if self.neighbours and (layer > layers or head > heads):
            raise InputError(
                f"The network has {layers} layers of {heads} heads. Choose among those."
            )
        picked = [slice(k - 1, k) if k else slice(None) for k in (layer, head)]
        self.shares = [float(np.array(each.attention)[*picked].mean()) for each in self.neighbours]

    @property
    def telling(self) -> bool:
        """A single neighbour gets all attention, whatever the network thinks of it."""
        return len(self.neighbours) > 1

    @property
    def on_tasks(self) -> dict[int, float]:
        pairs = zip(self.neighbours, self.shares, strict=True)
        return {each.task: share for each, share in pairs if each.task is not None and self.telling}

    def marks(self) -> Marks:
        """Colour tasks by their share against an even one."""
        found = {
            name: (colour, [i for i, s in self.on_tasks.items() if s * len(self.shares) >= least])
            for (name, least), colour in zip(_LEVELS, ATTENTION, strict=True)
        }
        return found | {"Selected": (SELECTED, [self._reading.task])}

    def deletion(self) -> tuple[float, float]:
        """Return how far the time moves without the most attended edge, and without any one."""
        changes = np.abs([each.change for each in self.neighbours])
        return float(changes[np.argmax(self.shares)]), float(changes.mean())

    def _name(self, neighbour: Neighbour) -> str:
        if neighbour.task is not None:
            return self._project.tasks[neighbour.task].label
        return self._project.resources[neighbour.resource or 0].name

    def panel(self) -> Panel:
        title, project = "What the network attends to", self._project
        if not self.telling:
            only = "one neighbour, which gets all" if self.neighbours else "no neighbour to get its"
            return Panel(
                title, [f"This task has {only} attention. That says nothing of importance."]
            )
        rows = sorted(zip(self.shares, self.neighbours, strict=True), key=lambda row: -row[0])
        top, random = self.deletion()
        verdict = (
            "points at what matters" if top > _CLEARLY * random else "is no guide to what matters"
        )
        lines = [
            f"It attends most to {self._name(rows[0][1])}, with {rows[0][0]:.0%} where an even "
            f"share is {1 / len(rows):.0%}.",
            f"Deleting that edge moves the task's time by {span(project, top)}, and deleting a "
            f"random one by {span(project, random)}. So here the attention {verdict}.",
        ]
        table = {
            "Neighbour": [self._name(each) for _, each in rows],
            "Is its": [each.role for _, each in rows],
            "Attention": [f"{share:.0%}" for share, _ in rows],
            "Time without it": [span(project, each.change, True) for _, each in rows],
        }
        about = (
            "A rival is a task that no link orders against this one, and that wants the same "
            "resource."
        )
        return Panel(title, lines, table=table, about=about)


def summary(project: Project, reading: Reading) -> str:
    task, times = reading.task, np.array(reading.times)
    name = max(reading.values, key=lambda group: abs(reading.values[group][task]))
    value, place = reading.values[name][task], int((times < times[task]).sum()) + 1
    return (
        f"The network puts {project.tasks[task].label} at place {place:,} of {len(times):,}. Of "
        "its "
        f"features, “{name}” counts most: {span(project, abs(value))} "
        f"{'later' if value > 0 else 'sooner'}."
    )


def overall(reading: Reading) -> dict[str, float]:
    """Return each group's mean absolute value over all tasks."""
    return {name: float(np.abs(values).mean()) for name, values in reading.values.items()}


def shap_panel(plan: Plan, reading: Reading) -> Panel:
    project, task = plan.project, reading.task
    own = {name: values[task] for name, values in reading.values.items()}
    gap = reading.makespan - plan.makespan
    compared = (
        f"{span(project, abs(gap))} {'longer' if gap > 0 else 'shorter'} than"
        if gap
        else "as long as"
    )
    return Panel(
        "Why the network ranks it there (SHAP)",
        [summary(project, reading)],
        partial(_shap_chart, project, own, overall(reading)),
        {
            "Feature": [*map(capitalised, own), "With every feature at its mean", "Its time"],
            "Adds": [
                *(span(project, value, True) for value in own.values()),
                *(span(project, times[task]) for times in (reading.bases, reading.times)),
            ],
            "Over the project": [*(span(project, v) for v in overall(reading).values()), "", ""],
        },
        "The network gives each task a time, and a lower time goes first. A value is what knowing "
        "that feature of all tasks adds to this one's time. This explains the network's own plan, "
        f"which is {compared} the plan shown.",
    )


def _shap_chart(project: Project, own: dict[str, float], means: dict[str, float]) -> go.Figure:
    (size, unit), names = length_unit(project), sorted(own, key=lambda name: abs(own[name]))
    values: Floats = np.array([own[name] for name in names]) / size
    common = {
        "type": "bar",
        "orientation": "h",
        "y": list(map(capitalised, names)),
        "showlegend": False,
    }
    common["hovertemplate"] = f"%{{x:.2f}} {unit}s<extra></extra>"
    colours = [RESOURCE if value > 0 else PRECEDENCE for value in values]
    traces = [
        common | {"x": values.tolist(), "marker": {"color": colours}},
        common
        | {
            "x": [means[name] / size for name in names],
            "xaxis": "x2",
            "marker": {"color": ATTENTION[1]},
        },
    ]
    layout = {
        "xaxis": axis(f"This task: {unit}s later") | {"domain": [0, 0.55]},
        "xaxis2": axis("All tasks: mean size") | {"domain": [0.62, 1]},
        "yaxis": {"automargin": True},
    }
    return figure(traces, 230, layout)


def reading_data(project: Project, reading: Reading, attention: Attention) -> dict[str, Any]:
    number, task = project.time.number, reading.task
    neighbours = [
        {
            "role": each.role,
            "task": None if each.task is None else project.tasks[each.task].id,
            "resource": None if each.resource is None else project.resources[each.resource].name,
            "attention": share,
            "by_layer_and_head": each.attention,
            "time_change_if_deleted": number(each.change),
        }
        for each, share in zip(reading.neighbours, attention.shares, strict=True)
    ]
    moves = map(number, attention.deletion()) if attention.telling else None
    return {
        "task": project.tasks[task].id,
        "summary": summary(project, reading),
        "time": number(reading.times[task]),
        "base": number(reading.bases[task]),
        "shap": {name: number(values[task]) for name, values in reading.values.items()},
        "project_shap": {name: number(value) for name, value in overall(reading).items()},
        "attention": neighbours,
        "deletion": moves and dict(zip(("most_attended", "random"), moves, strict=True)),
        "network_makespan": number(reading.makespan),
    }
