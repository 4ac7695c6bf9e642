"""Fuel as a dispatcher lists it, and the masses that follow from it."""

from typing import Any

import numpy as np
import torch

from core.arrays import Floats
from core.atmosphere import LEVEL_M
from core.earth import Point, ahead, distance_m
from core.errors import InputError
from core.flight.aircraft import Aircraft
from core.flight.ensemble import calm
from core.flight.flight import UNNAMED_ALTERNATE_M, Flight
from core.flight.performance import Performance
from core.flight.plan import Leg, Plan
from core.flight.result import FuelSheet
from core.flight.simulator import Simulator
from core.flight.track import Batch

CONTINGENCY, LEAST_CONTINGENCY_S, FINAL_RESERVE_S = 0.05, 5 * 60, 30 * 60
HOLDING_M = 15 * LEVEL_M
_TAKEOFF_ROLL_S = 40
_PASSENGER_KG, _SEATS_TAKEN = 100, 0.8
_GROWTH = 0.85  # trip fuel goes about with this power of the mass, which speeds up the iteration


class Fuel:
    """Reserves are tabulated by landing mass, in still air."""

    def __init__(self, flight: Flight, performance: Performance) -> None:
        self._loading, self._aircraft = flight.loading, performance.aircraft
        aircraft, device = performance.aircraft, performance.device
        self._masses_kg = np.linspace(aircraft.empty_kg, aircraft.max_takeoff_kg, 4)
        self._holding_kgs = holding_kgs(
            performance, self._masses_kg, flight.destination.elevation_m
        )
        self._alternate_kg = _alternate_kg(flight, performance, self._masses_kg)
        roll_kg = float(
            performance.flow_kgs(torch.tensor([float(aircraft.full_thrust_n)], device=device))
        )
        taxi_kg = aircraft.taxi_kgs * self._loading.bias * 60 * self._loading.taxi_min
        self._taxi_kg = taxi_kg + roll_kg * _TAKEOFF_ROLL_S * (taxi_kg > 0)
        reserves_kg = self._alternate_kg[-1] + FINAL_RESERVE_S * self._holding_kgs[-1]
        room_kg = aircraft.max_landing_kg - aircraft.empty_kg - reserves_kg - self._loading.extra_kg
        seats = _SEATS_TAKEN * np.clip(room_kg / _PASSENGER_KG, 0, aircraft.seats)
        given_kg = self._loading.payload_kg
        self._payload_kg = round(seats) * _PASSENGER_KG if given_kg is None else given_kg
        self.first_guess_kg = min(
            aircraft.max_takeoff_kg,
            self._loading.takeoff_kg
            or (aircraft.empty_kg + self._payload_kg) * 1.05 * np.exp(flight.distance_m / 2e7),
        )

    def holding_kgs(self, mass_kg: Any) -> Floats:
        return np.asarray(np.interp(mass_kg, self._masses_kg, self._holding_kgs))

    def sheet(self, trip_kg: Any, takeoff_kg: Any) -> FuelSheet:
        """List the fuel of a trip that was flown from this mass. It works on arrays too."""
        landing_kg, empty_kg = takeoff_kg - trip_kg, self._aircraft.empty_kg
        alternate = np.interp(landing_kg, self._masses_kg, self._alternate_kg)
        fuel: tuple[Any, Any, Any, Any, Any] = (
            trip_kg,
            np.maximum(CONTINGENCY * trip_kg, LEAST_CONTINGENCY_S * self.holding_kgs(landing_kg)),
            alternate,
            FINAL_RESERVE_S * self.holding_kgs(landing_kg - alternate),
            self._loading.extra_kg,
        )
        fixed_kg = self._loading.takeoff_kg
        payload_kg = fixed_kg - empty_kg - sum(fuel) if fixed_kg else self._payload_kg
        return FuelSheet(self._taxi_kg, *fuel, empty_kg, payload_kg)

    def takeoff_kg(self, trip_kg: Floats, flown_kg: Floats) -> Floats:
        """Return a better take-off mass for trips that were flown from another, up to the limit."""
        mass_kg = flown_kg
        for _ in range(8):
            needed_kg = self.sheet(trip_kg * (mass_kg / flown_kg) ** _GROWTH, mass_kg).takeoff_mass
            mass_kg = np.minimum(needed_kg, self._aircraft.max_takeoff_kg)
        return mass_kg


