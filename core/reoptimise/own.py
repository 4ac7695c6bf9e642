"""A user's own plan, from a table, as a reference."""

import numpy as np

from core.arrays import Floats
from core.budget import Budget
from core.errors import InputError, located, quoted
from core.reoptimise.cases import Case
from core.reoptimise.power.checker import check_commitment
from core.reoptimise.power.commitment import Commitment
from core.reoptimise.problem import Problem
from core.reoptimise.records import Broken
from core.reoptimise.solve import as_case, solve
from core.tables import find_table

_POWER = {"unit": "unit|generator|name", "hour": "hour|period", "value": "on|status|committed"}
_GENERAL = {"unit": "variable|column|name", "value": "value"}


def read_decisions(problem: Problem, name: str, content: bytes) -> Floats:
    """Rows that are no decision, such as a renewable's or a continuous variable's, are skipped."""
    power = isinstance(problem, Commitment)
    headings = _POWER if power else _GENERAL
    if not (table := find_table(name, content, headings, list(headings))):
        columns = "unit, hour and on" if power else "variable and value"
        raise InputError(f"It has no columns {columns}. Lay it out as an exported plan is.")
    places = {name: k for k, name in enumerate(problem.names)}
    values = np.full(len(places), np.nan)
    for number, row in table.rows:
        with located(f"Row {number}"):
            name = table.cell(row, "unit")
            if power:
                name += f"@{float(table.number(table.cell(row, 'hour'), 'The hour')):g}"
            if name in places:
                value = float(table.number(table.cell(row, "value"), "The value"))
                if abs(value - round(value)) > 1e-4 or (power and round(value) not in (0, 1)):
                    raise InputError(f"{value:g} is not {'0 or 1' if power else 'whole'}. Mend it.")
                if not np.isnan(values[places[name]]):
                    raise InputError(f"{quoted(name)} stands twice. Remove one row.")
                values[places[name]] = round(value)
    for k in np.flatnonzero(np.isnan(values))[:1]:
        raise InputError(f"It has no row for {quoted(problem.names[k])}. Add one.")
    return values


def completed(problem: Problem, decided: Floats, budget: Budget) -> tuple[Case, str]:
    """Find the best plan with these decisions. If there is none, say why: its cost is infinite."""
    held = problem.holding(np.arange(len(decided)), decided)
    if case := solve(held, "cold", budget, threads=1).case:
        return case, ""
    fault = "No plan with these decisions was found."
    if isinstance(problem, Commitment):
        try:
            check_commitment(problem.system, decided.reshape(-1, problem.system.hours) > 0)
        except Broken as error:
            fault = str(error)
    return as_case(problem, decided, np.inf), fault
