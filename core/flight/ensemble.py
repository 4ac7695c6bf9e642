"""Scenarios of weather and delay, and how they are shared between planning and testing."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from core.arrays import Floats
from core.flight.flight import Flight
from core.flight.storms import GeneratedStorms, SeenStorms
from core.flight.weather import Weather
from core.flight.winds import Places, WindErrors, WindTable

_FRESH_HITS = 200  # that a plan just at its limit would have
_FRESH_RANGE = 4000, 20_000
_STEERING_M = 5500


@dataclass(frozen=True)
class Scenarios:
    """Every tensor has the scenarios along its last axis."""

    departure_s: Tensor
    holding_s: Tensor
    table: WindTable | None = None
    table_is_shared: bool = True
    errors: tuple[WindErrors, Tensor] | None = None
    storms: tuple[SeenStorms | GeneratedStorms, Tensor] | None = None
    felt: tuple[bool, bool] = True, True  # wind and temperature: an explanation leaves them out

    def __len__(self) -> int:
        return len(self.departure_s)

    def __getitem__(self, part: slice | list[int]) -> "Scenarios":
        if isinstance(part, slice) and part.indices(len(self)) == (0, len(self), 1):
            return self
        table = self.table
        return Scenarios(
            self.departure_s[part],
            self.holding_s[part],
            table if table is None or self.table_is_shared else table.chosen(part),
            self.table_is_shared,
            self.errors and (self.errors[0], self.errors[1][..., part].contiguous()),
            self.storms and (self.storms[0], self.storms[1][..., part].contiguous()),
            self.felt,
        )

    def undelayed(self) -> "Scenarios":
        """Return the same weather for places whose clocks already include any delay."""
        return replace(self, departure_s=torch.zeros_like(self.departure_s))

    def air(self, places: Places) -> Tensor:
        """Add two axes: east, north and kelvin above standard; and the scenarios."""
        shape = *places.latitude.shape, 3, len(self)
        if self.table is None:
            return self.departure_s.new_zeros(()).expand(shape)
        air = self.table.at(places, self.departure_s)
        if self.errors:
            air = self.errors[0].at(places, self.errors[1]).add_(air)
        if not all(self.felt):
            air = air * air.new_tensor([self.felt[0], *self.felt])[:, None]
        return air.expand(shape)

    def tops_m(self, latitude: Tensor, longitude: Tensor, clock_s: Tensor) -> Tensor:
        """Return the tops of storms, or 0. Only `clock_s` comes with an axis for the scenarios."""
        if self.storms is None:
            return torch.zeros_like(clock_s)
        storms, draws = self.storms
        return storms.tops_m(latitude[..., None], longitude[..., None], clock_s, draws)


class Ensemble:
    """`planning` is what a search sees at once. `known` adds those that a plan is chosen on.

    `fresh` is kept for the test, and `mean` is the mean of the known winds, without storms.
    """

    def __init__(self, flight: Flight, weather: Weather, seed: int, device: torch.device) -> None:
        self._weather, self._uncertainty, self._device = weather, flight.uncertainty, device
        model, known, fresh = np.random.default_rng(seed).spawn(3)
        winds, storms, threshold = weather.winds, weather.storms, flight.uncertainty.storm_threshold
        self._table = WindTable(winds, device) if winds else None
        self._errors = WindErrors(model, device) if winds and not winds.scenarios else None
        self._storms: SeenStorms | GeneratedStorms | None = None
        if storms and storms.scenarios:
            self._storms = SeenStorms(storms, threshold, device)
        elif storms:
            self._storms = GeneratedStorms(storms, threshold, _steering_ms(weather), model, device)
        if count := weather.real_scenarios:
            self.known = self._drawn(range(count // 2), known)
            self.fresh = self._drawn(range(count // 2, count), fresh)
        elif weather.fields:
            smallest = min(limit.chance or 1 for limit in flight.limits)
            count = int(np.clip(_FRESH_HITS / smallest, *_FRESH_RANGE))
            self.known = self._drawn(range(count // 4), known)
            self.fresh = self._drawn(range(count), fresh)
        else:
            self.known = self.fresh = calm(device)
        self.planning = self.known[: flight.uncertainty.scenarios]
        delays = self.known.departure_s, self.known.holding_s
        self.mean = Scenarios(delays[0].mean(0, keepdim=True), delays[1].mean(0, keepdim=True))
        if self.known.table:
            self.mean = replace(self.mean, table=self.known.table.mean())

    def _drawn(self, members: range, rng: np.random.Generator) -> Scenarios:
        means = self._uncertainty.departure_delay_min, self._uncertainty.traffic_delay_min
        seconds = rng.exponential(size=(2, len(members))) * np.array(means)[:, None] * 60
        delays = torch.tensor(seconds, dtype=torch.float32, device=self._device)
        positions = torch.tensor(members, dtype=torch.int32, device=self._device)
        drawn = Scenarios(delays[0], delays[1], self._table)
        if self._errors:
            drawn = replace(drawn, errors=(self._errors, self._errors.draw(len(members), rng)))
        elif self._table:
            drawn = replace(drawn, table=self._table.chosen(list(members)), table_is_shared=False)
        if isinstance(self._storms, GeneratedStorms):
            return replace(drawn, storms=(self._storms, self._storms.draw(len(members), rng)))
        return replace(drawn, storms=(self._storms, positions) if self._storms else None)


def calm(device: torch.device) -> Scenarios:
    """Return one scenario of still, standard air without delays."""
    return Scenarios(torch.zeros(1, device=device), torch.zeros(1, device=device))


def _steering_ms(weather: Weather) -> Floats:
    """Storms drift with the region's mean wind at about 500 hPa."""
    if weather.winds is None:
        return np.zeros(2)
    by_level = weather.winds.values[0][:, weather.winds.known].mean(axis=(0, 1))
    return np.array(
        [np.interp(_STEERING_M, weather.winds.altitudes_m, by_level[:, k]) for k in (0, 1)]
    )
