"""Every checkable claim of the FWA paper, weighed with and without test rows as the fitness."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from swarmelm.data.curves import NOISE_SD, X_LIMIT
from swarmelm.papers import fwa
from swarmelm.papers.published import (
    FWA_BEST_NODES,
    FWA_PLATEAU,
    FWA_REDUCTION,
    FWA_RESULTS,
    FWA_ROWS,
    FWA_TRIALS,
)
from swarmelm.papers.resampling import ahead, resample
from swarmelm.papers.verdicts import (
    ERROR_MARGIN,
    Claim,
    Evidence,
    alike,
    all_of,
    fact,
    higher,
    no_lower,
    same_mean,
)
from swarmelm.study.experiment import by_trial
from swarmelm.study.statistics import p_above

__all__ = ["FireworksResults", "fwa_claims"]

Finding = tuple[str, Evidence]


class Row(NamedTuple):
    """A claim, and what we find under one reading of the fitness."""

    place: str
    kind: str
    claim: str
    published: str
    finding: Finding
    core: bool = True


@dataclass(frozen=True)
class FireworksResults:
    """The trials behind Figure 1, Figure 2, Figures 3 to 6 and Table 1."""

    nodes: pd.DataFrame
    iterations: pd.DataFrame
    fits: pd.DataFrame
    table: pd.DataFrame

    def __post_init__(self) -> None:
        if missing := sorted({*FWA_BEST_NODES.values(), fwa.ELM_NODES} - set(self.nodes["nodes"])):
            raise ValueError(f"node_counts must include {missing}, which the claims are about")


def fwa_claims(results: FireworksResults, draws: int = FWA_TRIALS) -> Iterator[Claim]:
    """Yield the paper's claims, taking Table 1 for means over this many ``draws`` of the data."""
    unleaked, leaky = (list(_rows(_under(results, reading), draws)) for reading in fwa.READINGS)
    for row, leaked in zip(unleaked, leaky, strict=True):
        leak = leaked.finding if leaked.finding != row.finding else ("", None)
        yield Claim("FWA", *row[:4], *row.finding, leak[0], leak[1], row.core)
    yield from internal_checks()


def _under(results: FireworksResults, reading: str) -> FireworksResults:
    """Keep one reading's trials, and those of the methods that have no fitness to leak into."""

    def keep(table: pd.DataFrame) -> pd.DataFrame:
        has_reading = table["method"].isin(table.loc[table["fitness"] == reading, "method"])
        return table[(table["fitness"] == reading) | ~has_reading]

    return FireworksResults(*(keep(getattr(results, part.name)) for part in fields(results)))


def _means(*errors: pd.Series) -> str:
    return " against ".join(f"{error.mean():.4f}" for error in errors)


def _lower(first: pd.Series, *others: pd.Series) -> Finding:
    rival = min(others, key=np.mean)
    evidence = all_of(higher(np.log(other), np.log(first)) for other in others)
    return _means(first, rival), evidence.printed_if(*(ahead(other, first) for other in others))


def _level(first: pd.Series, *others: pd.Series) -> Finding:
    def prints(draws: np.ndarray) -> np.ndarray:
        logs = np.log([resample(errors, draws).mean(axis=1) for errors in (first, *others)])
        return (abs(logs - logs[0]) < ERROR_MARGIN).all(axis=0)

    evidence = all_of(alike(np.log(first), np.log(other), ERROR_MARGIN) for other in others)
    furthest = max(others, key=lambda other: abs(other.mean() - first.mean()))
    return _means(first, furthest), evidence.printed_if(prints)


def _slower(first: pd.Series, second: pd.Series) -> Finding:
    slower = first.median() > second.median()  # a p-value on times would differ from run to run
    evidence = fact(slower).printed_if(ahead(first, second))
    return "a longer median time" if slower else "no longer median time", evidence


def _minimum(errors: pd.DataFrame, nodes: int) -> Finding:
    logs, others = np.log(errors), errors.columns.drop(nodes)
    evidence = all_of(no_lower(logs[other], logs[nodes], ERROR_MARGIN) for other in others)
    sentences = (ahead(errors[other], errors[nodes]) for other in others)
    return f"{errors.mean().idxmin()} nodes", evidence.printed_if(*sentences)


