"""The tour: six short stories, a step at a time."""

from collections.abc import Mapping

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from explain import maps
from explain.scene import Scene
from explain.tour.step import Step
from explain.wording import CAUTION
from pages import show
from runs.tour.ahead import AHEAD, as_own, told
from runs.tour.stories import STORIES

_MAP_HEIGHT = 430
_AVIATION = "flight", "airport", "tracks"


def _go(story: str, step: int) -> None:
    st.query_params.from_dict({"story": story, "step": str(step)})


def page(domains: Mapping[str, StreamlitPage]) -> None:
    AHEAD.begin()
    names, asked = list(STORIES), st.query_params.get("story", "")
    name = asked if asked in STORIES else names[0]
    with st.container(horizontal=True):
        for each, story in STORIES.items():
            kind = "primary" if each == name else "secondary"
            st.button(story.title, on_click=_go, args=(each, 1), type=kind)  # type: ignore[arg-type]
    found, about = told(name), [STORIES[name].about, *[CAUTION] * (name in _AVIATION)]
    if found.run is None:
        show.title(STORIES[name].title)
        show.aside(*about)
        if AHEAD.working:
            _wait(name)
        else:
            show.problem(f"This story could not be run. {found.failure}")
            st.button("Run again", on_click=AHEAD.begin, args=(name,))
        return
    count, wanted = len(found.steps), st.query_params.get("step", "1")
    number = min(count, max(1, int(wanted))) if wanted.isdecimal() and len(wanted) < 4 else 1
    k = names.index(name)
    back = (name, number - 1) if number > 1 else (names[k - 1], 99)
    onward = (name, number + 1) if number < count else (names[(k + 1) % len(names)], 1)
    step = found.steps[number - 1]
    with st.container(horizontal=True, vertical_alignment="center"):
        show.title(step.question)
        st.button("Back", on_click=_go, args=back, disabled=(k, number) == (0, 1))
        last = (k, number) == (len(names) - 1, count)
        st.button("From the start" if last else "Next", on_click=_go, args=onward, type="primary")
    show.answer(step.sentence)
    _picture(step, f"{name}-{number}")
    show.aside(step.caption, *about, f"Step {number} of {count}.")
    show.card(step.card or found.card)
    with st.container(horizontal=True):
        st.button("Run again", on_click=AHEAD.begin, args=(name,))
        if st.button("Open this run on its page"):
            run = as_own(found.run)
            st.switch_page(domains[run.request.domain], query_params={"run": run.id})


def _picture(step: Step, key: str) -> None:
    halved = step.beside or step.square
    left, right = st.columns(2, gap="medium") if halved else (st.container(), st.container())
    with left:
        if isinstance(drawn := step.picture(), Scene):
            show.legend(step.legend)
            st.pydeck_chart(maps.deck(drawn, 1000, _MAP_HEIGHT), height=_MAP_HEIGHT, key=key)
        else:
            st.plotly_chart(drawn, config=show.CHART, key=key)
    for panel in step.beside:
        with left if panel.figure else right:
            show.panel(panel, small=True)


@st.fragment(run_every=0.5)
def _wait(name: str) -> None:
    if told(name).run or not AHEAD.working:
        st.rerun()
    show.answer("The solver is working on this story. That takes a few seconds.")
