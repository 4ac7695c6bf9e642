"""Houston to Boston in the storms of August 2013, and a measure of exposure from the raw cells."""

import zipfile
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from benchmarks.flight import CPU
from core.airports import airport
from core.arrays import Floats
from core.earth import RADIUS_M, unit_vectors
from core.flight.enroute.records import Track
from core.flight.enroute.theatre import Theatre
from core.flight.flight import Flight, Surroundings, Uncertainty
from core.flight.model import Model
from core.flight.plan import Leg, Plan
from core.flight.weather import CELLS, Storms, Weather
from core.weather.storm_archive import StormArchive

FILE = "ncwf_storms_conus_2013-08.npz"
_HOURS, _STEP = 6, 0.08
_TOP_KFT, _WITHIN_M, _TICK_MIN = 35, 25_000, 0.1


class Archive:
    """Each day's flight leaves at `hour`, in still air. A missing hour takes the one before."""

    def __init__(
        self, path: Path, pair: tuple[str, str] = ("KIAH", "KBOS"), hour: int = 20
    ) -> None:
        archive = StormArchive(path)
        self.flight = Flight(
            airport(pair[0]), airport(pair[1]), "A320", uncertainty=Uncertainty(50, 0, 0)
        )
        hours = 24 * np.arange(30)[:, None] + hour + np.arange(_HOURS)
        wanted = np.datetime64("2013-08-01T00:00:00") + hours.astype("m8[h]")
        self._rows = np.searchsorted(archive.times, wanted, "right") - 1
        self._axes = self.flight.region.axes(_STEP)
        tops, self._known = archive.tops_kft(archive.times[self._rows.ravel()], *self._axes)
        self._tops = tops.reshape(*wanted.shape, *tops.shape[1:])
        self._cells = _tall_cells(path, set(self._rows.ravel().tolist()))

    def theatre(self, known: list[int], fresh: list[int]) -> Theatre:
        """Days count from 1, and there are as many of each. The great circle at FL350 is filed."""
        values, seconds = self._tops[np.array(known + fresh) - 1], 3600.0 * np.arange(_HOURS)
        storms = Storms(values, seconds, *self._axes, self._known, FILE, "days", CELLS)
        model = Model(self.flight, Surroundings(Weather("", None, storms)), 0, CPU)
        direct = Plan(self.flight.stops, (Leg(350, 0.78),))
        return Theatre(model, model.assess([direct])[0][0])

    def exposure_min(self, day: int, track: Track) -> float:
        """Count the minutes within 25 km of tops of 35 or more, at whatever altitude."""
        minutes = np.arange(_TICK_MIN / 2, track.minutes[-1], _TICK_MIN)
        place = np.column_stack(
            [np.interp(minutes, track.minutes, v) for v in np.transpose(track.place)]
        )
        frames, ticks = (minutes / 60).round().astype(int), 0
        for frame in np.unique(frames):
            apart = self._cells[self._rows[day - 1, frame]].query(
                unit_vectors(place[frames == frame])
            )[0]
            ticks += int((apart * RADIUS_M <= _WITHIN_M).sum())
        return ticks * _TICK_MIN


def _tall_cells(path: Path, rows: set[int]) -> dict[int, KDTree]:
    with np.load(path) as stored:
        points: Floats = unit_vectors(stored["smallgrid"][:, ::-1].astype(float))
        tall = stored["unique_alt"] >= _TOP_KFT
    found = {}
    with zipfile.ZipFile(path) as archive, archive.open("ncwf_arr.npy") as stream:
        np.lib.format.read_magic(stream)
        np.lib.format.read_array_header_1_0(stream)
        for row in range(max(rows) + 1):
            hour = np.frombuffer(stream.read(len(tall) * len(points)), np.uint8).reshape(
                len(tall), -1
            )
            if row in rows:
                found[row] = KDTree(points[hour[tall].any(axis=0)])
    return found
