"""The record of one decision: its options, and what was observed that changed the plan."""

from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np

from core.arrays import Ints
from core.earth import RADIUS_M, unit_vectors
from core.flight.enroute.records import Bar, Cause, Change, Decision, Option
from core.flight.enroute.shield import Ruling
from core.flight.enroute.situation import Situation

_SECTOR = 16  # degrees
_SEEN = 0.02  # the least change of a chance that counts as observed


@runtime_checkable
class Explained(Protocol):
    def attributions(self, now: Situation, leg: int) -> tuple[int, dict[str, float]] | None:
        """Return a rival leg, and what each group of features adds to this one's lead over it."""


def decision(
    now: Situation,
    before: Situation | None,
    route: Ints,
    ruling: Ruling,
    shielded: bool,
    slower: float,
    seconds: float,
    pilot: object,
) -> Decision:
    airspace = now.theatre.airspace
    weights = now.outlook.weights if now.outlook else now.weights
    found = Decision(
        now.state.clock_s / 60,
        airspace.name(now.node),
        now.state.fuel_kg,
        now.outlook.frame if now.outlook else 0,
        float(1 / (weights**2).sum()),
        slower,
        None if now.delay_s is None else now.delay_s / 60,
        _options(now, route, ruling),
        airspace.places(route),
        _change(now, before, route, shielded),
        seconds,
    )
    if isinstance(pilot, Explained) and (answer := pilot.attributions(now, int(route[0]))):
        rival = airspace.name(int(airspace.end[answer[0]]))
        return replace(found, shap=tuple(answer[1].items()), rival=rival)
    return found


def _options(now: Situation, chosen: Ints, ruling: Ruling) -> tuple[Option, ...]:
    """List the chosen leg, the plan's own, and the best in each other sector, left to right."""
    theatre, airspace, legs = now.theatre, now.theatre.airspace, ruling.legs
    best, tolerance_min = airspace.best(now.values), theatre.model.flight.limits[0].value
    order = np.lexsort((now.values[legs], legs != now.route[0], legs != chosen[0]))
    turn = (airspace.course[legs] - airspace.course[now.route[0]] + 180) % 360 - 180
    firsts = order[np.unique((turn[order] / _SECTOR).round(), return_index=True)[1]]
    found = []
    for k in {*firsts.tolist(), *order[:2].tolist()}:
        leg = int(legs[k])
        route = chosen if leg == chosen[0] else airspace.route(best, leg)
        fuel_kg, seconds, storm_min = (
            each[route].sum() for each in (now.fuel_kg, now.seconds, now.storm_min)
        )
        bar = Bar.UNSAFE if ruling.landing_kg[k] < 0 else Bar.SHORT
        found.append(
            Option(
                airspace.name(int(airspace.end[leg])),
                round(float(turn[k]), 1),
                float(fuel_kg),
                float(seconds / 60),
                float(storm_min),
                float((now.futures_min[route].sum(0) > tolerance_min).mean()),
                float(theatre.cost_kg(fuel_kg, seconds) + now.storm_kg * storm_min),
                bool(now.closed[route].any()),
                float(ruling.spare_kg[k]),
                None if ruling.allowed[k] else bar,
                leg == int(chosen[0]),
                airspace.places(route),
            )
        )
    return tuple(sorted(found, key=lambda option: option.turn))


def _change(now: Situation, before: Situation | None, new: Ints, shielded: bool) -> Change | None:
    if np.array_equal(old := now.route, new):
        return None
    airspace = now.theatre.airspace
    fuel_kg, storm_min = (float(v[new].sum() - v[old].sum()) for v in (now.fuel_kg, now.storm_min))
    ours, theirs = (unit_vectors(airspace.step_place[legs].reshape(-1, 2)) for legs in (new, old))
    aside_km = float(np.arccos((ours @ theirs.T).max(1).min().clip(max=1)) * RADIUS_M / 1000)
    change = Change(Cause.POLICY, aside_km, fuel_kg, storm_min)
    if shielded:
        return replace(change, cause=Cause.SHIELD)
    if now.closed[old].sum() > now.closed[new].sum():
        return replace(change, cause=Cause.AIRSPACE)
    if now.storm_kg * storm_min < min(0, fuel_kg):
        return _at_storm(now, before, np.setdiff1d(old, new), replace(change, cause=Cause.STORM))
    if fuel_kg + now.storm_kg * storm_min >= 0:
        return change
    cleared = _at_storm(now, before, np.setdiff1d(new, old), replace(change, cause=Cause.CLEARING))
    earlier, present = cleared.chances
    return cleared if (earlier or 0) > present + _SEEN else replace(change, cause=Cause.FUEL)


def _at_storm(now: Situation, before: Situation | None, legs: Ints, change: Change) -> Change:
    """Find the step at which the chance of storms rose most, or for a clearing fell most."""
    chance = now.chance[legs]
    earlier = before.chance[legs] if before else np.zeros_like(chance)
    moved = earlier - chance if change.cause is Cause.CLEARING else 2 * chance - earlier
    row, step = np.unravel_index(moved.argmax(), moved.shape)
    leg = legs[row]
    north, east = now.theatre.airspace.step_place[leg, step].round(3).tolist()
    passing_s = now.begins_s[leg] + now.seconds[leg] * (step + 0.5) / chance.shape[1]
    chances = float(earlier[row, step]) if before else None, float(chance[row, step])
    return replace(change, place=(north, east), passing_min=float(passing_s / 60), chances=chances)
