"""The home page: what whyplan does, and the samples."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.scheduling.samples import SAMPLES
from pages.scheduling.start import sample_files
from runs.queue import QUEUE
from runs.scheduling import SolveSettings, start_solve

_OFFERS = {
    "A short plan, checked": "It keeps every link and capacity, and comes with a proven bound on "
    "how short any plan can be.",
    "Why each task starts then": "Click a bar to follow the links and the busy crews that hold "
    "it, and to see how far it can really slip.",
    "What the resources cost": "See how much of the delay falls on each crew or machine, and "
    "what one more of it buys.",
}


def page(schedule: StreamlitPage) -> None:
    st.title("whyplan", anchor=False)
    st.markdown(
        "whyplan schedules a project around its limited crews and machines, and says why the plan "
        "is as it is. Your files stay on this computer."
    )
    for column, (offer, detail) in zip(st.columns(len(_OFFERS)), _OFFERS.items(), strict=True):
        column.markdown(f"**{offer}**\n\n{detail}")
    st.subheader("Try it", anchor=False)
    *cards, own = st.columns(len(SAMPLES) + 1, border=True)
    for card, (key, sample) in zip(cards, SAMPLES.items(), strict=True):
        project = sample.make()
        card.markdown(f"**{project.name}**\n\n{sample.about}")
        card.caption(f"{len(project.tasks)} tasks, generated")
        if card.button(f"Solve the {project.name.lower()}", type="primary"):
            run = start_solve(sample_files(key), SolveSettings.checked({"seconds": 3}))
            QUEUE.submit(run)
            st.switch_page(schedule, query_params={"run": run.id})
    own.markdown("**Your own project**\n\nUpload a task table or a benchmark file.")
    own.caption("CSV, XLSX, PSPLIB, Patterson or MPLIB")
    if own.button("Schedule your own"):
        st.switch_page(schedule)
