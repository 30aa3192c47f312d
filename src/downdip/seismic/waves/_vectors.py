"""A vector of sixteen float32 for numba, with +, - and *.

These are LLVM's portable vectors: one register with AVX-512, two with AVX2 and four with NEON.
Left to itself, numba's vectoriser uses narrower registers and reloads every neighbour.
"""

import operator
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import models, overload, register_model

from downdip.seismic.waves.scheme import LANES

# Typed loosely: numba's annotations count the typing context among a caller's arguments.
intrinsic: Any = extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(int32_t, LANES)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="downdip_vector")


_VECTOR = _Vector()
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _FLOATS.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """``array[index : index + LANES]`` of a contiguous float32 array, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_FLOATS)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """The reverse of ``load``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, vector), emit


@intrinsic
def stream(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """``store`` past the caches, for data not needed soon. The address must start a cache line."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        hint = builder.module.add_metadata([int32_t(1)])
        builder.store(arguments[2], address, align=4 * LANES).set_metadata("nontemporal", hint)

    return types.void(array, types.intp, vector), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching a cache line for reading. Past the array's end this is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        reading, second_level, data = int32_t(0), int32_t(2), int32_t(1)
        builder.call(function, [address, reading, second_level, data])

    return types.void(array, types.intp), emit


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), arguments[0], int32_t(0))
        return builder.shuffle_vector(first, first, _INDICES([0] * LANES))

    return _VECTOR(types.float32), emit


@intrinsic(prefer_literal=True)
def window(_: Any, left: Any, right: Any, start: Any) -> Any:
    """LANES neighbouring lanes of two vectors laid end to end. ``start`` is a constant."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = [start.literal_value + lane for lane in range(LANES)]
        if "+avx512f" not in context.codegen().magic_tuple()[2]:
            return builder.shuffle_vector(arguments[0], arguments[1], _INDICES(lanes))
        # For floats LLVM picks a permutation, which costs a copy and a register of indices.
        binding.initialize_native_asmparser()
        kind, text = ir.FunctionType(_FLOATS, [_FLOATS] * 2), f"valignd $${lanes[0]}, $1, $2, $0"
        return builder.asm(kind, text, "=v,v,v", arguments[:2], side_effect=False)

    return _VECTOR(left, right, start), emit


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # Multiplies may fuse with adds, but nothing is reordered: rounding matters here.
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _VECTOR(left, right), emit

    @overload(operation)
    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if left == right == _VECTOR else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
