"""A Gaussian process over the combinations, which tells a figure for those that were not tried."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import minimize

from core.arrays import Floats
from core.studies.design import Combination, Factor

_LOG_RATES, _LOG_NOISE = (-7.0, 3.0), (-9.0, 2.0)
_EXACT = 1e-10


class Surrogate:
    """Each factor has a rate at which likeness falls with distance; the likeliest are chosen.

    With `complete`, the combinations are all that there are, and it gives their own figures.
    """

    def __init__(
        self,
        factors: Sequence[Factor],
        tried: Sequence[Combination],
        figures: Floats,
        complete: bool,
    ) -> None:
        columns = zip(factors, zip(*tried, strict=True), strict=True)
        self._apart = np.array([factor.distances(values) for factor, values in columns])
        self._mean, self._spread = figures.mean(), figures.std() or 1.0
        self._figures = (figures - self._mean) / self._spread
        logs = np.array([*[2.0] * len(factors), np.log(_EXACT)])
        if not complete and self._figures.any():
            bounds = [*[_LOG_RATES] * len(factors), _LOG_NOISE]
            logs = minimize(self._misfit, [*[-1.0] * len(factors), -3.0], bounds=bounds).x
        self._alike = np.exp(-np.exp(logs[:-1, None, None]) * self._apart)
        inverse = np.linalg.inv(self._covariance(logs))
        self._weights = inverse @ self._figures
        left_out = self._weights / inverse.diagonal()
        self.explained = None if complete else max(0.0, 1 - float(np.mean(left_out**2)))

    def _covariance(self, logs: Floats) -> Floats:
        alike = np.exp(-np.tensordot(np.exp(logs[:-1]), self._apart, 1))
        return np.asarray(alike + np.exp(logs[-1]) * np.eye(len(alike)))

    def _misfit(self, logs: Floats) -> float:
        """The negative log-likelihood, at the likeliest scale."""
        covariance = self._covariance(logs)
        size = self._figures @ np.linalg.solve(covariance, self._figures)
        return float(len(covariance) * np.log(size) + np.linalg.slogdet(covariance)[1])

    def mean_given(self, known: Collection[int]) -> Floats:
        """For each combination, keep these factors and average over the others' tried values."""
        kept = np.isin(np.arange(len(self._alike)), list(known))
        others = self._alike[~kept].prod(axis=0).mean(axis=0)
        told = self._alike[kept].prod(axis=0) @ (others * self._weights)
        return np.asarray(self._mean + self._spread * told)
