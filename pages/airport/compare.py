"""Two airport days, or two choice models, side by side."""

import streamlit as st

from explain.airport import charts
from pages import show
from runs.airport.jobs import DAY, briefing_of
from runs.compare import compared
from runs.store import Run


def side_by_side(*runs: Run) -> None:
    said, figures = compared(*runs)
    show.answer(said)
    for column, run in zip(st.columns(2), runs, strict=True):
        with column:
            briefing = briefing_of(run) if run.request.job == DAY.name else None
            if briefing and (day := briefing.day) and briefing.result:
                drawn = charts.demand(day, briefing.result, day.likeliest)
                st.plotly_chart(drawn, config=show.CHART, key=f"compare-{run.id}")
            show.sentences(f"{run.request.title}: {run.progress().message}")
    show.table(figures)
