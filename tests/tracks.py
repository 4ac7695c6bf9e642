"""Small histories whose rules are known."""

from functools import cache

import numpy as np

from core.atmosphere import FOOT_M
from core.earth import Chart
from core.tables import write_columns
from core.trajectories.history import History
from core.trajectories.model import fit
from core.trajectories.track import Track

DAY = 1_780_272_000  # 1 June 2026
CHART = Chart.through((50.0, 8.0), (50.0, 16.0))


def flight(number, side, chart=CHART, seconds=3000, facts=None, bend_m=60_000):
    """Fly 500 km every four hours, bending to the left (1) or the right (-1), with some noise."""
    rng, share = np.random.default_rng(number), np.linspace(0, 1, 101)
    across = (side * bend_m + rng.normal(0, 3000)) * np.sin(np.pi * share)
    place = chart.place(np.c_[500_000 * share, across])
    altitude = 200 + np.minimum(9000, 40_000 * np.minimum(share, 1 - share))
    start = DAY + number * 14_400
    times = start + np.round(share * (seconds + rng.normal(0, 60)))
    return Track(f"F{number}", np.c_[place, altitude, times], float(start), facts=facts or {})


def weighed(count=60, first=0, **options):
    """Heavy flights go left. The colour means nothing."""
    tracks = []
    for number in range(first, first + count):
        rng = np.random.default_rng(number + 1000)
        tonnes, colour = rng.uniform(50, 70), str(rng.choice(["red", "blue"]))
        facts = {"weight": tonnes, "colour": colour}
        tracks.append(flight(number, 1 if tonnes > 59 else -1, facts=facts, **options))
    return tracks


@cache
def weighed_model():
    return fit(History.of(weighed()))


def columns(tracks):
    rows = [(track, point) for track in tracks for point in track.points]
    table = {
        "flight_id": [track.id for track, _ in rows],
        "timestamp": [f"{np.datetime64(int(point[3]), 's')}Z" for _, point in rows],
        "latitude": [round(point[0], 5) for _, point in rows],
        "longitude": [round(point[1], 5) for _, point in rows],
        "altitude_ft": [round(point[2] / FOOT_M) for _, point in rows],
    }
    return table | {name: [track.facts[name] for track, _ in rows] for name in tracks[0].facts}


def as_csv(tracks):
    return write_columns(columns(tracks))
