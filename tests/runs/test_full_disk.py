"""A full disk fails the run at hand, and leaves the store as it was."""

import errno
from dataclasses import replace
from pathlib import Path

import pytest

from core.errors import FULL_DISK, MachineError
from runs import jobs
from runs.scheduling.jobs import SOLVE, result_of
from runs.store import Progress, State, listings
from runs.worker import execute
from tests.running import quick_run, whyplan


@pytest.fixture
def fill(monkeypatch):
    def no_room(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill():
        for name in ("write_bytes", "write_text"):
            monkeypatch.setattr(Path, name, lambda path, content, *_: no_room(path, content))

    return fill


def test_a_run_fails_with_the_cause_and_keeps_its_best_plan(fill, monkeypatch, home):
    execute(earlier := quick_run())

    def work(run, settings, sink):
        sink.report(found := SOLVE.work(run, settings, sink))
        fill()
        return found

    monkeypatch.setitem(jobs.jobs_of("schedule"), SOLVE.name, replace(SOLVE, work=work))
    execute(run := quick_run())
    assert [(each.progress.state, each.progress.message) for each in listings()] == [
        (State.FAILED, FULL_DISK),
        (State.DONE, earlier.progress().message),
    ]
    assert result_of(run)[1].makespan == 7 and not list(home.rglob("*.draft"))


def test_a_new_run_is_refused_and_leaves_nothing(fill, home):
    fill()
    with pytest.raises(MachineError, match="disk is full"):
        quick_run()
    assert not list(home.glob("runs/*"))


def test_runs_can_still_be_listed_cancelled_and_deleted(fill):
    abandoned, waiting = quick_run(), quick_run()
    abandoned.mark(Progress(State.RUNNING))
    (abandoned.folder / "reserve.json").unlink()
    waiting.mark(Progress(State.QUEUED))
    fill()
    assert [each.state for each in listings()] == ["queued, number 1", "failed"]
    waiting.cancel()
    assert not waiting.progress().active
    assert whyplan("runs", "delete", abandoned.id, waiting.id).returncode == 0 and not listings()
