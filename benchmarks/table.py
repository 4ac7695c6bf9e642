"""What a benchmark is given, and the table that it prints."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from core.batches import unsealed, workers

Rows = Iterator[dict[str, str]]


@dataclass(frozen=True)
class Setup:
    data: Path
    peer: bool
    seed: int
    cluster: str = ""

    def spread[T, R](
        self, work: Callable[[T], R], items: Iterable[T], processes: int = 0
    ) -> list[R]:
        """Work off the items on the cluster, or else in so many processes, or else right here."""
        if not (self.cluster or processes):
            return list(map(work, items))
        with workers(self.cluster, processes) as team:
            if not self.cluster:
                return list(team.executor.map(work, items))
            import cloudpickle

            cloudpickle.register_pickle_by_value(sys.modules["benchmarks"])  # no wheel has them
            calls = [cloudpickle.dumps(partial(work, item)) for item in items]
            return list(team.executor.map(unsealed, calls))


def show(name: str, rows: Rows) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            print(f"\n{name}\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(row.values())} |", flush=True)


def timed[T](work: Callable[[], T], repeats: int = 3) -> tuple[T, float]:
    """Return the last answer, and the median seconds."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - began)
    return answer, median(seconds)