def holding_kgs(performance: Performance, mass_kg: Floats, ground_m: Floats | float) -> Floats:
    """Return the flow of each mass at 1,500 ft over its ground, at the speed that burns least."""
    mach = torch.linspace(0.2, 0.5, 31, device=performance.device)
    masses, altitude_m = (
        torch.tensor(np.reshape(each, (-1, 1))).to(mach) for each in (mass_kg, ground_m + HOLDING_M)
    )
    drag_n = performance.drag_n(performance.force_n(altitude_m, mach), mach, masses)
    return performance.flow_kgs(drag_n).amin(1).cpu().numpy()


def _alternate_kg(flight: Flight, performance: Performance, masses_kg: Floats) -> Floats:
    """Fly there direct, at the best level."""
    start, named = flight.destination, flight.loading.alternate
    end = named or Point("", *ahead(start.place, 90, UNNAMED_ALTERNATE_M)[0].tolist())
    heights_m = start.elevation_m, (named or start).elevation_m
    levels = np.arange(max(heights_m) / LEVEL_M + 30, performance.aircraft.ceiling_m / LEVEL_M, 40)
    machs = np.interp(levels, [0, 350], [0.42, performance.aircraft.max_mach - 0.06])
    plans = [
        Plan((start, end), (Leg(int(level), m),)) for level, m in zip(levels, machs, strict=True)
    ]
    simulator = Simulator(performance, heights_m, float(distance_m(start.place, end.place)))
    air = calm(performance.device)
    batch = Batch.of(plans * len(masses_kg), masses_kg.repeat(len(plans)), performance.device)
    path = simulator.lay_out(batch, air)
    fuel_kg = simulator.fly(path.loaded, air).fuel_kg.view(len(masses_kg), -1)
    best = (fuel_kg * (1 + path.shortfall.amax(1).view_as(fuel_kg))).argmin(1, keepdim=True)
    return fuel_kg.gather(1, best)[:, 0].cpu().numpy()


def check_load(flight: Flight, aircraft: Aircraft) -> None:
    """Refuse what is wrong whatever the route."""
    text, loading = flight.unit.text, flight.loading
    if (loading.takeoff_kg or 0) > aircraft.max_takeoff_kg:
        raise InputError(
            f"The flight is overweight: the {aircraft.code} may take off at "
            f"{text(aircraft.max_takeoff_kg)}, not {text(loading.takeoff_kg or 0)}. Lower the mass."
        )
    if (loading.takeoff_kg or np.inf) <= aircraft.empty_kg:
        raise InputError(
            f"A take-off mass of {text(loading.takeoff_kg or 0)} is under the "
            f"{text(aircraft.empty_kg)} that the empty {aircraft.code} weighs. Raise it."
        )


def check_sheet(flight: Flight, aircraft: Aircraft, sheet: FuelSheet, slack: float = 0.0) -> None:
    """Refuse a flight that passes a limit by more than this share of its trip fuel."""
    text, code, slack_kg = flight.unit.text, aircraft.code, slack * sheet.trip + 1
    heavy_kg = sheet.takeoff_mass - aircraft.max_takeoff_kg
    late_kg = sheet.landing_mass - aircraft.max_landing_kg
    if heavy_kg > 0:  # it was flown from the limit, and would land that much lighter
        late_kg -= heavy_kg
    excess_kg = max(heavy_kg, 0) + max(late_kg, 0)
    if sheet.block > aircraft.max_fuel_kg + slack_kg or heavy_kg > max(0, sheet.payload) + slack_kg:
        holds = min(aircraft.max_fuel_kg, aircraft.max_takeoff_kg - aircraft.empty_kg)
        raise InputError(
            f"{flight.destination.name} is out of range: at {flight.distance_m / 1000:,.0f} km, "
            f"the flight needs {text(sheet.block)} of fuel with reserves, and the {code} can take "
            f"{text(holds)}. Choose a larger aircraft, a lighter load or a stop on the way, or a "
            "fuel bias if yours burns less."
        )
    if sheet.payload < -slack_kg:
        raise InputError(
            f"A take-off mass of {text(sheet.takeoff_mass)} is too little: the empty {code} with "
            f"the fuel that it needs weighs {text(sheet.takeoff_mass - sheet.payload)}. Raise it."
        )
    if excess_kg > slack_kg:
        when, mass_kg, limit_kg = "take off", sheet.takeoff_mass, aircraft.max_takeoff_kg
        load = "payload and extra fuel" if sheet.extra else "payload"
        if heavy_kg <= 0:
            when, mass_kg, limit_kg = "land", sheet.landing_mass, aircraft.max_landing_kg
        raise InputError(
            f"The flight is overweight: the {code} would {when} at {text(mass_kg)} or more, and "
            f"its limit is {text(limit_kg)}. Leave behind about {text(excess_kg)} of the "
            f"{text(sheet.payload + sheet.extra)} of {load}."
        )
