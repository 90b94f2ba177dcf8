"""The matrix product behind every kernel, a tile of registers at a time."""

from collections.abc import Iterator
from itertools import product as pairs
from typing import Any

from numba import types
from numba.core import cgutils

from swarmelm.elm.compiled.build import linked, primitive
from swarmelm.elm.compiled.lanes import (
    LANES,
    LANES_MATRIX,
    MATRIX,
    VECTOR,
    Lanes,
    add_lanes,
    broadcast,
    call_llvm,
)

# A tile's sums and one row of operands must fit in the registers: 32 with AVX-512, else 16.
# A square tile is TILE by TILE, and the others are TALL by TILE.
TILE, TALL = (5, 5) if LANES == 8 else (3, 4)


@linked(LANES_MATRIX, LANES_MATRIX, LANES_MATRIX)
def multiply(out: Lanes, A: Lanes, B: Lanes) -> None:
    """Set ``out`` to ``A @ B``, in each lane."""
    _product(out, A, B, None)


@linked(LANES_MATRIX, MATRIX, LANES_MATRIX, LANES_MATRIX)
def combine(out: Lanes, A: Any, B: Lanes, start: Lanes) -> None:
    """Set ``out`` to ``A @ B`` for doubles A, plus ``start`` unless that is empty."""
    if len(start):
        _product(out, A, B, start)
    else:
        _product(out, A, B, None)


@linked(MATRIX, LANES_MATRIX, LANES_MATRIX)
def add_inner_products(out: Any, A: Lanes, B: Lanes) -> None:
    """Add ``A @ B.T``, summed over the lanes too, to the doubles ``out``."""
    _product(out, A, B.T, out)


@linked(MATRIX, LANES_MATRIX)
def add_gram(out: Any, A: Lanes) -> None:
    """Like ``add_inner_products(out, A, A)``, for the upper triangle alone."""
    _upper_product(out, A, A.T, out)


def _define_product(upper: bool) -> Any:
    """Define ``out = start + A @ B``, as a nest of loops for each shape of tile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.function.attributes.add("optsize")  # Unrolled, the loops run out of registers.
        matrices: Any = [
            None if kind == types.none else _Matrix(context, builder, kind, value)
            for kind, value in zip(signature.args, args, strict=True)
        ]
        n_rows, n_columns = matrices[0].shape
        for i, height in _strips(builder, n_rows.type(0), n_rows, TILE if upper else TALL):
            first = n_rows.type(0)
            if upper:
                triangle = [(r, c) for r in range(height) for c in range(r, height)]
                _emit_tile(builder, triangle, (i, i), *matrices)
                first = builder.add(i, i.type(height))
                if height < TILE:  # The last strip has nothing beside its triangle.
                    continue
            for j, width in _strips(builder, first, n_columns, TILE):
                _emit_tile(builder, list(pairs(range(height), range(width))), (i, j), *matrices)

    return primitive(lambda context, out, A, B, start: (types.none(out, A, B, start), generate))


_product, _upper_product = _define_product(upper=False), _define_product(upper=True)


def _strips(builder: Any, start: Any, stop: Any, full: int) -> Iterator[tuple[Any, int]]:
    """Emit a loop over ``full`` strips, and a branch for each size of the remaining one.

    Yield a strip's start and size wherever its code belongs.
    """
    left = builder.urem(builder.sub(stop, start), stop.type(full))
    last = builder.sub(stop, left)
    with cgutils.for_range_slice(builder, start, last, stop.type(full)) as (first, _):
        yield first, full
    for size in range(1, full):
        with builder.if_then(builder.icmp_signed("==", left, left.type(size))):
            yield last, size


class _Matrix:
    """Emits the addresses of a two-dimensional array's items."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        array = context.make_array(kind)(context, builder, value)
        self.builder, self.data = builder, array.data
        self.shape = cgutils.unpack_tuple(builder, array.shape)
        self.strides = cgutils.unpack_tuple(builder, array.strides)

    def address(self, *indices: Any) -> Any:
        pointer = self.builder.bitcast(self.data, cgutils.voidptr_t)
        for index, stride in zip(indices, self.strides, strict=True):
            pointer = self.builder.gep(pointer, [self.builder.mul(index, stride)])
        return self.builder.bitcast(pointer, self.data.type)

    def load(self, *indices: Any) -> Any:
        return self.builder.load(self.address(*indices), align=8)


def _emit_tile(builder: Any, cells: Any, corner: Any, out: Any, A: Any, B: Any, start: Any) -> None:
    rows = {r: builder.add(corner[0], cgutils.intp_t(r)) for r, _ in cells}
    columns = {c: builder.add(corner[1], cgutils.intp_t(c)) for _, c in cells}
    keeps_lanes = out.data.type.pointee == VECTOR
    sums = {cell: cgutils.alloca_once(builder, VECTOR) for cell in cells}
    for (r, c), running in sums.items():
        first = start.load(rows[r], columns[c]) if start and keeps_lanes else VECTOR(None)
        builder.store(first, running)
    with cgutils.for_range(builder, A.shape[1]) as loop:
        right = {c: B.load(loop.index, column) for c, column in columns.items()}
        for r, row in rows.items():
            left = broadcast(builder, A.load(row, loop.index))
            for c in (c for c in columns if (r, c) in sums):
                running = builder.load(sums[r, c])
                builder.store(call_llvm(builder, "fmuladd", left, right[c], running), sums[r, c])
    for (r, c), running in sums.items():
        value = builder.load(running)
        if not keeps_lanes:
            value = builder.fadd(start.load(rows[r], columns[c]), add_lanes(builder, value))
        builder.store(value, out.address(rows[r], columns[c]), align=8)
