"""Legs flown in the simulator: one in the true weather, or all in the known scenarios."""

from dataclasses import replace

import numpy as np
import torch

from core.arrays import Floats, Ints
from core.flight.enroute.airspace import Airspace
from core.flight.ensemble import Scenarios
from core.flight.model import Model, array
from core.flight.result import Assessed
from core.flight.simulator import Flown, inside, rows_of

_CHUNK = 250_000  # values in one tensor


class Legs:
    """`fuel_kg` and `seconds` are by leg and known scenario, at the plan's mass and time there."""

    def __init__(self, model: Model, filed: Assessed, airspace: Airspace, known: Scenarios) -> None:
        self._simulator, self._steps = model.simulator, airspace.steps
        self.mean = model.ensemble.mean.undelayed()
        km = airspace.km[airspace.start]
        self.mass_kg = filed.fuel.takeoff_mass - airspace.planned("fuel_kg", km)
        self.clock_s = 60 * airspace.planned("minutes", km) + float(known.departure_s.mean())
        self.fuel_kg, self.seconds = self.table(known if known.table else known[:1])

    def table(self, scenarios: Scenarios) -> tuple[Floats, Floats]:
        """Fly every leg, storms aside."""
        dry, legs = replace(scenarios.undelayed(), storms=None), np.arange(len(self.mass_kg))
        count = 1 + self._steps.mach.numel() * len(scenarios) // _CHUNK
        parts = [
            self.totals(some, self.mass_kg[some], self.clock_s[some], dry)
            for some in np.array_split(legs, count)
        ]
        return np.vstack([fuel for fuel, _ in parts]), np.vstack([time for _, time in parts])

    def totals(
        self, legs: Ints, mass_kg: Floats, clock_s: Floats, scenarios: Scenarios
    ) -> tuple[Floats, Floats]:
        """Return fuel and seconds, by leg and scenario."""
        flown = self._flown(legs, mass_kg, clock_s, scenarios, scenarios)
        return array(flown.fuel_kg.sum(1)), array(flown.seconds.sum(1))

    def truly(self, leg: int, mass_kg: float, clock_s: float, truth: Scenarios) -> Floats:
        """Return seconds, fuel and seconds in storms, by step. `truth` is undelayed."""
        stormy = replace(truth, departure_s=truth.departure_s + clock_s)
        flown = self._flown(
            np.array([leg]), np.array([mass_kg]), np.array([clock_s]), truth, stormy
        )
        return array(torch.cat([flown.seconds, flown.fuel_kg, flown.storm_s])[..., 0])

    def storm_min(self, begins_s: Floats, seconds: Floats, scenarios: Scenarios) -> Floats:
        """Return the minutes in storms by leg and scenario. A leg that never begins has none."""
        found, steps = np.zeros((len(seconds), len(scenarios)), np.float32), self._steps
        legs = torch.tensor(np.flatnonzero(np.isfinite(begins_s)))
        begins, lasts = torch.tensor(np.array([begins_s, seconds]), dtype=torch.float32)[..., None]
        count = steps.mach.shape[1]
        for some in legs.split(_CHUNK // count // len(scenarios) + 1):
            clock_s = begins[some] + lasts[some] * (torch.arange(count) + 0.5) / count
            place = steps.latitude[some], steps.longitude[some]
            tops_m = scenarios.tops_m(*place, clock_s[..., None] + scenarios.departure_s)
            found[some.numpy()] = inside(tops_m, steps.altitude_m[some]).mean(1) * lasts[some] / 60
        return found

    @torch.inference_mode()
    def _flown(
        self, legs: Ints, mass_kg: Floats, clock_s: Floats, winds: Scenarios, storms: Scenarios
    ) -> Flown:
        steps = rows_of(self._steps, torch.tensor(legs))
        start_kg, start_s = torch.tensor(np.array([mass_kg, clock_s]), dtype=torch.float32)
        air = winds.air(replace(steps, clock_s=steps.clock_s + start_s[:, None]))
        loaded = self._simulator.load(steps, steps.still_air_s, start_kg)
        return self._simulator.in_detail(loaded, storms, air)
