"""What a diversion starts from: the aircraft's state, the event, and the operator's rules."""

import difflib
import re
from dataclasses import dataclass
from enum import StrEnum

from core.airports import Airport
from core.atmosphere import LEVEL_M
from core.errors import InputError, quoted
from core.flight.aircraft import Aircraft
from core.flight.areas import ClosedArea
from core.flight.units import Unit

_LIGHTEST = 0.85  # of OpenAP's empty mass, which is that of one variant
_USUAL_LEAK = 0.002  # of the tanks, each minute
_OTHER_NAMES = {"engine-failure": "engine-out", "decompression": "depressurisation"}


class Event(StrEnum):
    NONE = "none"
    MEDICAL = "medical"
    ENGINE_OUT = "engine-out"
    DEPRESSURISATION = "depressurisation"
    FUEL_LEAK = "fuel-leak"
    DESTINATION_CLOSED = "destination-closed"

    @classmethod
    def named(cls, text: str) -> "Event":
        name = re.sub(r"[\W_]+", "-", text.strip().lower()).replace("ization", "isation")
        if (name := _OTHER_NAMES.get(name, name) or "none") in list(cls):
            return cls(name)
        near = difflib.get_close_matches(name[:40], list(cls), 1)
        hint = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(cls)}."
        raise InputError(f"There is no event {quoted(text)}. {hint}")

    @property
    def is_urgent(self) -> bool:
        return self not in (Event.NONE, Event.DESTINATION_CLOSED)

    @property
    def needs_service(self) -> bool:
        """A sound aircraft goes where passengers can get off, and help can come."""
        return self in (Event.MEDICAL, Event.DESTINATION_CLOSED)


@dataclass(frozen=True)
class State:
    """`mass_kg` includes the fuel. `clock_s` counts from the weather's time of departure."""

    latitude: float
    longitude: float
    altitude_m: float
    mass_kg: float
    fuel_kg: float
    clock_s: float = 0.0

    @property
    def place(self) -> tuple[float, float]:
        return self.latitude, self.longitude


@dataclass(frozen=True)
class Rules:
    """What makes a landing safe. Without `approved` airports, all are."""

    approved: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()
    longest_min: float | None = None
    least_chance: float = 0.99
    crosswind_kt: float = 33.0
    tailwind_kt: float = 10.0
    visibility_m: float = 550.0
    ceiling_ft: float = 200.0


@dataclass(frozen=True)
class Emergency:
    """`leak_kg_min` counts only in a fuel leak."""

    event: Event = Event.NONE
    rules: Rules = Rules()
    destination: Airport | None = None
    leak_kg_min: float | None = None
    areas: tuple[ClosedArea, ...] = ()

    def leak_kgs(self, aircraft: Aircraft) -> float:
        if self.event is not Event.FUEL_LEAK:
            return 0.0
        return (self.leak_kg_min or round(_USUAL_LEAK * aircraft.max_fuel_kg)) / 60

    @property
    def closed(self) -> tuple[str, ...]:
        shut = self.destination if self.event is Event.DESTINATION_CLOSED else None
        return self.rules.closed + ((shut.name,) if shut else ())


def impossible(state: State, aircraft: Aircraft, unit: Unit = Unit.KG) -> str:
    """Say why no such aircraft can be in this state, or nothing."""
    text, code, dry_kg = unit.text, aircraft.code, state.mass_kg - state.fuel_kg
    if state.altitude_m > aircraft.ceiling_m + 1:
        return (
            f"FL{state.altitude_m / LEVEL_M:.0f} is above the {code}'s ceiling of "
            f"FL{aircraft.ceiling_m // LEVEL_M:.0f}. Give a lower level, in hundreds of feet."
        )
    if state.fuel_kg > aircraft.max_fuel_kg + 1:
        return (
            f"{text(state.fuel_kg)} is more fuel than the {code}'s tanks hold, which is "
            f"{text(aircraft.max_fuel_kg)}. Check the figure and its unit."
        )
    if state.fuel_kg <= 0:
        return "There is no fuel on board. Give the fuel that is left."
    if state.mass_kg > aircraft.max_takeoff_kg + 1:
        return (
            f"A mass of {text(state.mass_kg)} is more than the {code} may take off with, which is "
            f"{text(aircraft.max_takeoff_kg)}. Check the figure and its unit."
        )
    if dry_kg < _LIGHTEST * aircraft.empty_kg:
        return (
            f"A mass of {text(state.mass_kg)} with {text(state.fuel_kg)} of fuel leaves less than "
            f"the {text(aircraft.empty_kg)} that the empty {code} weighs. Give the whole mass, "
            "with the fuel."
        )
    return ""
