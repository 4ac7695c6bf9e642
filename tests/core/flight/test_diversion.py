"""An A320 at FL350 over 0°, 0°. A degree of the equator is 111.2 km."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.atmosphere import LEVEL_M
from core.clock import moment
from core.earth import ahead, distance_m, read_place
from core.errors import InputError
from core.flight.aircraft import aircraft, openap_model
from core.flight.areas import circle
from core.flight.diversion.airfields import read_airfields, world
from core.flight.diversion.checker import violations
from core.flight.diversion.choose import choose
from core.flight.diversion.cover import cover
from core.flight.diversion.emergency import Emergency, Event, Rules, State, impossible
from core.flight.diversion.escape import Winds
from core.flight.diversion.judge import Judge, Surroundings
from core.flight.diversion.landing import NO_REPORTS, needed_m, read_reports
from core.flight.diversion.verdict import Lever, Rule
from core.flight.units import Unit
from explain.flight.diversion import words
from tests.airfields import airfields, strip
from tests.flights import EAST, box, flown, model_of

HERE = State(0, 0, 350 * LEVEL_M, 62_000, 6000)
NOON = moment("2026-07-15 12:00")


def judge(*strips, reports=None, wind=(0, 0), storms=None, **emergency):
    read = read_reports(reports, NOON, NOON) if reports else NO_REPORTS
    around = Surroundings(airfields(*strips), Winds.steady(*wind, HERE.altitude_m), read, storms)
    return Judge(aircraft("A320"), Emergency(**emergency), around)


def chosen(*strips, state=HERE, explained=False, **more):
    return choose(judge(*strips, **more), state, explained)


def faults(diversion):
    return {v.airport.name: [m.rule for m in v.faults] for v in diversion.verdicts}


def test_the_nearest_suitable_airport_wins_and_each_other_has_its_reason():
    found = chosen(
        strip("TINY", 0, 1.2, 1200),
        strip("SOFT", 0, 1.3, hard=False),
        strip("SLIM", 0, 1.4, width_m=20),
        strip("GONE", 0, 1.5, shut=True),
        strip("TOLD", 0, 1.6),
        strip("GOOD", 0, 2),
        strip("NEXT", 0, -3),
        strip("AWAY", 0, 40),
        rules=Rules(closed=("TOLD",)),
    )
    assert [v.airport.name for v in found.ranked] == ["GOOD", "NEXT"]
    assert faults(found) == {
        "GOOD": [],
        "NEXT": [],
        "TINY": [Rule.LENGTH],
        "SOFT": [Rule.SURFACE],
        "SLIM": [Rule.WIDTH],
        "GONE": [Rule.CLOSED],
        "TOLD": [Rule.CLOSED],
        "AWAY": [Rule.RANGE, Rule.RESERVE],
    }
    tiny = next(v for v in found.rejected if v.airport.name == "TINY")
    short_m = tiny.margin(Rule.LENGTH).limit - 1200
    assert f"{short_m:,.0f} m too short" in words.reason(found, tiny, Unit.KG)


@pytest.mark.parametrize(
    ("code", "least_m", "most_m"), [("A320", 1450, 1800), ("B744", 1800, 2300)]
)
def test_the_runway_needed_is_plausible_and_grows_with_mass_and_height(code, least_m, most_m):
    kind = aircraft(code)
    low, high = needed_m(kind, Event.NONE, kind.max_landing_kg, np.array([0.0, 2500]))
    assert least_m < low < most_m and high > 1.1 * low
    assert needed_m(kind, Event.NONE, kind.max_takeoff_kg, np.zeros(1)) > 1.05 * low


def test_a_thousand_km_more_of_cruise_burn_what_openap_says():
    near, far = chosen(
        strip("NEAR", 0, 5), strip("FAR", 0, 14), state=replace(HERE, fuel_kg=9000)
    ).ranked
    hours = (far.minutes - near.minutes) / 60
    knots = (far.way.km - near.way.km) / 1.852 / hours
    flow_kgs = openap_model("A320")[0].enroute(59_500, knots, 100 * max(far.way.level))
    assert 400 < knots < 460
    assert near.landing_fuel_kg - far.landing_fuel_kg == pytest.approx(
        3600 * hours * flow_kgs, rel=0.05
    )


def test_each_event_changes_how_the_aircraft_flies():
    state, strips = replace(HERE, fuel_kg=12_000), [strip("FAR", 0, 9)]
    ways = {e: chosen(*strips, state=state, event=e).verdicts[0].way for e in Event}
    usual, low, drifting = ways[Event.NONE], ways[Event.DEPRESSURISATION], ways[Event.ENGINE_OUT]
    assert ways[Event.MEDICAL].minutes[-1] < usual.minutes[-1]
    assert max(low.level[2:]) == 100 and low.fuel_kg[-1] > 1.3 * usual.fuel_kg[-1]
    assert 170 < drifting.level[24] < 280 and np.all(np.diff(drifting.level) <= 0)
    slow, fast = (
        chosen(*strips, state=state, event=Event.FUEL_LEAK, leak_kg_min=rate).verdicts[0]
        for rate in (50, 80)
    )
    assert slow.landing_fuel_kg - fast.landing_fuel_kg == pytest.approx(30 * fast.minutes, rel=0.02)


def test_the_event_decides_the_ranking():
    strips = (
        strip("BASE", 0, -1.5, served=False),
        strip("CITY", 0, -2),
        strip("NEXT", 0, 9),
        strip("EAST", 0, 10),
    )
    best = {e: chosen(*strips, event=e, destination=EAST).ranked[0].airport.name for e in Event}
    assert [best[e] for e in (Event.ENGINE_OUT, Event.MEDICAL, Event.DESTINATION_CLOSED)] == [
        "BASE",
        "CITY",
        "NEXT",
    ]


def test_a_closed_destination_out_of_reach_gives_way_to_an_airport_on_the_way():
    home = [strip(f"H{k}", 0.1 * k, -1) for k in range(20)]
    far = [strip(f"F{k}", 0.1 * k, 21) for k in range(20)]
    destination = replace(EAST, longitude=20)
    found = chosen(
        *home, *far, strip("HALF", 0, 10), event=Event.DESTINATION_CLOSED, destination=destination
    )
    assert found.ranked[0].airport.name == "HALF"


def test_a_tailwind_makes_the_further_airport_the_nearer():
    strips = strip("WEST", 0, -4), strip("EAST", 0, 4.5)
    assert [chosen(*strips, wind=wind).ranked[0].airport.name for wind in ((0, 0), (270, 100))] == [
        "WEST",
        "EAST",
    ]


@pytest.mark.parametrize(
    ("text", "broken", "spare"),
    [
        ("NEAR 151150Z 03030G40KT 9999 FEW030", Rule.CROSSWIND, 33 - 40 * 3**0.5 / 2),
        ("NEAR 151150Z VRB35KT 9999 FEW030", Rule.CROSSWIND, -2),
        ("NEAR 151150Z /////KT 0300 FG", Rule.VISIBILITY, -250),
        ("NEAR 151150Z 27050KT 1/4SM FG", Rule.VISIBILITY, 402.3 - 550),
        ("NEAR 151150Z 09005KT 9999 OVC001", Rule.CEILING, -100),
        (
            "TAF NEAR 151100Z 1512/1612 09005KT CAVOK FM151210 09005KT 0200 FG",
            Rule.VISIBILITY,
            -350,
        ),
        ("TAF NEAR 151100Z 1512/1612 09005KT CAVOK TEMPO 1512/1514 36040KT", Rule.CROSSWIND, -7),
        ("TAF NEAR 151100Z 1512/1612 09005KT CAVOK FM151400 09005KT 0200 FG", None, 0),
        ("NEAR 151050Z 09005KT 0100 FG\nNEAR 151150Z 09005KT CAVOK", None, 0),
        ("NEAR 151150Z 09005KT CAVOK\nNEAR 151220Z 09005KT 0100 FG", None, 0),
    ],
)
def test_the_weather_at_the_time_of_landing_counts(text, broken, spare):
    """It is noon, the landing is about 20 minutes later, and the runway points east and west."""
    (verdict,) = chosen(strip("NEAR", 0, 2), reports=text).verdicts
    assert verdict.report
    assert [(m.rule, m.spare) for m in verdict.faults] == [
        (broken, pytest.approx(spare, abs=0.1))
    ] * bool(broken)


def test_it_lands_into_the_wind():
    reports = "NEAR 151150Z 26025KT CAVOK"
    assert chosen(strip("NEAR", 0, 2), reports=reports).ranked[0].runway == "27"


@pytest.mark.parametrize(
    ("text", "said"), [("hello", "no METAR"), ("NEAR 101150Z 09005KT", "none holds")]
)
def test_reports_that_say_nothing_of_now_are_refused(text, said):
    with pytest.raises(InputError, match=said):
        read_reports(text, NOON, NOON)


def test_approved_airports_and_a_longest_time():
    strips = strip("NEAR", 0, 2), strip("OURS", 0, 3), strip("LATE", 0, 8)
    found = chosen(*strips, rules=Rules(("OURS", "LATE"), longest_min=45))
    assert faults(found) == {"OURS": [], "NEAR": [Rule.APPROVAL], "LATE": [Rule.TIME]}


def test_an_overweight_landing_is_flagged_and_not_rejected():
    found = chosen(strip("NEAR", 0, 2), state=replace(HERE, mass_kg=75_000, fuel_kg=15_000))
    best = found.ranked[0]
    assert best.overweight_kg == pytest.approx(75_000 - best.way.fuel_kg[-1] - 66_000, abs=1)
    assert "overweight" in " ".join(words.assurance(found, Unit.KG))


def test_when_nothing_is_safe_the_least_bad_comes_first():
    """Eating into the reserve is less bad than half a runway, and that than running dry."""
    found = chosen(
        strip("DRY", 0, 12),
        strip("HALF", 0, 2, 850),
        strip("THIN", 0, 5),
        state=replace(HERE, fuel_kg=2500),
    )
    assert not found.ranked and list(faults(found)) == ["THIN", "HALF", "DRY"]
    assert words.headline(found, Unit.KG).startswith("No airport is safe. The least bad is THIN")


def test_the_margin_on_fuel_is_what_it_takes_to_be_safe():
    far = strip("FAR", 0, 14.5)
    (before,) = chosen(far).rejected
    short_kg = -before.margin(Rule.RESERVE).spare
    assert before.landing_fuel_kg > before.reserve_kg and before.chance_floor < 0.99
    after = [
        chosen(far, state=replace(HERE, fuel_kg=6000 + short_kg + kg)).verdicts[0]
        for kg in (-20, 20)
    ]
    assert [each.safe for each in after] == [False, True] and after[1].chance_floor >= 0.99


def test_each_flip_flips_and_four_fifths_of_it_do_not():
    strips = strip("BEST", 0, 3, 1680), strip("NEXT", 0, -3.4)
    found = chosen(*strips, explained=True)
    assert {flip.lever for flip in found.flips} == set(Lever)
    assert [flip.share for flip in found.flips] == sorted(flip.share for flip in found.flips)
    for flip in found.flips:
        for share, winner in ((1, flip.winner), (0.8, "BEST")):
            size = share * flip.change
            north, east = ahead(HERE.place, flip.course, 1000 * size)[0]
            state = {
                Lever.PLACE: replace(HERE, latitude=north, longitude=east),
                Lever.MASS: replace(HERE, mass_kg=62_000 + size),
                Lever.FUEL: replace(HERE, mass_kg=62_000 + size, fuel_kg=6000 + size),
            }[flip.lever]
            assert (
                "".join(v.airport.name for v in chosen(*strips, state=state).ranked[:1]) == winner
            )


def test_the_edge_of_the_reach_lands_with_just_the_reserve():
    reach = chosen(strip("NEAR", 0, 2), explained=True, wind=(270, 80)).reach
    east, west = reach[18], reach[54]
    assert distance_m(HERE.place, east) > 1.3 * distance_m(HERE.place, west)
    for verdict in chosen(strip("E", *east), strip("W", *west), wind=(270, 80)).verdicts:
        assert verdict.landing_fuel_kg == pytest.approx(verdict.reserve_kg, abs=60)


def test_closed_airspace_and_storms_are_flown_round():
    areas = (
        box(-0.5, 0.5, 1.5, 2.5),
        circle("Zone", (0, -3), 50_000),
        box(2.8, 3.2, -0.2, 0.2, lower_level=300),
    )
    found = chosen(strip("BEHIND", 0, 4), strip("INSIDE", 0, -3), strip("BELOW", 3, 0), areas=areas)
    assert faults(found) == {"BELOW": [], "BEHIND": [], "INSIDE": [Rule.AIRSPACE]}
    assert [verdict.way.turns for verdict in found.ranked] == [False, True]
    way = (
        chosen(
            strip("BEHIND", 0, 4), storms=lambda place: 1.0 * (distance_m(place, (0, 2)) < 40_000)
        )
        .ranked[0]
        .way
    )
    assert 0.35 < abs(way.route[1][0]) < 1


def test_an_airport_under_a_storm_is_taken_only_if_there_is_no_other():
    def storms(place):
        return 0.8 * (distance_m(place, (0, 2)) < 20_000)

    found = chosen(strip("WET", 0, 2), strip("DRY", 0, -3), storms=storms)
    assert faults(found) == {"DRY": [], "WET": [Rule.STORM]}
    assert "over it is 80%" in words.reason(found, found.rejected[0], Unit.KG)
    alone = chosen(strip("WET", 0, 2), storms=storms)
    assert alone.ranked and "left out of account" in alone.notes[0]


def test_the_checker_finds_what_is_wrong():
    deciding = judge(strip("NEAR", 0, 5), strip("SOFT", 0, 5.1, hard=False))
    found = choose(deciding, HERE, False)
    good, soft = found.verdicts
    for changed, said in (
        (replace(found, state=replace(HERE, fuel_kg=2000)), "final reserve"),
        (replace(found, state=replace(HERE, latitude=1)), "does not join"),
        (replace(found, emergency=Emergency(Event.DEPRESSURISATION)), "10,000 ft"),
        (replace(found, emergency=Emergency(areas=(box(-1, 1, 2, 3),))), "closed area"),
        (replace(found, emergency=Emergency(rules=Rules(("SOFT",)))), "not approved"),
        (replace(found, verdicts=(replace(soft, margins=good.margins),)), "hard runway"),
    ):
        assert said in " ".join(violations(changed, deciding.aircraft, deciding.around.fields))


def test_a_route_has_a_gap_where_no_airport_is_within_the_time():
    """Only the ends of 1,113 km have airports, and 25 minutes reach about 300 km."""
    filed, ends = flown(model_of()), (strip("WEST", 0, 0), strip("EAST", 0, 10))
    first, gap, last = cover(judge(*ends, rules=Rules(longest_min=25)), filed).stretches
    assert (first.airport.name, gap.safe, gap.fault.rule, last.airport.name) == (
        "WEST",
        False,
        Rule.TIME,
        "EAST",
    )
    assert gap.km[0] == pytest.approx(290, abs=45) and gap.km[-1] == pytest.approx(823, abs=45)
    assert all(each.safe for each in cover(judge(*ends), filed).stretches)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"altitude_m": 450 * LEVEL_M}, "FL450 is above the A320's ceiling of FL410"),
        ({"fuel_kg": 25_000, "mass_kg": 75_000}, "tanks hold"),
        ({"fuel_kg": 0}, "no fuel"),
        ({"mass_kg": 90_000}, "may take off"),
        ({"mass_kg": 30_000}, "the empty A320"),
    ],
)
def test_an_impossible_state_says_why(changes, said):
    assert said in impossible(replace(HERE, **changes), aircraft("A320"))


def test_positions_and_events_as_people_write_them():
    assert {read_place(t) for t in ("-33.9,-70.8", "33.9S 70.8w", " −33.9°; −70.8° ")} == {
        (-33.9, -70.8)
    }
    for text, said in (
        ("95,0", "off the earth"),
        ("0,181", "off the earth"),
        ("46,3,8,1", "not a position"),
        ("-3S,4E", "not a"),
    ):
        with pytest.raises(InputError, match=said):
            read_place(text)
    assert Event.named("Engine_Out") is Event.ENGINE_OUT
    assert Event.named("depressurization") is Event.DEPRESSURISATION


def test_real_runways():
    """Tegel is shut, and Boston's 15R has 10,083 ft, of which 880 lie before its threshold."""
    fields = world()
    boston = {fields.name[k]: k for k in fields.ends_of(fields.index["KBOS"])}
    assert fields.landing_m[boston["15R"]] == pytest.approx(2805, abs=10)
    assert fields.heading[boston["15R"]] == pytest.approx(135, abs=1)
    assert fields.shut[list(fields.ends_of(fields.index["EDDT"]))].all()


