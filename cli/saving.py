"""Writing the files that a user asks for, without replacing any by surprise."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated

import typer

from cli.terminal import say
from core.errors import InputError
from runs.download import Download
from runs.store import Run

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
To = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a .csv, .json or .html file.")
]


def save(files: Mapping[Path, bytes], overwrite: bool) -> None:
    for path in files:
        _check_free(path, overwrite)
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Choose another place.") from None
        say(f"Wrote {path}", stderr=True)


def export_to(to: Path, run: Run, kinds: Mapping[str, Download], overwrite: bool) -> None:
    check_export(to, kinds, overwrite)
    save({to: kinds[to.suffix.lower()].make(run)}, overwrite)


def check_export(to: Path | None, kinds: Collection[str], overwrite: bool) -> None:
    """Refuse before the work what would be refused after it."""
    if to and to.suffix.lower() not in kinds:
        raise InputError(f"{to}: This kind of file is not known. Use {', '.join(kinds)}.")
    if to:
        _check_free(to, overwrite)


def _check_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path}: The file exists. Choose another, or pass --overwrite.")
