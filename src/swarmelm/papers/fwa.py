"""The FWA paper's protocol: its sizes, its optimiser, and the two readings of its fitness."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.base import clone

from swarmelm.data.curves import noise_floor
from swarmelm.elm.baselines import curve_svm
from swarmelm.optimize import Fireworks
from swarmelm.papers.published import FWA_ROWS
from swarmelm.study.experiment import Method

__all__ = [
    "ELM_NODES",
    "EQUAL_ELM",
    "EQUAL_PSO",
    "FIXED_SVM",
    "ITERATIONS",
    "LAST_ITERATION",
    "NODES",
    "READINGS",
    "READING_TITLES",
    "SINGLE",
    "SVM_HALVES",
    "both_readings",
    "fireworks_of",
    "join_svm_halves",
    "steady_score",
]

# Section 3.2 scores candidates on the training rows. The abstract says test rows, which is a leak.
READINGS = ("train", "test")
READING_TITLES = {"train": "Fitness on training rows", "test": "Fitness on test rows (a leak)"}
NODES, ELM_NODES, LAST_ITERATION = 10, 50, 29
ITERATIONS = 25
SINGLE, EQUAL_PSO, EQUAL_ELM = "ELM, one draw", "PSOELM, equal budget", "ELM, equal budget"
FIXED_SVM = "SVM, default epsilon"
# The grid at the default epsilon is part of the SVM's whole grid, so it is searched only once.
SVM_HALVES = (
    Method("SVM", curve_svm(epsilons=(0.15, 0.2)), extras=("cv_score",)),
    Method(FIXED_SVM, curve_svm(epsilons=(0.1,)), extras=("cv_score",)),
)


def fireworks_of(parameters: Mapping[str, Any]) -> Fireworks:
    """Return the paper's optimiser, set as a notebook's ``parameters`` say."""
    same_name = ("min_share", "max_share", "amplitude", "displacement", "selection")
    return Fireworks(
        n_particles=parameters["fireworks"],
        n_sparks=parameters["sparks"],
        **{name: parameters[name] for name in same_name},
    )


def both_readings(methods: Iterable[Method], leak: bool = True) -> list[Method]:
    """Fit each method on the training set and, with ``leak``, search again on the test set.

    The label ``fitness`` says which: "train", or "test" for the data leakage.
    """
    readings = []
    for method in methods:
        readings.append(replace(method, rows="train", labels={"fitness": "train"} | method.labels))
        if leak and hasattr(method.estimator, "fitness"):
            searched = clone(method.estimator).set_params(fitness="validation")
            labels = {"fitness": "test"} | method.labels
            readings.append(replace(method, estimator=searched, rows="leak", labels=labels))
    return readings


def join_svm_halves(results: pd.DataFrame) -> pd.DataFrame:
    """Make "SVM" the whole grid's winner: in each trial, the half that cross-validates better."""
    joined = results.copy()
    halves = results[results["method"].isin(half.name for half in SVM_HALVES)]
    scores = results.columns.intersection(["train_rmse", "test_rmse", "profile"])
    for _, pair in halves.groupby("trial"):
        winner = pair["cv_score"].idxmax()
        for whole in pair.index[pair["method"] == "SVM"]:
            joined.loc[whole, scores] = results.loc[winner, scores]
            joined.loc[whole, "seconds"] = pair["seconds"].sum()
    return joined.drop(columns="cv_score", errors="ignore")


def steady_score(trial: dict[str, Any]) -> str:
    """Return what every processor agrees on about a trial.

    The fireworks' amplitudes magnify rounding errors, so only a search's start is exact.
    """
    if pd.isna(trial.get("first_fitness")):
        return f"{trial['test_rmse']:.2g}"
    side = "under" if trial["test_rmse"] < 3 * noise_floor(NODES, FWA_ROWS) else "over"
    return f"starts at {trial['first_fitness']:.4f}, ends {side} three times the noise floor"