def test_a_users_runways_replace_those_of_their_airports_alone():
    text = "airport_ident;length_ft;surface;le_ident;he_ident\r\nKBOS;3000;ASP;09;27\r\n"
    fields, usual = read_airfields("runways.csv", text.encode("utf-8-sig")), world()
    assert (
        fields.landing_m[list(fields.ends_of(fields.index["KBOS"]))].tolist()
        == [pytest.approx(914.4)] * 2
    )
    for code in ("EDDF", "KJFK", "ZBAA"):
        ours, theirs = (each.name[list(each.ends_of(each.index[code]))] for each in (fields, usual))
        assert ours.tolist() == theirs.tolist()


@settings(max_examples=25)
@given(
    st.floats(-90, 90),
    st.floats(-180, 180),
    st.floats(0, 410),
    st.floats(1, 19_000),
    st.sampled_from(Event),
)
def test_any_possible_state_gets_a_checked_answer(north, east, level, fuel_kg, event):
    state = State(north, east, level * LEVEL_M, 58_000 + fuel_kg, fuel_kg)
    found = choose(
        Judge(aircraft("A320"), Emergency(event), Surroundings(world(), Winds.steady())),
        state,
        False,
    )
    assert all(
        np.isfinite([v.minutes, v.landing_fuel_kg]).all() and v.minutes > 0 for v in found.verdicts
    )
    assert all(words.reason(found, verdict, Unit.LB) for verdict in found.verdicts)
