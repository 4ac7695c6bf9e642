"""What a history teaches: where to start from, what to reopen, and in which order."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.reoptimise.cases import Case
from core.reoptimise.features import CATEGORIES, CUTS, OVERALL, Evidence, Grouping, categories
from core.reoptimise.naibx import NaiBX, Prediction
from core.reoptimise.problem import Problem, Relaxation
from core.reoptimise.rote import Policy


class Lessons:
    """The cases must have the problem's signature. Each part is fitted when it is first used."""

    def __init__(self, problem: Problem, cases: Sequence[Case] = ()) -> None:
        self._problem, self.cases = problem, cases
        self.labelled = sum(case.evidence is not None for case in cases)

    @cached_property
    def grouping(self) -> Grouping:
        shape = len(self.cases), len(self._problem.decisions)
        groups = self._problem.groups(np.reshape([case.solution for case in self.cases], shape))
        return Grouping(groups, self._problem.families(groups))

    @cached_property
    def _naibx(self) -> NaiBX:
        model, groups = NaiBX(self.grouping.count, len(CUTS), CATEGORIES, OVERALL), self.grouping
        for case in self.cases:
            if seen := case.evidence:
                model.update(
                    *categories(groups.measures(seen)), groups.labels(case.solution, seen.reference)
                )
        return model

    @cached_property
    def policy(self) -> Policy:
        return Policy([rows for case in self.cases for rows in case.episodes])

    def nearest(self, problem: Problem) -> list[Case]:
        """Order the cases by how far their parameters lie from the problem's."""
        if not self.cases:
            return []
        known = np.array([case.parameters for case in self.cases])
        apart = np.abs(known - problem.parameters) / problem.scale(known)
        return [self.cases[k] for k in np.argsort(apart.sum(axis=1), kind="stable")]

    def predict(self, seen: Evidence) -> Prediction:
        return self._naibx.predict(*categories(self.grouping.measures(seen)))


def evidence(problem: Problem, reference: Case, relaxation: Relaxation) -> Evidence:
    kept: Floats = reference.solution
    model, at = problem.model, problem.decisions
    return Evidence(
        kept,
        relaxation.values,
        relaxation.regret(kept),
        1.0 * ((kept < model.lower[at]) | (kept > model.upper[at])),
        problem.pressure(reference.parameters, kept),
    )
