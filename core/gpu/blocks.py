"""Nested tuples of arrays as one block of memory, so that they cross to a GPU in one copy.

A layout is the same nest, with a `Place` for each array. Arrays that are views of one another
stay so in the block.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

Block = NDArray[np.uint64]
WORD = 8  # bytes


class Place(NamedTuple):
    offset: int  # in bytes
    shape: tuple[int, ...]
    cell: Any  # any number of the array's type


def _mapped(nest: Any, leaf: type, change: Callable[[Any], Any]) -> Any:
    if isinstance(nest, leaf):
        return change(nest)
    if not isinstance(nest, tuple):
        return nest
    parts = [_mapped(part, leaf, change) for part in nest]
    return nest._make(parts) if hasattr(nest, "_make") else tuple(parts)


def packed(nest: Any, views: bool = False) -> tuple[Any, Block]:
    """Return the layout and the block. Without `views`, each array gets a copy of its own."""
    owners: dict[int, tuple[int, Any]] = {}
    size = 0

    def placed(array: Any) -> Place:
        nonlocal size
        array = array.view(np.uint8) if array.dtype == bool else np.ascontiguousarray(array)
        owner = array.base if views and array.size and array.base is not None else array
        if id(owner) not in owners:
            owners[id(owner)] = size, owner
            size += -(-owner.nbytes // WORD) * WORD
        offset = owners[id(owner)][0] + array.ctypes.data - owner.ctypes.data
        return Place(offset, array.shape, array.dtype.type(0))

    layout = _mapped(nest, np.ndarray, placed)
    block = np.zeros(size + WORD, np.uint8)
    for offset, owner in owners.values():
        block[offset : offset + owner.nbytes] = owner.reshape(-1).view(np.uint8)
    return layout, block.view(np.uint64)


def viewed(layout: Any, blocks: Any) -> Any:
    """Return the arrays in a block. For a table of blocks, each array gains a first axis."""
    cells = np.asarray(blocks.data).view(np.uint8)

    def array(place: Place) -> Any:
        length = int(np.prod(place.shape)) * place.cell.itemsize
        own = cells[..., place.offset : place.offset + length].view(place.cell.dtype)
        return own.reshape(*cells.shape[:-1], *place.shape, copy=False)

    return _mapped(layout, Place, array)


def _kind(layout: Any) -> Any:
    if not isinstance(layout, types.BaseTuple):
        return layout
    if (own := getattr(layout, "instance_class", None)) is Place:
        return types.Array(layout[2], len(layout[1]), "C")
    return types.BaseTuple.from_types([_kind(part) for part in layout], own)


@intrinsic
def unpacked(_: Any, layout: Any, block: Any) -> Any:
    """`viewed`, for compiled code."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(block)(context, builder, arguments[1]).data

        def built(kind: Any, value: Any) -> Any:
            if not isinstance(kind, types.BaseTuple):
                return value
            parts = cgutils.unpack_tuple(builder, value, len(kind))
            if isinstance(own := _kind(kind), types.BaseTuple):
                return context.make_tuple(builder, own, list(map(built, kind, parts)))
            array = context.make_array(own)(context, builder)
            shape = cgutils.unpack_tuple(builder, parts[1], own.ndim)
            strides = [context.get_constant(types.intp, own.dtype.bitwidth // 8)]
            for length in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], length))
            start = builder.gep(builder.bitcast(first, cgutils.voidptr_t), [parts[0]])
            data = builder.bitcast(start, array.data.type)
            return populate_array(array, data, shape, strides, strides[-1], None)._getvalue()

        return built(layout, arguments[0])

    return _kind(layout)(layout, block), emit
