"""Schedules, capacity and tables about flights, as users save them."""

import json
from datetime import date

import numpy as np
import pytest

from core.airport.holding.flight_tables import read_programme, with_reports
from core.airport.holding.schedule_files import read_schedule
from core.airport.holding.tree import scenario_tree
from core.clock import moment, written
from core.errors import InputError
from runs.airport.settings import DaySettings
from runs.airport.sources import read_day
from tests.days import START, day_of, four_flights

PLAIN = "flight,origin,destination,arrival,duration\nXA1,BOS,EWR,2026-07-15 14:05,75\n"


def first_flight(text):
    found = read_schedule("a.csv", text.encode(), None, None).flights[0]
    return found.id, found.carrier, written(found.arrives), found.duration_min


def day_with(case=None, schedule=PLAIN, **settings):
    files = {"schedule": {"a.csv": schedule.encode()}}
    if case:
        name, text = ("c.csv", case) if isinstance(case, str) else ("c.json", json.dumps(case))
        files["case"] = {name: text.encode()}
    return read_day(DaySettings(**settings), files).day


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "Arrivals\n\nFlight No.;From;To;STA;Block time\nxa 1;BOS;KEWR;15.07.2026 14:05;1:15\n",
        "flight,to,arrival utc,departure utc\nXA1,EWR,2026-07-15T18:05,2026-07-15T16:50\n",
        "airline,flight,to,date,arrival,departure\nXA,001,EWR,7/15/2026,2:05 PM,1250\n",
        "carrier,flight,to,date,arrival,duration\nXA,1.0,ewr,15-Jul-26,1405.0,75.0\n",
        "FL_DATE;CARRIER;FLIGHT;DEST;CRS_ARR_TIME;CRS_ELAPSED_TIME\n15/07/2026;XA;1;EWR;1405;75\n",
        "FlightDate,UniqueCarrier,FlightNum,Origin,Dest,CRSDepTime,CRSArrTime\n"
        "2026-07-15,XA,1,ORD,EWR,1150,1405\n",
    ],
)
def test_one_flight_in_many_spellings(text):
    assert first_flight(text) == ("XA1", "XA", "2026-07-15T18:05Z", 75)


def test_an_overnight_flight_lands_the_day_after_its_bts_date():
    text = "FL_DATE,OP_CARRIER,OP_CARRIER_FL_NUM,ORIGIN,DEST,CRS_DEP_TIME,CRS_ARR_TIME,"
    text += "CRS_ELAPSED_TIME\n2026-07-15,XA,9,SFO,EWR,2200,630,330\n"
    assert first_flight(text)[2:] == ("2026-07-16T10:30Z", 330)


def test_the_other_two_bts_layouts(airport_data):
    text = (airport_data / "schedules" / "BTS_2021_layout_one_row.csv").read_text()
    assert first_flight(text) == ("9E4979", "9E", "2021-07-01T22:09Z", 97)
    [path] = airport_data.glob("schedules/Detailed*")
    found = read_schedule(path.name, path.read_bytes(), None, date(2015, 1, 1))
    assert found.airport.name == "KBOS"
    assert [(f.id, written(f.arrives)) for f in found.flights[:2]] == [
        ("AA84", "2015-01-01T13:40Z"),
        ("AA146", "2015-01-02T05:05Z"),
    ]
    with pytest.raises(InputError, match=r"from 2015-01-01 to 2015-01-31\. Set the date"):
        read_schedule(path.name, path.read_bytes(), None, None)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("arrival", "x", "no column of scheduled arrivals"),
        ("duration", "x", "no column of durations"),
        ("flight", "x", "no column of flights"),
        (",75", ",0", "Row 2: It would fly for 0 minutes"),
        ("2026-07-15", "03/04/2026", "day or the month first"),
        ("14:05", "25:61", "Row 2: .* is not a date and time"),
        ("14:05", "04:05", "No flight arrives in the programme's hours"),
    ],
)
def test_a_bad_schedule_gets_its_cause(old, new, cause):
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        day_with(schedule=PLAIN.replace(old, new), rates="10")


def test_hourly_rates_carry_their_fractions_and_the_last_goes_on():
    day = day_with(rates="18/22", hours=3, start="13:00", unlisted="2")
    assert day.capacity.tolist() == [[4, 5, 4, 5, 5, 6, 5, 6, 5, 6, 5, 6]]
    assert day.unlisted == (0, 1) * 6


