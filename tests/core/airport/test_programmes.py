"""Ground holding: worked examples, and any day against the textbook's program."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings

from benchmarks.airport import EXACT, busy_day
from benchmarks.airport_references import textbook_cost
from core.airport.holding import programmes
from core.airport.holding.checker import violations
from core.airport.holding.costing import costs
from core.airport.holding.day import Exemption, Rules
from core.airport.holding.programmes import programme
from core.airport.holding.result import Model
from core.airport.holding.revision import revised
from core.airport.holding.solve import solve
from core.errors import InputError
from runs.airport.settings import DaySettings
from runs.airport.sources import read_day
from tests.days import START, day_of, days, four_flights

ORDER = *EXACT, Model.NONE


def expected_costs(day):
    rivals = solve(day).rivals
    return [rivals[model].costs.total for model in ORDER]


def test_four_flights():
    assert expected_costs(four_flights()) == [4, 5, 6, 6, 8, 12]


@pytest.mark.parametrize(
    ("scope_min", "controlled", "wanted"),
    [
        (None, 227, [1182.2, 1500.4, 1716.0, 1731.4, 1907.8, 3501.0]),
        (1440, 323, [1167.0, 1490.0, 1893.0, 1895.6, 1907.6, 3501.0]),
    ],
)
def test_newark(airport_data, scope_min, controlled, wanted):
    paths = {"schedule": "schedules/BTS_EWR_7_25_2007.csv", "case": "cases/ewr_2007_07_25.json"}
    files = {role: {name: (airport_data / name).read_bytes()} for role, name in paths.items()}
    day = read_day(DaySettings(scope_min=scope_min), files).day
    assert (len(day.flights), day.controlled.sum()) == (377, controlled)
    assert expected_costs(day) == wanted


@settings(max_examples=60)
@given(days())
def test_any_day_costs_what_the_textbook_says_and_in_order(day):
    """`solve` also passes each programme, and the trades, through the checker."""
    found = expected_costs(day)
    assert found[:5] == pytest.approx([textbook_cost(day, model) for model in EXACT])
    assert all(cheaper <= dearer + 1e-7 for cheaper, dearer in pairwise(found))
    assert len(day.scenarios) > 1 or len(set(found[:5])) == 1


def split_day():
    """The relaxation holds half a flight, which no whole programme can match."""
    low, high = [0, 0, 1, 0, 0], [0, 2, 0, 1]
    capacities = [
        [*high, 0, 2, 2, 1, 0],
        [*high, 2, 1, 2, 2, 1],
        [*low, 2, 1, 0, 1],
        [*low, 1, 2, 1, 1],
    ]
    return day_of([(2, 1)] * 4 + [(3, 1), (5, 1)], capacities, [3, 5, 5, 3])


def test_whole_queues_close_a_gap_that_the_relaxation_leaves():
    day = split_day()
    found = programme(day, Model.HYBRID)
    assert found.solved.relaxed_cost == pytest.approx(textbook_cost(day, Model.HYBRID, whole=False))
    assert found.solved.relaxed_cost == pytest.approx(23 + 1 / 32)
    assert (found.solved.how, costs(day, found.delays).total) == ("whole queues", 23 + 1 / 16)
    assert textbook_cost(day, Model.HYBRID) == pytest.approx(23 + 1 / 16)


def test_a_lemma_that_does_not_hold_is_caught(monkeypatch):
    day = split_day()
    too_few = np.zeros(day.capacity.shape, bool)
    too_few[-1, 0] = True
    monkeypatch.setattr(programmes, "_lemmas", lambda day: [("one queue", too_few)])
    found = programme(day, Model.HYBRID)
    assert (found.solved.how, costs(day, found.delays).total) == (
        "the integer program",
        23 + 1 / 16,
    )


@pytest.mark.parametrize(
    ("capacities", "last"),
    [
        ([[1, 2, 3, 3], [1, 1, 1, 2], [1, 1, 2, 3]], 1),
        ([[1, 2, 3, 3], [1, 1, 3, 3]], None),  # how fast it rises is unknown too
        ([[2, 1, 2, 2], [2, 1, 1, 2]], None),  # it falls first
    ],
)
def test_the_second_lemma_is_used_only_where_it_holds(capacities, last):
    *special, (_, general) = programmes._lemmas(day_of([(2, 1)], capacities))
    assert general.all()
    assert [np.flatnonzero(whole.all(axis=1)).tolist() for _, whole in special] == (
        [] if last is None else [[last]]
    )


def test_convex_costs_send_a_flight_into_the_air():
    """Nothing lands for 3 periods. The ground costs 1, 2 and 5, and the air 3: 1 + 2 + 3."""
    day = day_of([(2, 1)], [[0, 0, 0, 0, 1]], steps=[1, 2, 5])
    result = solve(day)
    assert (result.issued, result.costs.total, result.costs.air_min) == (((30,),), 6, 15)
    with pytest.raises(InputError, match="not convex"):
        Rules((2, 1), 3, 180)


def test_flights_of_any_length_share_the_waiting_in_schedule_order():
    """Three periods are lost. One flight could take all at the same cost, but each takes one."""
    day = day_of([(4, 1), (5, 2), (6, 3)], [[1, 1, 1, 0, 1, 1, 1, 1]])
    for model in (*EXACT, Model.SCHEDULE):
        assert programme(day, model).delays.tolist() == [[15, 15, 15]]


def test_slots_are_spread_over_their_period_in_schedule_order():
    day = day_of([(2, 1)] * 3, [[0, 0, 3]])
    assert programme(day, Model.STATIC).delays.tolist() == [[15, 20, 25]]


def test_exempt_flights_keep_their_time_and_take_the_landings():
    day = day_of([(1, 2), (4, 1), (4, 3), (4, 1)], [[1, 1, 1, 2, 1]], exempt={3: True})
    day = replace(day, rules=replace(day.rules, scope_min=30))
    assert day.exemptions == [Exemption.AIRBORNE, None, Exemption.SCOPE, Exemption.CHOSEN]
    assert solve(day).issued == ((0, 15, 0, 0),)


def test_a_day_without_a_controlled_flight():
    """Two airborne flights share one landing, so one waits a period in the air."""
    assert expected_costs(day_of([(1, 2)] * 2, [[1, 1]])) == [3] * 6


@pytest.mark.parametrize(
    ("delays", "fault"),
    [
        ([[-1, 0, 0, 0]] * 2, "F0 leaves before it can."),
        ([[0, 0, 0, 15]] * 2, "F3 is exempt, but held."),
        ([[45, 0, 0, 0]] * 2, "F0 is held for over 0.5 hours."),
        ([[0, 0, 0, 0], [0, 15, 0, 0]], "F1 leaves on news that comes only after its take-off."),
    ],
)
def test_the_checker_names_each_broken_rule(delays, fault):
    assert violations(four_flights(exempt={3: True}, steps=[1, 1]), np.array(delays)) == [fault]


def test_an_own_programme_is_costed():
    """Holding all four until period 5 costs 6 on the ground, and 2 more wait a period at 3 each."""
    result = solve(four_flights(), own=np.array([[30, 30, 15, 15]] * 2))
    assert (result.model, result.broken, result.costs.total) == (Model.OWN, (), 12)


@pytest.mark.parametrize("model", [Model.STATIC, Model.HYBRID, Model.DYNAMIC, Model.SCHEDULE])
def test_a_revision_freezes_what_has_left_and_uses_what_is_known(model):
    day = busy_day(200, 4, seed=1)
    first, now = programme(day, model).delays, day.begins(18) + 7
    later = revised(day, first, now, 0)
    result = solve(later, model)
    leaves = day.arrives - day.durations_min + first[0]
    assert [each.probability for each in later.scenarios] == [1]
    assert np.array_equal(result.delays[0, leaves < now], first[0, leaves < now])
    assert (leaves - first[0] + result.delays[0])[leaves >= now].min() >= now
    assert result.costs.total <= costs(day, first).by_scenario[0]


def test_a_revision_needs_its_branch_and_a_time_in_the_day():
    day = four_flights()
    delays = programme(day, Model.DYNAMIC).delays
    assert len(revised(day, delays, START + 5, None).scenarios) == 2
    with pytest.raises(InputError, match="Name the branch"):
        revised(day, delays, START + 20, None)
    with pytest.raises(InputError, match="outside the programme"):
        revised(day, delays, START + 90, 0)
