"""Tables as people save them, CSV or XLSX, and tables written so that they read back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from core.errors import InputError, quoted
from core.text import as_text
from core.workbooks import MAX_CELLS, Numeric, read_sheets

MAX_ROWS = 200_000
_TITLE_ROWS = 30  # how far down a header may stand
_SEPARATORS = ",;\t|"
_SECTION = re.compile(r"^\[(project|resources|workers|calendars)\][,;\t ]*\r?\n", re.MULTILINE)
_TOTAL = re.compile("(grand |sub ?)?totals?:?", re.IGNORECASE)
_CREDIT = re.compile("source: .*", re.IGNORECASE)  # a line of its own, under a table
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([., '’])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_PLAIN = re.compile(r"[+-]?(?:[0-9]{1,20}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?")

# A column's name in the code, and a pattern for the headings that mean it.
Headings = Mapping[str, str]
Sheet = str | list[list[str]]
Columns = Mapping[str, Sequence[object]]


@dataclass(frozen=True)
class Table:
    """The rows under a header, each with its number in the file. `columns` locates known ones."""

    header: list[str]
    columns: dict[str, int]
    rows: list[tuple[int, list[str]]]
    point_is_decimal: bool
    total_row: int | None = None  # a last row of sums, which is not among the rows
    separator: str = ""
    header_row: int = 1

    def cell(self, row: list[str], column: str) -> str:
        return row[self.columns[column]] if column in self.columns else ""

    def others(self) -> dict[int, str]:
        """Return the headings of the columns that hold something and have no known meaning."""
        return {
            k: heading or f"column {k + 1}"
            for k, heading in enumerate(self.header)
            if k not in self.columns.values() and any(row[k] for _, row in self.rows)
        }

    def number(self, text: str, what: str) -> Decimal:
        """Read 2.5, 2,5 or 1,234.5. Refuse 1,234: it may be a thousand or about one."""
        digits = " ".join(text.split()).replace("−", "-")
        if grouped := _GROUPED.fullmatch(digits):
            mark = grouped[1]
            if mark not in ".," or len(re.findall("[.,]", digits)) > 1:
                digits = digits.replace(mark, "")
            elif mark == "," or not (self.point_is_decimal or isinstance(text, Numeric)):
                raise InputError(
                    f"{what} is {quoted(text)}, which could be {digits.replace(mark, '')} or a "
                    f"decimal. Write it without the mark, or as {digits}0 for the decimal."
                )
        digits = digits.replace(",", ".")
        if not _PLAIN.fullmatch(digits):
            raise InputError(f"{what} is {quoted(text) if text else 'empty'}. Write a number.")
        return Decimal(digits)


def simplified(heading: str) -> str:
    """Drop the differences of letter case, spacing and punctuation."""
    return " ".join(re.sub(r"[\W_]+", " ", heading.casefold()).split())


def find_table(
    name: str, content: bytes, headings: Headings, required: Sequence[str]
) -> Table | None:
    """Find the header that has the required columns: below any titles, on whichever sheet."""
    found = {
        title: table
        for title, sheet in sheets_of(name, content).items()
        if (table := table_in(sheet, headings, required))
    }
    if len(found) > 1:
        raise InputError(
            f"The sheets {' and '.join(map(quoted, found))} each have the columns "
            f"{' and '.join(required)}. Keep one of them."
        )
    return next(iter(found.values()), None)


def is_workbook(name: str) -> bool:
    return name.lower().endswith((".xlsx", ".xlsm"))


def sheets_of(name: str, content: bytes) -> dict[str, Sheet]:
    """A text file is one sheet, without a title, unless lines such as [workers] begin several."""
    if is_workbook(name):
        return dict(read_sheets(content))
    text = as_text(content)
    _, *parts = _SECTION.split(text) if _SECTION.match(text) else ("", "", text)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def table_in(sheet: Sheet, headings: Headings, required: Sequence[str]) -> Table | None:
    if not isinstance(sheet, str):
        return _table(enumerate(sheet, 1), headings, required, point_is_decimal=False)
    for separator in _SEPARATORS:
        lines = _lines(sheet, separator)
        if table := _table(lines, headings, required, point_is_decimal=separator == ","):
            _check_whole(table, sheet, separator)
            return replace(table, separator=separator)
    return None


def top_rows(sheet: Sheet) -> list[list[str]]:
    """Return the rows among which a header may stand. Text is split where that gives most cells."""
    choices = (
        [sheet[:_TITLE_ROWS]]
        if not isinstance(sheet, str)
        else [
            [row for _, row in islice(_lines(sheet, separator), _TITLE_ROWS)]
            for separator in _SEPARATORS
        ]
    )
    rows = max(choices, key=lambda rows: sum(map(len, rows)))
    return [cells for row in rows if any(cells := [_clean(cell) for cell in row])]


def write_sections(sheets: Mapping[str, Columns]) -> bytes:
    """Write several tables as one text file."""
    parts = (
        f"[{title}]\r\n" + write_columns(columns).decode("utf-8-sig")
        for title, columns in sheets.items()
    )
    return "".join(parts).encode("utf-8-sig")


def write_columns(columns: Columns) -> bytes:
    return write_csv(list(columns), zip(*columns.values(), strict=True))


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Write UTF-8 that Excel opens. Text that it would run as a formula gets a leading quote."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in (header, *rows)
    )
    return text.getvalue().encode("utf-8-sig")


def _table(
    lines: Iterator[tuple[int, list[str]]],
    headings: Headings,
    required: Sequence[str],
    point_is_decimal: bool,
) -> Table | None:
    filled = ((number, cells) for number, row in lines if any(cells := [_clean(c) for c in row]))
    for number, header in islice(filled, _TITLE_ROWS):
        meanings = {
            column: [k for k, cell in enumerate(header) if re.fullmatch(pattern, simplified(cell))]
            for column, pattern in headings.items()
        }
        if all(meanings[column] for column in required):
            for column, places in meanings.items():
                if len(places) > 1:
                    raise InputError(
                        f"Row {number}: {' and '.join(quoted(header[k]) for k in places)} could "
                        f"each be the {column} column. Rename all but one."
                    )
            columns = {column: places[0] for column, places in meanings.items() if places}
            rows = _body(filled, header)
            total = rows.pop()[0] if rows and _is_total(rows[-1][1]) else None
            for inner, row in rows:
                if _is_total(row):
                    raise InputError(f"Row {inner} looks like a row of sums. Remove it.")
            return Table(header, columns, rows, point_is_decimal, total, header_row=number)
    return None


def _body(lines: Iterator[tuple[int, list[str]]], header: list[str]) -> list[tuple[int, list[str]]]:
    rows: list[tuple[int, list[str]]] = []
    for number, row in lines:
        if len(rows) == MAX_ROWS or len(rows) * len(header) > MAX_CELLS:
            raise InputError(
                f"The table is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
                "Split it up."
            )
        if any(row[len(header) :]):
            raise InputError(
                f"Row {number} has more cells than the header. Give every column a heading, "
                "and put quotes around a cell that holds the separator."
            )
        if row != header and not _CREDIT.fullmatch("\n".join(row).strip()):
            rows.append((number, (row + [""] * len(header))[: len(header)]))
    return rows


def _is_total(row: list[str]) -> bool:
    first, *rest = filter(None, row)
    return bool(_TOTAL.fullmatch(first)) and not any(c.isalpha() for cell in rest for c in cell)


def _clean(cell: str) -> str:
    if not cell or isinstance(cell, Numeric):
        return cell
    text = (cell if cell.isascii() else re.sub("[\u200b\ufeff]", "", cell)).strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"Row {reader.line_num}: {error}. Look for an unclosed quote.") from None


def _check_whole(table: Table, text: str, separator: str) -> None:
    """Refuse a file that ends inside a quote, or in the middle of its last row."""
    widths = [(number, len(row)) for number, row in _lines(text + "\nend", separator) if row]
    last = text.count("\n") + len(re.findall("\r(?!\n)", text)) + 1
    if len(widths) < 2 or widths[-2][0] < (table.rows[-1][0] if table.rows else 0):
        raise InputError(
            f"A quote after row {widths[-2][0] if len(widths) > 1 else 1} is never closed. "
            "Close it, or get a complete copy of the file."
        )
    width = dict(widths)
    short = [number for number, _ in table.rows if width[number] < len(table.header)]
    if short == [last]:
        raise InputError(
            f"Row {last} ends early, so the file looks cut off. Get a complete copy, or end "
            "the row with its empty cells."
        )
