"""The choice of a diversion airport, with the area in reach and what would change the choice."""

from dataclasses import replace

import numpy as np

from core.earth import ahead, along, unit_vectors
from core.errors import InputError
from core.flight.diversion.checker import violations
from core.flight.diversion.emergency import Event, State
from core.flight.diversion.flips import flips
from core.flight.diversion.judge import DRAWS, Judge
from core.flight.diversion.verdict import Diversion, Place
from core.flight.fuel import FINAL_RESERVE_S

_LIKELY, _SURE, _OTHERS, _LISTED = 12, 6, 16, 40
_ON_THE_WAY = np.array([0.25, 0.5, 0.65, 0.75, 0.85, 0.9, 0.95])
_BEARINGS = np.arange(0, 360, 15)
_RANGES_M = np.geomspace(10_000, 9_000_000, 16)


def candidates(judge: Judge, state: State) -> list[int]:
    """Take the nearest airfields that may do, and others among them, to show why those lose."""
    fields, emergency = judge.around.fields, judge.emergency
    dry_kg, found = state.mass_kg - state.fuel_kg, list[int]()
    centres = [np.array(state.place)]
    if emergency.event is Event.DESTINATION_CLOSED and emergency.destination:
        centres.append(np.array(emergency.destination.place))
        for place in along(np.array(centres), _ON_THE_WAY):  # in case none there is in reach
            found += judge.nearest(state, 2, dry_kg, place)
    for centre in centres:
        usable = judge.nearest(state, _LIKELY, dry_kg, centre) + judge.nearest(
            state, _SURE, state.mass_kg, centre
        )
        closeness = fields.vectors @ unit_vectors(centre)
        order = np.argsort(-closeness)
        order = order[: max(_OTHERS // 2, (closeness >= closeness[usable].min(initial=1)).sum())]
        notable = fields.served[order] | np.isin(
            fields.code[order], list(judge.around.reports.by_airport)
        )
        named = np.isin(fields.code[order], emergency.closed)
        others = [*order[named][:_LISTED], *order[notable][:_OTHERS], *order[: _OTHERS // 2]]
        found += usable + [int(field) for field in others]
    approved = np.array(
        [fields.index[code] for code in emergency.rules.approved if code in fields.index], int
    )
    found += approved[np.argsort(-fields.vectors[approved] @ unit_vectors(centres[0]))][
        :_LISTED
    ].tolist()
    return list(dict.fromkeys(found))


def choose(judge: Judge, state: State, explained: bool = True) -> Diversion:
    """Storms are kept clear of, unless that leaves no safe landing."""
    fields, said = candidates(judge, state), notes(judge)
    verdicts = judge.verdicts([state], [fields])[0]
    if not verdicts[0].safe and judge.around.storms:
        judge.around = replace(judge.around, storms=None)
        verdicts = judge.verdicts([state], [fields])[0]
        said += (
            "No airport is safe while keeping clear of storms, so they are left out of account.",
        )
    found = Diversion(
        judge.aircraft.code,
        state,
        judge.emergency,
        60 * judge.escape.leak_kgs,
        tuple(verdicts),
        draws=DRAWS,
        notes=said,
    )
    if broken := violations(found, judge.aircraft, judge.around.fields):
        raise RuntimeError(f"The diversion failed its check: {broken[0]}")
    if not explained:
        return found
    return replace(found, flips=flips(judge, state, verdicts), reach=_reach(judge, state))


def notes(judge: Judge) -> tuple[str, ...]:
    approved = judge.emergency.rules.approved
    unknown = [code for code in approved if code not in judge.around.fields.index]
    if unknown and len(unknown) == len(approved):
        raise InputError(
            f"No runway is known at any approved airport, such as {unknown[0]}. Give a runways.csv "
            "of OurAirports that has them."
        )
    return (f"No runway is known at the approved {', '.join(unknown[:10])}.",) * bool(unknown)


def _reach(judge: Judge, state: State) -> tuple[Place, ...]:
    """Fly to made-up airports at sea level, on each bearing and at ever greater ranges."""
    shares = np.array([0, 0.5, 1])
    route = ahead(state.place, _BEARINGS[:, None, None], _RANGES_M[:, None] * shares)[0].reshape(
        -1, 3, 2
    )
    ground_m = np.zeros(len(route))
    options = judge.escape.options(
        judge.trips([state] * len(route), route, ground_m), judge.around.winds.mean
    )
    landing_kg = state.mass_kg - options.used_kg.min(1).clip(max=state.fuel_kg)
    reserve_kg = FINAL_RESERVE_S * judge.holding_kgs(landing_kg, ground_m)
    longest_s = 60 * (judge.emergency.rules.longest_min or np.inf)
    strain = np.maximum(
        (options.used_kg + reserve_kg[:, None]) / state.fuel_kg, options.seconds / longest_s
    )
    by_bearing = np.maximum.accumulate(strain.min(1).reshape(len(_BEARINGS), -1), axis=1)
    metres = np.array([np.interp(1, each, _RANGES_M, left=0) for each in by_bearing])
    bearings = np.arange(0, 361, 5)
    ring = ahead(state.place, bearings, np.interp(bearings, _BEARINGS, metres, period=360))[0]
    return tuple(map(tuple, ring.round(3).tolist())) * bool(metres.any())
