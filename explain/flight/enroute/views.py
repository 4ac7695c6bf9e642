"""A replay, a trial and a branching plan as panels."""

from collections.abc import Sequence

import numpy as np
lazy import plotly.graph_objects as go

from core.arrays import Floats
from core.confidence import chance_bound, mean_margin
from core.flight.enroute.records import Contingent, Decision, Policy, Record, Replay, Trial
from explain.flight.amounts import duration, signed_mass, time_at
from explain.flight.briefing import Briefing
from explain.flight.diversion import views as diversion_views
from explain.flight.enroute import words
from explain.panels import Panel
from explain.scene import OUTLINES_CREDIT
from explain.wording import CAUTION, counted, percent
lazy from explain import maps
lazy from explain.drawing import BEST, PRECEDENCE, STORM, STRONG, axis, figure
lazy from explain.flight.enroute import scenes

_TRIFLE = 0.002  # of the fuel


def replay_panels(briefing: Briefing, replay: Replay) -> list[Panel]:
    """The first has the answer, and the map of the flight's most telling moment."""
    flown = replay.flown

    def mapped() -> go.Figure:
        return maps.plot(scenes.moment(briefing, replay, scenes.decisive(replay)))

    said = [
        words.headline(briefing, flown),
        *words.summary(briefing, replay),
        setting(briefing, replay),
    ]
    found = [Panel("In flight", said, mapped, caption=OUTLINES_CREDIT), log(briefing, replay)]
    return found + (
        diversion_views.panels(flown.diversion, briefing.flight.unit) if flown.diversion else []
    )


def setting(briefing: Briefing, replay: Replay) -> str:
    kind = "generated " * briefing.conditions.generated
    weather = (
        f"in fresh {kind}scenario {replay.scenario:,} of {replay.scenarios:,}"
        if briefing.conditions.sources
        else "in still air"
    )
    price = (
        f" A minute in storms counts as {briefing.flight.unit.text(replay.storm_kg)} of fuel."
        * bool(replay.pictures)
    )
    return f"{words.POLICIES[replay.flown.policy]}, {weather}.{price} {CAUTION}"


def caption(briefing: Briefing, replay: Replay, minutes: float) -> str:
    track, depart = replay.flown.track, briefing.conditions.depart
    level, fuel_kg = (
        np.interp(minutes, track.minutes, each) for each in (track.level, track.fuel_kg)
    )
    said = (
        f"{time_at(depart, minutes)}, FL{level:03.0f}, with {briefing.flight.unit.text(fuel_kg)} "
        "of fuel."
    )
    if not replay.pictures:
        return said
    true, seen = scenes.pictures_at(replay, minutes)
    issued = time_at(depart, seen.minutes)
    if replay.jump and true is not seen:
        return (
            f"{said} Filled storms are the true ones. The crew has only the outlines, of {issued}."
        )
    return f"{said} Storms are as in the picture of {issued}."


def log(briefing: Briefing, replay: Replay) -> Panel:
    decisions, unit = replay.flown.decisions, briefing.flight.unit
    chosen = [next(option for option in each.options if option.chosen) for each in decisions]
    table = {
        "Time": [time_at(briefing.conditions.depart, each.minutes) for each in decisions],
        "At": [each.at for each in decisions],
        "Fuel": [unit.text(each.fuel_kg) for each in decisions],
        "Leg": [words.turn(option) for option in chosen],
        "Storm risk ahead": [percent(option.risk) for option in chosen],
        "Why": [words.why(briefing, each) for each in decisions],
    }
    if not replay.pictures:
        del table["Storm risk ahead"]
    return Panel("Decision log", table=table)


def decision_panels(briefing: Briefing, replay: Replay, decision: Decision) -> list[Panel]:
    options, unit = decision.options, briefing.flight.unit
    chosen = next(option for option in options if option.chosen)
    table = {
        "Leg": [words.turn(each) for each in options],
        "Fuel to go": [unit.text(each.fuel_kg) for each in options],
        "Storms": [f"{each.storm_min:.1f} min" for each in options],
        "Risk": [percent(each.risk) for each in options],
        "Cost": [
            "Chosen"
            if each.chosen
            else "Closed"
            if each.closed
            else words.BARS[each.bar]
            if each.bar
            else signed_mass(each.cost_kg - chosen.cost_kg, unit)
            for each in options
        ],
    }
    about = "Each leg is followed by the best route on from it."
    if replay.pictures:
        worst = percent(chance_bound(round(chosen.risk * replay.futures), replay.futures))
        about += (
            f" Risk is of over {briefing.flight.limits[0].value:g} min in storms if that route is "
            f"then kept, in {replay.futures} futures drawn from the nowcast. For the chosen one, "
            f"it is at most {worst} at 95% confidence."
        )
    else:
        del table["Storms"], table["Risk"]
    title = f"{time_at(briefing.conditions.depart, decision.minutes)} at {decision.at}"
    said = [
        words.why(briefing, decision),
        *filter(None, [words.observed(briefing, replay, decision)]),
    ]
    found = [Panel(title, said, table=table, about=about)]
    if decision.shap:
        about = "Exact SHAP values. They add up to the difference between the two legs' scores."
        found.append(
            Panel(
                "Why the network chose it",
                [words.shap(decision)],
                lambda: _shap_chart(decision),
                about=about,
            )
        )
    return found


def report_panels(briefing: Briefing, replay: Replay) -> list[Panel]:
    """Add each decision's options."""
    return replay_panels(briefing, replay) + [
        panel
        for each in replay.flown.decisions
        for panel in decision_panels(briefing, replay, each)
    ]


def _shap_chart(decision: Decision) -> go.Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [f"{name}: {value:+.2f}" for name, value in decision.shap],
        "x": [value for _, value in decision.shap],
        "marker": {"color": [PRECEDENCE if value > 0 else STORM for _, value in decision.shap]},
        "hoverinfo": "skip",
    }
    layout = {
        "xaxis": axis("For the rival ← score → for this leg"),
        "yaxis": {"autorange": "reversed", "automargin": True},
    }
    return figure([bars], 190, layout)


def fuel_chart(briefing: Briefing, replay: Replay, minutes: float) -> go.Figure:
    track, unit = replay.flown.track, briefing.flight.unit
    since = np.array(track.minutes) - track.minutes[0]
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "x+y", "x": since.round(1).tolist()}
    fuel = (np.array(track.fuel_kg) / unit.kg).round()
    stormy = np.flatnonzero(np.diff(track.storm_min) > 0) + 1
    traces = [
        line | {"y": fuel.tolist(), "name": "On board", "line": {"color": BEST}},
        line
        | {
            "x": [0, since[-1]],
            "y": [replay.flown.reserve_kg / unit.kg] * 2,
            "name": "Final reserve",
            "line": {"color": STRONG, "dash": "dash"},
        },
        line
        | {
            "mode": "markers",
            "x": since[stormy].tolist(),
            "y": fuel[stormy].tolist(),
            "name": "In storms",
            "marker": {"color": STORM},
        },
    ]
    now = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": STRONG, "width": 1}}
    now |= dict.fromkeys(("x0", "x1"), minutes - track.minutes[0])
    return figure(
        traces,
        220,
        {
            "xaxis": axis("Minutes after take-off"),
            "yaxis": axis(f"Fuel, {unit}") | {"rangemode": "tozero"},
            "shapes": [now],
        },
    )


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
