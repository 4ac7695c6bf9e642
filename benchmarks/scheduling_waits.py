"""Project scheduling: the waits that a user feels."""

import json
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page

from benchmarks.browser import GANTT, bar_centre, chromium, served
from benchmarks.command import resident_mb, timed_command
from benchmarks.scheduling_quality import AIRCRAFT, J120, MPLIB, instances
from benchmarks.table import Rows, Setup
from core.scheduling.execution.records import MAX_DISPATCHED
from core.scheduling.generator import random_project
from core.scheduling.learned.scope import unfamiliar
from core.scheduling.project import Project
from core.scheduling.readers import files_at, read_project
from core.scheduling.writer import project_files


def commands(setup: Setup) -> Rows:
    """Time whole commands, the middle of three, and read the largest one's memory."""
    with tempfile.TemporaryDirectory() as scratch:
        files = {"122 tasks": instances(setup.data / "scheduling" / J120)[0].path}
        files["1,488 tasks"] = instances(setup.data / "scheduling" / MPLIB)[0].path
        files["20,000 tasks, generated"] = saved_project(
            scratch, "large", random_project(20_000, 8, setup.seed)
        )
        data = setup.data / "scheduling"
        files["the Boeing 737"] = data / AIRCRAFT / "B737NG600-1454.json"
        files["iMOPSE, 1,000 tasks"] = data / "multiskill/imopse_big/1000_20_4096_10_A.def"
        files["Primavera, 12 projects"] = data / "plans/primavera/ozbuild_workshops.xer"
        staffed = random_project(15_000, 8, setup.seed, modes=3, workers=150)
        files["15,000 tasks with modes and skills"] = saved_project(scratch, "staffed", staffed)
        for size, path in files.items():
            options = ("schedule", "solve", str(path), "--seconds", "1", "--json")
            row, output = timed_command(f"solve for 1 s, {size}", scratch, *options)
            yield row
            run = json.loads(output)["run"]
            yield timed_command(f"explain, {size}", scratch, "schedule", "explain", run)[0]
            book = "schedule", "export", run, "--to", f"{scratch}/plan.xlsx", "--overwrite"
            yield timed_command(f"export, {size}", scratch, *book, repeats=1)[0]


def futures(setup: Setup) -> Rows:
    """Time each question about a plan once, since its answer is kept."""
    data = setup.data / "scheduling"
    with tempfile.TemporaryDirectory() as home:
        files = {
            "j60": instances(data / "psplib/j60")[12].path,
            "437 tasks, real": next(data.glob("plans/real_projects/C2012-08*tasks.csv")),
            "the Boeing 737": data / AIRCRAFT / "B737NG600-1454.json",
            "MPLIB, 1,488 tasks": instances(data / MPLIB)[0].path,
            "20,000 tasks": saved_project(home, "large", random_project(20_000, 8, setup.seed)),
        }
        for size, path in files.items():
            options = ("schedule", "solve", str(path), "--seconds", "1", "--json")
            run = json.loads(timed_command("", home, *options, repeats=1)[1])["run"]
            project, row = read_project(files_at(path)), {"project": size}
            small = len(project.tasks) <= MAX_DISPATCHED
            asked = {"risk": True, "simulate --scenarios 4": small, "replay": small}
            asked |= {"what-if --confidence 0.9": True, "network": not unfamiliar(project)}
            for command, applies in asked.items():
                words = "schedule", *command.split(), run
                found = timed_command("", home, *words, repeats=1)[0] if applies else None
                row[command] = f"{found['seconds']} s, {found['peak MB']} MB" if found else ""
            yield row


def saved_project(folder: str, stem: str, project: Project) -> Path:
    for name, content in project_files(project, stem).items():
        Path(folder, name).write_bytes(content)
    return Path(folder, f"{stem}.tasks.csv")


def page(setup: Setup) -> Rows:
    """Time from the click to what is on the screen. The browser shares the cores."""
    for folder in (J120, MPLIB):
        with (
            tempfile.TemporaryDirectory() as home,
            served(Path(home)) as (address, server),
            chromium() as browser,
        ):
            tab = browser.new_page(viewport={"width": 1500, "height": 1200})
            tab.goto(f"{address}/schedule")
            yield _page_row(
                tab, instances(setup.data / "scheduling" / folder)[0].path, psutil.Process(server)
            )


def _page_row(tab: Page, path: Path, server: psutil.Process) -> dict[str, str]:
    project = read_project(files_at(path))
    tab.locator("input[type=file]").first.set_input_files(path)
    tab.get_by_text(f"these {len(project.tasks):,} tasks").wait_for()
    began = time.perf_counter()
    tab.get_by_role("button", name="Solve").click()
    _drawn(tab, "document.querySelector('.st-key-live-plan .bars .point')")
    first_plan, peak = time.perf_counter() - began, 0
    while not tab.get_by_text("the critical path takes").count():
        peak = max([peak, *map(resident_mb, server.children())])
        time.sleep(0.5)
    tab.wait_for_timeout(3000)
    reasons, charts = [], []
    rows = tab.locator(GANTT).evaluate("chart => chart.data[0].customdata")
    for k in range(1, 8):
        near = rows[len(rows) * k // 9 :][:10]
        place, before = bar_centre(tab, max(near, key=lambda i: project.durations[i])), _why(tab)
        tab.mouse.move(*place)
        tab.wait_for_timeout(500)
        line = f"document.querySelector({json.dumps(GANTT)})?.layout?.shapes[0].x0"
        old_line, began = tab.evaluate(line), time.perf_counter()
        tab.mouse.click(*place)
        _drawn(tab, f"!document.body.textContent.includes({json.dumps(before)})")
        reasons.append(time.perf_counter() - began)
        _drawn(tab, f"({line} ?? {old_line}) != {old_line}")
        charts.append(time.perf_counter() - began)
    return {
        "tasks": f"{len(project.tasks):,}",
        "first plan, s": f"{first_plan:.2f}",
        "reasons, s (median, worst)": f"{median(reasons):.2f}, {max(reasons):.2f}",
        "chart redrawn, s": f"{median(charts):.2f}",
        "worker peak MB": str(peak),
    }


def _why(tab: Page) -> str:
    return tab.get_by_text(re.compile("^Task .* starts at")).inner_text()


def _drawn(tab: Page, condition: str) -> None:
    tab.wait_for_function(f"() => Boolean({condition})")


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "commands": commands,
    "futures": futures,
    "page": page,
}
