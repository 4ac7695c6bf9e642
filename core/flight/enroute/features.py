"""What the networks see. Costs are in minutes of flying, over those of the flight without storms.

They come from a few set manoeuvres: straight on, or bearing away for some legs, once or twice.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.arrays import Floats, Ints
from core.flight.enroute.situation import Situation
from core.flight.enroute.theatre import Theatre

NODE_FEATURES, LEG_FEATURES = 7, 8
# A leg's features, as a planner would name them. The distance to go is the same for all legs.
GROUPS = {
    "The leg's extra distance": [0],
    "Storms on the leg": [1],
    "Storms straight on from it": [2],
    "The ways round those": [3, 4, 5, 6],
}
_TURNS, _LEGS = (-45, -33, -19, -9, 9, 19, 33, 45), 7
_MOST_MIN = 600.0


@dataclass(frozen=True)
class Features:
    """`excess` is by leg. By node, `clear_kg` is the cost to go without storms, and `at_most` the
    excess with the best two manoeuvres."""

    nodes: Floats
    legs: Floats
    excess: Floats
    clear_kg: Floats
    at_most: Floats


def features(now: Situation) -> Features:
    airspace, minute_kg = now.theatre.airspace, now.theatre.minute_kg
    start, end = airspace.start, airspace.end
    values, clear_kg = airspace.solved(now.clear_kg)
    ahead = airspace.best(values)
    longer = ((values - np.nan_to_num(clear_kg[start], posinf=0)) / minute_kg).clip(0, _MOST_MIN)
    stormier = now.storm_min * (now.storm_kg / minute_kg)
    excess = longer + stormier
    straight = airspace.along(ahead, excess).clip(max=_MOST_MIN)
    low, high, once = _manoeuvred(now.theatre, ahead, excess, straight, straight)
    at_most = _manoeuvred(now.theatre, ahead, excess, straight, once)[2]
    costs_min, far = np.c_[straight, low, high, once, at_most], airspace.left_km / 2000
    arrival = np.full(len(far), stormier[end == airspace.last].min())
    nodes = np.c_[np.arcsinh(np.c_[costs_min, arrival]), far]
    relative = np.c_[longer, stormier, costs_min[end] - at_most[start, None]]
    legs = np.c_[np.arcsinh(relative.astype(np.float32) * 4), far[start]]
    return Features(nodes.astype(np.float32), legs.astype(np.float32), excess, clear_kg, at_most)


def _manoeuvred(
    theatre: Theatre, ahead: Ints, excess: Floats, straight: Floats, then: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return by node the excess of bearing away now, to the better side and to the worse, and of
    bearing away wherever on the way that is best. `then` is the excess from where it ends."""
    airspace, sides = theatre.airspace, []
    for aside in _bearing_away(theatre):
        costs, cost, end = (
            [then],
            np.append(excess[aside], 0),
            np.append(airspace.end[aside], airspace.last),
        )
        for _ in range(_LEGS):
            costs.append(cost + costs[-1][end])
        sides.append(np.min(costs[1:], axis=0))
    low, high = np.sort(np.reshape(sides, (2, -1, len(then))).min(1), axis=0)
    saved, onward = (
        (straight - np.minimum(low, then)).clip(min=0),
        np.append(airspace.end[ahead], airspace.last),
    )
    for _ in range(7):  # the most that is saved anywhere ahead, by pointer jumping
        saved, onward = np.maximum(saved, saved[onward]), onward[onward]
    return low, high, (straight - saved).clip(min=0)


@lru_cache(maxsize=2)
def _bearing_away(theatre: Theatre) -> list[Ints]:
    """Return each node's leg that comes nearest to each turn off the shortest way."""
    airspace = theatre.airspace
    ahead = airspace.best(airspace.solved(airspace.length_m)[0])
    turn = (airspace.course - airspace.course[ahead[airspace.start]] + 180) % 360 - 180
    return [airspace.best(np.abs(turn - each)) for each in _TURNS]
