"""The views that look over a whole flight before it leaves: its policies, and its alternates."""

import streamlit as st

from core.errors import InputError
from core.flight.diversion.emergency import Event
from core.flight.diversion.verdict import Cover
from core.flight.enroute.records import Contingent, Trial
from explain import maps
from explain.flight.briefing import Briefing
from explain.flight.diversion import views as diversion_views
from explain.flight.enroute import comparison, scenes
from pages import show
from pages.flight.landing import event_box, field, rules
from pages.waiting import answer_to
from runs.flight.enroute import BRANCH, COVER, TRIAL
from runs.flight.enroute_settings import BranchSettings, CoverSettings, TrialSettings
from runs.store import Run


def policies(run: Run, briefing: Briefing) -> None:
    if not briefing.conditions.storms:
        show.answer(
            "This flight's weather has no storms, so the policies have nothing to differ on."
        )
        return
    question = BRANCH.job.question(run, BranchSettings())
    if plan := answer_to(question, Contingent, "Growing a plan that branches."):
        (panel,) = comparison.contingent_panels(briefing, plan)
        show.answer(panel.lines[0])
        left, right = st.columns([3, 2], gap="medium")
        with left:
            show.legend(scenes.colours(plan))
            st.pydeck_chart(maps.deck(scenes.tree(briefing, plan)), height=maps.HEIGHT)
            show.aside(panel.caption)
        with right:
            show.sentences(*panel.lines[1:])
            show.table(panel.table or {})
            show.aside(panel.about)
        show.downloads(
            f"{briefing.flight.title} branches", question, BRANCH.downloads, heading=False
        )
    _trial(run, briefing)


def _trial(run: Run, briefing: Briefing) -> None:
    key = f"trial-{run.id}"
    st.subheader("The policies in fresh scenarios", anchor=False)
    *columns, button = st.columns([2, 3, 2], vertical_alignment="bottom")
    values = {}
    for column, name in zip(columns, ("scenarios", "detour_min"), strict=True):
        with column:
            values[name] = field(TrialSettings, name, key, {})
    try:
        if button.button("Compare the policies", type="primary", width="stretch"):
            st.session_state[key] = TrialSettings.checked(values)
    except InputError as error:
        show.problem(str(error))
    if key in st.session_state:
        question = TRIAL.job.question(run, st.session_state[key])

        def doing() -> str:
            so_far = TRIAL.job.result_of(question)
            return (
                f"Flying scenario {len(so_far.records[0].minutes) + 1} of {so_far.wanted}."
                if so_far
                else "Flying them."
            )

        if trial := answer_to(question, Trial, doing, stoppable=True):
            show.panel(comparison.trial_panels(briefing, trial)[0], headline=True)
            show.downloads(
                f"{briefing.flight.title} policies", question, TRIAL.downloads, heading=False
            )


def alternates(run: Run, briefing: Briefing) -> None:
    key, answer = f"cover-{run.id}", st.container()
    left, right = st.columns([3, 2], gap="medium")
    with right:
        values = {"event": event_box(f"{key}-event", Event.ENGINE_OUT)}
        limits, files = rules(key, briefing.flight.unit, columns=2)
    with left:
        try:
            question = COVER.job.question(
                run, CoverSettings.checked(values | limits), inputs=files.inputs
            )
        except InputError as error:
            show.problem(str(error))
            return
        if (cover := answer_to(question, Cover, "Diverting from each point of the route.")) is None:
            return
        mapped, listed = diversion_views.cover_panels(briefing, cover)
        st.pydeck_chart(maps.deck(diversion_views.cover_scene(briefing, cover)), height=maps.HEIGHT)
        show.aside(mapped.caption)
    with answer:
        show.answer(mapped.lines[0])
        show.aside(*mapped.lines[1:])
    show.panel(listed)
    show.downloads(f"{briefing.flight.title} alternates", question, COVER.downloads)
