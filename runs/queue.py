"""The app's queue: a process of its own for each run, and one side process for all questions."""

import os
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from core.budget import cores
from core.errors import InputError
from runs.jobs import job_named, job_of
from runs.store import Progress, Run, State, listings

_POLL_SECONDS = 0.1


class _Worker:
    def __init__(self, once: bool) -> None:
        self.run: Run | None = None
        self.threads, self._expected = 0, ""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "runs.worker", *["--once"] * once],
            cwd=Path(__file__).parent.parent,
            stdin=subprocess.PIPE,
            bufsize=0,
            # Ctrl-C is for the server. A session of its own would undo the worker's low priority.
            process_group=0,
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def give(self, run: Run, threads: int = 0) -> None:
        self.run, self.threads = run, threads
        self._order(str(run.folder))

    def expect(self, job: str) -> None:
        if job != self._expected:
            self._order(job)
        self._expected = job

    def _order(self, line: str) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # `bury` reports it
            self.process.stdin.write(os.fsencode(line) + b"\n")

    def bury(self) -> None:
        """End the process, and fail its run if it left that unfinished."""
        assert self.process.stdin
        self.process.stdin.close()
        code = self.process.wait()
        if self.run is None or code == 0:
            return
        cause = f"The worker stopped with exit status {code}. The app's terminal has the details."
        if code < 0:
            cause = f"The worker was killed by {signal.Signals(-code).name}."
            cause += " The machine may have run out of memory." * (code == -signal.SIGKILL)
        with suppress(OSError, InputError):
            progress = self.run.read("progress", Progress)
            if progress.active or (code < 0 and progress.state is State.FAILED):
                self.run.mark(Progress(State.FAILED, cause))


class Queue:
    """Admits runs in order, while their threads fit the cores. A spare worker waits, warmed up."""

    def __init__(self) -> None:
        self._runs: deque[Run] = deque()
        self._questions: deque[Run] = deque()
        self._busy: list[_Worker] = []
        self._spare: _Worker | None = None
        self._side: _Worker | None = None
        self._next_run, self._next_question = "schedule.solve", ""
        self._news, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._dispatch, daemon=True)

    def open(self) -> None:
        """Begin, with the runs that were still queued when the app last stopped."""
        stored = sorted(listings(), key=lambda each: each.place)
        self._runs = deque(each.run for each in stored if each.place)
        self._closing, self._thread = False, threading.Thread(target=self._dispatch, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._news.set()
        self._thread.join()

    def submit(self, run: Run) -> None:
        run.mark(Progress(State.QUEUED))
        self._runs.append(run)
        self._news.set()

    def place(self, run: Run) -> int:
        """Return a waiting run's place in line, from 1, or else 0."""
        line = [each for each in self._runs.copy() if not each.cancelled()]
        return line.index(run) + 1 if run in line else 0

    def ask(self, question: Run) -> None:
        """Have the side process answer a question, unless it is answered or in hand."""
        if not question.has("progress"):
            question.mark(Progress(State.QUEUED))
        if _state(question) is State.QUEUED and question not in list(self._questions):
            self._questions.append(question)
            self._news.set()

    def expect(self, run: str | None = None, question: str | None = None) -> None:
        """Name the jobs that the user is about to start, so that idle workers load them."""
        self._next_run = run or self._next_run
        self._next_question = question or self._next_question
        self._news.set()

    def _dispatch(self) -> None:
        self._spare = _Worker(once=True)
        while not self._closing:
            self._news.clear()
            self._admit_runs()
            self._pass_questions()
            self._warm_idle_workers()
            idle = not (self._busy or self._questions)
            self._news.wait(None if idle else _POLL_SECONDS)
        for worker in filter(None, [*self._busy, self._spare, self._side]):
            worker.bury()
        self._busy, self._spare, self._side = [], None, None

    def _admit_runs(self) -> None:
        ended = [worker for worker in self._busy if not worker.alive]
        for worker in ended:
            worker.bury()
            self._busy.remove(worker)
        while self._runs:
            if _state(self._runs[0]) is not State.QUEUED:
                self._runs.popleft()
                continue
            threads = job_of(self._runs[0]).threads()
            if self._busy and threads + sum(worker.threads for worker in self._busy) > cores():
                break
            worker, self._spare = _living(self._spare, once=True), None
            worker.give(self._runs.popleft(), threads)
            self._busy.append(worker)
        if ended and not self._busy:  # warming up now takes no time from a run
            self._spare = _living(self._spare, once=True)

    def _warm_idle_workers(self) -> None:
        if self._spare:
            self._spare.expect(self._next_run)
        if self._next_question and not self._busy:
            self._side = self._side or _Worker(once=False)
            self._side.expect(self._next_question)
            self._next_question = ""

    def _pass_questions(self) -> None:
        """The first question in line is the one in hand."""
        if self._side and not self._side.alive:
            self._side.bury()
            self._side = None
        while self._questions and _state(self._questions[0]) not in (State.QUEUED, State.RUNNING):
            self._questions.popleft()
            if self._side:
                self._side.run = None
        if self._questions:
            self._side = _living(self._side, once=False)
            if self._side.run is None:
                self._side.give(self._questions[0])


def _living(worker: _Worker | None, once: bool) -> _Worker:
    if worker and worker.alive:
        return worker
    if worker:
        worker.bury()
    return _Worker(once)


def _state(run: Run) -> State | None:
    """Return the state, or None if the run is deleted or damaged."""
    try:
        return run.progress().state if job_named(run.request.job) else None
    except OSError, InputError:
        return None


QUEUE = Queue()
