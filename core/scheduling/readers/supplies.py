"""The tables of what a project has: resources and workers."""

from dataclasses import dataclass, field
from decimal import Decimal

from core.errors import InputError, located, quoted
from core.scheduling.draft import Draft
from core.scheduling.limits import check_size
from core.scheduling.parts import ALWAYS, Kind, Outage, Worker
from core.scheduling.readers.calendar_tables import span_in
from core.scheduling.readers.cells import NOTHING, Names, amount_in, skills_in
from core.scheduling.readers.clock import Clock
from core.scheduling.readers.dates import is_date
from core.scheduling.readers.estimates import OUTAGE_HEADINGS, outage_in
from core.tables import Table

CAPACITY_HEADINGS = {
    "name": "name|resources?|resource name",
    "capacity": "capacity|avail[ai]bility|available|max units",
    "renewable": "renewable",
    "kind": "kind|type",
    "from": "from",
} | OUTAGE_HEADINGS
WORKER_HEADINGS = {
    "worker": "worker|worker name|technician|person",
    "skills": "skills?|certificates?",
    "shift": "shift|calendar",
    "absent": "absent|absences?|away|unavailable",
} | OUTAGE_HEADINGS
_YES, _NO = ("", "1", "true", "yes", "y"), ("0", "false", "no", "n")
_KINDS = {kind.value: kind for kind in Kind} | dict.fromkeys(
    ("nonrenewable", "non-renewable"), Kind.CONSUMABLE
)


@dataclass
class Supply:
    """A resource whose amounts are not yet on a scale. `steps` are its capacities by time."""

    kind: Kind = Kind.RENEWABLE
    steps: dict[int, Decimal] = field(default_factory=dict)
    outage: Outage | None = None
    lost: Decimal = Decimal(0)  # in an outage


def read_capacities(table: Table, clock: Clock, draft: Draft) -> dict[str, Supply | None]:
    """A stock without an amount is unlimited, and has no supply."""
    supplies: dict[str, Supply | None] = {}
    for number, row in table.rows:
        with located(f"Row {number}"):
            name, renewable, since = (table.cell(row, k) for k in ("name", "renewable", "from"))
            moment = clock.moment(table, since, f"The time for {name}") if since else 0
            known = supplies.get(name)
            if (
                not name
                or (name in supplies and not (known and since))
                or (known and not since and 0 in known.steps)
            ):
                raise InputError(f"The name {quoted(name)} is empty or taken. Use a new one.")
            if renewable.lower() not in _YES + _NO:
                raise InputError(f"Renewable is {quoted(renewable)}. Write yes or no.")
            written = table.cell(row, "kind").lower()
            kind = (
                Kind.CONSUMABLE if renewable.lower() in _NO else _KINDS.get(written, Kind.RENEWABLE)
            )
            if written not in (*_KINDS, "", "zone"):
                draft.remark("These types of resource count as renewable", table.cell(row, "kind"))
            capacity = table.cell(row, "capacity")
            if kind is Kind.CONSUMABLE and capacity.casefold() in NOTHING:
                supplies[name] = None
                draft.remark("These consumable resources have no amount and set no limit", name)
            else:
                supplies[name] = supply = known or Supply(kind)
                supply.steps[moment] = amount_in(table, capacity, f"The capacity of {name}")
                supply.outage = outage_in(table, row, clock, name) or supply.outage
                if (lost := table.cell(row, "outage_units")).casefold() not in NOTHING:
                    supply.lost = amount_in(table, lost, f"What an outage takes of {name}")
        check_size(resources=len(supplies))
    draft.remark("These columns of the capacities were not used", *table.others().values())
    return supplies


def read_workers(table: Table, clock: Clock, draft: Draft, calendars: dict[str, int]) -> None:
    check_size(workers=len(table.rows))
    spellings: dict[str, str] = {}
    for number, row in table.rows:
        with located(f"Row {number}"):
            name, shift = table.cell(row, "worker"), table.cell(row, "shift")
            if not any(map(str.isalnum, name)):
                raise InputError("The worker has no name. Give one, or remove the row.")
            skills = {
                spellings.setdefault(s.casefold(), s): level
                for s, level in skills_in(table.cell(row, "skills"))
            }
            parts = (part.strip() for part in table.cell(row, "absent").split(";"))
            away = [
                _absence(table, part, name, clock)
                for part in parts
                if part.casefold() not in NOTHING
            ]
            calendar = calendar_named(shift, calendars) if shift else ALWAYS
            outage = outage_in(table, row, clock, name)
            draft.workers.append(Worker(name, tuple(skills.items()), tuple(away), calendar, outage))
    draft.remark("These columns of the workers were not used", *table.others().values())


def calendar_named(name: str, calendars: dict[str, int]) -> int:
    if (found := Names(calendars).find(name)) is None:
        raise InputError(
            f"There is no calendar {quoted(name)}. Add it to a table with the columns calendar, "
            "days and hours, and give the project a start."
        )
    return calendars[found]


def _absence(table: Table, text: str, name: str, clock: Clock) -> tuple[int, int]:
    ends, what = span_in(text), f"An absence of {name}"
    if len(ends) != 2 and not (len(ends) == 1 and is_date(text)):
        raise InputError(f"{what} is {quoted(text)}. Write a date, or from..to.")
    first, last = (
        clock.moment(table, ends[0], what),
        clock.moment(table, ends[-1], what, evening=True),
    )
    if last < first:
        raise InputError(f"{what} ends before it begins. Correct it.")
    return first, last
