"""A study as it stands: what it tries, the trials that are done, and what they show."""

from dataclasses import dataclass, field

from core.studies.design import Combination, Factor

USUAL = -1  # in place of a combination: each instance's own settings


@dataclass(frozen=True)
class Trial:
    """One run. Without a `value`, it gave no answer, for the reason in `fault`."""

    combination: int
    instance: int
    seed: int
    fresh: bool = False  # whether it is of the confirmation
    value: float | None = None
    seconds: float = 0.0
    fault: str = ""

    @property
    def key(self) -> tuple[int, int, int, bool]:
        return self.combination, self.instance, self.seed, self.fresh


@dataclass(frozen=True)
class Effects:
    """SHAP values by factor and combination. With `mean`, they add up to a model of the figure.

    `explained` is the share of the figure's variance that the model tells for combinations that
    are left out of it. It is None where all combinations were tried, and no model is needed.
    """

    mean: float
    values: list[list[float]]
    explained: float | None


@dataclass(frozen=True)
class Confirmation:
    """The recommended values beside the usual ones, on the same fresh seeds.

    `gain` is in percent of the instance's best value, and `margin` is half its 95% interval.
    """

    pairs: int
    gain: float
    margin: float | None
    seconds: tuple[float, float]  # the usual, then the recommended
    unanswered: tuple[int, int]


@dataclass(frozen=True)
class Study:
    """`quality` explains the gap to the best in percent, and `time` the logarithm of seconds."""

    job: str
    measure: str
    more_is_better: bool
    seeded: bool
    instances: list[str]
    factors: list[Factor]
    combinations: list[Combination]
    planned: int
    trials: list[Trial] = field(default_factory=list)
    where: str = ""
    recommended: int | None = None
    quality: Effects | None = None
    time: Effects | None = None
    confirmation: Confirmation | None = None
