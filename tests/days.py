"""Small airport days, written in periods."""

from dataclasses import replace

from hypothesis import strategies as st

from core.airport.holding.day import Arrival, Day, Rules, Scenario
from core.airports import airport
from core.clock import moment

START = moment("2026-07-15T12:00Z")


def day_of(flights, capacities, chances=None, steps=(1,) * 6, air_cost=3, unlisted=None, **told):
    """Flights are (period due from 1, periods of flight), and are named F0, F1 and so on.

    Each of `told` gives one field of the flights, by their number.
    """
    arrivals = [
        Arrival(f"F{k}", "X", "BOS", START + 15 * (due - 1), 15 * duration)
        for k, (due, duration) in enumerate(flights)
    ]
    for name, values in told.items():
        for k, value in values.items():
            arrivals[k] = replace(arrivals[k], **{name: value})
    weights = chances or [1] * len(capacities)
    scenarios = (
        Scenario(f"S{q + 1}", weight / sum(weights), tuple(row))
        for q, (weight, row) in enumerate(zip(weights, capacities, strict=True))
    )
    rules, unlisted = Rules(tuple(steps), air_cost, 1440), unlisted or [0] * len(capacities[0])
    return Day(airport("KEWR"), START, 15, tuple(arrivals), tuple(scenarios), rules, (*unlisted,))


def four_flights(**told):
    capacities = [1, 2, 2, 2, 2, 2], [1, 0, 0, 0, 2, 2]
    return day_of([(3, 1), (3, 2), (4, 1), (4, 2)], capacities, **told)


@st.composite
def days(draw):
    """Each scenario leaves an earlier one at some period, so that they form a tree."""
    periods, rate = 9, st.integers(0, 3)
    rows = [draw(st.lists(rate, min_size=periods, max_size=periods))]
    for _ in range(draw(st.integers(0, 3))):
        shared = draw(st.sampled_from(rows))[: draw(st.integers(0, 7))]
        rows.append(shared + [draw(rate) for _ in range(periods - len(shared))])
    flight = st.tuples(st.integers(2, 8), st.integers(1, 3))
    flights = sorted(draw(st.lists(flight, min_size=1, max_size=14)))

    def told(values):
        return {k: draw(values) for k in range(len(flights))}

    return day_of(
        flights,
        rows,
        [draw(st.integers(1, 5)) for _ in rows],
        sorted(draw(st.lists(st.integers(1, 3), min_size=1, max_size=5))),
        draw(st.sampled_from([1.5, 3, 8])),
        [draw(st.integers(0, 1)) for _ in range(periods)],
        carrier=told(st.sampled_from("XXY")),
        cost=told(st.integers(1, 9)),
        cancelled=told(st.sampled_from([False] * 6 + [True])),
        ready=told(st.sampled_from([None] * 9 + [START + 70, START + 100])),
    )
