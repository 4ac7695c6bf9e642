"""The plan beside its reasons. The chosen question is in the address, and all panels follow it."""

import streamlit as st

from core.errors import InputError
from core.flight.result import Assessed
from explain import maps
from explain.flight import charts, tables, views
from explain.flight.amounts import time_at
from explain.flight.briefing import Briefing
from explain.flight.scene import Route
from explain.flight.views import OWN as MINE
from explain.flight.views import Question
from pages import show
from pages.form import widget
from pages.waiting import answer_to
from runs.flight.jobs import OWN
from runs.flight.settings import OwnSettings
from runs.queue import QUEUE
from runs.store import Run


@st.fragment
def plan_and_reasons(run: Run, briefing: Briefing) -> None:
    asked, key = views.questions(briefing), f"why-{run.id}"
    titles = {name: each.title for name, each in asked.items()} | {MINE: "Why not mine?"}
    wanted = st.query_params.get("why")
    usual = wanted if wanted in titles else views.DIRECT
    left, right = st.columns([3, 2], gap="medium")
    with right:
        why = st.pills(
            "Ask",
            titles,
            default=usual,
            format_func=titles.__getitem__,
            key=key,
            label_visibility="collapsed",
            required=True,
        )
        why = why or usual
        if why != (wanted or views.DIRECT):
            st.query_params["why"] = why
        question = _own(run, briefing) if why == MINE else asked[why]
        if question:
            show.sentences(question.answer)
            show.table(
                tables.side_by_side(
                    briefing, {"The plan": briefing.filed, question.name: question.flown}
                )
            )
        st.plotly_chart(charts.profile(briefing, question), config=show.CHART, key="profile")
    with left:
        _map(run, briefing, question, key)


def _map(run: Run, briefing: Briefing, question: Question | None, why_key: str) -> None:
    def picked() -> None:
        for mark in st.session_state[f"map-{run.id}"].selection.objects.get("marks", []):
            st.session_state[why_key] = mark.get("reason") or st.session_state[why_key]

    place, frames = st.container(), briefing.sky.frames
    slider, toggle = st.columns([3, 1], vertical_alignment="center", gap="medium")
    names = [
        "En route" if f.minutes is None else time_at(briefing.conditions.depart, f.minutes)
        for f in frames
    ]
    frame = frames[0]
    if len(frames) > 1:
        frame = frames[
            slider.select_slider("Weather at", range(len(frames)), format_func=names.__getitem__)
        ]
    rivals = len(briefing.result.rivals) > 1 and toggle.toggle("Rival routes", True)
    routes = views.routes(briefing, question, rivals)
    with place:
        legend(routes)
        drawn = maps.deck(views.flight_scene(briefing, frame, routes))
        st.pydeck_chart(drawn, height=maps.HEIGHT, on_select=picked, key=f"map-{run.id}")
    show.aside(views.caption(briefing, frame))


def legend(routes: list[Route]) -> None:
    show.legend({route.name: route.colour for route in reversed(routes)})


def _own(run: Run, briefing: Briefing) -> Question | None:
    QUEUE.expect(question=OWN.name)
    fields, key = OwnSettings.model_fields, f"own-{run.id}"
    values = st.session_state.get(key) or {name: field.default for name, field in fields.items()}
    with st.form("own", border=False):
        about = fields["route"].description
        typed = {
            "route": st.text_area(
                "Your route", values["route"], help=about, height=80, key=f"{key}-route"
            )
        }
        for column, name in zip(st.columns(3), ("level", "mach", "payload_kg"), strict=True):
            with column:
                unit = briefing.flight.unit * name.endswith("_kg")
                typed[name] = widget(name, fields[name], values[name], f"{key}-{name}", unit)
        if sent := st.form_submit_button("Fly it"):
            st.session_state[key] = typed
    if key not in st.session_state:
        return None
    try:
        question = OWN.question(run, OwnSettings.checked(st.session_state[key]), again=sent)
    except InputError as error:
        show.problem(str(error))
        return None
    flown = answer_to(question, Assessed, "Flying it.")
    return views.own_question(briefing, flown) if flown else None
