"""Losses on the logarithm of distance, so that no size of grid outweighs another.

Values and labels have a row for each example. Pairs of placements are drawn within a row, so
within one level. An order fixes no scale, so the two losses on pairs keep some regression.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

_PAIRS, _ANCHOR, _DEAD_WEIGHT = 256, 0.3, 0.25


def regression(values: Tensor, labels: Tensor, far: float, rng: torch.Generator) -> Tensor:
    """A dead end should seem at least `far`."""
    known, dead = ~labels.isnan(), labels.isinf()
    error = values.log1p() - labels.nan_to_num(0, far).log1p()
    error = torch.where(dead, error.clamp(max=0), error)
    each = functional.smooth_l1_loss(error, torch.zeros_like(error), reduction="none", beta=0.02)
    return (each * torch.where(dead, _DEAD_WEIGHT, 1) * known).sum() / known.sum().clamp(min=1)


def pairs(values: Tensor, labels: Tensor, rng: torch.Generator) -> tuple[Tensor, Tensor]:
    """Return how much farther the farther of each pair seems, and how much farther it is.

    Both are 0 for a pair that has no order.
    """
    chances = (~labels.isnan()).float() + 1e-9
    one, other = torch.multinomial(chances, 2 * _PAIRS, True, generator=rng).chunk(2, 1)
    seems, truly = (
        each.gather(1, one) - each.gather(1, other) for each in (values.log1p(), labels.log1p())
    )
    truly = truly.nan_to_num(0)
    return seems * truly.sign(), truly.abs()


def _mean_of_ordered(losses: Tensor, truly: Tensor) -> Tensor:
    return (losses * (truly > 0)).sum() / (truly > 0).sum().clamp(min=1)


def monotonicity(values: Tensor, labels: Tensor, far: float, rng: torch.Generator) -> Tensor:
    """A placement that is farther should seem farther, by half of what it is."""
    seems, truly = pairs(values, labels, rng)
    short = _mean_of_ordered((truly.clamp(max=1) / 2 - seems).relu(), truly)
    return 2 * short + _ANCHOR * regression(values, labels, far, rng)


def ranking(values: Tensor, labels: Tensor, far: float, rng: torch.Generator) -> Tensor:
    """The logistic loss of telling which of two placements is farther."""
    seems, truly = pairs(values, labels, rng)
    wrong = _mean_of_ordered(functional.softplus(-10 * seems), truly)
    return wrong / 5 + _ANCHOR * regression(values, labels, far, rng)


LOSSES: dict[str, Callable[[Tensor, Tensor, float, torch.Generator], Tensor]] = {
    each.__name__: each for each in (monotonicity, ranking, regression)
}
