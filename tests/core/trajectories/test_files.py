import gzip
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from core.atmosphere import FOOT_M, KNOT_MS
from core.earth import Chart, distance_m
from core.errors import InputError
from core.tables import write_columns
from core.trajectories.files.cleaning import Fault
from core.trajectories.files.reading import read_flights
from core.trajectories.files.weather import with_weather
from core.trajectories.pair import one_pair
from core.trajectories.track import AIRLINE, HOUR, TYPE, WEEKDAY
from tests.tracks import DAY, as_csv, columns, flight, weighed

CLEAN = flight(0, 1)


def read(content, name="a.csv", unit=""):
    return read_flights({name: content}, unit)


def with_points(points):
    return as_csv([replace(CLEAN, points=points)])


def parquet(table):
    pyarrow.parquet.write_table(pa.table(table), saved := io.BytesIO())
    return saved.getvalue()


def zipped(files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def respelt(**changes):
    table = columns([CLEAN])
    return write_columns(table | {name: list(map(f, table[name])) for name, f in changes.items()})


def unix(text):
    return int(np.datetime64(text[:-1]).astype(int))


SAME = {
    "semicolons": ("a.csv", as_csv([CLEAN]).replace(b",", b";").replace(b".", b",")),
    "seconds": ("a.csv", respelt(timestamp=unix)),
    "milliseconds": ("a.csv", respelt(timestamp=lambda t: 1000 * unix(t))),
    "no zone": ("a.csv", respelt(timestamp=lambda t: t[:-1].replace("T", " "))),
    "offset": (
        "a.csv",
        respelt(timestamp=lambda t: f"{np.datetime64(t[:-1]) + np.timedelta64(2, 'h')}+02:00"),
    ),
    "German": ("a.csv", respelt(timestamp=lambda t: f"01.06.2026 {t[11:-1]}")),
    "newest first": ("a.csv", with_points(CLEAN.points[::-1])),
    "gzip": ("a.csv.gz", gzip.compress(as_csv([CLEAN]))),
    "parquet": ("a.parquet", parquet(columns([CLEAN]))),
    "two files": (
        "a.zip",
        zipped({"1.csv": with_points(CLEAN.points[:40]), "2.csv": with_points(CLEAN.points[40:])}),
    ),
    "records": ("a.json", json.dumps(pa.table(columns([CLEAN])).to_pylist()).encode()),
}


@pytest.mark.parametrize("form", SAME)
def test_any_way_to_save_a_track_gives_the_same_one(form):
    name, content = SAME[form]
    reading = read(content, name)
    [track] = reading.tracks
    assert track.points == pytest.approx(CLEAN.points, abs=0.2, rel=0)
    assert (track.id, track.facts[WEEKDAY], reading.faults) == ("F0", "Mon", {})


def test_archives_within_an_archive_share_its_limit(monkeypatch):
    monkeypatch.setattr("core.trajectories.files.reading.MAX_DATA_MB", 1)
    assert len(read(zipped({"a.csv.gz": SAME["gzip"][1]}), "a.zip").tracks) == 1
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        read(zipped({f"{k}.gz": gzip.compress(bytes(600_000)) for k in range(2)}), "a.zip")


def test_an_altitude_without_a_unit_is_never_guessed():
    bare = as_csv([CLEAN]).replace(b"altitude_ft", b"altitude")
    with pytest.raises(InputError, match="feet or in metres"):
        read(bare)
    assert read(bare, unit="feet").tracks[0].points[50, 2] == pytest.approx(9200, abs=1)
    with pytest.raises(InputError, match="above 20 km"):
        read(bare, unit="metres")


def test_a_fact_is_its_first_value_so_that_nothing_later_is_known():
    table = columns([CLEAN]) | {"fuel": list(range(500, 399, -1)), "callsign": ["DLH4TR"] * 101}
    facts = read(write_columns(table | {"groundspeed": [400] * 101})).tracks[0].facts
    assert facts == {"fuel": 500, AIRLINE: "DLH", HOUR: 0, WEEKDAY: "Mon"}


def damaged(change):
    points = CLEAN.points.copy()
    changed = change(points)
    return with_points(points if changed is None else changed)


def _set(rows, column, value):
    def change(points):
        points[rows, column] = value(points)

    return change


DAMAGE = {
    Fault.JUMP: (_set(slice(30, 33), 0, lambda p: 12.0), 3),
    Fault.SPIKE: (_set([10, 60], 2, lambda p: 15_000), 2),
    Fault.FROZEN: (_set(slice(41, 46), slice(2), lambda p: p[40, :2]), 5),
    Fault.CLOCK: (_set(slice(50, None), 3, lambda p: p[50:, 3] + 3600), 1),
    Fault.TWICE: (lambda p: np.insert(p, 20, p[20], axis=0), 1),
    Fault.ORDER: (lambda p: np.roll(p, 7, axis=0), 1),
    Fault.GAP: (lambda p: np.delete(p, slice(38, 62), axis=0), 1),
    Fault.EMPTY: (_set(5, slice(2), lambda p: 0), 1),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_each_fault_is_mended_and_counted(fault):
    change, count = DAMAGE[fault]
    reading = read(damaged(change))
    [track] = reading.tracks
    assert reading.faults == {fault: count}
    kept = CLEAN.points[np.searchsorted(CLEAN.points[:, 3], track.points[:, 3])]
    assert track.points == pytest.approx(kept, abs=10, rel=0)


def test_the_clock_going_back_an_hour_is_undone():
    [track] = read(damaged(_set(slice(50, None), 3, lambda p: p[50:, 3] - 3600))).tracks
    assert track.points[:, 3] == pytest.approx(CLEAN.points[:, 3], abs=0.1, rel=0)


def test_one_callsign_on_two_days_is_two_flights_without_their_taxiing():
    taxi = CLEAN.points[[0] * 10] + np.arange(-10, 0)[:, None] * (1e-3, 0, 0, 30)
    once = np.vstack([taxi, CLEAN.points])
    reading = read(with_points(np.vstack([once, once + np.array([0, 0, 0, 86_400])])))
    assert [t.id for t in reading.tracks] == ["F0 2026-06-01 00:00", "F0 2026-06-02 00:00"]
    assert (reading.faults[Fault.GROUND], len(reading.tracks[1].points)) == (20, 101)


def test_a_row_without_a_place_is_a_flight_that_has_not_left():
    [track] = read(b"flight_id,timestamp,typecode\nAB1,2026-06-01 06:00,a320\n").tracks
    assert (len(track.points), track.start, track.facts[TYPE]) == (0, DAY + 6 * 3600, "A320")


@pytest.mark.parametrize(
    ("name", "flights", "highest_ft", "minutes"),
    [
        ("single/flightaware_tracklog_phx_las.csv", ["flightaware_tracklog_phx_las"], 28_025, 43),
        ("single/flightradar24_JL516.csv", ["JAL516"], 40_000, 79),
        ("single/flightradar24_playback_THY9BP.json.gz", ["THY9BP"], 38_025, 195),
        ("single/opensky_state_vectors_TRA051.csv.gz", ["TRA051"], 18_025, 258),
        (
            "single/readsb_trace_full_ac671b.json.gz",
            ["DAL1812", "DAL2418", "DAL1615", "DAL2927"],
            36_025,
            239,
        ),
        ("dirty/noisy_landing.json.gz", ["DLH4TR"], 14_175, 14),
        ("dirty/noisy_spoofing.json.gz", ["THY9BP"], 38_025, 146),
        ("dirty/noisy_takeoff.json.gz", ["AFR181L"], 21_850, 8),
    ],
)
def test_real_downloads_come_in_their_own_units_and_flyable(
    track_data, name, flights, highest_ft, minutes
):
    tracks = read((track_data / name).read_bytes(), name).tracks
    points = tracks[0].points
    assert [track.id for track in tracks] == flights
    assert points[:, 2].max() / FOOT_M == pytest.approx(highest_ft, abs=30)
    assert round(np.ptp(points[:, 3]) / 60) == minutes
    seconds = np.diff(points[:, 3])
    assert (distance_m(points[:-1, :2], points[1:, :2]) < 420 * seconds + 1100).all()
    assert (np.abs(np.diff(points[:, 2])) < 45 * seconds + 200).all()


def test_spoofed_positions_are_dropped_and_the_rest_lies_on_the_other_source(track_data):
    """Flightradar24 recorded the same flight."""
    spoofed, other = (
        read((track_data / name).read_bytes(), name).tracks[0].points
        for name in ("dirty/noisy_spoofing.json.gz", "single/flightradar24_playback_THY9BP.json.gz")
    )
    there = np.stack([np.interp(spoofed[:, 3], other[:, 3], other[:, k]) for k in (0, 1)], -1)
    assert distance_m(spoofed[:, :2], there).max() < 20_000


SEEDS = [
    *((name, content[:1500]) for name, content in SAME.values()),
    SAME["parquet"],
    (
        "t.json",
        b'{"timestamp": 1780272000, "trace": [[0, 50, 8, "ground", 1, 2, 0], '
        b"[9, 50.1, 8, 900, 1, 2, 2]]}",
    ),
    (
        "w.csv",
        b"Time (EST),Latitude,Longitude,Course,kts,mph,feet\n"
        b'Fri 05:19:55 PM,33.4,-112,270,1,2,"1,450"\n',
    ),
]


@settings(max_examples=300)
@given(
    st.sampled_from(SEEDS),
    st.floats(0, 1),
    st.integers(0, 30),
    st.sampled_from([b"", b",", b'"', b"\n", b"9e99", b"-", b"null", b"[", b"\xff"]),
)
def test_a_damaged_file_gives_flights_or_a_message(seed, where, length, filling):
    name, content = seed
    at = int(where * len(content))
    try:
        reading = read(content[:at] + filling + content[at + length :], name)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert all(np.isfinite(track.points).all() for track in reading.tracks)


def test_mixed_pairs_and_too_few_flights_say_what_to_do():
    back = Chart.through((50.03, 8.57), (48.0, 0.0))
    tracks = weighed(20) + [flight(k, 1, back) for k in range(20, 34)]
    with pytest.raises(
        InputError, match=r"several city pairs: .* \(20\), EDDF to .* \(14\).*Set the origin"
    ):
        one_pair(tracks)
    assert len(one_pair(tracks, origin="FRA")[1]) == 14
    with pytest.raises(InputError, match=r"too few .* \(5\). Give at least 12"):
        one_pair(tracks[:5])
    cut_off = replace(tracks[0], points=tracks[0].points[:50])
    assert len(one_pair([cut_off, *tracks[1:20]])[1]) == 19


def test_weather_is_read_where_and_when_a_usual_flight_passes(tmp_path):
    """The wind is the hour of the day, plus the degrees east at the upper level."""
    hours, east = np.arange(0, 13, 6), np.arange(5.0, 20)
    wind = hours[:, None, None, None] + np.array([0, 1])[:, None, None] * east + np.zeros((3, 1))
    axes = {
        "time": np.datetime64(DAY, "s") + hours * 3600,
        "level": [850, 300],
        "lat": [49, 50, 51],
        "lon": east,
    }
    xr.Dataset({"u": (list(axes), wind)}, axes).to_netcdf(path := tmp_path / "w.nc")
    marks = np.array([[50, 8, 200, 0], [50, 12.5, 9200, 1800], [50, 15, 200, 3600]])
    morning, next_week = with_weather([flight(1, 1), flight(40, 1)], [path], marks)
    assert np.multiply(list(morning.facts.values()), KNOT_MS) == pytest.approx([4, 4.5 + 12.5, 5])
    assert next_week.facts == {}


def test_real_grib_gives_the_wind_that_cfgrib_reads(flight_data):
    path = flight_data / "ecmwf_joachim_uv_2011-12-15.grib"
    with xr.open_dataset(path, engine="cfgrib", indexpath="") as held:
        at = held.u.isel(latitude=8, longitude=9).sel(isobaricInhPa=held.isobaricInhPa.min())
        start, mark = (
            at.valid_time.values.astype("M8[s]").astype(float),
            [at.latitude, at.longitude, 15_000, 0],
        )
        [track] = with_weather([replace(CLEAN, start=start)], [path], np.array([mark] * 3, float))
        assert track.facts["weather: westerly wind half-way (kt)"] * KNOT_MS == pytest.approx(
            float(at), abs=0.01
        )
