"""An aircraft type's limits and performance, tabulated from OpenAP."""

import difflib
import importlib.metadata
import importlib.util
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from core.arrays import Floats
from core.atmosphere import FOOT_M, GRAVITY, KNOT_MS, pressure_pa, sound_ms
from core.errors import InputError, quoted
from core.kept import kept

MACHS = np.linspace(0.1, 0.95, 171)
LIFTS = np.linspace(0.0, 2.0, 201)
ALTITUDES_M = np.linspace(0, 54_000, 217) * FOOT_M
THRUST_SHARES = np.linspace(-0.2, 1.2, 1401)
CLIMB_MASSES = 1.0, 0.7  # shares of the largest take-off mass

SPARE_CLIMB_MS = 100 * FOOT_M / 60  # the service ceiling's definition
_STEEPEST_FPM = 3000
_FLIGHT_IDLE = 0.03  # of full thrust: the least that OpenAP's fuel flow knows
_KG_PER_LITRE = 0.8025
_TANKS_IN_KG = {"C550", "CRJ9", "E145", "E170", "GLF6"}  # OpenAP lists the others in litres


@dataclass(frozen=True, eq=False)
class Aircraft:
    """The tables hold for standard air.

    `drag` is the coefficient by MACHS and LIFTS. `idle_n` is thrust by ALTITUDES_M and MACHS, and
    `climb_n` has CLIMB_MASSES before those. `flow_kgs` is by THRUST_SHARES of `full_thrust_n`.
    """

    code: str
    name: str
    borrowed: bool  # its drag is that of a similar type
    empty_kg: float
    max_takeoff_kg: float
    max_landing_kg: float
    max_fuel_kg: float
    seats: int
    ceiling_m: float
    max_mach: float
    max_knots: float
    wing_m2: float
    span_m: float
    engines: int
    full_thrust_n: float
    taxi_kgs: float
    drag: Floats
    climb_n: Floats
    idle_n: Floats
    flow_kgs: Floats


@cache
def type_codes() -> list[str]:
    """List the types without loading OpenAP, which takes over a second."""
    package = importlib.util.find_spec("openap")
    assert package and package.origin
    files = Path(package.origin).with_name("data").glob("aircraft/*.yml")
    return sorted(file.stem.upper() for file in files)


def type_code(text: str) -> str:
    if (code := text.strip().upper()) in type_codes():
        return code
    near = difflib.get_close_matches(code[:20], type_codes(), 4, 0.5)
    hint = f"Did you mean {', '.join(near)}? " * bool(near)
    raise InputError(
        f"There is no aircraft type {quoted(text)}. {hint}`whyplan flight aircraft` lists them."
    )


@cache
def aircraft(code: str) -> Aircraft:
    """Tabulate a type, or read it from the user's cache."""
    version = importlib.metadata.version("openap").encode() + Path(__file__).read_bytes()
    return kept(
        Aircraft, f"aircraft/{type_code(code)}", version, lambda: _tabulate(type_code(code))
    )


def openap_model(code: str) -> tuple[Any, bool]:
    """Return OpenAP's model, and whether it borrows its drag. It takes knots and feet."""
    import openap

    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        # Without wave drag, the highest Mach would always win.
        model = openap.FuelFlow(code.lower(), wave_drag=True, use_synonym=True)
    return model, any("Drag polar" in str(warning.message) for warning in raised)


def _tabulate(code: str) -> Aircraft:
    model, borrowed = openap_model(code)
    facts = model.aircraft
    engines, wing_m2 = facts["engine"]["number"], facts["wing"]["area"]
    full_n = engines * model.engine["max_thrust"]

    def table(function: Any, *arguments: Floats) -> Floats:
        spread = np.broadcast_arrays(*arguments)
        return np.asarray(function(*(each.ravel() for each in spread))).reshape(spread[0].shape)

    level_m = np.array([[9000.0]])  # a coefficient is the same at any altitude
    force_n = 0.7 * pressure_pa(level_m) * MACHS[:, None] ** 2 * wing_m2
    knots = MACHS[:, None] * sound_ms(level_m) / KNOT_MS
    drag_n = table(model.drag.clean, LIFTS * force_n / GRAVITY, knots, level_m / FOOT_M)
    envelope = MACHS * sound_ms(ALTITUDES_M[:, None]) / KNOT_MS, ALTITUDES_M[:, None] / FOOT_M
    masses_kg = facts["mtow"] * np.array(CLIMB_MASSES)[:, None, None]
    level_n, feet_per_min = table(model.drag.clean, masses_kg, *envelope), np.zeros((2, 1, 1))
    for _ in range(4):  # OpenAP's thrust grows with the rate of climb that it gives
        climb_n = table(model.thrust.climb, *envelope, feet_per_min)
        slope = (climb_n - level_n).clip(min=0) / (masses_kg * GRAVITY)
        feet_per_min = (slope * envelope[0] * KNOT_MS * 60 / FOOT_M).clip(max=_STEEPEST_FPM)
    return Aircraft(
        code=code,
        name=facts["aircraft"],
        borrowed=borrowed,
        empty_kg=facts["oew"],
        max_takeoff_kg=facts["mtow"],
        max_landing_kg=facts["mlw"],
        max_fuel_kg=facts["mfc"] * (1 if code in _TANKS_IN_KG else _KG_PER_LITRE),
        seats=facts["pax"]["max"],
        ceiling_m=facts["ceiling"],
        max_mach=facts["mmo"],
        max_knots=min(facts["vmo"] or 340, 365),  # one is missing and two are not indicated speeds
        wing_m2=wing_m2,
        span_m=facts["wing"]["span"],
        engines=engines,
        full_thrust_n=full_n,
        taxi_kgs=engines * model.engine["ff_idl"],
        drag=drag_n / force_n,
        climb_n=climb_n,
        idle_n=table(model.thrust.descent_idle, *envelope).clip(max=_FLIGHT_IDLE * full_n),
        flow_kgs=table(model.at_thrust, THRUST_SHARES * full_n),
    )
