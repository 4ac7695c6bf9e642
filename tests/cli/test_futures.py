"""The commands for risk, dispatch, history and the network."""

from pathlib import Path

from tests.running import answer, run_example, whyplan

DOCS = Path(__file__).parents[2] / "docs"


def test_simulate_gives_the_keys_that_scripts_read_and_a_replay_agrees(data):
    asked = "--spread", 0.3, "--scenarios", 3, "--effort", 0.05
    found = answer(
        "schedule", "simulate", data / "psplib/j30/j3013_1.sm", "--seconds", 0.3, *asked, fresh=True
    )
    means = {name: each["mean_makespan"] for name, each in found["policies"].items()}
    assert means["perfect"] <= min(means["hindsight"], means["fixed_order"]) < means["rule"]
    assert all(
        each["p80_makespan"] == max(each["makespans"]) for each in found["policies"].values()
    )
    again = answer(
        "schedule", "replay", found["run"], *asked, "--scenario", 2, "--task", 9, "--instead", 30
    )
    assert again["makespan"] == found["policies"]["hindsight"]["makespans"][1]
    assert again["why"][0].startswith("Task 9 starts because") and again["why"][1].startswith(
        "Task 30"
    )


def test_a_real_projects_estimates_give_dates_and_a_report_that_keeps_text_as_text(data, tmp_path):
    source = next((data / "plans/real_projects").glob("C2011-12*tasks.csv"))
    found = answer("schedule", "risk", source, "--deadline", "2008-06-01", "--scenarios", 500)
    assert found["p50_date"] < found["p80_date"] and found["chance"]["scenarios"] == 500
    assert found["basis"][0].startswith("49 of 49 tasks")
    (path := tmp_path / "odd.csv").write_text("id,name,duration\n1,<img src=x>,4\n2,=1+1,5\n")
    for name in ("risk.html", "risk.csv"):
        assert whyplan("schedule", "risk", path, "--to", tmp_path / name).returncode == 0
    assert "<img src=x" not in (tmp_path / "risk.html").read_text()
    assert ",'=1+1," in (tmp_path / "risk.csv").read_text()
    refused = whyplan("schedule", "risk", path, "--outages", "Crane=4/1")
    assert (refused.returncode, "no resource or worker" in refused.stderr) == (2, True)


def test_the_example_on_uncertainty_runs(tmp_path):
    run_example(DOCS / "uncertainty.md", tmp_path)


def test_the_example_on_history_runs(tmp_path):
    run_example(DOCS / "history.md", tmp_path)


def test_the_example_on_the_network_runs(tmp_path):
    run_example(DOCS / "network.md", tmp_path)


def test_one_command_trains_a_network(tmp_path):
    small = "--rounds", 1, "--projects", 4, "--passes", 1, "--width", 8, "--depth", 1
    done = whyplan("schedule", "train", tmp_path / "net", *small)
    assert done.stdout.startswith("Round 1 of 1") and done.stderr == ""
    assert (tmp_path / "net/scheduler.safetensors").is_file()
