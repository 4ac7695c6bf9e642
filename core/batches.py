"""Where a batch of work goes: to processes of this machine, or to a Dask cluster."""

import hashlib
import multiprocessing
import os
import pickle
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from core.budget import Cancelled
from core.errors import MachineError, quoted

CONNECT_SECONDS = 10.0
_TRIES = 3  # of one piece of work, before it is blamed for the end of its processes
_START = "Start its scheduler and workers with `whyplan cluster`."


class Lost(Exception):
    """A piece of work ended each process that took it."""


class Processes:
    """Processes of this machine. They end with the one that started them."""

    def __init__(self, count: int) -> None:
        self.count, self.where = count, "this machine"
        self.executor: Executor = self._pool()

    def _pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self.count, context, _follow_parent)

    def mend(self) -> None:
        self.close()
        self.executor = self._pool()

    def close(self) -> None:
        for process in multiprocessing.active_children():
            process.kill()
        self.executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    def follow() -> None:
        (multiprocessing.parent_process() or multiprocessing.current_process()).join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=follow, daemon=True).start()


class Cluster:
    """A Dask cluster whose workers run the same whyplan. Dask gives a lost worker's work away."""

    def __init__(self, address: str) -> None:
        self.where = f"the cluster at {address}"
        try:
            self._client = dask().Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except ValueError:
            raise MachineError(
                f"The cluster {quoted(address)} is no address. Give one as tcp://HOST:PORT."
            ) from None
        except OSError:
            raise MachineError(f"No cluster answers at {quoted(address)}. {_START}") from None
        self.executor: Executor = self._client.get_executor(pure=False)

    @property
    def count(self) -> int:
        return max(1, len(self._client.nthreads()))

    def check(self) -> None:
        try:
            self._client.wait_for_workers(1, CONNECT_SECONDS)
        except TimeoutError:
            raise MachineError(f"There is no worker in {self.where}. {_START}") from None
        try:
            theirs = {
                self._client.run_on_scheduler(fingerprint),
                *self._client.run(fingerprint).values(),
            }
        except ImportError:
            raise MachineError(f"whyplan is missing in {self.where}. {_START}") from None
        if theirs != {fingerprint()}:
            raise MachineError(
                f"Another version of whyplan runs in {self.where}. Install this one there."
            )

    def mend(self) -> None:
        """Dask's nannies do that."""

    def close(self) -> None:
        self._client.close()


type Workers = Processes | Cluster


def dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise MachineError(
            "A cluster needs the extra for it: pip install 'whyplan[cluster]'."
        ) from None
    return distributed


def fingerprint() -> str:
    """Sum up the code that does the work."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(each for part in ("core", "runs") for each in (root / part).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


@contextmanager
def workers(cluster: str, processes: int) -> Iterator[Workers]:
    """Without the address of a cluster, start so many processes. Unfinished work is dropped."""
    found = Cluster(cluster.strip()) if cluster.strip() else Processes(max(1, processes))
    try:
        if isinstance(found, Cluster):
            found.check()
        yield found
    except (CancelledError, BrokenExecutor):
        raise MachineError(f"The workers on {found.where} are gone. Start again.") from None
    finally:
        found.close()


def each_done[T, R](
    team: Workers, work: Callable[[T], R], items: Sequence[T], cancelled: Callable[[], bool]
) -> Iterator[tuple[T, R | Lost]]:
    """Yield each item once, with its result, as they come. Only a few are under way at a time."""
    left, tries, running = deque(range(len(items))), Counter[int](), dict[Future[R], int]()
    room = team.count
    while left or running:
        if cancelled():
            raise Cancelled
        while left and len(running) < room:
            k = left.popleft()
            running[team.executor.submit(partial(work, items[k]))] = k
        done = wait(running, 0.2, FIRST_COMPLETED).done
        if any(isinstance(future.exception(), BrokenExecutor) for future in done):
            done = wait(running).done
            team.mend()
        for future in done:
            k, error = running.pop(future), future.exception()
            tries[k] += 1
            if isinstance(error, BrokenExecutor) and tries[k] < _TRIES:
                left.appendleft(k)
            elif isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
                yield items[k], Lost()
            else:
                yield items[k], future.result()
        room = team.count if done else room


def unsealed(call: bytes) -> Any:
    """Make a call that was pickled whole, for a caller whose own code the workers lack."""
    return pickle.loads(call)()
