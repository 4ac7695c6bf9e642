"""For each domain: an input of the usual size or ten times that, and what can be asked of it."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.airport import SPECIFICATIONS, busy_day
from benchmarks.airport_waits import saved_day
from benchmarks.browser import COMMAND
from benchmarks.scheduling_waits import saved_project
from benchmarks.table import Setup
from benchmarks.trajectories_waits import track_files
from core.scheduling.generator import random_project

_SEED = 1100  # nothing was tuned on what this generates
_USUAL_EXPORTS = ".csv", ".json", ".html"


@dataclass(frozen=True)
class Case:
    """`start` gives the words of the command that makes the run, for a scale of 1 or 10."""

    group: str
    page: str
    sizes: str
    start: Callable[[Setup, Path, int], list[object]]
    questions: tuple[str, ...] = ()
    exports: tuple[str, ...] = _USUAL_EXPORTS


def _project(setup: Setup, folder: Path, scale: int) -> list[object]:
    project = random_project(150 * scale, 4, _SEED + setup.seed)
    return ["solve", saved_project(str(folder), "project", project), "--seconds=1"]


def _flight(setup: Setup, folder: Path, scale: int) -> list[object]:
    return ["plan", "YPAD", "YBBN", "--sample=squall-line", f"--scenarios={50 * scale}"]


def _diversion(setup: Setup, folder: Path, scale: int) -> list[object]:
    state = "--at=44,2", "--level=350", "--mass-kg=65000"
    return ["divert", *state, f"--fuel-kg={1700 * scale}"]


def _day(setup: Setup, folder: Path, scale: int) -> list[object]:
    return saved_day(busy_day(500 * scale, 10, _SEED + setup.seed), folder / "day")


def _survey(setup: Setup, folder: Path, scale: int) -> list[object]:
    header, _, rows = (setup.data / "airport/choice/swissmetro.dat").read_bytes().partition(b"\n")
    (folder / "survey.dat").write_bytes(header + b"\n" + rows * scale)
    return ["choice", folder / "survey.dat", "--spec", SPECIFICATIONS / "swissmetro.toml"]


def _tracks(setup: Setup, folder: Path, scale: int) -> list[object]:
    for name, content in track_files(200 * scale, _SEED + setup.seed).items():
        (folder / name).write_bytes(content)
    return ["learn", folder / "past.parquet"]


def _maze(setup: Setup, folder: Path, scale: int) -> list[object]:
    side, path = round(40 * scale**0.5), folder / "maze.txt"
    shape = f"--rows={side}", f"--columns={side}", f"--seed={_SEED + setup.seed}"
    command = [*COMMAND, "grid", "generate", "--domain=maze", *shape, f"--to={path}"]
    subprocess.run(command, check=True, capture_output=True)
    return ["solve", path]


def _system(setup: Setup, folder: Path, scale: int) -> list[object]:
    name = "rts_gmlc/2020-10-27.json" if scale == 1 else "ca/2014-09-01_reserves_3.json"
    path = setup.data / "reoptimise/pglib-uc" / name
    return ["solve", path, "--hours=24", "--seconds=15", "--demand=+3"]


def _study(setup: Setup, folder: Path, scale: int) -> list[object]:
    path = saved_project(str(folder), "project", random_project(60, 4, _SEED + setup.seed))
    asked = "--vary=iterations=100..5000", "--vary=method=search,auto", "--fix=iterations=500"
    return ["run", "schedule.solve", path, *asked, f"--combinations={24 * scale}"]


CASES = {
    "Project": Case(
        "schedule",
        "schedule",
        "150 and 1,500 tasks",
        _project,
        (
            "explain",
            "why-not --task=9 --at=99 --seconds=1",
            "resources",
            "risk",
            "replay",
            "network",
        ),
        (".xlsx", ".xml", *_USUAL_EXPORTS),
    ),
    "Flight": Case(
        "flight",
        "flight",
        "50 and 500 scenarios",
        _flight,
        ("explain", "why-not --mach=0.8", "fly", "branches", "alternates"),
    ),
    "Diversion": Case("flight", "divert", "1.7 and 17 t of fuel", _diversion, exports=()),
    "Airport day": Case("airport", "airport", "500 and 5,000 flights", _day, ("explain", "worth")),
    "Choice model": Case("airport", "choice", "6,768 and 67,680 choices", _survey),
    "Trajectories": Case(
        "trajectory",
        "trajectory",
        "200 and 2,000 flights",
        _tracks,
        ("predict --flights=FOLDER/later.csv", "test"),
    ),
    "Maze": Case("grid", "grid", "40² and 126² cells", _maze, ("explain", "race --seconds=1")),
    "Power system": Case(
        "reoptimise", "reoptimise", "73 and 610 units", _system, ("explain", "causes --seconds=1")
    ),
    "Study": Case("study", "study", "60 and 492 trials", _study, exports=()),
}
