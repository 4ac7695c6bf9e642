"""Starting real runs, and waiting for them."""

import io
import json
import re
import shlex
import subprocess
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

import cli.main
from benchmarks.browser import COMMAND
from core.scheduling.generator import random_project
from core.scheduling.writer import project_files
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import start_solve
from runs.store import listings
from tests.projects import lifts


def quick_run():
    return start_solve(project_files(lifts(), "lifts"), SolveSettings())


def hard_files():
    return project_files(random_project(200, 4, seed=1), "hard")


def endless_run():
    return start_solve(hard_files(), SolveSettings(seconds=3600))


def whyplan(*arguments, cwd=None, fresh=False):
    """Run a command here, which saves seconds of imports, or as a `fresh` process."""
    command = [*COMMAND, *map(str, arguments)]
    if fresh:
        return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120)
    with (
        chdir(cwd or "."),
        patch("sys.argv", command[1:]),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as errors,
        pytest.raises(SystemExit) as ended,
    ):
        cli.main.run()
    return subprocess.CompletedProcess(command, ended.value.code, out.getvalue(), errors.getvalue())


def answer(*arguments, fresh=False):
    done = whyplan(*arguments, "--json", fresh=fresh)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def run_example(page, folder):
    """Run the first commands of a page of the manual."""
    for line in (
        re.search("```sh\n(.*?)```", page.read_text(), re.DOTALL)[1]
        .replace("\\\n", "")
        .splitlines()
    ):
        run = listings()[0].run.id if "RUN" in line else ""
        done = whyplan(*shlex.split(line.replace("RUN", run), comments=True)[1:], cwd=folder)
        assert done.returncode == 0, done.stderr


def eventually(condition):
    """Wait for a condition. The limit only keeps a broken test from hanging."""
    end = time.monotonic() + 180
    while not (value := condition()):
        assert time.monotonic() < end, "The condition never came true."
        time.sleep(0.05)
    return value


def tick(page, row):
    """Tick a row in the list of runs."""
    page.get_by_test_id("stDataFrame").first.click(position={"x": 16, "y": 52 + 35 * row}, delay=80)


def open_view(page, name):
    """While a page is drawn anew, it may hold its old views beside the new."""
    view = page.get_by_role("radio", name=name, exact=True)
    expect(view).to_have_count(1)
    view.first.click()


def enter(page, **fields):
    for name, text in fields.items():
        page.get_by_role("textbox", name=name, exact=True).fill(text)
        page.keyboard.press("Enter")


def plan(page, button="Plan"):
    """Press the button, and return the run once it has ended."""
    before = len(listings())
    page.get_by_role("button", name=button, exact=True).click()
    eventually(lambda: len(listings()) > before and not listings()[0].progress.active)
    return listings()[0]


def download(page, label, folder):
    with page.expect_download() as saving:
        page.get_by_role("button", name=label, exact=True).click()
    saving.value.save_as(path := folder / saving.value.suggested_filename)
    return path
