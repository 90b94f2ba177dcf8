"""The other fair readings of the CPSO paper, as changes to its methods or to its data."""

from collections.abc import Iterator
from dataclasses import replace

from swarmelm.elm.levenberg import LMClassifier
from swarmelm.optimize import CPSO, PSO
from swarmelm.papers.cpso import dimension, uci_table
from swarmelm.study.experiment import Method
from swarmelm.study.measure import Table

__all__ = ["GLASS_READING", "GLASS_SIZES", "other_readings"]

# With 57 test rows all of Table 6's means can occur, and Table 2's 114 is twice 57.
GLASS_READING, GLASS_SIZES = "Glass split 100 / 57 / 57", (100, 57, 57)


def other_readings(
    name: str, methods: list[Method], *, swarms: bool = True
) -> Iterator[tuple[Table, list[Method]]]:
    """Yield a plan of the methods that each reading changes, labelled with that ``reading``.

    The readings of the ``swarms`` cost a dozen times the default, so they can be left out.
    """
    changed = []
    for method in methods:
        if isinstance(method.estimator, LMClassifier):
            changed.append(method.variant({"reading": "linear LM output"}, output="linear"))
            changed.append(method.variant({"reading": "LM starts at half scale"}, start_scale=0.5))
        swarm = getattr(method.estimator, "optimizer", None)
        if not (swarms and isinstance(swarm, PSO | CPSO)):
            continue
        changed.append(method.variant({"reading": "E-ELM's norm rule"}, norm_tolerance=0.02))
        optimizers = {"velocity cap": replace(swarm, max_velocity=0.5)}
        if isinstance(swarm, CPSO):
            optimizers["2n in every swarm"] = replace(swarm, n_particles=2 * dimension(name))
            optimizers["bests scored again"] = replace(swarm, rescore=True)
        changed += [method.variant({"reading": k}, optimizer=v) for k, v in optimizers.items()]
    yield uci_table(name), changed
    if name == "glass":
        table = replace(uci_table(name), sizes=GLASS_SIZES)
        yield table, [method.variant({"reading": GLASS_READING}) for method in methods]
