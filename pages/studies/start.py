"""The form of a study: a job, its instances, and the settings to vary."""

from typing import Any, get_args

import streamlit as st

from pages import show
from pages.form import contents_of, widgets
from pages.waiting import begin
from runs.jobs import AnyJob, all_jobs, subject_of
from runs.store import Run, State, listings
from runs.studies import instances
from runs.studies.job import STUDY, start_study
from runs.studies.settings import MAX_FACTORS, StudySettings, choices_of, variable

SAMPLE, _RUNS, _FILES = "Sample", "Stored runs", "My files"
_MORE = "fresh_seeds", "measure", "maximise", "seed", "cluster"


def form(run: Run | None) -> str:
    """Draw the form, and return where the instances come from."""
    given: dict[str, Any] = run.request.settings if run else instances.SAMPLE
    key = run.id if run else "new"
    source = st.radio("Instances", [SAMPLE, _RUNS, _FILES], key="study-source", horizontal=True)
    jobs = {job.name: job for job in all_jobs() if variable(job) and job is not STUDY}
    names = {SAMPLE: ["schedule.solve"], _FILES: list(instances.FROM_FILES)}.get(source, list(jobs))
    first = names.index(given["job"]) if given.get("job") in names else 0
    job = jobs[st.selectbox("Job", names, first, key=f"study-job-{source}-{key}")]
    given = given if given.get("job", "schedule.solve") == job.name else {}
    stored = _stored(job) if source == _RUNS else []
    uploads = (
        st.file_uploader("One instance a file", accept_multiple_files=True)
        if source == _FILES
        else []
    )
    values: dict[str, Any] = {"job": job.name, "vary": _varied(job, given, f"{job.name}-{key}")}
    values |= widgets(StudySettings, ("combinations", "seeds"), given, f"study-{key}")
    with st.expander("More settings"):
        about = "One a line, as NAME=VALUE. They hold for the usual settings too."
        fixed = st.text_area("Fixed settings", "\n".join(given.get("fix", ())), help=about)
        values["fix"] = tuple(filter(str.strip, fixed.splitlines()))
        values |= widgets(StudySettings, _MORE, given, f"study-{key}")

    def start() -> Run:
        files = instances.sample() if source == SAMPLE else instances.grouped(contents_of(uploads))
        with instances.drafted(job.name, files) as drafts:
            return start_study([*stored, *drafts], StudySettings.checked(values))

    if st.button("Run the study", type="primary", width="stretch"):
        begin(start)
    return source


def _stored(job: AnyJob) -> list[Run]:
    wanted = subject_of(job).name
    found = {
        f"{each.title} ({each.run.id})": each.run
        for each in listings()
        if each.progress.state is State.DONE and each.run.request.job == wanted
    }
    if not found:
        show.aside(f"There is no finished run of {wanted}. Do one on its page first.")
    return [found[name] for name in st.multiselect("Runs", found, key=f"study-runs-{wanted}")]


def _varied(job: AnyJob, given: dict[str, Any], key: str) -> tuple[str, ...]:
    before = {
        name.strip(): text for name, _, text in (t.partition("=") for t in given.get("vary", ()))
    }
    usual = [name for name in before if name in variable(job)]
    names = st.multiselect(
        "Settings to vary",
        variable(job),
        usual,
        key=f"study-vary-{key}",
        max_selections=MAX_FACTORS,
    )
    return tuple(f"{name}={_values(job, name, before.get(name, ''), key)}" for name in names)


def _values(job: AnyJob, name: str, before: str, key: str) -> str:
    field = job.settings.model_fields[name]
    common: dict[str, Any] = {"key": f"study-{name}-{key}", "help": field.description}
    label = f"Values of {name}"
    if choices := [str(each).lower() for each in choices_of(job, name)]:
        usual = [each for each in choices if each in before.split(",")] or choices
        return ",".join(st.multiselect(label, choices, usual, **common))
    number = {int, float} & {field.annotation, *get_args(field.annotation)}
    example = "A range, as 1..10, or a list, as 1,2,5" if number else "A list, as A,B or A|B"
    return st.text_input(label, before, placeholder=example, **common) or ""
