"""A way to save a run."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from explain.panels import Panel, as_report
from runs.cards import card_of
from runs.store import Run


@dataclass(frozen=True)
class Download:
    label: str
    mime: str
    make: Callable[[Run], bytes]


def usual_downloads(
    label: str,
    table: Callable[[Run], bytes],
    data: Callable[[Run], Mapping[str, Any]],
    panels: Callable[[Run], Iterable[Panel]],
) -> dict[str, Download]:
    """Offer a table under this label, the data, and an offline report."""
    return {
        ".csv": Download(f"{label} (CSV)", "text/csv", table),
        ".json": Download(
            "Data (JSON)", "application/json", lambda r: json.dumps(data(r)).encode()
        ),
        ".html": Download(
            "Report (HTML)",
            "text/html",
            lambda run: as_report(run.request.title, _carded(run, panels(run))),
        ),
    }


def _carded(run: Run, panels: Iterable[Panel]) -> list[Panel]:
    return [*([card.panel()] if (card := card_of(run)) else []), *panels]
