"""One step of a story."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import plotly.graph_objects as go

from explain import maps
from explain.card import Card
from explain.panels import Panel
from explain.scene import Scene


@dataclass(frozen=True)
class Step:
    """A question, what the run says to it, and a picture. Panels may stand `beside` that."""

    question: str
    said: str
    picture: Callable[[], go.Figure | Scene]
    caption: str = ""
    legend: Mapping[str, str] = field(default_factory=dict)
    beside: Sequence[Panel] = ()
    square: bool = False
    card: Card | None = None  # in place of the story's

    @property
    def sentence(self) -> str:
        return re.split(r"(?<=\.) (?=[A-Z])", self.said)[0]

    def panels(self) -> list[Panel]:
        def figure() -> go.Figure:
            return maps.plot(drawn) if isinstance(drawn := self.picture(), Scene) else drawn

        return [Panel(self.question, [self.sentence], figure, caption=self.caption), *self.beside]


def of_panel(question: str, panel: Panel, said: str = "") -> Step:
    assert panel.figure
    return Step(question, said or panel.lines[0], panel.figure, panel.caption or panel.about)
