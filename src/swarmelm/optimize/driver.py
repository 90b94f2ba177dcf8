"""The one loop that drives every optimiser."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, OptimizeResult

from swarmelm.checks import check_choice, check_count, make_generator
from swarmelm.optimize.bare_bones import BareBonesFireworks
from swarmelm.optimize.evolution import CMAES, DifferentialEvolution
from swarmelm.optimize.fireworks import Fireworks
from swarmelm.optimize.problem import Array, BudgetSpentError, Objective, Problem, Search
from swarmelm.optimize.pso import CPSO, PSO
from swarmelm.optimize.random_search import RandomSearch

DEFAULT_ITERATIONS = 100
MAX_IDLE_ITERATIONS = 1000


@runtime_checkable
class Optimizer(Protocol):
    """Settings, and a generator that scores points through ``problem`` until it is dropped."""

    def search(self, problem: Problem, rng: np.random.Generator) -> Search: ...


OPTIMIZERS: dict[str, Callable[..., Optimizer]] = {
    "pso": PSO,
    "gcpso": partial(PSO, guaranteed=True),
    "cpso-s": CPSO,
    "cpso-h": partial(CPSO, hybrid=True),
    "gc-cpso-h": partial(CPSO, hybrid=True, guaranteed=True),
    "fwa": Fireworks,
    "random": RandomSearch,
    "de": DifferentialEvolution,
    "cma-es": CMAES,
    "bbfwa": BareBonesFireworks,
}


def minimize(
    objective: Objective,
    bounds: Any,
    method: str | Optimizer = "pso",
    *,
    max_iter: int | None = None,
    max_evals: int | None = None,
    random_state: Any = None,
    start_bounds: Any = None,
    callback: Callable[[Problem], object] | None = None,
    **options: Any,
) -> OptimizeResult:
    """Minimise ``objective`` over a box.

    Parameters
    ----------
    objective : callable
        Maps points of shape (points, d) to values of shape (points,). NaN never wins.
    bounds : sequence of (low, high), or scipy.optimize.Bounds
    method : str or optimiser object
        A key of ``OPTIMIZERS``, or an object with a ``search`` method.
    max_iter, max_evals : int, optional
        The search stops at whichever comes first; with neither, after 100 iterations.
    random_state : int or numpy.random.Generator, optional
    start_bounds : like ``bounds``, optional
        The smaller box in which the search starts.
    callback : callable, optional
        Called with the ``Problem`` after each iteration.
    **options
        Settings of the method's class, such as ``n_particles``.

    Returns
    -------
    scipy.optimize.OptimizeResult
        ``x``, ``fun``, ``nfev``, ``nit``, ``success``, ``message``, and ``history``: a DataFrame
        with ``iteration``, ``evals``, ``best`` and whatever the optimiser reports.
    """
    check_count("max_iter", max_iter, optional=True)
    check_count("max_evals", max_evals, optional=True)
    if max_iter is None and max_evals is None:
        max_iter = DEFAULT_ITERATIONS
    low, high = _corners(bounds, "bounds")
    start = (low, high) if start_bounds is None else _corners(start_bounds, "start_bounds")
    if start[0].shape != low.shape or (start[0] < low).any() or (start[1] > high).any():
        raise ValueError("start_bounds must lie inside bounds, with as many coordinates")
    problem = Problem(objective, low, high, start, max_iter, max_evals)
    search = make_optimizer(method, **options).search(problem, make_generator(random_state))

    history: list[dict[str, float]] = []
    message, idle = "", 0
    while not message:
        evals_before, notes = problem.n_evals, None
        try:
            notes = next(search)
        except BudgetSpentError:
            message = "used max_evals"
        except StopIteration:
            message = "the optimiser finished"
            if problem.n_evals == evals_before:
                break
        problem.iteration += 1
        state = {"iteration": problem.iteration, "evals": problem.n_evals}
        history.append({**state, "best": problem.best_value, **(notes or {})})
        if callback is not None:
            callback(problem)
        idle = idle + 1 if problem.n_evals == evals_before else 0
        if problem.iteration == max_iter:
            message = message or "used max_iter"
        elif idle == MAX_IDLE_ITERATIONS and max_iter is None:
            message = f"no point was scored in {idle} iterations"

    if not np.isfinite(problem.best_value):
        raise ValueError(f"the objective gave no finite value in {problem.n_evals} evaluations")
    return OptimizeResult(
        x=problem.best_point,
        fun=problem.best_value,
        nfev=problem.n_evals,
        nit=problem.iteration,
        success=idle < MAX_IDLE_ITERATIONS,
        message=message,
        history=pd.DataFrame(history),
    )


def make_optimizer(method: str | Optimizer, /, **options: Any) -> Optimizer:
    """Return the optimiser that ``method`` names, or is, with ``options`` set."""
    optimizer: Any = method
    if isinstance(method, type) or not isinstance(method, Optimizer):
        check_choice("the method (unless it is an object with a search method)", method, OPTIMIZERS)
        optimizer = OPTIMIZERS[str(method)]()
    known = list(getattr(optimizer, "__dataclass_fields__", ()))
    for name in options:
        if name not in known:
            raise ValueError(f"unknown option {name!r} for {method!r}; it takes {known}")
    return dataclasses.replace(optimizer, **options) if options else optimizer


def _corners(bounds: Any, name: str) -> tuple[Array, Array]:
    if isinstance(bounds, Bounds):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    try:
        low, high = np.array(bounds, dtype=np.float64).T.copy()
        sound = low.ndim == 1 and len(low) > 0
    except (TypeError, ValueError):
        sound = False
    if not sound:
        raise ValueError(f"{name} must be a (low, high) pair for each coordinate")
    if not (np.isfinite(low).all() and np.isfinite(high).all() and (low <= high).all()):
        raise ValueError(f"{name} must be finite, with each low at most its high")
    return low, high
