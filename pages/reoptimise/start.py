"""The form that starts a run. It stays on the page, so nothing entered is lost."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.errors import InputError, located
from core.reoptimise.formats import KINDS
from core.reoptimise.history import unzipped
from core.reoptimise.power.anomalies import Anomaly, Shift, parse_anomaly, wind_farms
from core.reoptimise.power.system import System
from core.text import MAX_DATA_MB, MAX_FILE_MB
from pages import show
from pages.form import contents_of, widgets
from pages.waiting import begin
from runs.reoptimise.building import HISTORY, files_of, start_history
from runs.reoptimise.inputs import MODEL, SAMPLE_ANOMALY, Given, sample, system_in
from runs.reoptimise.settings import HistorySettings, SolveSettings
from runs.reoptimise.solving import SOLVE, given_again, start_solve
from runs.store import Run, listings

THIS, SAMPLE, OWN, PAST = "This run", "Sample", "My files", "Past cases"
_NONE, _UPLOAD = "None", "Upload a zip file"


def form(run: Run | None) -> str:
    """Draw the form, and return what it works on."""
    key, solved = f"reoptimise-{run.id if run else 'new'}", run and run.request.job == SOLVE.name
    sources = [THIS] * bool(solved) + [SAMPLE, OWN, PAST]
    own = st.query_params.get("files") == "own" or (run and not solved)
    source = st.radio(
        "Model", sources, sources.index(OWN) if own else 0, key=f"{key}-source", horizontal=True
    )
    key = f"{key}-{source}"
    if source == PAST:
        _past(run, key)
    elif source == OWN:
        _own(run, key)
    elif run and source == THIS:
        [(name, content)], settings = run.inputs_under(MODEL).items(), run.request.settings
        _solve(system_in(name, content, settings["hours"]), lambda: given_again(run), settings, key)
    else:
        _solve(system_in(sample().name, sample().content, None), sample, SAMPLE_ANOMALY, key)
    return source


def _upload(label: str, about: str, key: str, most_mb: int = MAX_FILE_MB) -> UploadedFile | None:
    return st.file_uploader(label, key=key, help=about, max_upload_size=most_mb)


def _history(run: Run | None, key: str) -> Callable[[], dict[str, bytes]]:
    built = {
        each.run.id: each
        for each in listings()
        if each.title and each.run.request.job == HISTORY.name and not each.progress.refused
    }
    options = [_NONE, *built, _UPLOAD]
    chosen = st.selectbox(
        "History",
        options,
        options.index(run.id) if run and run.id in built else 0,
        lambda name: f"{built[name].title} ({name[:4]})" if name in built else name,
        f"{key}-history",
        "Solved cases to learn from. Make them under Past cases.",
    )
    if chosen in built:
        return lambda: files_of(built[chosen].run)
    if chosen == _NONE:
        return dict
    upload = _upload("Solved history", "As the page saves it.", f"{key}-zip", MAX_DATA_MB)

    def uploaded() -> dict[str, bytes]:
        with located(upload.name if upload else "History"):
            if not (files := unzipped(upload.name, upload.getvalue()) if upload else {}):
                raise InputError("There are no solved cases. Upload a history, or choose None.")
        return files

    return uploaded


def _own(run: Run | None, key: str) -> None:
    model = _upload("Today's model", KINDS, f"{key}-model")
    history, system = _history(run, key), None
    usual = run.request.settings if run and run.request.job == HISTORY.name else {}
    hours: dict[str, Any] = {"hours": None}
    with st.expander("Reference plan"):
        plan = _upload("The plan in force", "A table, laid out as an exported plan.", f"{key}-plan")
    try:
        if model and system_in(model.name, model.getvalue(), None):
            hours = widgets(SolveSettings, ["hours"], usual, key)
            system = system_in(model.name, model.getvalue(), SolveSettings.checked(hours).hours)
    except InputError as error:
        show.problem(str(error))
        return

    def given() -> Given:
        if not model:
            raise InputError("There is no model. Upload one.")
        return Given(
            model.name, model.getvalue(), history(), (plan.name, plan.getvalue()) if plan else None
        )

    _solve(system, given, hours, key)


def _span(label: str, hours: range | None, system: System, key: str) -> str:
    usual = (hours[0], hours[-1]) if hours else (1, system.hours)
    first, last = st.slider(label, 1, system.hours, usual, key=key) if system.hours > 1 else usual
    return f"@{first}-{last}" * ((first, last) != (1, system.hours))


def _shift(label: str, shift: Shift | None, system: System, key: str) -> str:
    percent = st.number_input(
        f"{label}, %", -100.0, 1000.0, shift.percent if shift else 0.0, 1.0, "%g", key
    )
    return (
        f"{percent:+g}{_span('In hours', shift.hours if shift else None, system, f'{key}-hours')}"
        if percent
        else ""
    )


def _anomaly(system: System, given: dict[str, Any], key: str) -> dict[str, str]:
    try:
        usual = parse_anomaly(
            system, *(given.get(name, "") for name in ("outage", "demand", "wind"))
        )
    except InputError:  # it names a unit that only the history has
        usual = Anomaly()
    names, out = [unit.name for unit in system.units], {o.unit: o.hours for o in usual.outages}
    tripped = st.multiselect("Units that trip", names, list(out), key=f"{key}-units")
    spans = [
        name
        + _span(
            f"Hours of outage {k}" if len(tripped) > 1 else "Out in hours",
            out.get(name),
            system,
            f"{key}-out-{name}",
        )
        for k, name in enumerate(tripped, 1)
    ]
    found = {
        "outage": ",".join(spans),
        "demand": _shift("Change of demand", usual.demand, system, f"{key}-demand"),
    }
    if wind_farms(system):
        found["wind"] = _shift("Wind forecast error", usual.wind, system, f"{key}-wind")
    return found


def _solve(
    system: System | None, given: Callable[[], Given], usual: dict[str, Any], key: str
) -> None:
    values: dict[str, Any] = {"hours": usual.get("hours")} | (
        _anomaly(system, usual, key) if system else {}
    )
    values |= widgets(SolveSettings, ["seconds"], usual, key)
    pressed, refusal = st.button("Re-optimise", type="primary", width="stretch"), st.container()
    with st.expander("More settings"):
        values |= widgets(SolveSettings, ["method", "seed", "steps"], usual, key)
    if pressed:
        with refusal:
            begin(lambda: start_solve(given(), SolveSettings.checked(values)))


def _past(run: Run | None, key: str) -> None:
    uploads = st.file_uploader(
        "Past models", None, True, f"{key}-files", KINDS, max_upload_size=MAX_FILE_MB
    )
    known = _history(run, key)
    values = widgets(HistorySettings, ["seconds", "hours", "anomalies"], {}, key)
    if st.button("Solve them into a history", type="primary", width="stretch"):
        begin(
            lambda: start_history(
                dict(sorted(contents_of(uploads).items())), known(), HistorySettings.checked(values)
            )
        )
