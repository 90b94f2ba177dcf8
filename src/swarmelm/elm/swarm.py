"""ELMs whose hidden layer is found by an optimiser."""

import time
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from swarmelm.checks import check_choice, check_count, check_number, make_generator
from swarmelm.elm.base import Classifier, Regressor
from swarmelm.elm.compiled import compile_fitness
from swarmelm.elm.fitness import FITNESSES, Fitness, Rows
from swarmelm.elm.least_squares import one_blas_thread
from swarmelm.elm.network import unpack
from swarmelm.elm.plain import BaseELM
from swarmelm.optimize import Optimizer, Problem, minimize
from swarmelm.optimize.driver import make_optimizer

DEFAULT_ITERATIONS = 50


class _SwarmELM(BaseELM):
    def __init__(
        self,
        n_hidden: int = 15,
        *,
        optimizer: str | Optimizer = "pso",
        optimizer_options: dict[str, Any] | None = None,
        max_iter: int | None = None,
        max_evals: int | None = None,
        fitness: str = "validation",
        validation_fraction: float = 0.25,
        activation: str = "sigmoid",
        alpha: float = 0.0,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_hidden = n_hidden
        self.optimizer = optimizer
        self.optimizer_options = optimizer_options
        self.max_iter = max_iter
        self.max_evals = max_evals
        self.fitness = fitness
        self.validation_fraction = validation_fraction
        self.activation = activation
        self.alpha = alpha
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Search for a hidden layer, then solve for its output weights on all of X.

        The validation fitness scores ``X_val`` and ``y_val`` or, without them, rows held out of
        X for the search. The other fitnesses do not use them.
        """
        self._check_layer()
        check_choice("fitness", self.fitness, FITNESSES)
        check_number("validation_fraction", self.validation_fraction, 0, 1, strict=True)
        if (X_val is None) != (y_val is None):
            raise ValueError("give both X_val and y_val, or neither")
        if not isinstance(self.optimizer_options, Mapping | None):
            raise ValueError(f"optimizer_options must be a dict, not {self.optimizer_options!r}")
        if self.n_jobs not in range(-64, 0):  # -1 is every core, -2 all but one, as in joblib
            check_count("n_jobs", self.n_jobs, optional=True)
        optimizer = make_optimizer(self.optimizer, **(self.optimizer_options or {}))
        rng = make_generator(self.random_state)

        validating = self.fitness == "validation"
        rows = self._rows(X, y, sample_weight, labels=y_val if validating else None)
        train, validation = _widen(rows), None
        if validating and X_val is None:
            train, validation = _hold_out(train, self.validation_fraction, rng)
        elif validating:
            validation = _widen(self._rows(X_val, y_val, reset=False))
            if not len(validation.X):
                raise ValueError("class_weight gives every validation row a weight of zero")
        if self.fitness == "loo" and not self.alpha and len(train.X) <= self.n_hidden:
            raise ValueError(
                f'fitness="loo" needs more rows than nodes, or alpha > 0: there are '
                f"{len(train.X)} samples and {self.n_hidden} nodes"
            )
        fitness = Fitness(
            train, validation, self.n_hidden, self.fitness, self.activation, float(self.alpha)
        )
        with one_blas_thread():  # n_jobs shares the candidates out instead
            self._search(fitness, optimizer, rng)
            self._learn(rows)
        return self

    def _search(self, fitness: Fitness, optimizer: Optimizer, rng: np.random.Generator) -> None:
        max_iter = self.max_iter
        if max_iter is None and self.max_evals is None:
            max_iter = DEFAULT_ITERATIONS
        path, seconds, started = [], [], time.perf_counter()
        bar = tqdm(total=self.max_evals or max_iter, desc="search") if self.verbose else None

        def record(problem: Problem) -> None:
            path.append(problem.best_point)
            seconds.append(time.perf_counter() - started)
            if bar is not None:
                bar.update((problem.n_evals if self.max_evals else problem.iteration) - bar.n)

        try:
            result = minimize(
                compile_fitness(fitness, n_jobs=effective_n_jobs(self.n_jobs)),
                np.tile([-1.0, 1.0], ((fitness.train.X.shape[1] + 1) * self.n_hidden, 1)),
                optimizer,
                max_iter=max_iter,
                max_evals=self.max_evals,
                random_state=rng,
                callback=record,
            )
        finally:
            if bar is not None:
                bar.close()
        self.hidden_weights_, self.hidden_bias_ = unpack(result.x, self.n_hidden)
        self.best_fitness_, self.n_evals_, self.n_iter_ = result.fun, result.nfev, result.nit
        self.history_, self.elapsed_, self._path = result.history, np.array(seconds), path

    def staged_models(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[Self]:
        """Yield the model that stopping after each row of ``history_`` would have given.

        Give the rows that ``fit`` had. While the best point stands, so does the yielded model.
        """
        check_is_fitted(self, "output_weights_")
        rows, stage, previous = self._rows(X, y, sample_weight, reset=False), self, None
        for point in self._path:
            if not len(point):
                raise ValueError("the search began with iterations that found no finite fitness")
            if point is not previous:
                stage, previous = copy(self), point
                stage.hidden_weights_, stage.hidden_bias_ = unpack(point, len(self.hidden_bias_))
                stage._learn(rows)
            yield stage


class SwarmELMRegressor(Regressor, _SwarmELM):
    """An ELM for one or several targets, with hidden weights searched in [-1, 1].

    Parameters
    ----------
    n_hidden, activation, alpha, random_state
        As in ``ELMRegressor``.
    optimizer : str or optimiser object
        As ``method`` in ``minimize``.
    optimizer_options : dict, optional
        The optimiser's settings, such as ``{"boundary": "absorb"}``.
    max_iter, max_evals : int, optional
        The search stops at whichever comes first; with neither, after 50 iterations.
    fitness : {"validation", "train", "loo"}
        The RMSE to minimise: on validation rows, on the training rows, or leave-one-out.
    validation_fraction : float
        The share of rows held out when ``fit`` is given no validation rows.
    n_jobs : int, optional
        Threads that score candidates; -1 for all cores. The result does not depend on it.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    hidden_weights_, hidden_bias_, output_weights_ : ndarray
    best_fitness_ : float
    n_evals_, n_iter_ : int
    history_ : DataFrame
        ``iteration``, ``evals`` and ``best``, a row for each iteration.
    elapsed_ : ndarray
        The seconds that had passed at each of those rows.
    """


class SwarmELMClassifier(Classifier, _SwarmELM):
    """An ELM for classes, with hidden weights searched in [-1, 1].

    Parameters
    ----------
    class_weight : dict or "balanced", optional
        Multiplies the weights of each class's rows, validation rows included.

    The other parameters and the attributes are those of ``SwarmELMRegressor``, with ``classes_``.
    """

    def __init__(
        self,
        n_hidden: int = 15,
        *,
        optimizer: str | Optimizer = "pso",
        optimizer_options: dict[str, Any] | None = None,
        max_iter: int | None = None,
        max_evals: int | None = None,
        fitness: str = "validation",
        validation_fraction: float = 0.25,
        activation: str = "sigmoid",
        alpha: float = 0.0,
        class_weight: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_hidden,
            optimizer=optimizer,
            optimizer_options=optimizer_options,
            max_iter=max_iter,
            max_evals=max_evals,
            fitness=fitness,
            validation_fraction=validation_fraction,
            activation=activation,
            alpha=alpha,
            n_jobs=n_jobs,
            verbose=verbose,
            random_state=random_state,
        )
        self.class_weight = class_weight


def _widen(rows: Rows) -> Rows:
    return Rows(np.ascontiguousarray(rows.X, dtype=np.float64), rows.T, rows.weights)


def _hold_out(rows: Rows, fraction: float, rng: np.random.Generator) -> tuple[Rows, Rows]:
    count = len(rows.X)
    if count < 2:
        raise ValueError("cannot hold validation rows out of 1 sample")
    order, cut = rng.permutation(count), min(max(round(fraction * count), 1), count - 1)
    train, validation = (
        Rows(rows.X[part], rows.T[part], None if rows.weights is None else rows.weights[part])
        for part in (order[cut:], order[:cut])
    )
    return train, validation
