"""What a user can set for a planned flight once it is in the air."""

import re
from typing import Literal

from core.devices import Device
from core.earth import read_place
from core.errors import InputError, located, quoted
from core.flight.areas import ClosedArea, circle
from core.flight.diversion.emergency import Event
from core.flight.enroute.records import Learning, News, Policy
from explain.flight.amounts import NAUTICAL_KM
from runs.flight.landing import Files, LandingSettings
from runs.job import Settings, automatic, setting

_WIDEST_NM = 1000
_DAY_MIN = 1440
PolicyName = Literal[
    "hindsight", "nowcast", "replan", "branching", "width", "learned", "search", "fixed", "perfect"
]


class BranchSettings(Settings):
    learned_legs: bool = setting(
        True, "Learned legs", "Take a leg's fuel and time from the surrogate."
    )


class FlyingSettings(BranchSettings, LandingSettings):
    detour_min: float = setting(
        4,
        "Minutes of detour for one in storms",
        "The extra flying that avoiding a minute in storms is worth.",
        ge=0,
        le=1000,
    )
    event_at_min: float | None = setting(
        None, "Event after, minutes", "From the take-off.", ge=0, le=_DAY_MIN
    )
    delay_min: float | None = automatic(
        "Holding, minutes", "At the destination. By default, the scenario's own.", ge=0, le=600
    )
    delay_at_min: float | None = automatic(
        "Holding announced after, minutes",
        "By default, 300 km before the destination.",
        ge=0,
        le=_DAY_MIN,
    )
    close: str = setting(
        "", "Close a circle", "Airspace that closes, as LAT,LON,NM.", max_length=100
    )
    close_at_min: float = setting(
        0, "Closed after, minutes", "When the airspace closes, without warning.", ge=0, le=_DAY_MIN
    )
    learned_route: bool = setting(
        True, "Learned route", "In the policy search, start from a network's route."
    )
    learned_heuristic: bool = setting(
        True, "Learned heuristic", "In the policy search, in place of the great circle."
    )

    @property
    def learning(self) -> Learning:
        return Learning(self.learned_legs, self.learned_route, self.learned_heuristic)

    def news(self, files: Files) -> News:
        event = Event.named(self.event)
        if (event is Event.NONE) != (self.event_at_min is None):
            raise InputError("An event and its time go together. Give both event and event-at-min.")
        areas = files.areas() + self._circle()
        return News(
            areas,
            self.close_at_min,
            self.delay_min,
            self.delay_at_min,
            event,
            self.event_at_min or 0,
            self.leak_per_min_kg,
        )

    def _circle(self) -> tuple[ClosedArea, ...]:
        if not self.close.strip():
            return ()
        found = re.fullmatch(
            r"(.+)[,;\s]\s*(\d{1,4}(?:\.\d*)?)\s*(?:NM)?", self.close.strip().upper()
        )
        if (
            not found
            or not re.search(r"[,;\s]", found[1].strip(", "))
            or not 0 < float(found[2]) <= _WIDEST_NM
        ):
            raise InputError(
                f"{quoted(self.close)} is not a circle. Write its latitude, longitude and radius "
                f"of up to {_WIDEST_NM:,} NM, as 46.3,8.1,60."
            )
        with located("The closed circle"):
            place, radius_km = read_place(found[1].strip(", ")), float(found[2]) * NAUTICAL_KM
        if abs(place[0]) + radius_km / 111 >= 89:
            raise InputError("The closed circle reaches a pole. Give that area as GeoJSON.")
        return (circle("the circle", place, 1000 * radius_km),)


class ReplaySettings(FlyingSettings):
    policy: PolicyName = setting(
        "hindsight", "Policy", "How the route is revised. perfect knows the future, as a bound."
    )
    scenario: int = setting(1, "Scenario", "Which of the plan's fresh scenarios comes true.", ge=1)


class TrialSettings(FlyingSettings):
    scenarios: int = setting(
        20, "Scenarios", "How many fresh ones each policy flies.", ge=1, le=5000
    )
    policies: str = setting(
        "", "Policies", f"Some of {', '.join(Policy)}. By default, all.", max_length=200
    )

    def tried(self) -> list[Policy]:
        """The fixed plan always comes first."""
        names = re.findall(r"\w+", self.policies.lower()) or list(Policy)
        if unknown := [name for name in names if name not in list(Policy)]:
            raise InputError(
                f"There is no policy {quoted(unknown[0])}. Choose from {', '.join(Policy)}."
            )
        return [each for each in Policy if each in names or each is Policy.FIXED]


class CoverSettings(LandingSettings):
    event: str = setting("engine-out", "Event", f"One of {', '.join(Event)}.", max_length=100)


class TrainSettings(Settings):
    flights: int = setting(
        80, "Flights", "Generated ones to train on, each in six weathers.", ge=1, le=2000
    )
    steps: int = setting(2000, "Steps", "Of the optimiser.", ge=1)
    seed: int = setting(0, "Seed", "Where the random numbers start.", ge=0, le=2**31)
    device: Device = setting("auto", "Device", "auto takes a GPU if there is one.")
