"""A report as one HTML file that needs no network. All text that goes in is escaped."""

from collections.abc import Mapping, Sequence
from html import escape

import plotly.graph_objects as go
import plotly.io
from plotly.offline import get_plotlyjs

TABLE_STYLE = """
table.plain { border-collapse: collapse; width: 100%; font-size: .875rem }
.plain th, .plain td {
  text-align: left; vertical-align: top; padding: .25rem .5rem; border-bottom: 1px solid #8884
}
"""
_STYLE = f"""
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 72rem; margin: auto; padding: 1rem }}
{TABLE_STYLE}"""


class Document:
    def __init__(self, title: str) -> None:
        self._title, self._parts = escape(title), [f"<h1>{escape(title)}</h1>"]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, *paragraphs: str) -> None:
        self._parts += [f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs]

    def table(self, columns: Mapping[str, Sequence[object]]) -> None:
        self._parts.append(html_table(columns))

    def figure(self, figure: go.Figure) -> None:
        drawn = figure.to_dict()
        drawn["layout"]["template"] = plotly.io.templates["plotly_white"].to_plotly_json()
        self._parts.append(
            plotly.io.to_html(
                drawn,
                {"displaylogo": False},
                auto_play=False,
                include_plotlyjs=False,
                full_html=False,
            )
        )

    def html(self) -> bytes:
        head = f'<meta charset="utf-8"><title>{self._title}</title><style>{_STYLE}</style>'
        body = "\n".join([f"<script>{get_plotlyjs()}</script>", *self._parts])
        return (
            f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>'.encode()
        )


def html_table(columns: Mapping[str, Sequence[object]]) -> str:
    rows = [_row("th", list(columns))]
    rows += [_row("td", row) for row in zip(*columns.values(), strict=True)]
    return f'<table class="plain">{"".join(rows)}</table>'


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
