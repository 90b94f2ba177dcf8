import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from swarmelm.report.prose import clear_gaps
from swarmelm.study.statistics import friedman, holm, mean_bands, paired_tests, wilcoxon

rng = np.random.default_rng(0)
SCORES = pd.DataFrame({"a": rng.normal(81, 2, 30), "b": rng.normal(80, 2, 30)})


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    gaps=st.lists(st.integers(-3, 4).filter(bool), min_size=2, max_size=7),
    side=st.sampled_from(["two-sided", "less", "greater"]),
)
def test_small_samples_with_ties_get_scipys_exact_p(gaps, side):
    expected = stats.wilcoxon(gaps, alternative=side, method=stats.PermutationMethod()).pvalue
    assert wilcoxon(gaps, np.zeros(len(gaps)), alternative=side) == pytest.approx(expected)


def test_rounding_errors_break_no_ties():
    right = rng.integers(40, 60, (2, 50))
    assert wilcoxon(*(100 * right / 70)) == pytest.approx(wilcoxon(*right))


def test_without_overlap_the_tests_are_scipys():
    row = paired_tests(SCORES, 0.0).iloc[0]
    plain = stats.ttest_rel(SCORES.a, SCORES.b)
    assert row.p_corrected_t == pytest.approx(plain.pvalue)
    assert (row.low, row.high) == pytest.approx(plain.confidence_interval())
    assert row.p_wilcoxon == pytest.approx(stats.wilcoxon(SCORES.a, SCORES.b).pvalue)
    unpaired = paired_tests(SCORES, 0.0, test="rank-sum").p_wilcoxon[0]
    assert unpaired == pytest.approx(stats.mannwhitneyu(SCORES.a, SCORES.b).pvalue)


def test_the_corrected_t_by_hand():
    scores = pd.DataFrame({"a": [1.0, 2, 3], "b": 0.0})  # mean 2, sd 1
    expected = 2 * stats.t.sf(2 / np.sqrt(1 / 3 + 0.25), 2)
    assert paired_tests(scores, 0.25).p_corrected_t[0] == pytest.approx(expected)


@pytest.mark.parametrize("test", ["signed-rank", "rank-sum"])
def test_identical_methods_show_no_difference(test):
    twins = pd.DataFrame({"a": SCORES.a, "b": SCORES.a, "c": SCORES.a})
    table = paired_tests(twins, 0.3, test=test)
    assert (table.filter(like="p_") == 1).all(axis=None)
    assert (table[["difference", "low", "high"]] == 0).all(axis=None)
    assert friedman(twins)[1] == 1


def test_two_equal_gaps_are_two_tosses_of_a_coin():
    assert paired_tests(pd.DataFrame({"a": [81, 91], "b": [80, 90]}), 0.3).p_corrected_t[0] == 0.5


def test_wilcoxons_winner_is_the_one_that_its_ranks_favour():
    tests = paired_tests(pd.DataFrame({"a": [1.0] * 29 + [-100], "b": 0.0}), 0.0)
    assert tests.difference[0] < 0
    assert [len(side) for side in clear_gaps(tests, "p_wilcoxon")] == [1, 0]


def test_friedman_by_hand():
    ranks, p, critical = friedman(pd.DataFrame([[3.0, 2, 1]] * 6, columns=list("abc")))
    assert ranks.to_dict() == {"a": 1, "b": 2, "c": 3}
    assert p == pytest.approx(stats.chi2.sf(12, 2))
    assert critical == pytest.approx(2.343 * np.sqrt(12 / 36), abs=1e-3)


def test_bands_are_t_intervals():
    band = mean_bands(SCORES.assign(group=1), ["group"], ["a"]).iloc[0]
    interval = stats.ttest_1samp(SCORES.a, 0).confidence_interval()
    assert (band.a_low, band.a_high) == pytest.approx(interval)
