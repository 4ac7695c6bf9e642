"""The model of a power system, its checker and its anomalies."""

import csv
from dataclasses import astuple, replace

import numpy as np
import pytest

from core.budget import Budget, Status
from core.errors import InputError
from core.reoptimise.power.anomalies import draw_anomaly, parse_anomaly
from core.reoptimise.power.checker import check
from core.reoptimise.power.commitment import Commitment
from core.reoptimise.power.differences import causes, with_missing_units
from core.reoptimise.power.files import read_system
from core.reoptimise.power.sample import sample_day
from core.reoptimise.power.system import Dispatch, System
from core.reoptimise.records import Broken, Miss
from core.reoptimise.shortfall import shortfall
from tests.power import literal_optimum, random_system, solved, town, unit


@pytest.mark.parametrize("seed", range(14))
def test_the_tight_model_has_the_optimum_of_the_printed_one(seed):
    system = random_system(np.random.default_rng(seed))
    expected, found = literal_optimum(system), solved(system, "cold").outcome
    assert found.status is (Status.INFEASIBLE if expected is None else Status.OPTIMAL)
    assert found.cost == (expected and pytest.approx(expected, rel=2e-4))
    quick = solved(system, steps=4).outcome
    if expected:
        assert quick.bound - 0.01 <= found.cost <= (quick.cost or np.inf) * 1.0002


def test_a_real_day_lies_between_its_published_cost_and_bound(model_data):
    folder = model_data / "pglib-uc"
    known = list(csv.DictReader((folder / "reference_objectives.csv").read_text().splitlines()))[1]
    found = solved(read_system((folder / known["instance"]).read_bytes()), steps=1).outcome
    assert float(known["lower_bound"]) <= found.cost <= 1.005 * float(known["best_objective"])


def changed(system, name, /, **fields):
    return replace(
        system, units=tuple(replace(u, **fields) if u.name == name else u for u in system.units)
    )


BEST = np.array([[80.0, 90, 80], [0, 30, 0], [0, 0, 0]])


def test_the_checker_prices_starts_and_running():
    assert check(town(), Dispatch(BEST > 0, BEST, 0 * BEST)).tolist() == [
        [0, 2500],
        [100, 600],
        [0, 0],
    ]


@pytest.mark.parametrize(
    ("system", "fault"),
    [
        (town((80, 121, 80)), "hour 2, supply is short of demand by 1.000"),
        (town((79, 120, 80)), "hour 1, supply exceeds demand"),
        (replace(town(), reserve_mw=(0, 0, 5)), "hour 3, reserve is short"),
        (changed(town(), "Peak", minimum_mw=31), "below its minimum"),
        (changed(town(), "Base", maximum_mw=89), "above its maximum"),
        (changed(town(), "Base", ramp_up_mw=9), "hour 2.*ramps up"),
        (changed(town(), "Base", ramp_down_mw=9), "hour 3.*ramps down"),
        (changed(town(), "Peak", start_mw=29), "start-up limit"),
        (changed(town(), "Peak", stop_mw=29), "shut-down limit"),
        (changed(town(), "Peak", up_hours=2), "stops after 1 of its minimum 2"),
        (changed(town(), "Peak", down_hours=3), "starts after 2 of its minimum 3"),
        (changed(town(), "Spare", must_run=True), "must run"),
        (changed(town(), "Peak", outage_hours=(2,)), "during its outage"),
    ],
)
def test_the_checker_names_each_broken_rule(system, fault):
    with pytest.raises(Broken, match=fault):
        check(system, Dispatch(BEST > 0, BEST, 0 * BEST))


def test_a_trip_overrides_ramps_minimum_times_and_duty():
    """Base drops from 80 to nothing in hour 2, where Peak gives 60 and Spare 20."""
    system = changed(town((80, 80)), "Base", must_run=True, up_hours=9, ramp_down_mw=1, stop_mw=20)
    found = solved(parse_anomaly(system, "Base@2").applied(system)).outcome
    assert found.cost == pytest.approx(800 + 1200 + 1000 + 200)