def _reduction(new: pd.Series, old: pd.Series, draws: int = FWA_TRIALS) -> Finding:
    ratio = new.mean() / old.mean()
    # The delta method: values whose mean is the reduction, and whose spread gives its error.
    values = 100 * (1 - ratio - (new - ratio * old) / old.mean())
    return f"{values.mean():.1f}%", same_mean(values, FWA_REDUCTION, None, draws)


def _comparison(
    place: str, claim: str, finding: Finding, published: str = "in words", core: bool = True
) -> Row:
    return Row(place, "comparison", claim, published, finding, core)


# Times, training errors and the shapes of curves are side matters.
_aside = partial(_comparison, core=False)


def _rows(results: FireworksResults, draws: int) -> Iterator[Row]:
    yield from _figure1(results.nodes)
    yield from _figure2(results.iterations)
    yield from _figures3to6(results.fits)
    yield from _table1(results.table, draws)


def _figure1(results: pd.DataFrame) -> Iterator[Row]:
    errors = {m: by_trial(table, "test_rmse", "nodes") for m, table in results.groupby("method")}
    row: Callable[..., Row] = partial(_comparison, "Section 4.1, Figure 1")
    for method, nodes in FWA_BEST_NODES.items():
        words = f"{method}'s test error is least at {nodes} nodes"
        yield row(words, _minimum(errors[method], nodes), f"{nodes} nodes")
    swarm, plain = errors["FWAELM"], errors["ELM"]
    few, many = FWA_BEST_NODES.values()
    words = f"FWAELM at {few} nodes has a lower error than ELM at {many}"
    yield row(words, _lower(swarm[few], plain[many]))
    words = f"FWAELM's least error is {FWA_REDUCTION}% under ELM's least"
    least, plain_least = (table[table.mean().idxmin()] for table in (swarm, plain))
    yield Row(
        "Section 4.1, Figure 1", "mean", words, f"{FWA_REDUCTION}%", _reduction(least, plain_least)
    )
    for method, nodes in FWA_BEST_NODES.items():
        table = errors[method]
        words = f"{method}'s error stays level from {nodes} to {fwa.ELM_NODES} nodes"
        yield row(words, _level(table[nodes], *(table[k] for k in table if k > nodes)), core=False)


def _figure2(results: pd.DataFrame) -> Iterator[Row]:
    row: Callable[..., Row] = partial(_aside, "Section 4.2, Figure 2")
    for metric, name in (("train_rmse", "training"), ("test_rmse", "test")):
        errors = by_trial(results, metric, "iteration")
        words = f"The {name} error falls from 1 to {FWA_PLATEAU} iterations"
        yield row(words, _lower(errors[FWA_PLATEAU], errors[1]))
        words = f"The {name} error has levelled off by {FWA_PLATEAU} iterations"
        yield row(words, _level(errors[FWA_PLATEAU], errors[fwa.LAST_ITERATION]))
    seconds = by_trial(results, "seconds", "iteration")
    yield row("More iterations take longer", _slower(seconds[fwa.LAST_ITERATION], seconds[1]))


def _figures3to6(results: pd.DataFrame) -> Iterator[Row]:
    for curve, title, place in (
        ("sinc", "sinC", "3 and 4"),
        ("gaussian", "the Gaussian", "5 and 6"),
    ):
        errors = by_trial(results[results["dataset"] == curve], "test_rmse")
        words = f"FWAELM fits {title} better than ELM"
        finding = _lower(errors["FWAELM"], errors["ELM"])
        yield _comparison(f"Section 4.3, Figures {place}", words, finding)
    profiles = by_trial(results[results["dataset"] == "sinc"], "profile")
    peaks = profiles.map(max)
    words = "FWAELM's fit of sinC is steadier along x: its worst stretch is better than ELM's"
    yield _aside("Section 4.3, Figure 4", words, _lower(peaks["FWAELM"], peaks["ELM"]))
    squares = np.stack(profiles["ELM"]) ** 2
    x = np.arange(-X_LIMIT, X_LIMIT) + 0.5
    named = (x < -6) | (np.abs(x) < 1) | (x > 8)
    elsewhere, there = (
        pd.Series(squares[:, cells].mean(axis=1) ** 0.5) for cells in (~named, named)
    )
    words = "ELM's errors on sinC are smaller away from 0, [-10, -6] and [8, 10]"
    yield _aside("Section 4.3, Figure 3", words, _lower(elsewhere, there))


