"""The FWA paper's two curves, sampled with noise (its section 4)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from swarmelm.checks import check_choice
from swarmelm.data.splits import Split

CURVES: dict[str, Callable[[Any], Any]] = {
    "sinc": lambda x: np.sinc(x / np.pi),  # eq. 10, with the limit 1 at 0 where it prints 0
    "gaussian": lambda x: np.exp(-0.5 * (x - 1.0) ** 2) / np.sqrt(2 * np.pi),
}
X_LIMIT = 10.0
NOISE = 0.2
NOISE_SD = NOISE / np.sqrt(3)


def draw_curve(name: str, rng: np.random.Generator, n_rows: int = 5000) -> Split:
    """Draw ``n_rows`` noisy training points and as many clean test points; x is not scaled."""
    check_choice("the curve", name, CURVES)
    x_train, x_test = rng.uniform(-X_LIMIT, X_LIMIT, (2, n_rows))
    y_train = CURVES[name](x_train) + rng.uniform(-NOISE, NOISE, n_rows)
    return Split(x_train[:, None], y_train, None, None, x_test[:, None], CURVES[name](x_test))


def noise_floor(n_hidden: Any, n_rows: int) -> Any:
    """Return the test RMSE that noise alone gives a least-squares fit of ``n_hidden`` weights."""
    return NOISE_SD * np.sqrt(n_hidden / n_rows)
