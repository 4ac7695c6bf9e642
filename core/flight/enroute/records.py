"""What happens in a flight, and what is recorded of it. They need no weather or simulator."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.airports import Airport
from core.flight.areas import ClosedArea
from core.flight.diversion.emergency import Event
from core.flight.diversion.verdict import Diversion, Place

Line = tuple[Place, ...]


class Policy(StrEnum):
    FIXED = "fixed"
    REPLAN = "replan"
    BRANCHING = "branching"
    NOWCAST = "nowcast"
    HINDSIGHT = "hindsight"
    WIDTH = "width"
    LEARNED = "learned"
    SEARCH = "search"
    PERFECT = "perfect"


@dataclass(frozen=True)
class Learning:
    """What the search takes from networks: its legs, a first route, and its heuristic."""

    legs: bool = True
    route: bool = True
    heuristic: bool = True


@dataclass(frozen=True)
class News:
    """What befalls one flight beside its weather. Times are minutes from its take-off.

    Without a time, a delay is announced on nearing the destination. Without a `delay_min`, it is
    the scenario's own.
    """

    areas: tuple[ClosedArea, ...] = ()
    areas_at_min: float = 0.0
    delay_min: float | None = None
    delay_at_min: float | None = None
    event: Event = Event.NONE
    event_at_min: float = 0.0
    leak_kg_min: float | None = None


class Bar(StrEnum):
    """Why the shield rejects a leg."""

    UNSAFE = "unsafe"  # it leaves no landing with final reserve
    SHORT = "short"  # it leaves too little for the destination


@dataclass(frozen=True)
class Option:
    """A next leg, and the best route on from it as far as is known. `turn` is to the right.

    `risk` is the share of sampled futures in which that route passes the flight's storm minutes.
    `spare_kg` is the fuel after the leg, over what the shield asks for.
    """

    to: str
    turn: float
    fuel_kg: float
    minutes: float
    storm_min: float
    risk: float
    cost_kg: float
    closed: bool
    spare_kg: float
    bar: Bar | None
    chosen: bool
    route: Line


class Cause(StrEnum):
    SHIELD = "shield"
    AIRSPACE = "airspace"
    STORM = "storm"  # on the old route
    CLEARING = "clearing"  # on the new one
    FUEL = "fuel"  # the new one is cheaper in the winds that were met
    POLICY = "policy"  # its own taste: nothing observed speaks for the change


@dataclass(frozen=True)
class Change:
    """The new route against the old, on what is known now. `chances` of storms are at `place`:
    at the decision before, if there was one, and now."""

    cause: Cause
    aside_km: float
    fuel_kg: float
    storm_min: float
    place: Place | None = None
    passing_min: float = 0.0
    chances: tuple[float | None, float] = None, 0.0


@dataclass(frozen=True)
class Decision:
    """Minutes are from the planned take-off. `alike` is the effective number of scenarios left.

    `shap` is by group of features, for the learned policy's score of the chosen leg over `rival`.
    """

    minutes: float
    at: str
    fuel_kg: float
    frame: int
    alike: float
    slower: float  # the time that the legs so far took, over what the mean wind gives, less 1
    delay_min: float | None
    options: tuple[Option, ...]
    route: Line
    change: Change | None
    seconds: float
    shap: tuple[tuple[str, float], ...] = ()
    rival: str = ""

    @property
    def chosen(self) -> Option:
        return next(option for option in self.options if option.chosen)


class Ending(StrEnum):
    LANDED = "landed"
    EVENT = "event"
    DELAY = "delay"  # longer than the fuel allows
    FUEL = "fuel"
    WEATHER = "weather"  # at the destination
    AIRSPACE = "airspace"  # no open route leads to the destination


@dataclass(frozen=True)
class Track:
    """At the ends of the steps. `fuel_kg` is on board, and `storm_min` is the sum so far."""

    minutes: tuple[float, ...]
    place: Line
    level: tuple[float, ...]
    fuel_kg: tuple[float, ...]
    storm_min: tuple[float, ...]

    def ends(self) -> "Track":
        return Track(*((part[0], part[-1]) for part in vars(self).values()))


@dataclass(frozen=True)
class Flown:
    """One policy in one scenario. `held_min` is the holding at the destination."""

    policy: Policy
    track: Track
    ending: Ending
    airport: Airport
    reserve_kg: float
    held_min: float
    closed_legs: int
    shielded: int  # decisions at which the shield rejected the policy's choice
    seconds: tuple[float, ...]  # that each decision took
    decisions: tuple[Decision, ...] = ()
    diversion: Diversion | None = None

    @property
    def burnt_kg(self) -> float:
        return self.track.fuel_kg[0] - self.track.fuel_kg[-1]

    @property
    def minutes(self) -> float:
        return self.track.minutes[-1] - self.track.minutes[0]

    @property
    def storm_min(self) -> float:
        return self.track.storm_min[-1]

    @property
    def short_of_reserve(self) -> bool:
        return self.track.fuel_kg[-1] < self.reserve_kg


@dataclass(frozen=True)
class Fork:
    """If storms cover more than a share of the sky near a place, in the last picture."""

    place: Place
    radius_km: float
    cover: float
    then: "Branch"
    otherwise: "Branch"


@dataclass(frozen=True)
class Branch:
    """Legs to fly, and then a fork or the landing. `share` is of the scenarios that come here."""

    label: str
    route: Line
    at: str
    minutes: float
    share: float
    fuel_kg: float
    storm_min: float
    fork: Fork | None = None


@dataclass(frozen=True)
class Contingent:
    """A policy that branches, on its known scenarios, beside the best that cannot branch.

    Each pair is the cost and the chance of too much storm. `mixture` is the linear program's.
    """

    root: Branch
    scenarios: int
    figures: tuple[float, float]
    unbranched: tuple[float, float]
    mixture: tuple[float, float]
    meets: bool
    burn_kg: float
    most_kg: float
    columns: int


@dataclass(frozen=True)
class Picture:
    """The storms that reach the aircraft's level, as polygons of rings."""

    minutes: float
    polygons: tuple[tuple[Line, ...], ...]


@dataclass(frozen=True)
class Replay:
    """A flight with its log, beside others in the same weather and news.

    `scenario` counts from 1, among so many fresh `scenarios`. Storms either move all the time, or
    `jump` from frame to frame.
    """

    flown: Flown
    others: tuple[Flown, ...]
    news: News
    scenario: int
    scenarios: int
    pictures: tuple[Picture, ...]
    jump: bool
    storm_kg: float
    futures: int
    known: int


@dataclass(frozen=True)
class Record:
    """One policy's flights in a trial, by scenario."""

    policy: Policy
    burnt_kg: tuple[float, ...]
    minutes: tuple[float, ...]
    storm_min: tuple[float, ...]
    diverted: int
    short_of_reserve: int
    slowest_s: float

    @classmethod
    def of(cls, flights: Sequence[Flown]) -> "Record":
        return cls(
            flights[0].policy,
            tuple(each.burnt_kg for each in flights),
            tuple(each.minutes for each in flights),
            tuple(each.storm_min for each in flights),
            sum(each.diversion is not None for each in flights),
            sum(each.short_of_reserve for each in flights),
            max(max(each.seconds, default=0) for each in flights),
        )


@dataclass(frozen=True)
class Trial:
    records: tuple[Record, ...]
    wanted: int
    storm_kg: float