def _table1(results: pd.DataFrame, draws: int) -> Iterator[Row]:
    for metric, name in (("train_rmse", "Training"), ("test_rmse", "Test")):
        errors = by_trial(results, metric)
        for method, mean in FWA_RESULTS[f"paper_{metric}"].items():
            finding = _means(errors[method]), same_mean(errors[method], mean, None, draws)
            words = f"{name} RMSE of {method}"
            yield Row("Table 1", "mean", words, f"{mean:.4f}", finding, core=name == "Test")
    swarm, paper = errors["FWAELM"], FWA_RESULTS["paper_test_rmse"]
    words = f"FWAELM's test error is {FWA_REDUCTION}% under ELM's"
    finding = _reduction(swarm, errors["ELM"], draws)
    yield Row("Abstract, Table 1", "mean", words, f"{FWA_REDUCTION}%", finding)
    row: Callable[..., Row] = partial(_comparison, "Section 4.4, Table 1")
    rivals = paper.drop("FWAELM")
    words = "FWAELM has the least test error of the four methods"
    finding = _lower(swarm, *(errors[rival] for rival in rivals.index))
    yield row(words, finding, _means(paper[["FWAELM"]], rivals.nsmallest(1)))
    words = f"FWAELM with {fwa.NODES} nodes does as well as ELM with {fwa.ELM_NODES}"
    evidence = no_lower(np.log(errors["ELM"]), np.log(swarm), ERROR_MARGIN)
    evidence = evidence.printed_if(ahead(np.log(errors["ELM"]), np.log(swarm), ERROR_MARGIN))
    printed = _means(paper[["FWAELM"]], paper[["ELM"]])
    yield row(words, (_means(swarm, errors["ELM"]), evidence), printed)
    words = "Drawing ELMs for much longer leaves their best error as it is"
    yield _aside("Section 4.1", words, _level(errors["ELM"], errors[fwa.EQUAL_ELM]))
    seconds = by_trial(results, "seconds")
    finding = _slower(seconds["FWAELM"], seconds[fwa.SINGLE])
    yield _aside("Section 5", "FWAELM takes longer to train than one ELM", finding)


def internal_checks() -> Iterator[Claim]:
    """Yield the claims that the paper's own numbers settle."""
    check = partial(Claim, "FWA", "Table 1", "internal", core=False)
    errors = FWA_RESULTS["paper_test_rmse"]
    reduction = round(100 * (1 - errors["FWAELM"] / errors["ELM"]), 2)
    words = "The stated reduction follows from the table's test errors"
    yield check(words, f"{FWA_REDUCTION}%", f"{reduction}%", fact(reduction == FWA_REDUCTION))

    # Each fitted number absorbs one row's noise at most. The RMSE of n uniform draws has a
    # relative variance of 1 / (5 n).
    floor = NOISE_SD * np.sqrt(1 - 3 * fwa.NODES / FWA_ROWS)
    error = NOISE_SD / np.sqrt(5 * FWA_ROWS * FWA_TRIALS)
    for method in ("FWAELM", "PSOELM"):
        printed = FWA_RESULTS.loc[method, "paper_train_rmse"]
        above, below = (p_above(s * (printed - floor), error, np.inf) for s in (1, -1))
        evidence = Evidence(above, below)
        words = f"{method}'s training RMSE can be a mean over {FWA_TRIALS} fresh draws of the noise"
        yield check(words, f"{printed:.4f}", f"at least {floor:.4f} ± {error:.4f}", evidence)
