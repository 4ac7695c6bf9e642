"""A user's own choice model: a TOML file, and the wide or long table that it describes."""

import ast
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from core.airport.choice.formula import names_in, parsed, terms, value_of
from core.airport.choice.problem import Choices, Nest
from core.arrays import Bools, Floats, Ints
from core.errors import InputError, located, quoted
from core.frames import Frame, find_frame
from core.tables import simplified
from core.text import as_text

MAX_ALTERNATIVES, MAX_COEFFICIENTS, _MAX_VALUES = 100, 200, 200_000_000
_YES, _NO = ("1", "1.0", "yes", "true"), ("0", "0.0", "no", "false", "")


class Alternative(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    code: str | None = None
    utility: str = "0"
    available: str = "1"


class Specification(BaseModel):
    """A long table names its `case` and `alternative` columns. Its `choice` is then 1 or 0."""

    model_config = ConfigDict(extra="forbid")

    choice: str
    case: str = ""
    alternative: str = ""
    cluster: str = ""
    keep: str = "1"
    utility: str = "0"
    stepwise: list[str] = []
    alternatives: dict[str, Alternative]
    nests: dict[str, list[str]] = {}
    cross_nests: dict[str, list[str]] = {}

    def structures(self) -> list[tuple[Nest, ...]]:
        return [
            tuple(Nest(name, tuple(members)) for name, members in nests.items())
            for nests in (self.nests, self.cross_nests)
            if nests
        ]


def read_specification(name: str, content: bytes) -> Specification:
    with located(name):
        try:
            found = Specification.model_validate(tomllib.loads(as_text(content)))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"It is not TOML: {error}. Mend that line.") from None
        except RecursionError:
            raise InputError("It is nested too deeply for a model. Check its brackets.") from None
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
        if not 2 <= len(found.alternatives) <= MAX_ALTERNATIVES:
            raise InputError(f"List 2 to {MAX_ALTERNATIVES} alternatives.")
        if bool(found.case) != bool(found.alternative):
            raise InputError("A long table needs both `case` and `alternative`. Name both columns.")
        for nest in (nest for nests in found.structures() for nest in nests):
            if unknown := set(nest.alternatives) - set(found.alternatives):
                raise InputError(
                    f"The nest {quoted(nest.name)} has {quoted(min(unknown))}, which is no "
                    "alternative. Use their names."
                )
    return found


@dataclass(frozen=True)
class _Layout:
    """`rows` says which row of the table holds each case's alternative: -1 for none."""

    rows: Ints
    chosen: Ints

    @property
    def own(self) -> Ints:
        return np.asarray(self.rows[np.arange(len(self.rows)), self.chosen])


def read_choices(name: str, content: bytes, spec: Specification) -> Choices:
    """Names in a utility that are no column are the coefficients."""
    utilities = [
        parsed(f"({spec.utility}) + ({each.utility})") for each in spec.alternatives.values()
    ]
    conditions = [
        parsed(t) for t in (spec.keep, *(a.available for a in spec.alternatives.values()))
    ]
    needed = [*filter(None, (spec.choice, spec.case, spec.alternative, spec.cluster))]
    needed += [column for formula in conditions for column in names_in(formula)]
    named = dict.fromkeys(needed + [each for formula in utilities for each in names_in(formula)])
    with located(name):
        headings = {column: re.escape(simplified(column)) for column in named}
        frame = find_frame(name, content, headings, [spec.choice])
        if missing := [c for c in needed if frame is None or c not in frame.cells]:
            raise InputError(f"It has no column {quoted(missing[0])}. Check the specification.")
        assert frame is not None
        frame = frame.where(np.broadcast_to(_evaluator(frame)(conditions[0]), len(frame)) != 0)
        if not len(frame):
            raise InputError("No row is left to fit. Check the table, and `keep`.")
        coefficients = [each for each in named if each not in frame.cells]
        if not 0 < len(coefficients) <= MAX_COEFFICIENTS:
            raise InputError(f"The utilities need 1 to {MAX_COEFFICIENTS} coefficients.")
        if unknown := set(spec.stepwise) - set(coefficients):
            raise InputError(f"{quoted(min(unknown))} in `stepwise` is no coefficient. Remove it.")
        return _choices(frame, spec, utilities, conditions[1:], coefficients)


