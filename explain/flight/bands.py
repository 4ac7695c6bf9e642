"""From chances on a grid to the outlines that a map fills."""

from typing import Any

import numpy as np

from core.arrays import Bools, Floats
from core.earth import Region, course_and_distance, mesh
from core.flight.flight import Flight
from core.flight.weather import Storms
from explain.flight.briefing import Band, Frame, Line, Sky

CHANCES = 0.02, 0.1, 0.25, 0.5


def bands(chance: Floats, latitudes: Floats, longitudes: Floats) -> tuple[Band, ...]:
    contours, found = _contours(chance, latitudes, longitudes), []
    for least in CHANCES:
        polygons = (
            tuple(map(_line, np.split(points, offsets[1:-1])))
            for points, offsets in zip(*contours.filled(least, 2.0), strict=True)
        )
        found.append(Band(least, tuple(polygons)))
    return tuple(band for band in found if band.polygons)


def edge(covered: Bools, latitudes: Floats, longitudes: Floats) -> tuple[Line, ...]:
    return tuple(map(_line, _contours(covered.astype(float), latitudes, longitudes).lines(0.5)))


def shares_abeam(flight: Flight, place: Floats) -> Floats:
    """Return how much of the way is done when the flight passes each place."""
    since_m, until_m = (course_and_distance(end, place)[1] for end in flight.route[[0, -1]])
    whole_m = course_and_distance(*flight.route[[0, -1]])[1].clip(min=1)
    return np.asarray((0.5 + (since_m**2 - until_m**2) / (2 * whole_m**2)).clip(0, 1))


def grid(region: Region, nodes: int) -> tuple[Floats, Floats]:
    area = (region.north - region.south) * (region.east - region.west)
    return region.axes(float(np.sqrt(area / nodes)))


def forecast_sky(flight: Flight, cover: Storms) -> Sky:
    """Show a sample's forecast of storms before any scenario is drawn from it."""
    shares = shares_abeam(flight, mesh(cover.latitudes, cover.longitudes))
    frame = np.abs(shares * flight.distance_m / 220 - cover.seconds[:, None, None]).argmin(axis=0)
    chance = np.take_along_axis(cover.values[0], frame[None], axis=0)[0] / 100
    return Sky(350, (Frame(None, bands(chance, cover.latitudes, cover.longitudes), ()),))


def _contours(values: Floats, latitudes: Floats, longitudes: Floats) -> Any:
    from contourpy import contour_generator

    return contour_generator(
        longitudes, latitudes, values, fill_type="OuterOffset", line_type="Separate"
    )


def _line(points: Floats) -> Line:
    return tuple(map(tuple, points[:, ::-1].round(2).tolist()))
