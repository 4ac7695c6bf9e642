"""What can go wrong in a day: outages, a change of demand, and an error in the wind forecast."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from core.arrays import Floats
from core.errors import InputError, quoted
from core.reoptimise.power.system import Renewable, System

_HOURS = re.compile(r"\s*(\d{1,4})\s*(?:([-–])\s*(\d{1,4})?)?\s*")
_PERCENT = re.compile(r"\s*([-+]?\d{1,4}(?:[.,]\d{1,9})?)\s*%?\s*")


@dataclass(frozen=True)
class Outage:
    unit: str
    hours: range


@dataclass(frozen=True)
class Shift:
    percent: float
    hours: range

    def of(self, series: tuple[float, ...]) -> tuple[float, ...]:
        factor = 1 + self.percent / 100
        return tuple(mw * factor if k in self.hours else mw for k, mw in enumerate(series, 1))


@dataclass(frozen=True)
class Anomaly:
    """Reserve changes in step with demand."""

    outages: tuple[Outage, ...] = ()
    demand: Shift | None = None
    wind: Shift | None = None

    def __str__(self) -> str:
        """Write it as the settings take it."""
        shifts = {"demand": self.demand, "wind": self.wind}
        parts = [(f"outage of {each.unit}", each.hours) for each in self.outages]
        parts += [(f"{name} {s.percent:+g}", s.hours) for name, s in shifts.items() if s]
        return ", ".join(f"{what}@{hours[0]}-{hours[-1]}" for what, hours in parts)

    def applied(self, system: System) -> System:
        units = {unit.name: unit for unit in system.units}
        for outage in self.outages:
            hours = sorted({*units[outage.unit].outage_hours, *outage.hours})
            units[outage.unit] = replace(units[outage.unit], outage_hours=tuple(hours))
        system = replace(system, units=tuple(units.values()))
        if shift := self.demand:
            demand, reserve = shift.of(system.demand_mw), shift.of(system.reserve_mw)
            system = replace(system, demand_mw=demand, reserve_mw=reserve)
        if shift := self.wind:
            if not (farms := wind_farms(system)):
                raise InputError(
                    "No renewable generator has WIND in its name. Rename the wind farms, or "
                    "leave out the wind error."
                )
            sources = tuple(
                Renewable(each.name, shift.of(each.minimum_mw), shift.of(each.maximum_mw))
                if each in farms
                else each
                for each in system.renewables
            )
            system = replace(system, renewables=sources)
        return system


def wind_farms(system: System) -> list[Renewable]:
    return [each for each in system.renewables if "wind" in each.name.casefold()]


def parse_hours(text: str, system: System) -> range:
    if not text:
        return range(1, system.hours + 1)
    if found := _HOURS.fullmatch(text):
        first, last = int(found[1]), int(found[3] or (system.hours if found[2] else found[1]))
        if 1 <= first <= last <= system.hours:
            return range(first, last + 1)
    raise InputError(
        f"{quoted(text)} names no hours of this day. Write FIRST-LAST, from 1 to {system.hours}."
    )


def parse_anomaly(system: System, outages: str = "", demand: str = "", wind: str = "") -> Anomaly:
    """Read "A@5-12,B", "+8@17-21" and "-30". Without hours, a part holds all day."""
    names = [unit.name for unit in system.units]

    def outage(text: str) -> Outage:
        name, _, when = (
            text.rpartition("@") if "@" in text and text not in names else (text, "", "")
        )
        if (name := name.strip()) not in names:
            [close] = get_close_matches(name.upper(), names, 1, 0)
            raise InputError(f"There is no unit {quoted(name)}. The closest is {quoted(close)}.")
        return Outage(name, parse_hours(when, system))

    def shift(text: str) -> Shift | None:
        if not text.strip():
            return None
        amount, _, when = text.replace("−", "-").partition("@")
        if not (found := _PERCENT.fullmatch(amount)):
            raise InputError(f"{quoted(text)} is no percentage. Write it as +8 or -30@17-21.")
        if (percent := float(found[1].replace(",", "."))) < -100:
            raise InputError(f"{quoted(text)} takes away more than all. Write -100 or above.")
        return Shift(percent, parse_hours(when, system)) if percent else None

    # A comma ends an outage, unless it stands inside a unit's name.
    parts, rest = [], outages.strip()
    while rest:
        known = max((len(name) for name in names if rest.startswith(name)), default=0)
        tail, _, after = rest[known:].partition(",")
        parts.append(rest[:known] + tail)
        rest = after.strip()
    return Anomaly(tuple(outage(part) for part in parts if part), shift(demand), shift(wind))


def draw_anomaly(
    system: System, energy_mwh: Floats, rng: np.random.Generator, kind: str | None = None
) -> Anomaly:
    """Draw an anomaly of one kind. A unit trips with a chance in proportion to its energy."""
    first = int(rng.integers(1, system.hours // 2 + 2))
    length = int(rng.integers(system.hours // 4 + 1, system.hours + 1))
    hours = range(first, min(first + length, system.hours + 1))
    kinds = ["demand", *["outage"] * bool(energy_mwh.sum()), *["wind"] * bool(wind_farms(system))]
    match kind or rng.choice(kinds):
        case "outage":
            unit = system.units[rng.choice(len(energy_mwh), p=energy_mwh / energy_mwh.sum())]
            return Anomaly((Outage(unit.name, hours),))
        case "demand":
            return Anomaly(demand=Shift(int(rng.choice([-1, 1]) * rng.integers(3, 11)), hours))
    return Anomaly(wind=Shift(int(rng.choice([-1, -1, 1]) * rng.integers(15, 61)), hours))
