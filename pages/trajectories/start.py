"""The form that learns from flights. It stays on the page, so nothing entered is lost."""

from typing import Any

import streamlit as st

from core.text import MAX_DATA_MB
from core.trajectories.records import IMITATIONS
from explain.trajectories import words
from explain.wording import capitalised
from pages.form import contents_of, widget
from pages.waiting import begin
from runs.store import Run
from runs.trajectories.inputs import Inputs, Role, inputs_of, sample_inputs
from runs.trajectories.learning import start_learning
from runs.trajectories.settings import LearnSettings

SAMPLE, OWN = "Sample", "My files"
_UPLOADS = {
    Role.HISTORY: (
        "Past flights",
        "Tracks of one city pair and their filed plans, or a saved model.",
    ),
    Role.FLIGHTS: (
        "Flights to predict",
        "Their tracks so far. Before departure, a row with a time.",
    ),
    Role.WEATHER: ("Weather", "NetCDF or GRIB with wind or temperature for the flights' dates."),
}


def form(run: Run | None) -> str:
    """Draw the form, and start a run when it is sent. Return where its files come from."""
    source, key = OWN, f"learn-{run.id if run else 'new'}"
    if run is None:
        usual = OWN if st.query_params.get("files") == "own" else SAMPLE
        source = (
            st.segmented_control("Start from", (SAMPLE, OWN), default=usual, required=True) or usual
        )
    settings, fields = (
        LearnSettings.checked(run.request.settings if run else {}),
        LearnSettings.model_fields,
    )
    uploads = {
        role: st.file_uploader(
            label, None, True, f"{key}-{role}", about, max_upload_size=MAX_DATA_MB
        )
        for role, (label, about) in _UPLOADS.items()
        if source == OWN
    }
    chosen = st.multiselect(
        str(fields["train"].title),
        IMITATIONS,
        settings.imitations(),
        lambda name: capitalised(words.method(name)),
        f"{key}-train",
        "They take a minute or two a route. The default predictor needs none.",
        placeholder="None",
    )
    values: dict[str, Any] = {"train": ",".join(chosen)}
    pressed, refusal = st.button("Learn", type="primary", width="stretch"), st.container()
    if run:
        st.caption(
            "New past flights replace all of this run's files. Other uploads replace their kind."
        )
    with st.expander("More settings"):
        for name in list(fields)[1:]:
            values[name] = widget(name, fields[name], getattr(settings, name), f"{key}-{name}")

    def inputs() -> Inputs:
        given = {role: contents_of(files) for role, files in uploads.items() if files}
        kept = inputs_of(run) if run and Role.HISTORY not in given else {}
        return sample_inputs() if source == SAMPLE else kept | given

    if pressed:
        with refusal:
            begin(lambda: start_learning(LearnSettings.checked(values), inputs()))
    return source
