"""Reading the files that a command is given."""

from collections import Counter
from pathlib import Path

import typer

from core.text import MAX_DATA_MB, read_file


def file_option(about: str) -> object:
    return typer.Option(metavar="FILE", help=about)


def read_files(*paths: Path | None) -> dict[str, bytes]:
    """Files of the same name are told apart by their folders."""
    given = [path for path in paths if path]
    names = Counter(path.name for path in given)
    return {str(p) if names[p.name] > 1 else p.name: read_file(p, MAX_DATA_MB) for p in given}
