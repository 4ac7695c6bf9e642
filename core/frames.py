"""Tables by columns, for logs and downloads that may have millions of rows."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from core.arrays import Bools, Floats, Ints
from core.clock import moment_reader, odd_seconds
from core.errors import InputError, located
from core.tables import Headings, Table, find_table, is_workbook, table_in
from core.text import as_text, unpacked

OTHER = "other "
_HEAD = 100_000
_MOST_CELLS = 100_000_000
_MAYBE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_MISSING = "", "M", "NA", "N/A", "NAN", "NULL"


@dataclass(frozen=True)
class Frame:
    """The known columns, as text or as the file typed them. `rows` are their numbers in it."""

    table: Table
    cells: dict[str, Any]
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def first(self, *columns: str) -> str:
        """Return the first of these columns that the table has, or nothing."""
        return next((column for column in columns if column in self.cells), "")

    def where(self, kept: Bools) -> "Frame":
        cells = {column: texts.filter(pa.array(kept)) for column, texts in self.cells.items()}
        return replace(self, cells=cells, rows=self.rows[kept])

    def taken(self, column: str, positions: Ints) -> "Frame":
        """Keep one column, at these rows."""
        cells = {column: self.cells[column].take(positions)}
        return replace(self, cells=cells, rows=self.rows[positions])

    def filled(self, column: str) -> Bools:
        empty = _filled(self.cells[column]).is_null(nan_is_null=True)
        return np.asarray(~empty.to_numpy(False))

    def coded(self, column: str) -> tuple[list[str], Ints]:
        """Return the distinct texts, and which each row has. A missing column is empty."""
        if column not in self.cells:
            return [""], np.zeros(len(self), int)
        encoded = self.cells[column].dictionary_encode(null_encoding="encode")
        texts = encoded.dictionary.cast(pa.string()).fill_null("")
        return texts.to_pylist(), encoded.indices.to_numpy()

    def read[T](self, column: str, meaning: Callable[[str], T]) -> list[T]:
        """Give each distinct text its meaning. An error names the first row that has it."""
        texts, codes = self.coded(column)
        found = []
        try:
            for text in texts:
                found.append(meaning(text))
        except InputError as error:
            raise InputError(f"Row {self.rows[(codes == len(found)).argmax()]}: {error}") from None
        return [found[code] for code in codes.tolist()]

    def numbers(self, column: str, blank: float | None = None) -> Floats:
        """`blank` stands for missing cells, which are otherwise refused."""
        if column not in self.cells and blank is not None:
            return np.full(len(self), blank)
        texts, table = self._with_points(self.cells[column]), self.table
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            plain: Floats = _filled(texts).cast(pa.float64(), safe=False).to_numpy(False)
            if blank is not None and not np.isinf(plain).any():
                plain = np.where(np.isnan(plain), blank, plain)
            elif not np.isfinite(plain).all():
                raise pa.ArrowInvalid
            if not self._may_have_thousands(texts, "."):
                return plain
        what = f"The {table.header[table.columns[column]]}"

        def number(text: str) -> float:
            missing = blank is not None and text.upper() in _MISSING
            return blank if missing else float(table.number(text, what))  # type: ignore[return-value]

        return np.array(self.read(column, number), float)

    def seconds(self, column: str) -> Floats:
        """Read moments as seconds since 1970: UTC unless they say otherwise, NaN where empty."""
        cells = _filled(self.cells[column])
        if pa.types.is_timestamp(cells.type):
            return _since_1970(cells)
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            counts = cells.cast(pa.float64(), safe=False).to_numpy(False)
            for each_second in (1, 1e3, 1e6, 1e9):  # one date has a different length in each
                if not (np.abs(counts / each_second - 2.6e9) > 2e9).any():
                    return np.asarray(counts / each_second)
        for zone in ("UTC", None) * pa.types.is_string(cells.type):
            with suppress(pa.ArrowInvalid):
                return _since_1970(cells.cast(pa.timestamp("ns", zone)))
        minute = moment_reader(self.coded(column)[0])
        return np.array(
            self.read(column, lambda t: 60 * minute(t) + odd_seconds(t) if t else np.nan), float
        )

    def _with_points(self, texts: Any) -> Any:
        """Turn a column's commas into points, if some of its cells show that they are decimal."""
        if self.table.point_is_decimal or self._may_have_thousands(texts, ","):
            return texts
        if pyarrow.compute.match_substring_regex(texts, r"\.|,.*,").true_count:
            return texts
        return pyarrow.compute.replace_substring(texts, ",", ".")

    def _may_have_thousands(self, texts: Any, mark: str) -> bool:
        """Is every such mark followed by just three digits, in a file that may use either?"""
        if self.table.point_is_decimal:
            return False
        marked = texts.filter(pyarrow.compute.match_substring(texts, mark))
        grouped = pyarrow.compute.match_substring_regex(marked, _MAYBE_THOUSANDS)
        return len(marked) > 0 and not grouped.false_count


