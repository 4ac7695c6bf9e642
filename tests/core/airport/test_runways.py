"""Runway logs, weather reports, and the forecast that is made from them."""

from functools import cache

import numpy as np
import pytest

from benchmarks.airport import LOGS
from core.airport.runways.chain import fit_chain
from core.airport.runways.geometry import runway_named, runways_of
from core.airport.runways.history import read_history
from core.airport.runways.outlook import outlook, sampled_paths
from core.airport.runways.rates import rate_of, read_rates
from core.airport.runways.records import Reports
from core.airport.runways.score import scores
from core.airport.runways.utility import Limits
from core.airport.sample import sample_files
from core.airports import airport
from core.clock import moment, written
from core.errors import InputError
from core.weather.bulletins import observation, read_bulletins
from core.weather.reports import MILE_M
from explain.airport.runway_reasons import forecast

NOON, NOW = moment("2026-07-15T12:00"), moment("2026-07-15T10:00")
LOG, METAR = "time,runways\n2026-07-15 12:00,22L | 22R\n", "202607151200 KEWR 151200Z 22010KT"


def history_of(log=LOG, weather=METAR, code="KEWR"):
    return read_history({"log.csv": log.encode(), "wx.txt": weather.encode()}, airport(code))


def read_all(paths, code):
    return read_history({path.name: path.read_bytes() for path in paths}, airport(code))


@cache
def sample_chain():
    history = read_history(sample_files()["history"], airport("KEWR"))
    return fit_chain(history, moment("2026-06-01"), Limits())


def test_headings_are_true_and_renumbered_runways_are_the_same():
    runways = runways_of("SBGR")
    assert runway_named("09L", runways) == runway_named("10L", runways)
    assert runway_named("10L", runways)[0].heading == pytest.approx(74, abs=1)


def test_wind_components():
    """Runway 04R points to 026 true. 10 kt from 086 is 5 ahead and 8.66 across."""
    utility = sample_chain().utility
    names = [each.name for each in utility.choices]
    parts = np.array(utility.components(np.array([10 * np.exp(1j * np.radians(86))])))[:, 0]
    assert parts[:, names.index("04R | 04L")] == pytest.approx([5, 0, 8.66], abs=0.1)
    assert parts[:, names.index("22L | 22R")] == pytest.approx([-5, 5, 8.66], abs=0.1)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("KJFK 151151Z 18026G31KT 1 1/2SM BR FEW002 OVC005", (180, 26, 31, 1.5 * MILE_M, 500)),
        ("METAR SBGR 151151Z VRB02KT 0800 R10/1200 VV001=", (None, 2, 0, 800, 100)),
        ("UUEE 151151Z 27005MPS CAVOK TEMPO 0300 OVC001", (270, 9.72, 0, 9999, 12_000)),
    ],
)
def test_a_metar(text, wanted):
    found = observation(text, NOON)
    stated = found.direction, found.speed_kt, found.gust_kt, found.visibility_m, found.ceiling_ft
    assert (found.issued, stated) == (NOON - 9, pytest.approx(wanted))


@pytest.mark.parametrize(
    ("name", "station", "at", "wanted"),
    [
        ("TAFJFK.txt", "KJFK", "25T22:00", (60, 9, False, 0)),
        ("TAFHPN.txt", "KHPN", "20T10:45", (130, 5, True, 0)),
        ("TAF_amd.txt", "PAED", "01T05:00", (30, 8, True, 0)),
        ("TAF_collective.txt", "PAKN", "06T20:00", (10, 9, False, 0.3)),
    ],
)
def test_real_tafs(airport_data, name, station, at, wanted):
    text, when = (airport_data / "weather/taf" / name).read_text(), moment(f"2020-07-{at}")
    reports = Reports(read_bulletins(text, [station], when))
    air = reports.air[reports.find(np.array(when // 15))]
    found = np.angle(air.wind_kt, deg=True), abs(air.wind_kt), air.instrument, air.passing
    assert found == pytest.approx(wanted)


def test_mesonet_columns_agree_with_their_metars(airport_data):
    text = (airport_data / "weather" / "JFK_asos.txt").read_text()[:200_000].rpartition("\n")[0]
    log, steps = LOG.replace("22L | 22R", "31L"), moment("2019-11-02") // 15 + np.arange(2300)
    metar, columns = (
        found.air[found.find(steps)]
        for each in (text, text.replace(",metar,", ",raw,"))
        for found in [history_of(log, each, "KJFK").reports]
    )
    assert metar.wind_kt == pytest.approx(columns.wind_kt)
    assert np.array_equal(metar.instrument, columns.instrument) and metar.instrument.any()


def test_lamp_is_in_tens_of_degrees_and_counts_from_its_issue():
    lamp = "timestamp,forecast_timestamp,wind_direction,wind_speed,cloud_ceiling,visibility\n"
    lamp += "2026-07-15 13:30,2026-07-15 15:00,9,4,2,7\n2026-07-15 11:30,2026-07-15 15:00,18,7,8,7"
    reports, step = history_of(weather=lamp).reports, np.array((NOON + 180) // 15)
    early, late = (reports.air[reports.find(step, by)] for by in (np.array(NOON), None))
    assert (early.wind_kt, early.instrument) == (pytest.approx(-7), False)
    assert (late.wind_kt, late.instrument) == (pytest.approx(4j), True)
    assert reports.find(step, np.array(NOON - 60)) == -1


def test_nasa_s_compressed_files(airport_data):
    folder = airport_data / "runway" / "nasa_samples"
    log = read_all(folder.glob("KJFK*"), "KJFK").log
    assert (written(log.moments[0]), log.configurations[0].name) == (
        "2020-11-13T18:49Z",
        "31L, 31R | 31L",
    )
    with pytest.raises(InputError, match=r"KPHX_config\.csv\.bz2: The log is empty"):
        read_all(folder.glob("KPHX*"), "KPHX")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"log": LOG.replace("22R", "17")}, "log.csv: Row 2: The airport has no runway 17, only"),
        ({"log": "time,runways\n"}, "The log is empty"),
        ({"log": "time,rw\n2026-07-15,22L\n"}, "no column of runways"),
        ({"weather": METAR.replace("KEWR", "KBOS")}, "only for KBOS"),
        ({"weather": METAR[13:]}, "only the day of the month"),
        ({"weather": "time,drct,sknt\n2026-07-15,400,5\n"}, "Row 2: The direction is 400"),
        ({}, "under 12 hours of it have weather"),
    ],
)
def test_bad_history_gets_its_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        fit_chain(history_of(**given), NOON + 600, Limits())


