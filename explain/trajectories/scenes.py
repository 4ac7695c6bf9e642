"""Maps of routes, predictions and learned rewards."""

from typing import Any

import contourpy
import numpy as np

from core.earth import DEGREE_M, distance_m, places_of, unit_vectors
from core.trajectories.track import at_times
from explain.drawing import ATTENTION, BEST, PLAIN, SELECTED, STORM, STRONG
from explain.scene import Lines, Patches, Scene, based
from explain.trajectories.records import Forecast, Learned, Line, Study

ROUTES = "#56B4E9", "#E69F00", "#882255", "#0072B2", "#CC79A7", "#999933", "#332288", "#44AA99"
PREDICTED, FLOWN, TRUTH, UNUSUAL = BEST, STRONG, "#8A4FFF", STORM
_HEIGHT, _PITCH = 0.1, 50  # the highest flight is drawn at this share of the route's length


class _Map:
    def __init__(self, study: Study, tilted: bool) -> None:
        ends = np.array(study.routes[0].middle)[[0, -1], :2]
        length_m = float(distance_m(*ends))
        self.scene = based(places_of(unit_vectors(ends).sum(axis=0)), 2 * length_m / DEGREE_M + 3)
        self.scene.pitch = _PITCH * tilted
        highest_m = max(point[2] for route in study.routes for point in route.middle)
        self.post_s = study.routes[0].seconds / 20
        self.lift = tilted * _HEIGHT * length_m / max(3000, highest_m)
        for name, (north, east) in zip((study.origin, study.destination), ends, strict=True):
            self.scene.mark((north, east), name, name, STRONG, 4)

    def draw(
        self, lines: list[Line], colour: str, width: float, name: str = "", opacity: float = 1
    ) -> None:
        drawn = []
        for each in filter(None, lines):
            points = np.array(each)
            height = self.lift * points[:, 2] if points.shape[1] > 2 else np.zeros(len(points))
            drawn.append(np.c_[self.scene.plane(points[:, :2]), height.round()])
            self.scene.hold(drawn[-1][:, :2])
        if drawn:
            self.scene.lines.append(Lines(colour, width, drawn, name, opacity))

    def stand(self, line: Line, colour: str) -> None:
        """Show where a line in the air lies, by its shadow and some posts."""
        if self.lift and line:
            points = np.array(line)
            times = np.arange(points[-1, 3], points[0, 3], -self.post_s)
            posts = [[[n, e, 0], [n, e, up]] for n, e, up, _ in at_times(points, times).tolist()]
            self.draw([[point[:2] for point in line], *posts], colour, 1, opacity=0.35)


def routes(study: Study, tilted: bool = False) -> Scene:
    drawn = _Map(study, tilted)
    for route, colour in zip(study.routes, ROUTES, strict=False):
        drawn.draw(route.tracks, colour, 1, opacity=0.18)
    for number, (route, colour) in enumerate(zip(study.routes, ROUTES, strict=False), 1):
        drawn.stand(route.middle, colour)
        drawn.draw([route.middle], colour, 5, f"Route {number}")
    return drawn.scene


def prediction(study: Study, found: Forecast, tilted: bool = False) -> Scene:
    drawn = _Map(study, tilted)
    for number, (route, colour) in enumerate(zip(study.routes, ROUTES, strict=False), 1):
        drawn.draw([route.middle], colour, 1.5, f"Route {number}", 0.8)
    if found.why:
        drawn.draw(found.why.futures, PREDICTED, 1.2, opacity=0.22)
    drawn.stand(found.flown, FLOWN)
    drawn.stand(found.points, PREDICTED)
    drawn.draw([found.flown], FLOWN, 4, "Flown")
    drawn.draw([found.points], PREDICTED, 4, "Predicted")
    drawn.draw([found.truth], TRUTH, 2, "Truth")
    if found.why:
        drawn.draw([each.line for each in found.why.departures], UNUSUAL, 8, "Unusual", 0.7)
    if found.flown:
        north, east = found.flown[-1][:2]
        drawn.scene.mark((north, east), "", f"{found.flight} is here", SELECTED, 6)
    return drawn.scene


def reward(study: Study, policy: Learned) -> Scene:
    """Shade the places near its flights that earn most: the best half, quarter and tenth."""
    drawn, grid = _Map(study, tilted=False), np.array(policy.reward).reshape(*policy.grid, 3)
    plane = drawn.scene.plane(grid[..., :2])
    x, y = plane[..., 0], plane[..., 1]
    contours = contourpy.contour_generator(x, y, grid[..., 2], fill_type="OuterOffset")
    rated = grid[grid[..., 2] > grid[..., 2].min(), 2]
    levels = [*(np.quantile(rated, [0.5, 0.75, 0.9]) if len(rated) else [np.inf] * 3), np.inf]
    for k, (name, colour) in enumerate(REWARDS.items()):
        if levels[k] < levels[k + 1]:
            filled: Any = contours.filled(levels[k], levels[k + 1])
            rings = [np.split(p.round(3), o[1:-1]) for p, o in zip(*filled, strict=True)]
            drawn.scene.patches.append(Patches(colour, 0.75, rings, name))
    drawn.scene.hold(plane.reshape(-1, 2))
    drawn.draw([route.middle for route in study.routes], PLAIN, 1.5)
    drawn.draw([policy.middle], TRUTH, 2, "The mean of its flights")
    return drawn.scene


REWARDS = dict(zip(("Best half", "Best quarter", "Best tenth"), ATTENTION, strict=True))
