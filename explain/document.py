"""A report as one HTML file that needs no network. All text that goes in is escaped."""

from collections.abc import Mapping, Sequence
from html import escape

import plotly.graph_objects as go
import plotly.io
from plotly.offline import get_plotlyjs

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .2rem .6rem; border-bottom: 1px solid #ddd }
"""


class Document:
    def __init__(self, title: str) -> None:
        self._title, self._parts = escape(title), [f"<h1>{escape(title)}</h1>"]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, *paragraphs: str) -> None:
        self._parts += [f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs]

    def table(self, columns: Mapping[str, Sequence[object]]) -> None:
        rows = [_row("th", list(columns))]
        rows += [_row("td", row) for row in zip(*columns.values(), strict=True)]
        self._parts.append(f"<table>{''.join(rows)}</table>")

    def figure(self, figure: go.Figure) -> None:
        drawn = figure.to_dict()
        drawn["layout"]["template"] = plotly.io.templates["plotly_white"].to_plotly_json()
        self._parts.append(
            plotly.io.to_html(
                drawn, {"displaylogo": False}, include_plotlyjs=False, full_html=False
            )
        )

    def html(self) -> bytes:
        head = f'<meta charset="utf-8"><title>{self._title}</title><style>{_STYLE}</style>'
        body = "\n".join([f"<script>{get_plotlyjs()}</script>", *self._parts])
        return (
            f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>'.encode()
        )


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
