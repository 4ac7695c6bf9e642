"""The policies that need no learning and no search of their own."""

import numpy as np

from core.arrays import Floats, Ints
from core.flight.enroute.situation import CLOSED_KG, Situation
from core.flight.enroute.truth import Truth

_CLAIRVOYANCE = 0.3  # how much of a sampled future is taken to be seen in time
_SLIP = 0.01  # of the time ahead, by which a leg may begin after its earliest


def keeping_to(now: Situation, route: Ints) -> Floats:
    """Value a route's legs above all others, while it is open. Those are for the shield."""
    values = now.solved(now.cost_kg(np.zeros_like(now.seconds)))
    if not now.closed[route].any():
        values[route] -= CLOSED_KG
    return values


def fixed(now: Situation) -> Floats:
    """Fly the filed route. It leaves it only for closed airspace, or where the shield insists."""
    return keeping_to(now, now.route)


def replan(now: Situation) -> Floats:
    """Take the cheapest route as if the last picture held for good."""
    return now.solved(
        now.cost_kg(now.minutes_in(now.read(now.outlook.seen[None] if now.outlook else None)))
    )


def nowcast(now: Situation) -> Floats:
    """Take the route of least expected cost."""
    return now.values


def hindsight(now: Situation) -> Floats:
    """Solve each sampled future as if it were known, and take the leg that is best on average.

    That alone counts on dodging storms that will never be seen in time, so each future is mixed
    with their mean. The next leg is flown blind, so it has its expected cost.
    """
    airspace, expected_min = now.theatre.airspace, now.storm_min[:, None].astype(np.float32)
    futures_min = expected_min + _CLAIRVOYANCE * (now.futures_min - expected_min)
    to_go = airspace.solved(now.cost_kg(futures_min), now.node)[1].mean(1)
    return np.asarray(now.cost_kg(now.storm_min) + to_go[airspace.end])


class Perfect:
    """It knows the true storms, winds and closures. No real policy can: it is the bound."""

    def __init__(self, truth: Truth) -> None:
        self._truth = truth
        self._table: tuple[Floats, Floats] | None = None

    def __call__(self, now: Situation) -> Floats:
        theatre, airspace, truth = now.theatre, now.theatre.airspace, self._truth
        self._table = self._table or theatre.legs.table(truth.weather)
        fuel_kg, seconds = (each[:, 0] for each in self._table)
        begins_s = airspace.earliest_s(seconds, now.node, now.state.clock_s)[airspace.start]
        slipped_s = now.state.clock_s + (1 + _SLIP) * (begins_s - now.state.clock_s)
        storm_min = theatre.legs.storm_min(slipped_s, seconds, truth.weather)[:, 0]
        shut = truth.closed & (begins_s >= truth.takeoff_s + 60 * truth.news.areas_at_min)
        cost_kg = theatre.cost_kg(fuel_kg, seconds) + CLOSED_KG * (shut | now.closed)
        return now.solved(cost_kg + now.storm_kg * storm_min)
