"""The operations of `lanes` for a GPU thread. It has no vectors, so it takes a word at a time.

An array of cells must begin at a whole word, and leave one more word of room than `lanes` asks.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from core.compiled import signed
from core.gpu.toolkit import cuda
from core.scheduling.search import lanes
from core.scheduling.search.lanes import LANES

_ONE = np.uint64(1)
# By the bytes of a cell: the lowest bit of each cell in a word, and what gathers those at the top.
_LOWEST = np.uint64(0), np.uint64(0x0101010101010101), np.uint64(0x0001000100010001)
_GATHER = np.uint64(0), np.uint64(0x0102040810204080), np.uint64(0x1000200040008000)


def at_least(cells: Any, position: int, amount: int) -> Any:
    size, words = cells.itemsize, cells.view(np.uint64)
    top, per_word = np.uint64(8 * size - 1), 8 // size
    first, skipped = signed(position) >> 4 - size, signed(position) & per_word - 1
    high, wanted = _LOWEST[size] << top, _LOWEST[size] * np.uint64(amount)
    found = np.uint64(0)
    for k in range(8 * size + 1):
        word = words[np.uint64(first + k)]
        rest = (word | high) - (wanted & ~high)  # no cell borrows from the next
        enough = (word & ~wanted | ~(word ^ wanted) & rest) & high
        bits = (enough >> top) * _GATHER[size] >> np.uint64(64 - per_word)
        place = k * per_word - skipped
        if place < LANES:
            found |= bits << np.uint64(place) if k else bits >> np.uint64(skipped)
    return found


def subtract(cells: Any, position: int, amount: int, where: Any) -> None:
    while where and amount:
        cell = np.uint64(position + first_bit(where))
        cells[cell] = signed(cells[cell]) - amount
        where &= where - _ONE


def difference(left: Any, right: Any, position: int) -> int:
    total = 0
    for cell in range(position, position + LANES):
        total += abs(signed(left[cell]) - signed(right[cell]))
    return total


def first_bit(word: Any) -> int:
    return signed(cuda.popc(~np.uint64(word) & np.uint64(word) - _ONE))


def _trailing_zeros(word: Any) -> Any:
    return np.uint64(first_bit(word))


def _leading_zeros(word: Any) -> Any:
    for step in range(6):
        word |= word >> np.uint64(1 << step)
    return np.uint64(cuda.popc(~word))


STAND_INS = {
    lanes.at_least: at_least,
    lanes.subtract: subtract,
    lanes.difference: difference,
    leading_zeros: _leading_zeros,
    trailing_zeros: _trailing_zeros,
}
