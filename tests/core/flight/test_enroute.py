"""Flights along 1,113 km of the equator, which take about 90 minutes."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from benchmarks.flight_archive import FILE, Archive
from core.airports import Airport
from core.clock import moment
from core.earth import Point, distance_m
from core.errors import InputError
from core.flight.airways import read_airways
from core.flight.diversion.emergency import Event
from core.flight.diversion.landing import read_reports
from core.flight.enroute import policies, training
from core.flight.enroute.episode import Crew, Episode
from core.flight.enroute.examples import examples
from core.flight.enroute.features import features
from core.flight.enroute.networks import WEIGHTS, read_networks, scores, shipped
from core.flight.enroute.pilots import Pilots
from core.flight.enroute.records import Cause, Ending, Learning, News, Policy
from core.flight.enroute.theatre import Landings, Theatre
from core.flight.enroute.truth import Truth
from core.flight.enroute.width import searched
from core.flight.flight import Loading
from explain.flight.enroute.attribution import Attributed
from tests.airfields import airfields, strip
from tests.flights import box, cells, eastbound, flown, model_of, solved, steady

FRAMES = 900.0 * np.arange(8)
AHEAD, NORTH, SOUTH = (-0.5, 0.5, 6.5, 7.5), (-0.15, 2.5, 6, 7), (-2.5, 0.15, 6, 7)
LANDINGS = Landings(
    fields=airfields(
        strip("WEST", 0, 0), strip("MID", 1, 5), strip("NEXT", 0.5, 9), strip("EAST", 0, 10)
    )
)
REAL = [policy for policy in Policy if policy is not Policy.PERFECT]


def pilots_of(model):
    return Pilots(Theatre(model, flown(model)), shipped())


def fly(pilots, policy, scenario=0, news=News(), detour_min=4, logged=False, **crew):
    theatre = pilots.theatre
    truth = Truth(theatre, theatre.model.ensemble.fresh[scenario : scenario + 1], news)
    return pilots.fly(
        policy, replace(Crew.of(theatre, detour_min, LANDINGS), **crew), truth, logged
    )


@cache
def calm():
    return pilots_of(model_of())


@cache
def surprises():
    """The known days are clear. Of the fresh ones, the first has a storm from 30 minutes on, the
    second none, and the third a wall of storms across most of the sky."""
    fresh = (lambda now: AHEAD if now >= 1800 else None), None, (-1.7, 4, 6, 7)
    return pilots_of(model_of(storms=cells(None, None, None, *fresh, seconds=FRAMES)))


@cache
def foretold():
    """A cell at 30 minutes tells on which side a wall will stand from 45 minutes on."""

    def day(wall, sign):
        return lambda now: wall if now >= 2700 else sign if now >= 900 else None

    days = [day(NORTH, (1, 2, 3, 4)), day(SOUTH, (-2, -1, 3, 4))] * 8
    return pilots_of(
        model_of(
            eastbound(loading=Loading(takeoff_kg=65_000, extra_kg=300)),
            storms=cells(*days, seconds=FRAMES),
        )
    )


def test_the_fixed_plan_flown_leg_by_leg_is_the_planned_flight():
    model = model_of(
        winds=steady(east=lambda north: 30 + 5 * north, warmer=8), storms=cells(AHEAD, AHEAD)
    )
    planned, found = flown(model), fly(pilots_of(model), Policy.FIXED)
    assert found.burnt_kg == pytest.approx(planned.fuel.trip, rel=0.004)
    assert found.minutes == pytest.approx(planned.minutes, rel=0.004)
    assert found.storm_min == pytest.approx(planned.storm_min, abs=0.7) and planned.storm_min > 5
    assert found.track.place[-1] == pytest.approx((0, 10)) and found.track.level[-1] == 0


@pytest.mark.parametrize("policy", REAL)
def test_no_policy_sees_the_future(policy):
    """Two days are the same until the picture of minute 30, and the news differs after it."""
    later = News((box(-1, 1, 8, 8.5),), 31, 50, 31, Event.MEDICAL, 60)
    flights = (
        fly(surprises(), policy, 0, later, logged=True),
        fly(surprises(), policy, 1, logged=True),
    )
    early = [[replace(d, seconds=0) for d in each.decisions if d.minutes < 30] for each in flights]
    assert early[0] == early[1] and len(early[0]) > 4


def test_perfect_information_does_see_it_and_is_the_cheapest():
    first, second = (fly(surprises(), Policy.PERFECT, k, logged=True) for k in (0, 1))
    assert first.decisions[0].route != second.decisions[0].route
    assert first.storm_min == 0 and first.burnt_kg < fly(surprises(), Policy.HINDSIGHT).burnt_kg


@pytest.mark.parametrize("policy", [p for p in REAL if p not in (Policy.FIXED, Policy.BRANCHING)])
def test_a_storm_that_no_scenario_had_is_avoided_once_it_is_seen(policy):
    fixed, found = (fly(surprises(), each) for each in (Policy.FIXED, policy))
    assert fixed.storm_min > 6 and found.storm_min < 1.5
    assert fixed.burnt_kg < found.burnt_kg < 1.035 * fixed.burnt_kg


def test_the_log_names_the_storm_that_changed_the_plan():
    decision = next(
        d for d in fly(surprises(), Policy.HINDSIGHT, logged=True).decisions if d.change
    )
    change, chosen = decision.change, next(o for o in decision.options if o.chosen)
    assert 30 <= decision.minutes < 36 and change.cause is Cause.STORM
    assert (
        distance_m(change.place, (0, 7)) < 70_000
        and change.chances[0] < 0.01 < 0.5 < change.chances[1]
    )
    assert change.fuel_kg > 0 > change.storm_min and chosen.route == decision.route
    assert not any(d.change for d in fly(surprises(), Policy.HINDSIGHT, 1, logged=True).decisions)


def test_the_picture_reweights_the_scenarios():
    theatre = foretold().theatre
    truth = Truth(theatre, theatre.model.ensemble.fresh[:1])
    before, after = truth.outlook(0), truth.outlook(900)
    assert before.weights[0::2].sum() == pytest.approx(0.5) and after.weights[0::2].sum() > 0.99
    north, south = theatre.radar.pixels(np.array([[1, 6.5], [-1, 6.5]]))[0]
    assert after.chance[4, north] > 0.5 > 0.05 > after.chance[4, south]


def test_the_winds_that_are_met_reweight_the_scenarios():
    winds = steady(members=6)
    winds.values[..., 0] = np.array([-40, 0, 40, 35, 0, 0])[:, None, None, None, None]
    seen = []

    def pilot(now):
        seen.append(now.weights)
        return policies.nowcast(now)

    theatre = pilots_of(model_of(winds=winds)).theatre
    Episode(Crew.of(theatre, 4, LANDINGS), Truth(theatre, theatre.model.ensemble.fresh[:1])).fly(
        Policy.NOWCAST, pilot
    )
    assert seen[0] == pytest.approx([1 / 3] * 3) and seen[5][2] > 0.7 > 0.01 > seen[5][0]


def test_a_plan_that_branches_takes_the_side_that_the_sign_leaves_free():
    plan = foretold().branching.record
    assert plan.meets and plan.figures[1] == 0 and plan.burn_kg <= plan.most_kg
    assert plan.unbranched[1] >= 0.5 or plan.unbranched[0] > 1.02 * plan.figures[0]
    assert plan.root.minutes >= 15 and plan.root.fork.then.share == 0.5
    for scenario, side in ((0, -1), (1, 1)):
        found = fly(foretold(), Policy.BRANCHING, scenario)
        north, east = np.transpose(found.track.place)
        assert found.storm_min <= 2 and side * np.interp(6.5, east, north) > 0


def test_the_shield_keeps_the_reserve_where_the_policy_alone_would_not():
    """The policy turns as far aside as it can, again and again."""

    def wild(now):
        return -now.theatre.airspace.length_m

    theatre, news = calm().theatre, News(delay_min=12)
    found = {
        shielded: Episode(
            replace(Crew.of(theatre, 4, LANDINGS), shielded=shielded),
            Truth(theatre, theatre.model.ensemble.fresh, news),
        ).fly(Policy.FIXED, wild)
        for shielded in (False, True)
    }
    assert found[False].short_of_reserve and not found[True].short_of_reserve
    assert found[True].shielded > 0 and found[True].ending is Ending.LANDED


@pytest.mark.parametrize(
    ("delay_min", "ending", "airport"), [(15, Ending.LANDED, "EAST"), (60, Ending.DELAY, "NEXT")]
)
def test_a_delay_is_held_for_while_the_fuel_allows(delay_min, ending, airport):
    found = fly(calm(), Policy.HINDSIGHT, news=News(delay_min=delay_min))
    assert (found.ending, found.airport.name, found.short_of_reserve) == (ending, airport, False)
    assert found.held_min == delay_min * (airport == "EAST")


@pytest.mark.parametrize(("issued", "airport"), [("151230Z", "NEXT"), ("151430Z", "EAST")])
def test_fog_at_the_destination_diverts_once_it_is_reported(issued, airport):
    noon, theatre = moment("2026-07-15 12:00"), calm().theatre
    reports = read_reports(f"EAST 151150Z 09005KT CAVOK\nEAST {issued} 00000KT 0100 FG", noon, noon)
    crew = Crew.of(theatre, 4, replace(LANDINGS, reports=reports))
    found = calm().fly(Policy.FIXED, crew, Truth(theatre, theatre.model.ensemble.fresh))
    assert (found.airport.name, found.ending is Ending.WEATHER) == (airport, airport == "NEXT")


def test_a_delay_that_is_announced_on_the_last_leg_still_diverts():
    at_min = fly(calm(), Policy.FIXED).minutes - 1
    found = fly(calm(), Policy.FIXED, news=News(delay_min=60, delay_at_min=at_min))
    assert (found.airport.name, found.short_of_reserve) == ("NEXT", False)


@pytest.mark.parametrize("policy", list(Policy))
def test_airspace_that_closes_is_flown_round(policy):
    found = fly(surprises(), policy, 1, News((box(-0.4, 0.4, 6, 7),), 20), logged=True)
    north, east = np.transpose(found.track.place)
    assert found.ending is Ending.LANDED and abs(north[(east > 6) & (east < 7)]).min() > 0.4
    causes = [d.change.cause for d in found.decisions if d.change and d.minutes >= 20]
    assert policy is Policy.PERFECT or causes[0] is Cause.AIRSPACE


def test_an_aircraft_inside_airspace_that_closes_leaves_it_and_a_closed_destination_diverts():
    inside = fly(calm(), Policy.HINDSIGHT, news=News((box(-0.4, 0.4, 3, 5),), 33))
    assert inside.ending is Ending.LANDED and 0 < inside.closed_legs <= 2
    barred = fly(calm(), Policy.HINDSIGHT, news=News((box(-0.2, 0.2, 9.8, 10.2),), 40))
    assert (barred.ending, barred.airport.name, barred.closed_legs) == (Ending.AIRSPACE, "NEXT", 0)


@pytest.mark.parametrize(
    ("event", "airport"), [(Event.ENGINE_OUT, "MID"), (Event.DESTINATION_CLOSED, "NEXT")]
)
def test_an_event_diverts_from_where_the_aircraft_then_is(event, airport):
    whole, found = (
        fly(calm(), Policy.FIXED).track,
        fly(calm(), Policy.FIXED, news=News(event=event, event_at_min=42.5)),
    )
    state, best = found.diversion.state, found.diversion.verdicts[0]
    assert state.fuel_kg == pytest.approx(np.interp(42.5, whole.minutes, whole.fuel_kg), abs=1)
    assert found.airport.name == airport and found.track.place[-1] == pytest.approx(
        best.airport.place
    )
    assert found.track.fuel_kg[-1] == pytest.approx(best.landing_fuel_kg, abs=1)


def first_seen(pilots, scenario):
    theatre = pilots.theatre
    return Episode(
        Crew.of(theatre, 4), Truth(theatre, theatre.model.ensemble.fresh[scenario : scenario + 1])
    ).situation()


def test_learning_saves_expansions_and_costs_little():
    search, now = surprises().search, first_seen(surprises(), 2)
    plain, learned = (search.find(now, Learning(True, on, on)) for on in (False, True))
    legs = now.theatre.airspace.out_of(0)
    assert plain.cost_kg == pytest.approx(now.values[legs].min(), rel=0.003)
    assert learned.cost_kg <= 1.005 * plain.cost_kg and learned.expansions <= plain.expansions / 2
    assert learned.cost_kg == search.flown_kg(now, learned.route)


def test_the_surrogate_agrees_with_the_simulator():
    pilots = pilots_of(model_of(winds=steady(east=lambda north: 20 + 15 * north, warmer=5)))
    legs, rng = pilots.theatre.legs, np.random.default_rng(1)
    taken = rng.integers(len(legs.mass_kg), size=300)
    asked = taken, legs.mass_kg[taken] + rng.normal(0, 500, 300), legs.clock_s[taken] + 300
    for ours, theirs in zip(
        pilots.search.surrogate(*asked), pilots.search.simulated(*asked), strict=True
    ):
        assert np.abs(ours - theirs).sum() < 0.005 * theirs.sum()
    assert pilots.search.surrogate.burn_kg(pilots.theatre.airspace.filed) == pytest.approx(
        pilots.theatre.filed.fuel.trip, rel=0.005
    )


def test_width_two_finds_the_way_round_that_width_one_misses():
    now = first_seen(surprises(), 2)
    (narrow_kg, _, few), (wide_kg, route, more) = searched(now, 1), searched(now, 2)
    assert wide_kg < narrow_kg and few < more
    assert wide_kg == pytest.approx(now.cost_kg(now.storm_min)[route].sum())


def test_shap_values_add_up_to_the_lead_over_the_rival():
    pilot, now = Attributed(shipped()), first_seen(surprises(), 2)
    leg = int(now.theatre.airspace.out_of(0)[0])
    rival, values = pilot.attributions(now, leg)
    ours, theirs = scores(pilot.network, features(now).legs[[leg, rival]])
    assert sum(values.values()) == pytest.approx(ours - theirs, abs=1e-4) and ours != theirs


def test_forced_points_airways_and_the_antimeridian_hold_in_flight():
    via = Point("VIA", 1.5, 5)
    track = fly(pilots_of(model_of(eastbound(via=(via,)))), Policy.HINDSIGHT).track
    assert distance_m(via.place, track.place).min() < 100
    tables = {
        "points.csv": b"name,latitude,longitude\nA,0,1\nB,0.6,5\nC,-1,5\nD,0,9\n",
        "ways.csv": b"from,to\nA,B\nB,D\nA,C\nC,D\n",
    }
    model = model_of(airways=read_airways(tables), storms=cells(None, (0.2, 1, 4, 6)))
    pilots = Pilots(Theatre(model, solved(model).filed), shipped())
    for policy, passed in ((Policy.FIXED, (0.6, 5)), (Policy.HINDSIGHT, (-1, 5))):
        assert distance_m(passed, fly(pilots, policy).track.place).min() < 100
    far = eastbound(
        origin=Airport("ONE", 0, 175, "", 0), destination=Airport("TWO", 0, -175, "", 0)
    )
    found = fly(pilots_of(model_of(far)), Policy.HINDSIGHT)
    assert found.burnt_kg == pytest.approx(fly(calm(), Policy.HINDSIGHT).burnt_kg, rel=1e-3)
    assert np.abs(np.diff(np.array(found.track.place)[:, 1])).max() < 1


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_training_improves_all_three_networks_and_writes_weights(tmp_path, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("There is no CUDA GPU")
    made, plan = examples((0, 4), 2), training.Training(1, 1, 0)
    before, after = (
        list(training.fit(made, made, replace(plan, steps=steps), tmp_path, torch.device(device)))[
            -1
        ]
        for steps in (1, 80)
    )
    assert after.perfect <= after.policy < before.policy
    assert after.proposer < before.proposer and after.heuristic < before.heuristic
    read_networks((tmp_path / WEIGHTS).read_bytes())
    with pytest.raises(InputError, match="no weights"):
        read_networks(b"nonsense")


def test_houston_to_boston_in_storms_that_it_never_saw(flight_data):
    archive = Archive(flight_data / FILE)
    pilots = Pilots(archive.theatre(list(range(1, 16)), list(range(16, 31))), shipped())
    days = list(pilots.trial(Crew.of(pilots.theatre, 4), [Policy.FIXED, Policy.HINDSIGHT], 15))
    direct, ours = np.sum(
        [
            [(archive.exposure_min(16 + k, f.track), f.burnt_kg) for f in day]
            for k, day in enumerate(days)
        ],
        axis=0,
    )
    assert ours[0] <= direct[0] / 4 and ours[1] <= 1.03 * direct[1]
