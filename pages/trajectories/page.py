"""The trajectory page: from past flights to routes, predictions, errors and rewards."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.trajectories import sample
from core.trajectories.records import APPRENTICE, GAIL
from explain import maps
from explain.scene import OUTLINES_CREDIT
from explain.trajectories import charts, scenes, views, words
from explain.trajectories.records import Study
from explain.wording import CAUTION
from pages import show
from pages.compare import maps_side_by_side
from pages.form import widget
from pages.trajectories import start
from pages.trajectories.prediction import prediction, tilted_map
from pages.waiting import answer_to, begin, chosen_view, ended, opened, show_stage, while_active
from runs.queue import QUEUE
from runs.store import Run, State
from runs.trajectories.inputs import inputs_of
from runs.trajectories.learning import DOWNLOADS, LEARN, start_learning, study_of
from runs.trajectories.questions import PREDICT, TEST, TRIAL_DOWNLOADS, Tested
from runs.trajectories.settings import LearnSettings, TestSettings


def page() -> None:
    QUEUE.expect(run=LEARN.name)
    run = opened(LEARN.name, "trajectory model")
    with st.sidebar:
        source = start.form(run)
        show.templates("trajectory")
    if run is None:
        _preview(source)
        return
    show.title(run.request.title)
    if not (progress := ended(run, _watch, "what is learned")):
        return
    if not (study := LEARN.result_of(run)) or not study.routes:
        show.sentences("It ended before it had a model. Press Learn to start again.")
    else:
        QUEUE.expect(question=PREDICT.name)
        cancelled = ["Training was cancelled: policies that had finished are kept."]
        show.aside(
            words.headline(study),
            *cancelled * (progress.state is State.CANCELLED),
            *views.remarks(study),
        )
        _VIEWS[chosen_view(run, list(_VIEWS))](run, study)


def _preview(source: str) -> None:
    if source == start.SAMPLE:
        show.title("Generated flights from Vienna to Barcelona")
        show.answer(f"{sample.ABOUT} Press Learn to see their routes, and to predict three more.")
        show.aside(words.GENERATED, CAUTION)
        return
    show.title("Your own flights")
    show.answer("Upload the past flights of one city pair in the side bar, and press Learn.")
    show.sentences(
        "Give a table of points, or downloads from Flightradar24, OpenSky, FlightAware or readsb, "
        "one by one or in a ZIP file. Any further column, such as the weight, is used to tell the "
        "route. Twelve flights are the least, and 50 or more are better."
    )
    show.aside(CAUTION)


@st.fragment(run_every=0.25)
def _watch(run: Run) -> None:
    while_active(run)
    found = LEARN.result_of(run)
    show_stage(run, found.stage if found else "")
    if found and found.routes:
        show.sentences(words.headline(found))


def _routes(run: Run, study: Study) -> None:
    panel, (left, right) = views.routes(study), st.columns([5, 4], gap="medium")
    with left:
        about = "Thin lines are some of the flights, and thick ones the middle of each route."
        tilted_map(study, {}, lambda tilted: scenes.routes(study, tilted), about)
    with right:
        show.panel(replace(panel, figure=None), headline=True)
        show.panel(views.validation(study), small=True)
    show.panel(views.data(study), small=True)
    show.downloads(run.request.title, run, DOWNLOADS)


def _errors(run: Run, study: Study) -> None:
    fields = TestSettings.model_fields
    with st.container(horizontal=True):
        names = ["rolling"] * study.dated + ["told_landing"]
        values = {name: widget(name, fields[name], False, f"{name}-{run.id}") for name in names}
    question = TEST.question(run, TestSettings.checked(values))

    def doing() -> str:
        return (
            f"{found.stage if (found := TEST.result_of(question)) and found.stage else 'Testing'}."
        )

    if (found := answer_to(question, Tested, doing, stoppable=True)) and found.trial:
        first, *others = views.trial_panels(study, found.trial)
        show.panel(first, beside=True, headline=True)
        for panel in others:
            show.panel(panel, small=True)
        show.downloads("errors", question, TRIAL_DOWNLOADS)


def _rewards(run: Run, study: Study) -> None:
    if not study.learned:
        show.answer("A policy that imitates the flights learns what they seem to be rewarded for.")
        show.sentences("None is trained yet. It takes a minute or two for each route.")
        for name in (GAIL, APPRENTICE):
            if st.button(f"Train {words.method(name)}"):
                settings = LearnSettings.checked(run.request.settings | {"train": name})
                begin(partial(start_learning, settings, inputs_of(run)), "Reward")
        return
    panels = [views.reward(study, policy) for policy in study.learned]
    rewarded = next((k for k, policy in enumerate(study.learned) if policy.reward), 0)
    chosen = st.selectbox(
        "Policy", range(len(panels)), rewarded, lambda k: f"{k + 1}. {panels[k].title}"
    )
    policy, (left, right) = study.learned[chosen], st.columns([5, 4], gap="medium")
    with left:
        if policy.reward:
            show.legend(scenes.REWARDS, "■")
            st.pydeck_chart(maps.deck(scenes.reward(study, policy)), height=maps.HEIGHT)
        show.aside(panels[chosen].about, *[OUTLINES_CREDIT] * bool(policy.reward))
    with right:
        show.sentences(*panels[chosen].lines)
        st.plotly_chart(charts.training(policy), config=show.CHART)


_VIEWS = {"Prediction": prediction, "Routes": _routes, "Errors": _errors, "Reward": _rewards}


def side_by_side(*runs: Run) -> None:
    maps_side_by_side(runs, lambda run: scenes.routes(study_of(run)))
