"""The errors that blame the input or the machine, not the program."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

FULL_DISK = "The disk is full. Free some space, or delete old runs, and try again."
FULL_GPU = "The GPU has no memory left. End what else uses it, or set the device to cpu."


class InputError(Exception):
    """Input that cannot be used. The message gives the place, the cause and the remedy."""


class MachineError(Exception):
    """A machine is out of room or out of reach. The message gives the cause and the remedy."""


@contextmanager
def machine_limits() -> Iterator[None]:
    """Name a full disk or GPU, whichever library ran into it."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise MachineError(FULL_DISK) from None
        raise
    except RuntimeError as error:
        if "CUDA" in str(error) and "out of memory" in str(error):
            raise MachineError(FULL_GPU) from None
        raise


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a file name or a row in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def quoted(text: str, limit: int = 60) -> str:
    """Quote a piece of the user's file for a message, on one line and cut to length."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= limit else f'"{line[:limit]}…"'
