"""The time axis of a chart: dates where the project has them, or else numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.arrays import Floats
from core.scheduling.calendars import Ints, Timeline
from core.scheduling.project import Project


def places(
    project: Project, ticks: Sequence[float] | Ints | Floats, finish: bool = False
) -> list[Any]:
    if (line := project.timeline) is None:
        return [project.time.number(tick) for tick in np.asarray(ticks).tolist()]
    return _dates(line, line.minutes(np.rint(ticks).astype(np.int64), finish))


def _dates(line: Timeline, minutes: Ints) -> list[Any]:
    moments = np.datetime64(line.start, "m") + minutes.astype("m8[m]")
    return list(np.datetime_as_string(moments).tolist())


def histogram(project: Project, finishes: Sequence[float], bins: int) -> tuple[Ints, list[Any]]:
    """Return the counts, and edges that are evenly spaced on the axis."""
    if (line := project.timeline) is None:
        counts, edges = np.histogram(finishes, bins)
        return counts, places(project, edges)
    counts, edges = np.histogram(line.minutes(np.rint(finishes).astype(np.int64), True), bins)
    return counts, _dates(line, edges.round().astype(np.int64))


def bars(
    project: Project, starts: Ints | Floats, finishes: Ints | Floats, span: int
) -> dict[str, Any]:
    """Lay bars along the axis. A milestone gets some width, so that it can be clicked."""
    if (line := project.timeline) is None:
        lengths, least = (
            (finishes - starts) / project.time.steps_per_unit,
            project.time.number(span) / 300,
        )
    else:  # in milliseconds
        lengths, least = (
            60_000.0 * (line.minutes(finishes, True) - line.minutes(starts)),
            200.0 * int(line.minutes(span)),
        )
    widths = np.where(finishes > starts, lengths, least or 0.01).tolist()
    return {"type": "bar", "orientation": "h", "base": places(project, starts), "x": widths}


def length_unit(project: Project) -> tuple[int, str]:
    """Return the ticks in the unit for lengths of time, and its name."""
    time = project.time
    if not project.start:
        return time.steps_per_unit, time.unit
    return (60, "hour") if time.shifts else (time.day, "day")


def time_axis(project: Project, end: int, start: int = 0) -> dict[str, Any]:
    axis = {
        "range": places(project, [start, end + (end - start) // 100 or 1]),
        "showgrid": True,
        "automargin": True,
    }
    if project.start:
        return axis | {"type": "date"}
    return axis | {"title": {"text": f"{project.time.unit.capitalize()}s from the start"}}
