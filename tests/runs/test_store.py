import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from core.errors import InputError
from core.reoptimise.history import cases_in
from core.scheduling.writer import project_files
from runs import jobs
from runs.airport import downloads as airport
from runs.airport.choice import study_of
from runs.airport.jobs import WORTH, day_json
from runs.flight import diversion
from runs.flight.downloads import DOWNLOADS
from runs.flight.enroute import BRANCH, COVER, REPLAY, TRIAL
from runs.flight.jobs import OWN
from runs.flight.settings import OwnSettings
from runs.grids import sizes, solving
from runs.grids.questions import RACE_DOWNLOADS, REASON_DOWNLOADS
from runs.job import Settings
from runs.reoptimise import reports
from runs.reoptimise.building import files_of
from runs.scheduling.downloads import offered, plan_json
from runs.scheduling.jobs import COSTS, SOLVE
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import start_solve
from runs.store import Progress, Run, State, listings, open_run
from runs.studies import job as studies
from runs.trajectories import learning, questions
from runs.worker import execute
from tests.projects import lifts
from tests.running import quick_run


def test_a_run_keeps_its_inputs_settings_versions_and_result():
    run = quick_run()
    assert execute(run).state is State.DONE
    again = open_run(run.id)
    assert again.inputs() == project_files(lifts(), "lifts")
    assert again.request.settings["seed"] == 0
    assert "ortools" in again.request.versions
    assert plan_json(again)["makespan"] == 7


def test_a_run_stored_in_format_1_opens_whole(home):
    shutil.copytree(Path(__file__).parent / "format_1", home / "runs")
    [listing] = listings()
    assert listing.progress.state is State.DONE
    assert [task["start"] for task in plan_json(listing.run)["tasks"]] == [4, 0, 4]
    assert COSTS.result_of(COSTS.question(listing.run, Settings())).critical_path == 6


def test_a_dated_plan_with_workers_stored_in_format_1_opens_whole(home):
    shutil.copytree(Path(__file__).parent / "hangar_format_1", home / "runs")
    [listing] = listings()
    first = plan_json(listing.run)["tasks"][0]
    assert (first["start_date"], len(first["workers"])) == ("2027-03-01 06:00", 3)
    assert all(each.make(listing.run) for each in offered(listing.run).values())


def test_a_flight_and_its_scenario_stored_in_format_1_open_whole(home):
    shutil.copytree(Path(__file__).parent / "flight_format_1", home / "runs")
    [listing] = listings()
    stored = json.loads(DOWNLOADS[".json"].make(listing.run))
    assert (stored["trip_fuel_kg"], stored["risk"]["scenarios"]) == (1841.9, 4000)
    assert all(each.make(listing.run) for each in DOWNLOADS.values())
    execute(question := OWN.question(listing.run, OwnSettings()))
    assert OWN.result_of(question).fuel.trip == pytest.approx(1841.9, rel=0.01)


def test_a_diversion_and_a_flight_in_the_air_stored_in_format_1_open_whole(home):
    for folder in ("flight_format_1", "diversion_format_1"):
        shutil.copytree(Path(__file__).parent / folder, home / "runs", dirs_exist_ok=True)
    diverted, planned = (each.run for each in listings())
    assert diversion.diversion_json(diverted)["ranked"][0]["landing_fuel_kg"] == 5769
    assert all(each.make(diverted) for each in diversion.DOWNLOADS.values())
    for asked, said in (
        (REPLAY, "EHLE"),
        (TRIAL, "−234 kg"),
        (BRANCH, "1,698 kg"),
        (COVER, "EBSL"),
    ):
        [folder] = planned.folder.glob(f"answers/{asked.job.name}-*")
        assert said in asked.panels(*asked.answer(Run(folder)))[0].lines[0]
        assert all(each.make(Run(folder)) for each in asked.downloads.values())


def test_an_airport_day_and_a_choice_model_stored_in_format_1_open_whole(home):
    shutil.copytree(Path(__file__).parent / "airport_format_1", home / "runs")
    model, day = (each.run for each in listings())
    stored = day_json(day)
    assert (stored["expected_cost"]["dynamic"], len(stored["runways"]["forecast"])) == (56.725, 24)
    assert WORTH.result_of(WORTH.question(day, Settings())).all_day == pytest.approx(45.7, abs=0.05)
    assert study_of(model).chosen.log_likelihood == pytest.approx(-84.208, abs=0.001)
    assert all(each.make(day) for each in airport.DOWNLOADS.values())
    assert all(each.make(model) for each in airport.CHOICE_DOWNLOADS.values())


