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
    """The cases must have the problem's signature. Without any, only the groups are known."""

    def __init__(self, problem: Problem, cases: Sequence[Case] = ()) -> None:
        past = np.array([case.solution for case in cases]).reshape(
            len(cases), len(problem.decisions)
        )
        groups = problem.groups(past)
        self.grouping = Grouping(groups, problem.families(groups))
        self.cases: list[Case] = []
        self.labelled = 0
        self._naibx = NaiBX(self.grouping.count, len(CUTS), CATEGORIES, OVERALL)
        for case in cases:
            self.add(case)

    def add(self, case: Case) -> None:
        self.cases.append(case)
        vars(self).pop("policy", None)
        if (seen := case.evidence) and self.grouping.count:
            labels = self.grouping.labels(case.solution, seen.reference)
            self._naibx.update(*categories(self.grouping.measures(seen)), labels)
            self.labelled += 1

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
