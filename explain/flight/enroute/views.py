"""A replay and its decisions as panels."""

import numpy as np
import plotly.graph_objects as go

from core.confidence import chance_bound
from core.flight.enroute.records import Decision, Replay
from explain import maps
from explain.drawing import BEST, PRECEDENCE, STORM, STRONG, axis, figure
from explain.flight.amounts import signed_mass, time_at
from explain.flight.briefing import Briefing
from explain.flight.diversion import views as diversion_views
from explain.flight.enroute import scenes, words
from explain.panels import Panel
from explain.scene import OUTLINES_CREDIT
from explain.wording import CAUTION, percent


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
    chosen = [each.chosen for each in decisions]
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
    chosen = decision.chosen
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
