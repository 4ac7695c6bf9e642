"""The form that starts a flight. It stays on the page, so nothing that was entered is lost."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.errors import InputError
from core.flight.aircraft import type_code, type_codes
from core.flight.airways import read_airways, world_file
from core.flight.areas import read_areas
from core.flight.samples import SAMPLES
from core.flight.scenario_file import SUFFIX, Contents, contents
from core.text import MAX_FILE_MB
from pages import show
from pages.form import contents_of, widget
from pages.waiting import begin
from runs.flight.jobs import scenario_path, start_plan
from runs.flight.settings import PlanSettings
from runs.flight.sources import Sources
from runs.store import Run

_STILL, _STORED = "still", "stored"
_GROUPS = {
    "More limits": "max_exposure_min arrive_by late_risk max_burn_kg burn_risk",
    "Fuel and cost": "unit cost_index alternate extra_fuel_kg taxi_min fuel_bias_percent "
    "takeoff_mass_kg",
    "Route": "via level_rule max_level world_airways",
    "Scenarios": "scenarios_from storm_threshold departure_delay_min traffic_delay_min "
    "scenarios method seed device",
}


@dataclass(frozen=True)
class _Base:
    """What the form is filled from. Widgets are made anew when its `key` changes."""

    key: str
    held: Contents
    path: Path | None = None


class _Form:
    def __init__(self, base: _Base) -> None:
        self.base = base
        usual = PlanSettings.checked(base.held.settings).model_dump()
        self.values: dict[str, Any] = st.session_state.setdefault(f"{base.key}-values", usual)

    def key(self, name: str) -> str:
        return f"{self.base.key}-{name}"

    def field(self, name: str) -> None:
        mass_unit = st.session_state.get(self.key("unit"), self.values["unit"])
        unit = mass_unit if name.endswith("_kg") else "%" if name.endswith("_risk") else ""
        field = PlanSettings.model_fields[name]
        self.values[name] = widget(name, field, self.values[name], self.key(name + unit), unit)

    def row(self, *names: str) -> None:
        for column, name in zip(
            st.columns(len(names), vertical_alignment="bottom"), names, strict=True
        ):
            with column:
                self.field(name)

    def aircraft(self) -> None:
        code = type_code(self.values["aircraft"])
        self.values["aircraft"] = st.selectbox(
            "Aircraft", type_codes(), type_codes().index(code), key=self.key("aircraft")
        )

    def weather(self) -> str:
        """Return a sample's key, or _STILL, or _STORED."""
        held, sample = self.base.held, self.base.held.settings.get("sample")
        names = {_STORED: held.weather} if held.weather and not sample else {}
        names |= {key: f"Sample: {each.name.lower()}" for key, each in SAMPLES.items()} | {
            _STILL: "Still air"
        }
        usual = list(names).index(sample or (_STORED if held.weather else _STILL))
        return st.selectbox(
            "Weather", names, usual, names.__getitem__, self.key("weather"), on_change=self._follow
        )

    def _follow(self) -> None:
        """Another sample brings its own flight, unless the user has entered one."""
        sample = SAMPLES.get(st.session_state[self.key("weather")])
        if sample and any(each.flight.items() <= self.values.items() for each in SAMPLES.values()):
            st.session_state.update(
                {self.key(name): value for name, value in sample.flight.items()}
            )


def form(run: Run | None) -> dict[str, Any]:
    """Draw the form, and start a run when it is sent. Return the values in it."""
    top, bottom = st.container(), st.container()
    with bottom.expander("Open a scenario"):
        about = "A file that a plan's Scenario button saved."
        scenario = st.file_uploader(
            "Scenario", [SUFFIX], help=about, on_change=st.query_params.clear
        )
    with top:
        try:
            base = _base(run, scenario)
            return _drawn(_Form(base), None if run else scenario)
        except InputError as error:
            show.problem(str(error))
            return {}


def _base(run: Run | None, upload: UploadedFile | None) -> _Base:
    if run:
        sources = run.read("problem", Sources)
        for path in filter(None, (scenario_path(run), sources.scenario)):
            if path.exists():
                held = contents(path.name, path)
                return _Base(
                    run.id,
                    Contents(run.request.settings, held.weather, held.closed, held.airways),
                    path,
                )
        return _Base(run.id, Contents(run.request.settings))
    if upload:
        return _Base(upload.file_id, contents(upload.name, upload))
    key, sample = next(iter(SAMPLES.items()))
    return _Base("new", Contents(sample.flight | {"sample": key}))


def _drawn(fields: _Form, scenario: UploadedFile | None) -> dict[str, Any]:
    fields.row("origin", "destination")
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        fields.aircraft()
    with right:
        fields.field("payload_kg")
    fields.field("depart")
    chooser = st.empty()
    about = "NetCDF or GRIB with winds at cruise levels, an archive of storm cells, or both."
    weather = st.file_uploader(
        "Your weather files", accept_multiple_files=True, help=about, key="weather"
    )
    with chooser:
        choice = _STILL if weather else fields.weather()
    fields.values["sample"] = choice if choice in SAMPLES else None
    fields.row("max_risk", "storm_minutes")
    pressed, refusal = st.button("Plan", type="primary", width="stretch"), st.empty()
    dropped = ["weather"] * (choice == _STILL)
    for title, names in _GROUPS.items():
        with st.expander(title):
            for name in names.split():
                if name != "world_airways" or world_file() or fields.values[name]:
                    fields.field(name)
            if title == "Route":
                closed = _files(fields, "closed", "Closed areas", ["geojson", "json"], dropped)
                airways = _files(
                    fields,
                    "airways",
                    "Waypoints and airways",
                    ["csv", "tsv", "txt", "xlsx"],
                    dropped,
                )

    def started() -> Run:
        areas = tuple(area for each in closed for area in read_areas(each.name, each.getvalue()))
        network = read_airways(contents_of(airways)) if airways else None
        sources = Sources((), areas, network, fields.base.path, tuple(dropped))
        uploads = contents_of([*weather, *filter(None, [scenario])])
        return start_plan(PlanSettings.checked(fields.values), sources, uploads)

    if pressed:
        with refusal:
            begin(started)
    return fields.values


def _files(
    fields: _Form, part: str, label: str, kinds: list[str], dropped: list[str]
) -> list[UploadedFile]:
    """What a scenario holds stays, unless the user replaces it or takes it out."""

    def touched() -> None:
        st.session_state[fields.key(f"keep-{part}")] = False

    files = st.file_uploader(
        label, kinds, True, key=part, on_change=touched, max_upload_size=MAX_FILE_MB
    )
    is_own = part == "closed" or not fields.base.held.settings.get("world_airways")
    if getattr(fields.base.held, part) and is_own and not files:
        keep = st.checkbox(f"Keep the stored {label.lower()}", True, fields.key(f"keep-{part}"))
        dropped += [] if keep else [part]
    return files
