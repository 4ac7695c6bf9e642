"""Weather as it is downloaded. `forecast` has u = latitude + hours and v = longitude + hPa/100."""

import numpy as np
import pytest
import torch
import xarray as xr

from benchmarks.flight import CPU, planned
from core.airports import airport
from core.atmosphere import KNOT_MS, pressure_altitude_m, temperature_k
from core.earth import Region, unit_vectors
from core.errors import InputError
from core.flight.flight import Flight
from core.flight.weather_files import read_weather
from core.flight.winds import Places, WindTable
from tests.flights import forecast

EUROPE = Region(40, 55, -10, 20)


def read(*paths, region=EUROPE, depart="", source="auto"):
    return read_weather(paths, region, depart, 3 * 3600, source)


def saved(dataset, folder, name="weather.nc", **options):
    dataset.to_netcdf(folder / name, **options)
    return folder / name


def air_at(weather, latitude, longitude, hpa, hours=0.0):
    """Return u, v and kelvin, by scenario."""
    place, altitude_m = (
        np.array([[latitude, longitude]]),
        pressure_altitude_m(np.array([hpa * 100])),
    )
    parts = unit_vectors(place), *place.T, altitude_m, [hours * 3600]
    where = Places(*(torch.tensor(part).float() for part in parts))
    air = WindTable(weather.winds, CPU).at(where, torch.zeros(1))[0].numpy().T
    return air + np.array([0, 0, temperature_k(altitude_m)[0]])


def with_units(dataset, name, values, units):
    return dataset.assign({name: (dataset[name].dims, np.asarray(values), {"units": units})})


def cf_names(dataset):
    dataset = dataset.rename(u="a", v="b", t="c")
    for name, long in zip(
        "abc", ("eastward_wind", "northward_wind", "air_temperature"), strict=True
    ):
        dataset[name].attrs["standard_name"] = long
    return dataset


SAVED_AS = {
    "as is": lambda d: d,
    "0 to 360": lambda d: d.assign_coords(longitude=d.longitude % 360).sortby("longitude"),
    "south first": lambda d: d.sortby("latitude"),
    "levels and times reversed": lambda d: d.isel(pressure_level=[2, 1, 0], valid_time=[1, 0]),
    "transposed": lambda d: d.transpose("longitude", "valid_time", "latitude", "pressure_level"),
    "NCEP": lambda d: d.rename(u="uwnd", v="vwnd", t="air", latitude="lat", longitude="lon"),
    "MERRA": lambda d: d.rename(u="U", v="V", t="T", pressure_level="lev", valid_time="time"),
    "CF": cf_names,
    "pascals": lambda d: with_units(d, "pressure_level", d.pressure_level * 100, "Pa"),
    "knots": lambda d: with_units(d, "u", d.u / KNOT_MS, "kt"),
    "Celsius": lambda d: with_units(d, "t", d.t - 273.15, "degC"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_layout_gives_the_same_air(form, tmp_path):
    weather = read(saved(SAVED_AS[form](forecast()), tmp_path))
    assert weather.depart == "2026-07-15T12:00:00"
    assert air_at(weather, 46.3, -1.2, 250, 1.5)[0] == pytest.approx([47.8, 1.3, 230], abs=0.01)
    assert air_at(weather, 46.3, 0, 225)[0, 1] == pytest.approx(2.25, abs=0.02)


def test_files_for_each_variable_and_time_combine(tmp_path):
    parts = [forecast()[[name]].isel(valid_time=[k]) for name in "uvt" for k in (0, 1)]
    paths = [saved(part, tmp_path, f"{k}.nc") for k, part in enumerate(parts)]
    weather = read(*paths, depart="2026-07-15T15:00+02:00")
    assert air_at(weather, 50, 5, 200)[0] == pytest.approx([51, 7, 230], abs=0.01)


def test_members_and_days_are_scenarios(tmp_path):
    members = read(path := saved(forecast(members=[0, 1, 2, 3]), tmp_path))
    assert air_at(members, 50, 5, 200)[:, 1] == pytest.approx([7, 8, 9, 10], abs=0.01)
    mean = read(path, source="generated")
    assert (mean.real_scenarios, air_at(mean, 50, 5, 200)[0, 1]) == (
        0,
        pytest.approx(8.5, abs=0.01),
    )
    times = [f"2026-07-{day}T{hour}" for day in range(10, 16) for hour in (12, 18)]
    days = read(saved(forecast(times=times), tmp_path, "days.nc"), depart="14:00")
    assert days.winds.scenarios == "days"
    assert air_at(days, 50, 5, 200)[:, 0] == pytest.approx([52] * 6, abs=0.01)


def test_without_temperature_the_air_is_standard_and_it_says_so(tmp_path):
    weather = read(saved(forecast().drop_vars("t"), tmp_path))
    assert air_at(weather, 50, 5, 200)[0, 2] == pytest.approx(216.65)
    assert "standard atmosphere (ISA)" in weather.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.drop_vars("v"), "no northward wind"),
        (lambda d: d.drop_vars(["u", "v"]), "It has no wind"),
        (lambda d: d.assign_coords(pressure_level=[850, 700, 500]), "no wind at cruise levels"),
        (lambda d: d.assign(u=d.u.where(d.latitude != 50, -9999)), "reaches -9999"),
        (lambda d: d.assign(u=d.u.where(d.valid_time == d.valid_time[0])), "are missing"),
        (lambda d: with_units(d, "u", d.u, "furlongs"), "The unit of"),
        (lambda d: d.isel(latitude=[4]), "one row or point"),
    ],
)
def test_a_file_that_cannot_serve_says_why(change, message, tmp_path):
    with pytest.raises(InputError, match=f"^weather.nc: .*{message}"):
        read(saved(change(forecast()), tmp_path))


