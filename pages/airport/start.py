"""The form that starts an airport day. It stays on the page, so nothing entered is lost."""

from typing import get_args

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.airport.sample import sample_files
from core.text import MAX_DATA_MB
from explain.airport.words import MODELS
from pages import show
from pages.form import contents_of, widget
from pages.waiting import begin
from runs.airport.jobs import Files, Problem, files_of
from runs.airport.settings import DaySettings
from runs.airport.starting import ROLES, SEVERAL, start_day
from runs.store import Run

SAMPLE, OWN = "Sample", "My files"
_ABOUT = {
    "schedule": "A BTS download, or a table with flight, origin, arrival and duration.",
    "case": "A JSON case with scenarios or a tree, or a table with probability and rates.",
    "history": "A log of runways in use, and METAR, TAF, Iowa Mesonet or LAMP files.",
    "runway-rates": "A table with configuration, visual and instrument: landings an hour.",
    "reports": "A table with flight, and any of cost, buffer, cancelled, ready and exempt.",
    "own": "A table with flight, and delay, departure or slot. It is checked and costed.",
}
_GROUPS = {
    "Capacity and demand": "rates case unlisted",
    "Runways and weather": "history airport runway-rates at in_use test_from month detail "
    "max_tailwind_kt max_crosswind_kt branches seed",
    "Hours and costs": "date start hours max_hold_min air_cost cost_growth exempt",
    "Airlines and own programme": "reports own",
}


class _Form:
    """Settings are made anew for each run. Uploads stay until their run has begun."""

    def __init__(self, run: Run | None, kept: Files) -> None:
        self.key, self.kept = run.id if run else "new", kept
        self.values = DaySettings.checked(run.request.settings if run else {}).model_dump()
        self.uploads: dict[str, list[UploadedFile]] = {}

    def draw(self, name: str) -> None:
        key = f"{self.key}-{name}"
        if name not in ROLES:
            self.values[name] = widget(name, DaySettings.model_fields[name], self.values[name], key)
            return
        several = name in SEVERAL
        given = st.file_uploader(
            ROLES[name], None, several, key, _ABOUT[name], max_upload_size=MAX_DATA_MB
        )
        self.uploads[name] = given if isinstance(given, list) else [given] if given else []
        if stored := self.kept.get(name):
            names = list(stored)
            if several or not self.uploads[name]:
                names = st.multiselect("Files in use", names, names, key=f"{key}-kept")
            self.kept[name] = {each: stored[each] for each in names if several or not given}

    def model(self) -> None:
        field = DaySettings.model_fields["model"]
        names = {model.value: name for model, name in MODELS.items()}
        options = get_args(field.annotation)
        self.values["model"] = st.selectbox(
            "Programme",
            options,
            options.index(self.values["model"]),
            names.__getitem__,
            f"{self.key}-model",
            field.description,
        )

    def files(self, generated: bool) -> Files:
        """The user's arrivals or history are never mixed with the generated day's by surprise."""
        own = generated and any(self.uploads[role] for role in ("schedule", "history"))
        return {
            role: {
                name: content
                for name, content in self.kept.get(role, {}).items()
                if not (own and name.startswith("generated"))
            }
            | contents_of(uploads)
            for role, uploads in self.uploads.items()
        }


def form(run: Run | None) -> str:
    """Draw the form, and start a run when it is sent. Return where its files come from."""
    source = OWN
    if run is None:
        usual = OWN if st.query_params.get("files") == "own" else SAMPLE
        options = SAMPLE, OWN
        source = st.segmented_control("Start from", options, default=usual, required=True) or usual
    generated = run.read("problem", Problem).generated if run else source == SAMPLE
    fields = _Form(run, files_of(run) if run else dict(sample_files()) if generated else {})
    fields.draw("schedule")
    fields.model()
    fields.draw("scope_min")
    pressed, refusal = st.button("Plan", type="primary", width="stretch"), st.container()
    if run and run.read("problem", Problem).day:
        show.aside("Plan begins the day again, without its revisions.")
    for number, (title, names) in enumerate(_GROUPS.items()):
        with st.expander(title, expanded=not number and not generated):
            for name in names.split():
                fields.draw(name)
    if pressed:
        with refusal:
            begin(
                lambda: start_day(DaySettings.checked(fields.values), fields.files(generated), run)
            )
    return source
