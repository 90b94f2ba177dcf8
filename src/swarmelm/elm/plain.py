"""The plain ELM: a random hidden layer, and output weights by least squares."""

import warnings
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np

from swarmelm.checks import check_choice, check_count, check_number, make_generator
from swarmelm.elm.base import Classifier, Network, Regressor
from swarmelm.elm.fitness import Rows
from swarmelm.elm.least_squares import fold_rows, solve_factor
from swarmelm.elm.network import ACTIVATIONS, unpack

# The solve keeps several matrices of nodes x nodes: 3.2 GB each at this limit.
MAX_HIDDEN = 20_000


class BaseELM(Network):
    """The settings of a hidden layer, and the solve for its output weights."""

    n_hidden: int
    alpha: float

    def _check_layer(self) -> None:
        check_count("n_hidden", self.n_hidden)
        check_number("n_hidden", self.n_hidden, 1, MAX_HIDDEN)
        check_choice("activation", self.activation, ACTIVATIONS)
        check_number("alpha", self.alpha)

    def _warn_if_saturated(self, X: np.ndarray) -> None:
        # With weights in [-1, 1], a row of length 25 takes half the nodes' inputs beyond +-10.
        sizes = np.abs(X[:: len(X) // 200 + 1])
        length, largest = np.median([np.hypot.reduce(sizes, axis=1), sizes.max(axis=1)], axis=1)
        if length > 25 and largest > 10 and self.activation in ("sigmoid", "tanh", "rbf"):
            warnings.warn(
                f"inputs as large as {largest:.3g} leave most hidden nodes saturated, which can "
                "ruin the predictions: scale X first, for example with MinMaxScaler",
                stacklevel=3,
            )

    def _ridge(self) -> float:
        return float(self.alpha)

    def _learn(self, rows: Rows, *, reset: bool = True) -> None:
        layer = self.hidden_weights_, self.hidden_bias_, self.activation
        self._factor: Any = fold_rows(rows, *layer, None if reset else self._factor)
        self.n_samples_seen_: int = len(rows.X) + (0 if reset else self.n_samples_seen_)
        n_hidden = len(self.hidden_bias_)
        self.output_weights_ = solve_factor(
            self._factor, n_hidden, self._ridge(), self.n_samples_seen_
        )


@dataclass(eq=False, repr=False)
class _PlainELM(BaseELM):
    n_hidden: int = 20
    _: KW_ONLY
    activation: str = "sigmoid"
    alpha: float = 0.0
    random_state: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Draw the hidden layer and solve for the output weights."""
        return self._fit(X, y, sample_weight, reset=True)

    def _fit(self, X: Any, y: Any, sample_weight: Any, reset: bool, labels: Any = None) -> Self:
        self._check_layer()
        layer = {"n_hidden": self.n_hidden, "activation": self.activation}
        if not reset and not hasattr(self, "_layer"):
            raise ValueError("a model loaded from a file cannot learn more rows: call fit")
        if not reset and layer != self._layer:
            raise ValueError(f"partial_fit began with {self._layer}; call fit to use {layer}")
        rows = self._rows(X, y, sample_weight, reset=reset, labels=labels)
        if reset:
            self._warn_if_saturated(rows.X)
            self._layer: dict[str, Any] = layer
            size = (rows.X.shape[1] + 1) * self.n_hidden
            vector = make_generator(self.random_state).uniform(-1.0, 1.0, size)
            self.hidden_weights_, self.hidden_bias_ = unpack(vector, self.n_hidden)
        self._learn(rows, reset=reset)
        return self


class ELMRegressor(Regressor, _PlainELM):
    """An extreme learning machine for one or several targets. It takes X as given.

    Parameters
    ----------
    n_hidden : int
        Hidden nodes; their weights and biases are drawn from U[-1, 1].
    activation : {"sigmoid", "tanh", "relu", "sine", "rbf"}
    alpha : float
        The ridge penalty on the output weights. At 0 they are ``pinv(H) @ T``.
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    hidden_weights_, hidden_bias_, output_weights_ : ndarray
        Of shapes (features, nodes), (nodes,) and (nodes, outputs).
    """

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from more rows; the result equals one fit on all the rows so far."""
        return self._fit(X, y, sample_weight, reset=not hasattr(self, "output_weights_"))


@dataclass(eq=False, repr=False)
class ELMClassifier(Classifier, _PlainELM):
    """An extreme learning machine for classes. It takes X as given.

    Parameters
    ----------
    class_weight : dict or "balanced", optional
        Multiplies the weights of each class's rows.

    The other parameters and the attributes are those of ``ELMRegressor``, with ``classes_``.
    """

    class_weight: Any = field(default=None, kw_only=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from more rows; the result equals one fit on all the rows so far.

        The first call needs ``classes`` unless its rows hold every class.
        """
        if self.class_weight == "balanced":
            raise ValueError('class_weight="balanced" needs all rows at once: give it as a dict')
        first = not hasattr(self, "output_weights_")
        if not first and classes is not None and set(classes) != set(self.classes_):
            raise ValueError(f"classes={classes!r} is not the same as before: {self.classes_!r}")
        return self._fit(X, y, sample_weight, reset=first, labels=classes)
