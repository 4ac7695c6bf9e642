"""Drawing a level, by clicking on its cells or by typing."""

from typing import Any, get_args

import streamlit as st

from core.errors import InputError
from core.grids.editing import Tool, painted
from core.grids.files import read_levels, written
from core.grids.level import Domain, Sketch
from explain.grids import boards, views
from pages import show
from pages.grids.start import Form
from pages.waiting import begin

_MOST_CLICKED, _MOST_TYPED = 64**2, 128**2
_SIGNS = (
    "# is a wall, @ the player, $ a box and . a goal. * is a box on a goal, and + the player "
    "on one."
)
_TEAM = (
    "Rows and columns, the grid with @ for a wall, the count of agents, and each one's start "
    "and goal."
)


def editor(level: Sketch, name: str, form: Form, pressed: bool = False) -> None:
    """Edit a copy of the level. Solving it makes a new run, under `name` unless it was changed."""
    if level.walls.size > _MOST_TYPED:
        show.sentences(
            "This level is too large to edit here. Change its start and goal under More settings."
        )
        return
    original = written(level)
    key = f"draft-{hash(original)}"
    text = st.session_state.setdefault(key, original)
    left, right = st.columns([3, 2], gap="large")
    with right:
        st.html(
            "<style>textarea[aria-label='As text'] { font-family: monospace; "
            "white-space: pre }</style>"
        )
        typed = f"{key}-{st.session_state.get('grid-clicks', 0)}"  # a click makes the field anew
        st.text_area("As text", text, 380, key=typed, on_change=_keep, args=(key, typed))
        show.aside(_TEAM if level.domain is Domain.AGENTS else _SIGNS)
        files = {
            name if text == original else f"edited-{name.removeprefix('edited-')}": text.encode()
        }
        with st.container(horizontal=True):
            pressed |= st.button("Solve this level", type="primary")
            st.download_button(
                "Save", text, show.file_name(name.rpartition(".")[0]) + ".txt", on_click="ignore"
            )
            st.button("Undo all", on_click=_redraw, args=(key, original), disabled=text == original)
        if pressed:
            changes: dict[str, Any] = {"neighbours": 8} if level.neighbours == 8 else {}
            begin(lambda: form.solve(files, changes))
    with left:
        try:
            _canvas(read_levels({"The text": text.encode()})[0].sketch(), key)
        except InputError as error:
            show.problem(str(error))


def _redraw(key: str, text: str) -> None:
    st.session_state.update({key: text, "grid-clicks": st.session_state.get("grid-clicks", 0) + 1})


def _keep(key: str, typed: str) -> None:
    """A widget forgets its text when another view is shown, so the draft is kept beside it."""
    st.session_state[key] = st.session_state[typed]


def _canvas(level: Sketch, key: str) -> None:
    if level.walls.size > _MOST_CLICKED:
        show.sentences("This level is too large to click on. Edit it as text.")
        return
    team = level.domain is Domain.AGENTS
    with st.container(horizontal=True):
        tools: list[Tool] = [tool for tool in get_args(Tool) if not (team and tool == "box")]
        tool = st.segmented_control(
            "A click puts", tools, default="wall", format_func=str.capitalize, required=True
        )
        agent = st.selectbox("Of agent", range(len(level.starts)), width=120) if team else 0

    def paint(number: int) -> None:
        cell = divmod(number, level.walls.shape[1])
        _redraw(key, written(painted(level, cell, tool or "wall", agent)))

    show.clickable(
        boards.editable(level), f"canvas-{st.session_state.get('grid-clicks', 0)}", paint
    )
    show.aside(views.KEY)
