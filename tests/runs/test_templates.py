"""Every template reads. Saved in another way it reads the same, and damaged it gets a message."""

import csv
import io
import re
from dataclasses import is_dataclass
from enum import Enum
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.airport.choice.specification import read_choices, read_specification
from core.airport.holding.flight_tables import read_programme
from core.airport.runways.history import read_history
from core.airport.runways.rates import read_rates
from core.airports import airport
from core.errors import InputError
from core.flight.airways import read_airways
from core.flight.areas import read_areas
from core.flight.diversion.airfields import read_airfields
from core.frames import find_frame
from core.grids.files import read_levels
from core.reoptimise.own import read_decisions
from core.reoptimise.problems import problem_in
from core.scheduling.readers import read_project
from core.trajectories.files.layouts import read_rows
from runs.airport.settings import DaySettings
from runs.airport.sources import read_day
from runs.flight.landing import Files
from runs.templates import TEMPLATES


@cache
def templates():
    return {name: held for made in TEMPLATES.values() for name, held in made().items()}


def some(files, *names):
    return {name: files[name] for name in names}


def day(files):
    roles = {"schedule": "arrivals.csv", "case": "scenarios.csv", "reports": "airline_reports.csv"}
    given = {role: some(files, name) for role, name in roles.items()}
    return read_day(DaySettings.checked({}), given).day


def history(files):
    return read_history(some(files, "runway_log.csv", "metars.csv"), airport("KEWR"))


def survey(files):
    table, model = TEMPLATES["choice"]()
    return read_choices(table, files[table], read_specification(model, files[model]))


def runways(files):
    found = read_airfields("runways.csv", files["runways.csv"])
    return [part[:4].tolist() for part in (found.name, found.heading, found.landing_m)]


def model(files):
    return problem_in(".lp", files["model.lp"])


TABLES = {
    "template.tasks.csv": lambda f: read_project(
        some(f, "template.tasks.csv", "template.resources.csv")
    ),
    "waypoints.csv": lambda f: read_airways(some(f, "waypoints.csv", "airways.csv")),
    "runways.csv": runways,
    **dict.fromkeys(("arrivals.csv", "scenarios.csv", "airline_reports.csv"), day),
    "own_programme.csv": lambda f: read_programme(day(f), "own.csv", f["own_programme.csv"]),
    **dict.fromkeys(("runway_log.csv", "metars.csv"), history),
    "runway_rates.csv": lambda f: read_rates("rates.csv", f["runway_rates.csv"], history(f)),
    "generated-survey.csv": survey,
    "flights.csv": lambda f: read_rows("flights.csv", f["flights.csv"]),
    "own_plan.csv": lambda f: read_decisions(model(f), "own.csv", f["own_plan.csv"]),
}
TABLES["template.resources.csv"] = TABLES["template.tasks.csv"]
TABLES["airways.csv"] = TABLES["waypoints.csv"]
OTHERS = {
    "shifts-skills-zones.xlsx": lambda f: read_project(some(f, "shifts-skills-zones.xlsx")),
    "closed.geojson": lambda f: read_areas("closed.geojson", f["closed.geojson"]),
    "reports.txt": lambda f: Files({"reports/reports.txt": f["reports.txt"]}).reports(29_735_420),
    "generated-survey.toml": survey,
    "level.xsb": lambda f: [each.sketch() for each in read_levels(some(f, "level.xsb"))],
    "power-system.json": lambda f: problem_in(".json", f["power-system.json"]),
    "model.lp": model,
}


def plain(found):
    """Return something that compares by value."""
    if is_dataclass(found) or (hasattr(found, "__dict__") and not isinstance(found, Enum)):
        names = found.__dataclass_fields__ if is_dataclass(found) else vars(found)
        return {name: plain(getattr(found, name)) for name in names if name != "frame"}
    if isinstance(found, dict):
        return {key: plain(value) for key, value in found.items()}
    if isinstance(found, list | tuple):
        return [plain(each) for each in found]
    return repr(found.tolist() if isinstance(found, np.ndarray) else found)


def saved(rows, separator=",", end="\n", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue().encode(encoding)


def changed(rows, pattern, into):
    return [rows[0], *([re.sub(pattern, into, cell) for cell in row] for row in rows[1:])]


_DAY = r"^(\d{4})-(\d\d)-(\d\d)"
WAYS = {
    "semicolons and decimal commas": lambda r: saved(
        changed(r, r"^(-?\d+)\.(\d+)$", r"\1,\2"), ";"
    ),
    "Excel's UTF-8": lambda r: saved(r, end="\r\n", encoding="utf-8-sig"),
    "Excel's Unicode text": lambda r: saved(r, "\t", "\r\n", "utf-16"),
    "a title in Windows text": lambda r: saved([["Übersicht für März"], [], *r], encoding="cp1252"),
    "other headings": lambda r: saved([[f" {c.upper().replace('_', ' ')} " for c in r[0]], *r[1:]]),
    "empty rows": lambda r: saved([*r[:2], [], [""] * len(r[0]), *r[2:], [""] * len(r[0]), []]),
    "dates with dots": lambda r: saved(changed(r, _DAY, r"\3.\2.\1")),
    "American dates": lambda r: saved(changed(r, _DAY, r"\2/\3/\1")),
}


def test_every_template_has_its_reader():
    assert (TABLES | OTHERS).keys() == templates().keys()
    for read in OTHERS.values():
        assert plain(read(templates()))


@pytest.mark.parametrize("name", TABLES)
def test_a_table_reads_the_same_however_it_is_saved(name):
    rows = list(csv.reader(io.StringIO(templates()[name].decode("utf-8-sig"))))[:60]
    clean = plain(TABLES[name](templates() | {name: saved(rows)}))
    for way, save in WAYS.items():
        assert plain(TABLES[name](templates() | {name: save(rows)})) == clean, way


def test_a_large_table_reads_the_same_however_it_is_saved():
    rows = [["name", "mass"], *([f"Flug {k} über Köln", f"{k}.25"] for k in range(8000))]
    for way, save in WAYS.items():
        frame = find_frame("large.csv", save(rows), {"name": "name", "mass": "mass"}, ["name"], 0)
        assert frame.read("name", str) == [name for name, _ in rows[1:]], way
        assert frame.numbers("mass").tolist() == [k + 0.25 for k in range(8000)], way


JUNK = [b"", b"\n", b",", b'"', b"-", b"0", b"-1", b"1e99", b"9" * 30, b"nan", b"\xff", b"[" * 5000]


@pytest.mark.parametrize("name", TABLES | OTHERS)
@settings(max_examples=25)
@given(st.floats(0, 1), st.sampled_from([0, 1, 3, 20, 10**6]), st.sampled_from(JUNK))
def test_a_damaged_file_is_read_or_gets_a_message(name, where, length, junk):
    whole = templates()[name]
    at = int(where * min(len(whole), 4000))
    try:
        (TABLES | OTHERS)[name](templates() | {name: whole[:at] + junk + whole[at + length :]})
    except InputError as error:
        assert str(error).endswith((".", ")", "?"))
