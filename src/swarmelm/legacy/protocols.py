"""The released ready-made experiments. The notebooks now build their own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from swarmelm.data.uci import UCI_NAMES
from swarmelm.elm.baselines import curve_svm
from swarmelm.elm.levenberg import LMClassifier
from swarmelm.elm.plain import ELMClassifier, ELMRegressor
from swarmelm.elm.swarm import SwarmELMClassifier, SwarmELMRegressor
from swarmelm.optimize import CPSO, PSO, Fireworks, Optimizer, minimize
from swarmelm.papers import fwa
from swarmelm.papers.cpso import dimension, paper_nodes, uci_table
from swarmelm.papers.cpso_claims import GCH, H, S
from swarmelm.papers.functions import FUNCTIONS
from swarmelm.papers.fwa import (
    ELM_NODES,
    EQUAL_ELM,
    EQUAL_PSO,
    FIXED_SVM,
    LAST_ITERATION,
    NODES,
    READINGS,
    SINGLE,
)
from swarmelm.papers.fwa_claims import FireworksResults
from swarmelm.papers.published import CPSO_DATA, FWA_PLATEAU, FWA_ROWS
from swarmelm.study.controls import POOLED, method_name, outside_controls
from swarmelm.study.experiment import Experiment, Method, stages
from swarmelm.study.measure import Curve, trial_seeds

ITERATIONS, PSO_ITERATIONS, ELM_DRAWS, DIMENSION = 50, 20, 100, 30
SWARMS = ("pso", "gcpso", "cpso-s", "cpso-h", "gc-cpso-h")
NODE_COUNTS = [*range(1, 21), *range(25, 51, 5)]
DEFAULT, FIXED_EPSILON = "default", "epsilon fixed"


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
    iterations: int = fwa.ITERATIONS,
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


def run_all(experiment: Experiment, node_counts: list[int]) -> FireworksResults:
    """Run the paper's experiments at its own settings."""
    curves = {"sinc": FWA_PLATEAU, "gaussian": fwa.ITERATIONS}
    return FireworksResults(
        run_nodes(experiment, node_counts),
        run_iterations(experiment),
        pd.concat([run_fits(experiment, *curve) for curve in curves.items()]),
        run_table(experiment),
    )


def cpso_readings(name: str) -> Iterator[Method]:
    """Yield the paper's methods, and then those that each other reading changes."""
    methods = paper_methods(name)
    _, *swarms, lm = methods
    cooperative = [method for method in swarms if method.name in (S, H, GCH)]
    yield from (method.variant({"reading": DEFAULT}) for method in methods)
    for reading, changed, options in (
        ("velocity cap", swarms, {"max_velocity": 0.5}),  # the domain, as in the swarms' source
        ("2n in every swarm", cooperative, {"n_particles": 2 * dimension(name)}),
        ("bests scored again", cooperative, {"rescore": True}),
    ):
        yield from (m.variant({"reading": reading}, optimizer_options=options) for m in changed)
    yield lm.variant({"reading": "linear LM output"}, output="linear")


def fwa_readings() -> Iterator[Method]:
    """Yield FWAELM under each reading of its operators and its fitness, and the SVM under both."""
    for fitness in READINGS:
        for reading, options in (
            (DEFAULT, None),
            ("offsets as printed", {"displacement": "positive"}),
            ("selection by distance", {"selection": "distance"}),
        ):
            yield fwaelm(fitness).variant({"reading": reading}, optimizer_options=options)
    for reading, svm in zip((DEFAULT, FIXED_EPSILON), svms(), strict=True):
        yield replace(svm, name="SVM").variant({"reading": reading})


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
