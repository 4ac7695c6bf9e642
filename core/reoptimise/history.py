"""A history is a folder of solved cases, one file each. This loads no solver."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath

from core.errors import InputError, located
from core.reoptimise.cases import SUFFIX, Case, read_case, write_case
from core.text import MAX_DATA_MB, members, read_file, replace_file

MAX_CASES = 2000


def file_name(source: bytes) -> str:
    """A case is known by its problem, so that none is solved or counted twice."""
    return hashlib.sha256(source).hexdigest()[:16] + SUFFIX


def case_files(path: Path) -> dict[str, bytes]:
    """Read a history's folder, or a zip file of it."""
    if path.is_dir():
        return {file.name: read_file(file, MAX_DATA_MB) for file in sorted(path.glob(f"*{SUFFIX}"))}
    content = read_file(path, MAX_DATA_MB)
    with located(str(path)):
        return unzipped(path.name, content)


def unzipped(name: str, content: bytes) -> dict[str, bytes]:
    found = members(name, content) if name.lower().endswith(".zip") else {name: content}
    return {PurePath(each).name: data for each, data in found.items() if each.endswith(SUFFIX)}


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def cases_in(files: Mapping[str, bytes]) -> list[Case]:
    """Return the cases in the order in which they were solved."""
    if len(files) > MAX_CASES:
        raise InputError(f"The history is over the limit of {MAX_CASES:,} cases. Remove old ones.")
    cases = []
    for name, content in files.items():
        with located(name):
            cases.append(read_case(content))
    return sorted(cases, key=lambda case: case.solved_at)


def keep(folder: Path, cases: Iterable[Case]) -> None:
    """Add cases, each in one step. One that is there already stays if it costs less."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for case in cases:
            path = folder / file_name(case.source)
            if not path.exists() or case.cost < read_case(path.read_bytes()).cost:
                replace_file(path, write_case(case))
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror}. Choose a folder that you can write to."
        ) from None
