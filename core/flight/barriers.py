"""Where a search should not fly, as pictures that stay on its device."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shapely
import torch
from torch import Tensor

from core.arrays import Bools, Floats
from core.flight.areas import CLEARANCE_DEGREES, outline
from core.flight.flight import Surroundings

_MARGIN_DEGREES = 2.5 * CLEARANCE_DEGREES
_MARGIN_M = 150
_CELLS = 512  # a side, at most
_CELL_DEGREES = CLEARANCE_DEGREES / 2  # at least


class _Picture:
    """Where a test holds, between two corners of latitude and longitude. Elsewhere it does not."""

    def __init__(
        self, holds: Callable[[Floats], Bools], low: Floats, high: Floats, device: torch.device
    ) -> None:
        counts = np.ceil((high - low) / _CELL_DEGREES).clip(1, _CELLS).astype(int)
        self._low, self._cell = low.tolist(), ((high - low) / counts).tolist()
        middles = (np.indices(tuple(counts)).transpose(1, 2, 0) + 0.5) * self._cell + low
        self._cells = torch.from_numpy(np.pad(holds(middles), 1)).to(device)

    def at(self, latitude: Tensor, longitude: Tensor) -> Tensor:
        offsets = latitude - self._low[0], (longitude - self._low[1]) % 360
        rows, columns = (
            (offset / cell + 1).clamp(0, count - 1).long()
            for offset, cell, count in zip(offsets, self._cell, self._cells.shape, strict=True)
        )
        return self._cells[rows, columns]


def _within(shape: Any, places: Floats) -> Bools:
    return np.asarray(shapely.contains_xy(shape, places[..., 1], places[..., 0]))


class Barriers:
    """The closed areas with a margin, and unless all is `covered`, the end of the weather data."""

    def __init__(self, around: Surroundings, covered: bool, device: torch.device) -> None:
        self._closed, self._known = [], []
        for area in around.closed:
            corners = np.array(area.rings[0])[:, ::-1]
            low, high = corners.min(axis=0) - _MARGIN_DEGREES, corners.max(axis=0) + _MARGIN_DEGREES
            near = partial(_within, outline(area, _MARGIN_DEGREES))
            self._closed.append((area, _Picture(near, low, high, device)))
        for field in () if covered else around.weather.fields:
            low, high = (np.array([field.latitudes[k], field.longitudes[k]]) for k in (0, -1))
            self._known.append(_Picture(field.covers, low, high, device))

    def share(self, latitude: Tensor, longitude: Tensor, altitude_m: Tensor) -> Tensor | float:
        """Return the share of each plan's steps that are where they should not be."""
        wrong = [~known.at(latitude, longitude) for known in self._known]
        wrong += [
            near.at(latitude, longitude)
            & area.spans(altitude_m - _MARGIN_M, altitude_m + _MARGIN_M)
            for area, near in self._closed
        ]
        return torch.stack(wrong).any(0).float().mean(1) if wrong else 0.0
