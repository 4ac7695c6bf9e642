"""The runs page: reopen, compare two, delete."""

from collections.abc import Callable, Mapping
from datetime import datetime

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pages import show
from pages.airport import compare as airport
from pages.flight import compare as flight
from pages.flight import diversion
from pages.grids import page as grids
from pages.reoptimise import page as reoptimise
from pages.scheduling import compare as scheduling
from pages.studies import page as studies
from pages.trajectories import page as trajectories
from runs.store import Listing, listings, shared_domain

_COMPARISONS: dict[str, Callable[..., None]] = {
    "schedule": scheduling.side_by_side,
    "flight": flight.side_by_side,
    "diversion": diversion.side_by_side,
    "trajectory": trajectories.side_by_side,
    "grid": grids.side_by_side,
    "reoptimise": reoptimise.side_by_side,
    "study": studies.side_by_side,
}
_COMPARISONS |= dict.fromkeys(("airport", "choice"), airport.side_by_side)


def page(domains: Mapping[str, StreamlitPage]) -> None:
    show.title("Runs")
    if not (stored := listings()):
        show.sentences("There are no runs yet. Those of the app and of the command appear here.")
        for domain in domains.values():
            st.page_link(domain)
        return
    show.aside("Tick one run to open it, or two to compare them.")
    columns = {
        "Started": [f"{datetime.fromtimestamp(each.created):%Y-%m-%d %H:%M}" for each in stored],
        "Title": [each.title for each in stored],
        "State": [each.state for each in stored],
        "Result": [each.progress.message for each in stored],
        "Run": [each.run.id for each in stored],
    }
    # Ticks are row numbers, so they must not outlive the list that they were made in.
    key = f"runs-{hash(tuple(columns['Run']))}"
    ticks = show.grid(columns, on_select="rerun", selection_mode="multi-row", key=key)
    chosen = [stored[row] for row in sorted(ticks.selection.rows, reverse=True)]
    with st.container(horizontal=True):
        if st.button("Open", type="primary", disabled=len(chosen) != 1):
            run = chosen[0].run
            st.switch_page(domains[run.request.domain], query_params={"run": run.id})
        if st.button("Delete", disabled=not chosen):
            _confirm_deletion(chosen)
    if len(chosen) == 2:
        runs = [each.run for each in chosen]
        _COMPARISONS[shared_domain(*runs)](*runs)


@st.dialog("Delete these runs?")
def _confirm_deletion(chosen: list[Listing]) -> None:
    show.sentences(*(f"{each.title} ({each.run.id})" for each in chosen))
    show.aside("Their plans and their copies of your files are removed for good.")
    if st.button("Delete for good", type="primary"):
        for each in chosen:
            each.run.delete()
        st.rerun()
