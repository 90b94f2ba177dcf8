"""Methods compared on one data set: the parts of Tables 3 to 8, and of a user's own comparison."""

from itertools import product

import pandas as pd

from swarmelm.batch.notebook import Notebook
from swarmelm.papers.cpso_tables import PUBLISHED, findings
from swarmelm.papers.published import CPSO_RESULTS
from swarmelm.report import plots
from swarmelm.report.export import markdown_text
from swarmelm.report.prose import clear_gaps, listing
from swarmelm.report.style import literal
from swarmelm.study.controls import RANDOM, swarm_names
from swarmelm.study.experiment import by_trial, summarise
from swarmelm.study.measure import Table
from swarmelm.study.statistics import paired_tests


class Comparison:
    """Shows the ``results`` on ``source``; ``target`` names a user's target column."""

    def __init__(
        self, notebook: Notebook, source: Table, results: pd.DataFrame, target: str | None = None
    ) -> None:
        self.notebook, self.source, self.results = notebook, source, results
        self.classifying = source.task == "classification"
        self.metric = "accuracy" if self.classifying else "test_rmse"
        self.unit = f"units of {target}"
        self.published = CPSO_RESULTS.loc[source.name] if target is None else None
        self.scores = by_trial(results, self.metric)
        self.swarms = swarm_names(results)
        self.label = "Test accuracy (%)"
        if not self.classifying:
            self.label = f"Test RMSE ({literal(self.unit[:40], 'units of the target')})"
        notebook.keep(results)

    def table(self) -> None:
        """Show each method's mean score and cost."""
        table = summarise(self.results, ["method"])
        if self.published is not None:
            table = table.join(self.published[PUBLISHED], on="method")
        score = "Test accuracy" if self.classifying else f"RMSE in {markdown_text(self.unit)}"
        train, validation, test = self.source.sizes
        self.notebook.table(
            table,
            f"{score}, as means over {len(self.scores)} random splits into {train} training, "
            f"{validation} validation and {test} test rows. Our times are a fit's processor time.",
        )

    def spread(self) -> None:
        """Show every trial's score."""
        published = None if self.published is None else self.published["paper_accuracy"]
        plot = plots.spread(self.results, self.metric, self.label, published)
        self.notebook.figure(*plot, "The spread of the trials.", "spread")

    def convergence(self) -> None:
        """Show the searches' progress."""
        caption = (
            "Left: the fitness that each search has reached. Right: the test score of the same "
            "model, computed afterwards. Means over the trials, with 95% bands."
        )
        plot = plots.convergence(self.results, self.metric, self.label)
        self.notebook.figure(*plot, caption, "convergence")

    def tests(self, test: str = "signed-rank") -> None:
        """Show the tests between all pairs of methods."""
        caption = (
            f"Each pair of methods on the same splits, by Wilcoxon's {test} test, which speaks of "
            "this file alone, and by the corrected resampled t-test, which allows for the overlap "
            "between splits. The interval is the corrected one; Holm's p allows for all the pairs."
        )
        tests = paired_tests(self.scores, self.source.test_share, test=test)
        self.notebook.table(tests, caption, "tests")

    def discuss(self, test: str = "signed-rank") -> None:
        """Say what the results mean for the paper's table."""
        self.notebook.say(*findings(self.results, self.source, test))

    def verdict(self) -> str:
        """Say, and return, whether a swarm beat the plain ELM and random search."""
        sentence = verdict_sentence(
            self.scores * (1 if self.classifying else -1), self.swarms, self.source.test_share
        )
        means = self.scores.mean()
        best = means.idxmax() if self.classifying else means.idxmin()
        score = f"{means[best]:.1f}% accuracy" if self.classifying else f"RMSE {means[best]:.4g}"
        text = f"The best mean score was that of {best}, {score}. {sentence}"
        self.notebook.say(markdown_text(text), suffix="verdict")
        return text


def verdict_sentence(scores: pd.DataFrame, swarms: list[str], test_share: float) -> str:
    """Answer the question in one sentence, for scores where higher is better."""
    if not swarms:
        return "No swarm was among the methods, so none was set against the plain ELM."
    tests = paired_tests(scores, test_share, product(swarms, ["ELM", RANDOM]))
    wins, losses = clear_gaps(tests, "p_corrected_t_holm")
    parts = []
    for rival, name in (("ELM", "the plain ELM"), (RANDOM, "random search")):
        winners, losers = (side.loc[side["versus"] == rival, "method"] for side in (wins, losses))
        lost = f" ({listing(losers)} did clearly worse)" if len(losers) else ""
        parts.append(f"{listing(winners, 'no swarm')} clearly beat {name}{lost}")
    return f"Here {parts[0]}, and {parts[1]} (corrected t-tests on {len(scores)} splits, 5% level)."
