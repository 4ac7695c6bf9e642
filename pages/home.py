"""The home page: what whyplan does, and the samples."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.airport import sample as day
from core.airport.choice import sample as survey
from core.flight.samples import SAMPLES as FLIGHTS
from core.scheduling.samples import SAMPLES, sample_files
from core.trajectories import sample as tracks
from runs.airport.choice import start_choice
from runs.airport.settings import DaySettings
from runs.airport.starting import start_day
from runs.flight.jobs import start_plan
from runs.flight.settings import PlanSettings
from runs.flight.sources import Sources
from runs.grids import solving
from runs.grids.inputs import generated
from runs.grids.settings import SAMPLE as GRID_SAMPLE
from runs.grids.settings import GenerateSettings
from runs.grids.settings import SolveSettings as GridSettings
from runs.queue import QUEUE
from runs.reoptimise import solving as recurring
from runs.reoptimise.inputs import SAMPLE_ANOMALY
from runs.reoptimise.inputs import sample as recurring_sample
from runs.reoptimise.settings import SolveSettings as RecurringSettings
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import start_solve
from runs.store import Run
from runs.tour.ahead import AHEAD
from runs.trajectories.inputs import sample_inputs
from runs.trajectories.learning import start_learning
from runs.trajectories.settings import LearnSettings


@dataclass(frozen=True)
class _Offer:
    """A card with a button. Without a run to `start`, that opens the page for the user's files."""

    domain: str
    title: str
    about: str
    caption: str
    button: str
    start: Callable[[], Run] | None = None


def page(domains: Mapping[str, StreamlitPage], tour: StreamlitPage) -> None:
    st.title("whyplan", anchor=False)
    st.markdown(
        "whyplan makes plans, checks them, and says why they are as they are. Your files stay on "
        "this computer."
    )
    if st.button("Take the five-minute tour", type="primary"):
        st.switch_page(tour)
    for heading, about, offered in _SECTIONS:
        st.subheader(heading, anchor=False)
        st.markdown(about)
        offers = list(offered())
        for card, offer in zip(st.columns(len(offers), border=True), offers, strict=True):
            card.markdown(f"**{offer.title}**\n\n{offer.about}")
            card.caption(offer.caption)
            if card.button(offer.button):
                _take(offer, domains[offer.domain])
    with st.container(horizontal=True):
        st.page_link(domains["diversion"])
        st.page_link(domains["study"])
    AHEAD.begin()


def _take(offer: _Offer, target: StreamlitPage) -> None:
    if offer.start:
        QUEUE.submit(run := offer.start())
    st.switch_page(target, query_params={"run": run.id} if offer.start else {"files": "own"})


def _projects() -> Iterator[_Offer]:
    for key, sample in SAMPLES.items():
        project, settings = sample.make(), SolveSettings.checked({"seconds": 3})
        yield _Offer(
            "schedule",
            project.name,
            sample.about,
            f"{len(project.tasks)} tasks, generated",
            f"Solve the {project.name.lower()}",
            partial(lambda key, settings: start_solve(sample_files(key), settings), key, settings),
        )
    kinds = "Primavera, MS Project, XLSX, CSV or a benchmark file"
    about = "Upload a plan from your own tool."
    yield _Offer("schedule", "Your own project", about, kinds, "Schedule your own")


def _flights() -> Iterator[_Offer]:
    for key, sample in FLIGHTS.items():
        yield _Offer(
            "flight",
            sample.name,
            sample.about,
            f"{sample.aircraft}, generated weather",
            f"Plan {sample.origin} to {sample.destination}",
            partial(start_plan, PlanSettings.checked(sample.flight | {"sample": key}), Sources()),
        )
    about = "Choose two airports, and upload a forecast."
    yield _Offer("flight", "Your own flight", about, "NetCDF or GRIB", "Plan your own")


def _airport() -> Iterator[_Offer]:
    yield _Offer(
        "airport",
        "A day at Newark",
        day.ABOUT,
        "Generated flights, weather and runway log",
        "Run the day at Newark",
        lambda: start_day(DaySettings.checked({}), day.sample_files()),
    )
    yield _Offer(
        "choice",
        "A choice model",
        survey.ABOUT,
        "A generated survey, fitted as the runways are",
        "Fit the survey",
        lambda: start_choice(*survey.sample_files().items()),
    )
    about = "Upload arrivals, with capacity or a runway log and weather."
    kinds = "BTS downloads or a plain table; METAR, TAF or LAMP"
    yield _Offer("airport", "Your own day", about, kinds, "Run your own")


def _trajectories() -> Iterator[_Offer]:
    yield _Offer(
        "trajectory",
        "Vienna to Barcelona",
        tracks.ABOUT,
        "Generated tracks",
        "Learn from these flights",
        lambda: start_learning(LearnSettings.checked({}), sample_inputs()),
    )
    about = "Upload the tracks of one city pair."
    kinds = "CSV, Parquet, Flightradar24, OpenSky, FlightAware or readsb"
    yield _Offer("trajectory", "Your own flights", about, kinds, "Learn from your own")


def _grids() -> Iterator[_Offer]:
    def start() -> Run:
        files = generated(GenerateSettings.checked(GRID_SAMPLE))
        return solving.start_solve(files, GridSettings.checked({}))

    about = "Four boxes must be pushed onto four goals."
    yield _Offer("grid", "A Sokoban room", about, "Generated", "Solve the room", start)
    about = "Upload a file, or draw a level."
    kinds = "XSB, Boxoban, Moving AI or the small multi-agent format"
    yield _Offer("grid", "Your own levels", about, kinds, "Solve your own")


def _recurring() -> Iterator[_Offer]:
    yield _Offer(
        "reoptimise",
        "A power system's day",
        "A coal unit trips, and the evening's demand rises.",
        "Generated, with a solved history",
        "Re-optimise the day",
        lambda: recurring.start_solve(
            recurring_sample(), RecurringSettings.checked(SAMPLE_ANOMALY)
        ),
    )
    about = "Upload today's file, and earlier ones to learn from."
    kinds = "pglib-uc JSON, MPS or LP"
    yield _Offer("reoptimise", "Your own model", about, kinds, "Re-optimise your own")


_SECTIONS = (
    (
        "Schedule a project",
        "Get a short plan round your limited crews, skills and machines, with a proven bound. "
        "Click a bar to see what holds that task and how far it can slip, and see what one more "
        "crew buys.",
        _projects,
    ),
    (
        "Plan a flight",
        "Set a limit on the risk of storms, and get one flyable plan with its fuel and its "
        "measured risk. See why it does not go direct, and which storm forces which turn. "
        "Then fly it as the storms arrive, and inject an emergency.",
        _flights,
    ),
    (
        "Run an airport day",
        "See which runways are likely and why, and get a ground-delay programme with a departure "
        "time and a reason for each flight. See what the airlines gain by trading slots.",
        _airport,
    ),
    (
        "Predict a flight",
        "Learn from the past flights of a city pair. Get a flight's likely routes, its path and "
        "its arrival time, before departure or part-way, and see why.",
        _trajectories,
    ),
    (
        "Solve a grid",
        "Race learned against classical heuristics on mazes and Sokoban. Step through the plan, "
        "and see what a network estimates, where it looks, and whether that matters.",
        _grids,
    ),
    (
        "Re-optimise a recurring model",
        "Trip a generator or change the demand, and get a new plan within seconds. See what "
        "changed from the reference plan, what that costs, and why those units were reopened.",
        _recurring,
    ),
)
