"""The FWA paper's experiments, each under both readings of its fitness."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from swarmelm.elm.baselines import curve_svm
from swarmelm.elm.plain import ELMRegressor
from swarmelm.elm.swarm import SwarmELMRegressor
from swarmelm.study.experiment import Experiment, Method, stages
from swarmelm.study.measure import Curve
from swarmelm.study.published import FWA_PLATEAU, FWA_ROWS

# Section 3.2 scores candidates on the training rows. The abstract says test rows, which is a leak.
READINGS = ("train", "test")
NODES, ELM_NODES, ELM_DRAWS = 10, 50, 100
ITERATIONS, PSO_ITERATIONS, LAST_ITERATION = 25, 20, 29
NODE_COUNTS = [*range(1, 21), *range(25, 51, 5)]
SINGLE, EQUAL_PSO, EQUAL_ELM = "ELM, one draw", "PSOELM, equal budget", "ELM, equal budget"
FIXED_SVM = "SVM, default epsilon"


def searched(name: str, optimizer: str, fitness: str, nodes: int, **budget: Any) -> Method:
    """Return an ELM whose candidates are scored on the "train" or the "test" rows."""
    leak = fitness == "test"
    kind = "validation" if leak else "train"
    model = SwarmELMRegressor(nodes, optimizer=optimizer, fitness=kind, **budget)
    return Method(name, model, "leak" if leak else "train", labels={"fitness": fitness})


def fwaelm(fitness: str = "train", nodes: int = NODES, iterations: int = FWA_PLATEAU) -> Method:
    """Return the paper's method."""
    return searched("FWAELM", "fwa", fitness, nodes, max_iter=iterations)


def plain_elm(nodes: int = ELM_NODES, name: str = "ELM") -> Method:
    """Return one draw of a plain ELM."""
    return Method(name, ELMRegressor(nodes), "train", labels={"fitness": "train"})


def svms() -> list[Method]:
    """Return the SVM with its epsilon cross-validated, and with libsvm's default."""
    return [
        Method(name, svm, "train", labels={"fitness": "train"})
        for name, svm in (("SVM", curve_svm()), (FIXED_SVM, curve_svm((0.1,))))
    ]


def run_nodes(
    experiment: Experiment,
    counts: Iterable[int],
    iterations: int = ITERATIONS,
    rows: int = FWA_ROWS,
) -> pd.DataFrame:
    """Run Figure 1: ELM and FWAELM at each count of hidden nodes."""
    methods = [
        method.variant({"nodes": count})
        for count in counts
        for method in (*(fwaelm(f, count, iterations) for f in READINGS), plain_elm(count))
    ]
    return experiment.run([(Curve("sinc", rows), methods)])


def run_iterations(
    experiment: Experiment,
    iterations: int = LAST_ITERATION,
    nodes: int = NODES,
    rows: int = FWA_ROWS,
) -> pd.DataFrame:
    """Run Figure 2: one search a trial, read off after every odd iteration."""
    methods = [replace(fwaelm(f, nodes, iterations), extras=("stages",)) for f in READINGS]
    return stages(experiment.run([(Curve("sinc", rows), methods)])).query("iteration % 2 == 1")


def run_fits(experiment: Experiment, curve: str, iterations: int) -> pd.DataFrame:
    """Run the methods of Figures 3 to 6 on one curve."""
    methods = [*(fwaelm(fitness, NODES, iterations) for fitness in READINGS), plain_elm()]
    return experiment.run([(Curve(curve, FWA_ROWS), methods)])


def run_table(
    experiment: Experiment, iterations: int = FWA_PLATEAU, nodes: int = NODES, rows: int = FWA_ROWS
) -> pd.DataFrame:
    """Run Table 1, and controls that get just the evaluations FWAELM used in the same trial."""
    sinc, tables = Curve("sinc", rows), []
    for fitness in READINGS:
        fireworks = experiment.run([(sinc, [fwaelm(fitness, nodes, iterations)])])
        methods = [
            searched("PSOELM", "pso", fitness, nodes, max_iter=PSO_ITERATIONS),
            searched("ELM", "random", fitness, ELM_NODES, max_evals=ELM_DRAWS),
        ]
        if fitness == "train":
            methods += [*svms(), plain_elm(name=SINGLE)]
        equal = [
            searched(EQUAL_PSO, "pso", fitness, nodes),
            searched("Random search", "random", fitness, nodes),
            searched(EQUAL_ELM, "random", fitness, ELM_NODES),
        ]
        methods += [replace(method, budgets=fireworks["evals"].tolist()) for method in equal]
        tables += [fireworks, experiment.run([(sinc, methods)])]
    return pd.concat(tables, ignore_index=True)
