"""A file as features and a target."""

import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from swarmelm.data.files.formats import open_table
from swarmelm.data.files.header import TARGET_NAME
from swarmelm.data.files.names import listed, shown
from swarmelm.data.files.raw import Column, Options, RawTable, as_tuple
from swarmelm.data.files.values import ColumnReader


def read_table(
    path: str | os.PathLike[str], target: Column | Sequence[Column] | None = None, **options: Any
) -> tuple[pd.DataFrame, Any]:
    """Read delimited text, ARFF, KEEL, LIBSVM, .mat, .xlsx, .xls, .ods or Parquet.

    Ordinary files need no options. Where a file can be read in two ways, the error names the
    option that settles it, spelt as on the command line (``--skip-rows`` is ``skip_rows``).

    Parameters
    ----------
    path : str or path
    target : str, int or a list of them, optional
        A column's name, or its position from 0. By default the format's own, else the last.
    target_file : str or path, optional
        A second file that holds the targets, row for row.
    header : bool, optional
        Whether a row names the columns. Without one they are ``column0``, ``column1``, ...
    skip_rows : int
        Lines to ignore at the top of the file.
    separator : str, optional
        One character, ``"tab"``, or ``"space"`` for any run of white space.
    decimal : {".", ","}, optional
    encoding : str, optional
        Any that Python knows.
    sheet : str or int, optional
        A workbook's sheet, or a .mat file's variables as ``"features,target"``.
    transpose : bool, optional
        Whether a .mat file holds a sample in each column.
    missing, not_missing : list of str
        More ways to write a missing value, such as ``"-999"``; and words that are none, ``"NA"``.
    categorical : list of str or int
        Columns to keep as text though they hold numbers.
    drop : list of str or int
        Columns not to read.

    Returns
    -------
    X : DataFrame
        Every other column, with NaN for a missing value. ``X.attrs["notes"]`` lists what had to
        be interpreted, such as skipped titles.
    y : Series, or a DataFrame of several targets

    Raises
    ------
    ValueError
        If the file is empty, ragged, ambiguous or too large, or holds an infinity.
    """
    path, reading = Path(path), Options(as_tuple(target), **options)
    with open_table(path, reading) as raw:
        X, y, doubt = split_target(path, ColumnReader(raw, reading))
    X.attrs["notes"] = raw.notes
    if doubt:
        warnings.warn(f"{path.name}: {doubt}", stacklevel=2)
    return X, y


def split_target(
    path: Path, reader: ColumnReader, task: str | None = None, least: int = 1
) -> tuple[pd.DataFrame, Any, str | None]:
    """At least ``least`` inputs, the targets, and why the default target may be the wrong one."""
    raw, options = reader.table, reader.options
    dropped = {raw.find(column, "--drop") for column in options.drop}
    targets = list(dict.fromkeys(raw.find(column, "--target") for column in options.target))
    targets = targets or [name for name in raw.targets if name not in dropped] or raw.targets
    for name in dropped.intersection(targets):
        raise ValueError(f"{shown(name)} is the target, so --drop cannot take it")
    if others := [name for name in raw.not_inputs if name not in targets]:
        raw.notes.append(f"left out, as the file does not give them as inputs: {listed(others)}")
    names = [name for name in raw.columns if name not in dropped and name not in others]
    if len(names) < least + max(len(targets), 1):
        raise ValueError(
            "it needs a target and at least one more column, but has "
            f"{'only ' + listed(names) if names else 'none'}; "
            "if its columns were not told apart, name the --separator"
        )
    labels = (targets or names[-1:]) if task == "classification" else []
    columns = {n: _read_labels(reader, n) if n in labels else reader.read(n) for n in names}
    doubt = None
    if not targets:
        name, doubt = _default_target(path, raw, columns)
        targets = [name]
    y = pd.concat(map(columns.pop, targets), axis=1).squeeze(axis=1)
    if y.ndim == 1 and (task == "classification" if task else holds_classes(y)):
        y = reader.as_labels(y)
    return pd.DataFrame(columns, y.index, copy=False), y, doubt


def _read_labels(reader: ColumnReader, name: str) -> pd.Series:
    """Labels that are no clean column of numbers are text."""
    with suppress(ValueError):
        if (column := reader.read(name)).dtype.kind != "M":
            return column
    return reader.read_text(name)


def holds_classes(column: pd.Series) -> bool:
    """Whether a target is text, has two values, or has a few whole numbers that recur."""
    if column.dtype.kind not in "iuf" or (distinct := column.nunique()) <= 2:
        return True
    if distinct > column.count() / 3 or (column % 1).any():
        return False
    counts = column.value_counts()
    numbered = column.min() in (0, 1) and column.max() - column.min() == distinct - 1
    return distinct <= 10 or bool(numbered and counts.min() >= max(5, counts.max() / 5))


def is_free_text(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return False
    distinct, filled = column.nunique(), column.count()
    return bool(distinct == filled > 4 or distinct > max(filled / 2, 12))


def _default_target(
    path: Path, raw: RawTable, columns: dict[str, pd.Series]
) -> tuple[str, str | None]:
    names = list(columns)
    first, last = names[0], names[-1]
    taken = f"the last column, {shown(last)}, was taken as the target"
    if is_free_text(columns[last]):
        return last, f"{taken}, but it holds names or free text; choose another with --target"
    if raw.has_header:
        named = [name for name in names if TARGET_NAME.fullmatch(name) and name.lower() != "y"]
        if named and not TARGET_NAME.fullmatch(last):
            return last, f"{taken}; if it is {shown(named[0])}, pass --target {shown(named[0])}"
        return last, None
    if is_free_text(columns[first]) or holds_classes(columns[last]):
        return last, None
    # The data files of the original ELM code, which have no extension, put the target first.
    like_elm = raw.separator == " " and not path.suffix
    if not holds_classes(columns[first]):
        doubt = f"{taken}, but the original ELM code's files put it first; if so, pass --target 0"
        return last, doubt if like_elm else None
    if like_elm and columns[first].dtype.kind == "i":
        raw.notes.append(
            f"the first column, {shown(first)}, was taken as the target, as in the original ELM "
            "code's files; --target=-1 takes the last"
        )
        return first, None
    return last, f"{taken}, but the first looks like class labels; if it is, pass --target 0"
