import csv
from pathlib import Path

import pytest

from runs.store import listings
from tests.grids import CORNER
from tests.running import answer, run_example, whyplan

ROOT = Path(__file__).parents[2]


@pytest.fixture
def levels(tmp_path):
    (path := tmp_path / "levels.xsb").write_text(
        f"; 1\n<b>=A1</b>{CORNER}\n; 2\n#$@.#\n\n; 3\n#@ .#\n"
    )
    return path


def test_the_example_in_the_manual_runs(tmp_path):
    run_example(ROOT / "docs/grids.md", tmp_path)
    assert b"deletion test" in (tmp_path / "why.html").read_bytes()


def test_a_file_is_solved_explained_and_exported(levels, tmp_path):
    found = answer("grid", "solve", levels, "--to", tmp_path / "plans.csv")
    assert [(e["level"], e["solved"], e["moves"]) for e in found["levels"]] == [
        (1, True, "RRurD"),
        (2, False, ""),
        (3, True, "rr"),
    ]
    assert found["levels"][1]["obstacle"]["cells"] == [[0, 1]]
    rows = list(csv.DictReader((tmp_path / "plans.csv").read_text("utf-8-sig").splitlines()))
    assert [row["status"] for row in rows] == ["optimal", "infeasible", "optimal"]
    whyplan("grid", "export", found["run"], "--to", report := tmp_path / "plans.html")
    assert "&lt;b&gt;=A1" in report.read_text() and "<b>=A1" not in report.read_text()
    why = answer("grid", "explain", found["run"], "--move", 3, "--heuristic", "lm-cut")
    assert [each["letter"] for each in why["alternatives"] if each["taken"]] == ["u"]
    for number in (2, 3):
        done = whyplan("grid", "explain", found["run"], "--level", number)
        assert "deletion test" in done.stdout, done.stderr
    other = answer("grid", "solve", levels, "--heuristic", "blind")["run"]
    assert "median of expansions" in whyplan("runs", "compare", found["run"], other).stdout


def test_an_own_plan_is_checked(levels):
    [found] = answer("grid", "solve", levels, "--levels", 1, "--plan", "ud rrurd")["levels"]
    assert (found["moves"], found["status"], found["pushes"]) == ("udRRurD", "feasible", 3)
    beyond = answer("grid", "solve", levels, "--levels", 3, "--plan", "rrl")["run"]
    assert answer("grid", "explain", beyond, "--move", 3)["alternatives"] == []


def test_a_scenario_finds_its_map_and_makes_a_team(grid_data, tmp_path):
    found = answer("grid", "solve", grid_data / "movingai/arena.map.scen", "--levels", "0-1")
    assert [each["length"] for each in found["levels"]] == [1, 2]
    team = answer("grid", "solve", grid_data / "mapf/empty-8-8-random-1.scen", "--agents", 4)
    assert whyplan("grid", "export", team["run"], "--to", tmp_path / "team.html").returncode == 0
    assert team["levels"][0]["moves"].count(",") == 3
    assert answer("grid", "explain", team["run"], "--agent", 3, "--move", 2)["insight"]["masks"]
    ends = "--start", "11,1", "--goal", "12,1;14,1", "--neighbours", 4
    [tour] = answer("grid", "solve", grid_data / "movingai/arena.map", *ends)["levels"]
    assert tour["moves"] == "ddd"


def test_heuristics_race_and_are_compared_by_size(levels):
    racers = answer("grid", "race", levels, "--heuristics", "blind,lm-cut", "--search", "astar")[
        "racers"
    ]
    assert [each["length"] for each in racers] == [5, 5]
    assert racers[1]["expansions"] < racers[0]["expansions"]
    asked = "--domain", "maze", "--count", 2, "--largest", 16, "--heuristics", "euclidean,cnn"
    scores = answer("grid", "compare", *asked)["scores"]
    assert [(each["side"], each["solved"]) for each in scores] == [(8, 2), (8, 2), (16, 2), (16, 2)]


def test_trained_weights_are_used_and_kept_with_the_run(levels, tmp_path):
    (own := tmp_path / "own.xsb").write_text(CORNER)
    asked = "--networks", "cnn", "--steps", 2, "--generated", 0, "--width", 4
    folder = tmp_path / "nets"
    assert whyplan("grid", "train", folder, own, *asked).returncode == 0
    estimates = []
    for weights in (("--weights", folder), ()):
        run = answer("grid", "solve", own, "--heuristic", "cnn", *weights)["run"]
        estimates.append(answer("grid", "explain", run)["insight"]["estimate"])
    assert estimates[0] != pytest.approx(estimates[1], abs=0.01)
    assert "Pass that as --domain" in whyplan("grid", "train", tmp_path / "x", levels).stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--levels", "9"), "numbered from 1 to 3"),
        (("--levels", "a"), "no numbers"),
        (("--neighbours", 8), "level 1 (line 3): A sokoban level has no diagonal"),
        (("--levels", 3, "--start", "0,0"), "start at row 0, column 0 is inside a wall"),
        (("--levels", 1, "--plan", "rrr"), "Move 3 pushes the box"),
        (("--agents", 2), "Only a .scen file"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_run(levels, options, said):
    done = whyplan("grid", "solve", levels, *options)
    assert (done.returncode, listings()) == (2, []) and said in done.stderr
