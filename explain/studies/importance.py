"""SHAP values of a study's settings, for its quality and for its time."""

import math
from functools import cache

import numpy as np

from core.arrays import Floats
from core.studies.records import Effects, Study
from core.studies.scores import Score
from core.studies.surrogate import Surrogate
from explain.shapley import joining_orders, shapley_values


def effects(study: Study, scores: dict[int, Score]) -> tuple[Effects, Effects]:
    rows = [scores[k] for k in range(len(study.combinations))]
    gaps, seconds = np.array([(each.gap, each.seconds) for each in rows]).T
    return _effects(study, gaps), _effects(study, np.log(seconds))


def _effects(study: Study, figures: Floats) -> Effects:
    sizes = [len(factor.listed(len(figures)) or ()) for factor in study.factors]
    model = Surrogate(study.factors, study.combinations, figures, math.prod(sizes) == len(figures))
    orders = joining_orders(len(study.factors), 0, np.random.default_rng(0))
    values, _ = shapley_values(orders, mean_given := cache(model.mean_given))
    return Effects(float(mean_given(frozenset())[0]), values.tolist(), model.explained)
