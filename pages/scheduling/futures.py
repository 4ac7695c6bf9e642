"""The views of a plan's execution: its risk, the policies compared, and a replay."""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import streamlit as st

from core.scheduling.execution.records import Comparison, ListName, PolicyName, Replay, Risk
from core.scheduling.learned.scope import unfamiliar
from core.scheduling.project import Project
from explain.scheduling import dispatch, replay_views, risk
from explain.scheduling.decisions import Story
from explain.scheduling.plan import Plan
from explain.scheduling.promise_words import POLICIES
from pages import show
from pages.form import widget
from pages.waiting import answer_to, begin
from runs.scheduling.futures import (
    DISPATCH,
    REPLAY,
    RISK,
    date_of,
    downloads,
    inherited,
    project_of,
)
from runs.scheduling.jobs import plan_of
from runs.scheduling.settings import (
    USUAL_POLICIES,
    ContestSettings,
    DispatchSettings,
    ReplaySettings,
    RiskSettings,
    SolveSettings,
    UncertaintySettings,
)
from runs.scheduling.starting import current_project, start_what_if
from runs.store import Run

_PROMISE_SECONDS = 6.0
_SCENARIOS = 12


def _uncertainty(run: Run) -> dict[str, Any]:
    """One form serves both views, so that they simulate the same world."""
    kept = st.session_state.setdefault(
        f"uncertainty-{run.id}", inherited(run, UncertaintySettings.checked({})).model_dump()
    )
    with st.expander("What is uncertain"):
        fields = UncertaintySettings.model_fields.items()
        for column, (name, field) in zip(
            st.columns(len(fields), vertical_alignment="bottom"), fields, strict=True
        ):
            with column:
                kept[name] = widget(name, field, kept[name], f"{name}-{run.id}")
        show.aside(
            "Estimates for single tasks go in the task table, under What if in the first view."
        )
    return dict(kept)


def risk_view(run: Run) -> None:
    before, (date, policy, _) = inherited(run, RiskSettings.checked({})), st.columns([1, 1, 1])
    project, result = plan_of(run)
    example = f"{project.start:%Y-%m-%d}" if project.start else f"A time in {project.time.unit}s"
    deadline = date.text_input(
        "The chance to end by",
        SolveSettings.checked(run.request.settings).deadline,
        placeholder=example,
    )
    names = {"auto": "Following the plan"} | {name: POLICIES[name] for name in get_args(ListName)}
    about = RiskSettings.model_fields["policy"].description
    name = policy.selectbox(
        "Tasks start by", names, list(names).index(before.policy), names.__getitem__, help=about
    )
    values = _uncertainty(run)
    settings = RiskSettings.checked(values | {"policy": name})
    plan, tick = Plan.of(project_of(run, settings), result), date_of(run, deadline)
    if not (found := answer_to(RISK.question(run, settings), Risk, "Simulating the plan.")):
        return
    panels = risk.panels(plan, found, tick)
    show.answer(" ".join(panels[0].lines))
    left, right = st.columns(2, gap="medium")
    with left:
        show.panel(panels[0], lines=False)
    with right:
        show.panel(panels[1])
    for panel in panels[3:]:
        show.panel(panel)
    _promise(run, values | {"deadline": deadline})
    show.panel(panels[2], beside=True)
    kinds = downloads(
        run.request.title, partial(risk.task_columns, plan.project, found), lambda: panels
    )
    show.downloads(f"{project.name}-risk", run, kinds)


def _promise(run: Run, values: dict[str, Any]) -> None:
    st.subheader("Find a safer plan", anchor=False)
    percent, policy, button = st.columns(3, vertical_alignment="bottom")
    confidence = (
        percent.number_input("That holds in, % of cases", 50.0, 99.9, 90.0, 5.0, "%g") / 100
    )
    name = policy.selectbox(
        "If tasks start by", get_args(ListName)[::-1], format_func=POLICIES.__getitem__
    )
    label = "Solve for that date" if values["deadline"].strip() else "Solve for the earliest date"
    asked = values | {
        "confidence": round(confidence, 6),
        "policy": name,
        "seconds": _PROMISE_SECONDS,
    }
    if button.button(label, type="primary"):
        begin(lambda: start_what_if(run, current_project(run), [], SolveSettings.checked(asked)))


