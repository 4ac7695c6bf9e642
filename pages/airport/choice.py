"""The page that fits a choice model to a user's own table."""

import streamlit as st

from core.airport.choice import sample
from core.airport.choice.problem import Study
from core.errors import InputError
from core.text import MAX_DATA_MB, as_text
from explain.airport import runway_words, tables
from pages import show
from pages.waiting import begin, failure, opened, show_stage, while_active
from runs.airport.choice import CHOICE, files_of, start_choice
from runs.airport.downloads import CHOICE_DOWNLOADS
from runs.cards import card_of
from runs.queue import QUEUE
from runs.store import Run, State

_ERRORS = (
    "t is the value over its clustered error or, without clusters, its robust one. For a nest's "
    "scale mu it tests the difference from 1."
)


def page() -> None:
    QUEUE.expect(run=CHOICE.name)
    run = opened(CHOICE.name, "choice model")
    show.title(run.request.title if run else "Fit a choice model")
    left, right = st.columns([2, 3], gap="large")
    with left:
        _form(run)
        show.templates("choice")
    with right:
        if run is None:
            show.answer("Press Fit to find what drives the choices, and which structure holds.")
            show.aside(f"The sample is generated. {sample.ABOUT}")
        elif (progress := run.progress()).active:
            st.button("Cancel and keep what is fitted", on_click=run.cancel)
            _watch(run)
        elif progress.state is State.FAILED:
            failure(progress)
        elif found := CHOICE.result_of(run):
            show.answer(runway_words.fitted(found))
            show.card(card_of(run))
            details(found)
            show.downloads(run.request.title, run, CHOICE_DOWNLOADS)
        else:
            show.sentences("It ended before it had a model. Press Fit to start again.")


def details(study: Study) -> None:
    show.sentences(*runway_words.warnings(study))
    show.table(tables.fits(study))
    fits = {each.structure.capitalize(): each for each in study.fits}
    name = study.chosen.structure.capitalize()
    if len(fits) > 1:
        name = st.segmented_control("Parameters of", fits, default=name, required=True) or name
    show.table(tables.parameters(fits[name]))
    show.aside(_ERRORS)
    if tests := tables.tests(study):
        show.table(tests)


@st.fragment
def _form(run: Run | None) -> None:
    table, model = files_of(run) if run else sample.sample_files().items()
    about = "One row for each choice (wide), or for each alternative of each choice (long)."
    upload = st.file_uploader("Your table", help=about, max_upload_size=MAX_DATA_MB)
    table = (upload.name, upload.getvalue()) if upload else table
    show.aside(f"The table is {table[0]}.")
    about = "TOML. In a utility, a name that is no column of the table is a coefficient."
    key = f"model-{run and run.id}"
    place, given = st.container(), st.file_uploader("Or open a model", ["toml"], max_upload_size=1)
    name, content = (given.name, given.getvalue()) if given else model
    try:
        stored = as_text(content)
    except InputError as error:
        stored = ""
        if given:  # a run that failed on its model says so itself
            show.problem(str(error))
    with place:
        text = st.text_area(
            "Model", stored, 440, key=f"{key}-{given and given.file_id}", help=about
        )
        if st.button("Fit", type="primary", width="stretch"):
            begin(lambda: start_choice(table, (name, text.encode())))


@st.fragment(run_every=0.25)
def _watch(run: Run) -> None:
    while_active(run)
    show_stage(run, "Fitting")
