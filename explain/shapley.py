"""Shapley values: each player's mean contribution over the orders in which players could join."""

from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats

Order = tuple[int, ...]
Coalition = frozenset[int]

_EXACT_PLAYERS = 6


def joining_orders(players: int, coalitions: int, rng: np.random.Generator) -> list[Order]:
    """Return all orders, or for many players a sample that passes about this many coalitions.

    A sampled order is followed by its reverse, which cancels much of its luck.
    """
    if players <= _EXACT_PLAYERS:
        return list(permutations(range(players)))
    drawn = [rng.permutation(players).tolist() for _ in range(max(3, coalitions // players // 2))]
    return [tuple(order[::step]) for order in drawn for step in (1, -1)]


def is_sampled(players: int) -> bool:
    return players > _EXACT_PLAYERS


def coalitions_in(orders: Sequence[Order]) -> list[Coalition]:
    """Return the coalitions that these orders pass through, largest first."""
    passed = {frozenset(order[:k]) for order in orders for k in range(len(order) + 1)}
    return sorted(passed, key=lambda coalition: (-len(coalition), sorted(coalition)))


def shapley_values(
    orders: Sequence[Order], worth: Callable[[Coalition], float | Floats]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the values, which add up to what all players add to none, and standard errors.

    Where a worth is an array, each player gets an array.
    """
    players = len(orders[0])
    added = np.zeros((len(orders), players, *np.shape(worth(frozenset()))))
    for row, order in zip(added, orders, strict=True):
        row[list(order)] = np.diff(
            np.array([worth(frozenset(order[:k])) for k in range(players + 1)]), axis=0
        )
    if not is_sampled(players):
        return added.mean(axis=0), np.zeros(added.shape[1:])
    pairs = (added[0::2] + added[1::2]) / 2
    return added.mean(axis=0), pairs.std(axis=0, ddof=1) / np.sqrt(len(pairs))