def _filled(cells: Any) -> Any:
    """Make empty texts null."""
    if not pa.types.is_string(cells.type):
        return cells
    return pyarrow.compute.if_else(pyarrow.compute.equal(cells, ""), None, cells)


def _since_1970(stamps: Any) -> Floats:
    return np.asarray((stamps.to_numpy(False) - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def find_frame(
    name: str,
    content: bytes,
    headings: Headings,
    required: Sequence[str],
    large_mb: int = 4,
    others: bool = False,
) -> Frame | None:
    """Read Parquet, or as `find_table` does.

    With `others`, the columns that have no known meaning are kept too, as OTHER + heading.
    """
    name, content = unpacked(name, content)
    if content.startswith(b"PAR1"):
        return typed_frame(_parquet(content), headings, required, others)
    large = len(content) > max(large_mb << 20, _HEAD) and not is_workbook(name)
    content = content if not large or content.isascii() else as_text(content).encode()
    head = content[: content.rfind(b"\n", 0, _HEAD) + 1] if large else content
    if (table := find_table(name, head, headings, required)) is None:
        return None
    table = _with_others(table) if others else table
    if large and table.rows:
        return _by_arrow(table, content)
    if not table.separator:  # a workbook's numbers have decimal points
        table = replace(table, point_is_decimal=True)
    cells = {
        column: pa.array([str(row[k]) for _, row in table.rows], pa.string())
        for column, k in table.columns.items()
    }
    return Frame(replace(table, rows=[]), cells, np.array([n for n, _ in table.rows], int))


def typed_frame(
    held: pa.Table, headings: Headings, required: Sequence[str], others: bool = False
) -> Frame | None:
    """Find the columns in a table whose cells have types. Those of lists or bytes are left out."""
    columns = [_simple(column.combine_chunks()) for column in held.columns]
    usable = [k for k, column in enumerate(columns) if column is not None]
    if (table := table_in([[held.column_names[k] for k in usable]], headings, required)) is None:
        return None
    table = replace(_with_others(table) if others else table, point_is_decimal=True)
    cells = {column: columns[usable[k]] for column, k in table.columns.items()}
    return Frame(table, cells, 1 + np.arange(len(held)))


def _simple(column: Any) -> Any:
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if pa.types.is_duration(column.type):
        return pa.array(column.to_numpy(False) / np.timedelta64(1, "s"))
    if pa.types.is_primitive(column.type) and not pa.types.is_null(column.type):
        return column
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pyarrow.compute.utf8_trim_whitespace(column.cast(pa.string()))
    return None


def _parquet(content: bytes) -> pa.Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        if file.metadata.num_rows * file.metadata.num_columns > _MOST_CELLS:
            raise InputError(f"The table is over the limit of {_MOST_CELLS:,} cells. Split it up.")
        return file.read(use_threads=False)
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError("The Parquet file is damaged or cut off. Get a complete copy.") from None


def _with_others(table: Table) -> Table:
    unknown = {
        OTHER + heading: k
        for k, heading in enumerate(table.header)
        if heading and k not in table.columns.values()
    }
    return replace(table, columns=table.columns | unknown)


def _by_arrow(table: Table, content: bytes) -> Frame:
    first, names = table.rows[0][0], [str(k) for k in range(len(table.header))]
    wanted = sorted({names[k] for k in table.columns.values()})
    try:
        held = pyarrow.csv.read_csv(
            io.BytesIO(content),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=first - 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=table.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
            ),
        )
    except pa.ArrowInvalid as error:
        with located(f"Row {row[1]}" if (row := re.search(r"Row #(\d+)", str(error))) else "A row"):
            raise InputError(
                "It has other columns than the header. Mend it, or get a complete copy."
            ) from None
    cells = {
        column: pyarrow.compute.utf8_trim_whitespace(held[names[k]].combine_chunks())
        for column, k in table.columns.items()
    }
    frame = Frame(replace(table, rows=[]), cells, first + np.arange(len(held)))
    filled = np.any([frame.filled(column) for column in cells], axis=0)
    return frame if filled.all() else frame.where(filled)
