"""What the jobs leave behind, and a finished run as the views take it."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Status
from core.errors import InputError, quoted
from core.reoptimise.cases import Case
from core.reoptimise.power.system import Dispatch, System
from core.reoptimise.records import Miss, Outcome


@dataclass(frozen=True)
class Forecast:
    """NaiBX's prediction. `groups` is by decision; the rest is by group, as in `Prediction`."""

    groups: list[int]
    measures: list[list[float]]
    terms: list[list[float]]
    chosen: list[int]


@dataclass(frozen=True)
class Result:
    """`variables` names the plan's values, unless the model is a power system."""

    outcome: Outcome
    decisions: int
    sense: int = 1
    variables: list[str] = field(default_factory=list)
    history: int = 0
    notes: list[str] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    forecast: Forecast | None = None


class Fate(IntEnum):
    KEPT = 0
    REOPENED = 1
    CHANGED = 2


@dataclass(frozen=True)
class Solution:
    """A result with its power system, if it has one, and the reference with its own."""

    result: Result
    system: System | None = None
    reference: Case | None = None
    reference_system: System | None = None

    @cached_property
    def plan(self) -> Floats:
        return np.array(self.result.outcome.plan)

    @property
    def decided(self) -> Floats:
        return self.plan[: self.result.decisions].round()

    @property
    def reference_cost(self) -> float | None:
        return (
            self.reference.cost if self.reference and math.isfinite(self.reference.cost) else None
        )

    @cached_property
    def fates(self) -> Ints:
        """Without a reference, nothing has changed."""
        if not self.reference:
            return np.zeros(self.result.decisions, int)
        reopened = np.array(self.result.outcome.reopened_by) >= 0
        return np.where(self.decided != self.reference.solution, Fate.CHANGED, reopened)

    @cached_property
    def subjects(self) -> list[str]:
        """What a question can be about: units, or integer variables."""
        if self.system:
            return [unit.name for unit in self.system.units]
        return self.result.variables[: self.result.decisions]

    def places(self, subject: str) -> Ints:
        if subject not in self.subjects:
            kind = "unit" if self.system else "integer variable"
            raise InputError(f"There is no {kind} {quoted(subject)}. Choose one of the plan's.")
        each = self.system.hours if self.system else 1
        return self.subjects.index(subject) * each + np.arange(each)

    def most_changed(self) -> list[str]:
        """Order the subjects by how much of them changed, and then by how much was reopened."""
        fates = self.fates.reshape(len(self.subjects), -1) if self.subjects else np.zeros((0, 1))
        weight = 1000 * (fates == Fate.CHANGED).sum(axis=1) + fates.any(axis=1)
        if self.system:
            weight = np.where(self.system.out().any(axis=1), np.minimum(weight, 500), weight)
        return [self.subjects[k] for k in np.argsort(-weight, kind="stable")]

    def dispatches(self) -> list[tuple[str, System, Dispatch]]:
        """Return the reference, if it has a dispatch, and the new plan."""
        assert self.system
        found = [("New plan", self.system, Dispatch.of(self.plan, self.system.hours))]
        if self.reference and self.reference_system and self.reference_cost is not None:
            before = Dispatch.of(self.reference.plan, self.system.hours)
            found.insert(0, ("Reference", self.reference_system, before))
        return found


@dataclass(frozen=True)
class Racer:
    method: str
    status: Status
    trace: list[tuple[float, float]]


@dataclass(frozen=True)
class Race:
    """`best` is the lowest cost that any method, or the run itself, has found."""

    seconds: float
    best: float | None
    racers: list[Racer]
    left_out: list[str]


@dataclass(frozen=True)
class Split:
    """Shares of the cost difference by cause. `doubt` is the widest gap to a bound behind them.

    There are no shares if the causes in `stuck`, on their own, left no plan.
    """

    causes: list[str]
    shares: list[float] = field(default_factory=list)
    doubt: float | None = None
    stuck: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class WhatIf:
    """The problem solved again with some decisions of one subject held at a value."""

    subject: str
    hours: list[int]
    value: float
    outcome: Outcome
    misses: list[Miss] = field(default_factory=list)


@dataclass(frozen=True)
class Entry:
    """A past case. `left` counts the decisions that left its reference."""

    title: str
    status: str
    objective: float | None = None
    gap: float | None = None
    left: int | None = None


@dataclass(frozen=True)
class Built:
    """`wanted` counts the cases asked for, and `kept` all that the history now holds."""

    wanted: int
    kept: int
    entries: list[Entry]
