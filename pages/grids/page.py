"""The grid page: solve a maze or a Sokoban level, race heuristics, and look into the networks."""

import streamlit as st

from core.errors import InputError
from core.grids.files import read_levels
from explain.grids import views, words
from explain.grids.card import card
from explain.grids.records import Batch
from pages import show
from pages.grids import level as level_views
from pages.grids import start
from pages.grids.editor import editor
from pages.grids.level import Shown
from pages.waiting import chosen_view, ended, opened, show_stage, while_active
from runs.compare import compared
from runs.grids import sizes, solving
from runs.grids.inputs import level_of
from runs.grids.questions import EXPLAIN
from runs.grids.sizes import SIZES
from runs.grids.solving import SOLVE
from runs.queue import QUEUE
from runs.store import Run

_VIEWS = {"Plan": level_views.plan, "Race": level_views.race, "Estimates": level_views.network}


def page() -> None:
    QUEUE.expect(run=SOLVE.name, question=EXPLAIN.name)
    run = opened((SOLVE.name, SIZES.name), "maze or Sokoban run")
    with st.sidebar:
        form = start.form(run)
        show.templates("grid")
    if form.source == start.GENERATED:
        _preview(form)
    elif run is None:
        _invitation(form.source)
    else:
        show.title(run.request.title)
        if not ended(run, _watch, "what is done"):
            return
        if run.request.job == SIZES.name:
            show.panel(sizes.sizes_panels(run)[0], headline=True)
            show.downloads(run.request.title, run, sizes.DOWNLOADS)
        elif batch := SOLVE.result_of(run):
            _levels(run, batch, form)
        else:
            show.sentences("It ended before it had tried a level. Press Solve to start again.")


def _preview(form: start.Form) -> None:
    try:
        (name,) = files = form.files()
    except InputError as error:
        show.problem(str(error))
        return
    level = read_levels(files)[0].sketch()
    show.title(f"A generated {level.domain.replace('sokoban', 'Sokoban')} level")
    show.answer("Press Solve to get a plan and its reasons. You can change the level first.")
    editor(level, name, form, form.pressed)


def _invitation(source: str) -> None:
    if source == start.BY_SIZE:
        show.title("Heuristics by size")
        show.answer("Press Compare to see how each heuristic fares as generated levels grow.")
        show.sentences("The shipped networks learned on grids of at most 16 cells a side.")
    else:
        show.title("Your own levels")
        show.answer("Upload a file of levels in the side bar, and press Solve.")
        show.sentences(
            "Give Sokoban levels or mazes as XSB or Boxoban text, a Moving AI .scen file with its "
            ".map, or the small multi-agent format. To draw or paste a level, choose Generate."
        )


@st.fragment(run_every=0.25)
def _watch(run: Run) -> None:
    while_active(run)
    job = SIZES if run.request.job == SIZES.name else SOLVE
    if not run.has("result"):
        show_stage(run, "Solving")
    elif job is SOLVE:
        show.answer(words.summary(solving.batch_of(run)))
    elif found := SIZES.result_of(run):
        show_stage(run, found.stage)
        if found.scores:
            show.table(views.sizes(found).table or {})


def _levels(run: Run, batch: Batch, form: start.Form) -> None:
    attempt = batch.attempts[0]
    if batch.total > 1:
        show.answer(words.summary(batch))
        with st.expander("All levels"):
            show.grid(views.levels(batch).table or {})
        by_number = {each.number: each for each in batch.attempts}
        unsolved = {each.number for each in batch.attempts if not each.outcome.solved}
        number = st.selectbox(
            "Level",
            by_number,
            format_func=lambda n: f"{n}{', unsolved' * (n in unsolved)}",
            key=f"level-{run.id}",
            width=200,
        )
        attempt = by_number[number]
    show.answer(words.headline(attempt))
    show.card(card(attempt))
    shown = Shown(run, level_of(run, attempt.number), attempt)
    if view := _VIEWS.get(chosen_view(run, [*_VIEWS, "Edit"])):
        view(shown)
    else:
        editor(shown.level, f"{run.request.title.partition('.')[0]}.txt", form)
    show.downloads(run.request.title, run, solving.DOWNLOADS)


def side_by_side(*runs: Run) -> None:
    said, figures = compared(*runs)
    show.answer(said)
    for column, run in zip(st.columns(2), runs, strict=True):
        solves = run.request.job == SOLVE.name
        panel = views.plan(*solving.attempt_of(run, None)) if solves else sizes.sizes_panels(run)[0]
        assert panel.figure
        with column:
            st.plotly_chart(panel.figure(), config=show.CHART, key=f"compare-{run.id}")
            show.sentences(f"{run.request.title}: {run.progress().message}")
    show.table(figures)
