"""The papers' protocol on any table: paired splits, equal budgets and controls."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier, DummyRegressor

from swarmelm.checks import check_count
from swarmelm.data.files import Problem
from swarmelm.data.preprocessing import Preprocessor
from swarmelm.elm.auto import AutoELMClassifier, AutoELMRegressor
from swarmelm.elm.baselines import HalvingSearch
from swarmelm.elm.plain import ELMClassifier, ELMRegressor
from swarmelm.elm.swarm import SwarmELMClassifier, SwarmELMRegressor
from swarmelm.jobs.runner import run_trials
from swarmelm.optimize.driver import OPTIMIZERS, make_optimizer
from swarmelm.study.cautions import cautions
from swarmelm.study.controls import POOLED, method_name, outside_controls
from swarmelm.study.design import TRIALS, Design, LastValue, make_design, measure
from swarmelm.study.experiment import Experiment, Method
from swarmelm.study.measure import Table
from swarmelm.study.scores import find_metric

__all__ = ["METHODS", "baselines", "compare", "design_of", "own_methods", "own_table"]

_NO_OPTIMIZERS = ("elm", "elm-all", "lbfgs", "auto", "svm", "forest")
METHODS = (*_NO_OPTIMIZERS, *OPTIMIZERS)
DEFAULT_METHODS = ("elm", "elm-all", "random", "pso", "gc-cpso-h", "auto", "svm", "forest")
NODES, EVALS = 20, 5000
# The SVM's time grows with the square of the rows.
MAX_WHOLE_GRID_ROWS, MAX_DEFAULT_SVM_ROWS = 3000, 5000

# The paper's 2n particles would use up the budget at once on a wide table, so an iteration gets
# about 100 evaluations instead. The cooperative methods have ten or eleven swarms.
_PARTICLES = dict.fromkeys(("pso", "gcpso", "random", "de", "bbfwa"), 100)
_PARTICLES |= {"cpso-s": 10, "cpso-h": 9, "gc-cpso-h": 9}


def check_methods(names: Iterable[str] | None) -> None:
    """Refuse a name that is not a method's."""
    for name in set(names or ()) - set(METHODS):
        try:
            make_optimizer(name)
        except ValueError as error:
            raise ValueError(f"unless it is {', '.join(_NO_OPTIMIZERS)}, {error}") from None


def own_table(X: Any, y: Any, task: str, name: str = "data") -> Table:
    """Return the rows as a source: half to train on, a quarter to validate, a quarter to test."""
    rows, quarter = make_design(X, y, task), len(y) // 4
    sizes = (len(y) - 2 * quarter, quarter, quarter)
    return Table(name, rows.X, rows.y, sizes, task, Preprocessor())


def design_of(problem: Problem, test: Problem | None = None, **splitting: Any) -> Design:
    """Return the design of what a file held. A column that was set aside names the groups."""

    def rows(read: Problem) -> tuple[pd.DataFrame, Any]:
        return pd.concat([read.X, read.aside, read.unused], axis=1), read.y

    splitting |= {"group": next(iter(problem.aside), None), "test": test and rows(test)}
    return make_design(*rows(problem), problem.task, unused=list(problem.unused), **splitting)


def baselines(design: Design) -> list[Method]:
    """Return the predictions that need no model, which any method has to beat."""
    constant = Method("Majority class", DummyClassifier(), "pooled")
    if design.task == "regression":
        constant = Method("Mean value", DummyRegressor(), "pooled")
    return [constant, Method("Last value", LastValue())] if design.ordered else [constant]


