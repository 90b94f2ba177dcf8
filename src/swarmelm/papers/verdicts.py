"""The rule that turns trials into a verdict on a claim.

A claim faces two tests: one whose rejection confirms it, and one whose rejection refutes it. Each
set of p-values is corrected by Holm's method over the paper's claims of that kind. A claim that is
confirmed is reproduced; failing that, one that is refuted is not reproduced; the rest are
inconclusive. So a missing difference confirms nothing: "equal" has to pass an equivalence test.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from swarmelm.papers.published import CPSO_TRIALS, FWA_TRIALS
from swarmelm.papers.resampling import Sentence
from swarmelm.study.statistics import (
    LEVEL,
    differences,
    half_width,
    holm,
    p_above,
    standard_error,
    wilcoxon,
)

__all__ = ["Claim", "explain", "judge", "same_mean"]

VERDICTS = ("reproduced", "not reproduced", "inconclusive", "only with leak")
REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, ONLY_WITH_LEAK = VERDICTS

# Two means agree within this many standard errors of their difference at the paper's own size.
MEAN_MARGIN = 4.0
# Two methods are alike within about the smallest gap that the CPSO paper calls significant.
ACCURACY_MARGIN = 1.0
# Two errors are alike within 10%, a third of the gain that the FWA paper claims.
ERROR_MARGIN = float(np.log(1.1))
STUDY_SIZES = {"CPSO": CPSO_TRIALS, "FWA": FWA_TRIALS}


@dataclass(frozen=True)
class Evidence:
    """The p-values of the test that would confirm a claim and of the one that would refute it.

    ``limit`` says what keeps them from deciding, should neither. A study that prints all the
    ``sentences`` makes the claim.
    """

    p_for: float
    p_against: float
    limit: str = field(default="", compare=False)
    sentences: tuple[Sentence, ...] = field(default=(), compare=False)

    def printed_if(self, *sentences: Sentence) -> "Evidence":
        return replace(self, sentences=sentences)


@dataclass(frozen=True)
class Claim:
    """What a paper says and where, what we found, and the same with test rows as the fitness.

    A ``core`` claim is a result that the paper argues from, and the others are side matters.
    """

    paper: str
    place: str
    kind: str
    claim: str
    published: str
    ours: str
    evidence: Evidence
    ours_with_leak: str = ""
    evidence_with_leak: Evidence | None = None
    core: bool = True


def same_mean(ours: Any, mean: float, sd: float | None, trials: int) -> Evidence:
    """Weigh "the mean is ``mean``", published from ``trials`` trials.

    Our sd stands in where the paper gives none.
    """
    sd = float(np.std(ours, ddof=1)) if sd is None else sd
    variances = np.array([standard_error(ours) ** 2, sd**2 / trials])
    error, gap = float(np.sqrt(variances.sum())), abs(float(np.mean(ours)) - mean)
    if error == 0:
        return fact(gap == 0)
    freedom = len(ours) - 1.0  # A single published trial has no sd but ours.
    if trials > 1:
        freedom = error**4 / np.sum(variances**2 / [len(ours) - 1, trials - 1])  # Welch
    margin = MEAN_MARGIN * sd * np.sqrt(2 / trials)
    limit = (
        f"The gap is {gap / error:.1f} standard errors, which settles neither corrected test. "
        f"The published mean's own sampling error makes {variances[1] / error**2:.0%} of the "
        "gap's variance, and does not shrink with our trials."
    )
    return Evidence(p_above(margin - gap, error, freedom), 2 * p_above(gap, error, freedom), limit)


def _gap(first: Any, second: Any) -> str:
    gaps, names = differences(first, second), [getattr(s, "name", "") for s in (first, second)]
    return (
        f"{names[0]} minus {names[1]} is {gaps.mean():+.2g} ± {half_width(gaps):.2g} "
        f"in {len(gaps):,} trials"
    )


def higher(
    first: Any,
    second: Any,
    published: tuple[float, float] | None = None,
    test: str = "signed-rank",
) -> Evidence:
    """Weigh "first is higher than second" on paired trials.

    The opposite order refutes it. So does, where we see no advantage, a gap that falls short of
    the ``published`` one, given as (gap, its standard error).
    """
    p_for, p_against = (wilcoxon(first, second, test, side) for side in ("greater", "less"))
    limit = f"{_gap(first, second)}, too near 0 for a corrected rank test."
    if published is not None and p_for > LEVEL:
        limit += f" The published {published[0]:+.2f} has a standard error of {published[1]:.2f}."
        gaps = differences(first, second)
        error = float(np.hypot(standard_error(gaps), published[1]))
        p_against = 2 * min(p_against, p_above(published[0] - gaps.mean(), error, len(gaps) - 1))
    return Evidence(p_for, p_against, limit)


def no_lower(first: Any, second: Any, margin: float, test: str = "signed-rank") -> Evidence:
    """Weigh "first is at least second", give or take ``margin``."""
    gaps = differences(first, second)
    p_for = p_above(gaps.mean() + margin, standard_error(gaps), len(gaps) - 1)
    limit = f"{_gap(first, second)}, too near the margin of {margin:.2g}."
    return Evidence(p_for, wilcoxon(first, second, test, "less"), limit)


def alike(first: Any, second: Any, margin: float, test: str = "signed-rank") -> Evidence:
    """Weigh "first and second are within ``margin``" by two one-sided tests."""
    return all_of([no_lower(first, second, margin, test), no_lower(second, first, margin, test)])


def fact(holds: bool) -> Evidence:
    """Weigh a claim that arithmetic settles."""
    return Evidence(float(not holds), float(holds))


def all_of(parts: Iterable[Evidence]) -> Evidence:
    """Weigh a claim that needs every part to hold, and that one failing part refutes."""
    parts = list(parts)
    p_against = min(part.p_against for part in parts) * len(parts)
    weakest = max(parts, key=lambda part: part.p_for)
    sentences = tuple(sentence for part in parts for sentence in part.sentences)
    return Evidence(weakest.p_for, min(p_against, 1.0), weakest.limit, sentences)


def judge(claims: Iterable[Claim]) -> pd.DataFrame:
    """Return a row for each claim, with its verdict and its corrected p-values."""
    claims = list(claims)
    table = pd.DataFrame(map(vars, claims)).drop(columns=["evidence", "evidence_with_leak", "core"])
    unleaked = _decide(table, [claim.evidence for claim in claims])
    leaky = _decide(table, [claim.evidence_with_leak or claim.evidence for claim in claims])
    can_leak = np.array([claim.evidence_with_leak is not None for claim in claims])
    rescued = can_leak & (leaky["verdict"] == REPRODUCED) & (unleaked["verdict"] != REPRODUCED)
    return table.assign(
        verdict=unleaked["verdict"].mask(rescued, ONLY_WITH_LEAK),
        without_leak=unleaked["verdict"].where(can_leak, ""),
        with_leak=leaky["verdict"].where(can_leak, ""),
        p_for=unleaked["p_for"],
        p_against=unleaked["p_against"],
    )


def explain(claims: list[Claim], rng: np.random.Generator, studies: int = 2000) -> pd.DataFrame:
    """Return ``judge``'s table with ``core``, ``replication_probability`` and ``limited_by``."""
    draws = {paper: rng.random((studies, size)) for paper, size in STUDY_SIZES.items()}

    def probability(claim: Claim) -> float:
        printed = [sentence(draws[claim.paper]) for sentence in claim.evidence.sentences]
        return float(np.all(printed, axis=0).mean()) if printed else np.nan

    table = judge(claims)
    limits = [claim.evidence.limit for claim in claims]
    return table.assign(
        core=[claim.core for claim in claims],
        replication_probability=[probability(claim) for claim in claims],
        limited_by=np.where(table["verdict"] == INCONCLUSIVE, limits, ""),
    )


def _decide(table: pd.DataFrame, evidence: list[Evidence]) -> pd.DataFrame:
    p = pd.DataFrame(map(vars, evidence))[["p_for", "p_against"]]
    p = p.groupby([table["paper"], table["kind"]]).transform(holm)
    settled = [p["p_for"] <= LEVEL, p["p_against"] <= LEVEL]
    return p.assign(verdict=np.select(settled, [REPRODUCED, NOT_REPRODUCED], INCONCLUSIVE))
