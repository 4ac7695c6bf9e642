"""Trajectories: how long learning and predicting take, alone, as commands and on the page."""

import io
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from benchmarks.browser import timed_clicks
from benchmarks.command import timed_command
from benchmarks.table import Rows, Setup, timed
from core.tables import write_columns
from core.trajectories.files.reading import read_flights, with_plans
from core.trajectories.history import History
from core.trajectories.model import fit
from core.trajectories.sample import generated
from core.trajectories.track import evenly
from core.trajectories.warming import warm_up
from core.trajectories.warping import distances_m
from explain.trajectories.forecast import Asked, forecast

_SIZES, _LATER, _STEP_S = (500, 5000), 20, 15


def track_files(count: int, seed: int) -> dict[str, bytes]:
    """Return a history and its plans, and the first 30 minutes of some later flights."""
    points, plans = generated(count + _LATER, seed + 100, _STEP_S)
    table, history = pa.table(points), io.BytesIO()
    _, firsts = np.unique(
        table["flight_id"].combine_chunks().dictionary_encode().indices, return_index=True
    )
    pyarrow.parquet.write_table(table[: firsts[count]], history)
    later = table.take((firsts[count:, None] + np.arange(1800 // _STEP_S)).ravel())
    return {
        "past.parquet": history.getvalue(),
        "past_plans.csv": write_columns(plans),
        "later.csv": write_columns(later.to_pydict()),
    }


def speed(setup: Setup) -> Rows:
    warm_up()
    for count in _SIZES:
        files = track_files(count, setup.seed)
        later, began = files.pop("later.csv"), time.perf_counter()
        reading, read = read_flights(files), time.perf_counter()
        model = fit(History.of(with_plans(reading.tracks, reading.plans)))
        row = {"flights": f"{count:,}", "points": f"{sum(len(t.points) for t in reading.tracks):,}"}
        row |= {
            "reading, s": f"{read - began:.1f}",
            "learning, s": f"{time.perf_counter() - read:.1f}",
        }
        for label, asked in {"answer, ms": Asked(explained=False), "with reasons": Asked()}.items():
            seconds = [
                timed(partial(forecast, model, track, asked), 1)[1]
                for track in read_flights({"later.csv": later}).tracks
            ]
            row[label] = f"{1000 * np.median(seconds):.0f}, at most {1000 * max(seconds):.0f}"
        yield row


def warping(setup: Setup) -> Rows:
    """Time the matrix of DTW distances that clustering needs, in the same band and on one core."""
    files = track_files(400, setup.seed)
    history = History.of(read_flights({"past.parquet": files["past.parquet"]}).tracks)
    paths = np.array([evenly(path, 48)[:, :3] for path in history.paths])
    warm_up()
    ours, seconds = timed(lambda: distances_m(paths) * np.sqrt(48))
    yield {"DTW": "whyplan", "seconds": f"{seconds:.2f}", "largest difference": ""}
    if setup.peer:
        from dtaidistance import dtw_ndim

        theirs, seconds = timed(
            lambda: dtw_ndim.distance_matrix_fast(paths, window=15, parallel=False)
        )
        differs = np.abs(theirs - ours).max() / ours.max()
        yield {
            "DTW": "dtaidistance, in C",
            "seconds": f"{seconds:.2f}",
            "largest difference": f"{differs:.0e}",
        }


def commands(setup: Setup) -> Rows:
    with tempfile.TemporaryDirectory() as home:
        for count in _SIZES:
            for name, content in track_files(count, setup.seed).items():
                Path(home, name).write_bytes(content)
            later = f"--flights={home}/later.csv", "--json"
            asked = "trajectory", "predict", f"{home}/past.parquet", *later
            row, output = timed_command(
                f"learn {count:,} flights, predict {_LATER}", home, *asked, repeats=1
            )
            yield row
            run = json.loads(output)["run"]
            yield timed_command(
                "predict them from the run",
                home,
                "trajectory",
                "predict",
                run,
                *later,
                "--coverage=0.8",
                repeats=1,
            )[0]
            yield timed_command("test", home, "trajectory", "test", run, repeats=1)[0]


def page(setup: Setup) -> Rows:
    clicks = {
        "Learn": "independent check",
        "Routes": "silhouette",
        "Errors": "the difference is",
    }
    return timed_clicks("trajectory", clicks)


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "trajectories-speed": speed,
    "trajectories-dtw": warping,
    "trajectories-commands": commands,
    "trajectories-page": page,
}
