"""The runway forecast beside its reasons, its tests, and the rates that turn it into capacity."""

import streamlit as st

from core.tables import write_csv
from explain.airport import runway_charts, runway_words, tables, words
from explain.airport.briefing import Briefing, Forecast
from explain.card import Card
from pages import show
from pages.airport.choice import details
from pages.waiting import begin
from runs.airport.jobs import files_of
from runs.airport.settings import DaySettings
from runs.airport.starting import start_day
from runs.store import Run

_DIAGRAM = (
    "Round the runways, the wind rose shows how often each configuration was used with wind from "
    "that side. Beyond the orange line, a steady wind turns the landings round."
)
_TERMS = "What counts for and against each configuration then, if nothing has changed before."


@st.fragment
def forecast_and_reasons(run: Run, forecast: Forecast, card: Card | None = None) -> None:
    answer, (left, right) = st.container(), st.columns([3, 2], gap="medium")
    with left:
        leads = {each.minutes: each for each in forecast.leads}
        minutes = st.segmented_control(
            "Ahead",
            leads,
            default=180,
            required=True,
            format_func=words.ahead,
            key=f"lead-{run.id}",
        )
        lead = leads[minutes or 180]
        st.plotly_chart(runway_charts.chances(forecast, lead), config=show.CHART)
        st.plotly_chart(runway_charts.diagram(forecast, lead), config=show.CHART)
        show.aside(_DIAGRAM)
    with answer:
        show.answer(runway_words.headline(forecast, lead))
        show.card(card)
        show.aside(*runway_words.assurance(forecast) * (not card), *forecast.notes)
    with right:
        show.sentences(*runway_words.why(forecast, lead))
        st.plotly_chart(runway_charts.shap(lead), config=show.CHART)
        show.aside("Exact SHAP values: from its chance in a usual hour to its chance now.")
        st.plotly_chart(runway_charts.terms(forecast, lead), config=show.CHART)
        show.aside(_TERMS)
    if forecast.scores:
        st.subheader("How often it was right", anchor=False)
        show.table(tables.scores(forecast))
    with st.expander("The choice model behind it"):
        show.sentences(runway_words.fitted(forecast.study))
        details(forecast.study)


def with_rates(run: Run, briefing: Briefing) -> None:
    if (forecast := briefing.forecast) is None:
        return
    forecast_and_reasons(run, forecast)
    st.subheader("Landings an hour", anchor=False)
    show.aside("Conditions are instrument ones under 3 miles or 1,000 ft. Click a rate to edit it.")
    rate = st.column_config.NumberColumn(min_value=0, max_value=1000, required=True)
    edited = st.data_editor(
        [
            {"Configuration": r.configuration, "Visual": r.visual, "Instrument": r.instrument}
            for r in forecast.rates
        ],
        width=520,
        disabled=["Configuration"],
        column_config={"Visual": rate, "Instrument": rate},
        key=f"{run.id}-edited",
    )
    if st.button("Plan with these rates"):
        rates = write_csv(list(edited[0]), (list(row.values()) for row in edited))
        files = files_of(run) | {"runway-rates": {"edited-rates.csv": rates}}
        begin(lambda: start_day(DaySettings.checked(run.request.settings), files))