def own_methods(
    table: Design | Table,
    names: Iterable[str] | None = None,
    extra: Mapping[str, Any] | None = None,
    nodes: int = NODES,
    evals: int = EVALS,
) -> list[Method]:
    """Return the named methods and the ``extra`` ones, always with the ELM and random search."""
    if names is None:
        too_slow = {"svm"} if len(table.y) > MAX_DEFAULT_SVM_ROWS else set()
        names = [name for name in DEFAULT_METHODS if name not in too_slow]
    names = list(dict.fromkeys(["elm", "random", *map(str.lower, names)]))
    check_methods(names)
    plain, swarm, auto = {
        "classification": (ELMClassifier, SwarmELMClassifier, AutoELMClassifier),
        "regression": (ELMRegressor, SwarmELMRegressor, AutoELMRegressor),
    }[table.task]
    svm, forest = outside_controls(table.task, Preprocessor().fit_transform(table.X).shape[1])
    if len(table.y) > MAX_WHOLE_GRID_ROWS:
        grid = svm.estimator
        halving = HalvingSearch(
            grid.estimator, grid.param_grid, cv=grid.cv, return_train_score=False
        )
        svm = replace(svm, estimator=halving)

    def searched(name: str, optimizer: Any, particles: int | None = None) -> Method:
        options = {"n_particles": particles} if particles else None
        model = swarm(nodes, optimizer=optimizer, optimizer_options=options, max_evals=evals)
        return Method(name, model, extras=("stages",))

    known = {
        "elm": Method("ELM", plain(nodes), "train"),
        "elm-all": Method(POOLED, plain(nodes), "pooled"),
        "auto": Method("AutoELM", auto(), "pooled"),
        "svm": svm,
        "forest": forest,
    }
    methods = [known.get(n) or searched(method_name(n), n, _PARTICLES.get(n)) for n in names]
    for name, entrant in (extra or {}).items():
        if name in [method.name for method in methods]:
            raise ValueError(f"the name {name!r} is taken by a built-in method")
        if isinstance(entrant, BaseEstimator):
            methods.append(_on_budget(name, entrant, evals))
        elif hasattr(entrant, "search") or hasattr(entrant, "evolve"):  # Ours, or mealpy's.
            methods.append(searched(name, entrant))
        else:
            raise ValueError(f"{name!r} is neither an optimiser nor a scikit-learn estimator")
    return methods


def _on_budget(name: str, estimator: Any, evals: int) -> Method:
    """Return a user's estimator as a method, with the common budget for any search in it."""
    estimator = clone(estimator)
    for part in (estimator, *estimator.get_params().values()):
        if isinstance(part, SwarmELMClassifier | SwarmELMRegressor):
            part.set_params(max_evals=evals, max_iter=None)
    if hasattr(estimator, "staged_models"):
        return Method(name, estimator, extras=("stages",))
    return Method(name, estimator, "pooled")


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
    group: Any = None,
    ordered: bool = False,
    test: tuple[Any, Any] | None = None,
    cv: int | None = None,
    lags: int | None = None,
    metric: str | None = None,
    predictions: bool = False,
    **running: Any,
) -> pd.DataFrame:
    """Compare methods on the same splits of a table; return a row for each method and trial.

    ``attrs["baseline"]`` has the mean score of a guess without a model. With any option from
    ``group`` to ``metric``, that guess has rows too.

    Parameters
    ----------
    X, y : table and column
        X may hold text and missing cells; it is prepared from each split's training rows.
    task : {"classification", "regression"}
    methods : names from ``METHODS`` or of mealpy's optimisers, optional
    extra : dict, optional
        Your own optimisers or scikit-learn estimators, by name.
    trials, seed : int
    nodes, evals : int
        The hidden nodes of every plain and searched ELM, and every search's budget.
    group : a column of X, or a label for each row, optional
        Keep the rows of a group on one side of every split.
    ordered : bool
        Validate and test on later rows than those trained on.
    test : (X, y), optional
        The test set of every trial.
    cv : int, optional
        Stratified folds, repeated until there are at least ``trials``.
    lags : int, optional
        Forecast y from this many earlier rows, in order. X may then be None.
    metric : str, optional
        The score to judge by. Every metric has a column; ``attrs["metric"]`` names this one's.
    predictions : bool
        Add a column with each trial's list of (true, predicted, number of test rows).
    **running
        ``store``, ``workers`` or a Dask ``client``, as ``run_trials`` takes them.
    """
    check_count("seed", seed, 0)
    splitting = {"group": group, "ordered": ordered, "test": test, "cv": cv, "lags": lags}
    design = make_design(X, y, task, trials=trials, **splitting)
    for caution in cautions(design, metric):
        warnings.warn(caution, stacklevel=2)
    trivial, column = baselines(design), find_metric(metric, task).column
    plan: Any = [(design, [*trivial, *own_methods(design, methods, extra, nodes, evals)])]
    experiment = Experiment(design.count(trials), seed, partial(run_trials, **running))
    unwanted = ["dataset", "stages"] + ["predictions"] * (not predictions)
    results = experiment.run(plan, measure=measure).drop(columns=unwanted)
    is_trivial = results["method"].isin([method.name for method in trivial])
    baseline = results[is_trivial].groupby("method")[column].mean().to_dict()
    if group is None and not (ordered or test or cv or lags or metric):
        results = results[~is_trivial].reset_index(drop=True)  # Released programs count the rows.
    results.attrs = {"metric": column, "test_share": design.test_share, "baseline": baseline}
    return results
