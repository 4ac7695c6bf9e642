"""What is measured and found about flights, as plain data that needs no compiled code."""

from dataclasses import dataclass
from enum import StrEnum

USUAL = 0.9  # of the others, whose band a flight must leave to depart from them
BLEND, MODEL_SUFFIX = "blend", ".safetensors"
BASELINES = "mean", "route-mean", "nearest", "same-plan"
CLONING, GAIL, APPRENTICE = "cloning", "gail", "apprentice"
SINGLE = "-single"  # after a method's name: one policy for all routes
IMITATIONS = tuple(name + kind for name in (CLONING, GAIL, APPRENTICE) for kind in ("", SINGLE))
STAGES = None, 0.0, 0.07, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95  # of a flight; None is before departure
COMPASS = "north north-east east south-east south south-west west north-west".split()  # noqa: SIM905


def compass(course: float) -> str:
    return COMPASS[round(course / 45) % 8]


@dataclass(frozen=True)
class Errors:
    """In metres and seconds, predicted minus flown.

    The first four are root mean squares along the DTW path. The track errors are means over equal
    times: positive where the prediction is ahead, to the right, above and late.
    """

    east: float
    north: float
    vertical: float
    rmse_3d: float
    along: float
    along_absolute: float
    cross: float
    cross_absolute: float
    height: float
    height_absolute: float
    arrival: float
    arrival_absolute: float


@dataclass(frozen=True)
class Score:
    """One predictor's mean errors from one share of the flight. `each` has every flight's RMSE."""

    method: str
    cut: float
    mean: Errors
    each: list[float]
    rollouts: int
    arrived: int


@dataclass(frozen=True)
class Trial:
    """By cut: the arrivals inside their interval, and the flights on their likeliest route."""

    flights: list[str]
    coverage: float
    scores: list[Score]
    inside: list[int]
    on_route: list[int]


class Kind(StrEnum):
    ASIDE = "aside"
    ALTITUDE = "altitude"
    TIME = "time"


@dataclass(frozen=True)
class Departure:
    """Between two times since take-off. At its worst, the flight is `amount` from the others'
    median, and USUAL of them are within `usual` of that. Positive is right, above and slower.
    """

    kind: Kind
    from_s: float
    to_s: float
    amount: float
    usual: float
    line: list[list[float]]
    others: int
