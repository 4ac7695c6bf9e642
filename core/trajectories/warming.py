"""Compiles the kernels, or loads them, before any clock starts."""

from collections import Counter
from functools import cache

import numpy as np

from core.trajectories import joining, warping
from core.trajectories.files.cleaning import legs


@cache
def warm_up() -> None:
    paths = np.arange(40.0).reshape(2, 5, 4) * (1e-3, 1e-3, 1, 1)
    legs(paths[0].copy(), np.zeros(5, bool), np.zeros(5, bool), Counter())
    warping.pairs(*paths)
    warping.distances_m(paths)
    warping.beside(paths[0], paths)
    match = joining.matches(paths, np.zeros((1, 5)))[0]
    joining.apart_m(paths[0], joining.remainders(paths, np.arange(2), match, 5))
