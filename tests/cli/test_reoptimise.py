"""`whyplan reoptimise`, as a user runs it."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from core.reoptimise.history import case_files, cases_in
from core.reoptimise.power.files import write_system
from tests.power import knapsack, town
from tests.running import answer, run_example, whyplan

SURE = "--steps", 40, "--seconds", 600


@pytest.fixture
def day(tmp_path):
    (path := tmp_path / "town.json").write_bytes(write_system(town()))
    return path


def reoptimise(*arguments):
    return answer("reoptimise", *arguments)


def test_the_manual_s_example_runs(tmp_path):
    run_example(Path(__file__).parents[2] / "docs" / "reoptimise.md", tmp_path)
    report = (tmp_path / "report.html").read_text()
    assert "Why not keep it off" in report
    assert "plan for this day without the anomaly" in report  # the shipped history holds the day


def test_an_anomaly_is_solved_and_its_cost_is_split_by_cause(day, tmp_path):
    """Alone, Peak's outage costs 500 more (Spare at 20) and demand 120 (Base at 100, Peak 32).

    With 132 MW and no Peak, Spare gives 32: 1,100 more. So each cause gets half of the extra 480.
    """
    plan = tmp_path / "plan.csv"
    found = reoptimise("solve", day, "--outage", "Peak", "--demand", "+10@2", "--to", plan, *SURE)
    assert (found["status"], found["objective"], found["reference_objective"]) == (
        "optimal",
        pytest.approx(4300),
        3200,
    )
    assert (found["changed"], found["method"]) == (2, "guided")
    assert any("There is no history" in line for line in found["summary"])
    rows = list(csv.DictReader(plan.read_text("utf-8-sig").splitlines()))
    assert sum(float(row["output_mw"]) for row in rows if row["hour"] == "2") == pytest.approx(132)
    assert [row["unit"] for row in rows if row["decision"] == "changed"] == ["Peak", "Spare"]
    split = reoptimise("causes", found["run"], *SURE)["causes"]
    assert split == pytest.approx({"Outage of Peak": 730, "Demand": 370})
    why_not = reoptimise("why-not", found["run"], "--unit", "Spare", *SURE)
    assert "leaves no plan. In hour 2, supply is short of demand by 32 MW." in why_not["summary"][0]
    assert "Spare is switched on in hour 2" in reoptimise("explain", found["run"])["summary"][0]


def test_why_not_is_solved(day):
    run = reoptimise("solve", day, *SURE)["run"]
    found = reoptimise("why-not", run, "--unit", "Peak", "--during", "2", *SURE)
    assert found["objective"] == pytest.approx(3700)
    assert "Keeping Peak off in hour 2 costs 500 (16%) more" in found["summary"][0]


def test_an_own_plan_or_a_run_is_the_reference(day, tmp_path):
    run = reoptimise("solve", day, "--to", plan := tmp_path / "plan.csv", *SURE)["run"]
    for reference in (run, plan):
        found = reoptimise("solve", day, "--demand", "-25@2", "--reference", reference, *SURE)
        assert (found["reference_objective"], found["objective"]) == pytest.approx((3200, 2500))
    first, peak, spare = town().units
    day.write_bytes(write_system(replace(town(), units=(first, replace(peak, up_hours=2), spare))))
    found = reoptimise("solve", day, "--reference", plan, *SURE)
    assert (found["reference_objective"], found["changed"]) == (None, 1)
    assert any("stops after 1 of its minimum 2 hours" in line for line in found["summary"])


def test_an_impossible_day_is_an_answer_that_names_the_hours(day):
    found = reoptimise("solve", day, "--demand", "+200@2-3", *SURE)
    assert (found["status"], found["objective"]) == ("infeasible", None)
    assert (
        "hours 2–3, supply is short of demand by 200 MWh in all, and by 160 MW in hour 2"
        in found["summary"][0]
    )


def test_a_history_resumes_and_explains_by_shap(day, tmp_path):
    folder = tmp_path / "history"
    first = reoptimise("history", folder, day, "--anomalies", 3, *SURE)
    stored = {path: path.read_bytes() for path in folder.iterdir()}
    again = reoptimise("history", folder, day, "--anomalies", 8, *SURE)
    assert again["kept"] > first["kept"] > 1
    assert "solved" not in [entry["status"] for entry in again["entries"][:4]]
    assert all(path.read_bytes() == content for path, content in stored.items())
    found = reoptimise(
        "solve", day, "--outage", "Peak@2", "--history", folder, "--method", "naibrec", *SURE
    )
    assert found["objective"] == pytest.approx(3700)
    why = reoptimise("explain", found["run"], "--unit", "Spare")
    assert why["usual_score"] + sum(why["shap"].values()) == pytest.approx(why["score"])
    raced = reoptimise("compare", found["run"], "--methods", "perfect,rote,cold", *SURE)["methods"]
    assert {m["method"]: round(m["trace"][-1][1]) for m in raced} == dict.fromkeys(
        ("rote", "cold", "perfect"), 3700
    )


def test_a_series_learns_file_by_file(day, tmp_path):
    folder, path = tmp_path / "history", tmp_path / "pack.lp"
    for limit, best in ((10, 23), (7, 17), (13, 30)):
        path.write_bytes(knapsack(limit))
        found = reoptimise("solve", path, "--history", folder, "--learn", *SURE)
        assert found["objective"] == best
    assert (found["reference_objective"], found["values"]) == (23, {"a": 1, "b": 1, "c": 1, "d": 0})
    assert [case.left.sum() for case in cases_in(case_files(folder))] == [0, 2, 1]
    assert reoptimise("causes", found["run"], *SURE)["causes"] == {"Right-hand sides": 7}
    assert reoptimise("why-not", found["run"], "--unit", "c", *SURE)["objective"] == 23
    refused = whyplan("reoptimise", "solve", day, "--history", folder)
    assert (refused.returncode, "variables differ from the history's" in refused.stderr) == (
        2,
        True,
    )


def test_a_history_refuses_a_strange_file_before_it_solves_any(day, tmp_path):
    (other := tmp_path / "pack.lp").write_bytes(knapsack())
    done = whyplan("reoptimise", "history", tmp_path / "history", day, other)
    assert (done.returncode, done.stderr.startswith("pack.lp: Its variables differ")) == (2, True)
    assert not (tmp_path / "history").exists()


def test_a_series_without_integers_is_solved_and_reported(tmp_path):
    path, report = tmp_path / "blend.lp", tmp_path / "report.html"
    for need in (2, 3):
        path.write_text(f"Minimize\n obj: 2 x\nSubject To\n c: x >= {need}\nEnd\n")
        found = reoptimise("solve", path, "--history", tmp_path / "history", "--learn", *SURE)
    assert (found["objective"], found["reference_objective"]) == (6, 4)
    assert whyplan("reoptimise", "export", found["run"], "--to", report).returncode == 0
    assert "solved whole" in report.read_text()


def test_names_stay_text(day, tmp_path):
    day.write_bytes(day.read_bytes().replace(b"Peak", b"=<img src=x>"))
    run = reoptimise("solve", day, "--demand", "-25@2", *SURE)["run"]
    for name in ("plan.csv", "plan.html"):
        assert whyplan("reoptimise", "export", run, "--to", tmp_path / name).returncode == 0
    assert "\n'=<img" in (tmp_path / "plan.csv").read_text()
    assert "<img src=x>" not in (tmp_path / "plan.html").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--hours", 9], "town.json: It has 3 hours, not 9"),
        (["--outage", "Nobody"], "There is no unit"),
        (["--history", "."], "holds no solved cases"),
        (["--history", "gone"], "Check the path"),
        (["--learn"], "Name one with --history"),
    ],
)
def test_bad_input_is_refused(day, options, cause):
    done = whyplan("reoptimise", "solve", day, *options, cwd=day.parent)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_fresh_process_prints_one_object(day):
    done = whyplan("reoptimise", "solve", day, "--hours", 2, "--seconds", 600, "--json", fresh=True)
    assert (json.loads(done.stdout)["objective"], done.stderr) == (pytest.approx(2400), "")
