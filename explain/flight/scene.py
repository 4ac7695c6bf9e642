"""A flight on the map: its routes, winds, storms, airways and closed areas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.earth import DEGREE_M, ahead, along
from core.flight.areas import ClosedArea
from core.flight.flight import Flight
from core.flight.plan import Plan
from explain.drawing import STORM, STRONG
from explain.flight.briefing import Frame, Sky
from explain.scene import SIDE, Lines, Patches, Scene, based, dense

STORM_OPACITY = 0.2  # of each band, so that they add up
WIND = "#4A90B8"


@dataclass(frozen=True)
class Route:
    name: str
    plan: Plan
    colour: str
    width: float = 2.0


def scene(
    flight: Flight, sky: Sky, frame: Frame, closed: Sequence[ClosedArea], routes: Sequence[Route]
) -> Scene:
    """The last route lies on top, and has its points marked."""
    middle = along(flight.route, np.array([0.5]))[0]
    drawn = based(middle, 0.9 * flight.distance_m / DEGREE_M + 6)
    drawn.lines += [
        Lines("#C9C3A5", 0.6, list(drawn.plane(np.reshape(sky.airways, (-1, 2, 2))))),
        Lines(STRONG, 1.0, [drawn.plane(line) for line in sky.edge], "Edge of the weather data"),
        Lines(WIND, 1.0, _arrows(drawn, flight, frame)),
    ]
    for band in frame.storms:
        polygons = [[drawn.plane(ring) for ring in polygon] for polygon in band.polygons]
        drawn.patches.append(
            Patches(STORM, STORM_OPACITY, polygons, f"Storm chance over {band.chance:.0%}")
        )
    add_closed(drawn, closed)
    for route in routes:
        drawn.trace(route.plan.route, route.colour, route.width, route.name)
    for point in routes[-1].plan.points:
        stop = point.place in [each.place for each in flight.stops]
        colour = STRONG if stop else routes[-1].colour
        drawn.mark(point.place, point.name * stop, point.name, colour, 5 if stop else 3.5)
    drawn.lines = [each for each in drawn.lines if each.lines]
    return drawn


def add_closed(drawn: Scene, closed: Sequence[ClosedArea]) -> None:
    for area in closed:
        rings = [drawn.plane(dense(np.array(ring)[:, ::-1])) for ring in area.rings]
        levels = f", FL{area.lower_level:.0f} to FL{area.upper_level:.0f}" * (
            not area.at_all_levels
        )
        if np.abs(rings[0]).max() < SIDE:
            drawn.patches.append(Patches(STRONG, 0.35, [rings], f"Closed: {area.name}{levels}"))


def _arrows(drawn: Scene, flight: Flight, frame: Frame) -> list[Floats]:
    """An arrow of 100 kt is about as long as the arrows are apart."""
    if not frame.winds:
        return []
    winds = np.array(frame.winds)
    place, course = winds[:, :2], np.degrees(np.arctan2(winds[:, 2], winds[:, 3]))
    metres = np.hypot(winds[:, 2], winds[:, 3]) / 100 * (flight.reach_m + flight.distance_m / 5) / 7
    tail, (tip, onward) = ahead(place, course, -metres / 2)[0], ahead(place, course, metres / 2)
    barbs = [ahead(tip, onward + turn, metres * 0.3)[0] for turn in (150, 210)]
    return list(drawn.plane(np.stack([tail, tip, barbs[0], tip, barbs[1]], axis=1)))
