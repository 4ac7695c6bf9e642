"""The runs behind the tour. As a program, it does those that are missing, when nothing else wants
the cores. They are kept apart from the user's runs.
"""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from core.errors import InputError
from explain.card import Card
from explain.tour.step import Step
from runs.cards import card_of
from runs.store import Run, State, home, new_run, whole_or_gone
from runs.tour.stories import STORIES
from runs.worker import execute


@dataclass(frozen=True)
class Told:
    """A story that is ready has steps. One that is not may have the cause of a `failure`."""

    run: Run | None = None
    steps: list[Step] = field(default_factory=list)
    card: Card | None = None
    failure: str = ""


def _run_of(name: str) -> Run | None:
    return next((Run(path.parent) for path in home().glob(f"tour/{name}/*/request.json")), None)


def _lack(run: Run) -> Told | None:
    if not run.has("progress") or (progress := run.progress()).active:
        return Told()
    return None if progress.state is State.DONE else Told(failure=progress.message)


def told(name: str) -> Told:
    if (run := _run_of(name)) is None:
        return Told()
    try:
        questions = [] if _lack(run) else STORIES[name].questions(run)
        if lack := next(filter(None, map(_lack, [run, *questions])), None):
            return lack
        card = next(filter(None, map(card_of, [run, *questions])), None)
        return Told(run, list(STORIES[name].steps(run, *questions)), card)
    except InputError as error:
        return Told(failure=str(error))


def forget(name: str) -> None:
    shutil.rmtree(home() / "tour" / name, ignore_errors=True)


def prepare(name: str) -> None:
    """Do what the story lacks. One that failed begins anew."""
    with FileLock(home() / "tour" / "lock"):
        if told(name).failure or (run := _run_of(name)) is None:
            forget(name)
            started, folder = STORIES[name].start(), home() / "tour" / name
            folder.mkdir()
            run = Run(started.folder.move_into(folder))
        if execute(run).state is State.DONE:
            for question in STORIES[name].questions(run):
                execute(question)


def as_own(run: Run) -> Run:
    """Copy a story's run among the user's, where its page can open it."""
    with whole_or_gone(copy := new_run()):
        shutil.copytree(run.folder, copy.folder, dirs_exist_ok=True)
    return copy


class Ahead:
    """The server's process for the tour. It ends when it is done, or with the server."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    @property
    def working(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def begin(self, again: str = "") -> None:
        """Start it, unless that was done before. `again` names a story to do anew, and first."""
        with self._turn:
            if self._process and not again:
                return
            self.end()
            if again:
                forget(again)
            names = dict.fromkeys([again or next(iter(STORIES)), *STORIES])
            self._process = subprocess.Popen(
                [sys.executable, "-m", "runs.tour.ahead", *names],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.PIPE,
                process_group=0,
            )

    def end(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


AHEAD = Ahead()


def _work(names: list[str]) -> None:
    def follow_server() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=follow_server, daemon=True).start()
    with suppress(AttributeError):
        os.nice(19)
    for name in names:
        prepare(name)


if __name__ == "__main__":
    _work(sys.argv[1:])
