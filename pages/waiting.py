"""A page's run: opening it, beginning another, and waiting for it or for a question."""

from collections.abc import Callable

import streamlit as st

from core.errors import InputError, MachineError
from pages import show
from runs.queue import QUEUE
from runs.store import Progress, Run, State, open_run


def while_active(run: Run) -> Progress:
    """Return the progress, or draw the whole page again if the run has ended."""
    try:
        progress = run.progress()
    except InputError:  # deleted meanwhile, which the whole page will say
        st.rerun()
    if not progress.active:
        st.rerun()
    return progress


def opened(job: str | tuple[str, ...], what: str) -> Run | None:
    """Return the run in the address. If it is of another job, say so."""
    try:
        run = open_run(st.query_params["run"]) if "run" in st.query_params else None
        if run and run.request.job not in ((job,) if isinstance(job, str) else job):
            raise InputError(f"Run {run.id} is no {what}. Choose one from the list of runs.")
    except InputError as error:
        show.problem(str(error))
        return None
    return run


def chosen_view(run: Run, names: list[str]) -> str:
    """Offer the views of a run. The chosen one is in the address, and the first is the usual."""
    asked = st.query_params.get("view", names[0])
    usual, key = asked if asked in names else names[0], f"view-{run.id}"
    view = (
        st.segmented_control(
            "View", names, default=usual, key=key, required=True, label_visibility="collapsed"
        )
        or usual
    )
    if view != asked:
        st.query_params["view"] = view
    return view


def begin(start: Callable[[], Run], view: str = "") -> None:
    """Queue a new run and show it, or say here why it is refused."""
    try:
        QUEUE.submit(run := start())
    except (InputError, MachineError) as error:
        show.problem(str(error))
    else:
        st.query_params.from_dict({"run": run.id} | ({"view": view} if view else {}))
        st.rerun()


def show_stage(run: Run, stage: str = "") -> None:
    """Say what an active run is doing, or where it stands in the queue."""
    if place := QUEUE.place(run):
        show.answer(f"Waiting for a free core: number {place} in the queue.")
    else:
        started = stage and run.progress().state is State.RUNNING
        show.answer(f"{stage if started else 'Starting'}.")


def ended(run: Run, watch: Callable[[Run], None], keeps: str = "") -> Progress | None:
    """Show a run that is at work or has failed. Return the progress of any other.

    A run can be cancelled if that `keeps` something.
    """
    if (progress := run.progress()).active:
        if keeps:
            st.button(f"Cancel and keep {keeps}", on_click=run.cancel)
        watch(run)
    elif progress.state is State.FAILED:
        failure(progress)
    else:
        return progress
    return None


def failure(progress: Progress) -> None:
    show.problem(progress.message if progress.refused else f"This run failed. {progress.message}")


def answer_to[R](
    question: Run, kind: type[R], doing: str | Callable[[], str], stoppable: bool = False
) -> R | None:
    """Ask the side process. Until the answer is there, say what it is doing, or what went wrong."""
    QUEUE.ask(question)
    if (progress := question.progress()).state is State.DONE:
        return question.read("result", kind)
    if progress.active:
        _wait(question, doing)
        if stoppable:
            st.button("Stop this", on_click=question.cancel, key=f"stop-{question.id}")
    elif progress.state is State.CANCELLED and question.has("result"):
        st.button(
            "This was stopped. Begin again", on_click=question.delete, key=f"again-{question.id}"
        )
        return question.read("result", kind)
    else:
        show.problem(progress.message)
        if not progress.refused:
            st.button("Try again", on_click=question.delete, key=f"again-{question.id}")
    return None


@st.fragment(run_every=0.2)
def _wait(question: Run, doing: str | Callable[[], str]) -> None:
    while_active(question)
    show.aside(doing() if callable(doing) else doing)
