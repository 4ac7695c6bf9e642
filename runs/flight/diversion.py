"""Choosing a diversion airport for an aircraft in any state."""

import re
from dataclasses import replace
from importlib import import_module
from typing import Any, Literal

import numpy as np

from core.airports import airport
from core.atmosphere import LEVEL_M
from core.devices import cpu_threads, device_for
from core.earth import read_place, written
from core.errors import InputError, located, quoted
from core.flight.aircraft import aircraft, type_code
from core.flight.diversion.emergency import Event, State, impossible
from core.flight.diversion.verdict import Diversion
from core.flight.timeline import moment
from core.flight.units import Unit
from explain.flight.diversion import exports, views, words
from runs.download import usual_downloads
from runs.flight.landing import Files, LandingSettings
from runs.job import Job, Sink, setting
from runs.store import Run

_STRONGEST_KT = 250


class DivertSettings(LandingSettings):
    at: str = setting("", "Position", "Latitude and longitude, as 46.3,8.1.", max_length=100)
    level: float | None = setting(None, "Flight level", "In hundreds of feet, as 350.", ge=0)
    aircraft: str = setting("A320", "Aircraft", "An ICAO type code.")
    mass_kg: float | None = setting(None, "Mass", "The whole mass now, with the fuel.", gt=0)
    fuel_kg: float | None = setting(None, "Fuel", "On board now.", ge=0)
    destination: str = setting(
        "", "Destination", "For the event destination-closed.", max_length=100
    )
    wind: str = setting(
        "",
        "Wind",
        "At your level, as 270/80 in degrees and knots. By default, calm.",
        max_length=40,
    )
    time: str = setting(
        "", "Time, UTC", "For the reports. By default, that of the latest.", max_length=60
    )
    fuel_bias_percent: float = setting(
        0, "Fuel bias, %", "How much more than the book your aircraft burns.", ge=-50, le=100
    )
    unit: Literal["kg", "lb"] = setting("kg", "Unit", "How masses are shown. JSON is always in kg.")

    def state(self) -> State:
        if (
            not self.at.strip()
            or self.level is None
            or self.mass_kg is None
            or self.fuel_kg is None
        ):
            raise InputError(
                "Part of the state is missing. Give the position (at), level, mass and fuel."
            )
        return State(*read_place(self.at), self.level * LEVEL_M, self.mass_kg, self.fuel_kg)

    def wind_at_level(self) -> tuple[float, float]:
        found = re.fullmatch(r"(\d{1,3})\s*/\s*(\d{1,3})\s*(KT)?|", self.wind.strip().upper())
        if not found or int(found[1] or 0) > 360 or int(found[2] or 0) > _STRONGEST_KT:
            raise InputError(
                f"{quoted(self.wind)} is not a wind. Write where it comes from and its knots, up "
                f"to {_STRONGEST_KT}, as 270/80."
            )
        return int(found[1] or 0), int(found[2] or 0)


def start_diversion(settings: DivertSettings, files: Files) -> Run:
    state, event = settings.state(), words.EVENTS[Event.named(settings.event)].lower()
    title = f"{type_code(settings.aircraft)} at {written(state.place)}, {event}"
    return DIVERT.create(title, state, settings, files.inputs)


def diversion_of(run: Run) -> tuple[Diversion, Unit]:
    if run.request.job != DIVERT.name or (found := DIVERT.result_of(run)) is None:
        raise InputError(f"Run {run.id} has no diversion. Choose one that has ended.")
    return found, Unit(run.request.settings["unit"])


def diversion_json(run: Run) -> dict[str, Any]:
    return {"run": run.id} | exports.diversion_data(diversion_of(run)[0])


def figures(run: Run) -> dict[str, str]:
    diversion, unit = diversion_of(run)
    best = diversion.verdicts[0]
    return {
        "Airport": best.airport.name + " (not safe)" * (not best.safe),
        "Minutes": f"{best.minutes:.1f}",
        "Landing fuel": unit.text(best.landing_fuel_kg),
        "Safe airports": str(len(diversion.ranked)),
    }


def _divert(run: Run, settings: DivertSettings, sink: Sink) -> Diversion:
    from core.flight.diversion.choose import choose
    from core.flight.diversion.escape import Winds
    from core.flight.diversion.judge import Judge, Surroundings

    device_for("cpu", large=False)
    state, files, kind = (
        settings.state(),
        Files(run.inputs()),
        aircraft(type_code(settings.aircraft)),
    )
    if fault := impossible(state, kind, Unit(settings.unit)):
        raise InputError(fault)
    with located("The destination"):
        destination = airport(settings.destination) if settings.destination.strip() else None
    zero = (
        int(moment(settings.time).astype("M8[m]").astype(np.int64))
        if settings.time.strip()
        else None
    )
    emergency, wind = (
        settings.emergency(files, destination, files.areas()),
        settings.wind_at_level(),
    )
    around = Surroundings(
        files.airfields(), Winds.steady(*wind, state.altitude_m), files.reports(zero)
    )
    found = choose(Judge(kind, emergency, around, 1 + settings.fuel_bias_percent / 100), state)
    notes = [
        f"The wind is {wind[0]:03}/{wind[1]} at your level, and falls to calm at sea level."
        if wind[1]
        else "The air is taken as still."
    ]
    if emergency.event is Event.DESTINATION_CLOSED and not destination:
        notes.append(
            "No destination is named, so none is left out. Name it, to rank by nearness to it."
        )
    return replace(found, notes=(*notes, *found.notes))


def _headline(run: Run, diversion: Diversion) -> str:
    return words.headline(diversion, Unit(run.request.settings["unit"]))


def _warm() -> None:
    import_module("core.flight.diversion.choose")
    import_module("scipy.special")


DIVERT = Job(
    "diversion.choose",
    DivertSettings,
    Diversion,
    _divert,
    _headline,
    _warm,
    cpu_threads,
)
DOWNLOADS = usual_downloads(
    "Airports",
    lambda run: exports.diversion_csv(*diversion_of(run)),
    diversion_json,
    lambda run: views.panels(*diversion_of(run)),
)
