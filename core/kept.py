"""Tables that take seconds to make, kept in the user's cache."""

import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from zipfile import BadZipFile

import numpy as np


def kept[T](kind: type[T], name: str, version: bytes, make: Callable[[], T]) -> T:
    """Read a dataclass of arrays and plain values, or make it. Another `version` makes it anew."""
    import platformdirs

    digest = hashlib.sha256(version).hexdigest()[:16]
    path = platformdirs.user_cache_path("whyplan") / f"{name}-{digest}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
        return kind(**{key: a.item() if a.ndim == 0 else a for key, a in stored.items()})
    made = make()
    record: Any = made
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(draft := path.with_name(f"{secrets.token_hex(4)}.npz"), **asdict(record))
        draft.replace(path)
    return made
