"""The plan beside the reasons for one task. Every panel shows, and can change, that selection."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from core.errors import InputError
from explain.scheduling import staffing, task_words
from explain.scheduling.attention import Attention, shap_panel, sizes
from explain.scheduling.gantt import busiest_resources, chain_marks, gantt
from explain.scheduling.network import network
from explain.scheduling.overviews import breakdown, matching, worker_view
from explain.scheduling.plan import Plan
from explain.scheduling.readings import Reading
from explain.scheduling.reasons import Reasons, last_task, reasons_for
from explain.wording import counted
from pages import show
from pages.scheduling import what_if
from pages.waiting import answer_to
from runs.scheduling.network import network_question
from runs.store import Run

_VIEWS = ("All tasks", "Driving chain", "Around the task")
_CHAIN_HELP = "Each task waits for the one below it. The column Adds sums to the first start."
_NETWORK_HELP = (
    "Grey and blue arrows are links. An orange arrow hands over a resource. A halo is the "
    "network's attention."
)
_OPTIONS_HELP = "With all other tasks as they are. To solve for another, use Why not otherwise?"
_LEARNED_HELP = "How a trained graph network ranks this task. The solver does not need it."
_NEARBY = 25  # tasks that start before, and after


@st.fragment
def plan_and_reasons(run: Run, plan: Plan) -> None:
    tasks, key = plan.project.tasks, f"task-{run.id}"
    if key not in st.session_state:
        st.session_state[key] = plan.project.positions.get(
            st.query_params.get("task", ""), last_task(plan)
        )
    left, right = st.columns([3, 2], gap="medium")
    with right:
        label = "Task (or click a bar)"
        task = st.selectbox(label, range(len(tasks)), format_func=lambda i: tasks[i].label, key=key)
        reasons = reasons_for(plan, task)
        show.sentences(task_words.why(plan, reasons.chain[0]), task_words.slack(plan, reasons))
        what_if.why_not(run, plan, task)
        learned = _networks_view(run, plan, task)
        attention = learned[1] if learned else None
        _reasons(plan, reasons, attention, key)
        if attention:
            show.panel(attention.panel(), small=True)
    with left:
        _chart(plan, reasons, attention, key)
        if learned:
            show.panel(shap_panel(plan, learned[0]), small=True)
        for title, table in staffing.tables(plan, reasons.task).items():
            st.markdown(f"**{title}**", help=_OPTIONS_HELP)
            show.table(table)
    if st.query_params.get("task") != tasks[task].id and st.query_params.get("run") == run.id:
        st.query_params["task"] = tasks[task].id


def _reasons(plan: Plan, reasons: Reasons, attention: Attention | None, key: str) -> None:
    length = f": {len(reasons.chain):,} tasks, back to the first cause" * (len(reasons.chain) > 1)
    st.markdown(f"**The driving chain**{length}", help=_CHAIN_HELP)
    show.table(task_words.chain_table(plan, reasons.chain))
    st.markdown("**Before and after it**", help=_NETWORK_HELP)
    _clickable(
        network(plan, reasons, chain_marks(reasons), attention.on_tasks if attention else None),
        "network",
        key,
    )


def _chart(plan: Plan, reasons: Reasons, attention: Attention | None, key: str) -> None:
    project, marks = plan.project, attention.marks() if attention else chain_marks(reasons)
    views = [
        *_VIEWS,
        *["Work breakdown"] * any(t.group for t in project.tasks),
        *["Workers"] * any(plan.crews),
    ]
    view = st.segmented_control("Show", views, default=views[0], required=True)
    search, loads_column = st.columns(2)
    query = search.text_input(
        "Search", placeholder="A name, group, resource or worker", key=f"search-{key}"
    )
    loads = loads_column.multiselect(
        "Loads",
        range(len(project.resources)),
        format_func=lambda r: project.resources[r].name,
        placeholder="The task's own, then the busiest",
        max_selections=12,
        key=f"loads-{key}",
    )
    found = matching(plan, query) if query.strip() else None
    if found is not None:
        show.aside(
            f"{counted(len(found), 'task')} found."
            if found
            else "No task matches, so all are shown."
        )
    if view == "Workers":
        figure = worker_view(plan, marks, found or None)
    elif view == "Work breakdown":
        figure = breakdown(plan, found or None)
    else:
        figure = gantt(
            plan,
            marks,
            loads or busiest_resources(plan, 5, reasons),
            reasons,
            found or _rows(plan, reasons, view),
        )
    _clickable(figure, "gantt", key)


def _rows(plan: Plan, reasons: Reasons, view: str) -> list[int] | None:
    if view == "Driving chain":
        return [hold.task for hold in reasons.chain]
    if view == "Around the task":
        order: list[int] = plan.project.by_time(plan.starts).tolist()
        place = order.index(reasons.task)
        return order[max(0, place - _NEARBY) : place + _NEARBY]
    return None


def _clickable(figure: go.Figure, name: str, key: str) -> None:
    show.clickable(figure, f"{key}-{name}", partial(st.session_state.__setitem__, key))


def _networks_view(run: Run, plan: Plan, task: int) -> tuple[Reading, Attention] | None:
    """Offer the network's attention and SHAP values, and return them once they are there."""
    if not st.toggle("The network's view: attention and SHAP", key="network", help=_LEARNED_HELP):
        return None
    try:
        question = network_question(run, plan.project.tasks[task].id)
    except InputError as error:
        show.aside(str(error))
        return None
    if not (reading := answer_to(question, Reading, "Asking the network.")):
        return None
    picks = [
        column.selectbox(
            name, range(count + 1), format_func=lambda k: str(k or "Mean of all"), key=name
        )
        for column, name, count in zip(
            st.columns(2), ("Layer", "Head"), sizes(reading), strict=True
        )
    ]
    return reading, Attention(plan.project, reading, *picks)