@pytest.mark.parametrize(
    ("system", "missed"),
    [
        (town((80, 230, 205)), [Miss("2", "demand", 30), Miss("3", "demand", 5)]),
        (replace(town(), reserve_mw=(0, 90, 0)), [Miss("2", "reserve", 10)]),
        (changed(town((80, 5, 80)), "Base", must_run=True), [Miss("2", "surplus", 15)]),
        (System((5.0,), (0.0,), (unit("A", 20, 50, 1),)), [Miss("1", "demand", 5)]),  # the LP fits
    ],
)
def test_an_impossible_day_names_its_hours_and_shortfall(system, missed):
    assert solved(system).outcome.status is Status.INFEASIBLE
    found = shortfall(Commitment(system), Budget())
    assert [replace(miss, amount=round(miss.amount, 4)) for miss in found] == missed


def test_without_time_the_shortfall_comes_from_capacity_alone():
    system = changed(town((230, 195, 5)), "Base", must_run=True)
    found = Commitment(replace(system, reserve_mw=(4, 9, 0))).evident_misses()
    assert [astuple(miss) for miss in found] == [
        ("1", "demand", 30),
        ("1", "reserve", 4),
        ("2", "reserve", 4),
        ("3", "surplus", 15),
    ]


def test_twins_keep_their_places_in_the_reference():
    system = System((15.0,), (0.0,), tuple(unit(name, 10, 20, 5, 7) for name in "ABC"))
    for k in range(3):
        kept = solved(Commitment(system).holding(np.array([k]), 1)).case
        assert (
            solved(system, "cold", reference=kept).case.solution.tolist() == np.eye(3)[k].tolist()
        )


def test_the_sketch_costs_what_each_unit_would_lose():
    """At 15 a MWh, Base earns 500 an hour, and Peak loses 150 and its start of 100."""
    regrets = Commitment(town())._market.regrets(np.array([[15.0] * 3, [0.0] * 3]))
    assert regrets[:2].tolist() == [[-500] * 3, [250] * 3]


def test_anomalies_are_read_as_they_are_written():
    system = changed(sample_day(), "Coal 1", name="Coal, old")
    found = parse_anomaly(system, "Coal, old@3-, Coal 2", "+7,5 %@17–18", "−50")
    assert (
        str(found)
        == "outage of Coal, old@3-24, outage of Coal 2@1-24, demand +7.5@17-18, wind -50@1-24"
    )
    after = found.applied(system)
    assert np.divide(after.demand_mw, system.demand_mw)[15:19] == pytest.approx(
        [1, 1.075, 1.075, 1]
    )
    assert after.renewables[0] == system.renewables[0]  # the sun
    assert after.renewables[1].maximum_mw[0] == system.renewables[1].maximum_mw[0] / 2


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"outages": "Peek"}, 'closest is "Peak"'),
        ({"outages": "Peak@2-9"}, "from 1 to 3"),
        ({"demand": "lots"}, "no percentage"),
        ({"wind": "-120"}, "more than all"),
    ],
)
def test_a_wrong_anomaly_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        parse_anomaly(town(), **given)


def test_the_causes_turn_one_day_into_the_other_in_any_order():
    before, rng = sample_day(), np.random.default_rng(0)
    after = changed(sample_day(1), "Coal 1", mw_before=90, outage_hours=(4,))
    after = draw_anomaly(after, np.eye(len(after.units))[0], rng, "outage").applied(after)
    steps = list(causes(before, after).values())
    assert len(steps) == 4
    for order in (steps, steps[::-1]):
        system = before
        for step in order:
            system = step(system)
        assert system == after


def test_a_unit_that_the_file_lacks_is_out_all_day():
    system, names = with_missing_units(replace(town(), units=town().units[:2]), town())
    assert (names, system.units[2].outage_hours) == (["Spare"], (1, 2, 3))
