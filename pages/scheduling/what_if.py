"""Trying a change: the questions, the editable tables, and the plans before and after."""

from functools import lru_cache
from typing import Any

import streamlit as st

from core.scheduling.changes import as_planned_until, asked, differences, from_tables
from core.scheduling.project import Project
from core.scheduling.readers.clock import tick_of
from core.scheduling.writer import EDITABLE, Columns, digits, setup_columns, task_columns
from explain.scheduling.compare import difference
from explain.scheduling.plan import Plan
from explain.scheduling.staffing import mode_name
from pages import show
from pages.scheduling.compare import both
from pages.waiting import begin
from runs.scheduling.jobs import plan_before, problem_of
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import current_project, start_what_if
from runs.store import Run

_SECONDS = 4.0
_EMPTY = {
    "resources": ("name", "capacity", "from"),
    "workers": ("worker", "skills", "shift", "absent"),
    "calendars": ("calendar", "days", "hours"),
}
_HINTS = {
    "tasks": "Links are written 12, 12SS+2h or 12FS+1d..3d. To pin a task, give it a time under "
    "pinned. A zone is a resource that counts heads. Optimistic, most likely and pessimistic are "
    "for the views Risk and Dispatch.",
    "resources": "For a capacity that changes, add a row with the same name and a time under from. "
    "Outages take the mean time between two, their mean length, and the units that fail.",
    "workers": "Add a worker in the last row. Skills are written welding:2;first aid, and "
    "absences from..to.",
    "calendars": "A row gives days their hours: Early, Mon-Fri, 06:00-14:00. For a holiday, write "
    "a date and off.",
    "project": "Calendars need a start. Dates are written 2027-03-31 08:00.",
}


def before_and_after(run: Run, plan: Plan | None) -> None:
    if before := plan_before(run):
        if plan:
            show.answer(difference(before, plan, "The new plan"))
            with st.expander("Before, on the left, and after", expanded=True):
                both([before, plan], ("the old plan", "the new"))
        st.button(
            "Back to the plan before",
            on_click=st.query_params.from_dict,
            args=({"run": problem_of(run).on},),
        )


def why_not(run: Run, plan: Plan, task: int) -> None:
    project, mode = plan.project, plan.modes[task]
    if project.tasks[task].started is not None:
        return
    with st.expander("Why not otherwise?"), st.form(f"why-not-{run.id}", border=False):
        example = (
            f"{project.start:%Y-%m-%d}" if project.start else f"A time in {project.time.unit}s"
        )
        left, right = st.columns(2)
        at = left.text_input("Start it on", placeholder=example)
        before = right.text_input("Or do it before", placeholder="A task's id")
        modes = [mode_name(plan, task, k) for k in project.usable[task] if k != plan.choices[task]]
        able = project.crews[mode.needs].candidates.tolist()
        workers = [project.workers[w].name for w in able if w not in plan.crews[task]]
        other = left.selectbox("In the mode", modes, None) if modes else None
        worker = right.selectbox("With the worker", workers, None) if workers else None
        if st.form_submit_button("Solve it so"):

            def start() -> Run:
                wish = at.strip(), before.strip(), other or "", worker or ""
                changed, words = asked(current_project(run), project.tasks[task].id, *wish)
                return start_what_if(
                    run, changed, [words], SolveSettings.checked({"seconds": _SECONDS})
                )

            begin(start)


@st.fragment
def editor(run: Run) -> None:
    st.subheader("What if", anchor=False)
    if not st.toggle("Change tasks, links, capacities, workers or dates", key=f"edit-{run.id}"):
        return
    project, tables = _tables(run)
    edited: dict[str, Columns] = {}
    for tab, (title, columns) in zip(
        st.tabs([title.capitalize() for title in tables]), tables.items(), strict=True
    ):
        with tab:
            show.aside(_HINTS[title])
            edited[title] = _editable(columns, f"edit-{run.id}-{title}")
    deadline, status, seconds = st.columns(3)
    example = f"{project.start:%Y-%m-%d}" if project.start else f"A time in {project.time.unit}s"
    values = {
        "deadline": deadline.text_input(
            "Finish all by",
            SolveSettings.checked(run.request.settings).deadline,
            placeholder=example,
        ),
        "seconds": seconds.number_input("Seconds to search", 0.1, 86_400.0, _SECONDS, 1.0, "%g"),
    }
    about = "The plan counts as carried out until then, and the rest moves as little as possible."
    now = status.text_input("Move the status date to", placeholder=example, help=about).strip()

    def start() -> Run:
        setup = {
            title: table
            for title, table in edited.items()
            if title != "tasks" and any(table.values())
        }
        changed = from_tables(project, edited["tasks"], setup)
        changes = differences(project, changed)
        if now:
            changed = as_planned_until(changed, tick_of(changed, now, "The status date"))
            changes.insert(0, f"it is now {changed.when(changed.status)}")
        return start_what_if(run, changed, changes, SolveSettings.checked(values))

    if st.button("Solve from this plan", type="primary"):
        begin(start)


@lru_cache(maxsize=2)
def _tables(run: Run) -> tuple[Project, dict[str, Columns]]:
    project = current_project(run)
    empty: dict[str, Columns] = {
        title: {name: [] for name in names} for title, names in _EMPTY.items()
    }
    tasks = task_columns(project, blank=EDITABLE)
    for name in ("skills", "zone", "calendar"):
        tasks.setdefault(name, [""] * len(tasks["id"]))
    empty["project"] = {"setting": ["start"], "value": [""]}
    return project, {"tasks": tasks} | empty | setup_columns(project, (*EDITABLE, "shift"))


def _editable(columns: Columns, key: str) -> Columns:
    """Every cell is text, so that any of them takes a unit or a date. The plan's own are hidden."""
    import pandas as pd  # slow to load, and only this table needs it

    cells = {
        name: [cell if isinstance(cell, str) else digits(cell) for cell in own]
        for name, own in columns.items()
    }
    hidden: dict[str, Any] = dict.fromkeys({"start", "start_date", "workers"} & columns.keys())
    frame = st.data_editor(
        pd.DataFrame(cells, dtype=str),
        num_rows="dynamic",
        hide_index=True,
        column_config=hidden,
        key=key,
    )
    return {name: frame[name].fillna("").tolist() for name in columns}
