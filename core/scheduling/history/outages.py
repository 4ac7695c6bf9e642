"""How often and how long resources fail, from records of planned against actual units."""

from decimal import Decimal

import numpy as np

from core.errors import InputError, located, quoted
from core.scheduling.history.lessons import Findings, Outages
from core.scheduling.limits import MAX_DOWN
from core.scheduling.parts import Kind, Outage
from core.scheduling.project import Project
from core.scheduling.readers.cells import Names, amount_in
from core.scheduling.readers.dates import Dates, is_date
from core.tables import Table, simplified

HEADINGS = {
    "resource": "resources?|worker|name",
    "when": "date|day|period|time",
    "planned": "planned (?:units|capacity)",
    "actual": "actual (?:units|capacity)|available",
}
REQUIRED = tuple(HEADINGS)
FEWEST = 3  # outages
_DAY = {"minute": 480, "hour": 8, "day": 1, "week": 0.2, "month": 0.05}


def learn_outages(project: Project, table: Table) -> Findings:
    """A row stands for the usual time between two. Numbers under `date` count days."""
    known = [r.name for r in project.resources if r.kind is Kind.RENEWABLE]
    names, cells = (
        Names([*known, *(one.name for one in project.workers)]),
        [table.cell(row, "when") for _, row in table.rows],
    )
    dated, dates = any(map(is_date, cells)), Dates(cells)
    lacking: dict[str, dict[float, Decimal]] = {}
    for number, row in table.rows:
        with located(f"Row {number}"):
            name, text = table.cell(row, "resource"), table.cell(row, "when")
            when = (
                dates.read(text, "The date").toordinal()
                if dated
                else table.number(text, "The time")
            )
            planned, actual = (
                amount_in(table, table.cell(row, k), f"The {k} amount")
                for k in ("planned", "actual")
            )
            own = lacking.setdefault(names.find(name) or name, {})
            if float(when) in own:
                raise InputError(f"There is a second row for {quoted(name)} at {text}. Keep one.")
            own[float(when)] = max(planned - actual, Decimal(0))
    found, heading = Findings(), simplified(table.header[table.columns["when"]])
    for name, own in lacking.items():
        times = sorted(own)
        gap = float(np.median(np.diff(times))) if len(times) > 1 else 1
        period = (
            _working_time(project, gap)
            if dated or heading == "date"
            else gap * project.time.steps_per_unit
        )
        found += (
            _outages(project, name, [own[time] for time in times], period)
            if name in names.names
            else Findings(remarks=(f"The project has no resource or worker {quoted(name)}.",))
        )
    return found


def _working_time(project: Project, days: float) -> float:
    """Return the ticks for which a record stands, if there is one every so many days."""
    time, workdays = project.time, 5
    if line := project.timeline:
        workdays = sum(any(each.week[d] for each in project.calendars) for d in range(7))
        day = line.week / workdays
    elif time.unit in _DAY:
        day = _DAY[time.unit] * time.steps_per_unit
    else:
        raise InputError(
            f"The records have dates, but the project counts {time.unit}s. Write numbers of those, "
            "under time."
        )
    return day * max(1, days * workdays / 7)


def _outages(project: Project, name: str, lacking: list[Decimal], period: float) -> Findings:
    short = np.array(lacking) > 0
    spells, down = int(np.count_nonzero(np.diff(short, prepend=False) & short)), int(short.sum())
    if spells < FEWEST or down > MAX_DOWN * (len(short) - down):
        cause = (
            "is nearly always short: lower its capacity"
            if spells and short.mean() > 0.5
            else (
                f"has {spells} outages in {len(short):,} records, and it takes {FEWEST} to learn "
                "from. "
                "If you know how it fails, give that as a setting"
            )
        )
        return Findings(remarks=(f"{name} {cause}.",))
    usual = sorted(amount for amount in lacking if amount)[down // 2]
    amount = next((r.scale.steps(usual) or 1 for r in project.resources if r.name == name), 0)
    outage = Outage(period * (len(short) - down) / spells, period * down / spells, amount)
    first, last = np.split(short, [3 * len(short) // 4])
    return Findings(
        (Outages(name, outage, spells, len(short), float(first.mean()), float(last.mean())),)
    )
