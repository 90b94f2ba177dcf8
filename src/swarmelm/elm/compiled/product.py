"""The matrix product behind every kernel, a tile of registers at a time."""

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

# The tile's sums and one row of operands must fit in the registers: 32 with AVX-512, else 16.
TILE = 5 if LANES == 8 else 3


@linked(LANES_MATRIX, LANES_MATRIX, LANES_MATRIX)
def multiply(out: Lanes, A: Lanes, B: Lanes) -> None:
    """Set ``out`` to ``A @ B``, in each lane."""
    for j in range(0, out.shape[1], TILE):
        for i in range(0, out.shape[0], TILE):
            _tile(out, A, B, None, i, j, False)


@linked(LANES_MATRIX, MATRIX, LANES_MATRIX, LANES_MATRIX)
def combine(out: Lanes, A: Any, B: Lanes, start: Lanes) -> None:
    """Set ``out`` to ``A @ B`` for doubles A, plus ``start`` unless that is empty."""
    for j in range(0, out.shape[1], TILE):
        for i in range(0, out.shape[0], TILE):
            if len(start):
                _tile(out, A, B, start, i, j, False)
            else:
                _tile(out, A, B, None, i, j, False)


@linked(MATRIX, LANES_MATRIX, LANES_MATRIX, types.boolean)
def add_inner_products(out: Any, A: Lanes, B: Lanes, upper: bool) -> None:
    """Add ``A @ B.T``, summed over the lanes too, to the doubles ``out`` or its upper triangle."""
    for i in range(0, out.shape[0], TILE):
        for j in range(i if upper else 0, out.shape[1], TILE):
            _tile(out, A, B.T, out, i, j, upper and i == j)


@primitive
def _tile(context: Any, out: Any, A: Any, B: Any, start: Any, i: Any, j: Any, upper: Any) -> Any:
    """Compute the tile whose corner is (i, j), by a loop unrolled for that tile's shape."""
    sizes = range(1, TILE + 1)
    shapes = [(height, width, False) for height, width in pairs(sizes, sizes)]
    if out.dtype == types.float64:
        shapes += [(size, size, True) for size in sizes]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        matrices = [
            None if kind == types.none else _Matrix(context, builder, kind, value)
            for kind, value in zip(signature.args[:4], args[:4], strict=True)
        ]
        corner, full = args[4:6], cgutils.intp_t(TILE)
        key = builder.zext(args[6], full.type)
        for length, first in zip(matrices[0].shape, corner, strict=True):  # type: ignore[union-attr]
            left = builder.sub(length, first)
            size = builder.select(builder.icmp_signed("<", left, full), left, full)
            key = builder.add(builder.mul(key, full.type(TILE + 1)), size)
        done = builder.append_basic_block()
        switch = builder.switch(key, done)
        for height, width, triangle in shapes:
            case = builder.append_basic_block()
            switch.add_case((triangle * (TILE + 1) + height) * (TILE + 1) + width, case)
            builder.position_at_end(case)
            cells = [(r, c) for r, c in pairs(range(height), range(width)) if c >= r * triangle]
            _emit_tile(builder, cells, corner, *matrices)
            builder.branch(done)
        builder.position_at_end(done)

    return types.none(out, A, B, start, types.intp, types.intp, types.boolean), generate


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
