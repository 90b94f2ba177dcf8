"""AutoELM's parts: radial nodes, ridge regression tuned by leave-one-out, and greedy choice."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special
from scipy.spatial.distance import cdist

from swarmelm.elm.network import Array

Indices = NDArray[np.intp]
Block = tuple[Array, Array, Array]  # inputs, targets and row weights

_RIDGES = np.logspace(-10, 1, 23)  # as shares of the features' total scatter
_REDUNDANT = 1e-9  # a node is dropped if others explain all but this share of it


@dataclass(frozen=True)
class Nodes:
    """Hidden nodes exp(-sum(|scale * (z - centre)| ** power)), in groups.

    The nodes of a group share a scale for each input, and a power: 2 gives smooth bells, and
    1 gives peaks with creases along the axes, which can follow thresholds as trees do.
    """

    centres: Array  # (nodes, inputs)
    groups: Indices  # (nodes,)
    scales: Array  # (groups, inputs)
    powers: Indices  # (groups,)

    def __len__(self) -> int:
        return len(self.centres)

    def __call__(self, Z: Array) -> Array:
        H = np.empty((len(self), len(Z)))
        for group in np.unique(self.groups):
            members, scale = self.groups == group, self.scales[group]
            centres, points = self.centres[members] * scale, Z * scale
            if self.powers[group] == 1:
                H[members] = -cdist(centres, points, "cityblock")
            else:
                exponent = 2 * centres @ points.T
                exponent -= np.square(centres).sum(axis=1)[:, None]
                exponent -= np.square(points).sum(axis=1)
                H[members] = exponent
        # Without the floor, far rows give subnormal numbers, which slow every product.
        return np.exp(np.clip(H, -100.0, 0.0, out=H), out=H).T

    def take(self, chosen: Indices) -> Self:
        return replace(self, centres=self.centres[chosen], groups=self.groups[chosen])

    @classmethod
    def at(cls, centres: Array, scale: Array, power: int) -> Self:
        """Return one group."""
        return cls(centres, np.zeros(len(centres), np.intp), scale[None], np.array([power]))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """Return single groups as one layer."""
        return cls(
            np.vstack([part.centres for part in parts]),
            np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
            np.vstack([part.scales for part in parts]),
            np.concatenate([part.powers for part in parts]),
        )


@dataclass(frozen=True)
class Fit:
    """Output weights, with their outputs for the tuning rows: as fitted, and each left out."""

    weights: Array
    bias: Array
    fitted: Array
    left_out: Array
    error: float  # the mean squared leave-one-out error


@dataclass(frozen=True)
class Problem:
    """Training rows: those held in memory to tune on, and the rest, read a block at a time."""

    Z: Array
    T: Array
    weights: Array
    shares: Array  # each tuning row's part in an average over all rows
    rest: Callable[[], Iterable[Block]]
    separate: bool  # whether each output is a problem of its own

    def ridge(self, features: Callable[[Array], Array]) -> Fit:
        """Regress on all rows' features, with the ridge of the least leave-one-out error."""
        F = features(self.Z)
        origin = self.shares @ F  # near the mean, so that centring the sums loses no digits
        F = F - origin
        width = F.shape[1]
        gram, moments = np.zeros((width, width)), np.zeros((width, self.T.shape[1]))
        total, sum_f, sum_t = 0.0, np.zeros(width), np.zeros(self.T.shape[1])
        rest = ((features(Z) - origin, T, weights) for Z, T, weights in self.rest())
        for blocks in [(F, self.T, self.weights)], rest:
            for block, T, weights in blocks:
                root = np.sqrt(weights)[:, None]
                scaled = root * block
                gram += scaled.T @ scaled
                moments += scaled.T @ (root * T)
                total += weights.sum()
                sum_f += weights @ block
                sum_t += weights @ T
        mean_f, mean_t = sum_f / total, sum_t / total
        spectrum, axes = linalg.eigh(gram - np.outer(sum_f, mean_f), driver="evd")
        spectrum = np.maximum(spectrum, 0.0)
        moments = axes.T @ (moments - np.outer(mean_f, sum_t))
        F = (F - mean_f) @ axes

        # One decomposition serves every ridge: a row's left-out residual is r / (1 - leverage).
        gains = 1 / (spectrum[:, None] + _RIDGES * max(spectrum.sum(), 1e-12 * total))
        leverages = self.weights[:, None] * (np.square(F) @ gains + 1 / total)
        slack = np.maximum(1 - leverages, 1e-12)
        centred = self.T - mean_t
        errors = np.array(
            [
                (self.shares / slack[:, k] ** 2) @ (centred - F @ (gains[:, [k]] * moments)) ** 2
                for k in range(len(_RIDGES))
            ]
        )
        best = (errors if self.separate else errors.sum(axis=1, keepdims=True)).argmin(axis=0)
        solution = gains[:, best] * moments
        fitted = mean_t + F @ solution
        left_out = self.T - (self.T - fitted) / slack[:, best]
        error = float(self.shares @ np.square(self.T - left_out).mean(axis=1))
        solution = axes @ solution
        return Fit(solution, mean_t - (origin + mean_f) @ solution, fitted, left_out, error)

    def fit_nodes(self, nodes: Nodes) -> tuple[Nodes, Fit]:
        """Return the nodes that are not redundant, and their output weights.

        The penalty is b'Kb, where K holds the nodes' values at their group's centres. It
        measures the roughness of the function, however unevenly the centres lie.
        """
        K = nodes(nodes.centres) * (nodes.groups[:, None] == nodes.groups)
        factor, order, rank, _ = linalg.lapack.dpstrf(K, tol=_REDUNDANT)
        nodes, R = nodes.take(order[:rank] - 1), np.asfortranarray(factor[:rank, :rank])
        fit = self.ridge(lambda Z: linalg.blas.dtrsm(1.0, R, nodes(Z), side=1, overwrite_b=True))
        return nodes, replace(fit, weights=linalg.solve_triangular(R, fit.weights))

    def blend(self, outputs: list[Array]) -> Array:
        """Return the convex weights (models, outputs) that bring ``outputs`` nearest to T."""
        residuals = np.sqrt(self.shares)[:, None] * (np.array(outputs) - self.T)
        grams = np.einsum("aij,bij->jab", residuals, residuals)
        if not self.separate:
            grams = grams.sum(axis=0, keepdims=True)
        columns = []
        for gram in grams:
            # Doubt worth two rows' error spreads the weight over models that are about as good.
            gram = gram / max(gram.diagonal().min(), 1e-9 * gram.max(), 1e-300)
            root = linalg.cholesky(gram + 2 / len(self.T) * np.eye(len(gram)))
            # Least squares with a row of ones finds the best convex weights up to a factor.
            system = np.vstack([root, np.ones(len(gram))])
            weights = optimize.nnls(system, np.eye(len(system))[-1])[0]
            columns.append(weights / weights.sum())
        return np.array(columns).T

    def read_out(self, fit: Fit, examples: Array) -> Fit:
        """Turn outputs into log-odds, by linear discriminant analysis of ``examples``.

        Least squares alone never picks a class that lies between two others (Hastie, Tibshirani
        and Buja 1994). The log-odds are scaled to suit the left-out outputs.
        """
        n_rows, n_classes = self.T.shape
        priors = self.shares @ self.T
        means = self.T.T @ (self.shares[:, None] * examples) / np.maximum(priors, 1e-300)[:, None]
        spread = np.sqrt(self.shares)[:, None] * (examples - self.T @ means)
        scatter = spread.T @ spread
        scatter += (SH * scatter.diagonal().mean() + FL / n_rows) * np.eye(n_classes)
        if examples is not fit.fitted:
            counts = self.T.sum(axis=0)[:, None]
            means = (counts * means + KA * np.eye(n_classes)) / (counts + KA + 1e-9)
        weights = linalg.solve(scatter, means.T, assume_a="pos")
        bias = np.log(np.maximum(priors, 1e-300)) - (means.T * weights).sum(axis=0) / 2
        odds = fit.left_out @ weights + bias
        # As in Platt scaling, soft targets keep separable classes from looking certain.
        targets = self.shares[:, None] * (n_rows * self.T + priors) / (n_rows + 1)
        search = optimize.minimize_scalar(
            lambda t: -np.vdot(targets, special.log_softmax(np.exp(t) * odds, axis=1)),
            bounds=(-10.0, 2.0),
            options={"xatol": 0.02},
        )
        weights, bias = np.exp(search.x) * weights, np.exp(search.x) * bias
        fitted, left_out = fit.fitted @ weights + bias, fit.left_out @ weights + bias
        return Fit(fit.weights @ weights, fit.bias @ weights + bias, fitted, left_out, fit.error)


