"""Shrink rows with one input to about a hundred that give the same least-squares problem.

A smooth node equals a polynomial in x of modest degree, to rounding error, so only the targets'
projection on those polynomials matters. Lanczos's iteration finds the polynomials that are
orthonormal over the rows, and with them the rows' own Gauss quadrature: as many weighted points
as terms, on which every inner product of two such polynomials is exact.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh_tridiagonal

from swarmelm.elm.network import Array

# How far from the real axis each activation stays tame. ReLU has a kink, so it is absent.
STRIP = {"sigmoid": math.pi, "tanh": math.pi / 2, "sine": math.pi, "rbf": math.pi / 2}
DIGITS = 37.0  # natural ones: -log(eps), and one to spare
CHUNK_ROWS = 8192
MAX_TERMS = 1024


class WeightedRows(NamedTuple):
    """Rows in plain least-squares form, and the squared error that no model on them can see."""

    X: Array
    scale: Array  # (rows, 1); multiplies H
    T: Array  # scaled already
    floor: float = 0.0


def count_terms(reach: float, activation: str) -> float:
    """Return how many Chebyshev terms match a node whose argument strays ``reach`` either way."""
    if activation not in STRIP or not reach < math.inf:
        return math.inf
    # Bernstein's ellipse: coefficients fall by exp(asinh(strip / reach)) a degree.
    terms = DIGITS / math.asinh(STRIP[activation] / max(reach, 1e-12)) + 2
    if activation == "rbf":  # its far tails are steep, and count if every node lies in them
        terms = max(terms, 64 * math.sqrt(reach) + 16)
    return math.ceil(terms)


def shrink(table: WeightedRows, bound: float, activation: str) -> WeightedRows:
    """Return the table for input weights within ``bound``: a shorter one, if that gains."""
    if table.X.shape[1] != 1:
        return table
    terms = count_terms(bound * float(np.ptp(table.X)) / 2, activation)
    while terms <= MAX_TERMS and len(table.X) > 2 * terms:
        n_chunks = math.ceil(len(table.X) / CHUNK_ROWS)
        chunks = zip(*(np.array_split(column, n_chunks) for column in table[:3]), strict=True)
        rules = [_gauss_rule(WeightedRows(*chunk), int(terms)) for chunk in chunks]
        X, scale, T, floors = zip(*rules, strict=True)
        table = WeightedRows(
            np.vstack(X), np.vstack(scale), np.vstack(T), table.floor + sum(floors)
        )
    return table


def _gauss_rule(table: WeightedRows, terms: int) -> WeightedRows:
    X, scale, T, _ = table
    centre, radius = (X.max() + X.min()) / 2, float(np.ptp(X)) / 2
    size = np.linalg.norm(scale)
    basis, diagonal, beside = _lanczos(
        (X[:, 0] - centre) / (radius or 1), scale[:, 0] / size, terms
    )
    nodes, rotation = eigh_tridiagonal(diagonal, beside, lapack_driver="stev")
    projection = basis @ T
    floor = float(np.sum((T - basis.T @ projection) ** 2))
    return WeightedRows(
        centre + radius * nodes[:, None], size * rotation[:1].T, rotation.T @ projection, floor
    )


def _lanczos(x: Array, first: Array, terms: int) -> tuple[Array, Array, Array]:
    """Return the orthonormal polynomials' values (terms, rows), and their recurrence."""
    basis = np.empty((terms, len(x)))
    diagonal, beside = np.zeros(terms), np.zeros(terms)
    basis[0] = first
    probe = np.zeros(len(x))  # the sum of the basis: one product shows a drift towards any of it
    for k in range(terms):
        probe += basis[k]
        following = x * basis[k]
        if k:
            following -= beside[k - 1] * basis[k - 1]
        diagonal[k] = following @ basis[k]
        following -= diagonal[k] * basis[k]
        for _ in range(2):
            beside[k] = math.sqrt(following @ following)
            if abs(probe @ following) <= 1e-14 * beside[k]:
                break
            following -= (basis[: k + 1] @ following) @ basis[: k + 1]
        beside[k] = math.sqrt(following @ following)
        if k + 1 == terms or beside[k] < 1e-15:  # or x has no more distinct values
            break
        basis[k + 1] = following / beside[k]
    return basis[: k + 1], diagonal[: k + 1], beside[:k]
