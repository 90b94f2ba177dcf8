"""The first release's summary of the claims."""

import pandas as pd

from swarmelm.papers.cpso_claims import GCH, SWARMS
from swarmelm.papers.published import CPSO_RESULTS, FWA_RESULTS
from swarmelm.papers.scorecard import across_datasets
from swarmelm.papers.verdicts import NOT_REPRODUCED, REPRODUCED
from swarmelm.report.prose import listing


def headline(claims: pd.DataFrame, accuracies: pd.DataFrame, errors: pd.DataFrame) -> str:
    """Return the main findings as a Markdown list."""
    cpso = claims[claims["paper"] == "CPSO"]
    means = cpso.loc[cpso["kind"] == "mean", "verdict"]
    table = across_datasets(accuracies)
    overall, paper = table.pop("mean"), CPSO_RESULTS["paper_accuracy"].groupby("method").mean()
    best_on = [name.title() for name in table if table[name].idxmax() == GCH]
    rmse = errors.groupby(["method", "fitness"])["test_rmse"].mean()
    fireworks = claims.set_index("claim").loc["Test RMSE of FWAELM"]
    return "\n".join(
        [
            f"- **Cooperative PSO.** Of its {len(means)} published mean accuracies we reproduce "
            f"{(means == REPRODUCED).sum()} and do not reproduce {(means == NOT_REPRODUCED).sum()};"
            " the rest are inconclusive. Over the six data sets the swarms average "
            f"{overall[list(SWARMS)].min():.1f}% to {overall[list(SWARMS)].max():.1f}% and the "
            f"plain ELM {overall['ELM']:.1f}%. The paper's favourite, {GCH}, averages "
            f"{overall[GCH]:.1f}% (published: {paper[GCH]:.1f}%) and has the best mean on "
            f"{listing(best_on, 'no data set')}.",
            f"- **Fireworks.** FWAELM's test error on sinC is {rmse['FWAELM', 'train']:.4f}, or "
            f"{rmse['FWAELM', 'test']:.4f} when the search is scored on the test rows, which is a "
            f"leak. The published {FWA_RESULTS.loc['FWAELM', 'paper_test_rmse']:.4f} is "
            f"{fireworks['without_leak']} without the leak, and {fireworks['with_leak']} with it. "
            "The paper's larger plain ELM gets "
            f"{rmse['ELM', 'train']:.4f}, and random search at FWAELM's size and budget "
            f"{rmse['Random search', 'train']:.4f}.",
        ]
    )
