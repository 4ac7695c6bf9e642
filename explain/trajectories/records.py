"""What a run keeps about a model and its predictions. Points are degrees, metres and seconds."""

from dataclasses import dataclass, field
from enum import StrEnum

from core.trajectories.records import Departure, Errors

Line = list[list[float]]


@dataclass(frozen=True)
class Route:
    """At its widest it lies `aside_m` from the direct line, towards the `side`."""

    flights: int
    middle: Line
    tracks: list[Line]
    length_m: float
    seconds: float
    aside_m: float
    side: str
    landing: str


@dataclass(frozen=True)
class Learned:
    """One policy. `reward` has a grid's places, each with its reward."""

    method: str
    flights: int
    curve: list[float]
    kept: int
    seconds: float
    reward: Line
    grid: tuple[int, int]
    middle: Line


@dataclass(frozen=True)
class Study:
    """`hits` and `blends` are by stage. `past` and `waiting` are the flights to choose from."""

    stage: str = ""
    origin: str = ""
    destination: str = ""
    routes: list[Route] = field(default_factory=list)
    silhouette: float = 0.0
    facts: list[str] = field(default_factory=list)
    validated: int = 0
    hits: list[int] = field(default_factory=list)
    blends: dict[int, dict[str, float]] = field(default_factory=dict)
    methods: list[str] = field(default_factory=list)
    learned: list[Learned] = field(default_factory=list)
    past: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    dated: bool = True
    notes: list[str] = field(default_factory=list)
    generated: bool = False

    @property
    def flights(self) -> int:
        return sum(route.flights for route in self.routes)


class Phase(StrEnum):
    WAITING = "before departure"
    FLYING = "in the air"
    LANDED = "landed"


@dataclass(frozen=True)
class Reason:
    """What one thing that is known adds to the probability of each route."""

    about: str
    value: str
    adds: list[float]


@dataclass(frozen=True)
class Resembled:
    """A past flight, or without a name the filed route. `alike` is what most speaks for it."""

    flight: str
    route: int
    weight: float
    seconds: float
    alike: list[str]


@dataclass(frozen=True)
class Reasons:
    """The reasons add up from the `base` probabilities to the forecast's."""

    base: list[float]
    reasons: list[Reason]
    resembled: list[Resembled]
    futures: list[Line]
    departures: list[Departure]


@dataclass(frozen=True)
class Forecast:
    """Times count from 1970, or from the file's own zero. `hits` are the validation's by now.

    `arrival` is an estimate and an interval. A past flight has its `truth` and `errors`.
    """

    flight: str
    phase: Phase
    dated: bool
    start: float
    flown: Line
    points: Line = field(default_factory=list)
    method: str = ""
    shares: dict[str, float] = field(default_factory=dict)
    chances: list[float] = field(default_factory=list)
    hits: int = 0
    arrival: tuple[float, float, float] = (0, 0, 0)
    coverage: float = 0.0
    rollouts: int = 0
    arrived: int = 0
    faults: list[str] = field(default_factory=list)
    why: Reasons | None = None
    truth: Line = field(default_factory=list)
    true_route: int | None = None
    errors: Errors | None = None

    @property
    def likeliest(self) -> int:
        return self.chances.index(max(self.chances))


@dataclass(frozen=True)
class Forecasts:
    flights: list[Forecast]
    notes: list[str]
