"""An answer as panels, which a page, the terminal and a report each show in their own way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

lazy import plotly.graph_objects as go

lazy from explain.document import Document

type Drawing = Callable[[], go.Figure]


@dataclass(frozen=True)
class Panel:
    """`about` says how to read it. The figure is drawn only where it can be shown."""

    title: str
    lines: Sequence[str] = ()
    figure: Drawing | None = None
    table: Mapping[str, Sequence[object]] | None = None
    about: str = ""


def as_report(title: str, panels: Iterable[Panel]) -> bytes:
    page = Document(title)
    for panel in panels:
        page.heading(panel.title)
        page.text(*panel.lines)
        if panel.figure:
            page.figure(panel.figure())
        if panel.table:
            page.table(panel.table)
        page.text(*[panel.about] * bool(panel.about))
    return page.html()
