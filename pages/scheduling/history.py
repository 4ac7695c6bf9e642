"""Learning from history: the offers with their evidence, and accepting some."""

import streamlit as st

from core.scheduling.history.lessons import Findings
from core.scheduling.readers import TABLES
from core.text import MAX_FILE_MB
from explain.scheduling.lessons import evidence, offer
from explain.wording import capitalised
from pages import show
from pages.form import contents_of
from pages.waiting import begin
from runs.scheduling.jobs import plan_of
from runs.scheduling.learning import findings_of, start_accepting
from runs.scheduling.settings import SolveSettings
from runs.store import Run

_SECONDS = 4.0
_SHOWN = 60


@st.cache_resource(max_entries=4, show_spinner="Generating a history")
def _sample(run_id: str, _run: Run) -> dict[str, bytes]:
    from core.scheduling.history.sample import sample_history

    return sample_history(plan_of(_run)[0])


@st.cache_resource(max_entries=4, show_spinner="Learning")
def _findings(run_id: str, files: dict[str, bytes], sheet: str, _run: Run) -> Findings:
    return findings_of(_run, files, sheet)


def history_view(run: Run) -> None:
    left, right = st.columns([3, 1])
    uploads = left.file_uploader(
        "Planned against actual durations or units, or past schedules",
        type=list(TABLES),
        accept_multiple_files=True,
        max_upload_size=MAX_FILE_MB,
    )
    sheet = right.text_input("Only the sheet", placeholder="All") if uploads else ""
    files = contents_of(uploads) or _sample(run.id, run)
    if not uploads:
        show.aside(
            "Until you give your own, this history is generated: it describes no real work. Its "
            "tables serve as templates."
        )
        with st.container(horizontal=True):
            for name, content in files.items():
                st.download_button(name, content, name, "text/csv", on_click="ignore")
    project, found, chosen = plan_of(run)[0], _findings(run.id, files, sheet.strip(), run), []
    show.answer(
        "The history suggests these changes. Tick those that you accept."
        if found.lessons
        else "The history suggests no change."
    )
    show.sentences(*found.remarks)
    for k, lesson in enumerate(found.lessons[:_SHOWN]):
        box, words = st.columns([1, 9], vertical_alignment="center")
        if box.checkbox("Accept", key=f"lesson-{run.id}-{k}-{hash(lesson)}"):
            chosen.append(lesson)
        with words:
            show.sentences(f"{capitalised(offer(project, lesson))}.")
            show.aside(evidence(lesson))
    if rest := found.lessons[_SHOWN:]:
        show.aside(f"`whyplan schedule learn` lists {len(rest):,} more, with weaker evidence.")
    if found.lessons and st.button("Solve with those", type="primary"):
        begin(lambda: start_accepting(run, chosen, SolveSettings.checked({"seconds": _SECONDS})))
