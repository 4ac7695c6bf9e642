"""The diversion page: an aircraft in any state, and where it should land."""

from typing import Any

import numpy as np
import streamlit as st

from core.flight.aircraft import type_code, type_codes
from core.flight.diversion.emergency import Event
from core.flight.diversion.verdict import Diversion
from core.flight.units import Unit
from explain import maps
from explain.drawing import STRONG
from explain.flight.diversion import views, words
from explain.scene import OUTLINES_CREDIT, Scene, based
from explain.wording import CAUTION
from pages import show
from pages.compare import maps_side_by_side
from pages.flight.landing import event_box, field, rules
from pages.waiting import begin, ended, opened, show_stage, while_active
from runs.cards import card_of
from runs.flight.diversion import DIVERT, DOWNLOADS, DivertSettings, diversion_of, start_diversion
from runs.queue import QUEUE
from runs.store import Run

_SAMPLE = {
    "at": "46.3,8.1",
    "level": 350.0,
    "mass_kg": 65_000.0,
    "fuel_kg": 6000.0,
    "event": "medical",
}


def page() -> None:
    QUEUE.expect(run=DIVERT.name)
    run = opened(DIVERT.name, "diversion")
    with st.sidebar:
        values = _form(run)
        show.templates("diversion")
    if run is None:
        _preview(values)
        return
    show.title(run.request.title)
    if not ended(run, _watch):
        return
    if not run.has("result"):
        show.sentences("It ended before it had an answer. Press Divert to start again.")
    else:
        _answer(run)


def _form(run: Run | None) -> dict[str, Any]:
    usual: dict[str, Any] = run.request.settings if run else _SAMPLE
    key, values = f"divert-{run.id if run else 'new'}", dict[str, Any]()
    unit = st.session_state.get(f"{key}-unit", usual.get("unit", "kg"))

    def row(*names: str) -> None:
        for column, name in zip(
            st.columns(len(names), vertical_alignment="bottom"), names, strict=True
        ):
            with column:
                values[name] = field(DivertSettings, name, key, usual, unit)

    values["event"] = event_box(f"{key}-event", Event.named(usual["event"]))
    for event, name in (
        (Event.FUEL_LEAK, "leak_per_min_kg"),
        (Event.DESTINATION_CLOSED, "destination"),
    ):
        if values["event"] == event:
            row(name)
    row("at", "level")
    row("mass_kg", "fuel_kg")
    code = type_code(usual.get("aircraft", "A320"))
    values["aircraft"] = st.selectbox(
        "Aircraft", type_codes(), type_codes().index(code), key=f"{key}-aircraft"
    )
    pressed, refusal = st.button("Divert", type="primary", width="stretch"), st.empty()
    with st.expander("Rules, reports and runways"):
        limits, files = rules(key, unit, run)
    with st.expander("More settings"):
        for name in ("wind", "time", "fuel_bias_percent", "unit"):
            row(name)
    if pressed:
        with refusal:
            begin(lambda: start_diversion(DivertSettings.checked(values | limits), files))
    return values


def _preview(values: dict[str, Any]) -> None:
    show.title("Divert a flight")
    show.answer("Press Divert for the best airport from here, and why each other one loses.")
    show.aside(
        "To divert a planned flight, in its own winds and storms, open its view In flight.", CAUTION
    )
    place = DivertSettings.checked(values).state().place
    drawn = based(np.array(place), 14)
    drawn.hold(np.array([[-3.0, -3.0], [3.0, 3.0]]))
    drawn.mark(place, values["aircraft"], "The aircraft", STRONG, 6)
    st.pydeck_chart(maps.deck(drawn), height=maps.HEIGHT)
    show.aside(OUTLINES_CREDIT)


@st.fragment(run_every=0.2)
def _watch(run: Run) -> None:
    while_active(run)
    show_stage(run, "Flying to each airport")


def _answer(run: Run) -> None:
    diversion, unit = diversion_of(run)
    show.answer(words.headline(diversion, unit))
    show.card(card_of(run))
    show.aside(CAUTION)
    left, right = st.columns([3, 2], gap="medium")
    with right:
        picked = why_not(diversion, unit, f"airport-{run.id}")
    with left:
        show.legend(views.LEGEND, "●")
        place, whole = st.container(), st.toggle("Show all that is in reach")
        with place:
            airport_map(views.scene(diversion, unit, picked, whole), f"airport-{run.id}")
        show.aside(
            "The shade is in reach with final reserve. Click an airport for its reason.",
            OUTLINES_CREDIT,
        )
    details(diversion, unit)
    show.downloads(run.request.title, run, DOWNLOADS)


def airport_map(drawn: Scene, key: str) -> None:
    """A click on an airport picks it in the box with this key."""

    def picked() -> None:
        for mark in st.session_state[f"map-{key}"].selection.objects.get("marks", []):
            if mark.get("reason"):
                st.session_state[key] = mark["reason"]

    st.pydeck_chart(maps.deck(drawn), height=maps.HEIGHT, on_select=picked, key=f"map-{key}")


def why_not(diversion: Diversion, unit: Unit, key: str) -> str:
    """Show one airport's verdict and profile, and what would flip the choice. Return its code."""
    verdicts = {verdict.airport.name: verdict for verdict in diversion.verdicts}
    if st.session_state.get(key) not in verdicts:
        st.session_state[key] = next(iter(verdicts))
    code: str = st.selectbox(
        "Why not this airport?", verdicts, format_func=lambda c: words.named(verdicts[c]), key=key
    )
    verdict = verdicts[code]
    show.sentences(f"{words.reason(diversion, verdict, unit)} {words.way(diversion, verdict)}")
    st.plotly_chart(views.profile(verdict), config=show.CHART, key=f"profile-{key}")
    if diversion.flips:
        show.panel(views.flips(diversion, unit), small=True)
    return code


def details(diversion: Diversion, unit: Unit) -> None:
    for panel in views.listings(diversion, unit):
        show.panel(panel)


def side_by_side(*runs: Run) -> None:
    maps_side_by_side(runs, lambda run: views.scene(*diversion_of(run)))
