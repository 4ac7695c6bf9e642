"""Read MPS and LP files.

OR-Tools reads MPS, since HiGHS ignores a second bound on a column. HiGHS reads LP.
"""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import InputError, quoted
from core.reoptimise.model import Model
from core.text import as_text

MAX_ENTRIES = 10_000_000
_INFINITE = 1e20
_NUMBER = r"(?>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_HEADING = re.compile(
    r"(?im)^[ \t]*(subject to|such that|s\.t\.|st|bounds?|bin(?:ary|aries)?|gen(?:erals?)?"
    r"|integers?|end)(?!\S)(?![ \t]*[-+<>=:])"
)
_LINEAR = "Only linear models of continuous and integer variables are solved. Linearise it."


@dataclass(frozen=True)
class Written:
    """A model with its names. If the file maximises, `sense` is -1 and the costs are negated."""

    model: Model
    columns: list[str]
    rows: list[str]
    sense: int


def read_model(suffix: str, content: bytes) -> Written:
    text = as_text(content).replace("\r\n", "\n").replace("\r", "\n")
    last = "ENDATA" if suffix == ".mps" else "End"
    if not re.search(rf"(?im)^[ \t]*{last}\b", text):
        raise InputError(f"It has no {last} line, so it looks cut off. Get a complete copy.")
    found = _mps(text) if suffix == ".mps" else _lp(text)
    model = found.model
    if not found.columns:
        raise InputError("It has no variables. Check that it is an MPS or LP file.")
    if len(model.entries) > MAX_ENTRIES:
        raise InputError(f"It is over the limit of {MAX_ENTRIES:,} coefficients. Split it up.")
    for figures, limit in ((model.cost, _INFINITE), (model.entries, 1e15)):
        if not (np.abs(figures) < limit).all():
            raise InputError(f"A coefficient is not a number below {limit:g}. Scale the model.")
    return found


def _written(
    names: tuple[Any, Any], maximise: bool, offset: float, vectors: list[Any], matrix: list[Any]
) -> Written:
    cost, *bounds, integer = (np.array(each, float) for each in vectors)
    lower, upper, floor, ceiling = (
        np.where(np.abs(each) >= _INFINITE, np.copysign(np.inf, each), each) for each in bounds
    )
    rows, columns, entries = np.array(matrix[0], int), np.array(matrix[1], int), np.array(matrix[2])
    order, sense = np.argsort(rows, kind="stable"), -1 if maximise else 1
    model = Model(
        sense * cost,
        lower,
        upper,
        integer > 0,
        floor,
        ceiling,
        rows[order],
        columns[order],
        entries[order],
        sense * offset,
    )
    return Written(model, list(names[0]), list(names[1]), sense)


def _mps(text: str) -> Written:
    from ortools.math_opt.io.python import mps_converter

    if found := re.search(
        r"(?m)^(QUADOBJ|QMATRIX|QSECTION|QCMATRIX|SOS|INDICATORS)\b|^ +SC ", text
    ):
        raise InputError(f"It has {quoted(found[0])}. {_LINEAR}")
    text = re.sub(r"(?m)^(OBJSENSE\s+M(?:AX|IN))IMI[SZ]E", r"\1", text)
    try:
        read = mps_converter.mps_to_model_proto(text)
    except Exception as error:  # the reader has no error of its own
        cause = str(error).partition("\n")[0].removeprefix("INVALID_ARGUMENT: ")
        raise InputError(f"It is not valid MPS: {quoted(cause, 200)} Mend it there.") from None
    variables, rows, goal = read.variables, read.linear_constraints, read.objective
    declared = set(text[: max(text.find("\nCOLUMNS"), 0)].split())
    for name in (name for name in rows.names if not declared.issuperset(name.split())):
        raise InputError(f"The row {quoted(name)} is not declared under ROWS. Mend its name.")
    marked = text.startswith("*SENSE:Maximize") and "\nOBJSENSE" not in text  # as PuLP does
    cost, cells = np.zeros(len(variables.ids)), read.linear_constraint_matrix
    cost[list(goal.linear_coefficients.ids)] = list(goal.linear_coefficients.values)
    bounds = variables.lower_bounds, variables.upper_bounds, rows.lower_bounds, rows.upper_bounds
    return _written(
        (variables.names, rows.names),
        goal.maximize or marked,
        goal.offset,
        [cost, *bounds, variables.integers],
        [cells.row_ids, cells.column_ids, cells.coefficients],
    )


def _section(text: str, heading: str) -> str:
    """Return what stands under such headings of an LP file, without comments."""
    _, *parts = _HEADING.split(re.sub(r"\\.*", "", text))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return "\n".join(body for title, body in pairs if re.match(heading, title.lower()))


def _check_left_sides(text: str) -> None:
    """HiGHS would drop a constant on the left of a constraint without a word."""
    sides = re.sub(rf"[<>=]+\s*[-+]?\s*{_NUMBER}", " ;", _section(text, "su|s.?t"))
    for found in re.finditer(rf"(?<![^\s:+-])(?<!\d[eE][-+])({_NUMBER})\s*[-+;]", sides):
        if float(found[1]):
            row = quoted(sides[: found.end() - 1].rpartition(";")[2])
            raise InputError(f"{row} has a constant on its left. Move it to the right.")


def _lp(text: str) -> Written:
    import highspy

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "model.lp").write_text(text, "utf-8")
        if highs.readModel(str(path)) == highspy.HighsStatus.kError:
            raise InputError("It is not valid in CPLEX's LP format. Export it again, or as MPS.")
    read = highs.getLp()
    kinds = [int(kind) for kind in read.integrality_] or [0] * read.num_col_
    if highs.getHessianNumNz() or max(kinds, default=0) > 1:
        raise InputError(f"It has quadratic terms or semi-continuous variables. {_LINEAR}")
    _check_left_sides(text)
    binary = np.isin(read.col_names_, _section(text, "bin").split())  # whatever their bounds say
    lower = np.where(binary, np.maximum(read.col_lower_, 0), read.col_lower_)
    upper = np.where(binary, np.minimum(read.col_upper_, 1), read.col_upper_)
    cells, rows = read.a_matrix_, read.row_names_ or [f"R{k + 1}" for k in range(read.num_row_)]
    columns = np.repeat(np.arange(read.num_col_), np.diff(cells.start_))
    return _written(
        (read.col_names_, rows),
        read.sense_ == highspy.ObjSense.kMaximize,
        read.offset_,
        [read.col_cost_, lower, upper, read.row_lower_, read.row_upper_, kinds],
        [cells.index_, columns, cells.value_],
    )
