"""The home page: what whyplan does, and the samples."""

from collections.abc import Mapping

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.airport import sample as day
from core.airport.choice import sample as survey
from core.flight.samples import SAMPLES as FLIGHTS
from core.scheduling.samples import SAMPLES
from core.trajectories import sample as tracks
from pages.grids.start import SAMPLE as GRID_SAMPLE
from pages.reoptimise.start import SAMPLE_ANOMALY
from pages.scheduling.start import sample_files
from runs.airport.choice import start_choice
from runs.airport.settings import DaySettings
from runs.airport.starting import start_day
from runs.flight.jobs import start_plan
from runs.flight.settings import PlanSettings
from runs.flight.sources import Sources
from runs.grids import solving
from runs.grids.inputs import generated
from runs.grids.settings import GenerateSettings
from runs.grids.settings import SolveSettings as GridSettings
from runs.queue import QUEUE
from runs.reoptimise import solving as recurring
from runs.reoptimise.inputs import sample as recurring_sample
from runs.reoptimise.settings import SolveSettings as RecurringSettings
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import start_solve
from runs.store import Run
from runs.trajectories.inputs import sample_inputs
from runs.trajectories.learning import start_learning
from runs.trajectories.settings import LearnSettings


def page(domains: Mapping[str, StreamlitPage]) -> None:
    st.title("whyplan", anchor=False)
    st.markdown(
        "whyplan makes plans, checks them, and says why they are as they are. Your files stay on "
        "this computer."
    )
    _projects(domains["schedule"])
    _flights(domains["flight"], domains["diversion"])
    _airport(domains["airport"], domains["choice"])
    _trajectories(domains["trajectory"])
    _grids(domains["grid"])
    _recurring(domains["reoptimise"])
    st.page_link(domains["study"])


def _projects(schedule: StreamlitPage) -> None:
    st.subheader("Schedule a project", anchor=False)
    st.markdown(
        "Get a short plan round your limited crews, skills and machines, with a proven bound. "
        "Click a bar "
        "to see what holds that task and how far it can slip, and see what one more crew buys."
    )
    *cards, own = st.columns(len(SAMPLES) + 1, border=True)
    for card, (key, sample) in zip(cards, SAMPLES.items(), strict=True):
        project = sample.make()
        card.markdown(f"**{project.name}**\n\n{sample.about}")
        card.caption(f"{len(project.tasks)} tasks, generated")
        if card.button(f"Solve the {project.name.lower()}", type="primary"):
            _begin(start_solve(sample_files(key), SolveSettings.checked({"seconds": 3})), schedule)
    own.markdown("**Your own project**\n\nUpload a plan from your own tool.")
    own.caption("Primavera, MS Project, XLSX, CSV or a benchmark file")
    if own.button("Schedule your own"):
        st.switch_page(schedule)


def _flights(flight: StreamlitPage, diversion: StreamlitPage) -> None:
    st.subheader("Plan a flight", anchor=False)
    st.markdown(
        "Set a limit on the risk of storms, and get one flyable plan with its fuel and its "
        "measured risk. See why it does not go direct, and which storm forces which turn. "
        "Then fly it as the storms arrive, and inject an emergency."
    )
    *cards, own = st.columns(len(FLIGHTS) + 1, border=True)
    for card, (key, sample) in zip(cards, FLIGHTS.items(), strict=True):
        card.markdown(f"**{sample.name}**\n\n{sample.about}")
        card.caption(f"{sample.aircraft}, generated weather")
        if card.button(f"Plan {sample.origin} to {sample.destination}", type="primary"):
            _begin(
                start_plan(PlanSettings.checked(sample.flight | {"sample": key}), Sources()), flight
            )
    own.markdown("**Your own flight**\n\nChoose two airports, and upload a forecast.")
    own.caption("NetCDF or GRIB")
    if own.button("Plan your own"):
        st.switch_page(flight)
    own.page_link(diversion)


