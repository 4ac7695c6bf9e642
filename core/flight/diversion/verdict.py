"""What is found about each airport, and about the choice. They need no weather or simulator."""

from dataclasses import dataclass
from enum import StrEnum

from core.airports import Airport
from core.earth import distance_m
from core.flight.diversion.emergency import Emergency, State

Place = tuple[float, float]


class Rule(StrEnum):
    """What a landing can break, gravest first."""

    RANGE = "range"  # kg of fuel, to get there at all
    HEIGHT = "height"  # m that the aircraft can hold, against the airport's elevation
    CLOSED = "closed"
    SURFACE = "surface"
    LENGTH = "length"  # m
    WIDTH = "width"  # m
    AIRSPACE = "airspace"
    STORM = "storm"  # the chance of one overhead, in per cent
    VISIBILITY = "visibility"  # m
    CEILING = "ceiling"  # ft
    CROSSWIND = "crosswind"  # kt
    TAILWIND = "tailwind"  # kt
    RESERVE = "reserve"  # kg of fuel, to land with final reserve at the chance asked for
    TIME = "time"  # minutes
    APPROVAL = "approval"
    SERVICE = "service"


WEATHER = Rule.VISIBILITY, Rule.CEILING, Rule.CROSSWIND, Rule.TAILWIND


@dataclass(frozen=True)
class Margin:
    """A rule holds if `found` is on the good side of `limit`. Without figures, it is broken."""

    rule: Rule
    found: float = 0.0
    limit: float = 1.0

    @property
    def spare(self) -> float:
        is_most = self.rule in (Rule.STORM, Rule.CROSSWIND, Rule.TAILWIND, Rule.TIME)
        return self.limit - self.found if is_most else self.found - self.limit

    @property
    def share(self) -> float:
        return self.spare / max(abs(self.limit), 1)


@dataclass(frozen=True)
class Way:
    """A flight to an airport, at the ends of equal steps. `fuel_kg` is used, leak included."""

    route: tuple[Place, ...]
    km: float
    level: tuple[float, ...]
    minutes: tuple[float, ...]
    fuel_kg: tuple[float, ...]
    aim_m: float  # the altitude that it heads for
    fast: bool

    @property
    def turns(self) -> bool:
        return 1000 * self.km > 1.001 * float(distance_m(self.route[0], self.route[-1])) + 1

    @property
    def points(self) -> tuple[Place, ...]:
        return self.route if self.turns else self.route[::2]


@dataclass(frozen=True)
class Verdict:
    """One airport. `chance` is of landing with final reserve, and `chance_floor` its 95% bound.

    `report` names the kinds of weather report that count at the time of landing.
    """

    airport: Airport
    runway: str
    way: Way
    landing_fuel_kg: float
    reserve_kg: float
    overweight_kg: float
    chance: float
    chance_floor: float
    margins: tuple[Margin, ...]
    report: str
    onward_km: float  # to the destination, if there is one
    served: bool = True  # by scheduled flights

    @property
    def minutes(self) -> float:
        return self.way.minutes[-1]

    @property
    def faults(self) -> list[Margin]:
        return [margin for margin in self.margins if margin.spare < 0]

    @property
    def safe(self) -> bool:
        return not self.faults

    def margin(self, rule: Rule) -> Margin:
        return next(margin for margin in self.margins if margin.rule is rule)


class Lever(StrEnum):
    PLACE = "place"  # km on a course
    FUEL = "fuel"  # kg
    MASS = "mass"  # kg of payload


@dataclass(frozen=True)
class Flip:
    """With this change, another airport wins, or none is safe. `share` is its relative size.

    A change to a rule's figure is at the airport `at`.
    """

    lever: Lever | Rule
    change: float
    share: float
    winner: str
    at: str = ""
    course: float = 0.0


@dataclass(frozen=True)
class Diversion:
    """Safe airports come first, the best on top, and then the others, the least bad on top.

    `reach` outlines where the aircraft can land with final reserve on the mean wind.
    """

    aircraft: str
    state: State
    emergency: Emergency
    leak_kg_min: float
    verdicts: tuple[Verdict, ...]
    flips: tuple[Flip, ...] = ()
    reach: tuple[Place, ...] = ()
    draws: int = 0
    notes: tuple[str, ...] = ()

    @property
    def ranked(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.safe]

    @property
    def rejected(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if not verdict.safe]


@dataclass(frozen=True)
class Stretch:
    """Part of a route with one best alternate. If it is not `safe`, that is the least bad."""

    airport: Airport
    safe: bool
    fault: Margin | None
    line: tuple[Place, ...]
    km: tuple[float, ...]
    flown_min: tuple[float, ...]
    diversion_min: tuple[float, ...]


@dataclass(frozen=True)
class Cover:
    emergency: Emergency
    stretches: tuple[Stretch, ...]
    spacing_km: float
    notes: tuple[str, ...] = ()
