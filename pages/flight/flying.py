"""The view of a flight in the air: a time slider, events to inject, and each decision's reasons."""

import math
from typing import Any, get_args

import numpy as np
import streamlit as st

from core.earth import along, distance_m
from core.errors import InputError
from core.flight.diversion.emergency import Event
from core.flight.enroute.records import Policy, Replay
from explain.flight.amounts import duration, time_at
from explain.flight.briefing import Briefing
from explain.flight.diversion import views as diversion_views
from explain.flight.diversion import words as diversion_words
from explain.flight.enroute import scenes, views, words
from explain.scene import OUTLINES_CREDIT
from pages import show
from pages.flight import diversion
from pages.flight.landing import field, rules
from pages.waiting import answer_to
from runs.flight.enroute import REPLAY
from runs.flight.enroute_settings import PolicyName, ReplaySettings
from runs.store import Run

_HOLDING, _CLOSING = "holding", "closing"
_INJECTED = {
    str(event): name for event, name in diversion_words.EVENTS.items() if event is not Event.NONE
}
_INJECTED |= {_HOLDING: "Holding at the destination", _CLOSING: "Airspace closed ahead"}
_SIZES = {_HOLDING: ("Minutes", 40), _CLOSING: ("Radius, NM", 50)}
_AHEAD_M = 250_000  # from the aircraft to the edge of the airspace that closes
_TICK_S, _TICKS = 0.7, 45  # of a whole flight, when it plays


def view(run: Run, briefing: Briefing) -> None:
    key, unit, answer = f"fly-{run.id}", briefing.flight.unit, st.container()
    policy, scenario, detour, more = st.columns([3, 2, 3, 2], vertical_alignment="bottom")
    values: dict[str, Any] = {
        "policy": policy.selectbox(
            "Policy",
            get_args(PolicyName),
            format_func=lambda name: words.POLICIES[Policy(name)],
            key=f"{key}-policy",
        )
    }
    for column, name in ((scenario, "scenario"), (detour, "detour_min")):
        with column:
            values[name] = field(ReplaySettings, name, key, {})
    with more.popover("Rules and more", width="stretch"):
        limits, files = rules(key, unit, columns=2)
        for name in ("close_at_min", "learned_legs", "learned_route", "learned_heuristic"):
            values[name] = field(ReplaySettings, name, key, {})
    events: dict[str, Any] = st.session_state.setdefault(f"{key}-events", {})
    try:
        settings = ReplaySettings.checked(values | limits | events)
    except InputError as error:
        show.problem(str(error))
        return
    question = REPLAY.job.question(run, settings, inputs=files.inputs)
    if (replay := answer_to(question, Replay, "Flying it.")) is None:
        _clear(events, key)
        return
    with answer:
        show.answer(words.headline(briefing, replay.flown))
        show.aside(*words.summary(briefing, replay), views.setting(briefing, replay))
    playing = st.session_state.get(f"{key}-play", False)
    st.fragment(_player, run_every=_TICK_S if playing else None)(briefing, replay, key, playing)
    if replay.flown.diversion:
        diversion.details(replay.flown.diversion, unit)
    show.panel(views.log(briefing, replay))
    show.downloads(f"{briefing.flight.title} in flight", question, REPLAY.downloads)


