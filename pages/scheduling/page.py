"""The scheduling page: a run from its queueing to its result."""

import time

import streamlit as st

from core.budget import Status
from core.errors import InputError
from core.scheduling.msproject_writer import losses
from core.scheduling.project import Project
from core.scheduling.result import Result
from core.scheduling.rules import Conflict
from explain.scheduling import charts, conflict_words, words
from explain.scheduling.gantt import busiest_resources, gantt
from explain.scheduling.plan import Plan
from explain.scheduling.promise_words import list_table
from pages import show
from pages.scheduling import futures, history, resources, selection, start, what_if
from pages.waiting import answer_to, chosen_view, show_stage, while_active
from runs.cards import card_of
from runs.queue import QUEUE
from runs.scheduling.downloads import offered
from runs.scheduling.jobs import SOLVE, conflict_question, problem_of, result_of, shown_plan
from runs.scheduling.settings import ConflictSettings, SolveSettings
from runs.store import Run, State, open_run

_POLL_SECONDS = 0.5
_BROKEN_RULES = 200
_PLAN = "Plan and reasons"
_VIEWS = {
    "Risk": futures.risk_view,
    "Dispatch": futures.dispatch_view,
    "History": history.history_view,
}


def page() -> None:
    QUEUE.expect(run=SOLVE.name)
    choice = start.sidebar()
    if "run" not in st.query_params:
        start.preview(choice)
    elif choice.refusal:
        show.problem(choice.refusal)
    else:
        run = open_run(st.query_params["run"])
        show.title(run.request.title)
        if run.progress().active:
            st.button("Cancel and keep the best plan", on_click=run.cancel)
            _watch(run)
        else:
            _outcome(run)


@st.fragment(run_every=_POLL_SECONDS)
def _watch(run: Run) -> None:
    progress = while_active(run)
    if not run.has("result"):
        show_stage(run, "Searching for a first plan")
        return
    project, result = result_of(run)
    seconds, limit = (
        time.time() - progress.since,
        SolveSettings(**run.request.settings).time_limit(),
    )
    show.answer(f"Searching. So far: {project.time.text(result.makespan)}.")
    st.progress(min(1.0, max(0.0, seconds / limit)) if limit else 0.0)
    plan, (left, right) = Plan.of(project, result), st.columns([3, 2])
    figure = gantt(plan, resources=busiest_resources(plan), end=result.rule_makespan)
    left.plotly_chart(figure, config=show.CHART, key="live-plan")
    right.plotly_chart(charts.progress(project, result, seconds), config=show.CHART, key="live")


def _outcome(run: Run) -> None:
    progress = run.progress()
    if progress.state is State.FAILED:
        show.problem(f"This run failed. {progress.message}")
    if not run.has("result"):
        show.sentences("It ended before it had a plan. Press Solve to start again.")
        return
    project, result = result_of(run)
    show.answer(words.headline(project, result))
    early = {State.CANCELLED: "Cancelled", State.FAILED: "Stopped"}.get(progress.state)
    show.aside(*[f"{early}: this is the best plan until then."] * bool(early and result.starts))
    if result.status is Status.INFEASIBLE and not result.own:
        _conflict(run, project, result)
    plan = shown_plan(run) if result.starts else None
    show.card(card_of(run))
    if plan and not result.broken and _other_view(run):
        return
    what_if.before_and_after(run, plan if result.answered else None)
    if plan:
        _plan_view(run, plan, result)
    else:
        start.notes(project)
    what_if.editor(run)
    if plan:
        show.downloads(f"{project.name}-plan", run, offered(run))
        show.aside(
            *[f"MS Project cannot hold: {'; '.join(lost)}." for lost in [losses(project)] if lost]
        )


def _other_view(run: Run) -> bool:
    """Offer the views of a plan. Draw the chosen one and say so, unless it is the plan's own."""
    view = chosen_view(run, [_PLAN, *_VIEWS])
    try:
        if view in _VIEWS:
            _VIEWS[view](run)
    except InputError as error:
        show.problem(str(error))
    return view in _VIEWS


def _plan_view(run: Run, plan: Plan, result: Result) -> None:
    from_file = not problem_of(run).on and not result.own
    compared = words.file_dates(plan) if from_file else None
    show.aside(
        *[result.note] * bool(result.note),
        *words.lateness(plan),
        *(compared[:1] if compared else ()),
    )
    if compared and compared[1]:
        with st.expander("The rules that the file's own dates break"):
            show.table({"Broken rules": compared[1][:_BROKEN_RULES]})
    if result.promise:
        with st.expander("The list by which tasks start"):
            show.aside("Whenever a task ends, start each ready one that fits, from the top down.")
            show.table(list_table(plan.project, result.promise))
    start.notes(plan.project)
    if result.broken:
        show.table({"Broken rules": result.broken})
        st.plotly_chart(gantt(plan, resources=busiest_resources(plan, 8)), config=show.CHART)
        return
    selection.plan_and_reasons(run, plan)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        resources.costs(run, plan, result)
    with right:
        _search(run, plan.project, result)


def _conflict(run: Run, project: Project, result: Result) -> None:
    question = conflict_question(run, ConflictSettings())
    if conflict := answer_to(
        question, Conflict, "Looking for the rules that clash, and for repairs."
    ):
        data = conflict_words.conflict_data(project, result.deadline, conflict)
        left, right = st.columns(2, gap="medium")
        with left:
            show.table({data["summary"]: data["rules"]})
        with right:
            show.table({data["repairs_summary"]: data["repairs"]})


def _search(run: Run, project: Project, result: Result) -> None:
    if result.trace:
        st.subheader("The search", anchor=False)
        st.plotly_chart(charts.progress(project, result), config=show.CHART)
        show.aside(
            words.effort(result),
            run.request.described(),
        )
