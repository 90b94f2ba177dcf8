"""Summaries over all data sets and all claims."""

import numpy as np
import pandas as pd
from scipy import stats

from swarmelm.papers.cpso import uci_table
from swarmelm.papers.published import CPSO_RESULTS, CPSO_TRIALS
from swarmelm.papers.verdicts import VERDICTS
from swarmelm.report.paper_tables import mean_sd
from swarmelm.study.experiment import by_trial
from swarmelm.study.statistics import LEVEL, mean_bands, paired_tests

__all__ = [
    "across_datasets",
    "as_printed",
    "beside_published",
    "counts",
    "tests_by_dataset",
]


def across_datasets(results: pd.DataFrame) -> pd.DataFrame:
    """Return mean accuracies: a row for each method, a column for each data set, and their mean."""
    means = results.pivot_table("accuracy", "method", "dataset", sort=False)
    return means.assign(mean=means.mean(axis=1)).rename_axis(columns=None)


def as_printed(results: pd.DataFrame) -> pd.DataFrame:
    """Return the same as mean ± sd, with the best on each data set in bold."""
    groups = results.groupby(["dataset", "method"], sort=False)["accuracy"]
    means, sds, names = groups.mean(), groups.std(), results["dataset"].unique()
    cells = {name.title(): mean_sd(means[name], sds[name], best="max") for name in names}
    return pd.DataFrame(cells).reset_index(names="Method")


def tests_by_dataset(results: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """Return the paired tests of accuracy on each of the paper's data sets."""
    tests = {
        name: paired_tests(by_trial(table, "accuracy"), uci_table(name).test_share, pairs)
        for name, table in results.groupby("dataset", sort=False)
    }
    return pd.concat(tests, names=["dataset"]).reset_index(level=0).reset_index(drop=True)


def beside_published(results: pd.DataFrame) -> pd.DataFrame:
    """Return our mean accuracies and the published ones, each with its 95% interval."""
    keys = ["dataset", "method"]
    reach = (
        stats.t.isf(LEVEL / 2, CPSO_TRIALS - 1) * CPSO_RESULTS["paper_sd"] / np.sqrt(CPSO_TRIALS)
    )
    mean = CPSO_RESULTS["paper_accuracy"]
    paper = mean.to_frame().assign(
        paper_accuracy_low=mean - reach, paper_accuracy_high=mean + reach
    )
    return mean_bands(results, keys, ["accuracy"]).join(paper, on=keys)


def counts(claims: pd.DataFrame, by: list[str], *, total: bool = True) -> pd.DataFrame:
    """Count each verdict in each group of claims."""
    flags = pd.DataFrame({verdict: claims["verdict"] == verdict for verdict in VERDICTS})
    table = flags.groupby([claims[key] for key in by], sort=False).sum().reset_index()
    if total:
        table.loc[len(table)] = ["Both", *["all"] * (len(by) - 1), *flags.sum()]
    return table
