"""From a file to something to learn: usable features, a target and a task."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmelm.data.files.formats import naming
from swarmelm.data.files.raw import Column, Options, as_tuple, counted, listed, shown
from swarmelm.data.files.table import Table, holds_classes, is_free_text, split_target
from swarmelm.data.files.values import as_written

TASKS = ("classification", "regression")
MIN_ROWS = 10
MAX_CLASSES = 1000

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|uuid)|id[\W_].*|no\.?|nr\.?|#|row.?(n(ame|umber)s?)?|unnamed.*"
    r"|(sample|serial|case|record|sl|sr|s)[\W_]*(code)?[\W_]*(no\.?|number))"
    r"|.*[a-z]I[Dd]|.*(编号|序号)"
)
_AXIS_NAME = re.compile(
    r"(?i)([a-z]|feat(ure)?|var|in(put)?)_?\d*|(time|hour|day|week|month|year|age|step).*"
)


@dataclass(frozen=True, eq=False)
class Problem:
    """What ``load_problem`` found in a file."""

    X: pd.DataFrame
    y: pd.Series
    task: str
    source: str
    columns: tuple[str, ...]  # all of the file's, in its order
    has_header: bool
    left_out: dict[str, str] = field(default_factory=dict)  # column -> why
    spellings: dict[str, str] = field(default_factory=dict)  # str(label) -> as the file wrote it
    missing: tuple[str, ...] = ()  # the user's own marks for a missing value
    notes: tuple[str, ...] = ()

    def describe(self) -> str:
        """A few lines on what was read, and on what was left out."""
        if self.task == "classification":
            counts = self.y.value_counts()
            classes = [f"{shown(self.spellings.get(str(c), c))} {n}" for c, n in counts[:8].items()]
            detail = (
                f"{len(counts)} classes: {', '.join(classes)}{', ...' if len(counts) > 8 else ''}"
            )
        else:
            detail = f"from {self.y.min():g} to {self.y.max():g}"
        lines = [
            describe_features(self.source, self.X),
            f"Target: {shown(self.y.name)}; task: {self.task} ({detail}).",
        ]
        for reason in dict.fromkeys(self.left_out.values()):
            names = [name for name, why in self.left_out.items() if why == reason]
            lines.append(f"Left out: {listed(names, 20)} ({reason}).")
        return "\n".join(lines + note_lines(self.notes))


def describe_features(source: str, X: pd.DataFrame) -> str:
    n_text = sum(dtype.kind == "O" for dtype in X.dtypes)
    return (
        f"Read {source}: {counted(len(X), 'row')}, {counted(X.shape[1], 'feature')} "
        f"({X.shape[1] - n_text} numeric, {n_text} categorical), "
        f"{counted(int(X.isna().to_numpy().sum()), 'missing cell')}."
    )


def note_lines(notes: Sequence[str]) -> list[str]:
    more = [f"and {len(notes) - 12} more"] if len(notes) > 12 else []
    return [f"Note: {note}." for note in [*notes[:12], *more]]


def load_problem(
    path: str | os.PathLike[str],
    target: Column | None = None,
    task: str | None = None,
    *,
    keep: Sequence[Column] = (),
    **reader_options: Any,
) -> Problem:
    """Read a file as ``read_table`` does, and check that a model can learn from it.

    Rows without a target are left out, as are columns of ids, free text or dates, unless named
    in ``keep``. ``task`` is "classification" or "regression"; by default the target tells.
    """
    if task not in (None, *TASKS):
        raise ValueError(f"task must be 'classification' or 'regression', not {task!r}")
    path, options = Path(path), Options(**reader_options)
    with naming(path):
        table = split_target(path, target, options)
        raw = table.reader.table
        notes = ([table.doubt] if table.doubt else []) + raw.notes
        if not raw.has_header:
            notes.append("no header was found, so the columns are named by position from 0")
        known = table.y.notna().to_numpy()
        if not known.all():
            first = raw.place(int(known.argmin()))
            notes.append(
                f"{counted((~known).sum(), 'row')} without a target left out, the first in {first}"
            )
        y = table.y[known].reset_index(drop=True)
        if len(y) < MIN_ROWS:
            raise ValueError(
                f"too few rows: {len(y)} have a value for the target {shown(y.name)}, "
                f"and at least {MIN_ROWS} are needed"
            )
        y, task = _checked_target(y, task, list(raw.columns), notes)

        left_out = {raw.find(column, "--drop"): "--drop" for column in options.drop}
        left_out |= _unusable(table, {raw.find(column, "--keep") for column in as_tuple(keep)})
        X = table.X.loc[known, ~table.X.columns.isin(left_out)].reset_index(drop=True)
        if X.columns.empty:
            reasons = "; ".join(f"{shown(name)}: {why}" for name, why in list(left_out.items())[:8])
            raise ValueError(f"no column is left to learn from ({reasons})")
    spellings = {}
    if task == "classification" and y.dtype.kind != "O":
        written = raw.columns[str(y.name)][known]
        y = _as_labels(y)
        spellings = {str(y[row]): as_written(written[row]) for row in y.drop_duplicates().index}
    return Problem(
        X,
        y,
        task,
        path.name,
        tuple(raw.columns),
        raw.has_header,
        left_out,
        spellings,
        tuple(map(str, options.missing)),
        tuple(notes),
    )


def _checked_target(
    y: pd.Series, task: str | None, columns: list[str], notes: list[str]
) -> tuple[pd.Series, str]:
    name, counts = shown(y.name), y.value_counts()
    choose = f"choose another with --target from {listed(columns, 30)}"
    if len(counts) == 1:
        raise ValueError(f"the target {name} has only one class or value, {shown(y[0])}; {choose}")
    if y.dtype.kind == "M" or is_free_text(y):
        raise ValueError(
            f"the target {name} holds names, dates or free text, such as {shown(y[0])}; {choose}"
        )
    if task is None:
        task = "classification" if holds_classes(y) else "regression"
        if y.dtype.kind in "iuf" and 2 < len(counts) <= 30 and (y == y.round()).all():
            notes.append(
                f"the target has {len(counts)} whole values; --task sets how they are treated"
            )
    if task == "regression":
        numbers = pd.to_numeric(y, errors="coerce").astype(float)
        if not np.isfinite(numbers).all():
            word = shown(y[~np.isfinite(numbers)].iloc[0])
            raise ValueError(f"regression needs numbers, but the target {name} holds {word}")
        return numbers, task
    if len(counts) > min(len(y) / 2, MAX_CLASSES):
        raise ValueError(
            f"the target {name} has {len(counts)} values in {len(y)} rows, too many for classes; "
            f"pass --task regression, or {choose}"
        )
    if (counts == 1).any():
        notes.append(f"classes with a single row: {listed(counts.index[counts == 1])}")
    return y, task


def _as_labels(y: pd.Series) -> pd.Series:
    """Numbers as scikit-learn takes them for classes: whole, or else as text."""
    if y.dtype.kind != "f":
        return y
    return y.astype(np.int64) if ((y == y.round()) & (y.abs() < 2**53)).all() else y.astype(str)


def _unusable(table: Table, keep: set[str]) -> dict[str, str]:
    """The columns that a model should not see, each with the reason."""
    reasons = {}
    for position, (name, column) in enumerate(table.X.items()):
        if not column.count():
            reasons[name] = "empty"
        elif column.dtype.kind == "M" or name in table.reader.undecided_dates:
            reasons[name] = "dates"
        elif name in keep:
            continue
        elif _is_id(column, position == 0 and table.X.shape[1] > 1, table.reader.table.has_header):
            reasons[name] = "an id; --keep keeps it"
        elif is_free_text(column):
            reasons[name] = "names or free text; --keep keeps it"
    return reasons


def _is_id(column: pd.Series, is_first: bool, has_header: bool) -> bool:
    name = str(column.name)
    if _ID_NAME.fullmatch(name):
        if column.dtype.kind == "f" and (column.dropna() % 1 != 0).any():
            return False
        # A body mass index recurs; so, at times, does a patient's id.
        share = 0.99 if "index" in name.lower() else 0.5
        return bool(column.nunique() > share * column.count())
    if not is_first or column.dtype.kind != "i" or _AXIS_NAME.fullmatch(name):
        return False
    distinct = column.nunique()
    counts_rows = distinct == len(column) == column.max() - column.min() + 1 and column.min() in (
        0,
        1,
    )
    serial_numbers = not has_header and distinct > 0.9 * len(column) and column.median() > 100_000
    return bool(counts_rows or serial_numbers)
