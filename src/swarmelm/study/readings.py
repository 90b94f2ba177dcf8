"""The second fair readings of the two papers, each to be run on its own."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from swarmelm.study import cpso, fwa
from swarmelm.study.cpso_claims import GCH, H, S, cpso_claims
from swarmelm.study.experiment import Method
from swarmelm.study.verdicts import judge

DEFAULT, FIXED_EPSILON = "default", "epsilon fixed"


def cpso_readings(name: str) -> Iterator[Method]:
    """Yield the paper's methods, and then those that each other reading changes."""
    methods = cpso.paper_methods(name)
    _, *swarms, lm = methods
    cooperative = [method for method in swarms if method.name in (S, H, GCH)]
    yield from (method.variant({"reading": DEFAULT}) for method in methods)
    for reading, changed, options in (
        ("velocity cap", swarms, {"max_velocity": 0.5}),  # the domain, as in the swarms' source
        ("2n in every swarm", cooperative, {"n_particles": 2 * cpso.dimension(name)}),
        ("bests scored again", cooperative, {"rescore": True}),
    ):
        yield from (m.variant({"reading": reading}, optimizer_options=options) for m in changed)
    yield lm.variant({"reading": "linear LM output"}, output="linear")


def fwa_readings() -> Iterator[Method]:
    """Yield FWAELM under each reading of its operators and its fitness, and the SVM under both."""
    for fitness in fwa.READINGS:
        for reading, options in (
            (DEFAULT, None),
            ("offsets as printed", {"displacement": "positive"}),
            ("selection by distance", {"selection": "distance"}),
        ):
            yield fwa.fwaelm(fitness).variant({"reading": reading}, optimizer_options=options)
    for reading, svm in zip((DEFAULT, FIXED_EPSILON), fwa.svms(), strict=True):
        yield replace(svm, name="SVM").variant({"reading": reading})


def verdicts_by_reading(results: pd.DataFrame) -> pd.DataFrame:
    """Judge the CPSO claims once for each reading, with the methods that it changes swapped in."""
    default, judged = results[results["reading"] == DEFAULT], {}
    for reading, changed in results.groupby("reading", sort=False):
        swapped = pd.concat([changed, default[~default["method"].isin(changed["method"])]])
        judged[reading] = judge(cpso_claims(swapped))
    judged["rank-sum test"] = judge(cpso_claims(default, "rank-sum"))
    table = pd.concat(judged, names=["reading"]).reset_index(level=0).query("kind != 'internal'")
    usual = table[table["reading"] == DEFAULT].set_index("claim")["verdict"]
    return table.assign(default_verdict=table["claim"].map(usual)).reset_index(drop=True)
