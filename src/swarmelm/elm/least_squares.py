"""Least squares over any number of rows in bounded memory.

Rows are folded, a block at a time, into a *factor* [R | C] with at most as many rows as H has
columns, where H = QR and C = Q'T. It has H's singular values and the same least-squares solution.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from threading import Lock

import numpy as np
from threadpoolctl import ThreadpoolController

from swarmelm.elm.fitness import Rows
from swarmelm.elm.network import SMALLEST, Array, hidden_layer, output_weights

_BLOCK_NUMBERS = 1_000_000
# Normal equations are several times faster than QR, and lose cond(H) ** 2 * eps in the weights.
_MAX_GRAM_CONDITION = 1e5
# Under this, the rank cut-off drops nothing even with a billion rows.
_MAX_TRIANGULAR_CONDITION = 1e6
_thread_pools = cache(ThreadpoolController)  # finding the loaded libraries takes milliseconds
_limit, _limit_lock, _limit_users = ExitStack(), Lock(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use one BLAS thread: more slow small solves down, and change rounding.

    The limit is the whole process's, so of fits that overlap in threads the last one lifts it.
    """
    global _limit_users
    with _limit_lock:
        if not _limit_users:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _limit_users += 1
    try:
        yield
    finally:
        with _limit_lock:
            _limit_users -= 1
            if not _limit_users:
                _limit.close()


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Cut the rows into blocks of about a million numbers, none shorter than it is wide."""
    length = max(_BLOCK_NUMBERS // width, width)
    return (slice(start, start + length) for start in range(0, n_rows, length))


def fold_rows(
    rows: Rows, weights: Array, bias: Array, activation: str, factor: Array | None = None
) -> Array:
    """Return the factor of ``rows``, together with the rows that ``factor`` already stands for."""
    n_hidden = len(bias)
    blocks = list(row_blocks(len(rows.X), n_hidden))

    def systems() -> Iterator[tuple[Array, Array]]:
        if factor is not None:
            yield factor[:, :n_hidden], factor[:, n_hidden:]
        for block in blocks:
            H, T = _hidden_block(rows.X[block], weights, bias, activation), rows.T[block]
            if rows.weights is not None:
                scale = np.sqrt(rows.weights[block])[:, None]
                H, T = scale * H, scale * T
            yield H, T

    quick = _fold_by_gram(systems(), n_hidden) if len(blocks) > 1 else None
    if quick is not None:
        return quick
    folded: Array = np.empty((0, n_hidden + rows.T.shape[1]))
    for H, T in systems():
        folded = np.asarray(np.linalg.qr(np.block([[folded], [H, T]]), mode="r"))[:n_hidden]
    return folded


def solve_factor(factor: Array, n_hidden: int, alpha: float, n_rows: int) -> Array:
    """Return the output weights, by back-substitution where that equals the far slower SVD."""
    R, C = factor[:, :n_hidden], factor[:, n_hidden:]
    if not alpha and len(R) == n_hidden:
        # Not SciPy's triangular solver: its BLAS has threads of its own, which fight NumPy's.
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            solved = np.linalg.solve(R, np.hstack([np.eye(n_hidden), C]))
            condition = np.linalg.norm(R) * np.linalg.norm(solved[:, :n_hidden])  # >= cond(R)
            if 0 < condition < _MAX_TRIANGULAR_CONDITION:
                return solved[:, n_hidden:].copy()
    return output_weights(R, C, alpha, n_rows)


def _hidden_block(X: Array, weights: Array, bias: Array, activation: str) -> Array:
    """Return ``hidden_layer``; SciPy's sigmoid alone would take as long as forming H'H."""
    if activation != "sigmoid":
        return hidden_layer(X, weights, bias, activation)
    if X.shape[1] < len(bias):  # then copying X costs less than another pass over H
        H = np.column_stack([X, np.ones(len(X))]) @ -np.vstack([weights, bias])
    else:
        H = X @ -weights
        H -= bias
    with np.errstate(over="ignore", under="ignore"):  # 1 / (1 + inf) is the right 0
        np.exp(H, out=H)
        H += 1.0
        return np.reciprocal(H, out=H)


def _fold_by_gram(systems: Iterator[tuple[Array, Array]], n_hidden: int) -> Array | None:
    """Return the factor through H'H, or None where H is too ill-conditioned for that."""
    gram = np.zeros((n_hidden, n_hidden))
    moments: Array | float = 0.0
    for H, T in systems:
        gram += H.T @ H
        moments = moments + H.T @ T
    eigenvalues = np.linalg.eigvalsh(gram)
    if not eigenvalues[0] > max(eigenvalues[-1] / _MAX_GRAM_CONDITION**2, SMALLEST):
        return None
    lower = np.linalg.cholesky(gram)
    return np.hstack([lower.T, np.linalg.solve(lower, moments)])
