"""Flight planning: the waits that a user feels, on the command line and on the page."""

import json
import tempfile
from collections.abc import Callable

from benchmarks.browser import timed_clicks
from benchmarks.command import timed_command
from benchmarks.table import Rows, Setup


def commands(setup: Setup) -> Rows:
    """Time whole commands. `planning` leaves out imports, reading and the explanations."""

    def weather(*names: str) -> list[str]:
        return [word for name in names for word in ("--weather", str(setup.data / "flight" / name))]

    nam, storms = "nam_conus_2018-09-17.grib2", "ncwf_storms_conus_2013-08.npz"
    gfs = weather("gfs_global_2011-01-10_f120.grib2")
    flights = {
        "still air, 2,270 km": ["LEMD", "EPWA"],
        "sample, 2,270 km": ["LEMD", "EPWA", "--sample", "squall-line"],
        "sample, on airways": ["LEMD", "EPWA", "--sample", "squall-line", "--world-airways"],
        "30 days of ERA5": ["LEMD", "EPWA", *weather("era5_europe_2018-06_daily.nc")],
        "NAM, 1,930 km": ["KDEN", "KATL", *weather(nam)],
        "storm archive, 1,930 km": ["KDEN", "KATL", *weather(storms), "--depart", "20:00"],
        "GFS, 6,190 km": ["EDDF", "KJFK", "--aircraft", "B789", *gfs],
        "GFS, 12,050 km": [
            "KLAX",
            "YSSY",
            "--aircraft",
            "B789",
            *gfs,
            "--fuel-bias-percent",
            "-20",
        ],
    }
    with tempfile.TemporaryDirectory() as home:
        for label, options in flights.items():
            row, output = timed_command(label, home, "flight", "plan", *options, "--json")
            answer = json.loads(output)
            yield row | {"planning, s": f"{answer['seconds']:.2f}", "status": answer["status"]}
        for question in (["explain"], ["why-not", "--mach", "0.8"]):
            row = timed_command(question[0], home, "flight", *question, answer["run"], repeats=1)[0]
            yield row | {"planning, s": "", "status": ""}


def flying(setup: Setup) -> Rows:
    """Each question is timed once, since its answer is kept."""
    state = ["--at", "51,-20", "--level", "350", "--mass-kg", "65000", "--fuel-kg", "9000"]
    flights = {"2,270 km": ["LEMD", "EPWA"], "5,540 km": ["EGLL", "KJFK", "--aircraft", "B789"]}
    questions = ["fly"], ["fly", "--event", "engine-out", "--event-at-min", "90"]
    with tempfile.TemporaryDirectory() as home:
        yield timed_command("divert", home, "flight", "divert", *state)[0]
        for label, options in flights.items():
            planned = timed_command(
                "", home, "flight", "plan", *options, "--sample", "squall-line", "--json", repeats=1
            )
            run = json.loads(planned[1])["run"]
            for question in (*questions, ["branches"], ["alternates"], ["policies"]):
                yield timed_command(
                    f"{label}: {' '.join(question)}", home, "flight", *question, run, repeats=1
                )[0]


def flying_page(setup: Setup) -> Rows:
    clicks = {"Plan": "The plan burns", "In flight": "Decision log", "Inject": "Rejected airports"}
    yield from timed_clicks("flight", clicks | {"Alternates": "Stretch by stretch"})
    yield from timed_clicks("divert", {"Divert": "Safe airports"})


def page(setup: Setup) -> Rows:
    clicks = {"Plan": "The plan burns", "Why not mine?": "Your route", "Fly it": "is the plan"}
    return timed_clicks("flight", clicks)


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "flight-commands": commands,
    "flight-page": page,
    "flight-flying-commands": flying,
    "flight-flying-page": flying_page,
}
