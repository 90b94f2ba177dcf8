"""ELMs that need no settings: they scale their inputs and tune themselves by leave-one-out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from swarmelm.checks import check_count, make_generator
from swarmelm.elm.base import Classifier, Network, Regressor
from swarmelm.elm.fitness import Rows
from swarmelm.elm.network import Array
from swarmelm.elm.radial import Block, Fit, Nodes, Problem, choose_columns, sensitivity

_MAX_GROUP = 1500  # nodes in one group
_TUNING_ROWS = 5000  # further rows count only in the output weights
_RARE_CLASS = 50  # a class keeps at least this many tuning rows, if it has them
_BLOCK = 1000  # rows whose hidden layer is in memory at once
_thread_pools = cache(ThreadpoolController)  # finding the loaded libraries takes milliseconds
PLAN = [(2, 0.5, 1), (1, 1.0, 0), (2, 1.0, 1), (2, 4.0, 0)]
CM, SQ, HARD, POOL = 50, 3.0, 1.0, (1.0, 2.0)


class _AutoELM(Network):
    """Groups of radial nodes, beside direct links from the inputs to the outputs."""

    _classifies: bool

    def __init__(
        self, *, max_hidden: int | None = None, random_state: Any = None, verbose: bool = False
    ) -> None:
        self.max_hidden = max_hidden
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Scale the inputs, draw the hidden layer and solve for the output weights."""
        if self.max_hidden is not None:
            check_count("max_hidden", self.max_hidden)
        rng = make_generator(self.random_state)
        rows = self._rows(X, y, sample_weight)
        # Several threads slow these mid-sized solves under load, and change their rounding.
        with _thread_pools().limit(limits=1, user_api="blas"):
            raw = self._pose(rows, rng)
            self._learn_scaling(raw.Z)
            direct = self._fit_direct(raw)
            problem = replace(
                raw,
                Z=self._squash(raw.Z),
                rest=lambda: ((self._squash(X), T, weights) for X, T, weights in raw.rest()),
            )
            nodes, hidden = self._fit_hidden(problem, rng)
            self.centres_, self.node_groups_ = nodes.centres, nodes.groups
            self.group_scales_, self.group_powers_ = nodes.scales, nodes.powers
            self.n_hidden_ = len(nodes)
            self._combine(problem, direct, hidden)
        return self

    def _targets(self, T: Array) -> Array:
        raise NotImplementedError

    def _combine(self, problem: Problem, direct: Fit, hidden: Fit) -> None:
        raise NotImplementedError

    def _pose(self, rows: Rows, rng: np.random.Generator) -> Problem:
        """Split the rows into a bounded sample to tune on, in random order, and the rest."""
        n_rows = len(rows.X)
        T = self._targets(rows.T)
        weights = np.ones(n_rows) if rows.weights is None else rows.weights / rows.weights.max()
        strata = T.argmax(axis=1) if self._classifies else np.zeros(n_rows, np.intp)
        sizes = np.bincount(strata)
        quotas = np.minimum(sizes, np.maximum(sizes * _TUNING_ROWS // n_rows, _RARE_CLASS))
        order = rng.permutation(n_rows)
        tunes = np.zeros(n_rows, bool)
        for stratum, quota in enumerate(quotas):
            tunes[np.flatnonzero(strata[order] == stratum)[:quota]] = True
        tuning, others = order[tunes], np.sort(order[~tunes])
        shares = weights[tuning] * sizes[strata[tuning]] / quotas[strata[tuning]]

        def rest() -> Iterator[Block]:
            for start in range(0, len(others), _BLOCK):
                block = others[start : start + _BLOCK]
                yield rows.X[block], T[block], weights[block]

        X = rows.X[tuning].astype(np.float64)
        self._group_size = min(int(CM * n_rows ** (1 / 3)), _MAX_GROUP)
        return Problem(
            X, T[tuning], weights[tuning], shares / shares.sum(), rest, not self._classifies
        )

    def _learn_scaling(self, X: Array) -> None:
        self.input_median_ = np.median(X, axis=0)
        deviations = np.sort(np.abs(X - self.input_median_), axis=0)
        # The median of the deviations that are not zero: it suits mostly-zero columns too.
        ties = (deviations <= 1e-14 * np.abs(self.input_median_)).sum(axis=0)
        typical = deviations[np.minimum((len(X) + ties) // 2, len(X) - 1), np.arange(X.shape[1])]
        varies = ties < len(X)
        self.input_spread_ = SQ * np.where(varies, typical, 1.0)
        low, high = X.min(axis=0), X.max(axis=0)
        self.input_limits_ = np.where(varies, [2 * low - high, 2 * high - low], self.input_median_)
        Z = np.arcsinh(self._centre(X))
        # A rare one-hot column has a tiny deviation; dividing by it would drown the others.
        binary = ((low == X) | (high == X)).all(axis=0)
        sizes = np.where(binary, np.ptp(Z, axis=0) / 2, Z.std(axis=0))
        self.input_gain_ = np.divide(1.0, sizes, out=np.zeros(len(sizes)), where=varies)

    def _centre(self, X: Array) -> Array:
        return (np.clip(X, *self.input_limits_) - self.input_median_) / self.input_spread_

    def _squash(self, X: Array) -> Array:
        """Return the nodes' inputs: linear near the median, and logarithmic in the tails."""
        return np.arcsinh(self._centre(X)) * self.input_gain_

    def _fit_direct(self, raw: Problem) -> Fit:
        centred = self._centre(raw.Z)
        deviations = centred.std(axis=0)
        gain = np.divide(1.0, deviations, out=np.zeros(len(deviations)), where=deviations > 0)
        if centred.shape[1] <= min(len(centred), _MAX_GROUP):
            fit = raw.ridge(lambda X: self._centre(X) * gain)
            return replace(fit, weights=gain[:, None] * fit.weights)
        # With more inputs than rows, the solution lies in the span of the rows.
        basis = gain[:, None] * np.linalg.qr((centred[:_MAX_GROUP] * gain).T)[0]
        fit = raw.ridge(lambda X: self._centre(X) @ basis)
        return replace(fit, weights=basis @ fit.weights)

    def _draw_groups(
        self, problem: Problem, rng: np.random.Generator
    ) -> Iterator[tuple[Nodes, Fit]]:
        """Fit one group after another, each drawn in the light of those before it."""
        Z = problem.Z
        gaps = np.abs(Z - np.roll(Z, 1, axis=0))  # between random pairs of rows
        relevance, chances = np.ones(Z.shape[1]), problem.weights
        plan = list(PLAN)
        errors = []
        for power, sharpness, learns in plan:
            distance = np.mean(gaps**power, axis=0) @ relevance**power
            scale = relevance * (sharpness / (distance or 1.0)) ** (1 / power)
            drawn = np.argsort(np.log(rng.exponential(size=len(Z))) - np.log(chances))
            nodes, fit = problem.fit_nodes(Nodes.at(Z[drawn[: self._group_size]], scale, power))
            yield nodes, fit
            if learns:
                slopes = sensitivity(nodes, fit.weights, Z[:500])
                relevance = slopes / slopes.max() if slopes.any() else relevance
                misses = problem.weights * np.square(problem.T - fit.left_out).sum(axis=1)
                chances = misses**HARD + 0.1 * np.mean(misses**HARD) + 1e-300
            if power == 2:
                errors.append(fit.error)
                if (power, sharpness, learns) == plan[-1] and len(plan) < 8:
                    if errors[-1] < min(errors[:-1]):
                        plan.append((2, 4 * sharpness, learns))

    def _fit_hidden(self, problem: Problem, rng: np.random.Generator) -> tuple[Nodes, Fit]:
        drawn = self._draw_groups(problem, rng)
        groups, fits = zip(*tqdm(drawn, "AutoELM", unit=" groups", disable=not self.verbose))
        shares = problem.blend([fit.left_out for fit in fits])
        parts = list(zip(shares, fits, strict=True))
        fit = Fit(
            np.vstack([share * fit.weights for share, fit in parts]),
            np.sum([share * fit.bias for share, fit in parts], axis=0),
            np.sum([share * fit.fitted for share, fit in parts], axis=0),
            np.sum([share * fit.left_out for share, fit in parts], axis=0),
            0.0,
        )
        nodes = Nodes.join(list(groups))
        used = np.flatnonzero(shares.any(axis=1)[nodes.groups])
        if self.max_hidden is None or len(used) <= self.max_hidden:
            return nodes.take(used), replace(fit, weights=fit.weights[used])
        pool = Nodes.join([replace(g, scales=g.scales * k ** (2 / g.powers[0])) for g in groups for k in POOL])
        chosen = choose_columns(pool(problem.Z), fit.fitted, problem.shares, self.max_hidden)
        return problem.fit_nodes(pool.take(chosen))

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self, "output_weights_")
        X = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return np.concatenate([self._block_outputs(X[b]) for b in gen_batches(len(X), _BLOCK)])

    def _paths(self, X: Array) -> tuple[Array, Array]:
        """Return the outputs of the direct links and of the hidden layer."""
        nodes = Nodes(self.centres_, self.node_groups_, self.group_scales_, self.group_powers_)
        return (
            self._centre(X) @ self.direct_weights_ + self.direct_bias_,
            nodes(self._squash(X)) @ self.output_weights_ + self.output_bias_,
        )


class AutoELMRegressor(Regressor, _AutoELM):
    """An ELM for one or several targets that needs no settings and no scaling."""

    _classifies = False

    def _targets(self, T: Array) -> Array:
        self._target_mean, reach = T.mean(axis=0), np.ptp(T, axis=0)
        reach[reach == 0] = 1.0
        unit = (T - self._target_mean) / reach  # squares of the raw targets could overflow
        deviations = np.where(unit.std(axis=0) > 0, unit.std(axis=0), 1.0)
        self._target_scale = reach * deviations
        return unit / deviations

    def _combine(self, problem: Problem, direct: Fit, hidden: Fit) -> None:
        first, second = problem.blend([direct.left_out, hidden.left_out]) * self._target_scale
        self.direct_weights_, self.direct_bias_ = first * direct.weights, first * direct.bias
        self.output_bias_ = second * hidden.bias + self._target_mean
        self.output_weights_ = second * hidden.weights

    def _block_outputs(self, X: Array) -> Array:
        return np.add(*self._paths(X))


class AutoELMClassifier(Classifier, _AutoELM):
    """An ELM for classes that needs no settings and no scaling."""

    _classifies = True

    def __init__(
        self,
        *,
        max_hidden: int | None = None,
        class_weight: Any = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(max_hidden=max_hidden, random_state=random_state, verbose=verbose)
        self.class_weight = class_weight

    def _targets(self, T: Array) -> Array:
        return (T + 1) / 2

    def _combine(self, problem: Problem, direct: Fit, hidden: Fit) -> None:
        # Leaving a row out tilts the mean against its class, which would give its label away.
        shares = problem.shares[:, None]
        tilt = (problem.T - problem.shares @ problem.T) * shares / np.maximum(1 - shares, 1e-12)
        direct = replace(direct, left_out=direct.left_out + tilt)
        hidden = replace(hidden, left_out=hidden.left_out + tilt)
        direct = problem.read_out(direct, direct.fitted)
        hidden = problem.read_out(hidden, hidden.left_out)
        self.path_shares_ = problem.blend([softmax(f.left_out, axis=1) for f in (direct, hidden)])
        self.direct_weights_, self.direct_bias_ = direct.weights, direct.bias
        self.output_weights_, self.output_bias_ = hidden.weights, hidden.bias

    def _block_outputs(self, X: Array) -> Array:
        with np.errstate(divide="ignore"):  # a path may have no share
            shares = np.log(self.path_shares_)[:, None]
        return np.logaddexp(*(log_softmax(self._paths(X), axis=2) + shares))
