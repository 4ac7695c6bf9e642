"""Trained policies as plain data. Only flying them needs torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats
from core.trajectories.predictors import Flown
from core.trajectories.view import View

if TYPE_CHECKING:
    from core.trajectories.imitation.flying import Pilot


@dataclass(frozen=True)
class Policy:
    """`flights` are the ids that it learned from, and `facts` the numbers that it is told.

    `curve` has its error on those flights after each round, in metres, and one is `kept`.
    `reward` is a grid whose
    nodes have metres along and across, and the learned reward. Cloning learns none.
    """

    flights: list[str]
    facts: list[str]
    tensors: Mapping[str, Floats]
    curve: list[float]
    kept: int
    reward: Floats
    seconds: float


@dataclass(frozen=True)
class Imitator:
    """A predictor. It has learned from the history's first `seen` flights."""

    method: str
    seen: int
    policies: list[Policy]

    def __call__(self, view: View) -> Flown:
        """Fly the policy whose own flights are likeliest."""
        ids = np.array(view.comparer.history.ids)
        masses = [view.weights[:-1][np.isin(ids, each.flights)].sum() for each in self.policies]
        return self._pilots[int(np.argmax(masses))](view.case)

    @cached_property
    def _pilots(self) -> list["Pilot"]:
        from core.trajectories.imitation.flying import Pilot

        return [Pilot(self.method, policy) for policy in self.policies]
