"""Finds which table is which among a user's files and sheets."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath

from core.errors import InputError, located, quoted
from core.scheduling.readers.calendar_tables import AGENDA_HEADINGS, CALENDAR_HEADINGS
from core.scheduling.readers.choices import Choices, Files
from core.scheduling.readers.clock import UNIT
from core.scheduling.readers.estimates import ESTIMATE_HEADINGS
from core.scheduling.readers.supplies import CAPACITY_HEADINGS, WORKER_HEADINGS
from core.tables import Headings, Sheet, Table, sheets_of, simplified, table_in, top_rows

_UNIT = rf"(?: (?:in )?{UNIT})?"
_WHEN = rf"(?: date|{_UNIT})"
PROGRESS_HEADINGS = {
    "id": "(?:task |activity )?(?:id|no|nr|number)",
    "started": f"actual start{_WHEN}",
    "finished": f"actual (?:finish|end){_WHEN}",
    "spent": f"actual duration{_UNIT}",
    "remaining": f"remaining(?: duration)?{_UNIT}",
    "done": "(?:percent(?:age)? )?completed?",
}
PLAN_HEADINGS = {
    "id": PROGRESS_HEADINGS["id"],
    "start": f"start{_UNIT}",
    "start_date": "(?:planned start|start date|planned start date)",
    "baseline": "baseline start",
    "mode": "mode",
    "workers": "workers|assigned to",
}
TASK_HEADINGS = (
    {
        "id": PROGRESS_HEADINGS["id"],
        "name": "(?:task |activity )?name|task|activity",
        "duration": f"(?:original )?duration{_UNIT}",
        "predecessors": "predecessors?(?: ids?)?|preds?|depends on|dependencies",
        "successors": "successors?(?: ids?)?",
        "resources": "resources?|resource (?:names?|demands?)",
        "skills": "skills?",
        "zone": "zone",
        "calendar": "calendar|task calendar|shift",
        "group": "group|phase",
        "wbs": "wbs|outline number",
        "level": "outline level",
        "release": f"(?:release|not before){_WHEN}",
        "start_by": f"start by{_WHEN}",
        "finish_from": f"finish from{_WHEN}",
        "deadline": f"deadline{_WHEN}",
        "pinned": f"pinned{_WHEN}",
        "due": f"due{_WHEN}",
        "priority": "priority",
    }
    | PLAN_HEADINGS
    | PROGRESS_HEADINGS
    | ESTIMATE_HEADINGS
)
_OTHERS: dict[str, tuple[Headings, tuple[str, ...]]] = {
    "capacities": (CAPACITY_HEADINGS, ("capacity", "name")),
    "workers": (WORKER_HEADINGS, ("worker", "skills")),
    "calendars": (CALENDAR_HEADINGS, ("calendar", "days", "hours")),
    "agenda": (AGENDA_HEADINGS, ("hours", "days")),
    "estimates": (
        ESTIMATE_HEADINGS | {"id": PROGRESS_HEADINGS["id"], "description": "description"},
        ("id", "optimistic", "pessimistic"),
    ),
    "settings": ({"setting": "setting", "value": "value"}, ("setting", "value")),
}


@dataclass(frozen=True)
class Source:
    """A sheet, with the name of its file. A text file's only sheet has no title."""

    file: str
    title: str
    sheet: Sheet

    @property
    def name(self) -> str:
        return self.title or self.file

    @property
    def place(self) -> str:
        return self.file + f", sheet {self.title}" * bool(self.title)

    def table(self, headings: Headings, required: tuple[str, ...]) -> Table | None:
        with located(self.place):
            return table_in(self.sheet, headings, required)

    @staticmethod
    def columns_of(header: list[str]) -> dict[str, str]:
        """Return the first heading that has each meaning."""
        pairs = (
            (column, text)
            for text in header[::-1]
            for column, pattern in TASK_HEADINGS.items()
            if re.fullmatch(pattern, simplified(text))
        )
        return dict(pairs)

    def heading_row(self) -> list[str]:
        """Take the first of the top rows that has the most words for the header."""
        rows = top_rows(self.sheet)
        return max(rows, key=lambda row: sum(any(map(str.isalpha, c)) for c in row), default=[])


