"""The views of one solved level. They share the chosen move, agent and heuristic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core.grids.level import Domain, Level, Sketch
from core.grids.records import HEURISTICS
from explain.grids import heuristics, views
from explain.grids.records import Attempt, Insight, Race, Reasons
from explain.panels import Panel
from explain.wording import capitalised
from pages import show
from pages.form import widget
from pages.waiting import answer_to
from runs.grids.questions import EXPLAIN, RACE, RACE_DOWNLOADS, REASON_DOWNLOADS, looked_into
from runs.grids.settings import ExplainSettings, RaceSettings
from runs.store import Run

_MOST_LETTERS = 400
_MASKS = 4  # each takes the browser a good part of a second


@dataclass(frozen=True)
class Shown:
    run: Run
    level: Level
    attempt: Attempt

    @property
    def key(self) -> str:
        return f"{self.run.id}-{self.attempt.number}"

    def kept(self, name: str) -> dict[str, Any]:
        """Return the options that keep a widget's value while another view is shown."""
        return {"key": f"{name}-{self.key}", "persist_state": "page"}


def _stepper(key: str, count: int) -> int:
    """A button makes the slider anew: a poll on its way would undo a value that was only set."""
    move, presses = st.session_state.get(key, (1, 0))
    move = st.session_state.get(f"{key}-{presses}", move)  # the slider may just have been dragged
    for label, to in (("Back", move - 1), ("Next", move + 1)):
        pressed = ({key: (to, presses + 1)},)
        st.button(
            label, on_click=st.session_state.update, args=pressed, disabled=not 1 <= to <= count
        )
    move = int(st.slider("Move", 1, count, move, key=f"{key}-{presses}"))
    st.session_state[key] = move, presses
    return move


def _selection(shown: Shown) -> ExplainSettings:
    count = views.steps_in(shown.attempt.outcome.moves)
    values: dict[str, Any] = {"level": shown.attempt.number}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if count > 1:
            values["move"] = _stepper(f"move-{shown.key}", count)
        if shown.level.domain is Domain.AGENTS:
            values["agent"] = st.selectbox(
                "Agent", range(len(shown.level.starts)), width=100, **shown.kept("agent")
            )
        own = (names := HEURISTICS[1:]).index(looked_into(shown.run))
        values["heuristic"] = st.selectbox(
            "Look into", names, own, heuristics.label, width=210, **shown.kept("looked")
        )
    return ExplainSettings.checked(values)


def _row(panels: Sequence[Panel], across: int = 3) -> None:
    for first in range(0, len(panels), across):
        for column, panel in zip(st.columns(across), panels[first : first + across], strict=False):
            with column:
                show.panel(
                    replace(panel, about=" ".join([*panel.lines, panel.about or panel.caption])),
                    False,
                    small=True,
                )


def _strongest_first(now: Sketch, seen: Insight) -> list[Panel]:
    return views.masks(now, replace(seen, masks=sorted(seen.masks, key=lambda mask: -mask.change)))


def plan(shown: Shown) -> None:
    asked, outcome = _selection(shown), shown.attempt.outcome
    panel, question = (
        views.plan(shown.level, shown.attempt, asked.move - 1),
        EXPLAIN.question(shown.run, asked),
    )
    left, right = st.columns(2, gap="medium")
    with left:
        assert panel.figure
        st.plotly_chart(panel.figure(), config=show.CHART, key=f"plan-{shown.key}-{asked.move}")
        show.aside(panel.caption)
    with right:
        show.sentences(
            *(line[:_MOST_LETTERS] + "…" * (len(line) > _MOST_LETTERS) for line in panel.lines[2:])
        )
        found = answer_to(question, Reasons, "Solving what would follow each move.")
        if found and found.alternatives:
            show.panel(views.choice(shown.level, shown.attempt, found), small=True)
    if found and (seen := found.insight):
        now, own = (
            views.moment(shown.level, outcome.moves, found.step),
            shown.run.request.settings["search"],
        )
        alone = {"level": asked.level, "heuristics": asked.heuristic} | (
            {} if own == "auto" else {"search": own}
        )
        searched, *others = st.columns(3)
        with searched:
            if raced := answer_to(
                RACE.question(shown.run, RaceSettings.checked(alone)), Race, "Searching."
            ):
                explored = views.explored(shown.level, raced.racers[0])
                method = (
                    f"{capitalised(tried.method)}: " if (tried := raced.racers[0].outcome) else ""
                )
                _row(
                    [replace(explored, title="Explored cells", caption=method + explored.caption)],
                    1,
                )
        masks = _strongest_first(now, seen)
        attended = Panel("Attention", heuristics.attention(seen)[:1])
        if masks:
            attended = replace(
                masks[0], title=f"Attention: {masks[0].title.lower()}", lines=attended.lines
            )
        for column, each in zip(others, (views.values(now, seen), attended), strict=True):
            with column:
                _row([each], 1)
    elif found:
        show.aside(found.refusal)


def network(shown: Shown) -> None:
    question = EXPLAIN.question(shown.run, _selection(shown))
    if not (found := answer_to(question, Reasons, "Testing the heuristic.")):
        return
    if not (seen := found.insight):
        show.sentences(found.refusal)
        return
    now = views.moment(shown.level, shown.attempt.outcome.moves, found.step)
    values = views.values(now, seen)
    show.sentences(" ".join(values.lines))
    _row([replace(values, lines=()), *views.truth(now, seen)])
    for panel in views.causes(now, seen):
        left, right = st.columns([1, 2], gap="medium")
        with left:
            _row([replace(panel, lines=())], 1)
        with right:
            show.sentences(*panel.lines)
    show.panel(Panel("Attention", heuristics.attention(seen)), small=True)
    masks = _strongest_first(now, seen)
    every = len(masks) > _MASKS and st.toggle(f"Show all {len(masks)} masks, and not the strongest")
    _row(masks if every else masks[:_MASKS], _MASKS)
    show.downloads("reasons", question, REASON_DOWNLOADS, heading=False)


def race(shown: Shown) -> None:
    fields = RaceSettings.model_fields
    with st.container(horizontal=True):
        usual = fields["heuristics"].default.split(",")
        names = st.multiselect(
            "Heuristics", HEURISTICS, usual, heuristics.label, f"rivals-{shown.key}"
        )
        with st.container(horizontal=True, width=320):
            values = {
                n: widget(n, fields[n], fields[n].default, f"{n}-{shown.key}")
                for n in ("search", "seconds")
            }
    if not names:
        show.sentences("Choose the heuristics to race.")
        return
    asked = RaceSettings.checked(
        values | {"level": shown.attempt.number, "heuristics": ",".join(names)}
    )
    question = RACE.question(shown.run, asked)

    def doing() -> str:
        return (
            f"Racing: {len(so_far.racers) if (so_far := RACE.result_of(question)) else 0} of "
            f"{len(names)} done."
        )

    if found := answer_to(question, Race, doing, stoppable=True):
        show.panel(views.race(found.racers), small=True)
        _row([views.explored(shown.level, each) for each in found.racers if each.outcome], 4)
        show.downloads("race", question, RACE_DOWNLOADS, heading=False)
