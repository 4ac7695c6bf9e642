"""The flight page: a run from its form to its briefing."""

from functools import lru_cache
from typing import Any

import streamlit as st

from core.flight.flight import Flight, Kind
from core.flight.plan import Leg, Plan
from core.flight.route_string import route_string
from core.flight.samples import SAMPLES, sample_weather
from explain import maps
from explain.drawing import BEST, STRONG
from explain.flight import charts, reasons, tables, words
from explain.flight.amounts import miles
from explain.flight.bands import forecast_sky
from explain.flight.briefing import Briefing, Frame, Sky
from explain.flight.scene import Route, scene
from explain.scene import OUTLINES_CREDIT
from explain.wording import CAUTION, DEVICES
from pages import show
from pages.flight import flying, outlook, selection, start
from pages.waiting import chosen_view, ended, opened, show_stage, while_active
from runs.cards import card_of
from runs.flight.downloads import DOWNLOADS
from runs.flight.enroute import REPLAY
from runs.flight.jobs import PLAN, briefing_of
from runs.flight.settings import PlanSettings
from runs.queue import QUEUE
from runs.store import Run, State

_POLL_SECONDS = 0.25
_PLAN = "The plan"
_VIEWS = {"In flight": flying.view, "Policies": outlook.policies, "Alternates": outlook.alternates}
_EMPTY = Sky(0, (Frame(None, (), ()),))


def page() -> None:
    QUEUE.expect(run=PLAN.name)
    run = opened(PLAN.name, "flight")
    with st.sidebar:
        values = st.fragment(start.form)(run) if run else start.form(None)
        show.templates("flight")
    if run is None:
        _preview(values)
        return
    show.title(run.request.title)
    if not (progress := ended(run, _watch, "the best plan")):
        return
    if (outcome := PLAN.result_of(run)) is None or outcome.briefing is None:
        show.sentences("It ended before it had a plan. Press Plan to start again.")
    elif (view := chosen_view(run, [_PLAN, *_VIEWS])) in _VIEWS:
        _VIEWS[view](run, briefing_of(run))
    else:
        QUEUE.expect(question=REPLAY.job.name)
        _briefing(run, briefing_of(run), cancelled=progress.state is State.CANCELLED)


def _preview(values: dict[str, Any]) -> None:
    if not values:
        return
    settings = PlanSettings.checked(values)
    flight, sky = settings.flight(), _EMPTY
    show.title(flight.title)
    show.answer(
        f"The direct route is {miles(flight.distance_m / 1000)}. Press Plan for the cheapest one "
        "within your limits."
    )
    about = []
    if settings.sample:
        sample = SAMPLES[settings.sample]
        storms = sample_weather(sample, flight).storms
        sky = forecast_sky(flight, storms) if storms else sky
        about = [sample.about, "The weather is generated. Shades are the storms' share of the sky."]
    show.aside(words.airports(flight), *about, CAUTION)
    direct = Route("Direct", Plan(flight.stops, (Leg(0, 0),)), STRONG)
    st.pydeck_chart(_plain_map(flight, sky, direct), height=maps.HEIGHT)
    show.aside(OUTLINES_CREDIT)


@lru_cache(maxsize=2)
def _plain_map(flight: Flight, sky: Sky, route: Route) -> Any:
    return maps.deck(scene(flight, sky, sky.frames[0], (), [route]))


@st.fragment(run_every=_POLL_SECONDS)
def _watch(run: Run) -> None:
    while_active(run)
    outcome = PLAN.result_of(run)
    show_stage(run, outcome.stage if outcome else "")
    if outcome and outcome.best:
        flight = PlanSettings.checked(run.request.settings).flight()
        best = Route("The best so far", outcome.best, BEST, 3.5)
        st.pydeck_chart(_plain_map(flight, _EMPTY, best), height=maps.HEIGHT)


def _briefing(run: Run, briefing: Briefing, cancelled: bool) -> None:
    show.answer(words.headline(briefing))
    early = ["Cancelled: this is the best plan until then."] * cancelled
    show.card(card_of(run))
    show.aside(*early, CAUTION)
    selection.plan_and_reasons(run, briefing)
    _fuel(briefing)
    _planners(briefing)
    st.subheader("Navigation log", anchor=False)
    st.code(route_string(briefing.filed.plan), language=None, wrap_lines=True)
    show.table(tables.log(briefing))
    st.subheader("Assumptions", anchor=False)
    show.sentences(" ".join(words.assumptions(briefing)))
    show.aside(
        f"Courses are true. Planned in {briefing.result.seconds:.1f} s on the "
        f"{DEVICES[briefing.result.device]}."
    )
    show.downloads(briefing.flight.title, run, DOWNLOADS)


def _fuel(briefing: Briefing) -> None:
    sheet, split = st.columns([2, 3], gap="medium")
    with sheet:
        st.subheader("Fuel", anchor=False)
        show.table(tables.fuel(briefing))
    with split:
        st.subheader("Where it goes", anchor=False)
        show.sentences(reasons.split(briefing))
        st.plotly_chart(charts.split(briefing), config=show.CHART)
        show.aside("Exact SHAP values, from all 16 flights with and without each cause.")
    st.subheader("What a change costs", anchor=False)
    show.table(tables.what_ifs(briefing))
    if briefing.conditions.sources:
        st.subheader("Over the scenarios", anchor=False)
        show.sentences(reasons.reserves(briefing))
        for column, kind in zip(st.columns(2), (Kind.FUEL, Kind.ARRIVAL), strict=True):
            column.plotly_chart(charts.spread(briefing, kind), config=show.CHART)


def _planners(briefing: Briefing) -> None:
    st.subheader("The planners", anchor=False)
    show.table(tables.planners(briefing))
    left, right = (
        st.columns([3, 2], gap="medium") if briefing.conditions.storms else (None, st.container())
    )
    if left:
        left.plotly_chart(charts.frontier(briefing), config=show.CHART)
    with right:
        show.sentences(reasons.chosen(briefing), *reasons.price_of_safety(briefing))
