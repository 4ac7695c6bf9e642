import json
from pathlib import Path

import pytest

from core.errors import InputError
from explain.flight.diversion import views
from runs.compare import compared
from runs.flight.diversion import (
    DOWNLOADS,
    DivertSettings,
    diversion_json,
    diversion_of,
    start_diversion,
)
from runs.flight.downloads import DOWNLOADS as PLAN_DOWNLOADS
from runs.flight.enroute import BRANCH, COVER, REPLAY, TRIAL
from runs.flight.jobs import start_plan
from runs.flight.landing import Files, Role
from runs.flight.settings import PlanSettings
from runs.flight.sources import Sources
from runs.store import State, listings
from runs.worker import execute
from tests.running import answer, run_example, whyplan

DOCS = Path(__file__).parents[2] / "docs"
ALPS = {"at": "46.3,8.1", "level": 350, "mass_kg": 65_000, "fuel_kg": 6000}
OPTIONS = [part for name, value in ALPS.items() for part in (f"--{name.replace('_', '-')}", value)]


def diverted(files=None, **changes):
    run = start_diversion(DivertSettings.checked(ALPS | changes), Files.by_role(files or {}))
    if (progress := execute(run)).refused:
        raise InputError(progress.message)
    assert progress.state is State.DONE, progress.message
    return run


def test_divert_gives_the_promised_keys(tmp_path):
    (reports := tmp_path / "metar.txt").write_text("LIMC 151420Z 26045KT 9999 BKN030", "utf-16")
    found = answer(
        "flight",
        "divert",
        *OPTIONS,
        "--aircraft",
        "A320",
        "--event",
        "medical",
        "--reports",
        reports,
        fresh=True,
    )
    times = [each["time_min"] for each in found["ranked"]]
    assert found["run"] == listings()[0].run.id and times == sorted(times) and 10 < times[0] < 20
    assert all(1200 < each["landing_fuel_kg"] < 6000 for each in found["ranked"])
    reasons = {each["airport"]: each["reason"] for each in found["rejected"]}
    assert "crosswind of 45 kt" in reasons["LIMC"] and "too short" in reasons["LSZA"]


def test_an_impossible_state_exits_with_its_cause_and_leaves_no_run():
    done = whyplan("flight", "divert", *OPTIONS, "--fuel-kg", 30_000)
    assert (done.returncode, done.stdout, listings()) == (2, "", [])
    assert "more fuel than the A320's tanks hold" in done.stderr


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"at": "91,0"}, "off the earth"),
        ({"level": 35_000}, "above the A320's ceiling"),
        ({"mass_kg": None}, "state is missing"),
        ({"event": "engine"}, "Did you mean engine-out"),
        ({"wind": "west"}, "not a wind"),
        ({"approved": "LIMC XXXX"}, "The approved airports: There is no airport"),
        ({"leak_per_min_kg": 50}, "no fuel-leak"),
    ],
)
def test_bad_input_is_named(changes, said):
    with pytest.raises(InputError, match=said):
        diverted(**changes)


def test_files_for_a_diversion_and_its_exports():
    area = {
        "type": "Polygon",
        "coordinates": [[[8.4, 47.3], [8.7, 47.3], [8.7, 47.6], [8.4, 47.6]]],
    }
    named = {"type": "Feature", "geometry": area, "properties": {"name": "<img src=x>"}}
    files = {
        Role.APPROVED: {"ours.csv": b"\xef\xbb\xbfName;ICAO\r\nNEW one;lszh\r\nGeneva;GVA\r\n"},
        Role.AREAS: {"zone.json": json.dumps(named).encode()},
    }
    run = diverted(files, unit="lb")
    found = diversion_json(run)
    assert [each["airport"] for each in found["ranked"]] == ["LSGG"]
    assert (
        next(each for each in found["rejected"] if each["airport"] == "LSZH")["faults"][0]["rule"]
        == "airspace"
    )
    assert b"landing_fuel_lb" in DOWNLOADS[".csv"].make(run)
    report = DOWNLOADS[".html"].make(run)
    assert b"Terrain is not checked" in report and b"<img src=x>" not in report
    assert "LSGG in the first" in compared(run, diverted(event="medical"))[0]
    assert views.scene(*diversion_of(run), whole=True).view[1, 0] > 10


def test_questions_about_a_plan_and_their_reports():
    execute(
        run := start_plan(
            PlanSettings(origin="LFPG", destination="LIRF", sample="squall-line"), Sources()
        )
    )

    def ask(asked, **settings):
        question = asked.job.question(run, asked.job.settings.checked(settings))
        if (progress := execute(question)).refused:
            raise InputError(progress.message)
        assert progress.state is State.DONE, progress.message
        assert all(each.make(question) for each in asked.downloads.values())
        return asked.json(question)

    flown = ask(
        REPLAY,
        policy="learned",
        close="45.9,7.9,30",
        close_at_min=5,
        event="medical",
        event_at_min=60,
    )
    assert (flown["ending"], flown["airport"]) == (
        "event",
        flown["diversion"]["ranked"][0]["airport"],
    )
    assert all(len(each["shap"]) == 4 for each in flown["decisions"])
    report = PLAN_DOWNLOADS[".html"].make(run).decode()
    assert "Decision log" in report and flown["decisions"][-1]["at"] in report
    costs = {
        name: each["mean_cost_kg"] for name, each in ask(TRIAL, scenarios=2)["policies"].items()
    }
    assert len(costs) == 9 and costs["perfect"] <= 1.002 * min(costs.values())
    branching = ask(BRANCH)
    assert branching["meets_limits"] and branching["cost_kg"] <= branching["unbranched"]["cost_kg"]
    assert {
        each["airport"] for each in ask(COVER, approved="LFPG LIRF", max_minutes=25)["stretches"]
    } == {"LFPG", None, "LIRF"}
    for settings, said in (
        ({"scenario": 5000}, "The plan has 4,000 fresh"),
        ({"event": "medical"}, "go together"),
        ({"close": "46,8"}, "not a circle"),
        ({"closed_airports": "FCO"}, "destination-closed"),
    ):
        with pytest.raises(InputError, match=said):
            ask(REPLAY, **settings)


@pytest.mark.parametrize("page", ["in-flight.md", "diversion.md"])
def test_the_example_in_the_manual_runs(page, tmp_path):
    run_example(DOCS / page, tmp_path)
    assert "Not for operational use" in next(tmp_path.glob("*.html")).read_text()
