"""Muon (Jordan et al. 2024) for the layers' matrices, and Adam for all else.

torch's own Muon works in bfloat16, one matrix at a time, which on a CPU outlasts the training.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

_MOMENTUM, _DECAY = 0.95, 0.02
_QUINTIC = (3.4445, -4.775, 2.0315)


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        self._alike: dict[torch.Size, list[nn.Parameter]] = {}
        others: list[nn.Parameter] = []
        for name, values in network.named_parameters():
            hidden = name.startswith("layers") and values.ndim == 2 and "edge" not in name
            (self._alike.setdefault(values.shape, []) if hidden else others).append(values)
        self._adam = torch.optim.Adam(others, betas=(0.9, 0.98), fused=True)
        self._momenta = [0 * torch.stack(tuple(each)).detach() for each in self._alike.values()]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for matrices, momentum in zip(self._alike.values(), self._momenta, strict=True):
            slopes = torch.stack(list(_slopes(matrices)))
            steps = _orthogonal(slopes.lerp(momentum.lerp_(slopes, 1 - _MOMENTUM), _MOMENTUM))
            torch._foreach_mul_(list(matrices), 1 - rate * _DECAY)
            torch._foreach_add_(
                list(matrices), steps.unbind(), alpha=-0.2 * rate * max(steps.shape[1:]) ** 0.5
            )


def _slopes(matrices: Iterable[nn.Parameter]) -> Iterable[Tensor]:
    return (each.grad for each in matrices if each.grad is not None)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Bring all singular values near 1, by five Newton-Schulz steps."""
    tall, (a, b, c) = matrices.shape[1] > matrices.shape[2], _QUINTIC
    wide: Tensor = matrices.mT if tall else matrices
    wide = wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        square = wide @ wide.mT
        wide = a * wide + (b * square + c * square @ square) @ wide
    return wide.mT if tall else wide