def test_rates_by_configuration_or_by_airport(airport_data):
    history = history_of()
    [used], given = history.log.configurations, b"runways,VFR,IFR\nRWY 22L | 22R,40,31\n,20,10\n"
    assert rate_of(used, read_rates("r.csv", given, history), False).instrument == 31
    assert rate_of(used, {}, False).assumed
    table = (airport_data / "capacity" / "est_capacities.csv").read_bytes()
    other = history_of(LOG.replace("22L | 22R", "28L"), METAR.replace("KEWR", "KSFO"), "KSFO")
    assert read_rates("r.csv", table, other) == {"": (55, 29)}


@pytest.mark.parametrize(
    ("code", "no_change", "least"),
    [("SBGR", 0.860, 0.937), ("SBSP", 0.871, 0.935), ("KCLT", 0.707, 0.707 + 0.11)],
)
def test_accuracy_three_hours_ahead(airport_data, code, no_change, least):
    history = read_all(sorted((airport_data / "runway").glob(LOGS[code])), code)
    first, last = history.log.moments[[0, -1]].tolist()
    since = first + (last - first) * 2 // 3
    [found] = (s for s in scores(fit_chain(history, since, Limits()), since) if s.minutes == 180)
    assert found.no_change == pytest.approx(no_change, abs=0.001)
    assert found.no_change < found.issued < found.known and found.known >= least


def test_a_forecast_is_the_same_whatever_happens_after_it():
    files = dict(sample_files()["history"])
    files["generated-log.csv"] += b"2026-07-15T10:30Z,29\n2026-07-20T10:30Z,29\n"
    files["later.txt"] = b"202607151030 KEWR 151030Z 29030KT 1SM OVC002=\n"
    files["later.txt"] += b"TAF KEWR 151020Z 1510/1612 29030KT 1SM OVC002="
    found = []
    for history in (sample_chain().history, read_history(files, airport("KEWR"))):
        chain = fit_chain(history, moment("2026-05-10"), Limits())
        found.append(sampled_paths(chain, outlook(chain, NOW, 40), np.random.default_rng(0)))
    assert np.array_equal(*found)


def test_no_change_is_made_to_a_runway_past_the_tailwind_limit():
    chain = sample_chain()
    ahead = outlook(chain, NOW, 1)
    ahead.air.wind_kt[:] = 11 * np.exp(1j * np.radians(206))
    moves = chain.transitions(chain.utility.signals(ahead.air[None], ahead.steps[None]))[0, 0]
    north = [each.name for each in chain.utility.choices].index("04R | 04L")
    assert np.flatnonzero(moves[:, north]).tolist() == [north]


def test_the_reasons_add_up_and_the_flip_is_where_it_is_said_to_be():
    chain, rng = sample_chain(), np.random.default_rng(0)
    ahead = outlook(chain, NOW, 24)
    found = forecast(chain, ahead, (), NOW, (), rng)
    for lead in found.leads:
        chance = found.chances[lead.minutes // 15 - 1][lead.likeliest]
        assert lead.base + sum(lead.shap.values()) == pytest.approx(chance)
    knots, turned = found.lead().flips_kt[21], ~chain.utility.alike[ahead.state]
    for speed, flips in ((knots - 1, False), (knots, True)):
        ahead.air.wind_kt[:] = speed * np.exp(1j * np.radians(210))
        signals = chain.utility.signals(ahead.air[None], ahead.steps[None])
        assert (chain.ahead(np.array([ahead.state]), signals)[0, 11] @ turned > 0.5) == flips
