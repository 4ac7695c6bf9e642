"""Weather at landmarks on the way, as facts about each flight."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.atmosphere import KNOT_MS, pressure_altitude_m
from core.trajectories.track import ALTITUDE, EAST, NORTH, TIME, WEATHER, Track
from core.weather.catalogue import Catalogue, catalogue
from core.weather.slabs import Variable

LANDMARKS = {"at the origin": 0.0, "half-way": 0.5, "at the destination": 1.0}
_READ = {
    Variable.EAST: ("westerly wind {} (kt)", 1 / KNOT_MS, 0),
    Variable.NORTH: ("southerly wind {} (kt)", 1 / KNOT_MS, 0),
    Variable.TEMPERATURE: ("temperature {} (°C)", 1, -273.15),
}
_FURTHEST_S = 12 * 3600  # from a time that the files hold


def landmarks(mean: Floats) -> Floats:
    """Pick them from the mean flight's points, whose times count from take-off."""
    return np.asarray(
        mean[np.round(np.multiply(list(LANDMARKS.values()), len(mean) - 1)).astype(int)]
    )


def with_weather(tracks: Sequence[Track], paths: Sequence[Path], marks: Floats) -> list[Track]:
    """Read it for the time at which a usual flight passes, so that it is known before departure."""
    starts = np.array([track.start if track.dated else np.nan for track in tracks])
    facts = [dict(track.facts) for track in tracks]
    with catalogue(paths) as files:
        for variable, (name, factor, offset) in _READ.items():
            for where, mark in zip(LANDMARKS, marks, strict=True) if files.of(variable) else ():
                values = _series(files, variable, mark, starts + mark[TIME]) * factor + offset
                for k in np.flatnonzero(np.isfinite(values)):
                    facts[k][WEATHER + name.format(where)] = float(values[k])
    return [replace(track, facts=own) for track, own in zip(tracks, facts, strict=True)]


def _series(files: Catalogue, variable: Variable, mark: Floats, seconds: Floats) -> Floats:
    """Interpolate in time, at the nearest level and over all members."""
    times, levels = files.times(variable).astype("M8[s]"), files.levels_hpa(variable)
    level = levels[[np.abs(pressure_altitude_m(100 * levels) - mark[ALTITUDE]).argmin()]]
    after = np.searchsorted(times.astype(float), seconds)
    times = times[np.unique(np.r_[after - 1, after].clip(0, len(times) - 1))]
    values = files.load(variable, times, level, (mark[[NORTH]], mark[[EAST]])).mean(axis=0).ravel()
    held, values = times.astype(float)[np.isfinite(values)], values[np.isfinite(values)]
    if not len(held):
        return seconds * np.nan
    after = np.searchsorted(held, seconds)
    gaps = np.abs(held[np.clip([after - 1, after], 0, len(held) - 1)] - seconds).min(axis=0)
    return np.where(gaps <= _FURTHEST_S, np.interp(seconds, held, values), np.nan)
