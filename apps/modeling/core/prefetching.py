"""A hint to the processor, which numba has no word for. Importing this module imports numba."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_READ, _KEEP, _DATA = (ir.IntType(32)(code) for code in (0, 3, 1))


def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Begin to bring `array[place]` into the cache. It changes no result, and a place past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        given = [builder.bitcast(builder.gep(start, [arguments[1]]), ir.IntType(8).as_pointer()), _READ, _KEEP, _DATA]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [given[0].type], kind), given)

    return types.void(array, place), emit


prefetch: Any = intrinsic(_prefetch)  # Compiled code calls it without `typing`.
