"""Pictures of the storms, issued at fixed times, on a grid that is laid along the flight."""

import numpy as np
import torch

from core.arrays import Floats, Ints
from core.atmosphere import FOOT_M, LEVEL_M
from core.earth import RADIUS_M, Chart, places_of, unit_vectors
from core.flight.enroute.airspace import Airspace
from core.flight.enroute.records import Picture
from core.flight.ensemble import Scenarios
from core.flight.weather import Storms

_PIXELS, _FINEST_M, _MARGIN_M = 50_000, 6000, 120_000
_EVERY_S, _MOST_FRAMES = 900, 24  # of generated storms
_SWITCH_S = 240  # how unsure the time of passing is, when the truth jumps from frame to frame
_LATER = 1.3, 3600  # a flight is over by this many times its planned time, plus these seconds
_CHUNK = 300_000

Tops = np.typing.NDArray[np.uint8]


class Radar:
    """`times` are the frames'. Files have their own, and the truth is then the nearest frame.

    Generated storms move all the time. `kft` is the aircraft's altitude at each pixel.
    """

    def __init__(self, airspace: Airspace, storms: Storms | None) -> None:
        nodes = unit_vectors(airspace.place)
        far = nodes[-1] if nodes[0] @ nodes[-1] < 0.99997 else nodes[(nodes @ nodes[0]).argmin()]
        self._chart = Chart.through(*places_of(np.array([nodes[0] + far, far])))
        flat = self._chart.flat(airspace.place)
        self._corner = flat.min(0) - _MARGIN_M
        size_m = flat.max(0) + _MARGIN_M - self._corner
        self.pixel_m = max(_FINEST_M, float(np.sqrt(size_m.prod() / _PIXELS)))
        rows, columns = (np.ceil(size_m / self.pixel_m / 4).astype(int) * 4).tolist()
        self.shape = rows, columns
        self.place = self.place_of(np.indices(self.shape).reshape(2, -1).T.astype(float))
        ends_km = (
            np.arccos((unit_vectors(self.place) @ nodes[[0, -1]].T).clip(-1, 1)) * RADIUS_M / 1000
        )
        whole_km = airspace.trace.km[-1]
        since_km, until_km = ends_km.clip(max=whole_km / 2).T
        level = airspace.planned(
            "level", np.where(since_km < until_km, since_km, whole_km - until_km)
        )
        self.kft = (level * LEVEL_M / FOOT_M / 1000 - 0.01).clip(min=0.5).reshape(self.shape)
        self.pixel = self.pixels(airspace.step_place)[0].astype(np.int32)
        longest_s = airspace.trace.minutes[-1] * 60 * _LATER[0] + _LATER[1]
        every_s = _EVERY_S * np.ceil(longest_s / _EVERY_S / _MOST_FRAMES)
        self.times = np.arange(0, longest_s, every_s) if storms else np.zeros(1)
        self.moves = bool(storms and not storms.scenarios)
        if storms and storms.scenarios:
            self.times = storms.seconds.astype(float)
        self.every_s = float(np.diff(self.times).min(initial=1e9))
        self.sharpness = 1.0 if self.moves else max(1.0, self.every_s / _SWITCH_S)

    def issued(self, clock_s: float) -> int:
        """Return the last frame that has been issued, or else the first."""
        return max(0, int(np.searchsorted(self.times, clock_s, "right")) - 1)

    def in_frames(self, clock_s: Floats) -> Floats:
        return np.asarray((clock_s - self.times[0]) / self.every_s)

    def pictures(self, scenarios: Scenarios, frame: int) -> Tops:
        """Return the tops in thousands of feet, by scenario, row and column."""
        return self.tops(scenarios, self.place, frame).reshape(-1, *self.shape)

    def tops(self, scenarios: Scenarios, place: Floats, frame: int) -> Tops:
        """Return them by scenario and place."""
        parts = []
        for some in torch.tensor(place, dtype=torch.float32).split(_CHUNK // len(scenarios)):
            clock_s = torch.full((len(some), len(scenarios)), float(self.times[frame]))
            tops_m = scenarios.tops_m(some[:, 0], some[:, 1], clock_s)
            parts.append(tops_m.mul_(1 / (1000 * FOOT_M)).add_(0.01).to(torch.uint8))
        return np.ascontiguousarray(torch.cat(parts).numpy().T)

    def outlined(self, truth: Scenarios, frame: int) -> Picture:
        from contourpy import contour_generator

        stormy = np.pad(self.pictures(truth, frame)[0] >= self.kft, 1).astype(float)
        shapes = contour_generator(z=stormy, fill_type="OuterOffset").filled(0.5, 2)
        polygons = []
        for points, offsets in zip(*shapes, strict=True):
            place = self.place_of(np.asarray(points)[:, ::-1] - 1).round(2)
            rings = np.split(place, np.asarray(offsets)[1:-1])
            polygons.append(
                tuple(tuple(map(tuple, ring[:: 1 + (len(ring) > 16)].tolist())) for ring in rings)
            )
        return Picture(float(self.times[frame] / 60), tuple(polygons))

    def pixels(self, place: Floats) -> tuple[Ints, np.typing.NDArray[np.bool_]]:
        """Return the nearest pixels, and whether the places are on the grid."""
        at = np.floor((self._chart.flat(place) - self._corner) / self.pixel_m).astype(int)
        held = at.clip(0, np.array(self.shape) - 1)
        return held[..., 0] * self.shape[1] + held[..., 1], np.asarray((held == at).all(-1))

    def place_of(self, cells: Floats) -> Floats:
        """Rows and columns may have fractions."""
        return self._chart.place((cells + 0.5) * self.pixel_m + self._corner)