@dataclass
class Layout:
    """The tables by their part, such as tasks or workers, and the sheets that have none."""

    tables: dict[str, tuple[Source, Table]] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return title_of(self.tables["tasks"][0].file)


def title_of(name: str) -> str:
    return re.sub(r"\.tasks$", "", PurePath(name).stem, flags=re.I)


def sources_in(files: Files) -> list[Source]:
    found = []
    for name, content in files.items():
        with located(name):
            found += [Source(name, *pair) for pair in sheets_of(name, content).items()]
    return found


def task_headings(choices: Choices) -> Headings:
    """A heading that the user gives a meaning has no other."""
    if unknown := choices.columns.keys() - TASK_HEADINGS.keys():
        raise InputError(
            f"There is no column {quoted(min(unknown))}. Use {', '.join(TASK_HEADINGS)}."
        )
    given = {column: re.escape(simplified(text)) for column, text in choices.columns.items()}
    taken = "".join(f"(?!{text}$)" for text in given.values() if text)
    return {
        k: given[k] or "(?!)" if k in given else f"{taken}(?:{p})" for k, p in TASK_HEADINGS.items()
    }


def find_layout(files: Files, choices: Choices) -> Layout:
    sources, layout = sources_in(files), Layout()
    source, table = find_tasks(sources, choices)
    layout.tables["tasks"] = source, table
    for column, heading in choices.columns.items():
        if heading and column not in table.columns:
            raise InputError(f"{source.place}: No column is headed {quoted(heading)}. Correct it.")
    if choices.progress:
        tracked = named_source(sources, choices.progress)
        if not (progress := tracked.table(PROGRESS_HEADINGS, ("id", "started"))):
            raise InputError(
                f"{tracked.place}: No row has the headings id and actual start. Add them."
            )
        layout.tables["progress"] = tracked, progress
    for other in (
        each for each in sources if all(each is not s for s, _ in layout.tables.values())
    ):
        parts = ((part, other.table(*wanted)) for part, wanted in _OTHERS.items())
        if found := next(((part, table) for part, table in parts if table), None):
            if found[0] in layout.tables:
                raise InputError(
                    f"{other.place}: There is already a table of {found[0]}, in "
                    f"{layout.tables[found[0]][0].place}. Give only one."
                )
            layout.tables[found[0]] = other, found[1]
        elif not other.title:
            raise InputError(
                f"{other.file}: No row has the headings name and capacity, worker and skills, or "
                "calendar, days and hours, and the tasks are in another file. Remove it, or add "
                "them."
            )
        elif any(map(any, other.sheet)):
            layout.unused.append(other.title)
    return layout


def find_tasks(sources: list[Source], choices: Choices) -> tuple[Source, Table]:
    """Take the sheet that the user names, or else the only one with tasks, or with links."""
    headings, among = (
        task_headings(choices),
        [named_source(sources, choices.sheet)] if choices.sheet else sources,
    )
    found = [(each, table) for each in among if (table := each.table(headings, ("id", "duration")))]
    linked = [(each, table) for each, table in found if "predecessors" in table.columns]
    if len(found := linked or found) == 1:
        return found[0]
    if found:
        names = " and ".join(quoted(each.name) for each, _ in found)
        raise InputError(f"{found[0][0].file}: {names} each hold tasks. Pick one, with --sheet.")
    raise InputError(
        f"{among[0].file if among else 'No file'}: No row has the headings id and duration. Add "
        'them above the tasks, or say which columns they are, as with --column "duration=Days".'
    )


def named_source(sources: list[Source], name: str) -> Source:
    for source in sources:
        if source.name.casefold() == name.casefold():
            return source
    raise InputError(f"There is no sheet {quoted(name)}. Use {', '.join(s.name for s in sources)}.")
