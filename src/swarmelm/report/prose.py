"""Pieces of computed sentences."""

from collections.abc import Iterable

import pandas as pd

from swarmelm.study.statistics import LEVEL


def listing(names: Iterable[object], nothing: str = "none") -> str:
    """Return "a, b and c"."""
    *others, last = [str(name) for name in names] or [nothing]
    return f"{', '.join(others)} and {last}" if others else last


def clear_gaps(tests: pd.DataFrame, p_column: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tests in which the first method is significantly higher, and lower."""
    clear = tests[tests[p_column] <= LEVEL]
    higher = clear["ranks"] == "higher" if "wilcoxon" in p_column else clear["difference"] > 0
    return clear[higher], clear[~higher]