SH, FL, KA = 0.01, 0.01, 1.0


def sensitivity(bells: Nodes, weights: Array, Z: Array) -> Array:
    """Return the root mean square slope, along each input, of one group of power 2."""
    H = bells(Z)
    squares = np.zeros(Z.shape[1])
    for column in weights.T:
        slopes = H @ (column[:, None] * bells.centres) - (H @ column)[:, None] * Z
        squares += np.square(slopes).mean(axis=0)
    return 2 * bells.scales[0] ** 2 * np.sqrt(squares)


def choose_columns(H: Array, T: Array, shares: Array, count: int) -> Indices:
    """Pick up to ``count`` columns of H, each the one that most lowers the squared error left.

    This is orthogonal least squares (Chen, Cowan and Grant 1991), with an intercept.
    """
    root = np.sqrt(shares)[:, None]
    H = root * (H - shares @ H)
    moments = H.T @ (root * T)
    unexplained = np.einsum("ij,ij->j", H, H)
    floor = _REDUNDANT * unexplained + 1e-300
    count = min(count, *H.shape)
    loadings = np.zeros((count, H.shape[1]))  # of each column on the chosen ones, made orthonormal
    chosen: list[int] = []
    for step in range(count):
        gains = np.square(moments).sum(axis=1) / np.maximum(unexplained, floor)
        best = int(np.where(unexplained > floor, gains, -1.0).argmax())
        if unexplained[best] <= floor[best]:
            break
        length = np.sqrt(unexplained[best])
        loadings[step] = (H[:, best] @ H - loadings[:step, best] @ loadings[:step]) / length
        moments -= np.outer(loadings[step], moments[best] / length)
        unexplained -= loadings[step] ** 2
        unexplained[best] = 0.0
        chosen.append(best)
    return np.array(chosen or [0])
