"""Two plans side by side."""

import streamlit as st

from explain.drawing import CHANGED
from explain.scheduling import words
from explain.scheduling.compare import difference, moved_tasks, moves, same_work
from explain.scheduling.gantt import busiest_resources, gantt
from explain.scheduling.plan import Plan
from pages import show
from runs.scheduling import plan_of
from runs.store import Run


def side_by_side(*runs: Run) -> None:
    found = [plan_of(run) for run in runs]
    plans = [Plan(project, result.starts) for project, result in found]
    show.answer(difference(*plans))
    matched = same_work(*plans)
    moved = moved_tasks(*plans) if matched else []
    end = max(plan.project.time.number(plan.makespan) for plan in plans) if matched else None
    for column, run, plan, (project, result) in zip(st.columns(2), runs, plans, found, strict=True):
        with column:
            show.sentences(f"{run.request.title}: {words.headline(project, result)}")
            show.aside(f"Run {run.id}.", run.request.described())
            marks = {"Starts at another time": (CHANGED, [project.position(key) for key in moved])}
            figure = gantt(plan, marks, busiest_resources(plan), end=end)
            st.plotly_chart(figure, config=show.CHART, key=f"compare-{run.id}")
    if moved:
        show.grid(moves(*plans))
