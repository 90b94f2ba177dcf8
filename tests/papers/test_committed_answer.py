"""The committed answer follows from the committed trials."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swarmelm import paths
from swarmelm.batch.replay import read_results

BEYOND = paths.FIGURES / "beyond"


def test_the_cpso_contrasts_against_plain_numpy():
    kept = read_results(BEYOND / "thesis_results.xz").values()
    accuracy = max((part.get("accuracy", []) for part in kept), key=len)
    elm, pso, *cooperative = np.reshape(accuracy, (1000, 6, 5)).mean(axis=1).T
    cooperative = np.mean(cooperative, axis=0)
    thesis = pd.read_csv(BEYOND / "thesis.csv").query("paper == 'CPSO'")
    pairs = [(pso, elm), (cooperative, elm), (cooperative, pso)]
    for row, pair in zip(thesis.itertuples(), pairs, strict=True):
        interval = stats.ttest_rel(*pair).confidence_interval()
        assert (row.low, row.high) == pytest.approx(interval, abs=1e-5)


def test_the_claims_carry_what_qualifies_their_verdicts():
    claims = pd.read_csv(BEYOND / "claims.csv")
    compared = claims["kind"].isin(["comparison", "Wilcoxon"])
    assert claims["replication_probability"].between(0, 1).equals(compared)
    assert claims["limited_by"].notna().equals(claims["verdict"] == "inconclusive")
    assert not claims.loc[claims["kind"] == "internal", "core"].any()
