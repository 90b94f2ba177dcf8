"""The CPSO paper's experiment, and the controls that it lacks."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from swarmelm.data.uci import UCI_NAMES, load_scaled
from swarmelm.elm.baselines import random_forest, tuned_svm
from swarmelm.elm.levenberg import LMClassifier
from swarmelm.elm.plain import ELMClassifier
from swarmelm.elm.swarm import SwarmELMClassifier
from swarmelm.study.experiment import Experiment, Method
from swarmelm.study.measure import Table
from swarmelm.study.published import CPSO_DATA, CPSO_RESULTS

ITERATIONS = 50
SWARMS = ("pso", "gcpso", "cpso-s", "cpso-h", "gc-cpso-h")
RANDOM, POOLED, SVM, FOREST = "Random search", "ELM, all rows", "SVM", "Random forest"


def method_name(optimizer: str) -> str:
    """Return what tables call an ELM searched by ``optimizer``."""
    return RANDOM if optimizer == "random" else f"{optimizer.upper()}-ELM"


def uci_table(name: str) -> Table:
    """Return a data set with the split sizes of the paper's Table 2."""
    X, y = load_scaled(name)
    train, validation, test = CPSO_DATA.loc[name, ["train", "validation", "test"]].tolist()
    return Table(name, X, y, (train, validation, test))


def paper_nodes(name: str, method: str = "PSO-ELM") -> int:
    """Return the paper's number of hidden nodes; its five swarms share one."""
    return int(CPSO_RESULTS.loc[(name, method), "paper_nodes"])


def dimension(name: str) -> int:
    """Return n, the length of the search vector at the paper's size."""
    return paper_nodes(name) * (int(CPSO_DATA.loc[name, "features"]) + 1)


def swarm_method(
    name: str, optimizer: str, iterations: int = ITERATIONS, nodes: int | None = None
) -> Method:
    """Return the ELM that ``optimizer`` searches on the data set ``name``."""
    model = SwarmELMClassifier(nodes or paper_nodes(name), optimizer=optimizer, max_iter=iterations)
    return Method(method_name(optimizer), model, extras=("stages",))


def at_paper_budget(name: str, optimizer: str, labels: dict[str, Any], **options: Any) -> Method:
    """Return a method that gets the paper's evaluations, in however many iterations."""
    budget = {"max_iter": None, "max_evals": 2 * dimension(name) * ITERATIONS}
    return swarm_method(name, optimizer).variant(labels, optimizer_options=options, **budget)


def paper_methods(
    name: str, iterations: int = ITERATIONS, nodes: int | None = None
) -> list[Method]:
    """Return the seven methods of Tables 3 to 8; ``nodes`` replaces the paper's counts."""
    return [
        Method("ELM", ELMClassifier(nodes or paper_nodes(name, "ELM")), rows="train"),
        *(swarm_method(name, optimizer, iterations, nodes) for optimizer in SWARMS),
        Method("LM", LMClassifier(nodes or paper_nodes(name, "LM"))),
    ]


def outside_controls(task: str, n_features: int) -> list[Method]:
    """Return the tuned SVM and the random forest, which get the validation rows to train on."""
    return [
        Method(SVM, tuned_svm(task, n_features), rows="pooled"),
        Method(FOREST, random_forest(task), rows="pooled"),
    ]


def controls(name: str) -> list[Method]:
    """Return the four controls."""
    return [
        swarm_method(name, "random"),
        Method(POOLED, ELMClassifier(paper_nodes(name, "ELM")), rows="pooled"),
        *outside_controls("classification", int(CPSO_DATA.loc[name, "features"])),
    ]


def run_tables(
    experiment: Experiment,
    names: Iterable[str] = UCI_NAMES,
    iterations: int = ITERATIONS,
    nodes: int | None = None,
) -> pd.DataFrame:
    """Run the paper's methods on these data sets."""
    return experiment.run((uci_table(n), paper_methods(n, iterations, nodes)) for n in names)
