"""Signs that a random split, or accuracy, will make a table's scores look better than they are."""

import re

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from swarmelm.study.design import AS_GIVEN, Design, date_columns, time_columns
from swarmelm.study.scores import find_metric

__all__ = ["cautions"]

_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|(patient|subj|subject|participant|person|speaker|user)"
    r"[\W_]?(id|no|number|code|name)?\W?)|.*[a-z]I[Dd]"
)
_SAMPLE = 2000


def cautions(design: Design, metric: str | None = None) -> list[str]:
    """Return a sentence for each sign, which names the option that answers it."""
    column, found = find_metric(metric, design.task).column, []
    if column == "mape" and not design.y.all():
        raise ValueError("MAPE divides by the target, which is 0 in some rows; use --metric mae")
    if design.groups is None and not design.ordered and not design.n_given:
        table, leak = design.X.join(design.unused), "so a random split may score too well"
        if name := _identifier(table, design):
            found.append(f"Rows cluster by {name!r}, {leak}: use --group (group={name!r}).")
        dated = time_columns(table)
        if dated or (not name and _autocorrelation(design) > 0.7):
            sign = f"dated by {dated[0]!r}" if dated else "strongly autocorrelated"
            found.append(f"Rows are {sign}, {leak}: for a series, use --ordered (ordered=True).")
    for name in date_columns(design.unused)[:1] if design.ordered else ():
        if design.ordered == AS_GIVEN:
            found.append(f"{name!r} lacks some dates, so the rows must be given earliest first.")
        elif design.unused[name].duplicated().mean() > 0.4:
            found.append(f"Rows share a {name!r}: lags and the last value take them as one series.")
    shares = pd.Series(design.y).value_counts(normalize=True)
    if column == "accuracy" and shares.min() < 1 / (3 * len(shares)):
        found.append(
            f"The class {shares.idxmin()!r} has {shares.min():.1%} of the rows, so accuracy hardly "
            "notices it: use --metric balanced-accuracy (metric='balanced-accuracy')."
        )
    return found


def _identifier(table: pd.DataFrame, design: Design) -> str | None:
    """Return a column whose values recur, and that is named or behaves like a subject's id."""
    sample = table.head(_SAMPLE)
    numbers = sample.select_dtypes("number").rank(pct=True).fillna(0.5)
    for name, column in table.drop(columns=date_columns(table)).items():
        shares, is_text = column.value_counts(normalize=True), column.dtype.kind == "O"
        if not 4 <= len(shares) <= 0.8 * column.count():
            continue
        if _IDENTIFIER.fullmatch(str(name)):
            return str(name)
        is_whole = column.dtype.kind in "iuf" and not (column % 1).any()
        if shares.max() > 0.15 or not (is_text or is_whole):
            continue  # A category, or a measurement.
        # A measurement whose values seldom recur can fix the target by chance.
        recurs = is_text or len(shares) <= column.count() / 3
        if recurs and pd.Series(design.y).groupby(column).nunique().max() == 1:
            return str(name)
        if (others := numbers.drop(columns=name, errors="ignore")).shape[1] > 1:
            nearest = NearestNeighbors(n_neighbors=1).fit(others).kneighbors()[1][:, 0]
            if np.mean(sample[name].to_numpy()[nearest] == sample[name]) > 0.7:
                return str(name)
    return None


def _autocorrelation(design: Design) -> float:
    """Return how alike successive rows are, beyond what sorting them by the target explains."""
    y, numbers = pd.Series(design.y), design.X.select_dtypes("number")
    if design.task == "classification":
        series = numbers - numbers.groupby(y).transform("mean")
    elif y.is_monotonic_increasing or y.is_monotonic_decreasing:
        return 0.0
    else:
        series = y.to_frame()
    with np.errstate(all="ignore"):  # A column may be constant.
        return float(series.corrwith(series.shift()).median())
