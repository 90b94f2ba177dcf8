"""The parts that the FWA paper's notebooks share."""

from typing import Any

import numpy as np
import pandas as pd

from swarmelm.batch.notebook import Notebook
from swarmelm.data.curves import CURVES, X_LIMIT, noise_floor
from swarmelm.papers.fwa import READING_TITLES, steady_score  # noqa: F401
from swarmelm.report import plots
from swarmelm.report.style import BLACK, BLUE, GREY, SKY, VERMILION, legend_below, panels
from swarmelm.study.experiment import Method
from swarmelm.study.measure import Curve, fit_trial


def reading_panels(rows: int = 1, height: float = 3.6) -> tuple[Any, dict[str, Any]]:
    """Return a figure with a column of panels for each reading, the one with no leak first."""
    figure, grid = panels(rows, 2, height, sharex=True, sharey="row", squeeze=False)
    for axes, title in zip(grid[0], READING_TITLES.values(), strict=True):
        axes.set_title(title)
    return figure, dict(zip(READING_TITLES, grid.T, strict=True))


def draw_floor(axes: Any, x: Any, floor: Any) -> None:
    """Draw the error that the noise alone causes."""
    axes.plot(x, np.broadcast_to(floor, np.shape(x)), ":", color=BLACK, label="Noise floor")


def typical_trial(results: pd.DataFrame) -> int:
    """Return the trial with the median test error; of two middle ones, the worse."""
    return int(results.sort_values("test_rmse", kind="stable")["trial"].iloc[len(results) // 2])


def show_fit(notebook: Notebook, source: Curve, method: Method) -> pd.DataFrame:
    """Run ``method`` on ``source``, draw its typical trial, and return all the trials."""
    experiment = notebook.experiment()
    results = experiment.run([(source, [method])])
    notebook.keep(results)
    trial = typical_trial(results)
    model, split, _ = fit_trial(source, method.estimator, method.rows, experiment.seed, trial)
    points = pd.DataFrame({"x": split.X_train[:, 0], "noisy": split.y_train}).sort_values("x")
    points["true"] = CURVES[source.name](points["x"].to_numpy())
    points["fit"] = model.predict(points[["x"]].to_numpy())
    points["residual"] = points["fit"] - points["true"]

    figure, (top, bottom) = panels(2, 1, 4.6, sharex=True, height_ratios=[2, 1])
    dots = {"s": 3, "color": GREY, "alpha": 0.35, "linewidths": 0, "rasterized": True}
    top.scatter(points["x"], points["noisy"], label="Noisy training points", **dots)
    top.plot(points["x"], points["true"], color=BLACK, linewidth=0.9, label="True curve", zorder=3)
    top.plot(
        points["x"], points["fit"], color=VERMILION, linewidth=2.4, label=f"{method.name}'s fit"
    )
    top.set_ylabel("y")
    profile = np.sqrt(np.mean(np.stack(results["profile"]) ** 2, axis=0))
    edges = np.linspace(-X_LIMIT, X_LIMIT, len(profile) + 1)
    look = {"fill": True, "color": SKY, "alpha": 0.3, "linewidth": 0}
    bottom.stairs(profile, edges, baseline=-profile, label="RMSE over all trials", **look)
    bottom.plot(points["x"], points["residual"], color=VERMILION)
    reach = max(0.06, 1.05 * points["residual"].abs().max())  # one scale for the four figures
    bottom.set(xlabel="x", ylabel="Fit - true", ylim=(-reach, reach))
    legend_below(figure, 4)
    nodes, errors = len(model.hidden_bias_), results["test_rmse"]
    caption = (
        f"{method.name} with {nodes} nodes, fitted on training rows alone. Drawn is the trial "
        f"with the median test error of {len(results)} (number {trial}, counted from 0)."
    )
    notebook.figure(figure, points, caption)
    worst = points.loc[points["residual"].abs().idxmax()]
    notebook.say(
        f"This trial's test RMSE is {errors[trial]:.4f}, and its largest error is "
        f"{abs(worst['residual']):.3f}, at x = {worst['x']:.1f}.",
        f"The trials range from {errors.min():.4f} to {errors.max():.4f} around a mean of "
        f"{errors.mean():.4f}, so one picture says little.",
        f"Noise alone would cost {noise_floor(nodes, source.n_rows):.4f} if all {nodes} nodes "
        "were independent.",
    )
    return results


def spread_by_reading(table: pd.DataFrame, floor: float) -> plots.Plot:
    """Table 1 as a picture: mean test errors with 95% intervals, and the published ones."""
    figure, columns = reading_panels(height=3.4)
    rows = {method: row for row, method in enumerate(table["method"].unique())}
    for reading, part in table.groupby("fitness", sort=False):
        axes, heights = columns[reading][0], part["method"].map(rows)
        reach = part["test_rmse_high"] - part["test_rmse"]
        axes.errorbar(part["test_rmse"], heights, xerr=reach, fmt="o", color=BLUE, label="Ours")
        look = {"color": VERMILION, "mfc": "white", "label": "Published"}
        axes.plot(part["paper_test_rmse"], heights, "D", **look)
        axes.axvline(floor, linestyle=":", color=BLACK, label="Noise floor of FWAELM's nodes")
        axes.set(yticks=range(len(rows)), yticklabels=list(rows), ylim=(len(rows) - 0.5, -0.5))
        axes.set_xlabel("Test RMSE")
    legend_below(figure)
    return figure, table
