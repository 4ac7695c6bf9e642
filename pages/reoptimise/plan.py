"""The views of a re-optimised plan."""

from dataclasses import replace

import numpy as np
import streamlit as st

from explain.reoptimise import answers, charts, reasons, views
from explain.reoptimise.records import Race, Solution, Split, WhatIf
from pages import show
from pages.waiting import answer_to
from runs.reoptimise.questions import RACE, SPLIT, WHAT_IF
from runs.reoptimise.settings import RaceSettings, SplitSettings, WhatIfSettings
from runs.store import Run

_OFFERED = 2000
_LONGEST = 30.0  # seconds for one solve of a question; the commands take more


def _seconds(run: Run) -> float:
    return min(float(run.request.settings["seconds"]), _LONGEST)


def plan(run: Run, solution: Solution) -> None:
    if not (names := solution.most_changed()[:_OFFERED]):
        show.sentences("The model has no integer variables. Download its solution below.")
        return
    # A click on the map makes the list anew, since a poll may undo a value that is set.
    clicks, picked = st.session_state.get(f"picked-{run.id}", (0, names[0]))
    names += [picked] * (picked not in names)
    top, (left, right) = st.container(), st.columns([5, 4], gap="medium")
    with right:
        label = "Unit" if solution.system else "Variable"
        subject = st.selectbox(label, names, names.index(picked), key=f"subject-{run.id}-{clicks}")
        why = reasons.why(solution, subject)
        show.panel(replace(why, table=None), small=True)
        _why_not(run, solution, subject)
    with left:

        def pick(place: int) -> None:
            st.session_state[f"picked-{run.id}"] = clicks + 1, solution.subjects[place]

        show.clickable(charts.decisions(solution, subject), f"map-{run.id}", pick)
        show.aside(
            views.decisions(solution).caption, f"Click a cell to choose its {label.lower()}."
        )
        if solution.reference:
            show.panel(views.changes(solution), small=True)
    if solution.system:
        top.plotly_chart(charts.dispatch(solution, subject), config=show.CHART, key="dispatch")


def _why_not(run: Run, solution: Solution, subject: str) -> None:
    """Offer the opposite of what the plan does, in the hours where it left the reference."""
    at, key = solution.places(subject), f"why-not-{run.id}-{subject}"
    now = solution.decided[at]
    kept = solution.reference.solution[at] if solution.reference else now
    asked: dict[str, object] = {"unit": subject, "seconds": _seconds(run)}
    if system := solution.system:
        on = not ((now > kept).any() or (now.any() and (now == kept).all()))
        hours = np.flatnonzero((now != on) & (kept == on) if (now != kept).any() else now != on) + 1
        state = st.radio(
            "Why not keep it", ["off", "on"], int(on), key=f"{key}-state", horizontal=True
        )
        spell = max(np.split(hours, np.flatnonzero(np.diff(hours) > 1) + 1), key=len)
        usual = int(spell[0]), int(spell[-1])
        first, last = (
            st.slider("During hours", 1, system.hours, usual, key=key)
            if system.hours > 1
            else usual
        )
        asked |= {"keep": state, "during": f"{first}-{last}"}
    else:
        other = int(kept[0] if kept != now else now[0] == 0)
        asked["keep"] = str(st.number_input("Why not keep it at", value=other, key=key))
    if st.button("Solve that"):
        st.session_state[f"asked-{run.id}"] = asked
    if st.session_state.get(f"asked-{run.id}") == asked:
        question = WHAT_IF.question(run, WhatIfSettings.checked(asked))
        if found := answer_to(question, WhatIf, "Solving again."):
            show.panel(answers.what_if(solution, found), small=True)


def causes(run: Run, solution: Solution) -> None:
    if solution.reference_cost is None:
        show.sentences("There is no priced reference, so there is no difference to split.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        question = SPLIT.question(run, SplitSettings.checked({"seconds": _seconds(run) / 2}))
        if found := answer_to(question, Split, "Solving each combination of causes."):
            show.panel(answers.split(solution, found), small=True)
    if solution.system:
        with right:
            show.panel(answers.accounts(solution), small=True)


def methods(run: Run, solution: Solution) -> None:
    question = RACE.question(run, RaceSettings.checked({"seconds": _seconds(run)}))

    def doing() -> str:
        done = question.progress().active and RACE.result_of(question)
        return f"Each method gets {_seconds(run):g} s. {RACE.summary(run, done) if done else ''}"

    if found := answer_to(question, Race, doing, stoppable=True):
        panel = answers.race(found, solution.result.sense)
        show.panel(replace(panel, about=f"{panel.caption} {panel.about}"), headline=True)
    if len(solution.plan):
        show.panel(views.steps(solution), small=True)
