"""Ways to choose what to unblock. Each ranks the decisions, and the lowest go free."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.reoptimise.features import Grouping
from core.reoptimise.naibx import Prediction
from core.reoptimise.problem import Problem, Relaxation

_FREE = 3e-5  # a regret below this share of the objective is as good as none


@dataclass(frozen=True)
class View:
    """What a move may look at. `past` has the decisions of past cases, the nearest first."""

    problem: Problem
    decided: Floats
    grouping: Grouping
    rng: np.random.Generator
    relaxation: Relaxation | None = None
    past: tuple[Floats, ...] = ()
    reference: Floats | None = None
    prediction: Prediction | None = None

    def dearness(self) -> Floats:
        """The log of what the relaxation charges for changing each decision."""
        if not self.relaxation:
            return np.zeros(len(self.decided))
        regret = self.relaxation.regret(self.decided) * (1 - 0.8 * self.problem.edges(self.decided))
        return np.log(regret + _FREE)

    def noise(self, sets: Ints) -> Floats:
        return -self.rng.gumbel(size=int(sets.max()) + 1)[sets]


def cheap(view: View) -> Floats:
    """What the relaxation would change, or would charge little for changing."""
    return view.dearness() + 0.7 * view.noise(view.grouping.of)


def near(view: View) -> Floats:
    """Cheap decisions around one of them: in a power system, a window of hours."""
    beyond = np.maximum(view.problem.around(int(cheap(view).argmin())) - 1, 0)
    return np.asarray(view.dearness() + 0.4 * view.noise(view.grouping.of) + 4 * beyond)


def family(view: View) -> Floats:
    """Whole families that are cheap to change: in a power system, a few units all day."""
    families, dearness = view.grouping.families, view.dearness()
    mean = -np.log(np.bincount(families, np.exp(-dearness)) / np.bincount(families))
    return 0.7 * mean[families] + view.noise(families) + 0.3 * dearness


def past(view: View) -> Floats:
    """Where the plan differs from a similar past case."""
    if not view.past:
        return cheap(view)
    other = view.past[min(int(view.rng.geometric(0.3)), len(view.past)) - 1]
    return np.asarray(cheap(view) + 3 * (other == view.decided))


def predicted(view: View) -> Floats:
    """Groups that NaiBX expects to leave the reference, and those that have left it."""
    if view.prediction is None or view.reference is None:
        return cheap(view)
    groups = view.grouping
    doubt = np.minimum(view.prediction.scores, 0)
    doubt[groups.labels(view.decided, view.reference)] = 0
    return -0.5 * doubt[groups.of] + view.noise(groups.of) + 0.3 * view.dearness()


def random(view: View) -> Floats:
    return view.noise(view.grouping.of)


MOVES: dict[str, Callable[[View], Floats]] = {
    move.__name__: move for move in (cheap, near, family, past, predicted, random)
}
