"""The form that starts a run on a grid. It stays on the page, so nothing entered is lost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.text import MAX_FILE_MB
from pages.form import contents_of, widgets
from pages.waiting import begin
from runs.grids.inputs import generated, level_files
from runs.grids.settings import SAMPLE, GenerateSettings, SizesSettings, SolveSettings
from runs.grids.sizes import SIZES, start_sizes
from runs.grids.solving import start_solve
from runs.store import Run

THIS, GENERATED, OWN, BY_SIZE = "This run", "Generate", "My files", "By size"
_OF_THE_FILE = "levels", "agents", "start", "goal", "plan"


@dataclass(frozen=True)
class Form:
    """`solve` starts a run on other levels, with the form's settings and weights."""

    source: str
    files: Callable[[], dict[str, bytes]]
    solve: Callable[[dict[str, bytes], dict[str, Any]], Run]
    pressed: bool = False


def form(run: Run | None) -> Form:
    key, compares = f"grid-{run.id if run else 'new'}", bool(run and run.request.job == SIZES.name)
    sources = [THIS] * bool(run and not compares) + [GENERATED, OWN, BY_SIZE]
    usual = BY_SIZE if compares else OWN if st.query_params.get("files") == "own" else sources[0]
    source = st.radio("Levels", sources, sources.index(usual), key=f"{key}-source", horizontal=True)
    if source == BY_SIZE:
        names = "domain", "search", "count", "seconds", "largest", "heuristics", "seed"
        asked = widgets(
            SizesSettings, names, run.request.settings if run and compares else {}, f"{key}-sizes"
        )
        if st.button("Compare", type="primary", width="stretch"):
            begin(lambda: start_sizes(SizesSettings.checked(asked)))
        return Form(
            source, dict, lambda files, changes: start_solve(files, SolveSettings.checked(changes))
        )
    drawn, uploads = {}, []
    if source == GENERATED:  # these outlive a run, so that the next seed is one click away
        drawn = widgets(
            GenerateSettings, ("domain", "rows", "columns", "things", "seed"), SAMPLE, "grid-drawn"
        )
    else:
        about = (
            "XSB, Boxoban or the small multi-agent format, or a .scen with its .map. Add any "
            "weights of your own."
        )
        label = "Levels" if source == OWN else "Your own weights"
        uploads = st.file_uploader(
            label, None, True, f"{key}-{source}", about, max_upload_size=MAX_FILE_MB
        )
    given, key = run.request.settings if run and source == THIS else {}, f"{key}-{source}"
    first = ["heuristic", *["levels"] * (source != GENERATED)]
    values = widgets(SolveSettings, first, given, key)
    pressed, refusal = st.button("Solve", type="primary", width="stretch"), st.container()
    with st.expander("More settings"):
        values |= widgets(
            SolveSettings, (n for n in SolveSettings.model_fields if n not in first), given, key
        )

    def files() -> dict[str, bytes]:
        if source == GENERATED:
            return generated(GenerateSettings.checked(drawn))
        return (run.inputs() if run and source == THIS else {}) | contents_of(uploads)

    def solve(levels: dict[str, bytes], usual: dict[str, Any]) -> Run:
        weights = {
            name: content for name, content in files().items() if name not in level_files(files())
        }
        kept = {name: value for name, value in values.items() if name not in _OF_THE_FILE}
        return start_solve(
            levels | weights,
            SolveSettings.checked(
                usual | {name: value for name, value in kept.items() if value is not None}
            ),
        )

    if pressed and source != GENERATED:  # a generated level may be edited, so the editor solves it
        with refusal:
            begin(lambda: start_solve(files(), SolveSettings.checked(values)))
    return Form(source, files, solve, pressed)
