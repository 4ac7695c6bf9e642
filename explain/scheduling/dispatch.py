"""Dispatch policies compared on common scenarios. Each ± is a 95% confidence interval."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.arrays import Floats
from core.confidence import mean_margin
from core.scheduling.execution.records import PERFECT, Comparison
from core.scheduling.project import Project
from core.scheduling.writer import Columns
from explain.drawing import BEST, PRECEDENCE, STRONG, axis, figure
from explain.panels import Panel
from explain.scheduling.axis import length_unit
from explain.scheduling.promise_words import POLICIES, around, when
from explain.scheduling.risk import basis, percentile
from explain.wording import DEVICES


@dataclass(frozen=True)
class Standing:
    """`loss` is to the comparison's first policy, scenario by scenario."""

    mean: float
    margin: float
    p80: float
    loss: float
    loss_margin: float
    closed: tuple[float, float] | None


def closed_share(rule: Floats, policy: Floats, perfect: Floats) -> tuple[float, float] | None:
    """Return the share of the way from the rule to perfect information, a ratio of means, and its
    margin by the delta method.
    """
    if (room := (rule - perfect).mean()) <= 0:
        return None
    closed = float((rule - policy).mean() / room)
    return closed, mean_margin(rule - policy - closed * (rule - perfect)) / float(room)


def standings(comparison: Comparison) -> dict[str, Standing]:
    ends = {name: np.array(each.makespans) for name, each in comparison.outcomes.items()}
    first, measured = next(iter(ends.values())), ends.keys() >= {"rule", PERFECT}
    return {
        name: Standing(
            float(own.mean()),
            mean_margin(own),
            percentile(sorted(own.tolist()), 0.8),
            float((own - first).mean()),
            mean_margin(own - first),
            closed_share(ends["rule"], own, ends[PERFECT]) if measured else None,
        )
        for name, own in ends.items()
    }


def summary(project: Project, comparison: Comparison) -> str:
    found = {name: each for name, each in standings(comparison).items() if name != PERFECT}
    first, best = next(iter(found)), min(found, key=lambda name: found[name].mean)
    opening = f"{POLICIES[best]} ends soonest: on average by {when(project, found[best].mean)}."
    if best == first:
        return opening
    gain, margin = -found[best].loss, found[best].loss_margin
    doubt = ", which may be luck" * (not gain > margin)
    return (
        f"{opening} That is {around(project, gain, margin)} before "
        f"{POLICIES[first].lower()}{doubt}."
    )


def panel(project: Project, comparison: Comparison) -> Panel:
    found, outcomes = standings(comparison), list(comparison.outcomes.values())
    rows, count, first = (
        list(found.values()),
        len(outcomes[0].makespans),
        POLICIES[next(iter(found))],
    )
    table: dict[str, list[object]] = {
        "Policy": [POLICIES[name] for name in found],
        "Mean finish": [when(project, each.mean) for each in rows],
        "P80": [when(project, each.p80) for each in rows],
        f"Against {first.lower()}": [
            around(project, each.loss, each.loss_margin, True) if k else ""
            for k, each in enumerate(rows)
        ],
    }
    if rows[0].closed:
        table["Gap closed"] = [_closed(*each.closed) for each in rows if each.closed]
    if any(each.faults for each in outcomes):
        table["Misses a date or lag"] = [
            "" if name == PERFECT else f"in {each.faults} of {count}"
            for name, each in comparison.outcomes.items()
        ]
    table["A decision"] = [
        f"{1000 * each.decision_seconds:,.0f} ms" if each.decision_seconds else ""
        for each in outcomes
    ]
    aim = " Those that search also weigh dates and lags, which can cost time." * (
        "Misses a date or lag" in table
    )
    proof = (
        f"it is proven to be a bound in {comparison.proven} of them"
        if comparison.proven
        else "it is not proven to be a bound"
    )
    about = (
        f"All face the same {count:,} scenarios, and ± is a 95% confidence interval. The gap runs "
        "from the latest-start rule to perfect information: the best plan found with every "
        f"duration and outage known beforehand; {proof}.{aim}"
    )
    return Panel(
        "Which way of starting tasks ends soonest",
        [summary(project, comparison), *comparison.notes],
        partial(_chart, project, found, first),
        table,
        " ".join(
            [
                about,
                *basis(project, comparison.uncertainty),
                f"Simulated on the {DEVICES[comparison.device]}.",
            ]
        ),
    )


def _closed(closed: float, margin: float) -> str:
    return f"{closed:.0%}".replace("-", "−") + (
        f" ± {margin:.0%}" if 0.005 < margin < np.inf else ""
    )


def _chart(project: Project, found: dict[str, Standing], first: str) -> go.Figure:
    (size, unit), rows = length_unit(project), list(found.values())
    best = min((name for name in found if name != PERFECT), key=lambda name: found[name].mean)
    colours = {best: BEST, PERFECT: STRONG}
    points = {
        "type": "scatter",
        "mode": "markers",
        "y": [POLICIES[name] for name in found],
        "x": [each.loss / size for each in rows],
        "error_x": {
            "array": [np.nan_to_num(each.loss_margin / size, posinf=0) for each in rows],
            "color": STRONG,
        },
        "marker": {"size": 12, "color": [colours.get(name, PRECEDENCE) for name in found]},
        "hovertemplate": f"%{{x:+.2f}} {unit}s<extra></extra>",
    }
    layout = {
        "xaxis": axis(f"{unit.capitalize()}s later than {first.lower()}") | {"zeroline": True},
        "yaxis": {"autorange": "reversed", "automargin": True},
    }
    return figure([points], 32 * len(rows) + 80, layout)


def scenario_columns(project: Project, comparison: Comparison) -> Columns:
    columns: Columns = {
        name: [project.time.number(end) for end in each.makespans]
        for name, each in comparison.outcomes.items()
    }
    numbers: list[object] = list(range(1, len(next(iter(columns.values()))) + 1))
    return {"scenario": numbers} | columns


def comparison_data(project: Project, comparison: Comparison) -> dict[str, Any]:
    """A margin is null where one scenario gives none."""

    def number(ticks: float) -> float | None:
        return project.time.number(ticks) if ticks < np.inf else None

    policies = {}
    for name, each in standings(comparison).items():
        outcome, (closed, margin) = comparison.outcomes[name], each.closed or (None, np.inf)
        policies[name] = {
            "mean_makespan": number(each.mean),
            "mean_margin": number(each.margin),
            "p80_makespan": number(each.p80),
            "gap_closed": closed,
            "gap_closed_margin": margin if margin < np.inf else None,
            "scenarios_with_faults": outcome.faults,
            "mean_decision_seconds": outcome.decision_seconds,
            "max_decision_seconds": outcome.slowest_seconds,
            "makespans": list(map(number, outcome.makespans)),
        }
    notes = [*comparison.notes, *basis(project, comparison.uncertainty)]
    return {
        "summary": summary(project, comparison),
        "policies": policies,
        "device": comparison.device,
        "perfect_proven": comparison.proven,
        "notes": notes,
    }
