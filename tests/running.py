"""Starting real runs, and waiting for them."""

import subprocess
import time

from benchmarks.browser import COMMAND
from core.scheduling.generator import random_project
from core.scheduling.writer import project_files
from runs.scheduling import SolveSettings, start_solve
from tests.projects import lifts


def quick_run():
    return start_solve(project_files(lifts(), "lifts"), SolveSettings())


def hard_files():
    return project_files(random_project(200, 4, seed=1), "hard")


def endless_run():
    return start_solve(hard_files(), SolveSettings(seconds=3600))


def whyplan(*arguments, cwd=None):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120)


def eventually(condition):
    """Wait for a condition. The limit only keeps a broken test from hanging."""
    end = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < end, "The condition never came true."
        time.sleep(0.05)
    return value
