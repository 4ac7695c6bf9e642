"""What a cell of a task table may say: times, amounts, lists of predecessors and of resources."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal

from core.errors import InputError, quoted
from core.scale import MAX_DECIMALS
from core.tables import Table, simplified

_SPELLINGS = {
    "second": "s sec secs",
    "minute": "min mins",
    "hour": "h hr hrs",
    "day": "d",
    "week": "w wk wks",
    "month": "mo mon mons",
    "shift": "",
    "period": "",
}
UNITS = {
    word: unit for unit, short in _SPELLINGS.items() for word in (unit, f"{unit}s", *short.split())
}
_NOTHING = {"", "-", "–", "—", "none", "n/a", "na", "null"}
_TIME = re.compile(rf"(.*[0-9.])\s*({'|'.join(UNITS)})", re.IGNORECASE)
_LINK = re.compile(r"(.*?\S) ?(FS|SS|FF|SF)? ?(?:[+-] ?([0-9.]+) ?[a-z%]*)?", re.IGNORECASE)
_DEMAND = re.compile(r"(.*\S) ?(?:\[([^[]*)\]|\(([^(]*)\)|[:=]([^:=]*))")


class Names:
    """Finds a name as it is written, or else in another spelling if only one name fits."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = names
        counts = Counter(map(self._loose, names))
        self._by_loose = {self._loose(n): n for n in names if counts[self._loose(n)] == 1}

    def find(self, text: str) -> str | None:
        return text if text in self.names else self._by_loose.get(self._loose(text))

    @staticmethod
    def _loose(text: str) -> str:
        whole, point, decimals = text.partition(".")
        if point and whole.isdigit() and not decimals.strip("0"):
            return whole  # data tools write the id 7 as 7.0 in a column that has gaps
        return " ".join(text.casefold().split())


class Clock:
    """Reads times. Units may stand in headings or in cells, but all must be the same."""

    def __init__(self, table: Table, columns: Sequence[str], unit: str = "period") -> None:
        self._table, self.unit = table, unit
        for column in columns:
            if column in table.columns:
                heading = table.header[table.columns[column]]
                self._agree(simplified(heading).split()[-1], f"The column {quoted(heading)}")

    def read(self, text: str, what: str) -> Decimal:
        if written := _TIME.fullmatch(text):
            self._agree(written[2].lower(), what)
        return _not_negative(self._table.number(written[1] if written else text, what), what)

    def _agree(self, word: str, what: str) -> None:
        unit = UNITS.get(word, "period")
        if self.unit == "period":
            self.unit = unit
        elif unit not in ("period", self.unit):
            raise InputError(
                f"{what} is in {unit}s, but other times are in {self.unit}s. Use one unit for all."
            )


def amount_in(table: Table, text: str, what: str) -> Decimal:
    """Read a number of units, or a percentage of one."""
    if text.endswith("%"):
        return _not_negative(table.number(text[:-1], what) / 100, what)
    return _not_negative(table.number(text, what), what)


def predecessors_in(cell: str, task: str, ids: Names) -> list[str]:
    """Read "3;5", "3, 5", "3 5" or "3FS;5FS"."""
    found = []
    for item in _items(cell, ids):
        words = item.split()
        if ids.find(item) is None and all(ids.find(word) for word in words):
            found += [_predecessor(word, task, ids) for word in words]
        else:
            found.append(_predecessor(item, task, ids))
    return found


def demands_in(cell: str, known: Names) -> list[tuple[str, str]]:
    """Read "crane;fitters[3]" or "crane: 1, fitters: 3" as names and unread amounts."""
    demands = []
    for item in _items(cell, known):
        name, amount = item, "1"
        if known.find(item) is None and (parts := _DEMAND.fullmatch(item)):
            name, amount = parts[1], (parts[2] or parts[3] or parts[4] or "").strip()
        if (resource := known.find(name)) is None:
            raise InputError(
                f"The resource {quoted(name)} has no capacity. Correct the name, or list it in a "
                "table with the columns name and capacity: a second sheet, or a second file "
                "such as X.resources.csv beside X.tasks.csv."
            )
        demands.append((resource, amount))
    return demands


def _predecessor(item: str, task: str, ids: Names) -> str:
    if (exact := ids.find(item)) is not None:
        return exact
    link = _LINK.fullmatch(item)
    if link is None or (before := ids.find(link[1])) is None:
        raise InputError(
            f"Task {task} has the predecessor {quoted(item)}, but there is no such task. "
            "Correct the id or remove it."
        )
    if (link[2] or "FS").upper() != "FS" or (link[3] or "").strip("0."):
        raise InputError(
            f"Task {task} has the link {quoted(item)}, but only finish-to-start links without a "
            "lag can be scheduled. Write a lag as a task without resources."
        )
    return before


def _items(cell: str, known: Names) -> list[str]:
    """Split at semicolons and line ends, and at commas that are in no bracket and no name."""
    items: list[str] = []
    for part in [cell] if known.find(cell) else re.split(r"[;|\n]", cell):
        part = " ".join(part.split())
        whole = known.find(part) or known.find(part.rpartition("[")[0].strip())
        items += [part] if whole else re.split(r",(?![0-9]+ ?%?[\])])", part)
    items = [item.strip() for item in items]
    return [item for item in items if known.find(item) or item.casefold() not in _NOTHING]


def _not_negative(value: Decimal, what: str) -> Decimal:
    if value < 0:
        raise InputError(f"{what} is {value}. Use 0 or more.")
    if 0 < value < Decimal(1).scaleb(-MAX_DECIMALS):
        raise InputError(f"{what} is {value}, too small to count. Use a smaller unit.")
    return value
