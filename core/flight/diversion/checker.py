"""Checks each airport that a diversion calls safe. It shares no code with the choice."""

from collections.abc import Iterator

import numpy as np
import shapely

from core.atmosphere import LEVEL_M
from core.earth import distance_m, traced
from core.flight.aircraft import Aircraft
from core.flight.areas import outline
from core.flight.diversion.airfields import Airfields
from core.flight.diversion.emergency import Event
from core.flight.diversion.verdict import Diversion, Rule, Verdict

_FASTEST_MS = 520  # over the ground, in the strongest wind that can be given


def violations(diversion: Diversion, aircraft: Aircraft, fields: Airfields) -> list[str]:
    return [
        f"{verdict.airport.name}: {sentence}"
        for verdict in diversion.ranked
        for rule in (
            _the_way(diversion, aircraft, verdict),
            _the_landing(diversion, fields, verdict),
        )
        for sentence in rule
    ]


def _the_way(diversion: Diversion, aircraft: Aircraft, verdict: Verdict) -> Iterator[str]:
    way, state, emergency = verdict.way, diversion.state, diversion.emergency
    route, level = np.array(way.route), np.array(way.level)
    if distance_m(route[[0, -1]], [state.place, verdict.airport.place]).max() > 100:
        yield "The route does not join the aircraft to it."
    if distance_m(route[:-1], route[1:]).sum() > _FASTEST_MS * 60 * verdict.minutes:
        yield "No aircraft gets there so soon."
    if verdict.minutes > (emergency.rules.longest_min or np.inf) + 0.01:
        yield "It takes longer than the longest diversion."
    if abs(level[-1] * LEVEL_M - verdict.airport.elevation_m) > 101:
        yield "The flight does not end on the ground."
    if level.max() * LEVEL_M > max(aircraft.ceiling_m, state.altitude_m) + 1:
        yield "The flight passes the ceiling."
    breathable = max(100, verdict.airport.elevation_m / LEVEL_M + 20)
    if (
        emergency.event is Event.DEPRESSURISATION
        and ((level[1:] > breathable + 1) & (np.diff(level) >= 0)).any()
    ):
        yield "It stays above 10,000 ft without cabin pressure."
    line = shapely.LineString(traced(route, 5000)[:, ::-1])
    for area in emergency.areas:
        leaving = outline(area).distance(shapely.Point(state.place[::-1])) < 0.05
        if area.at_all_levels and not leaving and outline(area).intersects(line):
            yield f"The route crosses the closed area {area.name}."


def _the_landing(diversion: Diversion, fields: Airfields, verdict: Verdict) -> Iterator[str]:
    code, emergency = verdict.airport.name, diversion.emergency
    if code in emergency.closed or code not in (emergency.rules.approved or [code]):
        yield "It is closed, or not approved."
    ends = (fields.code[fields.field] == code) & (fields.name == verdict.runway)
    long = fields.landing_m >= verdict.margin(Rule.LENGTH).limit
    if not (ends & long & fields.hard & ~fields.shut).any():
        yield f"It has no open, hard runway {verdict.runway} that is long enough."
    if verdict.way.fuel_kg[-1] < diversion.leak_kg_min * verdict.minutes:
        yield "The fuel used leaves out the leak."
    if diversion.state.fuel_kg - verdict.way.fuel_kg[-1] < verdict.reserve_kg:
        yield "It lands with less than final reserve."
