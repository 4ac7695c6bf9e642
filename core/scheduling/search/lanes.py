"""Operations on 64 neighbouring array cells at once.

LLVM lowers them to whatever vector instructions the processor has. They check no bounds:
the caller leaves `LANES` cells of room after every position.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
_WORD = ir.IntType(LANES)


def _load(context: Any, builder: Any, array: Any, cells: Any, position: Any) -> tuple[Any, Any]:
    """Return the address of the 64 cells, and their values."""
    vector = ir.VectorType(context.get_data_type(array.dtype), LANES)
    first = builder.gep(context.make_array(array)(context, builder, cells).data, [position])
    address = builder.bitcast(first, vector.as_pointer())
    return address, builder.load(address, align=1)


def _window(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any, Any]:
    """Return the address of the 64 cells, their values, and the amount in every lane."""
    cells, position, amount = arguments[:3]
    address, values = _load(context, builder, signature.args[0], cells, position)
    amount = context.cast(builder, amount, signature.args[2], signature.args[0].dtype)
    lane = builder.insert_element(values.type(ir.Undefined), amount, ir.IntType(32)(0))
    amounts = builder.shuffle_vector(lane, lane, ir.VectorType(ir.IntType(32), LANES)(None))
    return address, values, amounts


@intrinsic
def at_least(_: Any, cells: Any, position: Any, amount: Any) -> Any:
    """Return a word whose bit i says that cells[position + i] >= amount."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, values, amounts = _window(context, builder, signature, arguments)
        return builder.bitcast(builder.icmp_unsigned(">=", values, amounts), _WORD)

    return types.uint64(cells, types.int64, amount), emit


@intrinsic
def subtract(_: Any, cells: Any, position: Any, amount: Any, where: Any) -> Any:
    """Subtract the amount from cells[position + i] for each set bit i of `where`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, values, amounts = _window(context, builder, signature, arguments)
        chosen = builder.bitcast(arguments[3], ir.VectorType(ir.IntType(1), LANES))
        reduced = builder.select(chosen, builder.sub(values, amounts), values)
        builder.store(reduced, address, align=1)

    return types.void(cells, types.int64, amount, types.uint64), emit


@intrinsic
def difference(_: Any, left: Any, right: Any, position: Any) -> Any:
    """Return the sum of |left[i] - right[i]| over the 64 bytes from the position."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.VectorType(ir.IntType(32), LANES)
        a, b = (
            builder.zext(_load(context, builder, array, cells, arguments[2])[1], wide)
            for array, cells in zip(signature.args[:2], arguments[:2], strict=True)
        )
        gap = builder.sub(a, b)
        gap = builder.select(builder.icmp_signed("<", gap, wide(None)), builder.neg(gap), gap)
        add_up = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(wide.element, [wide]), "llvm.vector.reduce.add.v64i32"
        )
        return builder.zext(builder.call(add_up, [gap]), _WORD)

    return types.int64(left, right, types.int64), emit
