"""A generated history: no real flight is in it, and its rules are known."""

from functools import cache

import numpy as np

from core.airports import airport
from core.arrays import Floats
from core.atmosphere import FOOT_M, KNOT_MS
from core.earth import Chart, distance_m
from core.tables import write_columns
from core.trajectories.track import at_times, metres_flown

ORIGIN, DESTINATION = "LOWW", "LEBL"
ABOUT = (
    "160 generated flights from Vienna to Barcelona. Route charges and the wind choose the "
    "corridor, and the landing direction lasts for some hours."
)
HISTORY, PLANS, FLIGHTS = (
    f"generated-{name}.csv" for name in ("history", "history_plans", "flights")
)
_FIRST_S = 1_777_615_200  # 1 May 2026, 06:00 UTC
_TYPES = {"A320": (66, 37_000, 232), "B738": (68, 38_000, 235), "E190": (44, 34_000, 220)}
# Shares of the way along, and km to the left of it.
_CORRIDORS = {
    "NORTH": [(0.05, -22), (0.3, -150), (0.55, -165), (0.8, -70)],
    "SOUTH": [(0.05, 14), (0.28, 75), (0.6, 125), (0.82, 70)],
}
# Km from the destination, along and to the left.
_FINALS = [(-60, 8), (-22, 0)], [(-70, 45), (10, 55), (48, 40), (45, 8), (22, 0)]


def generated(
    count: int, seed: int, step_s: int = 60
) -> tuple[dict[str, list[object]], dict[str, list[object]]]:
    """Return the columns of the flights' points, and those of the filed plans."""
    rng, ends = np.random.default_rng(seed), [airport(each) for each in (ORIGIN, DESTINATION)]
    chart, whole_m = (
        Chart.through(ends[0].place, ends[1].place),
        float(distance_m(ends[0].place, ends[1].place)),
    )
    points: dict[str, list[object]] = {}
    start, wind_kt, reversed_ = float(_FIRST_S), 0.0, False
    for number in range(count):
        start += 60 * round(rng.uniform(100, 260))
        wind_kt = 0.8 * wind_kt + rng.normal(0, 15)
        reversed_ ^= rng.random() < (0.2 if reversed_ else 0.08)
        kind, charge = str(rng.choice(list(_TYPES), p=(0.5, 0.35, 0.15))), rng.normal(0, 120)
        tonnes, feet, speed_ms = _TYPES[kind]
        weight_t = tonnes + rng.normal(0, 3)
        filed = "NORTH" if wind_kt / 12 - charge / 55 + rng.logistic() > 0 else "SOUTH"
        flown = filed if rng.random() > 0.07 else next(name for name in _CORRIDORS if name != filed)
        line = _line(flown, reversed_, whole_m, rng)
        cruise_m = FOOT_M * (feet - 2000 * (weight_t > tonnes + 1.5))
        tailwind_ms = KNOT_MS * (wind_kt + rng.normal(0, 6)) * (1 if flown == "NORTH" else 0.3)
        path = _flown(line, cruise_m, speed_ms + tailwind_ms, [each.elevation_m for each in ends])
        path = at_times(path, np.r_[np.arange(0, path[-1, 3] - 5, step_s), path[-1, 3].round()])
        place = chart.place(path[:, :2]).round(4)
        columns: dict[str, list[object]] = {
            "flight_id": [f"GEN-{number + 1}"] * len(path),
            "timestamp": [f"{t}Z" for t in (start + path[:, 3]).astype("M8[s]")],
            "latitude": place[:, 0].tolist(),
            "longitude": place[:, 1].tolist(),
            "altitude_ft": (25 * np.round(path[:, 2] / FOOT_M / 25)).astype(int).tolist(),
        }
        facts = {
            "typecode": kind,
            "flight_plan_id": filed if number % 3 == 0 else "",
            "weight_t": round(weight_t, 1),
            "north_extra_charges_eur": round(charge),
            "north_tailwind_kt": round(wind_kt),
        }
        columns |= {name: [fact] * len(path) for name, fact in facts.items()}
        for name, cells in columns.items():
            points.setdefault(name, []).extend(cells)
    filed_points = [
        (name, *chart.place(np.array([share * whole_m, 1000 * km])).round(4).tolist())
        for name, corridor in _CORRIDORS.items()
        for share, km in ((0, 0), *corridor, (1, 0))
    ]
    headings = "flight_plan_id", "latitude", "longitude"
    return points, dict(zip(headings, map(list, zip(*filed_points, strict=True)), strict=True))


def _line(corridor: str, reversed_: bool, whole_m: float, rng: np.random.Generator) -> Floats:
    """Join the waypoints, with a short cut or a holding pattern now and then."""
    cruise = np.array(_CORRIDORS[corridor]) * (whole_m, 1000) + rng.normal(0, 4000, (4, 2))
    cruise = np.delete(cruise, rng.integers(1, 3), axis=0) if rng.random() < 0.25 else cruise
    final = 1000.0 * np.array(_FINALS[int(reversed_)]) + (whole_m, 0)
    final[:-1] += rng.normal(0, 2500, (len(final) - 1, 2))
    turns = np.linspace(0, 2 * np.pi, 13)[: 13 * (rng.random() < 0.06)]
    holding = final[0] + 9000 * np.c_[np.sin(turns), 1 - np.cos(turns)]
    line = np.vstack([(0, 0), (12_000, 0), cruise, holding, final, (whole_m, 0)])
    for _ in range(3):  # round the corners
        cut = np.minimum(0.25, 6000 / np.diff(metres_flown(line)).clip(min=1))[:, None]
        steps = cut * np.diff(line, axis=0)
        line = np.vstack(
            [line[0], np.c_[line[:-1] + steps, line[1:] - steps].reshape(-1, 2), line[-1]]
        )
    return line


def _flown(line: Floats, cruise_m: float, cruise_ms: float, fields_m: list[float]) -> Floats:
    metres = metres_flown(line)
    path = at_times(np.c_[line, metres], metres := np.linspace(0, metres[-1], 1500))
    climb = fields_m[0] + 100 + 14_000 * (1 - np.exp(-metres / 130_000))
    altitude = np.minimum(np.minimum(climb, fields_m[1] + 60 + 0.052 * metres[::-1]), cruise_m)
    speed = 75 + (cruise_ms - 75) * np.minimum(1, altitude / 8000) ** 0.6
    return np.asarray(
        np.c_[path[:, :2], altitude, np.r_[0, np.cumsum(np.diff(metres) / speed[1:])]]
    )


@cache
def sample_files() -> dict[str, bytes]:
    """Return the history, its plans, and three later flights: waiting, climbing and half-way."""
    points, plans = generated(163, seed=5)
    ids = np.array(points["flight_id"])
    firsts = [int((ids == f"GEN-{number}").argmax()) for number in (161, 162, 163)]
    rows = [*range(firsts[0], firsts[0] + 60), *range(firsts[1], firsts[1] + 4), firsts[2]]
    later = {name: [cells[row] for row in rows] for name, cells in points.items()}
    for name in ("latitude", "longitude", "altitude_ft"):
        later[name][-1] = ""
    history = {name: cells[: firsts[0]] for name, cells in points.items()}
    return {
        HISTORY: write_columns(history),
        PLANS: write_columns(plans),
        FLIGHTS: write_columns(later),
    }
