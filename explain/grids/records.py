"""Answers about levels, as plain data."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.budget import Status
from core.grids.level import Cell
from core.grids.records import Outcome

DEAD = -1.0  # stands for an infinite distance, which JSON cannot hold


@dataclass(frozen=True)
class Picture:
    """A value for each square of `block` cells a side: the highest in it, or none."""

    rows: list[list[float | None]]
    block: int = 1

    @staticmethod
    def of(values: Floats, most_side: int = 128) -> Picture:
        """NaN is no value."""
        block = math.ceil(max(values.shape) / most_side)
        values = np.where(np.isposinf(values), DEAD, values)
        for axis, size in enumerate(values.shape):
            values = np.fmax.reduceat(values, np.arange(0, size, block), axis)
        rows = np.where(np.isnan(values), None, values.round(5)).tolist()  # type: ignore[call-overload]
        return Picture(rows, block)

    def values(self) -> Floats:
        return np.array(self.rows, float)


@dataclass(frozen=True)
class Obstacle:
    """The boxes, agents or goal that make a level unsolvable even without the rest.

    `sealed`: no way leads to the goal, unless these `walls` go. `stranded`: a box cannot reach a
    goal. `few goals`: the boxes can reach only these `goals`. `blocking`: they are in each other's
    way. It is `smallest` if the others could be solved after any one of them is taken away.
    """

    kind: Literal["sealed", "stranded", "few goals", "blocking"]
    cells: list[Cell]
    walls: list[Cell] = field(default_factory=list)
    goals: list[Cell] = field(default_factory=list)
    agents: list[int] = field(default_factory=list)
    smallest: bool = True


@dataclass(frozen=True)
class Attempt:
    number: int
    title: str
    outcome: Outcome
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Batch:
    total: int
    attempts: list[Attempt]


@dataclass(frozen=True)
class Racer:
    """A heuristic for which the level is too large has a `refusal` and nothing else."""

    heuristic: str
    outcome: Outcome | None = None
    explored: Picture | None = None
    refusal: str = ""


@dataclass(frozen=True)
class Race:
    racers: list[Racer]


@dataclass(frozen=True)
class Figure:
    """The least cost to finish: proven, or that of a plan that was found, or unknown."""

    status: Status
    value: float | None = None


@dataclass(frozen=True)
class Alternative:
    """One move, and the best that can follow it. All figures include the move itself."""

    letter: str
    taken: bool
    barred: str = ""
    pushes_box: bool = False
    length: Figure | None = None
    pushes: Figure | None = None
    estimate: float | None = None
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Mask:
    """Blanking the most attended cells moves the estimate by `change`, in moves.

    `chance` is the p-value: the share of random sets of as many cells that move it as much.
    """

    step: int
    head: int
    weights: Picture
    change: float = 0.0
    chance: float = 1.0


@dataclass(frozen=True)
class Deletion:
    cells: int
    draws: int
    random_change: float  # the median
    nearest_change: float  # for the cells next to the player, which need no attention to find


@dataclass(frozen=True)
class Effect:
    """What a cell's wall, box or goal adds to the estimate, against plain floor."""

    cell: Cell
    what: str
    moves: float


@dataclass(frozen=True)
class Insight:
    """What a heuristic makes of one moment. For a team, it is about one agent.

    `base` is the estimate without the things that `shap` shares the rest among.
    """

    heuristic: str
    estimate: float
    values: Picture
    truth: Picture | None
    true_here: float | None
    masks: list[Mask] = field(default_factory=list)
    deletion: Deletion | None = None
    occlusion: list[Effect] = field(default_factory=list)
    shap: list[Effect] = field(default_factory=list)
    base: float | None = None


@dataclass(frozen=True)
class Reasons:
    level: int
    step: int
    agent: int
    alternatives: list[Alternative]
    insight: Insight | None
    refusal: str = ""


@dataclass(frozen=True)
class Score:
    """Medians are over all levels. `length` is the mean ratio to each level's shortest plan."""

    side: int
    heuristic: str
    levels: int
    solved: int
    expansions: float
    seconds: float
    length: float | None


@dataclass(frozen=True)
class Sizes:
    domain: str
    search: str
    seconds: float
    scores: list[Score]
    stage: str = ""
