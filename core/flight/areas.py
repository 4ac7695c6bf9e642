"""Closed airspace, read from GeoJSON."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from core.arrays import Bools, Floats
from core.atmosphere import LEVEL_M
from core.earth import ahead, course_and_distance, near_longitude, pieces
from core.errors import InputError, located, quoted
from core.text import as_text

MAX_AREAS = 2000
CLEARANCE_DEGREES = 0.04  # that searches keep: filing a point may move it by a mile
_UNLIMITED = 999.0
Ring = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class ClosedArea:
    """Rings of longitude and latitude, the outer one first. Both levels are closed too."""

    name: str
    rings: tuple[Ring, ...]
    lower_level: float = 0.0
    upper_level: float = _UNLIMITED

    @property
    def at_all_levels(self) -> bool:
        return self.lower_level == 0 and self.upper_level >= 540

    def spans(self, lowest_m: Any, highest_m: Any) -> Any:
        """Say whether flying between these altitudes meets the closed levels."""
        low_m, high_m = self.lower_level * LEVEL_M, self.upper_level * LEVEL_M
        return (lowest_m <= high_m + 1) & (highest_m >= low_m - 1 if low_m else True)


@lru_cache(maxsize=3 * MAX_AREAS)
def outline(area: ClosedArea, margin_degrees: float = 0.0) -> Any:
    """Return the shape, repeated round the globe so that it meets any way of writing longitudes."""
    shape = shapely.make_valid(shapely.Polygon(area.rings[0], area.rings[1:]))
    shape = shape.buffer(margin_degrees, quad_segs=2) if margin_degrees else shape
    laps = [shapely.transform(shape, lambda xy, k=k: np.add(xy, [360 * k, 0])) for k in (-1, 0, 1)]
    whole = shapely.union_all(laps)
    shapely.prepare(whole)
    return whole


def crossings(areas: Sequence[ClosedArea], start: Floats, end: Floats) -> Bools:
    """Say by area and leg which great circles come within the clearance."""
    crossed = np.zeros((len(areas), len(start)), bool)
    if areas:
        course, metres = course_and_distance(start, end)
        leg, *shares = pieces(metres, 50_000)
        first, last = (ahead(start[leg], course[leg], share * metres[leg])[0] for share in shares)
        last[:, 1] = near_longitude(last[:, 1], first[:, 1])
        lines = shapely.STRtree(shapely.linestrings(np.stack([first, last], axis=1)[..., ::-1]))
        for row, area in zip(crossed, areas, strict=True):
            laps = shapely.get_parts(outline(area, CLEARANCE_DEGREES))
            row[leg[lines.query(laps, "intersects")[1]]] = True
    return crossed


def circle(name: str, place: tuple[float, float], radius_m: float) -> ClosedArea:
    ring = ahead(place, np.arange(0, 360, 15), radius_m)[0][:, ::-1].round(4)
    ring[:, 0] = near_longitude(ring[:, 0], place[1])
    return ClosedArea(name, (tuple(map(tuple, ring.tolist())),))


def read_areas(name: str, content: bytes) -> tuple[ClosedArea, ...]:
    with located(name):
        try:
            features = list(_features(json.loads(as_text(content))))
        except json.JSONDecodeError as error:
            raise InputError(f"Line {error.lineno} is not JSON. Save it as GeoJSON.") from None
        except (AttributeError, KeyError, TypeError, RecursionError):
            raise InputError("This is not GeoJSON. Save the areas as GeoJSON polygons.") from None
        areas: list[ClosedArea] = []
        for number, (geometry, properties) in enumerate(features, 1):
            title = " ".join(str(properties.get("name") or f"number {number}").split())
            with located(f"Feature {number}, {quoted(title)}"):
                levels = (
                    _level(properties, "lower_fl", 0),
                    _level(properties, "upper_fl", _UNLIMITED),
                )
                if levels[0] > levels[1]:
                    raise InputError("Its lower_fl is above its upper_fl. Swap them.")
                areas += [ClosedArea(title, rings, *levels) for rings in _polygons(geometry)]
            if len(areas) > MAX_AREAS:
                raise InputError(f"It has over {MAX_AREAS:,} areas. Keep those near the route.")
        if not areas:
            raise InputError("It holds no polygon. Draw each closed area as one.")
    return tuple(areas)


def _features(node: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    if node["type"] == "FeatureCollection":
        for feature in node["features"]:
            yield from _features(feature)
    else:
        properties = {key.lower(): value for key, value in (node.get("properties") or {}).items()}
        geometry = (node["geometry"] or {}) if node["type"] == "Feature" else node
        for part in geometry.get("geometries", [geometry]):
            yield part, properties


def _level(properties: dict[str, Any], key: str, default: float) -> float:
    text = str(properties.get(key)).strip().upper().removeprefix("FL")
    if text in ("NONE", "", "GND", "SFC", "UNL"):
        return default
    try:
        level = float(text)
    except ValueError:
        level = math.nan
    if not 0 <= level <= _UNLIMITED:
        raise InputError(f"Its {key} is {quoted(text)}. Write a flight level, such as 245.")
    return level


def _polygons(geometry: Any) -> list[tuple[Ring, ...]]:
    try:
        if geometry.get("type") not in ("Polygon", "MultiPolygon"):
            raise InputError("It is not a polygon, so it closes nothing. Draw it as one.")
        polygons = geometry["coordinates"]
        polygons = [polygons] if geometry["type"] == "Polygon" else polygons
        return [
            tuple(_ring(r, rings[0][0][0]) for r in (rings[0], *rings[1:])) for rings in polygons
        ]
    except (AttributeError, KeyError, TypeError, ValueError, IndexError):
        raise InputError("Its coordinates are damaged. Save it again as GeoJSON.") from None


def _ring(corners: Any, first_longitude: float) -> Ring:
    ring = np.array([corner[:2] for corner in corners], float)
    if len(np.unique(ring, axis=0)) < 3 or not np.all(np.abs(ring) <= [360, 90]):
        raise InputError(
            "Its corners are not three or more pairs of longitude and latitude, in that order. "
            "Save it in WGS 84 degrees."
        )
    jumps = np.abs(np.diff(ring[:, 0]))
    if np.any((jumps > 180) & (jumps < 360)):  # it crosses the antimeridian
        ring[:, 0] = near_longitude(ring[:, 0], float(first_longitude))
    return tuple(map(tuple, ring.tolist()))
