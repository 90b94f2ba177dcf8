"""A notebook's one helper: it runs experiments, and shows and saves what they give."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from swarmelm.atomic import write_atomically
from swarmelm.batch.manifest import Manifest, this_environment
from swarmelm.batch.parameters import refuse_unknown
from swarmelm.batch.run import size, start_run
from swarmelm.data.uci import UCI_NAMES
from swarmelm.report import export
from swarmelm.report.style import use_style
from swarmelm.study.experiment import Experiment, label_columns

__all__ = ["Notebook", "size"]


def score(trial: dict[str, Any]) -> str:
    """Return a trial's test score, to the digits that every processor agrees on."""
    return f"{trial['accuracy']:.4g}" if "accuracy" in trial else f"{trial['test_rmse']:.2g}"


class Notebook:
    """The notebook ``name``, whose parameters are in ``namespace``, its ``globals()``.

    Files go to ``figures/<name>``, followed by ``_<suffix>`` where one is given.
    """

    def __init__(self, name: str, title: str, namespace: dict[str, Any]) -> None:
        self.run = start_run(name, namespace)
        for dataset in self.run.parameters.get("datasets", ()):
            refuse_unknown("data set", dataset, UCI_NAMES)
        self.manifest = Manifest(name, title, self.run.parameters, this_environment())
        use_style()

    def experiment(self, trials: int | None = None) -> Experiment:
        """Return an experiment with this notebook's seed, store and, by default, trials."""
        parameters = self.run.parameters
        return Experiment(trials or parameters["trials"], parameters["seed"], self.run.compute)

    def keep(self, results: pd.DataFrame, suffix: str = "") -> None:
        """Save the results of the single trials."""
        plain = results.drop(columns=["stages", "profile"], errors="ignore")
        export.write_csv(self.path(f"{suffix}_trials".lstrip("_"), "csv"), plain)
        self._list("trials", f"{suffix}_trials".lstrip("_"), "")

    def table(
        self, table: pd.DataFrame, caption: str, suffix: str = "", digits: str = ".4g"
    ) -> None:
        """Show a table, and save it as CSV, Markdown and LaTeX."""
        markdown = export.to_markdown(table, digits)
        export.write_csv(self.path(suffix, "csv"), table)
        write_atomically(self.path(suffix, "md"), markdown)
        write_atomically(self.path(suffix, "tex"), export.to_latex(table, digits))
        self._list("table", suffix, caption)
        display(Markdown(f"{caption}\n\n{markdown}"))

    def figure(self, figure: Figure, data: pd.DataFrame, caption: str, suffix: str = "") -> None:
        """Show a figure, and save it as PDF and PNG with its data as CSV."""
        export.write_csv(self.path(suffix, "csv"), data)
        for kind in ("pdf", "png"):
            write_atomically(self.path(suffix, kind), export.render(figure, kind))
        self._list("figure", suffix, caption)
        display(Image(export.render(figure, "png", dpi=110), alt=caption), Markdown(caption))

    def say(self, *sentences: str, suffix: str = "summary") -> None:
        """Show computed prose, and keep it for the report and the docs."""
        text = " ".join(filter(None, sentences))
        self._list("text", suffix, text)
        display(Markdown(text))

    def finish(
        self, results: pd.DataFrame | None = None, check: Callable[[dict[str, Any]], str] = score
    ) -> None:
        """Mark the files as complete, and print the first trial, which a quick run shares."""
        self.manifest.write(self.run.figures)
        if results is not None:
            first = results[results["trial"] == 0]
            labels = [name for name in label_columns(first) if first[name].nunique() > 1]
            for row in first.to_dict("records"):
                print(*filter(pd.notna, map(row.get, labels)), check(row), sep=", ")

    def path(self, suffix: str, extension: str) -> Path:
        """Return a file to write. From now until ``finish``, the old set no longer counts."""
        self.manifest.path(self.run.figures).unlink(missing_ok=True)
        return self.run.figures / f"{self._name(suffix)}.{extension}"

    def _name(self, suffix: str) -> str:
        return f"{self.run.name}_{suffix}" if suffix else self.run.name

    def _list(self, kind: str, suffix: str, text: str) -> None:
        items = {item["name"]: item for item in self.manifest.items}  # a cell may be run twice
        items[self._name(suffix)] = {"kind": kind, "name": self._name(suffix), "text": text}
        self.manifest.items = list(items.values())
