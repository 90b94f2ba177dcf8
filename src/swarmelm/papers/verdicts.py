"""The rule that turns trials into a verdict on a claim.

A claim faces two tests: one whose rejection confirms it, and one whose rejection refutes it. Each
set of p-values is corrected by Holm's method over the paper's claims of that kind. A claim that is
confirmed is reproduced; failing that, one that is refuted is not reproduced; the rest are
inconclusive. So a missing difference confirms nothing: "equal" has to pass an equivalence test.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from swarmelm.study.statistics import LEVEL, differences, holm, p_above, standard_error, wilcoxon

__all__ = ["Claim", "judge", "same_mean"]

VERDICTS = ("reproduced", "not reproduced", "inconclusive", "only with leak")
REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, ONLY_WITH_LEAK = VERDICTS

# Two means agree within this many standard errors of their difference at the paper's own size.
MEAN_MARGIN = 4.0
# Two methods are alike within about the smallest gap that the CPSO paper calls significant.
ACCURACY_MARGIN = 1.0
# Two errors are alike within 10%, a third of the gain that the FWA paper claims.
ERROR_MARGIN = float(np.log(1.1))


@dataclass(frozen=True)
class Evidence:
    """The p-values of the test that would confirm a claim and of the one that would refute it."""

    p_for: float
    p_against: float


@dataclass(frozen=True)
class Claim:
    """What a paper says and where, what we found, and the same with test rows as the fitness."""

    paper: str
    place: str
    kind: str
    claim: str
    published: str
    ours: str
    evidence: Evidence
    ours_with_leak: str = ""
    evidence_with_leak: Evidence | None = None


def same_mean(ours: Any, mean: float, sd: float | None, trials: int) -> Evidence:
    """Weigh "the mean is ``mean``", published from ``trials`` trials.

    Our sd stands in where the paper gives none.
    """
    sd = float(np.std(ours, ddof=1)) if sd is None else sd
    variances = np.array([standard_error(ours) ** 2, sd**2 / trials])
    error, gap = float(np.sqrt(variances.sum())), abs(float(np.mean(ours)) - mean)
    if error == 0:
        return fact(gap == 0)
    freedom = error**4 / np.sum(variances**2 / [len(ours) - 1, trials - 1])  # Welch
    margin = MEAN_MARGIN * sd * np.sqrt(2 / trials)
    return Evidence(p_above(margin - gap, error, freedom), 2 * p_above(gap, error, freedom))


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
    if published is not None and p_for > LEVEL:
        gaps = differences(first, second)
        error = float(np.hypot(standard_error(gaps), published[1]))
        p_against = 2 * min(p_against, p_above(published[0] - gaps.mean(), error, len(gaps) - 1))
    return Evidence(p_for, p_against)


def no_lower(first: Any, second: Any, margin: float, test: str = "signed-rank") -> Evidence:
    """Weigh "first is at least second", give or take ``margin``."""
    gaps = differences(first, second)
    p_for = p_above(gaps.mean() + margin, standard_error(gaps), len(gaps) - 1)
    return Evidence(p_for, wilcoxon(first, second, test, "less"))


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
    return Evidence(max(part.p_for for part in parts), min(p_against, 1.0))


def judge(claims: Iterable[Claim]) -> pd.DataFrame:
    """Return a row for each claim, with its verdict and its corrected p-values."""
    claims = list(claims)
    table = pd.DataFrame(claims).drop(columns=["evidence", "evidence_with_leak"])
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


def _decide(table: pd.DataFrame, evidence: list[Evidence]) -> pd.DataFrame:
    p = pd.DataFrame(evidence).groupby([table["paper"], table["kind"]]).transform(holm)
    settled = [p["p_for"] <= LEVEL, p["p_against"] <= LEVEL]
    return p.assign(verdict=np.select(settled, [REPRODUCED, NOT_REPRODUCED], INCONCLUSIVE))