def dispatch_view(run: Run) -> None:
    """The comparison is below the replay, but its form comes first: it sets the scenarios."""
    values, replay = _uncertainty(run), st.container()
    project = project_of(run, ContestSettings.checked(values))
    reason = unfamiliar(project)
    names = [name for name in get_args(PolicyName) if not (reason and "network" in name)]
    st.subheader("Compare the policies", anchor=False)
    chosen, count, button = st.columns([5, 1, 1], vertical_alignment="bottom")
    policies = chosen.multiselect("Policies", names, USUAL_POLICIES, POLICIES.__getitem__)
    values["scenarios"] = count.number_input("Scenarios", 1, 10_000, _SCENARIOS)
    with replay:
        _replay(run, project, ContestSettings.checked(values), names)
    question = DISPATCH.question(
        run, DispatchSettings.checked(values | {"policies": ",".join(policies)})
    )
    if not (button.button("Compare", type="primary") or question.has("progress")):
        show.aside(*[reason] * bool(reason))
        return
    doing = f"Carrying the plan out {values['scenarios']:,} times under each policy."
    if found := answer_to(question, Comparison, doing, stoppable=True):
        show.panel(panel := dispatch.panel(project, found), beside=True, headline=True)
        columns = partial(dispatch.scenario_columns, project, found)
        kinds = downloads(run.request.title, columns, lambda: [panel])
        show.downloads(f"{project.name}-policies", run, kinds, heading=False)


def _replay(run: Run, project: Project, contest: ContestSettings, names: Sequence[str]) -> None:
    st.subheader("Why this task now", anchor=False)
    policy, scenario, place = st.columns([1, 1, 3], gap="medium")
    values = contest.model_dump() | {
        "policy": policy.selectbox("Replay", names, names.index("hindsight"), POLICIES.__getitem__),
        "scenario": scenario.number_input("Scenario", 1, contest.scenarios),
    }
    question = REPLAY.question(run, ReplaySettings.checked(values))
    if not (found := answer_to(question, Replay, "Replaying the execution.")):
        return
    story, key = Story(project, found), f"decision-{question.id}"
    if not (decisions := found.decisions):
        show.sentences(story.summary(), "There is no work left to decide on.")
        return
    k = (
        place.slider(
            "Decision (or click a bar)", 1, len(decisions), story.most_telling() + 1, key=key
        )
        - 1
        if len(decisions) > 1
        else 0
    )
    left, right = st.columns([3, 2], gap="medium")
    with right:
        answer, decision = st.container(), decisions[k]
        other = st.selectbox(
            "Why not", range(len(project.tasks)), None, story.label, placeholder="Any other task"
        )
        if not decision.candidates and decision.task is not None:
            focus = ReplaySettings.checked(values | {"task": project.tasks[decision.task].id})
            closer = answer_to(REPLAY.question(run, focus), Replay, "Working out the candidates.")
            decision = closer.decisions[k] if closer else decision
        chart, *reasons = panels = replay_views.panels(story, decision, other)
        with answer:
            show.panel(reasons[0], small=True)
        for panel in reasons[1:]:
            show.panel(panel, small=True)
    with left:
        show.sentences(*chart.lines)
        assert chart.figure
        show.clickable(chart.figure(), f"{key}-chart", partial(_go_to, story, key))
    show.downloads(
        f"{project.name}-replay",
        run,
        downloads(
            run.request.title,
            partial(replay_views.columns, story),
            lambda: [*panels, replay_views.overview(story)[-1]],
        ),
        heading=False,
    )


def _go_to(story: Story, key: str, task: int) -> None:
    if decision := story.decision_on(task):
        st.session_state[key] = story.replay.decisions.index(decision) + 1
