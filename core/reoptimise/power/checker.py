"""Check a plan against pglib-uc's rules, and price it. This shares no code with the solver."""

from itertools import combinations, groupby

import numpy as np

from core.arrays import Bools, Floats
from core.errors import quoted
from core.reoptimise.power.system import Dispatch, System, Unit
from core.reoptimise.records import Broken

SLACK_MW = 2e-3


def check(system: System, plan: Dispatch) -> Floats:
    """Return each unit's cost of starts, and of running. Raise `Broken` at the first fault."""
    _output_limits(system, plan)
    _demand_and_reserve(system, plan)
    check_commitment(system, plan.on)
    return costs(system, plan)


def costs(system: System, plan: Dispatch) -> Floats:
    return np.array(
        [
            (_start_costs(unit, on.tolist()), _running_cost(unit, mw[on])) if on.any() else (0, 0)
            for unit, on, mw in zip(system.units, plan.on, plan.output_mw, strict=True)
        ],
        float,
    )


def check_commitment(system: System, on: Bools) -> None:
    for unit, states in zip(system.units, on.tolist(), strict=True):
        for hour, fault in (*_outages_and_duty(unit, states), *_minimum_times(unit, states)):
            raise Broken(f"In hour {hour}, {quoted(unit.name)} {fault}.")


def _trips(unit: Unit) -> list[int]:
    return [hour for hour in unit.outage_hours if hour - 1 not in unit.outage_hours]


def _outages_and_duty(unit: Unit, on: list[bool]) -> list[tuple[int, str]]:
    faults = []
    for hour, running in enumerate(on if unit.must_run or unit.outage_hours else (), 1):
        out = hour in unit.outage_hours
        resting = any(0 <= hour - trip < unit.down_hours for trip in _trips(unit))
        if running and out:
            faults.append((hour, "runs during its outage"))
        if unit.must_run and not (running or out or resting):
            faults.append((hour, "is off, though it must run"))
    return faults


def _minimum_times(unit: Unit, on: list[bool]) -> list[tuple[int, str]]:
    spells = [(state, len(list(same))) for state, same in groupby([unit.on_before, *on])]
    faults, hour = [], 0
    for k, (running, length) in enumerate(spells[:-1]):
        hour += length
        lasted = length + (unit.hours_before - 1) * (k == 0)
        if running and lasted < unit.up_hours and hour not in unit.outage_hours:
            faults.append((hour, f"stops after {lasted} of its minimum {unit.up_hours} hours on"))
        if not running and lasted < unit.down_hours:
            faults.append(
                (hour, f"starts after {lasted} of its minimum {unit.down_hours} hours off")
            )
    return faults


def _output_limits(system: System, plan: Dispatch) -> None:
    least, most, rise, fall, at_start, at_stop = np.array(
        [
            (u.minimum_mw, u.maximum_mw, u.ramp_up_mw, u.ramp_down_mw, u.start_mw, u.stop_mw)
            for u in system.units
        ]
    ).T[..., None]
    was_on, was_mw = np.array([(u.on_before, u.mw_before * u.on_before) for u in system.units]).T[
        ..., None
    ]
    on, mw, reach, out = plan.on, plan.output_mw, plan.output_mw + plan.reserve_mw, system.out()
    last_on, last_mw = np.hstack([was_on > 0, on[:, :-1]]), np.hstack([was_mw, mw[:, :-1]])
    change = (mw - least * on) - (last_mw - least * last_on)
    stops = last_on & ~on & ~out
    excesses = {
        "is below its minimum": least * on - mw,
        "has a reserve below zero": -plan.reserve_mw,
        "is above its maximum": reach - most * on,
        "is above its start-up limit": (reach - at_start) * (on & ~last_on),
        "stops from above its shut-down limit": (np.hstack([was_mw, reach[:, :-1]]) - at_stop)
        * stops,
        "ramps up too fast": change + plan.reserve_mw - rise,
        "ramps down too fast": (-change - fall) * ~out,
    }
    for fault, excess in excesses.items():
        for unit, hour in np.argwhere(~(excess <= SLACK_MW))[:1]:
            name = quoted(system.units[unit].name)
            raise Broken(f"In hour {hour + 1}, {name} {fault}, by {excess[unit, hour]:,.3f} MW.")


def _demand_and_reserve(system: System, plan: Dispatch) -> None:
    (least, most), rest = system.renewable_range(), system.demand_mw - plan.output_mw.sum(axis=0)
    excesses = {
        "supply is short of demand": rest - most,
        "supply exceeds demand": least - rest,
        "reserve is short": system.reserve_mw - plan.reserve_mw.sum(axis=0),
    }
    for fault, excess in excesses.items():
        for hour in np.flatnonzero(excess > SLACK_MW)[:1]:
            raise Broken(f"In hour {hour + 1}, {fault} by {excess[hour]:,.3f} MW.")


def _start_costs(unit: Unit, on: list[bool]) -> float:
    """A start pays the cheapest category that pglib-uc's model lets it choose."""
    states, total = [unit.on_before, *on], 0.0
    stops = [hour for hour in range(1, len(states)) if states[hour - 1] > states[hour]]
    off_before = 0 if unit.on_before else unit.hours_before
    for hour in range(1, len(states)):
        if states[hour] > states[hour - 1]:
            prices = [
                cost
                for (lag, cost), (end, _) in zip(
                    unit.start_costs, unit.start_costs[1:], strict=False
                )
                if (
                    hour + off_before <= end
                    if hour < end
                    else any(lag <= hour - s < end for s in stops)
                )
            ]
            total += min([unit.start_costs[-1][1], *prices])
    return total


def _running_cost(unit: Unit, output_mw: Floats) -> float:
    """An hour costs the cheapest blend of two points of the curve."""
    mw, cost = np.array(unit.curve).T
    at = np.clip(output_mw - unit.minimum_mw + mw[0], mw[0], mw[-1])
    if len(mw) < 3 or (np.diff(mw).all() and (np.diff(np.diff(cost) / np.diff(mw)) >= 0).all()):
        return float(np.interp(at, mw, cost).sum())
    blends = [
        np.interp(at, mw[[a, b]], cost[[a, b]], np.inf, np.inf)
        for a, b in combinations(range(len(mw)), 2)
    ]
    return float(np.min(blends, axis=0).sum())
