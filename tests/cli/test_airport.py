import csv
import json
from pathlib import Path

import pytest

from runs.store import listings
from tests.running import answer, run_example, whyplan

DOCS = Path(__file__).parents[2] / "docs"
FOUR = "flight,arrival,duration\nA1,12:30,15\nB1,12:30,30\nA2,12:45,15\nB2,12:45,30\n"
CASE = {
    "airport": "EWR",
    "date": "2026-07-15",
    "start": "12:00",
    "scenarios": [
        {"name": "clear", "probability": 0.5, "landings_per_period": [1, 2, 2, 2, 2, 2]},
        {"name": "storm", "probability": 0.5, "landings_per_period": [1, 0, 0, 0, 2, 2]},
    ],
}


@pytest.fixture
def hold(tmp_path):
    (tmp_path / "four.csv").write_text(FOUR)
    (tmp_path / "case.json").write_text(json.dumps(CASE))
    return "airport", "hold", tmp_path / "four.csv", "--case", tmp_path / "case.json"


def test_a_programme_its_reasons_its_revision_and_its_own_export(hold, tmp_path):
    plan = answer(*hold)
    promised = {"perfect": 4, "dynamic": 5, "hybrid": 6, "static": 8, "none": 12}
    assert promised.items() <= plan["expected_cost"].items()
    why = answer("airport", "explain", plan["run"], "--flight", "a1", "--branch", "storm")
    assert why["updates"][0] | {"known": "2026-07-15T16:15Z", "delay_min": 0} == why["updates"][0]
    later = answer("airport", "revise", plan["run"], "--at", "12:15", "--branch", "clear")
    assert [each["name"] for each in later["scenarios"]] == ["clear"]
    assert whyplan("airport", "export", plan["run"], "--to", tmp_path / "out.csv").returncode == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["departure_local"]) == (8, "2026-07-15T12:15-04:00")
    own = answer(*hold, "--own", tmp_path / "out.csv")
    assert (own["expected_cost"]["own"], own["broken_rules"]) == (5, [])
    compared = whyplan("runs", "compare", plan["run"], own["run"]).stdout
    assert "The expected cost is 5 in the first and 5 in the second." in compared


def test_bad_input_names_its_cause_and_leaves_no_run(hold):
    done = whyplan(*hold, "--rates", "50% 10; 40% 20", "--json")
    assert (done.returncode, done.stdout, listings()) == (2, "", [])
    assert done.stderr == "The probabilities add up to 0.9, not 1: 0.5 + 0.4. Mend them.\n"


def test_runways_gives_the_promised_keys(airport_data):
    metars, log = sorted(airport_data.glob("runway/brazil/*"))
    options = "--weather", metars, "--airport", "SBSP", "--test-from", "2022-09-01"
    found = answer("airport", "runways", log, *options, fresh=True)
    assert 0.8 < found["no_change_accuracy_3h"] < found["accuracy_3h"] - 0.04 < 0.96
    assert [each["minutes"] for each in found["scores"]] == [15, 30, 60, 120, 180, 240, 300, 360]


@pytest.mark.parametrize("page", ["airport.md", "choice.md"])
def test_the_manual_s_example(page, tmp_path):
    run_example(DOCS / page, tmp_path)
    [report] = tmp_path.glob("*.html")
    assert "Log-likelihood" in report.read_text()
