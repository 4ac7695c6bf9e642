"""How two days of one system differ, cause by cause."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from core.reoptimise.power.system import System

_SINGLE_OUTAGES = 2  # more than these count as one cause

type Cause = Callable[[System], System]


def causes(before: System, after: System) -> dict[str, Cause]:
    """Name the changes that together turn one day into the other. They commute."""

    def units(places: Sequence[int], outage: bool) -> Cause:
        def changed(system: System) -> System:
            found = list(system.units)
            for k in places:
                rest, timing = (found[k], after.units[k]) if outage else (after.units[k], found[k])
                found[k] = replace(rest, outage_hours=timing.outage_hours)
            return replace(system, units=tuple(found))

        return changed

    found: dict[str, Cause] = {}
    pairs = list(enumerate(zip(before.units, after.units, strict=True)))
    out = [k for k, (old, new) in pairs if old.outage_hours != new.outage_hours]
    if len(out) > _SINGLE_OUTAGES:
        found[f"Outages of {len(out)} units"] = units(out, True)
    else:
        for k in out:
            unit = after.units[k]
            found[f"{'Outage' if unit.outage_hours else 'Return'} of {unit.name}"] = units(
                [k], True
            )
    if (before.demand_mw, before.reserve_mw) != (after.demand_mw, after.reserve_mw):
        found["Demand"] = lambda s: replace(
            s, demand_mw=after.demand_mw, reserve_mw=after.reserve_mw
        )
    if before.renewables != after.renewables:
        found["Wind and other renewables"] = lambda s: replace(s, renewables=after.renewables)
    if other := [k for k, (a, b) in pairs if replace(a, outage_hours=b.outage_hours) != b]:
        found["Units' data and first state"] = units(other, False)
    return found


def with_missing_units(system: System, known: System) -> tuple[System, list[str]]:
    """Put back the few units that a file leaves out, as out all day, and name them."""
    own = {unit.name for unit in system.units}
    missing = [unit for unit in known.units if unit.name not in own]
    if len(own) + len(missing) > len(known.units) or len(missing) > max(len(known.units) // 10, 1):
        return system, []
    out = [replace(unit, outage_hours=tuple(range(1, system.hours + 1))) for unit in missing]
    units = tuple(sorted([*system.units, *out], key=lambda unit: unit.name))
    return replace(system, units=units), [unit.name for unit in missing]
