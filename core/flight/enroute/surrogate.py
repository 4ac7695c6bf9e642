"""A network that stands in for the simulator on a leg, fitted to each flight before it leaves.

Its hidden layer is random, and its output is fitted by least squares to legs that the simulator
has flown at other masses and times. It takes the wind from two lookups made beforehand.
"""

from dataclasses import replace

import numpy as np
import torch

from core.arrays import Floats, Ints
from core.flight.enroute.theatre import Theatre
from core.flight.model import array

_HIDDEN, _EXAMPLES, _RIDGE = 192, 4000, 1e-3
_LATER_S, _MASS_SPREAD = 1800.0, 0.02


class Surrogate:
    def __init__(self, theatre: Theatre) -> None:
        airspace, legs, rng = theatre.airspace, theatre.legs, np.random.default_rng(theatre.seed)
        steps, self._legs, self._theatre = airspace.steps, legs, theatre
        self._still_s = array(steps.still_air_s.sum(1))
        slope = array(steps.energy_m / steps.length_m)
        parts = (
            slope.clip(min=0),
            slope.clip(max=0),
            slope.clip(-0.02, 0),
            array(steps.altitude_m),
            array(steps.mach),
        )
        self._fixed = np.column_stack(
            [each.mean(1) for each in parts] + [np.log(airspace.length_m)]
        )
        self._air = [self._air_at(legs.clock_s + later_s) for later_s in (0, _LATER_S)]
        # Legs of the climb and the descent are few, and the hardest to predict.
        weight = 1 + 8 * (np.abs(slope).mean(1) > 1e-3)
        taken = rng.choice(len(slope), _EXAMPLES, p=weight / weight.sum())
        mass_kg = legs.mass_kg[taken] * (1 + _MASS_SPREAD * rng.standard_normal(_EXAMPLES))
        clock_s = legs.clock_s[taken] + rng.uniform(-0.4, 1.4, _EXAMPLES) * _LATER_S
        inputs = self._inputs(taken, mass_kg, clock_s)
        self._middle, spread = inputs.mean(0), inputs.std(0) + 1e-6
        self._first = rng.standard_normal((len(spread), _HIDDEN)) / spread[:, None] / 4
        self._bias, self._spread = rng.standard_normal(_HIDDEN), spread
        flown = np.hstack(legs.totals(taken, mass_kg, clock_s, legs.mean))
        hidden = self._hidden(inputs)
        normal = hidden.T @ hidden + _RIDGE * np.eye(hidden.shape[1])
        self._last = np.linalg.solve(normal, hidden.T @ (flown / self._still_s[taken, None]))

    def __call__(self, legs: Ints, mass_kg: Floats, clock_s: Floats) -> tuple[Floats, Floats]:
        """Return fuel and seconds on the mean weather."""
        rates = self._hidden(self._inputs(legs, mass_kg, clock_s)) @ self._last
        fuel_kg, seconds = rates.T.clip(min=0.01) * self._still_s[legs]
        return fuel_kg, seconds

    def burn_kg(self, route: Ints) -> float:
        """Predict a whole flight's fuel, at the masses that it comes to, with the mean holding."""
        theatre = self._theatre
        start_kg, start_s = theatre.filed.fuel.takeoff_mass, self._legs.clock_s[0]
        fuel_kg, seconds = self(route, self._legs.mass_kg[route], self._legs.clock_s[route])
        for _ in range(2):
            fuel_kg, seconds = self(
                route, start_kg - fuel_kg.cumsum() + fuel_kg, start_s + seconds.cumsum() - seconds
            )
        holding_kgs = theatre.model.fuel.holding_kgs(start_kg - fuel_kg.sum())
        return float(fuel_kg.sum() + holding_kgs * float(theatre.model.ensemble.mean.holding_s))

    def _air_at(self, clock_s: Floats) -> Floats:
        """Return each leg's mean tailwind, crosswind and warmth."""
        steps = self._theatre.airspace.steps
        later = steps.clock_s + torch.tensor(clock_s[:, None], dtype=torch.float32)
        east_ms, north_ms, kelvin = self._legs.mean.air(replace(steps, clock_s=later))[
            ..., 0
        ].unbind(-1)
        across_ms = (east_ms * steps.north - north_ms * steps.east).abs()
        return array(
            torch.stack(
                [east_ms * steps.east + north_ms * steps.north, across_ms, kelvin], -1
            ).mean(1)
        )

    def _inputs(self, legs: Ints, mass_kg: Floats, clock_s: Floats) -> Floats:
        later = ((clock_s - self._legs.clock_s[legs]) / _LATER_S).clip(-1, 3)[:, None]
        air = self._air[0][legs] * (1 - later) + self._air[1][legs] * later
        return np.concatenate([self._fixed[legs], air, mass_kg[:, None]], axis=1)

    def _hidden(self, inputs: Floats) -> Floats:
        centred = inputs - self._middle
        hidden = np.tanh(centred @ self._first + self._bias)
        return np.concatenate([hidden, centred / self._spread, np.ones((len(inputs), 1))], axis=1)
