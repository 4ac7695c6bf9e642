import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from runs.job import Settings
from runs.queue import Queue
from runs.scheduling.downloads import plan_json
from runs.scheduling.jobs import COSTS
from runs.store import Progress, State, listings
from runs.worker import execute
from tests.running import endless_run, eventually, quick_run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def queue():
    opened = Queue()
    opened.open()
    yield opened
    opened.close()


def ended(run):
    eventually(lambda: not run.progress().active)
    return run.progress()


def workers():
    return [p for p in psutil.Process().children() if "runs.worker" in p.cmdline()]


def test_runs_wait_for_cores_and_a_cancel_keeps_the_best_plan(queue):
    first, dropped, last = endless_run(), quick_run(), quick_run()
    for run in (first, dropped, last):
        queue.submit(run)
    eventually(lambda: first.has("result"))
    assert last.progress().state is State.QUEUED
    dropped.cancel()
    first.cancel()
    assert [ended(run).state for run in (first, dropped, last)] == [
        "cancelled",
        "cancelled",
        "done",
    ]
    assert len(plan_json(first)["tasks"]) == 200
    assert not dropped.has("result")


def test_a_killed_worker_fails_with_its_cause_and_harms_no_other_run(queue):
    victim, other = endless_run(), quick_run()
    queue.submit(victim)
    queue.submit(other)
    eventually(lambda: victim.has("result"))
    [worker] = workers()
    worker.kill()
    assert ended(other).state is State.DONE
    assert victim.progress().state is State.FAILED
    assert "SIGKILL" in victim.progress().message


def test_deleting_a_running_run_stops_it(queue):
    run, other = endless_run(), quick_run()
    queue.submit(run)
    queue.submit(other)
    eventually(lambda: run.has("result"))
    run.delete()
    assert ended(other).state is State.DONE
    assert not run.folder.exists()


def test_queued_runs_survive_a_restart():
    run, queue = quick_run(), Queue()
    run.write("progress", Progress(State.QUEUED))
    queue.open()
    try:
        assert ended(run).state is State.DONE
    finally:
        queue.close()


def test_one_side_process_answers_questions_and_is_replaced_if_killed(queue):
    def answered():
        execute(run := quick_run())
        queue.ask(question := COSTS.question(run, Settings()))
        assert ended(question).state is State.DONE
        [side] = [p for p in workers() if "--once" not in p.cmdline()]
        return side

    side = answered()
    assert answered() == side
    side.kill()
    side.wait(timeout=90)
    assert answered() != side


def test_workers_end_with_the_server():
    script = (
        "from runs.queue import QUEUE; from tests.running import endless_run\n"
        "QUEUE.open(); QUEUE.submit(endless_run()); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=ROOT, stdin=subprocess.PIPE
    ) as server:
        run = eventually(listings)[0].run
        eventually(lambda: run.has("result"))
        server.kill()
    assert ended(run).state is State.FAILED


def test_a_solver_that_overruns_is_stopped():
    script = (
        "import dataclasses, time; from runs import jobs, worker\n"
        "from runs.scheduling import starting as s\n"
        "from tests.running import hard_files\n"
        "asleep = dataclasses.replace(s.SOLVE, work=lambda *_: time.sleep(600))\n"
        "jobs.jobs_of('schedule')[s.SOLVE.name] = asleep\n"
        "worker.OVERRUN_SECONDS = 0\n"
        "worker.execute(s.start_solve(hard_files(), s.SolveSettings(seconds=0.1)))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=90).returncode == 1
    assert "overran" in listings()[0].progress.message
