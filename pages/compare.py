"""Two runs side by side, for the kinds that are summed up by a map and a few figures."""

from collections.abc import Callable, Sequence

import streamlit as st

from explain import maps
from explain.scene import Scene
from pages import show
from runs.compare import compared
from runs.store import Run


def maps_side_by_side(runs: Sequence[Run], scene: Callable[[Run], Scene]) -> None:
    said, figures = compared(*runs)
    show.answer(said)
    for column, run in zip(st.columns(2), runs, strict=True):
        with column:
            st.pydeck_chart(maps.deck(scene(run)), height=maps.HEIGHT, key=f"compare-{run.id}")
            show.sentences(f"{run.request.title}: {run.progress().message}")
    show.table(figures)
