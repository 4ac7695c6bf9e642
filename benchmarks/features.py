"""Every feature, timed as a command and in a browser, at the usual size and at ten times that."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.browser import chromium, served
from benchmarks.command import resident_mb, timed_command
from benchmarks.feature_cases import CASES, Case
from benchmarks.table import Rows, Setup

_SCALES = 1, 10
_VIEWS = "[class*='st-key-view-'] [role=radio]"
# Wait until the script has changed the address and has ended, and nothing is a placeholder.
_SETTLED = """async before => {
    const state = () => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState;
    const frame = () => new Promise(requestAnimationFrame);
    const pending = '[data-testid=stSkeleton], [data-testid=stAppSkeleton], [data-stale=true]';
    while (location.href == before) await frame();
    while (state() != 'notRunning' || document.querySelector(pending)) await frame();
    await frame();
}"""


def _commands(setup: Setup, case: Case, home: Path, scale: int) -> Iterator[tuple[str, str, str]]:
    """Yield each step's name, its figures, and the run's id."""
    folder = Path(tempfile.mkdtemp(dir=home))

    def timed(*words: object) -> tuple[str, bytes]:
        row, output = timed_command("", str(home), case.group, *map(str, words), repeats=1)
        return f"{float(row['seconds']):.1f} s, {row['peak MB']} MB", output

    words = case.start(setup, folder, scale)
    figures, output = timed(*words, "--json")
    run = json.loads(output)["run"]
    yield f"`{words[0]}`", figures, run
    for question in case.questions:
        name, *options = question.replace("FOLDER", str(folder)).split()
        yield f"`{name}`", timed(name, run, *options)[0], run
    for suffix in case.exports:
        yield f"export {suffix}", timed("export", run, f"--to={folder}/out{suffix}")[0], run


def _busy(home: Path) -> bool:
    states = (path.read_bytes() for path in home.glob("runs/*/answers/*/progress.json"))
    return any(b'"queued"' in each or b'"running"' in each for each in states)


def _rest(tab: Page, home: Path) -> None:
    """Let questions be answered, and idle workers load their solvers."""
    tab.wait_for_timeout(400)
    while _busy(home) or psutil.cpu_percent(0.3) > 25:
        tab.wait_for_timeout(300)


def _opened(browser: Browser, address: str) -> tuple[Page, float, float]:
    """Return a new tab with an empty cache, and the seconds to its first words and to all."""
    tab = browser.new_page(viewport={"width": 1500, "height": 1200})
    tab.set_default_timeout(300_000)
    began = time.perf_counter()
    tab.goto(address, wait_until="commit")
    tab.wait_for_function("document.querySelector('.stMain :is(h1, h2)')")
    first = time.perf_counter() - began
    tab.evaluate(_SETTLED, "")
    return tab, first, time.perf_counter() - began


def _clicks(browser: Browser, address: str, home: Path) -> Iterator[tuple[str, str]]:
    """Each view is visited twice, and timed when its questions are answered."""
    _rest(tab := _opened(browser, address)[0], home)
    views = tab.locator(_VIEWS)
    names = views.all_inner_texts()
    seconds: dict[str, float] = {}
    for name in 2 * (names[1:] + names[:1]):
        before, began = tab.evaluate("location.href"), time.perf_counter()
        views.get_by_text(name, exact=True).first.evaluate("each => each.click()")
        tab.evaluate(_SETTLED, before)
        seconds[name] = time.perf_counter() - began
        _rest(tab, home)
    tab.close()
    tab, first, whole = _opened(browser, address)
    tab.close()
    yield "page: first paint, all", f"{first:.1f} s, {whole:.1f} s"
    yield from ((f"page: {name}", f"{seconds[name]:.2f} s") for name in names)


def features(setup: Setup) -> Rows:
    """ONLY in the environment names the domains to time."""
    for name, case in CASES.items():
        if name not in os.environ.get("ONLY", name):
            continue
        columns: list[dict[str, str]] = []
        for scale in _SCALES:
            with tempfile.TemporaryDirectory() as folder:
                steps = list(_commands(setup, case, home := Path(folder), scale))
                columns.append({step: figures for step, figures, _ in steps})
                with served(home) as (address, server), chromium(maps=False) as browser:
                    link = f"{address}/{case.page}?run={steps[0][2]}"
                    columns[-1] |= _clicks(browser, link, home)
                    columns[-1]["the server"] = f"{resident_mb(psutil.Process(server))} MB"
        for k, step in enumerate(columns[0]):
            row = {"Input": f"{name}, {case.sizes}" * (k == 0), "Step": step}
            yield row | {"Usual": columns[0][step], "Ten times": columns[1].get(step, "")}


def starts(setup: Setup) -> Rows:
    """Each page is opened with an empty browser cache, the first just after the server starts."""
    with tempfile.TemporaryDirectory() as home:
        row = timed_command("", home, "--help", repeats=5)[0]
        yield {"What": "`whyplan --help`", "First paint": row["seconds"], "All": ""}
        with served(Path(home)) as (address, _), chromium(maps=False) as browser:
            for page in ("", *(case.page for case in CASES.values()), "runs"):
                tab, first, whole = _opened(browser, f"{address}/{page}")
                yield {"What": f"/{page}", "First paint": f"{first:.2f}", "All": f"{whole:.2f}"}
                _rest(tab, Path(home))
                tab.close()


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {"starts": starts, "features": features}
