"""Ten browser sessions start thirty runs, while workers are killed and the server restarts."""

import os
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.browser import chromium, served
from benchmarks.table import Rows, Setup
from runs.store import Listing, State, listings

_SESSIONS, _EACH, _PATIENCE_S = 10, 3, 900
_BUTTONS = (
    "Solve the wing assembly",
    "Solve the room",
    "Re-optimise the day",
    "Run the day at Newark",
    "Learn from these flights",
)


def _start(tab: Page, address: str, button: str) -> None:
    tab.goto(address)
    tab.get_by_role("button", name=button).click()
    tab.wait_for_url("**run=*")


def _until(condition: Callable[[list[Listing]], object]) -> None:
    end = time.monotonic() + _PATIENCE_S
    while not condition(listings()):
        if time.monotonic() > end:
            raise AssertionError("The queue is stuck.")
        time.sleep(0.1)


def _kill_a_worker(server: int) -> None:
    """Kill the process that holds a run's lock."""

    def killed(found: list[Listing]) -> bool:
        for worker in psutil.Process(server).children():
            with suppress(psutil.Error):
                if any(file.path.endswith("/lock") for file in worker.open_files()):
                    worker.kill()
                    return True
        return False

    _until(killed)


def _results() -> dict[str, bytes]:
    done = (each.run for each in listings() if each.progress.state is State.DONE)
    return {run.id: (run.folder / "result.json").read_bytes() for run in done}


def _place_shown(tab: Page, address: str) -> str:
    last = max(listings(), key=lambda each: each.place).run
    tab.goto(f"{address}/{last.request.domain}?run={last.id}")
    return tab.get_by_text("in the queue").inner_text()


def load(setup: Setup) -> Rows:
    """Every check that fails raises an error."""
    rng, began = random.Random(setup.seed), time.perf_counter()
    with tempfile.TemporaryDirectory() as home, chromium(maps=False) as browser:
        os.environ["WHYPLAN_HOME"] = home
        tabs = [browser.new_page() for _ in range(_SESSIONS)]
        with served(Path(home)) as (address, server):
            for k, tab in enumerate(tabs * _EACH):
                tab.set_default_timeout(120_000)
                _start(tab, address, rng.choice(_BUTTONS))
                if k % _SESSIONS == _SESSIONS // 2:
                    _kill_a_worker(server)
            shown, finished = _place_shown(tabs[0], address), _results()
            max(listings(), key=lambda each: each.place).run.cancel()
            waiting = sum(bool(each.place) for each in listings())
            workers = psutil.Process(server).children(recursive=True)
            psutil.Process(server).kill()
        orphans = psutil.wait_procs(workers, 30)[1]
        with served(Path(home)) as (address, _):
            _until(lambda found: not any(each.progress.active for each in found))
        ended = [each.progress for each in listings()]
        assert len(ended) == _SESSIONS * _EACH and all(each.message for each in ended)
        assert finished.items() <= _results().items() and waiting
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in orphans)
    causes = Counter(f"{e.state}: {e.message * (e.state is not State.DONE)}" for e in ended)
    yield from ({"What": cause, "Figure": str(count)} for cause, count in causes.most_common())
    yield {"What": "done before the restart, and unchanged", "Figure": str(len(finished))}
    yield {"What": "queued at the restart", "Figure": str(waiting)}
    yield {"What": "the last in line was told", "Figure": shown}
    yield {"What": "seconds in all", "Figure": f"{time.perf_counter() - began:.0f}"}


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {"load": load}
