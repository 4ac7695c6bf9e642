"""The study page: what a job's settings do to its quality and its time."""

import streamlit as st

from explain.studies import views
from pages import show
from pages.studies import start
from pages.waiting import begin, ended, opened, show_stage, while_active
from runs.cards import card_of
from runs.compare import compared
from runs.store import Run, State
from runs.studies.job import DOWNLOADS, STUDY, resumed, study_of


def page() -> None:
    run = opened(STUDY.name, "study")
    with st.sidebar:
        source = start.form(run)
    if run is None:
        _invitation(source)
        return
    show.title(run.request.title)
    ended(run, _watch, "the trials so far")
    if (progress := run.progress()).active:
        return
    if progress.state is not State.DONE and not progress.refused and st.button("Resume"):
        begin(lambda: resumed(run))
    if (study := study_of(run)).trials:
        first, *others = views.panels(study)
        show.answer(first.lines[0])
        show.card(card_of(run))
        show.panel(first, lines=False, beside=True)
        for panel in others:
            show.panel(panel)
        show.downloads(run.request.title, run, DOWNLOADS)


def _invitation(source: str) -> None:
    show.title("Study a solver's settings")
    if source == start.SAMPLE:
        show.answer(
            "How long should the scheduler search, and by which method? Press Run the study."
        )
        show.sentences("It tries combinations of both on three generated projects.")
    else:
        show.answer("Choose instances and the settings to vary, and press Run the study.")
    show.sentences(
        "You get quality against time, how much each setting matters, and recommended values that "
        "are tried again on fresh seeds."
    )


@st.fragment(run_every=1)
def _watch(run: Run) -> None:
    progress, study = while_active(run), study_of(run)
    if progress.state is State.RUNNING and study.trials:
        st.progress(len(study.trials) / study.planned)
        show.panel(views.panels(study)[0], headline=True, beside=True)
    else:
        show_stage(run, "Loading the solver")


def side_by_side(*runs: Run) -> None:
    said, figures = compared(*runs)
    show.answer(said)
    show.table(figures)
