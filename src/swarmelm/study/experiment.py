"""Methods compared on shared splits, as one table with a row for each trial.

In such a table the columns before ``trial`` say what was run, and those after it what was measured.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from sklearn.base import clone

from swarmelm.study.measure import Source, measure_trial
from swarmelm.study.runner import run_trials
from swarmelm.study.trial import Trial

Compute = Callable[[list[Trial]], list[dict[str, Any]]]


@dataclass(frozen=True)
class Method:
    """A named estimator; ``rows`` and ``extras`` are as in ``measure_trial``.

    ``labels`` become columns of the results, and ``budgets`` gives each trial its evaluations.
    """

    name: str
    estimator: Any
    rows: str = "validation"
    extras: tuple[str, ...] = ()
    labels: dict[str, Any] = field(default_factory=dict)
    budgets: Sequence[int] | None = None

    def variant(self, labels: dict[str, Any], **settings: Any) -> "Method":
        """Return this method with more labels, and other settings of its estimator."""
        estimator = clone(self.estimator).set_params(**settings)
        extras = () if settings else self.extras
        return Method(self.name, estimator, self.rows, extras, self.labels | labels, self.budgets)


@dataclass(frozen=True)
class Experiment:
    """How many trials to run, from which seed, and what computes them."""

    trials: int
    seed: int = 0
    compute: Compute = run_trials

    def run(self, plan: Iterable[tuple[Source, Iterable[Method]]]) -> pd.DataFrame:
        """Run each source's methods on the same ``trials`` splits of it."""
        jobs = []
        for source, methods in plan:
            for method in methods:
                labels = {"dataset": source.name, "method": method.name, **method.labels}
                settings = {"source": source, "rows": method.rows, "extras": method.extras}
                for trial in range(self.trials):
                    estimator = method.estimator
                    if method.budgets is not None:
                        estimator = clone(estimator).set_params(max_evals=method.budgets[trial])
                    jobs.append((labels, trial, {**settings, "estimator": estimator}))
        return self.tabulate(measure_trial, jobs)

    def tabulate(
        self,
        function: Callable[..., dict[str, Any]],
        jobs: list[tuple[dict[str, Any], int, dict[str, Any]]],
    ) -> pd.DataFrame:
        """Call ``function`` for each job: its labels, its trial's number and its settings."""
        results = self.compute(
            [
                Trial(function, {**settings, "seed": self.seed, "trial": k})
                for _, k, settings in jobs
            ]
        )
        labels = pd.DataFrame([labels for labels, _, _ in jobs])
        return labels.assign(trial=[k for _, k, _ in jobs]).join(pd.DataFrame(results))


def label_columns(results: pd.DataFrame) -> list[str]:
    """Return the columns that say what was run."""
    columns = list(results.columns)
    return columns[: columns.index("trial")]


def stages(results: pd.DataFrame) -> pd.DataFrame:
    """Unfold the searches' stages into a row for each trial and iteration."""
    searched, labels = results.dropna(subset="stages"), label_columns(results)
    unfolded = pd.concat({row: pd.DataFrame(stage) for row, stage in searched["stages"].items()})
    table = searched[[*labels, "trial"]].join(unfolded.droplevel(1)).reset_index(drop=True)
    table.insert(len(labels), "iteration", table.pop("iteration"))
    return table


def by_trial(results: pd.DataFrame, metric: str, columns: str = "method") -> pd.DataFrame:
    """Return ``metric`` with a row for each trial and a column for each method, in their order."""
    wide = results.pivot(index="trial", columns=columns, values=metric)
    return wide[results[columns].unique()]
