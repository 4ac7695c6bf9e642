import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from core.scheduling.writer import project_files
from runs.store import State, listings
from tests.projects import lifts
from tests.running import COMMAND, answer, eventually, hard_files, run_example, whyplan

ROOT = Path(__file__).parents[2]


@pytest.fixture
def table(tmp_path):
    for name, content in (project_files(lifts(), "lifts") | hard_files()).items():
        (tmp_path / name).write_bytes(content)
    return tmp_path / "lifts.tasks.csv"


def test_solve_then_explain(table):
    plan = answer("schedule", "solve", table, "--seconds", 5, "--seed", 1, fresh=True)
    assert (plan["status"], plan["makespan"], plan["lower_bound"]) == ("optimal", 7, 7)
    first = {"id": "A", "name": "", "start": 4, "finish": 7, "mode": 1, "workers": []}
    assert plan["tasks"][0] == first
    why = answer("schedule", "explain", plan["run"], "--task", "A")
    assert (why["run"], why["slack"]) == (plan["run"], 0)
    keys = ("task", "start", "finish", "reason", "resource", "offset")
    assert [[link[key] for key in keys] for link in why["chain"]] == [
        ["A", 4, 7, "resource", "crane", 4],
        ["B", 0, 4, "start", None, 0],
    ]
    costs = answer("schedule", "resources", plan["run"])
    assert (costs["critical_path"], costs["one_more_unit"][0]["saves"]) == (6, 1)
    assert whyplan("schedule", "explain", plan["run"], "--task", "Z").returncode == 2


def test_an_impossible_deadline_is_an_answer_without_a_plan(table):
    plan = answer("schedule", "solve", table, "--deadline", 6.5)
    assert (plan["status"], plan["makespan"], plan["tasks"]) == ("infeasible", None, [])


def test_an_exported_plan_passes_the_check_and_is_not_overwritten(table):
    run, saved = answer("schedule", "solve", table)["run"], table.with_name("plan.csv")
    assert whyplan("schedule", "export", run, "--to", saved).returncode == 0
    assert answer("schedule", "check", table, "--plan", saved)["status"] == "optimal"
    assert whyplan("schedule", "export", run, "--to", saved).returncode == 2


def test_an_own_plan_is_explained_compared_and_deleted(table):
    (own := table.with_name("own.csv")).write_text("id,start\nA,6\nB,0\nC,4\n")
    mine = answer("schedule", "check", table, "--plan", own)["run"]
    [link] = answer("schedule", "explain", mine, "--task", "A")["chain"]
    assert (link["reason"], link["offset"], link["could_start_earlier"]) == ("choice", 6, 2)
    ours = answer("schedule", "solve", table)["run"]
    assert "2 days shorter" in whyplan("runs", "compare", mine, ours).stdout
    whyplan("runs", "delete", mine)
    assert [row["run"] for row in answer("runs", "list")["runs"]] == [ours]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,duration,predecessors\na,1,b\nb,1,a\n", [], "task a → task b → task a"),
        ("id,duration,predecessors\na,1,[red]\x1b[2J\n", [], '"[red] [2J"'),
        ("", [], "bad.csv: The file is empty"),
        ("id,duration\na,1\n", ["--seconds", "nan"], "The setting seconds"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(tmp_path, content, options, message):
    (tmp_path / "bad.csv").write_text(content)
    done = whyplan("schedule", "solve", tmp_path / "bad.csv", "--json", *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_ctrl_c_keeps_the_best_plan(table):
    options = [
        "schedule",
        "solve",
        table.with_name("hard.tasks.csv"),
        "--seconds",
        "3600",
        "--json",
    ]
    with subprocess.Popen([*COMMAND, *options], stdout=subprocess.PIPE) as command:
        eventually(lambda: [each for each in listings() if each.run.has("result")])
        command.send_signal(signal.SIGINT)
        output, _ = command.communicate(timeout=90)
    assert (command.returncode, len(json.loads(output)["tasks"])) == (130, 200)
    assert listings()[0].progress.state is State.CANCELLED


@pytest.mark.parametrize("module", ["cli.schedule, cli.runs, cli.grid", "pages.navigation"])
def test_no_solver_is_loaded_for_help_or_in_the_server(module):
    script = f"import sys, {module}; print({{'numba', 'ortools'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"set()"


def test_the_example_in_the_manual_runs(tmp_path):
    run_example(ROOT / "docs/scheduling.md", tmp_path)
    assert b"What the resources cost" in (tmp_path / "wing.html").read_bytes()
