"""A notebook's one helper: it runs experiments, and shows and saves what they give."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from swarmelm import paths
from swarmelm.atomic import write_atomically
from swarmelm.batch import messages, replay
from swarmelm.batch.draft import Draft
from swarmelm.batch.manifest import Manifest, file_digest, mark_unfinished, this_environment
from swarmelm.batch.parameters import is_file_parameter, refuse_unknown
from swarmelm.batch.run import size, start_run
from swarmelm.batch.session import history, typed_parameters
from swarmelm.batch.standard import digests, standard_cells
from swarmelm.data.uci import UCI_NAMES
from swarmelm.jobs.trial import Result, Trial
from swarmelm.report import export
from swarmelm.report.look import Look
from swarmelm.report.paper_tables import paper_files
from swarmelm.report.style import use_style
from swarmelm.study.experiment import Experiment, label_columns

__all__ = ["Notebook", "size"]

_LAST = "_swarmelm_notebook"


def score(trial: dict[str, Any]) -> str:
    """Return a trial's test score, to the digits that every processor agrees on."""
    return f"{trial['accuracy']:.4g}" if "accuracy" in trial else f"{trial['test_rmse']:.2g}"


class Notebook:
    """The notebook ``name``, whose parameters are in ``namespace``, its ``globals()``.

    Files go to ``figures/<name>``, followed by ``_<suffix>`` where one is given. A quick run sets
    ``trials`` to 2, and other parameters as ``quick`` says.
    """

    def __init__(
        self, name: str, title: str, namespace: dict[str, Any], quick: dict[str, Any] | None = None
    ) -> None:
        messages.shorten_errors(namespace)
        self.run, self._namespace = start_run(name, namespace, quick), namespace
        for dataset in self.run.parameters.get("datasets") or ():
            refuse_unknown("data set", dataset, UCI_NAMES)
        inputs = _find_inputs(self.run.parameters)
        namespace.update(self.run.parameters)
        self._typed = typed_parameters(name, namespace)
        # `swarmelm render` says here which results to draw, how, and where to put the files.
        self._render = json.loads(os.environ.get("SWARMELM_RENDER", "{}"))
        self._results: dict[str, Result] = {}
        if self._render.get("results"):
            self._results = replay.read_results(Path(self._render["results"]))
        manifest = Manifest(name, title, self.run.parameters, this_environment(), inputs=inputs)
        self._draft, self._unpublished, self._committed = Draft(manifest), False, False
        self._take_over(namespace.get(_LAST))
        namespace[_LAST] = self
        if not (self.run.standard or self._draft.finished):
            mark_unfinished(self.run.figures, name)
        self.look()

    @property
    def manifest(self) -> Manifest:
        return self._draft.manifest

    def look(self, **choices: Any) -> None:
        """Choose how the figures that follow are drawn and saved; see ``Look``."""
        self._look = Look(**choices | self._render.get("look", {}))
        use_style(self._look)

    def experiment(self, trials: int | None = None, keep: Sequence[str] = ()) -> Experiment:
        """Return an experiment with this notebook's seed, store and, by default, trials.

        A long one names the measures to ``keep``. Only those are returned and saved.
        """
        if typed_parameters(self.run.name, self._namespace) != self._typed:
            raise ValueError("the parameters were edited; run the cells again from there")
        parameters = self.run.parameters
        compute = partial(self._condense, keep) if keep else self._compute
        return Experiment(trials or parameters["trials"], parameters["seed"], compute)

    def keep(self, results: pd.DataFrame, suffix: str = "") -> None:
        """Save the results of the single trials."""
        nested = [name for name in results if results[name].map(pd.api.types.is_list_like).any()]
        plain = results.drop(columns=nested).assign(seed=self.run.parameters.get("seed"))
        export.write_csv(self.path(f"{suffix}_trials".lstrip("_"), "csv"), plain)
        self._list("trials", f"{suffix}_trials".lstrip("_"), "")

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        suffix: str = "",
        digits: str = ".4g",
        paper: pd.DataFrame | None = None,
        paper_caption: str = "",
    ) -> None:
        """Show a table, and save it as CSV, Markdown and LaTeX.

        ``paper`` is the same as an author would print it, and is saved for Word too. Its caption
        is plain text, where ``caption`` is Markdown.
        """
        self._refuse_taken(suffix, "figure")
        markdown = export.to_markdown(table, digits)
        export.write_csv(self.path(suffix, "csv"), table)
        write_atomically(self.path(suffix, "md"), markdown)
        write_atomically(self.path(suffix, "tex"), export.to_latex(table, digits))
        printed = {} if paper is None else paper_files(paper, paper_caption or caption)
        for kind, content in printed.items():
            write_atomically(self.path(f"{suffix}_paper".lstrip("_"), kind), content)
        self._list("table", suffix, caption)
        display(Markdown(f"{caption}\n\n{markdown}"))

    def figure(self, figure: Figure, data: pd.DataFrame, caption: str, suffix: str = "") -> None:
        """Show a figure, and save it with its data as CSV."""
        self._refuse_taken(suffix, "table")
        export.write_csv(self.path(suffix, "csv"), data)
        # The report needs a PNG, whatever else is asked for.
        for kind in dict.fromkeys([*self._look.formats, *["png"] * (not self._render)]):
            write_atomically(self.path(suffix, kind), export.figure_bytes(figure, kind, self._look))
        self._list("figure", suffix, caption)
        plt.close(figure)  # Otherwise pyplot shows one of its own figures a second time.
        if not self._render:
            shown = export.figure_bytes(figure, "png", replace(self._look, dpi=110))
            display(Image(shown, alt=caption), Markdown(caption))

    def say(self, *sentences: str, suffix: str = "summary") -> None:
        """Show computed prose, and keep it for the report and the docs."""
        text = " ".join(filter(None, sentences))
        self._list("text", suffix, text)
        display(Markdown(text))

    def finish(
        self, results: pd.DataFrame | None = None, check: Callable[[dict[str, Any]], str] = score
    ) -> None:
        """Mark the files as complete, and print the first trial, which a quick run shares."""
        if self._results and (self.manifest.names("table") or self.manifest.names("figure")):
            replay.write_results(self.path("results", "xz"), self._results)
        self._draft.finished = self._unpublished = True
        self._publish()
        if results is not None:
            first = results[results["trial"] == 0]
            labels = [name for name in label_columns(first) if first[name].nunique() > 1]
            for row in first.to_dict("records"):
                print(*filter(pd.notna, map(row.get, labels)), check(row), sep=", ")

    def path(self, suffix: str, extension: str) -> Path:
        """Return a file to write, which is published with the others."""
        self._unpublished = True
        return self._draft.folder / f"{self._name(suffix)}.{extension}"

    def _name(self, suffix: str) -> str:
        return f"{self.run.name}_{suffix}" if suffix else self.run.name

    def _refuse_taken(self, suffix: str, kind: str) -> None:
        if self._name(suffix) in self.manifest.names(kind):
            raise ValueError(f"{self._name(suffix)} is a {kind} already; pass another suffix")

    def _list(self, kind: str, suffix: str, text: str) -> None:
        items = {item["name"]: item for item in self.manifest.items}  # A cell may be run twice.
        items[self._name(suffix)] = {"kind": kind, "name": self._name(suffix), "text": text}
        self.manifest.items, self._unpublished = list(items.values()), True
        self._publish()

    def _compute(self, trials: list[Trial]) -> list[Result]:
        keys = replay.replay_keys(trials)
        if not self._render:
            messages.warn_of_patches()
            self._results |= zip(keys, self.run.compute(trials), strict=True)
        return self._stored(keys)

    def _condense(self, keep: Sequence[str], trials: list[Trial]) -> list[Result]:
        key = replay.batch_key(trials, keep)
        if not self._render:
            messages.warn_of_patches()
            self._results[key] = replay.as_columns(self.run.compute(trials), keep)
        return replay.as_rows(self._stored([key])[0])

    def _stored(self, keys: list[str]) -> list[Result]:
        if not set(keys) <= self._results.keys():
            raise ValueError(f"it asks for trials that are not stored; {self._render['advice']}")
        return [self._results[key] for key in keys]

    def _take_over(self, last: "Notebook | None") -> None:
        """Go on with the files of ``last`` if this cell has only been run again."""
        if shell := get_ipython():
            if last:
                shell.events.unregister("post_run_cell", last._publish)
            shell.events.register("post_run_cell", self._publish)
        if last and last.run == self.run and last.manifest.inputs == self.manifest.inputs:
            last.manifest.title = self.manifest.title
            self._draft, self._results = last._draft, last._results
            self._committed = last._committed

    def _publish(self, *_: object) -> None:
        if not self._unpublished:
            return
        self._unpublished = False
        if self._render:
            files = [file for file in self._draft.files() if not file.endswith(".xz")]
            self._draft.copy(files, Path(self._render["out"]))
            return
        cells, standard = history(self._namespace), standard_cells(self.run.name)
        whole = digests(cells[-len(standard) :]) == standard
        shuffled = self._draft.finished and not (whole or self._committed)
        self.run = self.run.placed(cells, "its cells did not all run, in order" * shuffled)
        if not self.run.standard or whole:
            self._draft.publish(self.run.figures)
            self._committed = self.run.standard


def _find_inputs(parameters: dict[str, Any]) -> dict[str, str]:
    """Make the paths among ``parameters`` absolute, and return the digests of their files."""
    # JupyterLab starts a kernel in its notebook's folder, and uploads to the one that is open.
    folders = [Path.cwd(), Path.cwd().parent]
    folders += [paths.NOTEBOOKS, paths.CHECKOUT] if paths.CHECKOUT else []
    inputs = {}

    def find(key: str, given: str) -> str:
        places = list(dict.fromkeys(folder / Path(given).expanduser() for folder in folders))
        if not (found := next(filter(Path.exists, places), None)):
            looked = ", ".join(str(place.parent) for place in places)
            raise ValueError(f"{key} is {given!r}, but there is no such file in {looked}")
        if found.is_file():
            inputs[str(found)] = file_digest(found)
        return str(found)

    for key, value in parameters.items():
        if is_file_parameter(key) and value:
            many = isinstance(value, list)
            parameters[key] = [find(key, file) for file in value] if many else find(key, value)
    return inputs
