"""How durations turn out, from records of planned against actual.

One regression gives the middle of log(actual / planned), and another its spread. The P10 and P90
come from their errors on rows that they were not fitted to (cross-conformal prediction).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.errors import located
from core.scheduling.calendars import Ints
from core.scheduling.history.lessons import Calibration, Durations, Findings
from core.scheduling.history.regression import FOLDS, Regression, Words, task_words, words_in
from core.scheduling.parts import Estimate, Shape
from core.scheduling.project import Project
from core.scheduling.readers.cells import NOTHING, Names
from core.scheduling.readers.clock import UNIT, Clock, unit_of, units_in
from core.scheduling.readers.dates import Dates
from core.scheduling.readers.layout import PROGRESS_HEADINGS
from core.scheduling.writer import digits
from core.tables import Table

_UNIT = rf"(?: (?:in )?{UNIT})?"
HEADINGS = {
    "id": PROGRESS_HEADINGS["id"],
    "planned": f"(?:(?:planned|baseline|estimated|original)(?: duration)?|duration){_UNIT}",
    "actual": f"actual(?: duration)?{_UNIT}",
    "name": "(?:task |activity )?name|task|activity",
    "type": "type|kind|category|trade",
    "group": "group|phase",
    "resources": "resources?|resource (?:names?|demands?)",
    "project": "project",
    "remaining": PROGRESS_HEADINGS["remaining"],
    "done": PROGRESS_HEADINGS["done"],
}
REQUIRED = (("planned", "actual"), ("id", "actual"))
FEWEST = 30
_CHANCES = np.array([0.1, 0.5, 0.9])
_WIDEST = np.log(9.9)  # from the middle to either end
_DONE = ("", "100%", "100 %", "100", "1", "1.0", "100.0", "yes", "x", "true")


@dataclass(frozen=True)
class Record:
    ratio: float
    words: Words
    project: str


def records_in(table: Table, project: Project) -> tuple[list[Record], int]:
    """Read the finished rows, and count the others.

    A row without a planned duration takes that of the project's task with its id and name.
    """
    written = units_in(table.cell(row, k) for _, row in table.rows for k in ("planned", "actual"))
    stated, time = unit_of(table, "planned") or unit_of(table, "actual"), project.time
    unit = stated or min(written, default=time.unit)
    bare = None if len(written) > 1 and not stated else unit
    clock, ids, found = Clock(unit, bare, Dates(), day=time.day), Names(project.positions), []

    def length(text: str, column: str) -> int:
        return clock.span(table, text, f"The {column} duration", column)

    for number, row in table.rows:
        cells = {
            k: text for k in HEADINGS if (text := table.cell(row, k)).casefold() not in NOTHING
        }
        if "planned" not in cells and (key := ids.find(cells.get("id", ""))) is not None:
            task = project.tasks[project.positions[key]]
            if cells.setdefault("name", task.name) == task.name:
                cells["planned"] = f"{digits(time.number(task.duration))} {time.unit}"
        if cells.keys() >= {"planned", "actual"} and cells.get("done", "").casefold() in _DONE:
            with located(f"Row {number}"):
                planned, actual, left = (
                    length(cells.get(k, "0"), k) for k in ("planned", "actual", "remaining")
                )
            if planned and actual and not left:
                words = words_in(
                    *(cells.get(k, "") for k in ("name", "type", "group", "resources"))
                )
                found.append(Record(actual / planned, words, cells.get("project", "")))
    return found, len(table.rows) - len(found)


class _Model:
    def __init__(self, records: Sequence[Record], folds: Ints) -> None:
        logs, words = _logs(records), [record.words for record in records]
        self.middle = Regression(words, logs, folds)
        self.errors = logs - self.middle.unseen
        self._spread = Regression(words, np.abs(self.errors), folds)
        self._least = max(1e-9, float(np.abs(self.errors).mean()) / 4)
        self._scores = _quantiles(self.errors / self._spread.unseen.clip(self._least))

    def points(self, words: Sequence[Words]) -> Floats:
        """Return the logarithms of each one's P10, P50 and P90."""
        spreads = self._spread.predict(words).clip(self._least)
        return np.asarray(self.middle.predict(words)[:, None] + spreads[:, None] * self._scores)


def _logs(records: Sequence[Record]) -> Floats:
    return np.log([record.ratio for record in records])


def _quantiles(values: Floats) -> Floats:
    """Take the ranks under which a new value falls with the three chances."""
    return np.asarray(np.quantile(values, _CHANCES, method="weibull"))


def learn_durations(project: Project, records: Sequence[Record], seed: int = 0) -> Findings:
    if len(records) < FEWEST:
        return Findings(
            remarks=(
                f"{len(records)} finished records are too few to learn durations from: that takes "
                f"{FEWEST}. Give three-point estimates, or simulate with a spread.",
            )
        )
    rng, projects = (
        np.random.default_rng(seed),
        np.unique([r.project for r in records], return_inverse=True)[1],
    )
    sizes = np.bincount(projects)
    by_project = len(sizes) >= 2 * FOLDS and sizes.max() < len(records) / 4
    folds = (
        rng.permutation(len(sizes))[projects] if by_project else rng.permutation(len(records))
    ) % FOLDS
    model = _Model(records, folds)
    effects = sorted(model.middle.effects.items(), key=lambda pair: -abs(pair[1]))[:4]
    lesson = Durations(
        tuple(map(_estimate, model.points(task_words(project)))),
        _estimate(_quantiles(_logs(records))),
        tuple((word, float(np.exp(effect))) for word, effect in effects if abs(effect) > 0.03),
        _within(model.errors, projects),
        len(records),
        _calibration(records, folds, bool(by_project)),
    )
    return Findings((lesson,))


def _estimate(logs: Floats) -> Estimate:
    middle = logs[1].clip(-2 * _WIDEST, 2 * _WIDEST)
    low, likely, high = np.exp(middle + (logs - logs[1]).clip(-_WIDEST, _WIDEST)).round(5).tolist()
    return Estimate(low, likely, high, Shape.LOGNORMAL)


def _calibration(records: Sequence[Record], folds: Ints, by_project: bool) -> Calibration:
    """Hold each fold out in turn, and learn everything, the ranges too, from the others."""
    logs, points = _logs(records), np.zeros((2, len(records), 3))
    for fold in range(FOLDS):
        held, rest = np.flatnonzero(folds == fold).tolist(), np.flatnonzero(folds != fold).tolist()
        model = _Model([records[k] for k in rest], folds[rest])
        points[0, held], points[1, held] = (
            model.points([records[k].words for k in held]),
            _quantiles(logs[rest]),
        )
    errors = logs[:, None] - points
    loss, pooled = np.maximum(_CHANCES * errors, (_CHANCES - 1) * errors).mean(axis=(1, 2)).tolist()
    low, half, high = (errors[0] < [-1e-6, 1e-6, 1e-6]).sum(axis=0).tolist()
    return Calibration(len(records), (low, half, high), loss, pooled, by_project)


def _within(errors: Floats, projects: Ints) -> float:
    """Return the correlation of two errors from one project, where enough projects show it."""
    sizes, centred = np.bincount(projects), errors - errors.mean()
    if np.count_nonzero(sizes > 1) < FOLDS or centred.var() < 1e-12:
        return 0.0
    products = (np.bincount(projects, centred) ** 2).sum() - (centred**2).sum()
    return round(float(np.clip(products / (sizes * (sizes - 1)).sum() / centred.var(), 0, 0.95)), 2)
