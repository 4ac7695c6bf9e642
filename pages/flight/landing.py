"""The form for the rules of a landing, wherever a flight may divert."""

from typing import Any

import streamlit as st

from core.flight.diversion.emergency import Event
from core.text import MAX_FILE_MB
from explain.flight.diversion.words import EVENTS
from pages.form import contents_of, widget
from runs.flight.landing import Files, LandingSettings, Role
from runs.job import Settings
from runs.store import Run

_RULES = (
    "approved closed_airports max_minutes reserve_chance crosswind_kt tailwind_kt visibility_m "
    "ceiling_ft"
)
_PASTED = "The pasted reports"
_UPLOADS = {
    Role.REPORTS: ("METAR and TAF files", None),
    Role.RUNWAYS: ("A newer runways.csv of OurAirports", ["csv", "gz", "xlsx"]),
    Role.AREAS: ("Closed areas", ["geojson", "json"]),
}


def field(
    model: type[Settings], name: str, key: str, usual: dict[str, Any], unit: str = "kg"
) -> Any:
    declared = model.model_fields[name]
    shown_in = unit if name.endswith("_kg") else "%" * name.endswith("_chance")
    return widget(
        name, declared, usual.get(name, declared.default), f"{key}-{name}{shown_in}", shown_in
    )


def event_box(key: str, usual: Event) -> str:
    return str(
        st.selectbox("Event", list(Event), list(Event).index(usual), EVENTS.__getitem__, key)
    )


def rules(
    key: str, unit: str, before: Run | None = None, columns: int = 1
) -> tuple[dict[str, Any], Files]:
    """Draw the rules and their files. Those of the run `before` stay until they are replaced."""
    usual, held = (before.request.settings, Files(before.inputs())) if before else ({}, Files({}))
    places, values = st.columns(columns), {}
    for number, name in enumerate(_RULES.split()):
        with places[number % columns]:
            values[name] = field(LandingSettings, name, key, usual, unit)
    with st.expander("Reports and other files") if columns > 1 else st.container():
        return values, _files(key, held)


def _files(key: str, held: Files) -> Files:
    files = {role: held.of(role) for role in Role}
    before = files[Role.REPORTS].pop(_PASTED, b"").decode()
    pasted = st.text_area(
        "METAR and TAF", before, key=f"{key}-pasted", placeholder="LIMC 151420Z 27012KT 9999 BKN030"
    )
    for role, (label, kinds) in _UPLOADS.items():
        many = role is not Role.RUNWAYS
        given: Any = st.file_uploader(
            label, kinds, many, key=f"{key}-{role}", max_upload_size=MAX_FILE_MB
        )
        uploads = given if many else [given] * bool(given)
        if uploads or (
            files[role] and not st.checkbox("Keep the stored ones", True, f"{key}-keep-{role}")
        ):
            files[role] = contents_of(uploads)
    if pasted.strip():
        files[Role.REPORTS][_PASTED] = pasted.encode()
    return Files.by_role(files)
