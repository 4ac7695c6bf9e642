"""The app's pages, and the life of its queue."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from core.errors import InputError, MachineError, machine_limits
from pages import home, show, stored, tour
from pages.airport import choice
from pages.airport import page as airport
from pages.flight import diversion
from pages.flight import page as flight
from pages.grids import page as grids
from pages.reoptimise import page as reoptimise
from pages.scheduling import page as scheduling
from pages.studies import page as studies
from pages.trajectories import page as trajectories
from runs.queue import QUEUE
from runs.tour.ahead import AHEAD


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    QUEUE.open()
    try:
        yield
    finally:
        AHEAD.end()
        QUEUE.close()


def main() -> None:
    st.set_page_config(page_title="whyplan", layout="wide")
    st.html(show.STYLE)
    schedule = st.Page(scheduling.page, title="Schedule a project", url_path="schedule")
    domains = {
        "schedule": schedule,
        "flight": st.Page(flight.page, title="Plan a flight", url_path="flight"),
        "diversion": st.Page(diversion.page, title="Divert a flight", url_path="divert"),
        "airport": st.Page(airport.page, title="Run an airport day", url_path="airport"),
        "choice": st.Page(choice.page, title="Fit a choice model", url_path="choice"),
        "trajectory": st.Page(trajectories.page, title="Predict a flight", url_path="trajectory"),
        "grid": st.Page(grids.page, title="Solve a grid", url_path="grid"),
        "reoptimise": st.Page(reoptimise.page, title="Re-optimise", url_path="reoptimise"),
        "study": st.Page(studies.page, title="Study settings", url_path="study"),
    }
    guided = st.Page(lambda: tour.page(domains), title="Tour", url_path="tour")
    first = [domains[name] for name in ("schedule", "flight", "airport")]
    pages = {
        "": [
            st.Page(
                lambda: home.page(domains, guided), title="Home", url_path="home", default=True
            ),
            guided,
            *first,
            st.Page(lambda: stored.page(domains), title="Runs", url_path="runs"),
        ],
        "More": [page for page in domains.values() if page not in first],
    }
    try:
        with machine_limits():
            st.navigation(pages, position="top").run()
    except (InputError, MachineError) as error:
        show.problem(str(error))
