"""A SIMD register as a numba type, so that a kernel reads like scalar code.

A ``Lanes`` value is LANES doubles. Arithmetic acts on each lane alone, and a plain number
stands for itself in every lane. LLVM lowers the vectors to whatever the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from swarmelm.elm.compiled.build import allocator, linked, primitive, routine

Lanes = Any  # a value, or an array of them; these exist only in compiled code

_ASKED = getattr(config, "CPU_FEATURES", None)  # NUMBA_CPU_FEATURES overrides the processor's own
LANES = 8 if "+avx512f" in (get_host_cpu_features() if _ASKED is None else _ASKED) else 4
VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


lanes_type = LanesType()
LANES_ROW = types.Array(lanes_type, 1, "A", aligned=False)
LANES_MATRIX = LANES_ROW.copy(ndim=2)
MATRIX = types.float64[:, :]


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


def broadcast(builder: Any, value: Any) -> Any:
    """Emit a vector with ``value`` in every lane, unless it is one already."""
    if value.type == VECTOR:
        return value
    first = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def call_llvm(builder: Any, name: str, *vectors: Any) -> Any:
    """Emit a call to one of LLVM's lane-wise functions."""
    signature = ir.FunctionType(VECTOR, [VECTOR] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, vectors)


def add_lanes(builder: Any, vector: Any) -> Any:
    """Emit the sum of a vector's lanes, by halves, so that the order is fixed."""
    while (half := vector.type.count // 2) >= 1:
        pick = ir.VectorType(ir.IntType(32), half)
        low = builder.shuffle_vector(vector, vector, pick(list(range(half))))
        high = builder.shuffle_vector(vector, vector, pick(list(range(half, 2 * half))))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, ir.IntType(32)(0))


def _lanewise(emit: Callable[..., Any], result: Any = lanes_type) -> Callable[..., Any]:
    """Return a typing rule that hands ``emit`` the builder and its operands as vectors."""

    def rule(*operands: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, *(broadcast(builder, value) for value in values))

        return result(*(t if t == lanes_type else types.float64 for t in operands)), generate

    return rule


def _unary(emit: Callable[..., Any], result: Any = lanes_type) -> Callable[..., Any]:
    return primitive(lambda context, a: _lanewise(emit, result)(a))


def _define_operator(instruction: str, *operators: Any) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])  # a * b + c may fuse

    def rule(a: Any, b: Any) -> Any:
        return _lanewise(emit)(a, b)[0] if lanes_type in (a, b) else None

    for each in operators:
        type_callable(each)(lambda context: rule)
        for pair in (lanes_type, lanes_type), (lanes_type, types.Float), (types.Float, lanes_type):
            lower_builtin(each, *pair)(_lanewise(emit)()[1])


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)


def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    # Adding 2^52 leaves the biased exponent in the low bits, and the shift puts it in its place.
    biased = builder.fadd(exponent, VECTOR([2.0**52 + 1023] * LANES))
    bits = builder.shl(builder.bitcast(biased, _INTEGERS), _INTEGERS([52] * LANES))
    return builder.bitcast(bits, VECTOR)


spread = _unary(lambda builder, a: a)
sqrt = _unary(lambda builder, a: call_llvm(builder, "sqrt", a))
magnitude = _unary(lambda builder, a: call_llvm(builder, "fabs", a))
nearest_integer = _unary(lambda builder, a: call_llvm(builder, "rint", a))
power_of_two = _unary(_emit_power_of_two)
total = _unary(add_lanes, types.float64)


@primitive
def if_less(context: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """``then if a < b else otherwise``, in each lane."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanewise(emit)(a, b, then, otherwise)


@primitive
def lane(context: Any, value: Any, index: Any) -> Any:
    """One lane of a value."""
    return types.float64(value, types.intp), lambda _, builder, __, args: builder.extract_element(
        *args
    )


def _view(context: Any, builder: Any, signature: Any, array: Any, offset: Any) -> Any:
    """Emit a view of ``array`` with the result's items, starting ``offset`` of them further on."""
    result = signature.return_type
    source = context.make_array(signature.args[0])(context, builder, array)
    view = context.make_array(result)(context, builder)
    item = context.get_data_type(result.dtype)
    context.populate_array(
        view,
        data=builder.gep(builder.bitcast(source.data, item.as_pointer()), [offset]),
        shape=cgutils.unpack_tuple(builder, source.shape)[: result.ndim],
        strides=cgutils.unpack_tuple(builder, source.strides)[: result.ndim],
        itemsize=context.get_abi_sizeof(item),
        meminfo=source.meminfo,
    )
    if context.enable_nrt:
        context.nrt.incref(builder, result, view._getvalue())
    return view._getvalue()


@primitive
def as_lanes(context: Any, array: Any) -> Any:
    """View doubles shaped (..., LANES) as an array of Lanes shaped (...)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _view(context, builder, signature, args[0], cgutils.intp_t(0))

    return LANES_ROW.copy(ndim=array.ndim - 1)(array), generate


@primitive
def lane_view(context: Any, array: Any, index: Any) -> Any:
    """View one lane of an array of Lanes as an array of doubles."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _view(context, builder, signature, *args)

    return types.Array(types.float64, array.ndim, "A")(array, types.intp), generate


@allocator
def aligned_empty(a: int, b: int, c: int) -> Any:
    """Return doubles shaped (a, b, c, LANES) in which no vector straddles two cache lines."""
    size = a * b * c * LANES
    buffer = np.empty(size + LANES)
    skip = (LANES - np.intp(buffer.ctypes.data) // 8 % LANES) % LANES
    return buffer[skip : skip + size].reshape((a, b, c, LANES))


@allocator
def empty_stack(count: int, rows: int, columns: int) -> Lanes:
    return as_lanes(aligned_empty(count, rows, columns))


@allocator
def empty_matrix(rows: int, columns: int) -> Lanes:
    return empty_stack(1, rows, columns)[0]


@linked(LANES_MATRIX)
def clear(matrix: Lanes) -> None:
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            matrix[i, j] = spread(0.0)


@routine
def sum_of_squares(matrix: Lanes) -> Lanes:
    result = spread(0.0)
    for i in range(matrix.shape[0]):
        row = spread(0.0)
        for j in range(matrix.shape[1]):
            row += matrix[i, j] * matrix[i, j]
        result += row
    return result
