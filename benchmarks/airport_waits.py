"""An airport day: the waits that a user feels, on the command line and on the page."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.airport import SPECIFICATIONS, busy_day
from benchmarks.browser import timed_clicks
from benchmarks.command import timed_command
from benchmarks.table import Rows, Setup
from core.airport.holding.day import Day
from core.airport.sample import sample_files
from core.airports import zone_of
from core.clock import stamp_of, written
from core.tables import write_csv


def saved_day(day: Day, stem: Path) -> list[object]:
    header = "flight", "carrier", "arrival", "duration", "cost", "cancelled"
    rows = (
        (f.id, f.carrier, written(f.arrives), f.duration_min, f"{f.cost:.2f}", int(f.cancelled))
        for f in day.flights
    )
    start = stamp_of(day.start, zone_of(day.airport))
    case = {"airport": day.airport.name, "date": f"{start:%Y-%m-%d}", "start": f"{start:%H:%M}"}
    scenarios = [
        {"probability": each.probability, "landings_per_period": each.landings}
        for each in day.scenarios
    ]
    stem.with_suffix(".csv").write_bytes(write_csv(header, rows))
    stem.with_suffix(".json").write_text(json.dumps(case | {"scenarios": scenarios}))
    return [
        "hold",
        stem.with_suffix(".csv"),
        "--case",
        stem.with_suffix(".json"),
        "--scope-min=180",
    ]


def commands(setup: Setup) -> Rows:
    data, model = setup.data / "airport", ("--spec", SPECIFICATIONS / "swissmetro.toml")
    with tempfile.TemporaryDirectory() as home:
        folder, survey = Path(home), data / "choice" / "swissmetro.dat"
        for name, content in (file for held in sample_files().values() for file in held.items()):
            (folder / name.removeprefix("generated-")).write_bytes(content)
        header, _, rows = survey.read_bytes().partition(b"\n")
        (folder / "million.dat").write_bytes(header + b"\n" + rows * 148)
        chain = [f"--weather={folder / name}" for name in ("metar.csv", "taf.txt")]
        chain += [f"--log={folder / 'log.csv'}", f"--runway-rates={folder / 'rates.csv'}"]
        log, metars = sorted(data.glob("runway/brazil/*"), reverse=True)
        newark = data / "schedules/BTS_EWR_7_25_2007.csv", data / "cases/ewr_2007_07_25.json"
        tried: dict[str, list[object]] = {
            "Swissmetro, three models": ["choice", survey, *model],
            "the same, 1,001,664 choices": ["choice", folder / "million.dat", *model],
            "Guarulhos, 11 months": ["runways", log, "--weather", metars, "--airport", "SBGR"],
            "the generated day, whole chain": ["hold", folder / "arrivals.csv", *chain],
            "750 flights, 10 scenarios": saved_day(busy_day(750, 10, setup.seed + 1), folder / "a"),
            "7,500 flights": saved_day(busy_day(7500, 10, setup.seed + 1), folder / "b"),
            "Newark": ["hold", newark[0], "--case", newark[1]],
        }
        for label, words in tried.items():
            repeats = 1 if "00" in label else 3
            options = "airport", *map(str, words), "--json"
            row, output = timed_command(label, home, *options, repeats=repeats)
            yield row
        for question in ("explain", "worth"):
            run = json.loads(output)["run"]
            yield timed_command(question, home, "airport", question, run, repeats=1)[0]


def page(setup: Setup) -> Rows:
    clicks = {
        "Plan": "independent check",
        "Capacity": "would lower the expected cost",
        "Runways": "The choice flips",
        "Flights": "With the others planned again",
    }
    return timed_clicks("airport", clicks)


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "airport-commands": commands,
    "airport-page": page,
}
