"""A layer of value iteration: a cell's value is its own, or a neighbour's plus a step's cost.

Both come from the layers before, so nothing here knows of walls or goals. The layer runs to its
fixed point, which is what lets a network that learned on small grids see across large ones.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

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


class _Sweeps(torch.autograd.Function):
    """For a CPU: each step of a sweep waits for the one before."""

    @staticmethod
    def forward(ctx: Any, own: Tensor, costs: Tensor) -> Tensor:
        values, ways = own.numpy().copy(), np.full(own.shape, -1, np.int8)
        ctx.ways, ctx.steps = ways, _STEPS[: costs.shape[3]]
        _settle(ctx.steps, costs.contiguous().numpy(), values, ways)
        return torch.from_numpy(values)

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor, Tensor]:
        (slope,), (_, _, width, channels) = slopes, ctx.ways.shape
        passed, offsets = slope.numpy().copy(), ctx.steps @ (width * channels, channels)
        _gather(offsets, ctx.ways.ravel(), passed.ravel(), np.zeros(passed.size, np.int32))
        flow, ways = torch.from_numpy(passed), torch.from_numpy(ctx.ways)
        each_way = torch.arange(len(offsets), dtype=torch.int8)[:, None]
        return flow * (ways < 0), flow[..., None, :] * (ways[..., None, :] == each_way)


def in_waves(own: Tensor, costs: Tensor) -> Tensor:
    """For a GPU: all cells look at their neighbours at once, until none gains.

    The values are then added up again along the chosen ways, in doubling strides, for the gradient.
    """
    (_, height, width, count, _), device = costs.shape, own.device
    cells = torch.arange(own.numel(), device=device).view(own.shape)
    rim = functional.pad(cells, (0, 0, 1, 1, 1, 1), value=own.numel())
    beside = torch.stack(
        [rim[:, 1 + r : 1 + r + height, 1 + c : 1 + c + width] for r, c in _STEPS[:count]], 3
    )
    with torch.no_grad():
        values = torch.cat([own.flatten(), own.new_full((1,), torch.inf)])
        here, ways, changed = values[:-1].view(own.shape), torch.full_like(cells, -1), True
        while changed:
            for _ in range(height + width):
                best, way = (values[beside] + costs).min(3)
                ways = torch.where(gains := best < here, way, ways)
                torch.minimum(here, best, out=here)
            changed = bool(gains.any())
    chosen, led = ways.clamp(min=0)[:, :, :, None], ways >= 0
    onward = beside.gather(3, chosen)[:, :, :, 0].where(led, cells).flatten()
    paid = (costs.gather(3, chosen)[:, :, :, 0] * led).flatten()
    for _ in range((height * width).bit_length()):
        paid, onward = paid + paid[onward], onward[onward]
    return (own.flatten()[onward] + paid).view(own.shape)


def spread(own: Tensor, costs: Tensor) -> Tensor:
    return in_waves(own, costs) if own.is_cuda else _Sweeps.apply(own, costs)
