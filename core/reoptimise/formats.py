"""Which kind of problem a file holds. This loads no solver."""

from pathlib import PurePath

from core.errors import InputError
from core.text import unpacked

POWER = ".json"
SUFFIXES = POWER, ".mps", ".lp"
PACKED = ".gz", ".bz2"
KINDS = "pglib-uc JSON, MPS or LP, also as .gz or .bz2."


def suffix_of(name: str) -> str:
    """Return the suffix that is left when the file is unpacked."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in PACKED else path.suffix


def opened(name: str, content: bytes) -> tuple[str, bytes]:
    """Return a model file's suffix, and its content unpacked."""
    name, content = unpacked(name, content)
    if (suffix := suffix_of(name)) not in SUFFIXES:
        raise InputError("Its name ends in none of .json, .mps and .lp. Give it its kind's ending.")
    return suffix, content
