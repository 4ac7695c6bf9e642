"""A trial of the policies, and a branching plan, as panels."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from core.arrays import Floats
from core.confidence import chance_bound, mean_margin
from core.flight.enroute.records import Contingent, Policy, Record, Trial
from explain import maps
from explain.drawing import BEST, STORM, STRONG, axis, figure
from explain.flight.amounts import duration, signed_mass
from explain.flight.briefing import Briefing
from explain.flight.enroute import scenes, words
from explain.panels import Panel
from explain.scene import OUTLINES_CREDIT
from explain.wording import counted, percent

_TRIFLE = 0.002  # of the fuel


def cost_kg(briefing: Briefing, trial: Trial, record: Record) -> Floats:
    time_kg = briefing.flight.cost_index * np.array(record.minutes)
    return np.asarray(record.burnt_kg + time_kg + trial.storm_kg * np.array(record.storm_min))


def trial_headline(briefing: Briefing, trial: Trial) -> str:
    real = [each for each in trial.records if each.policy is not Policy.PERFECT]
    fixed, unit = trial.records[0], briefing.flight.unit
    best = min(
        real,
        key=lambda each: (
            each.short_of_reserve,
            each.diverted,
            cost_kg(briefing, trial, each).mean(),
        ),
    )
    flights = counted(len(fixed.minutes), "fresh scenario")
    saved_kg = cost_kg(briefing, trial, fixed) - cost_kg(briefing, trial, best)
    if saved_kg.mean() <= max(mean_margin(saved_kg), _TRIFLE * np.mean(fixed.burnt_kg)):
        return f"In {flights}, no policy is clearly cheaper than the fixed plan."
    more_kg = float(np.mean(best.burnt_kg) - np.mean(fixed.burnt_kg))
    return (
        f"In {flights}, “{words.POLICIES[best.policy].lower()}” costs least: "
        f"{np.mean(best.storm_min):.1f} min in storms against the fixed plan's "
        f"{np.mean(fixed.storm_min):.1f}, for {signed_mass(more_kg, unit)} of fuel."
    )


def trial_panels(briefing: Briefing, trial: Trial) -> list[Panel]:
    records, unit, tolerance_min = (
        trial.records,
        briefing.flight.unit,
        briefing.flight.limits[0].value,
    )
    count, fixed_kg = len(records[0].minutes), cost_kg(briefing, trial, records[0])
    hits = [int((np.array(each.storm_min) > tolerance_min).sum()) for each in records]

    def saving(record: Record) -> str:
        more_kg = cost_kg(briefing, trial, record) - fixed_kg
        margin = f" ± {mean_margin(more_kg) / unit.kg:,.0f}" * (count > 1 and bool(more_kg.any()))
        return signed_mass(float(more_kg.mean()), unit) + margin

    table: dict[str, Sequence[object]] = {
        "Policy": [words.POLICIES[each.policy] for each in records],
        "Burn": [unit.text(float(np.mean(each.burnt_kg))) for each in records],
        "In storms": [f"{np.mean(each.storm_min):.2f} min" for each in records],
        f"Over {tolerance_min:g} min": [
            f"{k} of {count}, at most {percent(chance_bound(k, count))}" for k in hits
        ],
        "Cost over the fixed plan": [saving(each) for each in records],
        "Diverted": [each.diverted for each in records],
        "Under reserve": [each.short_of_reserve for each in records],
        "Slowest decision": [f"{1000 * each.slowest_s:.0f} ms" for each in records],
    }
    about = (
        "All fly the same scenarios. Cost counts a minute in storms as "
        f"{unit.text(trial.storm_kg)} of fuel. Intervals and bounds are at 95% confidence. "
        "Perfect information is searched on the same legs, and not proven."
    )
    return [
        Panel(
            "The policies",
            [trial_headline(briefing, trial)],
            lambda: _trial_chart(briefing, trial),
            table,
            about,
        )
    ]


def _trial_chart(briefing: Briefing, trial: Trial) -> go.Figure:
    unit, fixed_kg = briefing.flight.unit, cost_kg(briefing, trial, trial.records[0])
    more = [(cost_kg(briefing, trial, each) - fixed_kg) / unit.kg for each in trial.records[1:]]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [words.POLICIES[each.policy] for each in trial.records[1:]],
        "x": [round(float(each.mean())) for each in more],
        "error_x": {
            "array": [mean_margin(each) if len(each) > 1 else 0 for each in more],
            "color": STRONG,
        },
        "marker": {
            "color": [
                STRONG if r.policy is Policy.PERFECT else BEST if m.mean() < 0 else STORM
                for r, m in zip(trial.records[1:], more, strict=True)
            ]
        },
        "hoverinfo": "x",
    }
    layout = {
        "xaxis": axis(f"Cost over the fixed plan, {unit}"),
        "yaxis": {"autorange": "reversed", "automargin": True},
    }
    return figure([bars], 80 + 28 * len(more), layout)


def contingent_panels(briefing: Briefing, plan: Contingent) -> list[Panel]:
    unit, parts = (
        briefing.flight.unit,
        [each for each in scenes.branches(plan.root) if not each.fork],
    )
    table = {
        "Route": [each.label for each in parts],
        "Flown in": [percent(each.share) for each in parts],
        "Trip fuel": [unit.text(each.fuel_kg) for each in parts],
        "In storms": [f"{each.storm_min:.1f} min" for each in parts],
        "Time": [duration(each.minutes) for each in parts],
    }
    said = [words.contingent_headline(briefing, plan), *words.rules(briefing, plan.root)]
    caption = f"Yellow dots are forks, and orange discs are where they look. {OUTLINES_CREDIT}"
    about = " ".join(words.contingent_terms(briefing, plan))
    return [
        Panel(
            "If storms, then",
            said,
            lambda: maps.plot(scenes.tree(briefing, plan)),
            table,
            about,
            caption,
        )
    ]
