"""The plan beside the reasons for one task. Every panel shows, and can change, that selection."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from explain.scheduling import words
from explain.scheduling.gantt import busiest_resources, chain_marks, gantt
from explain.scheduling.network import network
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import Reasons, last_task, reasons_for
from pages import show

_VIEWS = ("All tasks", "Driving chain", "Around the task")
_CHAIN_HELP = "Each task waits for the one below it. The column Adds sums to the first start."
_NETWORK_HELP = "Grey and blue arrows are links. An orange arrow hands over a resource."
_NEARBY = 25  # tasks that start before, and after


@st.fragment
def plan_and_reasons(run_id: str, plan: Plan) -> None:
    tasks, key = plan.project.tasks, f"task-{run_id}"
    if key not in st.session_state:
        linked = (i for i, task in enumerate(tasks) if task.id == st.query_params.get("task"))
        st.session_state[key] = next(linked, last_task(plan))
    left, right = st.columns([3, 2], gap="medium")
    with right:
        label = "Task (or click a bar)"
        task = st.selectbox(label, range(len(tasks)), format_func=lambda i: tasks[i].label, key=key)
        reasons = reasons_for(plan, task)
        show.sentences(words.why(plan, reasons.chain[0]), words.slack(plan, reasons))
        length = f": {len(reasons.chain):,} tasks, back to the first cause" * (
            len(reasons.chain) > 1
        )
        st.markdown(f"**The driving chain**{length}", help=_CHAIN_HELP)
        show.table(words.chain_table(plan, reasons.chain))
        marks = chain_marks(reasons)
        st.markdown("**Before and after it**", help=_NETWORK_HELP)
        _clickable(network(plan, reasons, marks), "network", key)
    with left:
        view_column, loads_column = st.columns([3, 2])
        view = view_column.segmented_control("Show", _VIEWS, default=_VIEWS[0], required=True)
        loads = loads_column.multiselect(
            "Loads",
            range(len(plan.project.resources)),
            format_func=lambda r: plan.project.resources[r].name,
            placeholder="The task's own, then the busiest",
            max_selections=12,
            key=f"loads-{run_id}",
        )
        loads = loads or busiest_resources(plan, 5, reasons)
        _clickable(gantt(plan, marks, loads, reasons, _rows(plan, reasons, view)), "gantt", key)
    if st.query_params.get("task") != tasks[task].id:
        st.query_params["task"] = tasks[task].id


def _rows(plan: Plan, reasons: Reasons, view: str) -> list[int] | None:
    if view == "Driving chain":
        return [hold.task for hold in reasons.chain]
    if view == "Around the task":
        order: list[int] = plan.project.by_time(plan.starts).tolist()
        place = order.index(reasons.task)
        return order[max(0, place - _NEARBY) : place + _NEARBY]
    return None


def _clickable(figure: go.Figure, name: str, key: str) -> None:
    widget = f"{key}-{name}"
    pick = partial(_pick_point, widget, key)
    st.plotly_chart(figure, config=show.CHART, on_select=pick, selection_mode="points", key=widget)


def _pick_point(widget: str, key: str) -> None:
    for point in st.session_state[widget].selection.points:
        if "customdata" in point:
            st.session_state[key] = int(point["customdata"])
