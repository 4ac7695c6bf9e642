"""What the search needs to know of a model, whether a power system's day or any other."""

import copy
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.budget import Budget
from core.reoptimise.model import Model
from core.reoptimise.records import Miss
from core.reoptimise.solvers import Answer


@dataclass(frozen=True)
class Relaxation:
    """For each decision: its value, and what one step up costs at the relaxation's prices.

    Costs are shares of the objective. Values within `noise` of a whole number count as whole.
    """

    values: Floats
    slope: Floats
    noise: float = 1e-6

    def regret(self, anchor: Floats) -> Floats:
        """Return what it costs to move each decision off the anchor, or 0 if it wants to move."""
        return np.where(np.abs(self.values - anchor) > self.noise, 0, np.abs(self.slope))


class Problem(ABC):
    """`decisions` are the integer columns that can be blocked, in the order of `names`.

    A plan is what a user gets: the decisions' values, and then the other figures. `parameters`
    are the data that vary from case to case. A `sense` of -1 means that the user maximises.
    """

    model: Model
    decisions: Ints
    names: Sequence[str]
    parameters: Floats
    sense: int = 1

    @property
    def signature(self) -> str:
        """Cases with the same signature can share a history."""
        return hashlib.sha256(ascii(list(self.names)).encode()).hexdigest()[:16]

    def holding(self, places: Ints, value: float | Floats) -> Self:
        """Return the problem with these decisions fixed. That may leave it without a plan."""
        lower, upper, at = self.model.lower.copy(), self.model.upper.copy(), self.decisions[places]
        lower[at], upper[at] = np.maximum(lower[at], value), np.minimum(upper[at], value)
        held = copy.copy(self)
        held.model = replace(self.model, lower=lower, upper=upper)
        return held

    @abstractmethod
    def source(self) -> tuple[str, bytes]:
        """Return the suffix and the content of a file that holds the problem."""

    @abstractmethod
    def plan(self, values: Floats) -> Floats:
        """Turn the model's columns into a plan."""

    @abstractmethod
    def checked_cost(self, plan: Floats) -> float:
        """Price a plan by the independent checker, which raises `Broken`."""

    @abstractmethod
    def relaxation(self, answer: Answer) -> Relaxation:
        """Read the solution of the LP relaxation."""

    @abstractmethod
    def groups(self, past: Floats) -> Ints:
        """Number each decision's group, given the decisions of past cases, one row each."""

    @abstractmethod
    def pressure(self, parameters: Floats, reference: Floats) -> Floats:
        """Say how hard the change from these parameters pushes each decision off the reference."""

    @abstractmethod
    def around(self, place: int) -> Floats:
        """Return how far each decision lies from this one. Within 1 is close."""

    @abstractmethod
    def elastic(self) -> Model:
        """Return a model that always has a plan, and minimises what this one misses."""

    @abstractmethod
    def misses(self, values: Floats) -> list[Miss]:
        """Read a solution of the elastic model."""

    def scale(self, known: Floats) -> Floats | float:
        """Return what counts as a difference of 1 in each parameter, given its past values."""
        return 1.0

    def evident_misses(self) -> list[Miss]:
        """List what can be seen to be missed without a solver."""
        return []

    def clashes(self) -> list[Miss]:
        """List the variables whose bounds leave them no value."""
        at = np.flatnonzero((over := self.model.lower - self.model.upper)[self.decisions] > 0)
        return [Miss(self.names[int(k)], "bounds", float(over[self.decisions[k]])) for k in at]

    def families(self, groups: Ints) -> Ints:
        """Number the sets of groups that belong together."""
        return groups

    def softened(self) -> Self | None:
        """Return the elastic model as a problem, if a first plan may be hard to find."""
        return None

    def sketch(self, budget: Budget) -> Relaxation | None:
        """Relax the problem in some way that is quicker than the LP, if there is one."""
        return None

    def edges(self, decided: Floats) -> Floats:
        """Mark with 1 the decisions of a plan that are easy to change on their own."""
        return np.zeros(len(decided))

    def aligned(self, values: Floats, reference: Floats) -> Floats:
        """Return the equivalent solution that differs least from the reference."""
        return values
