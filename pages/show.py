"""The ways in which a user's text reaches a page. None of them reads it as Markdown or HTML."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from explain.card import Card
from explain.document import TABLE_STYLE, html_table
from explain.panels import Panel
from runs.download import Download
from runs.store import Run
from runs.templates import TEMPLATES

CHART = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]]}
_NO_MARKDOWN = re.compile(
    r"(?!.*(www\.|--))([^\W_]|[ ,.'’°()?%+-]|@[\d-]+(?=,|$)|\B_(?=[^\W_]))+", re.IGNORECASE
)
STYLE = f"""<style>
.stHeading h2 {{ padding: 0 0 1rem }}
.stMainBlockContainer {{ padding: 4.5rem 2rem 3rem }}
.scrolls {{ max-height: 26rem; overflow: auto; scrollbar-color: #888 transparent }}
dl.card {{ display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem; margin: 0;
  padding: .6rem 1rem; border: 1px solid #8884; border-radius: .5rem }}
.card dt, .card dd {{ margin: 0; font-size: .9rem; overflow-wrap: anywhere }}
.card dt {{ font-weight: 600 }}
{TABLE_STYLE}</style>"""


def title(text: str) -> None:
    """Markdown shows at once, where HTML waits for the page's charts. So plain titles use it."""
    if _NO_MARKDOWN.fullmatch(text):
        st.header(text, anchor=False)
    else:
        _element("h2", text, "margin: 0; padding: 0; font-size: 1.6rem; font-weight: 600")


def answer(text: str) -> None:
    _element("p", text, "margin: 0; font-size: 1.25rem; font-weight: 600", 'role="status"')


def sentences(*texts: str) -> None:
    for text in texts:
        _element("p", text, "margin: 0")


def aside(*texts: str) -> None:
    if texts:
        _element("p", " ".join(texts), "margin: 0; font-size: .875rem; opacity: .7")


def problem(text: str) -> None:
    style = "margin: 0; padding: 1rem; border-radius: .5rem; background: rgba(255, 43, 43, .12)"
    _element("p", text, style, 'role="alert"')


def card(shown: Card | None) -> None:
    if shown:
        rows = (f"<dt>{name}</dt><dd>{escape(text)}</dd>" for name, text in shown.lines().items())
        st.html(f'<dl class="card">{"".join(rows)}</dl>')


def templates(domain: str) -> None:
    """Offer a file in each layout that the domain's page takes."""
    if st.toggle("Templates", key="templates", help="Small files to fill in with your own data."):
        for name, content in TEMPLATES[domain]().items():
            st.download_button(
                name, content, name, on_click="ignore", type="tertiary", icon=":material/download:"
            )


def table(columns: Mapping[str, Sequence[object]]) -> None:
    """Show a table of words. Its cells wrap, so nothing is cut off."""
    st.html(f'<div class="scrolls" tabindex="0">{html_table(columns)}</div>')


def grid(columns: Mapping[str, Sequence[object]], **options: Any) -> Any:
    """Show a table that can be sorted, searched and ticked."""
    count = len(next(iter(columns.values())))
    height = 35 * (min(count, 10) + 1) + 3
    return st.dataframe(dict(columns), hide_index=True, height=height, **options)


def panel(
    shown: Panel,
    lines: bool = True,
    beside: bool = False,
    small: bool = False,
    headline: bool = False,
) -> None:
    """`beside` puts the table next to the figure. `headline` lets the first line be the title."""
    if headline:
        answer(shown.lines[0])
    else:
        style = f"margin: 0; font-weight: 600; font-size: {1 if small else 1.35}rem"
        _element("p" if small else "h3", shown.title, style)
    sentences(*shown.lines[headline:] if lines else ())
    left, right = st.columns([4, 5], gap="medium") if beside else (st.container(), st.container())
    if shown.figure:
        left.plotly_chart(shown.figure(), config=CHART, key=f"panel-{file_name(shown.title)}")
    if shown.table:
        with right:
            table(shown.table)
    aside(*[shown.about] * bool(shown.about))


def clickable(figure: go.Figure, key: str, pick: Callable[[int], None]) -> None:
    """Draw a chart whose bars or points carry a number, and hand on the one that is clicked."""

    def picked() -> None:
        for point in st.session_state[key].selection.points:
            if "customdata" in point:
                pick(int(point["customdata"]))

    st.plotly_chart(figure, config=CHART, on_select=picked, selection_mode="points", key=key)


def legend(colours: Mapping[str, str], sign: str = "━━") -> None:
    entries = (
        f'<span style="white-space: nowrap"><b style="color: {colour}">{sign}</b> '
        f"{escape(name)}</span>"
        for name, colour in colours.items()
    )
    st.html(f'<p style="margin: 0; font-size: .875rem">{" &ensp; ".join(entries)}</p>')


def downloads(name: str, run: Run, kinds: Mapping[str, Download], heading: bool = True) -> None:
    if heading:
        st.subheader("Download", anchor=False)
    with st.container(horizontal=True):
        for suffix, each in kinds.items():
            saved = file_name(name) + suffix
            st.download_button(
                each.label, partial(each.make, run), saved, each.mime, on_click="ignore", key=saved
            )


def file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text)[:80].strip("-") or "plan"


def _element(tag: str, text: str, style: str, attributes: str = "") -> None:
    st.html(f'<{tag} {attributes} style="{style}; overflow-wrap: anywhere">{escape(text)}</{tag}>')
