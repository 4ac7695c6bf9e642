"""`make cluster`: a study on real Dask workers, one of which is killed, equals a local one.

WHYPLAN names the command that they all run, such as that of an installed wheel. Each has a home,
a working folder and a temporary folder of its own.
"""

import json
import os
import re
import subprocess
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from benchmarks.browser import COMMAND

WHYPLAN = [os.environ["WHYPLAN"]] if "WHYPLAN" in os.environ else COMMAND
STUDY = "study run schedule.solve generated-90-3.tasks.csv --vary iterations=20000..90000 --vary method=search,auto --fix iterations=500 --combinations 10 --json"  # noqa: E501


@pytest.fixture
def machine(tmp_path):
    def start(name, command):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        own = {"WHYPLAN_HOME": str(folder / "home"), "TMPDIR": str(folder), "PYTHONPATH": ""}
        process = psutil.Popen(
            [*WHYPLAN, *command.split()],
            cwd=folder,
            env=os.environ | own,
            stdout=subprocess.PIPE,
            text=True,
        )
        stack.callback(kill, process)
        return process

    with ExitStack() as stack:
        yield start


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            each.kill()


def searched(process):
    found = json.loads(process.communicate(timeout=900)[0])
    assert len(found["trials"]) == found["planned"] and found["confirmation"]
    return [(t["combination"], t["seed"], t["value"]) for t in found["trials"] if not t["fresh"]]


def trials_in(home):
    results = (json.loads(path.read_text()) for path in home.glob("runs/*/result.json"))
    return sum(len(each["content"]["trials"]) for each in results)


def test_a_study_on_a_cluster_that_loses_a_worker_equals_a_local_one(machine, tmp_path):
    for name in ("alone", "client"):
        assert machine(name, "schedule generate --tasks 90 --seed 3").wait() == 0
    local = searched(machine("alone", STUDY))
    scheduler = machine("scheduler", "cluster scheduler --port 0")
    address = re.search(r"tcp://\S+", scheduler.stdout.readline())[0]
    workers = [machine(f"worker-{k}", f"cluster worker {address}") for k in range(2)]
    assert all("joined" in worker.stdout.readline() for worker in workers)
    nodes = [each for node in (scheduler, *workers) for each in (node, *node.children())]
    listening = [c for each in nodes for c in each.net_connections() if c.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}

    study = machine("client", f"{STUDY} --cluster {address}")
    while trials_in(tmp_path / "client" / "home") < 1 and study.poll() is None:
        time.sleep(0.02)
    kill(workers[0])
    assert trials_in(tmp_path / "client" / "home") < len(local)
    assert searched(study) == local
    assert not list(tmp_path.glob("worker-*/home"))

    training = (
        "grid train networks --domain maze --networks cnn --steps 2 --generated 60 --rounds 0"
    )
    assert machine("alone", training).wait() == 0
    assert machine("client", f"{training} --cluster {address}").wait() == 0
    [ours], [theirs] = (tmp_path.glob(f"{name}/networks/*") for name in ("alone", "client"))
    assert ours.read_bytes() == theirs.read_bytes()