def test_another_day_or_place_is_refused(tmp_path):
    path = saved(forecast(), tmp_path)
    with pytest.raises(InputError, match="nothing within 6 hours"):
        read(path, depart="2026-07-20T12:00")
    for destination in ("ENGM", "LTAC"):
        flight = Flight(airport("LFPG"), airport(destination), "A320")
        with pytest.raises(InputError, match=f"outside the data: it has nothing at {destination}"):
            planned(flight, read(path, region=flight.region), 0)


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_64BIT"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.98])
def test_a_download_that_was_cut_off_is_refused(kind, share, tmp_path):
    whole = saved(forecast(), tmp_path, format=kind).read_bytes()
    (cut := tmp_path / "cut.nc").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match="damaged or cut off"):
        read(cut)


def test_a_grib_file_that_was_cut_off_is_refused(flight_data, tmp_path):
    whole = (flight_data / "ecmwf_joachim_uv_2011-12-15.grib").read_bytes()
    (cut := tmp_path / "cut.grib").write_bytes(whole[:-3000])
    with pytest.raises(InputError, match="damaged or cut off"):
        read(cut)


def by_cfgrib(path, name):
    keys = {"shortName": name, "typeOfLevel": "isobaricInhPa"}
    options = {"indexpath": "", "filter_by_keys": keys}
    return xr.open_dataset(path, engine="cfgrib", backend_kwargs=options)[name].sel(
        isobaricInhPa=250
    )


def test_gfs_agrees_with_cfgrib_on_both_sides_of_greenwich(flight_data):
    weather = read(path := flight_data / "gfs_global_2011-01-10_f120.grib2")
    theirs = [by_cfgrib(path, name) for name in "uvt"]
    for longitude in (-5, 0, 12.5):
        expected = [each.sel(latitude=50, longitude=longitude % 360) for each in theirs]
        assert air_at(weather, 50, longitude, 250)[0] == pytest.approx(np.array(expected), abs=0.02)
    assert (weather.depart, weather.storms.kind) == ("2011-01-15T12:00:00", "CAPE")


@pytest.mark.parametrize(("row", "column"), [(42, 20), (38, 78)])
def test_the_lambert_grids_winds_are_turned_to_north(row, column, flight_data):
    """The cone touches at 25°N, so the axes turn by sin 25° for each degree from 95°W."""
    path = flight_data / "nam_conus_2018-09-17.grib2"
    x, y = (by_cfgrib(path, name)[row, column] for name in "uv")
    latitude, longitude = float(x.latitude), float(x.longitude) - 360
    turn = np.radians(np.sin(np.radians(25)) * (longitude + 95))
    wind = complex(x, y) * np.exp(-1j * turn)
    assert abs(wind - complex(x, y)) > 1.5
    region = Region(latitude - 3, latitude + 3, longitude - 3, longitude + 3)
    found = air_at(read(path, region=region), latitude, longitude, 250)[0]
    assert found[:2] == pytest.approx([wind.real, wind.imag], abs=0.6)


def test_real_days_members_and_refusals(flight_data):
    days = read(path := flight_data / "era5_europe_2018-06_daily.nc")
    expected = xr.open_dataset(path)["u"].sel(latitude=45, longitude=5, level=250)
    assert air_at(days, 45, 5, 250)[:, 0] == pytest.approx(expected.values, abs=0.01)
    members = read(
        flight_data / "era5_ens10_saopaulo_2019-08-10.nc", region=Region(-25, -21, -49, -46)
    )
    assert (members.winds.scenarios, members.real_scenarios) == ("members", 10)
    hourly = read(
        flight_data / "gfs_atlantic_2022-01-01_hourly.nc", region=Region(45, 55, -35, -25)
    )
    assert hourly.winds.seconds.tolist() == [0, 3600, 7200, 10_800]
    with pytest.raises(InputError, match="no wind at cruise levels, only at 1000, 500, 50"):
        read(flight_data / "era5_ens2_no_cruise_levels.grib")
    with pytest.raises(InputError, match="It has no wind"):
        read(flight_data / "ecmwf_ens51_z500_atlantic_2012-09-20.grib")


def test_an_archive_of_cells_combines_with_winds(tmp_path):
    """Each day at 13:00 has one cell with a top of 45,000 ft, at 47°N 5°E."""
    points = np.stack(np.meshgrid(np.arange(3, 7, 0.1), np.arange(45, 49, 0.1)), -1).reshape(-1, 2)
    hours = [(2013, 8, day, hour) for day in range(1, 7) for hour in range(24)]
    held = np.zeros((len(hours), 2, len(points)), np.int8)
    held[13::24, 1, np.abs(points - [5, 47]).sum(1).argmin()] = 1
    parts = {"ncwf_arr": held, "smallgrid": points, "start_time": hours, "unique_alt": [20, 45]}
    np.savez_compressed(archive := tmp_path / "cells.npz", **parts)
    weather = read(saved(forecast(), tmp_path), archive, region=Region(46, 48, 4, 6))
    storms = weather.storms
    assert (weather.real_scenarios, storms.values.max()) == (6, 45)
    _, time, row, column = np.nonzero(storms.values)
    assert set(storms.seconds[time]) == {3600}
    assert storms.latitudes[row].mean() == pytest.approx(47, abs=0.05)
    assert storms.longitudes[column].mean() == pytest.approx(5, abs=0.05)


def test_the_real_archive_leaves_out_the_day_with_a_missing_hour(flight_data):
    path = flight_data / "ncwf_storms_conus_2013-08.npz"
    weather = read(path, region=Region(30, 34, -88, -84), depart="19:00")
    assert weather.real_scenarios == 30
    assert 0.005 < (weather.storms.values >= 30).mean() < 0.3
