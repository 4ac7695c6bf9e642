"""A layer of value iteration: a cell's value is its own, or a neighbour's plus a step's cost.

Both come from the layers before, so nothing here knows of walls or goals. The layer runs to its
fixed point, which is what lets a network that learned on small grids see across large ones.
"""

from typing import Any

import numpy as np
import torch

from core.arrays import Floats, Ints
from core.compiled import kernel
from core.grids.level import STEPS

_STEPS = np.array(list(STEPS.values())[:8])


@kernel
def _settle(steps: Ints, costs: Floats, values: Floats, ways: Ints) -> None:
    """Sweep in all four orders until nothing changes. Axes are grid, row, column, way, channel."""
    grids, height, width, channels = values.shape
    for grid in range(grids):
        changed, sweep = True, 0
        while changed:
            changed, sweep = False, sweep + 1
            for i in range(height):
                row = i if sweep & 1 else height - 1 - i
                for j in range(width):
                    column = j if (sweep + 1) & 2 else width - 1 - j
                    here = values[grid, row, column]
                    for way in range(len(steps)):
                        down, right = row + steps[way, 0], column + steps[way, 1]
                        if 0 <= down < height and 0 <= right < width:
                            there, cost = values[grid, down, right], costs[grid, row, column, way]
                            for c in range(channels):
                                if there[c] + cost[c] < here[c]:
                                    here[c], ways[grid, row, column, c] = there[c] + cost[c], way
                                    changed = True


@kernel
def _gather(offsets: Ints, ways: Ints, flow: Floats, waiting: Ints) -> None:
    """Hand each cell's gradient on to the neighbour that gave it its value, leaves first."""
    for cell in range(len(ways)):
        if ways[cell] >= 0:
            waiting[cell + offsets[ways[cell]]] += 1
    for leaf in range(len(ways)):
        cell = leaf
        while waiting[cell] == 0 and ways[cell] >= 0:
            onward = cell + offsets[ways[cell]]
            flow[onward] += flow[cell]
            waiting[cell] = -1
            waiting[onward] -= 1
            cell = onward


class Spread(torch.autograd.Function):
    """The sweeps run on the CPU, whatever the device: each step waits for the one before."""

    @staticmethod
    def forward(ctx: Any, own: torch.Tensor, costs: torch.Tensor) -> torch.Tensor:
        values, ways = own.cpu().numpy().copy(), np.full(own.shape, -1, np.int8)
        ctx.ways, ctx.steps = ways, _STEPS[: costs.shape[3]]
        _settle(ctx.steps, costs.contiguous().cpu().numpy(), values, ways)
        return torch.from_numpy(values).to(own.device)

    @staticmethod
    def backward(ctx: Any, *slopes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        (slope,), (_, _, width, channels) = slopes, ctx.ways.shape
        passed, offsets = slope.cpu().numpy().copy(), ctx.steps @ (width * channels, channels)
        _gather(offsets, ctx.ways.ravel(), passed.ravel(), np.zeros(passed.size, np.int32))
        flow, ways = (torch.from_numpy(each).to(slope.device) for each in (passed, ctx.ways))
        each_way = torch.arange(len(offsets), device=slope.device, dtype=torch.int8)[:, None]
        return flow * (ways < 0), flow[..., None, :] * (ways[..., None, :] == each_way)
