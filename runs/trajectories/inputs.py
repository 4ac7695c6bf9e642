"""A trajectory run's files, the flights in them, and notes on how they were read."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from core.arrays import Floats
from core.errors import InputError
from core.trajectories import sample
from core.trajectories.track import PLAN, WEATHER, Track
from explain.wording import capitalised, counted, listed
from runs.store import Run, by_role

if TYPE_CHECKING:
    from core.trajectories.files.reading import Reading


class Role(StrEnum):
    """A run keeps each file under the name ROLE/NAME."""

    HISTORY = "history"
    FLIGHTS = "flights"
    WEATHER = "weather"


Inputs = dict[Role, dict[str, bytes]]


def sample_inputs() -> Inputs:
    files = dict(sample.sample_files())
    return {Role.FLIGHTS: {sample.FLIGHTS: files.pop(sample.FLIGHTS)}, Role.HISTORY: files}


def inputs_of(run: Run, *roles: Role) -> Inputs:
    found = by_role(run.inputs(tuple(f"{role}/" for role in roles or Role)))
    return {role: found.get(role, {}) for role in Role}


def flights_in(files: Mapping[str, bytes], unit: str, what: str, notes: list[str]) -> Reading:
    from core.trajectories.files.reading import read_flights

    reading = read_flights(files, unit.replace("heading", ""))
    if not reading.tracks:
        raise InputError(
            f"{listed(list(files), 3)}: There is no flight with a time in it. Give the tracks too."
        )
    points = sum(len(track.points) for track in reading.tracks)
    layouts = listed([name + f" ({n} files)" * (n > 1) for name, n in reading.layouts.items()])
    notes.append(
        f"{what}: {counted(len(reading.tracks), 'flight')} with {counted(points, 'point')} in the "
        f"air, read as {layouts}."
    )
    notes += [
        f"{capitalised(fault)}: {count:,}, in {counted(reading.touched[fault], 'trace')}."
        for fault, count in reading.faults.items()
    ] or ["Nothing had to be removed or mended."]
    notes += [(f"The routes of {counted(len(reading.plans), 'filed plan')} were read.")] * bool(
        reading.plans
    )
    return reading


def planned(tracks: list[Track], plans: Mapping[str, Floats], notes: list[str]) -> list[Track]:
    from core.trajectories.files.reading import with_plans

    tracks = with_plans(tracks, plans)
    if unknown := sum(PLAN in track.facts and track.plan is None for track in tracks):
        notes.append(
            f"The filed plans of {counted(unknown, 'flight')} are known by their id alone. A table "
            "with flight_plan_id, latitude and longitude would give their routes."
        )
    return tracks


def with_weather(
    tracks: list[Track], files: Mapping[str, bytes], mean: Floats, notes: list[str]
) -> list[Track]:
    """`mean` has the points of the history's mean flight."""
    from core.trajectories.files import weather

    if not files:
        return tracks
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(k), Path(name).name or "weather") for k, name in enumerate(files)]
        for path, content in zip(paths, files.values(), strict=True):
            path.parent.mkdir()
            path.write_bytes(content)
        tracks = weather.with_weather(tracks, paths, weather.landmarks(mean))
    notes.append(
        f"The weather files cover {weathered(tracks):,} of these {counted(len(tracks), 'flight')}."
    )
    return tracks


def weathered(tracks: Sequence[Track]) -> int:
    return sum(any(name.startswith(WEATHER) for name in track.facts) for track in tracks)


def without(tracks: Sequence[Track], names: Sequence[str]) -> list[Track]:
    """Forget these facts."""
    return [replace(t, facts={k: v for k, v in t.facts.items() if k not in names}) for t in tracks]
