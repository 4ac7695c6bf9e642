"""What a map shows, as shapes on a plane. The page and the report each draw them.

The globe is turned so that the map's middle lies at 0°, 0°. A route through it is then almost
straight, and neither a pole nor the antimeridian cuts the map.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats
from core.earth import DEGREE_M, Chart, ahead, traced
from explain.drawing import PLAIN

OUTLINES_CREDIT = "Coasts and borders: Natural Earth."
SIDE = 88  # degrees from the middle, beyond which nothing is drawn


@dataclass(frozen=True)
class Lines:
    """A third column is a height in metres, which only a tilted map shows."""

    colour: str
    width: float
    lines: list[Floats]
    name: str = ""
    opacity: float = 1.0


@dataclass(frozen=True)
class Patches:
    """Each polygon is a list of rings."""

    colour: str
    opacity: float
    polygons: list[list[Floats]]
    name: str


@dataclass(frozen=True)
class Mark:
    """A click on a mark that has a `reason` chooses that reason."""

    x: float
    y: float
    label: str
    tip: str
    colour: str
    radius: float
    reason: str = ""


@dataclass
class Scene:
    """`view` has the lower left and upper right corners. Patches lie under lines, marks on top."""

    middle: Floats
    view: Floats
    patches: list[Patches] = field(default_factory=list)
    lines: list[Lines] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    pitch: float = 0.0

    def plane(self, place: ArrayLike) -> Floats:
        chart = Chart.through(self.middle, ahead(self.middle, 90, 90 * DEGREE_M)[0])
        return np.asarray((chart.flat(place) / DEGREE_M).round(3))

    def trace(
        self, route: ArrayLike, colour: str, width: float, name: str = "", seen: bool = True
    ) -> None:
        """Draw great circles through places. The view grows to hold what must be `seen`."""
        line = self.plane(traced(np.asarray(route, float), 50_000))
        self.lines.append(Lines(colour, width, [line], name))
        if seen:
            self.hold(line)

    def hold(self, points: Floats) -> None:
        corners = np.vstack([self.view, points])
        self.view = np.array([corners.min(axis=0), corners.max(axis=0)])

    def mark(
        self,
        place: tuple[float, float],
        label: str,
        tip: str,
        colour: str,
        radius: float,
        reason: str = "",
    ) -> None:
        x, y = self.plane(place).tolist()
        self.marks.append(Mark(x, y, label, tip, colour, radius, reason))


def based(middle: Floats, reach: float) -> Scene:
    """Begin a scene with the coasts, borders and graticule within so many degrees."""
    drawn = Scene(middle, np.zeros((2, 2)))
    drawn.lines += [
        Lines("#DDE1E6", 0.6, _near(drawn, _graticule(), reach)),
        Lines(PLAIN, 0.9, _near(drawn, _outlines(), reach)),
    ]
    return drawn


def _near(drawn: Scene, lines: tuple[Floats, Floats], reach: float) -> list[Floats]:
    """Return the pieces of lines that lie in reach. The second array numbers each point's line."""
    points, line = drawn.plane(lines[0]), lines[1]
    kept = np.flatnonzero(np.abs(points).max(axis=1) < min(reach, SIDE))
    breaks = np.flatnonzero((np.diff(kept) > 1) | (np.diff(line[kept]) != 0)) + 1
    return [piece for piece in np.split(points[kept], breaks) if len(piece) > 1]


def _numbered(lines: Sequence[Floats]) -> tuple[Floats, Floats]:
    return np.vstack(lines), np.repeat(np.arange(len(lines), dtype=float), list(map(len, lines)))


@cache
def _outlines() -> tuple[Floats, Floats]:
    stored = json.loads((Path(__file__).parents[1] / "assets" / "outlines.json").read_bytes())
    return _numbered([np.array(line)[:, ::-1] for line in stored["lines"]])


@cache
def _graticule() -> tuple[Floats, Floats]:
    ends = [[(north, -180), (north, 180)] for north in range(-80, 81, 10)]
    ends += [[(-80, east), (80, east)] for east in range(-180, 180, 10)]
    return _numbered([dense(np.array(each, float), 2.0) for each in ends])


def dense(line: Floats, step: float = 0.5) -> Floats:
    """Add points along edges that are straight in latitude and longitude."""
    counts = np.ceil(np.abs(np.diff(line, axis=0)).max(axis=1) / step).clip(min=1).astype(int)
    parts = [
        np.linspace(a, b, n, endpoint=False)
        for a, b, n in zip(line, line[1:], counts, strict=False)
    ]
    return np.vstack([*parts, line[-1:]])