def _airport(airport: StreamlitPage, choice: StreamlitPage) -> None:
    st.subheader("Run an airport day", anchor=False)
    st.markdown(
        "See which runways are likely and why, and get a ground-delay programme with a departure "
        "time and a reason for each flight. See what the airlines gain by trading slots."
    )
    card, model, own = st.columns(3, border=True)
    card.markdown(f"**A day at Newark**\n\n{day.ABOUT}")
    card.caption("Generated flights, weather and runway log")
    if card.button("Run the day at Newark", type="primary"):
        _begin(start_day(DaySettings.checked({}), day.sample_files()), airport)
    model.markdown(f"**A choice model**\n\n{survey.ABOUT}")
    model.caption("A generated survey, fitted as the runways are")
    if model.button("Fit the survey", type="primary"):
        _begin(start_choice(*survey.sample_files().items()), choice)
    own.markdown("**Your own day**\n\nUpload arrivals, with capacity or a runway log and weather.")
    own.caption("BTS downloads or a plain table; METAR, TAF or LAMP")
    if own.button("Run your own"):
        st.switch_page(airport, query_params={"files": "own"})


def _trajectories(trajectory: StreamlitPage) -> None:
    st.subheader("Predict a flight", anchor=False)
    st.markdown(
        "Learn from the past flights of a city pair. Get a flight's likely routes, its path and "
        "its arrival time, before departure or part-way, and see why."
    )
    card, own = st.columns(2, border=True)
    card.markdown(f"**Vienna to Barcelona**\n\n{tracks.ABOUT}")
    card.caption("Generated tracks")
    if card.button("Learn from these flights", type="primary"):
        _begin(start_learning(LearnSettings.checked({}), sample_inputs()), trajectory)
    own.markdown("**Your own flights**\n\nUpload the tracks of one city pair.")
    own.caption("CSV, Parquet, Flightradar24, OpenSky, FlightAware or readsb")
    if own.button("Learn from your own"):
        st.switch_page(trajectory, query_params={"files": "own"})


def _grids(grid: StreamlitPage) -> None:
    st.subheader("Solve a grid", anchor=False)
    st.markdown(
        "Race learned against classical heuristics on mazes and Sokoban. Step through the plan, "
        "and see what a network estimates, where it looks, and whether that matters."
    )
    card, own = st.columns(2, border=True)
    card.markdown("**A Sokoban room**\n\nFour boxes must be pushed onto four goals.")
    card.caption("Generated")
    if card.button("Solve the room", type="primary"):
        files = generated(GenerateSettings.checked(GRID_SAMPLE))
        _begin(solving.start_solve(files, GridSettings.checked({})), grid)
    own.markdown("**Your own levels**\n\nUpload a file, or draw a level.")
    own.caption("XSB, Boxoban, Moving AI or the small multi-agent format")
    if own.button("Solve your own"):
        st.switch_page(grid, query_params={"files": "own"})


def _recurring(reoptimise: StreamlitPage) -> None:
    st.subheader("Re-optimise a recurring model", anchor=False)
    st.markdown(
        "Trip a generator or change the demand, and get a new plan within seconds. See what "
        "changed from the reference plan, what that costs, and why those units were reopened."
    )
    card, own = st.columns(2, border=True)
    card.markdown("**A power system's day**\n\nA coal unit trips, and the evening's demand rises.")
    card.caption("Generated, with a solved history")
    if card.button("Re-optimise the day", type="primary"):
        settings = RecurringSettings.checked(SAMPLE_ANOMALY)
        _begin(recurring.start_solve(recurring_sample(), settings), reoptimise)
    own.markdown("**Your own model**\n\nUpload today's file, and earlier ones to learn from.")
    own.caption("pglib-uc JSON, MPS or LP")
    if own.button("Re-optimise your own"):
        st.switch_page(reoptimise, query_params={"files": "own"})


def _begin(run: Run, target: StreamlitPage) -> None:
    QUEUE.submit(run)
    st.switch_page(target, query_params={"run": run.id})
