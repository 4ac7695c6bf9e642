"""Reading pglib-uc, MPS and LP files, a user's plan, and solved cases."""

import gzip
import json
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.reoptimise.cases import read_case, write_case
from core.reoptimise.formats import opened
from core.reoptimise.general.files import read_model
from core.reoptimise.general.programme import Programme
from core.reoptimise.own import read_decisions
from core.reoptimise.power.commitment import Commitment
from core.reoptimise.power.files import read_system, write_system
from core.reoptimise.power.sample import sample_day
from core.reoptimise.problems import check_fit
from tests.power import knapsack, solved, town

MPS = """NAME fixed
ROWS
 N cost
 G need
COLUMNS
 x cost 1 need 1
 y cost 2 need 1
RHS
 rhs need 1 cost -5
BOUNDS
 BV b x
 BV b y
 FX b x 0
ENDATA
"""


def test_a_day_reads_back_whatever_its_order_and_encoding():
    day = json.loads(write_system(sample_day()))
    day["thermal_generators"] = dict(reversed(day["thermal_generators"].items()))
    text = json.dumps(day, indent=2).replace("\n", "\r\n")
    assert (
        read_system(text.encode("utf-16")) == read_system(text.encode("utf-8-sig")) == sample_day()
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"time_periods": 3', '"time_periods": 4', "has 3 values for 4"),
        ('"time_periods": 3', '"time_periods": 400', "168"),
        ("[80.0, 120.0", "[80.0, NaN", "demand / 2"),
        ('"Peak": {', '"Base": {', '"Base" stands twice'),
        ('"must_run": 0, ', "", "must_run"),
        ('"power_output_minimum": 30', '"power_output_minimum": 70', '"Peak".*above its maximum'),
        ('"power_output_maximum": 60', '"power_output_maximum": 65', "does not run from 30 to 65"),
        ('"power_output_t0": 80', '"power_output_t0": 180', "outside its range"),
        ('"reserves":', '"reserves"', "Line 1"),
        ('"reserves":', '"reserves":' + "[" * 500_000, "too deep"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_day_names_its_fault(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_system(write_system(town()).decode().replace(old, new).encode())


def test_a_fixed_bound_after_a_binary_one_holds():
    """x is fixed at 0, so y must meet the need: 2, and the constant 5."""
    problem = Programme(
        *opened("A.MPS.gz", gzip.compress(MPS.replace("\n", "\r\n").encode("utf-8-sig")))
    )
    assert solved(problem).outcome.cost == 7


@pytest.mark.parametrize(
    "text", ["*SENSE:Maximize\n" + MPS, MPS.replace("ROWS", "OBJSENSE\n    MAXIMIZE\nROWS")]
)
def test_each_way_to_maximise_is_understood(text):
    assert read_model(".mps", text.encode()).sense == -1


def test_binaries_stay_binary_and_exponents_are_no_constants():
    rows = " 1e-3 x1 + 2.5e+2 y\n - z(1,2) >= -1e+2\n - x1 <= 5 \\ 3 + 4"
    text = f"min\n x1\nst\n{rows}\nbounds\n x1 free\n y <= 5\nbinary\n x1\ngeneral\n y\nend"
    model = read_model(".lp", text.encode()).model
    assert (model.lower.tolist(), model.upper.tolist()) == ([0, 0, 0], [1, 5, np.inf])


@pytest.mark.parametrize(("number", "fixed"), [(1, 188), (2, 271)])
def test_the_real_series_keeps_its_fixed_variables(model_data, number, fixed):
    path = model_data / "mipcc23" / "bnd_s2" / f"bnd_s2_i0{number}.mps.gz"
    model = read_model(*opened(path.name, path.read_bytes())).model
    assert (model.lower == model.upper).sum() == fixed


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.mps", MPS[:-12], "cut off"),
        ("a.mps", MPS.replace(" G need", " Q need"), "Line 4"),
        ("a.mps", MPS.replace("ENDATA", "QUADOBJ\n x x 1\nENDATA"), "Only linear"),
        ("a.lp", "Minimize\n obj: x + [ x ^ 2 ] / 2\nSubject To\n c: x >= 1\nEnd", "Only linear"),
        ("a.lp", "Minimize\n obj: x\nSubject To\n c: x >= >= y\nEnd", "not valid"),
        ("a.mps", MPS.replace("2 need", "2 ned"), '"ned" is not declared'),
        ("a.lp", "Minimize\n obj: x\nSubject To\n c: x + 3 >= 4\nEnd", '"c: x . 3" has a constant'),
        ("a.lp", "Nothing to see.\nEnd", "no variables|not valid"),
        ("a.txt", MPS, "ends in none"),
    ],
)
def test_a_damaged_model_names_its_fault(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_model(*opened(name, text.encode()))


def test_a_plan_is_read_as_a_spreadsheet_saves_it():
    rows = [f"{u.name};{t};{int(u.name == 'Base')},0" for u in town().units for t in (1, 2, 3)]
    text = "\r\n".join(["Monday", "Unit;Hour;On", *rows, "Wind;1;", ""])
    problem = Commitment(town())
    assert read_decisions(problem, "a.csv", text.encode()).tolist() == [1] * 3 + [0] * 6
    with pytest.raises(InputError, match='no row for "Peak@2"'):
        read_decisions(problem, "a.csv", text.replace("Peak;2;0,0\r\n", "").encode())


def test_a_case_reads_back_whole_or_not_at_all():
    case = solved(town((80, 150, 80)), reference=solved(town()).case).case
    again = read_case(content := write_case(case))
    assert (again.source, again.cost, again.left.sum()) == (case.source, case.cost, case.left.sum())
    assert np.array_equal(again.plan, case.plan)
    assert again.evidence.relaxed == pytest.approx(case.evidence.relaxed)
    for damaged in (content[:-20], gzip.compress(b"nonsense")):
        with pytest.raises(InputError, match="damaged"):
            read_case(damaged)


def test_cases_of_another_model_are_refused_with_the_difference():
    day, model = solved(town()).case, solved(Programme(".lp", knapsack())).case
    renamed = replace(town(), units=(replace(town().units[0], name="New"), *town().units[1:]))
    for problem, case, cause in (
        (Commitment(renamed), day, '"New" is not in the history. The unit "Base" is missing'),
        (Commitment(town((1, 2, 3, 4))), day, "4 hours, not 3. Set the hours to 3"),
        (Programme(".mps", MPS.encode()), model, '"x" is not in the history, as are 1 more'),
        (Commitment(town()), model, "One is a power system"),
    ):
        with pytest.raises(InputError, match=cause):
            check_fit(problem, [case])
