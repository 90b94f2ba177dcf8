"""Plots that several notebooks draw. Each returns the figure and the data that it shows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter, StrMethodFormatter

from swarmelm.report.style import BLACK, BLUE, GREY, SKY, VERMILION, legend_below, line, panels
from swarmelm.study.experiment import stages
from swarmelm.study.statistics import mean_bands

Plot = tuple[Figure, pd.DataFrame]


def band(axes: Any, data: pd.DataFrame, x: str, y: str, label: str, **look: Any) -> None:
    """Draw a mean from ``mean_bands`` with its 95% band."""
    axes.plot(data[x], data[y], label=label, **look)
    low, high = data[f"{y}_low"], data[f"{y}_high"]
    axes.fill_between(data[x], low, high, color=look["color"], alpha=0.13, linewidth=0)


def plain_log(axis: Any, steps: tuple[float, ...] = (1, 2, 5)) -> None:
    """Give a logarithmic axis ticks that are written as plain numbers."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def per_dataset(names: Iterable[str], row_height: float = 2.1, **sharing: Any) -> tuple[Any, Any]:
    """Return a figure and a titled panel for each data set, by name."""
    names = list(names)
    columns = 2 if len(names) == 4 else min(len(names), 3)
    rows = -(-len(names) // columns)
    figure, grid = panels(rows, columns, 0.9 + row_height * rows, squeeze=False, **sharing)
    for spare in grid.flat[len(names) :]:
        spare.remove()
    for name, axes in zip(names, grid.flat, strict=False):
        axes.set_title(name.title())
    return figure, dict(zip(names, grid.flat, strict=False))


def spread(
    results: pd.DataFrame, metric: str, label: str, published: pd.Series | None = None
) -> Plot:
    """Every trial's score as a dot, over a box of the quartiles."""
    groups = dict(list(results.groupby("method", sort=False)[metric]))
    figure, axes = panels(height=1.2 + 0.32 * len(groups))
    jitter = np.random.default_rng(0)
    for row, scores in enumerate(groups.values()):
        lower, upper = scores.quantile([0.25, 0.75])
        axes.barh(row, upper - lower, 0.7, lower, color=SKY, alpha=0.25, label="Middle half")
        heights = row + jitter.uniform(-0.27, 0.27, len(scores))
        axes.scatter(scores, heights, 7, BLUE, alpha=0.6, linewidths=0, label="One trial")
        axes.plot(
            scores.mean(), row, "|", color=BLACK, markersize=16, mew=1.8, label="Trials' mean"
        )
    if published is not None:
        look = {"color": VERMILION, "mec": "white", "markersize": 6, "label": "Published mean"}
        axes.plot(published[list(groups)], range(len(groups)), "D", **look)
    axes.set(yticks=range(len(groups)), yticklabels=list(groups), xlabel=label, ylabel="Method")
    axes.use_sticky_edges = False
    axes.invert_yaxis()
    legend_below(figure, 4)
    return figure, results[["method", "trial", metric]]


def search_curves(results: pd.DataFrame) -> pd.DataFrame:
    """Return the mean validation and test errors against evaluations, as far as all trials go."""
    table = stages(results)
    metrics = list(table.filter(["evals", "best_fitness", "test_rmse", "accuracy"]))
    keys = ["dataset", "method", "iteration"]
    complete = table.groupby(keys)["trial"].transform("size") == table["trial"].nunique()
    return mean_bands(table[complete], keys, metrics).drop(columns=["evals_low", "evals_high"])


def convergence(results: pd.DataFrame, metric: str, label: str) -> Plot:
    """What the search sees, beside what it gains on the test rows."""
    curves = search_curves(results)
    figure, (left, right) = panels(1, 2, 3.4, sharex=True)
    for index, (method, curve) in enumerate(curves.groupby("method", sort=False)):
        band(left, curve, "evals", "best_fitness", method, **line(index))
        band(right, curve, "evals", metric, method, **line(index))
    left.set(xlabel="Evaluations", ylabel="Best validation RMSE")
    right.set(xlabel="Evaluations", ylabel=label)
    left.xaxis.set_major_formatter(EngFormatter(sep=""))
    legend_below(figure, 5)
    return figure, curves


def intervals(axes: Any, tests: pd.DataFrame, labels: Iterable[str]) -> None:
    """Draw differences from ``paired_tests`` with their intervals, one a row."""
    rows, reach = range(len(tests)), tests["high"] - tests["difference"]
    axes.axvline(0, color=GREY, linewidth=1)
    axes.errorbar(tests["difference"], rows, xerr=reach, fmt="o", color=BLUE, markersize=3.5)
    axes.set(yticks=rows, yticklabels=list(labels), ylim=(len(tests) - 0.5, -0.5))


def critical_difference(ranks: pd.Series, critical: float) -> Plot:
    """Demsar's diagram: mean ranks, with bars over the groups that Nemenyi's test cannot split."""
    count, values = len(ranks), ranks.to_numpy()
    reach = np.searchsorted(values, values + critical, side="right") - 1
    groups = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    figure, axes = panels(height=1.5 + 0.2 * (len(groups) + count / 2))
    for place, (method, rank) in enumerate(ranks.items()):
        left = place < count / 2
        depth = len(groups) + 1 + (place if left else count - 1 - place)
        edge = 0.8 if left else count + 0.2
        axes.plot([rank, rank, edge], [0, depth, depth], color=GREY, linewidth=0.8, clip_on=False)
        side = "right" if left else "left"
        axes.text(edge, depth, f" {method} ({rank:.1f}) ", ha=side, va="center", fontsize=8)
    for depth, (first, last) in enumerate(groups):
        axes.plot(values[[first, last]], [0.6 + depth] * 2, color=BLUE, linewidth=3)
    floor = len(groups) + count / 2 + 1.6
    axes.plot([1, min(1 + critical, count)], [floor] * 2, "|-", color=BLACK, clip_on=False)
    axes.text(1, floor + 0.3, f"Critical difference: {critical:.1f}", va="top", fontsize=8)
    axes.set(xlim=(1, count), ylim=(floor + 1, 0), xticks=range(1, count + 1), yticks=[])
    axes.set_xlabel("Mean rank (1 is best)")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.grid(False)
    return figure, ranks.rename_axis("method").reset_index(name="rank")


def against_published(means: pd.DataFrame) -> Plot:
    """Our mean accuracies with 95% intervals beside the published ones, for each data set."""
    figure, grid = per_dataset(means["dataset"].unique(), 1.85, sharey=True)
    for name, table in means.groupby("dataset", sort=False):
        for side, shift, look in (
            ("", -0.15, {"fmt": "o", "color": BLUE, "label": "Ours"}),
            (
                "paper_",
                0.15,
                {"fmt": "D", "color": VERMILION, "mfc": "white", "label": "Published"},
            ),
        ):
            mean, rows = table[f"{side}accuracy"], np.arange(len(table)) + shift
            reach = table[f"{side}accuracy_high"] - mean
            grid[name].errorbar(mean, rows, xerr=reach, markersize=3.5, linewidth=1, **look)
        grid[name].set(yticks=range(len(table)), yticklabels=list(table["method"]))
        grid[name].set(ylim=(len(table) - 0.5, -0.5), xlabel="Test accuracy (%)")
    legend_below(figure)
    return figure, means
