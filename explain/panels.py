"""An answer as panels, which a page, the terminal and a report each show in their own way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

from explain.document import Document

type Drawing = Callable[[], go.Figure]


@dataclass(frozen=True)
class Panel:
    """`about` says how to read it. The figure and its `caption` appear only where they can."""

    title: str
    lines: Sequence[str] = ()
    figure: Drawing | None = None
    table: Mapping[str, Sequence[object]] | None = None
    about: str = ""
    caption: str = ""


def as_report(title: str, panels: Iterable[Panel]) -> bytes:
    page = Document(title)
    add_panels(page, panels)
    return page.html()


def add_panels(page: Document, panels: Iterable[Panel]) -> None:
    for panel in panels:
        page.heading(panel.title)
        page.text(*panel.lines)
        if panel.figure:
            page.figure(panel.figure())
            page.text(*[panel.caption] * bool(panel.caption))
        if panel.table:
            page.table(panel.table)
        page.text(*[panel.about] * bool(panel.about))
