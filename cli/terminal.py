"""Everything that commands print. A user's text is never markup, and never a control code."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from explain.panels import Panel

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, from `whyplan runs list`.")]


def plain(text: object) -> Text:
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text)))


def say(*lines: str, stderr: bool = False) -> None:
    for line in lines:
        Console(stderr=stderr).print(plain(line), soft_wrap=True)


def show_table(columns: Mapping[str, Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in columns:
        table.add_column(plain(heading), overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(plain, row))
    console = Console()
    (console if console.is_terminal else Console(width=1000)).print(table)


def show_panels(panels: Iterable[Panel]) -> None:
    for panel in panels:
        say(f"{panel.title}:", *panel.lines)
        if panel.table:
            show_table(panel.table)
        say(*[panel.about] * bool(panel.about), "")


def show_json(data: Mapping[str, Any]) -> None:
    print(json.dumps(data))
