"""A binary heap in the rows of an array: key, tie-breaker, item. Older items win full ties."""

from core.arrays import Floats
from core.compiled import inlined, inner, signed


@inlined
def _before(key: float, tie: float, item: float, heap: Floats, row: int) -> bool:
    if key != heap[row, 0]:
        return bool(key < heap[row, 0])
    return bool(tie < heap[row, 1] or (tie == heap[row, 1] and item < heap[row, 2]))


@inlined
def _put(heap: Floats, row: int, key: float, tie: float, item: float) -> None:
    heap[row, 0], heap[row, 1], heap[row, 2] = key, tie, item


@inner
def push(heap: Floats, size: int, key: float, tie: float, item: float) -> int:
    """Return the new size."""
    row = size
    while row > 0:
        above = (row - 1) // 2
        if not _before(key, tie, item, heap, above):
            break
        _put(heap, row, heap[above, 0], heap[above, 1], heap[above, 2])
        row = above
    _put(heap, row, key, tie, item)
    return size + 1


@inner
def pop(heap: Floats, size: int) -> int:
    """Return the first item. The caller takes one from the size."""
    first, last, row = heap[0, 2], size - 1, 0
    key, tie, item = heap[last, 0], heap[last, 1], heap[last, 2]
    while 2 * row + 1 < last:
        below = 2 * row + 1
        right = below + 1
        if right < last and _before(heap[right, 0], heap[right, 1], heap[right, 2], heap, below):
            below = right
        if _before(key, tie, item, heap, below):
            break
        _put(heap, row, heap[below, 0], heap[below, 1], heap[below, 2])
        row = below
    _put(heap, row, key, tie, item)
    return signed(first)