def _evaluator(frame: Frame) -> Callable[[ast.expr], Any]:
    @cache
    def column(name: str, text: bool) -> Any:
        return np.array(frame.read(name, str)) if text else frame.numbers(name, blank=np.nan)

    return lambda formula: value_of(formula, column)


def _choices(
    frame: Frame,
    spec: Specification,
    utilities: list[ast.expr],
    conditions: list[ast.expr],
    coefficients: list[str],
) -> Choices:
    layout, evaluate = (_long if spec.case else _wide)(frame, spec), _evaluator(frame)

    def column(formula: ast.expr, j: int, wanted: Bools) -> Floats:
        values = np.broadcast_to(evaluate(formula), len(frame))[layout.rows[:, j]]
        if (wrong := wanted & ~np.isfinite(values)).any():
            raise InputError(
                f"Row {frame.rows[layout.rows[wrong.argmax(), j]]}: {quoted(ast.unparse(formula))} "
                "is empty or no finite number. Fill it in, or leave the row out with `keep`."
            )
        return np.where(wanted, values, 0)

    available = layout.rows >= 0
    for j, condition in enumerate(conditions):
        available[:, j] = column(condition, j, available[:, j]) != 0
    if (closed := ~available[np.arange(len(available)), layout.chosen]).any():
        raise InputError(
            f"Row {frame.rows[layout.own[closed.argmax()]]}: The chosen alternative is not "
            "available. Mend the row, or leave it out with `keep`."
        )
    parts = [(j, *term) for j, each in enumerate(utilities) for term in terms(each, coefficients)]
    if len(parts) * max(len(available), len(coefficients) * len(utilities)) > _MAX_VALUES:
        raise InputError(f"Cases times terms are over {_MAX_VALUES:,}. Fit a sample of the rows.")
    design = np.zeros((len(coefficients), len(parts), len(utilities)))
    values = np.empty((len(available), len(parts)))
    for c, (j, coefficient, factor) in enumerate(parts):
        design[coefficients.index(coefficient), c, j] = 1
        values[:, c] = column(factor, j, available[:, j])
    clusters = frame.coded(spec.cluster)[1][layout.own] if spec.cluster else None
    names = tuple(spec.alternatives), tuple(coefficients)
    return Choices(*names, design, values, available, layout.chosen, clusters)


def _positions(frame: Frame, column: str, spec: Specification) -> Ints:
    def key(text: str) -> str:
        return re.sub(r"[.,]0+$", "", text.strip().casefold())

    codes = [key(each.code or name) for name, each in spec.alternatives.items()]

    def position(text: str) -> int:
        if codes.count(key(text)) != 1:
            raise InputError(
                f"{column} is {quoted(text)}, which is not the code of one alternative. Give it "
                "as a `code`, or leave the row out with `keep`."
            )
        return codes.index(key(text))

    return np.array(frame.read(column, position))


def _wide(frame: Frame, spec: Specification) -> _Layout:
    rows = np.broadcast_to(np.arange(len(frame))[:, None], (len(frame), len(spec.alternatives)))
    return _Layout(rows, _positions(frame, spec.choice, spec))


def _long(frame: Frame, spec: Specification) -> _Layout:
    def taken(text: str) -> bool:
        if text.casefold() not in _YES + _NO:
            raise InputError(f"{spec.choice} is {quoted(text)}. Write 1 if chosen, and else 0.")
        return text.casefold() in _YES

    (cases, case), position = frame.coded(spec.case), _positions(frame, spec.alternative, spec)
    rows, chosen = np.full((len(cases), len(spec.alternatives)), -1), np.zeros(len(cases), int)
    rows[case, position] = np.arange(len(frame))
    took = np.array(frame.read(spec.choice, taken))
    chosen[case[took]] = position[took]
    for wrong, cause in (
        (np.bincount(case) != (rows >= 0).sum(axis=1), "has an alternative twice"),
        (np.bincount(case, took) != 1, "does not have exactly one chosen row"),
    ):
        if wrong.any():
            raise InputError(f"The {spec.case} {quoted(cases[wrong.argmax()])} {cause}. Mend it.")
    return _Layout(rows, chosen)
