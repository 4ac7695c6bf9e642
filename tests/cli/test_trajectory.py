from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.earth import distance_m
from core.errors import InputError
from runs.compare import compared
from runs.store import State, listings
from runs.trajectories import learning, questions
from runs.trajectories.inputs import Role
from runs.trajectories.settings import LearnSettings, PredictSettings
from runs.worker import execute
from tests.running import answer, run_example, whyplan
from tests.tracks import as_csv, flight, weighed


def done(run, watch=lambda found: None):
    if (progress := execute(run, watch)).refused:
        raise InputError(progress.message)
    assert progress.state is not State.FAILED, progress.message
    return run


def learned(tracks=None, flights=None, watch=lambda found: None, **settings):
    inputs = {Role.HISTORY: {"past.csv": as_csv(tracks or weighed(16))}}
    inputs |= {Role.FLIGHTS: {"now.csv": as_csv(flights)}} if flights else {}
    return done(learning.start_learning(LearnSettings(**settings), inputs), watch)


def test_predict_gives_the_promised_keys_and_the_part_still_to_fly(tmp_path):
    later = weighed(2, 20)
    (tmp_path / "past.csv").write_bytes(as_csv(weighed(20)))
    (tmp_path / "now.csv").write_bytes(as_csv([track.until(0.5) for track in later]))
    found = answer(
        "trajectory",
        "predict",
        tmp_path / "past.csv",
        "--flights",
        tmp_path / "now.csv",
        fresh=True,
    )
    assert found["run"] == listings()[0].run.id
    for track, each in zip(later, found["flights"], strict=True):
        first, last = each["points"][0], each["points"][-1]
        assert each["flight_id"] == track.id
        assert 0 < np.datetime64(first["timestamp"][:-1]).astype(int) - track.until(0.5).now <= 30
        assert first["altitude_ft"] == pytest.approx(30_184, abs=50)
        assert distance_m((last["latitude"], last["longitude"]), track.points[-1, :2]) < 100
        assert each["arrival"]["earliest"] < last["timestamp"] < each["arrival"]["latest"]


def test_plans_are_found_beside_the_history_and_one_of_another_pair_is_not_flown(tmp_path):
    tracks = [flight(k, 1, facts={"flight_plan_id": "AB"[k % 2]}) for k in range(14)]
    (tmp_path / "past.csv").write_bytes(as_csv(tracks))
    rows = "flight_plan_id,latitude,longitude\nA,50,8\nA,50,15\nB,30,-95\nB,42,-71\n"
    (tmp_path / "all_flight_plans.csv").write_text(rows)
    found = answer("trajectory", "predict", tmp_path / "past.csv", "--flight", "F13")
    assert "The routes of 2 filed plans were read." in found["notes"]
    assert any("do not lead" in note and note.endswith(": B.") for note in found["notes"])
    assert found["flights"][0]["errors"]["rmse_3d"] < 8000


def test_bad_input_gets_one_message_and_leaves_no_run(tmp_path):
    (few := tmp_path / "few.csv").write_bytes(as_csv(weighed(3)))
    refused = whyplan("trajectory", "predict", few, "--flights", few, "--json")
    assert (refused.returncode, refused.stdout, listings()) == (2, "", [])
    assert "few.csv: There are too few whole flights" in refused.stderr


def test_the_example_in_the_manual_runs(tmp_path):
    run_example(Path(__file__).parents[2] / "docs" / "trajectories.md", tmp_path)
    assert learning.study_of(listings()[0].run).generated
    assert (tmp_path / "vienna.safetensors").read_bytes() == learning.model_bytes(listings()[0].run)


def test_facts_that_are_not_known_ahead_are_left_out():
    def facts(**options):
        return set(learning.study_of(learned(**options)).facts) & {"weight", "colour"}

    assert facts(ignore="Colour") == {"weight"}
    assert facts(flights=[flight(20, 1, facts={"colour": "red"}).until(0.1)]) == {"colour"}
    with pytest.raises(InputError, match='no column "size"'):
        facts(ignore="size")


def test_a_name_stays_text_in_every_export():
    name = "=<script>alert(1)</script>"
    run = learned(flights=[replace(weighed(1, 20)[0].until(0.3), id=name)])
    question = done(questions.PREDICT.question(run, PredictSettings()))
    made = {suffix: each.make(question) for suffix, each in questions.FORECAST_DOWNLOADS.items()}
    assert f"'{name}".encode() in made[".csv"]
    assert name.encode() not in made[".html"] and b"&lt;script&gt;alert" in made[".html"]


def test_cancelled_training_keeps_the_model_and_the_finished_policies():
    def cancel(found):
        if found.stage.startswith("Cloning a policy for GAIL"):
            listings()[0].run.cancel()

    run = learned(train="cloning-single, gail", effort=0.01, watch=cancel)
    assert run.progress().state is State.CANCELLED
    assert [each.method for each in learning.study_of(run).learned] == ["cloning-single"]
    assert "cloning-single" in learning.saved_of(run).model.predictors


def test_a_model_with_a_policy_is_tested_saved_and_compared():
    run = learned(train="apprentice-single", effort=0.01)
    tested = done(questions.TEST.question(run, questions.TestSettings()))
    data = questions.trial_json(tested)
    assert data["flights"] == ["F12", "F13", "F14", "F15"] and len(data["scores"]) == 7 * 4
    assert not set(data["flights"]) & set(
        learning.saved_of(run).model.imitators["apprentice-single"].policies[0].flights
    )
    assert all(each.make(tested) for each in questions.TRIAL_DOWNLOADS.values())
    made = {suffix: each.make(run) for suffix, each in learning.DOWNLOADS.items()}
    inputs = {Role.HISTORY: {"m.safetensors": made[".safetensors"]}}
    again = done(learning.start_learning(LearnSettings(), inputs))
    *notes, device = (first := learning.study_of(run)).notes
    assert learning.study_of(again) == replace(first, notes=notes) and "on the CPU" in device
    assert compared(run, again)[1]["Second"][1] == "16"
