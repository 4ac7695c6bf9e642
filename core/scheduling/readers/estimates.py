"""What the tables say is uncertain: three-point estimates, and outages."""

import re
from dataclasses import replace

from core.errors import InputError, located, quoted
from core.scheduling.draft import Draft
from core.scheduling.parts import Estimate, Outage, Shape
from core.scheduling.readers.cells import NOTHING, Names, amount_in
from core.scheduling.readers.clock import UNIT, Clock
from core.tables import Table, simplified

_LENGTH = rf"(?: duration| time| estimate)?(?: (?:in )?{UNIT})?"
ESTIMATE_HEADINGS = {
    "optimistic": f"(?:optimistic|best case){_LENGTH}",
    "likely": f"(?:most likely|most probable|likely){_LENGTH}",
    "pessimistic": f"(?:pessimistic|worst case){_LENGTH}",
    "distribution": "distribution|risk profile",
}
OUTAGE_HEADINGS = {
    "outage_every": f"(?:outage every|mtbf){_LENGTH}",
    "outage_lasts": f"(?:outage lasts|mttr){_LENGTH}",
    "outage_units": "outage units",
}
POINTS = ("optimistic", "likely", "pessimistic")
_MOST = 1000  # times the planned duration
_SHAPES = {shape.value: shape for shape in Shape} | {"beta": Shape.PERT, "beta pert": Shape.PERT}
_SHAPES |= {"log normal": Shape.LOGNORMAL} | dict.fromkeys(
    ("", "own", "triangle"), Shape.TRIANGULAR
)
_PROFILES = {
    "no risk": Estimate(0.99, 1, 1.01),
    "symmetric": Estimate(0.8, 1, 1.2),
    "skewed left": Estimate(0.8, 1.1, 1.2),
    "skewed right": Estimate(0.8, 0.9, 1.2),
}


def estimate_in(
    table: Table, row: list[str], clock: Clock, draft: Draft, task: str, duration: int
) -> Estimate | None:
    """An estimate that cannot be used is noted, since the plan itself does not need it."""
    try:
        return _estimate(table, row, clock, duration)
    except InputError as error:
        draft.remark(f"{error} The estimates of these tasks were not used", task)
        return None


def _estimate(table: Table, row: list[str], clock: Clock, duration: int) -> Estimate | None:
    texts = {k: text for k in POINTS if (text := table.cell(row, k)).casefold() not in NOTHING}
    name = simplified(table.cell(row, "distribution"))
    # ProTrack's risk sheet gives standard profiles in percent, and others in hours.
    about = simplified(table.cell(row, "description"))
    unit = (
        "%" if about.removeprefix("standard ") in _PROFILES else "h" * (about == "manual absolute")
    )
    if not texts and name in (*_PROFILES, "", "own", "none"):
        return _PROFILES.get(name) if duration else None
    if name not in _SHAPES and name not in _PROFILES:
        raise InputError(f"A distribution is {quoted(name)}. Use {', '.join(Shape)}.")
    if not texts.keys() >= {"optimistic", "pessimistic"}:
        raise InputError("An estimate needs an optimistic and a pessimistic duration.")
    multiples = {}
    for column, text in texts.items():
        text = text + unit if unit and re.fullmatch("[0-9.,]+", text) else text
        if text.endswith("%"):
            multiples[column] = float(amount_in(table, text, "An estimate"))
        elif (length := clock.span(table, text, "An estimate", column)) and not duration:
            raise InputError("A task with an estimate needs a duration above 0.")
        else:
            multiples[column] = round(length / max(1, duration), 12)
    low, high, shape = (
        multiples["optimistic"],
        multiples["pessimistic"],
        _SHAPES.get(name, Shape.TRIANGULAR),
    )
    likely = multiples.get("likely", min(max(1, low), high))
    if not low <= likely <= high <= _MOST or (
        shape is Shape.LOGNORMAL and duration and not 0 < high <= 100 * low
    ):
        raise InputError(
            "Optimistic, most likely and pessimistic must rise in this order, to at most "
            f"{_MOST:,} "
            "times the duration, and a lognormal's by at most 100 times."
        )
    return Estimate(low, likely, high, shape) if duration else None


def read_estimates(table: Table, clock: Clock, draft: Draft) -> None:
    """Take them from a table of their own. All modes of a task vary as its first does."""
    positions = {task.id: i for i, task in enumerate(draft.tasks)}
    ids = Names(positions)
    for _, row in table.rows:
        if (key := ids.find(table.cell(row, "id"))) is not None:
            task = draft.tasks[positions[key]]
            if estimate := estimate_in(table, row, clock, draft, key, task.duration):
                modes = (replace(mode, estimate=estimate) for mode in task.modes)
                draft.tasks[positions[key]] = task.with_modes(*modes)
        elif table.cell(row, "optimistic"):
            draft.remark("These ids with estimates are no tasks", table.cell(row, "id"))


def outage_in(table: Table, row: list[str], clock: Clock, name: str) -> Outage | None:
    """Its amount is left to the caller, who knows the resource's scale."""
    columns = ("outage_every", "outage_lasts")
    if all(table.cell(row, column).casefold() in NOTHING for column in columns):
        return None
    with located(f"The outages of {name}"):
        every, lasts = (
            clock.span(
                table, table.cell(row, column), column.replace("_", " ").capitalize(), column
            )
            for column in columns
        )
    return Outage(every, lasts)
