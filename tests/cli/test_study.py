"""Studies from the command line. Trials run in threads, but where processes are the subject."""

import operator
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from core import batches
from core.scheduling.generator import random_project
from core.scheduling.writer import project_files
from runs.store import State, listings
from runs.studies import job
from runs.studies.instances import grouped
from tests.running import answer, run_example, whyplan

ASKED = ["--vary", "iterations=5,3000", "--vary", "objective=end,balanced", "--fix", "iterations=5"]


@pytest.fixture
def threads(monkeypatch):
    pool = ThreadPoolExecutor(1)
    team = SimpleNamespace(count=1, where="a thread", executor=pool, close=lambda: None)
    monkeypatch.setattr(batches, "Processes", lambda count: team)


@pytest.fixture
def project(tmp_path):
    for name, content in project_files(random_project(40, 3, seed=2), "forty").items():
        (tmp_path / name).write_bytes(content)
    return tmp_path / "forty.tasks.csv"


def outcomes(found):
    return [{k: v for k, v in each.items() if k != "seconds"} for each in found["trials"]]


def test_a_study_finds_the_setting_that_matters_and_resumes_where_it_stopped(
    project, threads, monkeypatch
):
    whole = answer("study", "run", "schedule.solve", project, *ASKED)
    assert whole["recommended"]["iterations"] == 3000
    assert whole["confirmation"]["verdict"] == "better"
    assert whole["importance"]["quality"]["objective"] == pytest.approx(0, abs=1e-6)
    seeds = [{t["seed"] for t in whole["trials"] if t["fresh"] == fresh} for fresh in (False, True)]
    assert seeds == [{0, 1}, {2, 3, 4, 5, 6}] and len(whole["trials"]) == whole["planned"] == 20
    alone = answer("schedule", "solve", project, "--iterations", 5, "--seed", 1)
    assert alone["makespan"] == whole["trials"][1]["value"]

    done, tried = [], job.tried

    def counted(order):
        done.append(order.trial.key)
        if len(done) == 4:
            listings()[0].run.cancel()
        return tried(order)

    monkeypatch.setattr(job, "tried", counted)
    assert whyplan("study", "run", "schedule.solve", project, *ASKED).returncode == 130
    stopped = listings()[0].run.id
    assert 3 <= len(answer("study", "show", stopped)["trials"]) <= 4
    assert outcomes(answer("study", "resume", stopped))[:10] == outcomes(whole)[:10]
    assert len(done) <= 21
    assert "nothing to resume" in whyplan("study", "resume", stopped).stderr


def test_a_question_is_studied_by_any_figure_of_its_result(project, threads):
    run = answer("schedule", "solve", project, "--iterations", 100)["run"]
    asked = ["schedule.risk", run, "--vary", "spread=0,0.5", "--fix", "scenarios=20"]
    found = answer("study", "run", *asked, "--measure", "ends.count", "--fresh-seeds", 1)
    assert {each["value"] for each in found["trials"]} == {20}
    refused = whyplan("study", "run", *asked, "--measure", "length")
    assert refused.returncode == 2 and "no figure" in refused.stderr and "forced" in refused.stderr


def test_a_flight_is_studied_without_its_weather_file(threads, tmp_path):
    from tests.flights import forecast

    forecast().to_netcdf(weather := tmp_path / "winds.nc")
    planned = answer("flight", "plan", "EHAM", "EDDF", "--weather", weather, "--scenarios", 4)
    weather.unlink()
    asked = ["--vary", "payload_kg=1000,15000", "--seeds", 1, "--fresh-seeds", 1]
    found = answer("study", "run", "flight.plan", planned["run"], *asked)
    assert found["trials"][0]["value"] == pytest.approx(planned["trip_fuel_kg"], abs=1)
    assert found["recommended"] == {"payload_kg": 1000}


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("speed=1..2", 'no setting "speed"'),
        ("seed=1,2", 'no setting "seed"'),
        ("iterations=9..1", "the lower first"),
        ("iterations=0..9", "greater than 0"),
        ("iterations=1.5,2", "valid integer"),
        ("method=auto..rule", "two numbers"),
        ("iterations", "two values or more"),
    ],
)
def test_bad_values_are_refused_and_leave_nothing(project, home, vary, message):
    done = whyplan("study", "run", "schedule.solve", project, "--vary", vary)
    assert done.returncode == 2 and message in done.stderr
    assert not list(home.glob("runs/*"))


def test_a_cluster_that_does_not_answer_fails_the_study_and_keeps_it(project, monkeypatch):
    monkeypatch.setattr(batches, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        done = whyplan("study", "run", "schedule.solve", project, *ASKED, "--cluster", address)
    assert done.returncode == 1 and "No cluster answers" in done.stderr
    assert listings()[0].progress.state is State.FAILED


def test_work_that_ends_its_process_is_lost_alone():
    items = [partial(abs, -1), partial(os._exit, 9), partial(abs, -2)]
    with batches.workers("", 1) as team:
        found = [each for _, each in batches.each_done(team, operator.call, items, bool)]
    assert found[::2] == [1, 2] and isinstance(found[1], batches.Lost)


def test_uploads_are_grouped_by_instance():
    names = ["a.tasks.csv", "a.resources.csv", "b.sm", "c.scen", "c.map"]
    groups = [list(each) for each in grouped(dict.fromkeys(names, b""))]
    assert groups == [names[:2], ["b.sm"], names[3:]]


def test_the_example_in_the_manual_runs(tmp_path):
    run_example(Path(__file__).parents[2] / "docs/studies.md", tmp_path)
    assert b"What each setting does" in (tmp_path / "study.html").read_bytes()