def _player(briefing: Briefing, replay: Replay, key: str, playing: bool) -> None:
    state, track, unit = st.session_state, replay.flown.track, briefing.flight.unit
    last = max(1, math.ceil(replay.flown.minutes))
    flown_min = state.get(f"{key}-kept", 0)
    if playing and state.get(f"{key}-play"):
        flown_min = 0 if flown_min >= last else flown_min + math.ceil(last / _TICKS)
        state[f"{key}-play"] = flown_min < last
    # A slider forgets its value when its range changes, so the value is kept beside it.
    slider = f"{key}-minutes-{last}"
    state[slider] = state[f"{key}-kept"] = flown_min = min(flown_min, last)
    toggle, place = st.columns([1, 9], vertical_alignment="center")
    if toggle.toggle("Play", key=f"{key}-play") != playing:
        st.rerun()
    place.slider(
        "Minutes after take-off",
        0,
        last,
        key=slider,
        on_change=lambda: state.update({f"{key}-kept": state[slider]}),
    )
    minutes = min(track.minutes[0] + flown_min, track.minutes[-1])
    left, right = st.columns([3, 2], gap="medium")
    with right:
        picked = ""
        if (chosen := replay.flown.diversion) and scenes.has_diverted(replay, minutes):
            show.sentences(words.ending(briefing, replay), diversion_words.headline(chosen, unit))
            show.aside(*diversion_words.assurance(chosen, unit)[:-1])
            picked = diversion.why_not(chosen, unit, f"{key}-airport")
        elif decision := scenes.decision_at(replay, minutes):
            for panel in views.decision_panels(briefing, replay, decision):
                show.panel(panel, small=True)
        st.plotly_chart(
            views.fuel_chart(briefing, replay, minutes), config=show.CHART, key=f"{key}-fuel"
        )
    with left:
        diverted = scenes.has_diverted(replay, minutes)
        show.legend(*((diversion_views.LEGEND, "●") if diverted else (scenes.LEGEND,)))
        diversion.airport_map(scenes.moment(briefing, replay, minutes, picked), f"{key}-airport")
        show.aside(views.caption(briefing, replay, minutes), OUTLINES_CREDIT)
        _inject(briefing, replay, key, flown_min, minutes)


def _inject(briefing: Briefing, replay: Replay, key: str, flown_min: int, minutes: float) -> None:
    events, unit = st.session_state[f"{key}-events"], briefing.flight.unit
    choice, amount, button = st.columns([3, 2, 2], vertical_alignment="bottom")
    kind, size = (
        choice.selectbox(
            f"Event at {time_at(briefing.conditions.depart, minutes)}",
            _INJECTED,
            format_func=_INJECTED.__getitem__,
            key=f"{key}-event",
        ),
        None,
    )
    with amount:
        if kind in _SIZES:
            size = st.number_input(_SIZES[kind][0], 1, 600, _SIZES[kind][1], key=f"{key}-{kind}")
        elif kind == Event.FUEL_LEAK:
            size = field(ReplaySettings, "leak_per_min_kg", key, {}, unit)
    decision, over = scenes.decision_at(replay, minutes), flown_min >= replay.flown.minutes
    if button.button("Inject", type="primary", width="stretch", disabled=over, key=f"{key}-inject"):
        if kind == _HOLDING:
            events |= {"delay_min": size, "delay_at_min": flown_min}
        elif kind == _CLOSING:
            route = np.array(
                [
                    scenes.place_at(replay, minutes),
                    *(decision.route[1:] if decision else [briefing.flight.destination.place]),
                ]
            )
            share = (_AHEAD_M + 1852 * (size or 0)) / distance_m(route[:-1], route[1:]).sum().clip(
                min=1
            )
            north, east = along(route, np.array([min(share, 1)]))[0]
            events |= {"close": f"{north:.2f},{east:.2f},{size}", "close_at_min": flown_min}
        else:
            events |= {"event": kind, "event_at_min": flown_min, "leak_per_min_kg": size}
        st.rerun()
    _clear(events, key)


def _clear(events: dict[str, Any], key: str) -> None:
    names = {
        "event_at_min": _INJECTED.get(events.get("event", ""), ""),
        "delay_at_min": _INJECTED[_HOLDING],
        "close_at_min": _INJECTED[_CLOSING],
    }
    if said := [
        f"{name}, after {duration(events[at])}." for at, name in names.items() if at in events
    ]:
        text, button = st.columns([5, 2], vertical_alignment="center")
        with text:
            show.aside("Injected:", *said)
        if button.button("Take them back", width="stretch", key=f"{key}-clear"):
            events.clear()
            st.rerun()