@pytest.mark.parametrize(
    "given",
    [
        {"rates": "25% 8/4; 75% 8/12"},
        {"case": "name;probability;rates\nlow;0,25;8/4\nhigh;75%;8/12\n"},
        {
            "case": {
                "tree": {
                    "hourly_rates": "8",
                    "branches": [
                        {"probability": 0.25, "hourly_rates": [4]},
                        {"probability": 0.75, "landings_per_period": [3] * 4},
                    ],
                }
            }
        },
    ],
)
def test_capacity_in_its_three_forms(given):
    day = day_with(start="13:00", hours=2, **given)
    assert day.capacity.tolist() == [[2] * 4 + [1] * 4, [2] * 4 + [3] * 4]
    assert day.chances.tolist() == [0.25, 0.75]
    assert [day.alike(period).tolist() for period in (3, 4)] == [[0, 0], [0, 1]]


def test_daily_profiles_follow_the_clock(airport_data):
    """The first profile has 79.07 an hour at 14:00 and 80.06 at 15:00."""
    day = day_with((airport_data / "capacity/scenariosJFK.csv").read_text(), start="14:00", hours=2)
    assert (len(day.scenarios), day.capacity[0].sum()) == (11, 159)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"rates": "30% 10; 60% 20"}, r"add up to 0\.9, not 1: 0\.3 \+ 0\.6"),
        ({"rates": "10-20"}, "no hourly rates"),
        ({"case": {"scenario": []}}, "Did you mean scenarios"),
        ({"case": {"scenarios": [{"landings_per_period": [-1]}]}}, "greater than or equal to 0"),
        ({"case": {"periods": 50, "scenarios": [{"landings_per_period": [1]}]}}, "1 of the 50"),
        ({"rates": "10", "exempt": "ZZ9"}, 'no flight "ZZ9"'),
    ],
)
def test_bad_capacity_gets_its_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        day_with(**given)


def test_reports_change_only_what_they_fill_in():
    text = b"Flight,Cost per minute,Cancelled,Ready\nf1,40,,\nF2,,yes,\nF3,,,09:30\n"
    flights = with_reports(four_flights(cost={2: 7}), "r.csv", text).flights
    assert [(f.cost, f.cancelled) for f in flights] == [(1, 0), (40, 0), (7, 1), (1, 0)]
    assert flights[3].ready == moment("2026-07-15T13:30Z") == START + 90


@pytest.mark.parametrize(
    "text", ["delay\nF0,2,20", "EDCT\nF0,S2,08:35", "slot utc\nF0,s2,1250", "CTA\nF0,2,12:50Z"]
)
def test_an_own_programme_by_delay_departure_or_slot(text):
    found = read_programme(four_flights(), "p.csv", f"flight,scenario,{text}\n".encode())
    assert found.tolist() == [[0, 0, 0, 0], [20, 0, 0, 0]]


def test_a_tree_of_sampled_days_knows_nothing_early():
    """Fog lifts in period 2, 4 or 6, on 50, 30 and 20 of the days."""
    lifts = np.repeat([2, 4, 6], [50, 30, 20])
    paths = np.where(np.arange(8) < lifts[:, None], 1.0, 3.0)
    found = scenario_tree(paths, list("abcdefgh"), 8, 15)
    assert {(s.landings, s.probability) for s in found} == {
        (tuple(paths[k]), chance) for k, chance in ((0, 0.5), (50, 0.3), (80, 0.2))
    }
    assert [[period for period, _ in each.news] for each in found] == [[2], [2, 4], [2, 4]]
    assert day_of([(2, 1)], [s.landings for s in found]).alike(3).tolist() == [0, 1, 1]


def test_the_usual_hours_last_until_all_have_landed():
    """Twelve are due at 01:00, an hour before the usual end. At four an hour they need three."""
    rows = "".join(f"AB{k},2026-07-16 01:00,60\n" for k in range(12))
    files = {"schedule": {"late.csv": f"flight,arrival,duration\n{rows}".encode()}}
    asked = {"airport": "EWR", "date": "2026-07-15", "rates": "4"}
    assert read_day(DaySettings.checked(asked), files).day.periods == 4 * 22
    assert read_day(DaySettings.checked(asked | {"hours": 20}), files).day.periods == 4 * 20
