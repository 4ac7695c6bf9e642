"""A re-optimised plan as a table and as data."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from core.arrays import Floats
from core.reoptimise.power.system import Dispatch, System
from core.reoptimise.records import Outcome
from core.tables import write_csv
from explain.reoptimise import words
from explain.reoptimise.records import Fate, Solution


def _renewables(system: System, plan: Dispatch) -> dict[str, Floats]:
    """Share curtailment in proportion to what each source can give up."""
    least, most = system.renewable_range()
    used = (system.demand_mw - plan.output_mw.sum(axis=0) - least) / np.maximum(most - least, 1e-9)
    return {
        each.name: each.minimum_mw + used.clip(0, 1) * np.subtract(each.maximum_mw, each.minimum_mw)
        for each in system.renewables
    }


def _tidy(values: Floats) -> list[float]:
    return list((values.round(6) + 0.0).tolist())


def _against_reference(solution: Solution) -> Iterator[tuple[object, str]]:
    if solution.reference:
        for kept, fate in zip(solution.reference.solution, solution.fates, strict=True):
            yield int(kept), Fate(fate).name.lower()
    while True:
        yield "", ""


def plan_csv(solution: Solution) -> bytes:
    against, planned = _against_reference(solution), len(solution.plan) > 0
    if not (system := solution.system):
        values = [int(v) if v.is_integer() else v for v in solution.plan.tolist()]
        rows = zip(solution.result.variables, values, against, strict=False)
        return write_csv(
            ["variable", "value", "reference", "decision"], ((n, v, *a) for n, v, a in rows)
        )
    table: list[tuple[object, ...]] = []
    if planned:
        plan = Dispatch.of(solution.plan, system.hours)
        for k, unit in enumerate(system.units):
            hours = zip(
                plan.on[k], _tidy(plan.output_mw[k]), _tidy(plan.reserve_mw[k]), strict=True
            )
            table += [
                (unit.name, t, int(on), *mw, *next(against)) for t, (on, *mw) in enumerate(hours, 1)
            ]
        for name, output in _renewables(system, plan).items():
            table += [(name, t, "", mw, "", "", "") for t, mw in enumerate(_tidy(output), 1)]
    return write_csv(
        ["unit", "hour", "on", "output_mw", "reserve_mw", "reference", "decision"], table
    )


def outcome_data(outcome: Outcome, sense: int) -> dict[str, Any]:
    return {
        "status": outcome.status.value,
        "objective": outcome.cost and sense * outcome.cost,
        "bound": outcome.bound and sense * outcome.bound,
        "method": outcome.method,
        "seconds": outcome.seconds,
        "trace": [[seconds, sense * cost] for seconds, cost in outcome.trace()],
    }


def plan_data(solution: Solution) -> dict[str, Any]:
    result, before = solution.result, solution.reference_cost
    data = outcome_data(result.outcome, result.sense) | {
        "reference_objective": before and result.sense * before,
        "summary": [words.headline(solution), *words.particulars(solution)],
        "shortfall": list(map(asdict, result.misses)),
    }
    if not len(solution.plan):
        return data
    data["changed"] = int((solution.fates == Fate.CHANGED).sum()) if solution.reference else None
    if not (system := solution.system):
        return data | {"values": dict(zip(result.variables, result.outcome.plan, strict=True))}
    plan = Dispatch.of(solution.plan, system.hours)
    units = [
        {
            "name": unit.name,
            "on": on.astype(int).tolist(),
            "output_mw": _tidy(mw),
            "reserve_mw": _tidy(spare),
        }
        for unit, on, mw, spare in zip(
            system.units, plan.on, plan.output_mw, plan.reserve_mw, strict=True
        )
    ]
    sources = [
        {"name": name, "output_mw": _tidy(mw)} for name, mw in _renewables(system, plan).items()
    ]
    return data | {"units": units, "renewables": sources}
