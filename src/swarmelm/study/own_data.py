"""The papers' protocol on any table: paired splits, equal budgets and controls."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from swarmelm.checks import check_choice, check_count
from swarmelm.data.preprocessing import Preprocessor
from swarmelm.elm.auto import AutoELMClassifier, AutoELMRegressor
from swarmelm.elm.plain import ELMClassifier, ELMRegressor
from swarmelm.elm.swarm import SwarmELMClassifier, SwarmELMRegressor
from swarmelm.jobs.runner import run_trials
from swarmelm.optimize import OPTIMIZERS, Optimizer
from swarmelm.study.controls import POOLED, method_name, outside_controls
from swarmelm.study.experiment import Experiment, Method
from swarmelm.study.measure import Table

METHODS = ("elm", "elm-all", *OPTIMIZERS, "auto", "svm", "forest")
DEFAULT_METHODS = ("elm", "elm-all", "random", "pso", "gc-cpso-h", "auto", "svm", "forest")
NODES, EVALS, TRIALS = 20, 5000, 15
MAX_DEFAULT_SVM_ROWS = 5000  # its time grows with the square of the rows

# The paper's 2n particles would use up the budget at once on a wide table, so an iteration gets
# about 100 evaluations instead. The cooperative methods have ten or eleven swarms.
_PARTICLES = dict.fromkeys(("pso", "gcpso", "random", "de", "bbfwa"), 100)
_PARTICLES |= {"cpso-s": 10, "cpso-h": 9, "gc-cpso-h": 9}


def check_methods(names: Iterable[str] | None) -> None:
    """Refuse a name that is not a method's."""
    for name in names or ():
        check_choice("a method", name, METHODS)


def own_table(X: Any, y: Any, task: str, name: str = "data") -> Table:
    """Return the rows as a source: half to train on, a quarter to validate, a quarter to test."""
    check_choice("task", task, ("classification", "regression"))
    if len(X) != len(y) or np.ndim(y) != 1:
        raise ValueError(f"y must hold one value for each of the {len(X)} rows of X")
    if pd.isna(np.asarray(y)).any():
        raise ValueError("y has missing values: drop those rows first")
    y = np.asarray(y, dtype=float if task == "regression" else str)
    quarter = len(y) // 4
    sizes = (len(y) - 2 * quarter, quarter, quarter)
    return Table(name, pd.DataFrame(X).rename(columns=str), y, sizes, task, Preprocessor())


def own_methods(
    table: Table,
    names: Iterable[str] | None = None,
    extra: Mapping[str, Any] | None = None,
    nodes: int = NODES,
    evals: int = EVALS,
) -> list[Method]:
    """Return the named methods and the ``extra`` ones, always with the ELM and random search."""
    if names is None:
        too_slow = {"svm"} if len(table.y) > MAX_DEFAULT_SVM_ROWS else set()
        names = [name for name in DEFAULT_METHODS if name not in too_slow]
    names = list(dict.fromkeys(["elm", "random", *names]))
    check_methods(names)
    plain, swarm, auto = {
        "classification": (ELMClassifier, SwarmELMClassifier, AutoELMClassifier),
        "regression": (ELMRegressor, SwarmELMRegressor, AutoELMRegressor),
    }[table.task]
    svm, forest = outside_controls(table.task, Preprocessor().fit_transform(table.X).shape[1])

    def searched(name: str, optimizer: Any, particles: int | None = None) -> Method:
        options = {"n_particles": particles} if particles else None
        model = swarm(nodes, optimizer=optimizer, optimizer_options=options, max_evals=evals)
        return Method(name, model, extras=("stages",))

    known = {
        "elm": Method("ELM", plain(nodes), "train"),
        "elm-all": Method(POOLED, plain(nodes), "pooled"),
        **{name: searched(method_name(name), name, _PARTICLES.get(name)) for name in OPTIMIZERS},
        "auto": Method("AutoELM", auto(), "pooled"),
        "svm": svm,
        "forest": forest,
    }
    methods = [known[name] for name in names]
    for name, entrant in (extra or {}).items():
        if name in [method.name for method in methods]:
            raise ValueError(f"the name {name!r} is taken by a built-in method")
        if isinstance(entrant, BaseEstimator):
            methods.append(Method(name, entrant, "pooled"))
        elif isinstance(entrant, Optimizer):
            methods.append(searched(name, entrant))
        else:
            raise ValueError(f"{name!r} is neither an optimiser nor a scikit-learn estimator")
    return methods


def compare(
    X: Any,
    y: Any,
    task: str,
    *,
    methods: Iterable[str] | None = None,
    extra: Mapping[str, Any] | None = None,
    trials: int = TRIALS,
    seed: int = 0,
    nodes: int = NODES,
    evals: int = EVALS,
    **running: Any,
) -> pd.DataFrame:
    """Compare methods on the same splits of a table; return a row for each method and trial.

    Parameters
    ----------
    X, y : table and column
        X may hold text and missing cells; it is prepared from each split's training rows.
    task : {"classification", "regression"}
    methods : names from ``METHODS``, optional
    extra : dict, optional
        Your own optimisers or scikit-learn estimators, by name.
    trials, seed : int
    nodes, evals : int
        The hidden nodes of every plain and searched ELM, and every search's budget.
    **running
        ``store``, ``workers`` or a Dask ``client``, as ``run_trials`` takes them.
    """
    check_count("trials", trials, 2)
    check_count("seed", seed, 0)
    table = own_table(X, y, task)
    experiment = Experiment(trials, seed, partial(run_trials, **running))
    results = experiment.run([(table, own_methods(table, methods, extra, nodes, evals))])
    return results.drop(columns=["dataset", "stages"])
