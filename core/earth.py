"""Places, great circles and regions. Angles are degrees, and courses are true."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Bools, Floats, Ints
from core.errors import InputError, quoted

if TYPE_CHECKING:
    import pyproj

RADIUS_M = 6_371_008.8
DEGREE_M = RADIUS_M * np.pi / 180


@dataclass(frozen=True)
class Point:
    name: str
    latitude: float
    longitude: float

    @property
    def place(self) -> tuple[float, float]:
        return self.latitude, self.longitude


@cache
def _sphere() -> "pyproj.Geod":
    import pyproj

    return pyproj.Geod(a=RADIUS_M, f=0)


def places(points: Sequence[Point]) -> Floats:
    """Return latitude and longitude along the last axis, as the functions here take them."""
    return np.array([point.place for point in points], float).reshape(-1, 2)


def course_and_distance(start: ArrayLike, end: ArrayLike) -> tuple[Floats, Floats]:
    """Return the course on leaving, and the metres."""
    a, b = np.broadcast_arrays(np.asarray(start, float), np.asarray(end, float))
    course, _, metres = _sphere().inv(a[..., 1], a[..., 0], b[..., 1], b[..., 0])
    return np.asarray(course) % 360, np.asarray(metres)


def distance_m(start: ArrayLike, end: ArrayLike) -> Floats:
    return course_and_distance(start, end)[1]


def ahead(start: ArrayLike, course: ArrayLike, metres: ArrayLike) -> tuple[Floats, Floats]:
    """Return the place that a great circle reaches, and its course there."""
    start = np.asarray(start, float)
    east, north, course, metres = np.broadcast_arrays(start[..., 1], start[..., 0], course, metres)
    longitude, latitude, back = _sphere().fwd(east, north, course, metres)
    return np.stack([latitude, longitude], axis=-1), (np.asarray(back) + 180) % 360


def pieces(metres: Floats, spacing_m: float) -> tuple[Ints, Floats, Floats]:
    """Cut legs into equal pieces. Return each one's leg, and the shares at its two ends."""
    counts = np.ceil(metres / spacing_m).clip(min=1).astype(int)
    leg = np.repeat(np.arange(len(counts)), counts)
    number = np.arange(len(leg)) - (np.cumsum(counts) - counts)[leg]
    return leg, number / counts[leg], (number + 1) / counts[leg]


def along(route: Floats, shares: Floats) -> Floats:
    """Return the places at these shares of a route's length."""
    course, metres = course_and_distance(route[:-1], route[1:])
    starts = np.concatenate([[0], np.cumsum(metres)])
    leg = (np.searchsorted(starts, shares * starts[-1], "right") - 1).clip(0, len(metres) - 1)
    return ahead(route[leg], course[leg], shares * starts[-1] - starts[leg])[0]


def traced(route: Floats, spacing_m: float) -> Floats:
    """Return a route's own places and enough between them to draw its great circles as lines."""
    course, metres = course_and_distance(route[:-1], route[1:])
    leg, share, _ = pieces(metres, spacing_m)
    line = np.vstack([ahead(route[leg], course[leg], share * metres[leg])[0], route[-1:]])
    line[:, 1] = np.unwrap(line[:, 1], period=360)
    return line


def near_longitude(longitude: ArrayLike, middle: ArrayLike) -> Floats:
    """Write longitudes within 180 degrees of another, so that the antimeridian is no seam."""
    return np.asarray((np.subtract(longitude, middle) + 180) % 360 + middle - 180)


def unit_vectors(place: Floats) -> Floats:
    latitude, longitude = np.radians(place[..., 0]), np.radians(place[..., 1])
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], -1)


@dataclass(frozen=True)
class Chart:
    """The globe, turned so that a chosen great circle is its equator. No seam lies near that.

    A point on it has the metres along that circle, and then the metres to the left of it.
    """

    axes: Floats

    @classmethod
    def through(cls, zero: ArrayLike, towards: ArrayLike) -> "Chart":
        first, other = unit_vectors(np.array([zero, towards], float))
        pole = np.cross(first, other)
        axes = np.array([first, np.cross(pole, first), pole])
        return cls(axes / np.linalg.norm(axes, axis=1, keepdims=True))

    def flat(self, place: ArrayLike) -> Floats:
        turned = places_of(unit_vectors(np.asarray(place, float)) @ self.axes.T)
        return turned[..., ::-1] * DEGREE_M

    def place(self, flat: Floats) -> Floats:
        return places_of(unit_vectors(flat[..., ::-1] / DEGREE_M) @ self.axes)


def places_of(vectors: Floats) -> Floats:
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.asarray(np.degrees(np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], -1)))


@dataclass(frozen=True)
class Region:
    """A box of latitudes and longitudes. Across the antimeridian, one side is past 180."""

    south: float
    north: float
    west: float
    east: float

    @classmethod
    def around(cls, route: Floats, margin_m: float) -> "Region":
        line, margin = traced(route, 100_000), margin_m / DEGREE_M
        wide = margin / np.cos(np.radians(np.abs(line[:, 0]) + margin / 2).clip(max=1.56))
        west, east = float((line[:, 1] - wide).min()), float((line[:, 1] + wide).max())
        if east - west > 360:
            west, east = float(line[:, 1].mean() - 180), float(line[:, 1].mean() + 180)
        south, north = float(line[:, 0].min() - margin), float(line[:, 0].max() + margin)
        return cls(max(-90.0, south), min(90.0, north), west, east)

    @property
    def middle(self) -> float:
        return (self.west + self.east) / 2

    def holds(self, place: Floats) -> Bools:
        latitude, longitude = place[..., 0], near_longitude(place[..., 1], self.middle)
        between = (self.west <= longitude) & (longitude <= self.east)
        return np.asarray(between & (self.south <= latitude) & (latitude <= self.north))

    def axes(self, step: float) -> tuple[Floats, Floats]:
        """Return even latitudes and longitudes that span the region, at most a step apart."""
        south_north, west_east = (
            np.linspace(low, high, int(np.ceil((high - low) / step)) + 1)
            for low, high in ((self.south, self.north), (self.west, self.east))
        )
        return south_north, west_east


def mesh(latitudes: Floats, longitudes: Floats) -> Floats:
    return np.stack(np.meshgrid(latitudes, longitudes, indexing="ij"), axis=-1)


def read_place(text: str) -> tuple[float, float]:
    """Read 46.3,8.1 or 46.3N 8.1E."""
    number = r"([+-]?\d{1,4}(?:\.\d*)?)°?"
    found = re.fullmatch(
        rf"{number}\s*([NS]?)\s*[,;\s]\s*{number}\s*([EW]?)", text.strip().upper().replace("−", "-")
    )
    if not found or any(found[k + 1] and found[k][0] in "+-" for k in (1, 3)):
        raise InputError(
            f"{quoted(text)} is not a position. Write latitude and longitude in degrees, with "
            "decimal points, as 46.3,8.1."
        )
    latitude, longitude = (
        float(found[k]) * (-1 if found[k + 1] in ("S", "W") else 1) for k in (1, 3)
    )
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise InputError(
            f"The position {quoted(text)} is off the earth. The latitude comes first, from -90 to "
            "90, and the longitude is from -180 to 180."
        )
    return latitude, longitude


def written(place: ArrayLike) -> str:
    latitude, longitude = np.asarray(place).tolist()
    longitude = float(near_longitude(longitude, 0))
    return f"{abs(latitude):.1f}°{'NS'[latitude < 0]} {abs(longitude):.1f}°{'EW'[longitude < 0]}"
