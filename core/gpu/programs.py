"""A function that runs once in each of many GPU threads, with all that it calls.

The function takes the thread's number, what all threads share, its own working memory and its own
result. No thread writes where another reads, so a run repeats exactly.
"""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from types import FunctionType
from typing import Any

import numba
import numpy as np

from core.compiled import digest_of
from core.errors import FULL_GPU, MachineError
from core.gpu.blocks import WORD, Block, packed, unpacked, viewed
from core.gpu.toolkit import cuda

_THREADS_A_BLOCK = 64
_MEMORY = 8 << 30  # bytes that a batch may take
_OUT_OF_MEMORY = 2  # the driver's code
_TURN = threading.Lock()


def _work(thread: int, shared: Any, own: Any, result: Any) -> None:
    """A program's function stands in for this."""


def _entry(first: int, layouts: Any, given: Block, memory: Block, results: Block) -> None:
    row = cuda.grid(1)
    if row < len(results):
        shared, blank, unanswered = unpacked(layouts[0], given)
        own, result = memory[row * len(blank) : (row + 1) * len(blank)], results[row]
        for word in range(len(blank)):
            own[word] = blank[word]
        for word in range(len(unanswered)):
            result[word] = unanswered[word]
        _work(first + row, shared, unpacked(layouts[1], own), unpacked(layouts[2], result))


class Program:
    """`stand_ins` replace the functions that a GPU cannot run, wherever they are called."""

    _memory: Any = None  # kept from one run to the next, since allocating is slow
    _most = _MEMORY

    def __init__(self, name: str, work: Callable[..., None], stand_ins: Mapping[Any, Any]) -> None:
        self._name, self._twins = name, dict[Any, Any]()
        self._stand_ins = {**stand_ins, _work: work}
        if numba.config.ENABLE_CUDASIM:
            self._twins[unpacked] = viewed

    @cached_property
    def kernel(self) -> Any:
        entry = self._rebound(_entry)
        sources = digest_of(lambda source: b"core.gpu" in source)
        entry.__qualname__ = f"{self._name}_{sources}"  # which names its files in the cache
        return cuda.jit(cache=True)(entry)

    def _rebound(self, function: Any) -> FunctionType:
        """Copy a function so that it calls the GPU's twins of those that it names."""
        known = function.__globals__
        twins = {
            name: self._twin(known[name]) for name in function.__code__.co_names if name in known
        }
        return FunctionType(function.__code__, twins | {"__name__": function.__module__})

    def _twin(self, named: Any) -> Any:
        if not callable(named):
            return named
        if named not in self._twins:
            chosen = self._stand_ins.get(named, named)
            source = getattr(chosen, "py_func", chosen)
            ours = isinstance(source, FunctionType) and source.__module__.startswith("core.")
            self._twins[named] = cuda.jit(device=True)(self._rebound(source)) if ours else chosen
        return self._twins[named]

    def run(self, threads: int, shared: Any, own: Any, result: Any) -> Any:
        """Return the results, with a first axis by thread. Each begins with `own` and `result`.

        The threads go in batches, which are halved for as long as the GPU's memory runs out.
        """
        layouts, given, (working, answering) = _prepared(shared, own, result)
        answers, done = np.empty((threads, answering), np.uint64), 0
        with _TURN:
            while done < threads:
                each = (working + answering) * WORD
                count = min(threads - done, max(1, Program._most // each))
                try:
                    self._launch(done, layouts, given, working, answers[done : done + count])
                    done += count
                except Exception as error:
                    if not _out_of_memory(error):
                        raise
                    Program._memory, Program._most = None, count * each // 2
                    if count == 1:
                        Program._most = _MEMORY
                        raise MachineError(FULL_GPU) from None
        return viewed(layouts[2], answers)

    def _launch(self, first: int, layouts: Any, given: Block, working: int, into: Block) -> None:
        if Program._memory is None or Program._memory.size < len(into) * working:
            Program._memory = None
            Program._memory = cuda.device_array(len(into) * working, np.uint64)
        results = cuda.device_array(into.shape, np.uint64)
        side = min(_THREADS_A_BLOCK, len(into))
        launch = self.kernel[-(-len(into) // side), side]
        launch(first, layouts, cuda.to_device(given), Program._memory, results)
        results.copy_to_host(into)

    def ptx(self, shared: Any, own: Any, result: Any, capability: tuple[int, int]) -> str:
        """Compile for a kind of GPU that need not be there."""
        layouts, given, _ = _prepared(shared, own, result)
        kinds = tuple(map(numba.typeof, (0, layouts, given, given, given[None])))
        return str(cuda.compile_ptx(self.kernel, kinds, cc=capability)[0])


def _prepared(shared: Any, own: Any, result: Any) -> tuple[Any, Block, tuple[int, int]]:
    (working, blank), (answering, unanswered) = packed(own, views=True), packed(result)
    sharing, given = packed((shared, blank, unanswered))
    return (sharing, working, answering), given, (len(blank), len(unanswered))


def _out_of_memory(error: Exception) -> bool:
    return getattr(error, "code", None) == _OUT_OF_MEMORY or "OUT_OF_MEMORY" in str(error)
