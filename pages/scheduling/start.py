"""Choosing a project and starting a run, and the project as it looks before that."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from core.errors import InputError
from core.scheduling.project import Project
from core.scheduling.readers import SUFFIXES, TABLES, read_project
from core.scheduling.readers.choices import Choices, Files
from core.scheduling.samples import SAMPLES, sample_files
from core.text import MAX_FILE_MB
from explain.scheduling import words
from explain.scheduling.gantt import busiest_resources, gantt
from explain.scheduling.plan import Plan
from pages import show
from pages.form import contents_of, settings_form
from pages.scheduling.mapping import choices_for
from runs.queue import QUEUE
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import source_of, start_check, start_solve
from runs.store import Run, open_run


@dataclass(frozen=True)
class Choice:
    """The files in the form, how they are read, and the message if they could not be started."""

    files: Files
    choices: Choices
    refusal: str | None


def sidebar() -> Choice:
    """The form stays on the page whatever happens, so nothing that was entered is lost."""
    with st.sidebar:
        uploads = st.file_uploader(
            "Your project",
            type=list(SUFFIXES),
            accept_multiple_files=True,
            max_upload_size=MAX_FILE_MB,
            on_change=st.query_params.clear,
            help="A Primavera XER, MS Project XML or workbook; a task table with its other tables; "
            "or a benchmark file.",
        )
        sample = None if uploads else _sample_box()
        values = settings_form(SolveSettings)
        solve = st.button("Solve", type="primary", width="stretch")
        with st.expander("Check your own plan"):
            plan = st.file_uploader(
                "A table with id and start, unless the project's file has dates",
                type=list(TABLES),
                max_upload_size=MAX_FILE_MB,
            )
            check = st.button("Check and explain", width="stretch")
        show.templates("schedule")
    files, choices, questions = dict[str, bytes](), Choices(), st.container()
    try:
        files = sample_files(sample) if sample else contents_of(uploads)
        if uploads:
            with questions:
                choices = choices_for(files)
        elif not files and (solve or check):
            stored, choices = source_of(open_run(st.query_params["run"]))
            files = dict(stored)
        if solve:
            _begin(start_solve(files, SolveSettings.checked(values), choices))
        elif check:
            _begin(start_check(files, (plan.name, plan.getvalue()) if plan else None, choices))
    except InputError as error:
        return Choice(files, choices, str(error))
    return Choice(files, choices, None)


def preview(choice: Choice) -> None:
    """Show the project with every task as early as its links allow, in its shortest mode."""
    if choice.refusal:
        raise InputError(choice.refusal)
    project = read_project(choice.files, choice.choices)
    modes = [
        usable[own.index(min(own))]
        for usable, own in zip(project.usable, project.lengths, strict=True)
    ]
    plan = Plan(project, project.earliest[0].tolist(), modes)
    show.title(project.name)
    length = words.length(project, plan.makespan).replace("s ", " ", 1)
    short = sum(bool((np.abs(load.amounts) > load.capacities).any()) for load in plan.loads)
    overload = f", but that overloads {short} of {len(project.resources)} resources" * bool(short)
    show.answer(
        f"With links alone, these {len(project.tasks):,} tasks {length}{overload}. Press Solve for "
        "a plan that works."
    )
    notes(project, expanded=True)
    st.plotly_chart(gantt(plan, resources=busiest_resources(plan)), config=show.CHART)


def notes(project: Project, expanded: bool = False) -> None:
    if len(project.notes) <= 1:
        show.aside(*project.notes)
    else:
        with st.expander(f"{len(project.notes)} notes on what the file holds", expanded):
            for note in project.notes:
                show.aside(note)


def _sample_box() -> str | None:
    """Return the chosen sample, or None for the project of a run that was opened from elsewhere."""
    names, opened = {key: s.make().name for key, s in SAMPLES.items()}, "run" in st.query_params
    key = st.selectbox(
        "Or a sample",
        names,
        index=None if opened else 0,
        format_func=names.__getitem__,
        placeholder="None: solve this run's project" if opened else next(iter(names.values())),
        on_change=st.query_params.clear,
        key="sample",
    )
    return key or (None if opened else next(iter(names)))


def _begin(run: Run) -> None:
    QUEUE.submit(run)
    st.query_params.from_dict({"run": run.id})
