"""Users' files: their size limit, and how their bytes become text."""

import bz2
import gzip
import io
import re
import secrets
import zipfile
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from core.errors import InputError

MAX_FILE_MB = 50
MAX_DATA_MB = 500  # for downloads and logs, which are read by columns
_HIDDEN = r"(^|/)\.[^./]|/$"
# Unicode, and what Western Windows saves. The first that fits counts: guesses fail on short files.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_file(path: Path, most_mb: int = MAX_FILE_MB) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most_mb * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if len(content) > most_mb * 2**20:
        raise InputError(f"{path}: The file is over the limit of {most_mb} MB. Split it up.")
    return content


def replace_file(path: Path, content: bytes) -> None:
    """Write a file in one step, so that no reader sees half of it."""
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def unpacked(name: str, content: bytes) -> tuple[str, bytes]:
    """Open a .gz or .bz2 file, or the largest file in a .zip. Others come back as they are."""
    return max(members(name, content).items(), key=lambda member: len(member[1]))


def members(name: str, content: bytes) -> dict[str, bytes]:
    """Return all files in an archive, but for hidden ones. Any other file is its own member."""
    stem, _, suffix = name.rpartition(".")
    if (suffix := suffix.lower()) not in ("bz2", "gz", "zip"):
        return {name: content}
    found, room, stream = {}, MAX_DATA_MB * 2**20 + 1, io.BytesIO(content)
    try:
        if suffix == "zip":
            archive = zipfile.ZipFile(stream)
            names = [each for each in archive.namelist() if not re.search(_HIDDEN, each)]
            opened: Any = ((each, archive.open(each)) for each in names)
        else:
            opened = [(stem, (bz2.open if suffix == "bz2" else gzip.open)(stream))]
        for each, file in opened:
            found[each] = file.read(room)
            room -= len(found[each])
    except Exception:  # each library has errors of its own
        found = {}
    if not found:
        raise InputError("The archive is damaged or cut off. Download it again.")
    if not room:
        raise InputError(f"It unpacks to over the limit of {MAX_DATA_MB} MB. Split it up.")
    return found


def as_text(content: bytes) -> str:
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError("The file is not text. Save it as UTF-8 text.")
    if not str(match).strip():
        raise InputError("The file is empty. Choose a file that holds the data.")
    return str(match)
