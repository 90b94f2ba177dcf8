import numpy as np
import pytest
from scipy.optimize import approx_fprime

from swarmelm.data.uci import load_scaled
from swarmelm.elm.levenberg import LMClassifier, forward, jacobian, nguyen_widrow


@pytest.mark.parametrize("linear", [False, True])
def test_the_jacobian_equals_finite_differences(linear):
    rng = np.random.default_rng(0)
    X, vector = rng.random((7, 3)), rng.normal(size=4 * 5 + 6 * 2)

    def layers(vector):
        return vector[:20].reshape(4, 5), vector[20:].reshape(6, 2)

    numeric = approx_fprime(vector, lambda v: forward(layers(v), X, linear)[1].ravel())
    np.testing.assert_allclose(jacobian(layers(vector), X, linear), numeric, atol=1e-6)


def test_nguyen_widrow_spreads_the_nodes_over_the_inputs():
    layer = nguyen_widrow(np.array([2.0]), np.array([6.0]), 5, np.random.default_rng(0))
    np.testing.assert_allclose(np.sort(-layer[1] / layer[0]), [2, 3, 4, 5, 6])
    np.testing.assert_allclose(np.abs(layer[0]), 1.4 * 5 / 2)


def test_it_learns_xor():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    model = LMClassifier(4, output="linear", random_state=0).fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), [-1, 1, 1, -1], atol=1e-6)


def test_it_stops_at_the_sixth_failure_with_the_best_weights():
    X, y = load_scaled("heart")
    model = LMClassifier(10, random_state=0).fit(X[:130], y[:130], X_val=X[130:], y_val=y[130:])
    errors = model.validation_errors_
    assert errors.argmin() == len(errors) - 7
    T = np.where(y[130:, None] == model.classes_, 1, -1)
    assert np.mean((model._outputs(X[130:]) - T) ** 2) == pytest.approx(errors.min())


def test_start_scale_multiplies_the_starting_weights():
    X = load_scaled("iris")[0]
    whole, half = (LMClassifier(start_scale=s, random_state=0)._start(X, 3) for s in (1, 0.5))
    for layer, halved in zip(whole, half, strict=True):
        np.testing.assert_array_equal(halved, layer / 2)
