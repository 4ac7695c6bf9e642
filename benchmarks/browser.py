"""The real app in a real browser, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.table import Rows

COMMAND = [sys.executable, str(Path(__file__).parents[1] / "__main__.py")]
GANTT = "[class*='-gantt'] .js-plotly-plot"


def chromium_path() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(maps: bool = True) -> Iterator[Browser]:
    """Without a GPU, drawing `maps` takes most of a core for as long as one is on the page."""
    options = ["--disable-gpu", *["--disable-3d-apis"] * (not maps)]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=options)
        yield browser
        browser.close()


@contextmanager
def served(home: Path, apart: bool = False) -> Iterator[tuple[str, int]]:
    """Start the app on a free port, and give its address and process id. No page is requested.

    `apart` gives it a session of its own, so that other processes cannot starve its workers.
    """
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [*COMMAND, "app", "--no-browser", "--port", str(port)]
    environment = os.environ | {"WHYPLAN_HOME": str(home)}
    with subprocess.Popen(command, env=environment, start_new_session=apart) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.terminate()


def timed_clicks(path: str, clicks: Mapping[str, str]) -> Rows:
    """Time from each click to the text that it brings. The browser shares the cores."""
    with (
        tempfile.TemporaryDirectory() as home,
        served(Path(home)) as (address, _),
        chromium() as browser,
    ):
        tab = browser.new_page(viewport={"width": 1500, "height": 1200})
        tab.goto(f"{address}/{path}")
        for button, shown in clicks.items():
            tab.wait_for_timeout(8000)  # a user reads first
            began = time.perf_counter()
            tab.get_by_text(button, exact=True).first.click()
            tab.wait_for_function("text => document.body.textContent.includes(text)", arg=shown)
            yield {"click": button, "seconds": f"{time.perf_counter() - began:.2f}"}


def bar_centre(page: Page, task: int) -> tuple[float, float]:
    """Return the place on the screen of the bar of the task at this position."""
    place = page.locator(GANTT).evaluate(
        """(chart, task) => {
            const row = chart.data[0].customdata.indexOf(task);
            const bar = chart.querySelectorAll('.bars .point')[row];
            bar.scrollIntoView({block: 'nearest'});
            return bar.getBoundingClientRect().toJSON();
        }""",
        task,
    )
    return place["x"] + place["width"] / 2, place["y"] + place["height"] / 2


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