def test_a_trajectory_model_stored_in_format_1_opens_whole_and_predicts_as_it_did(home):
    shutil.copytree(Path(__file__).parent / "trajectory_format_1", home / "runs")
    run = listings()[0].run
    assert all(each.make(run) for each in learning.DOWNLOADS.values())
    [stored] = (Run(folder) for folder in run.folder.glob("answers/*predict*"))
    [tested] = (Run(folder) for folder in run.folder.glob("answers/*test*"))
    assert all(each.make(stored) for each in questions.FORECAST_DOWNLOADS.values())
    assert all(each.make(tested) for each in questions.TRIAL_DOWNLOADS.values())
    before = questions.PREDICT.result_of(stored).flights[0]
    for method in learning.study_of(run).methods:
        asked = questions.PredictSettings(
            **stored.request.settings | {"method": method, "coverage": 0.8}
        )
        execute(again := questions.PREDICT.question(run, asked))
        now = questions.PREDICT.result_of(again).flights[0]
        assert now.chances == pytest.approx(before.chances, abs=0.01)
        assert now.arrival[1:] == pytest.approx(before.arrival[1:], abs=5)


def test_levels_and_a_comparison_stored_in_format_1_open_whole(home):
    shutil.copytree(Path(__file__).parent / "grid_format_1", home / "runs")
    compared, solved = (each.run for each in listings())
    assert [each["moves"] for each in solving.batch_json(solved)["levels"]] == ["RRurD", ""]
    assert [each.solved for each in sizes.sizes_of(compared).scores] == [2, 2]
    [explained], [raced] = (solved.folder.glob(f"answers/*{job}*") for job in ("explain", "race"))
    for run, kinds in (
        (solved, solving.DOWNLOADS),
        (compared, sizes.DOWNLOADS),
        (Run(explained), REASON_DOWNLOADS),
        (Run(raced), RACE_DOWNLOADS),
    ):
        assert all(each.make(run) for each in kinds.values())


def test_a_re_optimised_plan_and_a_history_stored_in_format_1_open_whole(home):
    shutil.copytree(Path(__file__).parent / "reoptimise_format_1", home / "runs")
    solved, built = (each.run for each in listings())
    found = reports.plan_json(solved)
    assert (found["objective"], found["reference_objective"], found["changed"]) == (4300, 3200, 2)
    cases = cases_in(files_of(built))
    assert [(case.cost, case.evidence is None) for case in cases[:1]] == [(3200, True)]
    assert len(cases) == reports.built_of(built).kept > 1
    asked = [(Run(path), reports.ANSWER_DOWNLOADS) for path in solved.folder.glob("answers/*")]
    assert len(asked) == 3
    for run, kinds in ((solved, reports.DOWNLOADS), (built, reports.HISTORY_DOWNLOADS), *asked):
        assert all(each.make(run) for each in kinds.values())


def test_a_study_stored_in_format_1_opens_whole_and_goes_on(home):
    shutil.copytree(Path(__file__).parent / "study_format_1", home / "runs")
    run = listings()[0].run
    before = studies.study_of(run)
    assert before.confirmation and all(each.make(run) for each in studies.DOWNLOADS.values())
    run.write("result", replace(before, trials=before.trials[:-1], confirmation=None))
    run.mark(Progress(State.CANCELLED))
    assert execute(studies.resumed(run)).state is State.DONE
    assert [each.value for each in studies.study_of(run).trials] == [7] * before.planned


@pytest.mark.parametrize("run_id", ["", "..", "../runs", "0" * 12, "0" * 12 + "\n", "/etc"])
def test_only_the_id_of_a_stored_run_opens(run_id):
    execute(quick_run())
    with pytest.raises(InputError, match="There is no run"):
        open_run(run_id)


def test_bad_input_stores_nothing(home):
    with pytest.raises(InputError):
        start_solve({"a.rcp": b"3 1"}, SolveSettings())
    assert not home.exists()


@pytest.mark.parametrize(
    ("content", "message"), [("{", "damaged"), (json.dumps({"format": 99}), "newer whyplan")]
)
def test_an_unreadable_run_is_listed_with_its_cause_and_can_be_deleted(content, message):
    execute(run := quick_run())
    (run.folder / "request.json").write_text(content)
    [listing] = listings()
    assert message in listing.progress.message
    listing.run.delete()
    assert not run.folder.exists()


def test_a_running_run_without_a_worker_has_failed():
    run = quick_run()
    run.write("progress", Progress(State.RUNNING))
    with run.lock():
        assert run.progress().state is State.RUNNING
    assert run.progress().state is State.FAILED


def test_a_crash_is_stored_with_its_cause(monkeypatch):
    monkeypatch.setitem(jobs.jobs_of("schedule"), SOLVE.name, replace(SOLVE, work=lambda *_: 1 / 0))
    progress = execute(run := quick_run())
    assert (progress.state, progress.message[:17]) == (State.FAILED, "ZeroDivisionError")
    assert "Traceback" in (run.folder / "error.log").read_text()


def test_an_answer_is_kept_and_not_computed_again(monkeypatch):
    execute(run := quick_run())
    first = execute(COSTS.question(run, Settings()))
    monkeypatch.setitem(jobs.jobs_of("schedule"), COSTS.name, None)
    assert execute(COSTS.question(run, Settings(), again=True)) == first
    assert first.state is State.DONE
