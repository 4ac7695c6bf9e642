"""The programme beside the reasons for one flight, in one scenario. Both are in the address."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from core.airport.holding.day import Day
from core.airport.holding.result import Result
from explain import maps
from explain.airport import charts, words
from explain.airport.briefing import Release
from explain.airport.delays import delay_of
from explain.scene import OUTLINES_CREDIT
from explain.wording import percent
from pages import show
from pages.waiting import answer_to, begin
from runs.airport.downloads import table
from runs.airport.jobs import RELEASE
from runs.airport.settings import ReleaseSettings
from runs.airport.starting import start_exempted
from runs.store import Run

_MAP_SIZE = 380


def chosen_scenario(run: Run, day: Day) -> int:
    def label(q: int) -> str:
        return f"{day.scenarios[q].name} ({percent(day.scenarios[q].probability)})"

    names = [str(q + 1) for q in range(len(day.scenarios))]
    if len(names) == 1:
        return 0
    return _linked(run, "scenario", "If the day goes this way", names, day.likeliest, label)


def plan_and_reasons(run: Run, day: Day, result: Result) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        scenario = chosen_scenario(run, day)
    with right:
        ids, longest = [each.id for each in day.flights], int(result.delays[scenario].argmax())
        flight = _linked(run, "flight", "Flight (or click a bar)", ids, longest, ids.__getitem__)
        found = delay_of(day, result.delays, flight, scenario)
        said, held = st.container(), day.controlled[flight] and result.delays[:, flight].any()
        answer = _release(run, ids[flight]) if held else None
        with said:
            show.sentences(*words.why(day, result, found, answer))
        held_at = maps.deck(charts.origins(day, result, scenario, flight), _MAP_SIZE, _MAP_SIZE)
        st.pydeck_chart(held_at, height=_MAP_SIZE)
        show.aside("A mark's area is the delay taken at that airport.", OUTLINES_CREDIT)
    with left:
        st.plotly_chart(charts.demand(day, result, scenario), config=show.CHART, key="demand")
        drawn, key = charts.gantt(day, result, scenario, flight, found.ahead), f"{run.id}-gantt"
        pick = partial(_pick, key, f"flight-{run.id}")
        st.plotly_chart(drawn, config=show.CHART, on_select=pick, selection_mode="points", key=key)
        name = show.file_name(f"departures {day.scenarios[scenario].name}") + ".csv"
        label = "Departure times of this scenario (CSV)"
        st.download_button(
            label, partial(table, run, scenario), name, "text/csv", on_click="ignore"
        )


def _release(run: Run, flight: str) -> Release | None:
    question = RELEASE.question(run, ReleaseSettings(flight=flight))
    answer = answer_to(question, Release, "Planning the others again without it.")
    if st.button("Exempt this flight and plan again"):
        begin(lambda: start_exempted(run, flight))
    return answer


def _linked(
    run: Run, name: str, label: str, values: Sequence[str], usual: int, shown: Callable[[int], str]
) -> int:
    """Draw a choice that starts from the address, and is kept there."""
    key, wanted = f"{name}-{run.id}", st.query_params.get(name)
    first = values.index(wanted) if wanted in values else usual
    position = st.selectbox(label, range(len(values)), first, shown, key)
    if wanted != values[position]:
        st.query_params[name] = values[position]
    return position


def _pick(chart: str, key: str) -> None:
    for point in st.session_state[chart].selection.points:
        st.session_state[key] = int(point["customdata"])
