"""The test functions and settings of the optimisers' own papers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from swarmelm.optimize import CPSO, PSO, Fireworks, Optimizer, minimize
from swarmelm.optimize.problem import Array
from swarmelm.study.measure import trial_seeds

DIMENSION = 30


def _ackley(x: Array) -> Array:
    spread, ripple = np.sqrt(np.mean(x**2, axis=1)), np.mean(np.cos(2 * np.pi * x), axis=1)
    return -20 * np.expm1(-0.2 * spread) + np.e - np.exp(ripple)


def _griewank(x: Array) -> Array:
    waves = np.cos(x / np.sqrt(np.arange(1, x.shape[1] + 1)))
    return np.sum(x**2, axis=1) / 4000 + 1 - np.prod(waves, axis=1)


def _valley(first: Array, second: Array) -> Array:
    return np.sum(100 * (second - first**2) ** 2 + (1 - first) ** 2, axis=1)


FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "Sphere": lambda x: np.sum(x**2, axis=1),
    "Ackley": _ackley,
    "Rastrigin": lambda x: np.sum(x**2 + 20 * np.sin(np.pi * x) ** 2, axis=1),
    "Griewank": _griewank,
    "Rosenbrock": lambda x: _valley(x[:, :-1], x[:, 1:]),
    "Rosenbrock pairs": lambda x: _valley(x[:, ::2], x[:, 1::2]),
}

# Van den Bergh and Engelbrecht (2004). They give no ends for the falling inertia.
DOMAINS = {"Ackley": 30.0, "Rastrigin": 5.12, "Griewank": 600.0, "Rosenbrock pairs": 2.048}
_SHARED: dict[str, Any] = {"n_particles": 20, "c1": 1.49, "c2": 1.49, "max_velocity": 0.5}
SWARMS_OF_2004 = {
    "PSO": PSO(inertia=0.72, **_SHARED),
    "CPSO-S": CPSO(inertia=(1.0, 0.0), n_swarms=6, **_SHARED),
    "CPSO-H": CPSO(inertia=(1.0, 0.0), n_swarms=6, hybrid=True, **_SHARED),
}
# Tan and Zhu (2010).
FIREWORKS_OF_2010 = Fireworks(n_sparks=50, n_mutants=5, selection="distance")
SETUP_OF_2010 = {"limit": 100.0, "start": (30.0, 50.0), "evals": 10_000}


def solve_trial(
    function: str,
    optimizer: Optimizer,
    limit: float,
    evals: int,
    seed: int,
    trial: int,
    start: tuple[float, float] | None = None,
    shift: float = 0.0,
) -> dict[str, Any]:
    """Minimise a function, moved by ``shift`` in each coordinate, over [-limit, limit]."""
    result = minimize(
        lambda points: FUNCTIONS[function](points - shift),
        [(-limit, limit)] * DIMENSION,
        optimizer,
        max_evals=evals,
        start_bounds=start and [start] * DIMENSION,
        random_state=trial_seeds(function, seed, trial)[1],
    )
    return {"error": result.fun, "evals": result.nfev}
