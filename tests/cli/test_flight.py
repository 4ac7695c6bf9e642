import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from runs.store import listings
from tests.flights import forecast
from tests.running import answer, run_example, whyplan

ROOT = Path(__file__).parents[2]


def test_still_air_gives_the_promised_keys():
    plan = answer(
        "flight",
        "plan",
        "cdg",
        "LIRF",
        "--aircraft",
        "a320",
        "--takeoff-mass-lb",
        146_166,
        fresh=True,
    )
    assert (plan["status"], plan["run"]) == ("feasible", listings()[0].run.id)
    assert plan["fuel_kg"]["takeoff_mass"] == pytest.approx(66_300, abs=1)
    assert plan["trip_fuel_kg"] == pytest.approx(3961, rel=0.02)
    assert 85 < plan["time_min"] < 100
    assert [plan["risk"][key] for key in ("probability", "upper_bound", "scenarios")] == [0, 0, 1]
    first, top, *_, last = plan["waypoints"]
    assert (first["latitude"], last["longitude"]) == pytest.approx((49.01, 12.25), abs=0.02)
    assert (first["flight_level"], top["flight_level"] % 20) == (4, 10)


def test_a_saved_scenario_gives_the_same_plan_without_its_files(tmp_path):
    forecast(members=range(4)).to_netcdf(weather := tmp_path / "weather.nc")
    ring = [[7, 45], [8, 45], [8, 46.5], [7, 46.5], [7, 45]]
    (closed := tmp_path / "a.json").write_text(
        json.dumps({"type": "Polygon", "coordinates": [ring]})
    )
    options = "--weather", weather, "--closed", closed, "--depart", "13:00", "--alternate", "LIRN"
    first = answer("flight", "plan", "LFPG", "LIRF", *options)
    assert (first["depart"], first["risk"]["measured"]) == ("2026-07-15T13:00:00Z", False)
    saved = tmp_path / "saved.flight"
    assert whyplan("flight", "export", first["run"], "--to", saved).returncode == 0
    weather.unlink(), closed.unlink()
    again = answer("flight", "plan", "--scenario", saved)
    assert (again["route"], again["fuel_kg"]) == (first["route"], first["fuel_kg"])
    mine = answer("flight", "why-not", again["run"], "--route", "DCT")
    assert mine["broken_rules"] == ["It crosses the closed area number 1."]
    moved = whyplan("flight", "plan", "LFPG", "LEMD", "--scenario", saved)
    assert (moved.returncode, "give the weather files again" in moved.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("LFPG LIFR", "Did you mean .*LIRF"),
        ("LFPG LIRF --aircraft A3200", "Did you mean A320"),
        ("LFPG LIRF --max-risk 5", "max_risk"),
        ("LFPG KLAX", "out of range"),
        ("LFPG LIRF --weather README.md", "README.md: This is not NetCDF"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_run(arguments, message):
    done = whyplan("flight", "plan", *arguments.split(), "--json", cwd=ROOT)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert re.search(message, done.stderr)
    assert listings() == []


def test_the_example_in_the_manual_runs(tmp_path):
    run_example(ROOT / "docs/flight.md", tmp_path)
    assert b"only against the generator" in (tmp_path / "flight.html").read_bytes()


def test_neither_commands_nor_pages_load_a_solver():
    code = "import sys, cli.flight, pages.navigation; print({'torch', 'numba'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "set()\n"
