"""The compiled twin of ``Sweep.finish``: a sub-swarm's batch can cost less than its Python."""

import math

import numpy as np
from numpy.typing import NDArray

from swarmelm.elm.compiled.build import kernel
from swarmelm.elm.compiled.gram import score_by_gram
from swarmelm.elm.network import Array


@kernel
def sweep_by_gram(
    edges: NDArray[np.intp],
    points: Array,
    wanted: NDArray[np.bool_],
    context: Array,
    context_value: float,
    values: Array,
    winners: NDArray[np.intp],
    train: Array,
    scored: Array,
    task: Array,
) -> tuple[int, float, int]:
    """Take turns up to the first with a declined candidate.

    Return the turns taken, the context's value and the points scored.
    """
    rows, n_scored = np.empty(len(points), np.intp), 0
    for k in range(len(wanted)):
        start, width, count = edges[k], edges[k + 1] - edges[k], 0
        for row in range(len(points)):
            rows[count] = row
            count += wanted[k, row]
        parts, out = np.empty((count, width)), np.empty(count)
        for i in range(count):
            for j in range(width):
                parts[i, j] = points[rows[i], start + j]
        if score_by_gram(context, start, parts, out, train, scored, task):
            return k, context_value, n_scored
        n_scored += count
        lowest, value = -1, context_value
        for i in range(count):
            values[k, rows[i]] = out[i]
            if out[i] < value:
                lowest, value = i, out[i]
        if lowest < 0:
            continue
        is_new = context_value == math.inf
        for j in range(width):
            is_new |= context[start + j] != parts[lowest, j]
            context[start + j] = parts[lowest, j]
        if is_new:
            winners[k], context_value = rows[lowest], value
    return len(wanted), context_value, n_scored
