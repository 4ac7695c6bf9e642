"""The page that re-optimises a power system's day, or any recurring model."""

import streamlit as st

from explain.reoptimise import charts, views, words
from explain.reoptimise.records import Solution
from pages import show
from pages.reoptimise import plan, start
from pages.waiting import begin, chosen_view, ended, opened, show_stage, while_active
from runs.cards import card_of
from runs.compare import compared
from runs.queue import QUEUE
from runs.reoptimise import reports
from runs.reoptimise.building import HISTORY, files_of, start_history
from runs.reoptimise.inputs import MODEL, sample
from runs.reoptimise.questions import WHAT_IF
from runs.reoptimise.settings import HistorySettings
from runs.reoptimise.solving import SOLVE, solution_of
from runs.store import Run, State

_VIEWS = {"Plan": plan.plan, "Causes": plan.causes, "Methods": plan.methods}


def page() -> None:
    QUEUE.expect(run=SOLVE.name, question=WHAT_IF.name)
    run = opened((SOLVE.name, HISTORY.name), "re-optimised plan or history")
    with st.sidebar:
        source = start.form(run)
        show.templates("reoptimise")
    if run is None:
        _invitation(source)
        return
    show.title(run.request.title)
    if not (progress := ended(run, _watch, "what is done")):
        return
    if run.request.job == HISTORY.name:
        _history(run, progress.state)
    elif run.has("result"):
        _solved(run, solution_of(run))
    else:
        show.sentences("It ended before it had a plan. Press Re-optimise to start again.")


def _invitation(source: str) -> None:
    if source == start.SAMPLE:
        show.title("A generated power system")
        show.answer("A coal unit trips, and the evening's demand rises. Press Re-optimise.")
        show.sentences(
            f"The day comes with its plan and a history of {len(sample().history)} solved cases. "
            "Trip other units, or change the demand or the wind, in the side bar."
        )
    elif source == start.OWN:
        show.title("Your own model")
        show.answer("Upload a power system's day, or an MPS or LP file, and press Re-optimise.")
        show.sentences("It needs no history. To learn from earlier files, choose Past cases first.")
    else:
        show.title("A history")
        show.answer("Upload earlier files of one model, to be solved and learned from.")
        show.sentences("They must have the same variables. They are solved in order of name.")


@st.fragment(run_every=0.25)
def _watch(run: Run) -> None:
    while_active(run)
    if not run.has("result"):
        show_stage(run, "Solving")
    elif run.request.job == HISTORY.name:
        show.panel(reports.history_panels(run)[0], headline=True)
    else:
        show.answer(f"So far: {words.headline(solution_of(run))}")


def _history(run: Run, state: State) -> None:
    if run.has("result"):
        show.panel(reports.history_panels(run)[0], headline=True)
        show.sentences("To use it, upload today's model in the side bar.")
        show.downloads(run.request.title, run, reports.HISTORY_DOWNLOADS)
    if state is State.CANCELLED and st.button("Solve the rest"):
        settings = HistorySettings.checked(run.request.settings)
        begin(lambda: start_history(run.inputs_under(MODEL), files_of(run), settings))


def _solved(run: Run, solution: Solution) -> None:
    if card := card_of(run):
        show.answer(words.headline(solution))
        show.card(card)
        show.aside(*solution.result.notes)
    else:
        show.panel(views.answer(solution), headline=True)
    if len(solution.plan):
        _VIEWS[chosen_view(run, list(_VIEWS))](run, solution)
    show.downloads(run.request.title, run, reports.DOWNLOADS)


def side_by_side(*runs: Run) -> None:
    said, figures = compared(*runs)
    show.answer(said)
    for column, run in zip(st.columns(2), runs, strict=True):
        with column:
            show.sentences(f"{run.request.title}: {run.progress().message}")
            if run.request.job == SOLVE.name and len((solution := solution_of(run)).decided):
                st.plotly_chart(
                    charts.decisions(solution), config=show.CHART, key=f"compare-{run.id}"
                )
    show.table(figures)
