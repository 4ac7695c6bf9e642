"""How hot loops are compiled, and where the machine code is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import platformdirs
from numba.extending import register_jitable

# In compiled code, `int` leaves an unsigned number unsigned, and mixing the two gives a float.
signed = cast(Callable[[Any], int], np.int64)


def digest_of(wanted: Callable[[bytes], bool]) -> str:
    """Sum up some of the sources in `core`: numba's cache misses edits to a callee elsewhere."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        if wanted(source := path.read_bytes()):
            digest.update(source)
    return digest.hexdigest()[:16]


def _is_compiled(source: bytes) -> bool:
    return (b"core.compiled" in source or b"numba" in source) and b"core.gpu" not in source


_KERNELS = platformdirs.user_cache_path("whyplan") / "kernels"
numba.config.CACHE_DIR = str(_KERNELS / digest_of(_is_compiled))

# Kernels allocate nothing, so they need no reference counts, whose atomic updates
# would make threads that share an array fight over one cache line.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call a function."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call a function that is so small that the call would cost more than its work."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))
