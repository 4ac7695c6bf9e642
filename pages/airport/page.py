"""The airport page: a day from its form to its programme."""

from collections.abc import Callable

import streamlit as st

from core.airport import sample
from core.airport.holding.day import Day
from core.airport.holding.result import Result
from explain.airport import charts, runway_words, tables, words
from explain.airport.briefing import Briefing
from explain.wording import CAUTION
from pages import show
from pages.airport import capacity, flights, runways, start
from pages.waiting import chosen_view, ended, opened, show_stage, while_active
from runs.airport.downloads import DOWNLOADS
from runs.airport.jobs import DAY, RELEASE, briefing_of
from runs.cards import card_of
from runs.queue import QUEUE
from runs.store import Run, State

_FORMULATIONS = (
    "Static fixes every delay at the start. Hybrid fixes those of a period when its longest flight "
    "could leave, and the revisable one may extend them. Dynamic decides each flight at its own "
    "take-off. Ration by schedule fills the likeliest scenario's slots in schedule order."
)
_EQUITY = (
    "Gain from swaps is the share of the airlines' own costs that they save within their slots. A "
    "flight is overtaken if one that is due later lands in an earlier period."
)
_ACCOUNTS = (
    "A carrier with its fair share of the delay has 1.00. Own costs are each flight's cost per "
    "minute times its delay past its buffer. The last column is solved again with that airline "
    "alone keeping its cancellations to itself."
)


def page() -> None:
    QUEUE.expect(run=DAY.name)
    run = opened(DAY.name, "airport day")
    with st.sidebar:
        source = st.fragment(start.form)(run) if run else start.form(None)
        show.templates("airport")
    if run is None:
        _preview(source)
        return
    show.title(run.request.title)
    if not (progress := ended(run, _watch, "what is planned")):
        return
    if (found := DAY.result_of(run)) is None or not (found.result or found.forecast):
        show.sentences("It ended before it had a result. Press Plan to start again.")
    else:
        _briefing(run, briefing_of(run), cancelled=progress.state is State.CANCELLED)


def _preview(source: str) -> None:
    if source == start.SAMPLE:
        show.title("A generated day at Newark")
        show.answer(f"{sample.ABOUT} Press Plan to see who should wait on the ground, and why.")
        show.aside(words.GENERATED, CAUTION)
        st.code(sample.TAF, language=None)
        return
    show.title("Your own day")
    show.answer("Upload your files in the side bar, and press Plan.")
    wanted = "A ground-delay programme", "A runway forecast", "The one from the other"
    needed = (
        "Arrivals, and hourly rates such as 18/18/22/24 or a file of scenarios",
        "A runway log, weather for the same days, and the airport's code",
        "Arrivals, a runway log, and weather that reaches their day",
    )
    show.table({"For": wanted, "Give": needed})
    show.aside(CAUTION)


@st.fragment(run_every=0.25)
def _watch(run: Run) -> None:
    while_active(run)
    found = DAY.result_of(run)
    show_stage(run, found.stage if found else "")
    if found and found.forecast:
        show.sentences(runway_words.headline(found.forecast))
    if found and found.day and found.result:
        show.sentences(words.headline(found.day, found.result))


def _briefing(run: Run, briefing: Briefing, cancelled: bool) -> None:
    day, result, forecast = briefing.day, briefing.result, briefing.forecast
    remarks = ["Cancelled: this is what was planned until then."] * cancelled
    remarks += [*briefing.notes, *[words.GENERATED] * briefing.generated, CAUTION]
    if day and result:
        QUEUE.expect(question=RELEASE.name)
        show.answer(words.headline(day, result))
        show.card(card_of(run))
        show.aside(*remarks)
        if len(result.broken) > 1:
            show.table({"Broken rules": result.broken})
        _views(run, briefing, day, result)
    elif forecast:
        runways.forecast_and_reasons(run, forecast, card_of(run))
        show.aside(*remarks)
    show.downloads(run.request.title, run, DOWNLOADS)


@st.fragment
def _views(run: Run, briefing: Briefing, day: Day, result: Result) -> None:
    views: dict[str, Callable[[], None]] = {
        "Flights": lambda: flights.plan_and_reasons(run, day, result),
        "Capacity": lambda: capacity.scenarios(run, day, result),
        "Runways": lambda: runways.with_rates(run, briefing),
        "Airlines": lambda: _airlines(day, result),
        "Formulations": lambda: _formulations(day, result),
        "Revise": lambda: capacity.revision(run, day),
    }
    names = [name for name in views if name != "Runways" or briefing.forecast]
    views[chosen_view(run, names)]()


def _airlines(day: Day, result: Result) -> None:
    show.sentences(*words.trading(day, result))
    st.plotly_chart(charts.equity(day, result), config=show.CHART)
    show.table(tables.carriers(day, result))
    show.aside(_ACCOUNTS)


def _formulations(day: Day, result: Result) -> None:
    show.sentences(words.formulations(day, result))
    show.table(tables.formulations(result))
    show.aside(_FORMULATIONS, _EQUITY)
    st.subheader("Assumptions", anchor=False)
    show.sentences(" ".join(words.assumptions(day)))
