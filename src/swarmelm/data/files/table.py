"""A file as features and a target."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from swarmelm.data.files.formats import naming, read_raw
from swarmelm.data.files.header import TARGET_NAME
from swarmelm.data.files.raw import Column, Options, RawTable, shown
from swarmelm.data.files.values import ColumnReader


@dataclass
class Table:
    X: pd.DataFrame
    y: pd.Series
    reader: ColumnReader
    doubt: str | None  # why the default target may be the wrong one


def read_table(
    path: str | os.PathLike[str],
    target: Column | None = None,
    *,
    header: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    missing: Sequence[str] = (),
    categorical: Sequence[Column] = (),
    drop: Sequence[Column] = (),
) -> tuple[pd.DataFrame, pd.Series]:
    """Read delimited text, ARFF, KEEL, LIBSVM, .mat, .xlsx, .xls or Parquet.

    Ordinary files need no options. Where a file can be read in two ways, the error names the
    option that settles it, spelt as on the command line (``--skip-rows`` is ``skip_rows``).

    Parameters
    ----------
    path : str or path
    target : str or int, optional
        A column's name, or its position from 0. By default the format's own, else the last.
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
    missing : list of str
        More ways to write a missing value, such as ``"-999"``.
    categorical : list of str or int
        Columns to keep as text though they hold numbers.
    drop : list of str or int
        Columns not to read.

    Returns
    -------
    X : DataFrame
        Every other column, with NaN for a missing value. ``X.attrs["notes"]`` lists what had to
        be interpreted, such as skipped titles.
    y : Series

    Raises
    ------
    ValueError
        If the file is empty, ragged, ambiguous or too large, or holds an infinity.
    """
    options = Options(
        header, skip_rows, separator, decimal, encoding, sheet, missing, categorical, drop
    )
    with naming(Path(path)):
        table = split_target(Path(path), target, options)
    if table.doubt:
        warnings.warn(f"{Path(path).name}: {table.doubt}", stacklevel=2)
    table.X.attrs["notes"] = table.reader.table.notes
    return table.X, table.y


def split_target(path: Path, target: Column | None, options: Options) -> Table:
    raw = read_raw(path, options)
    reader = ColumnReader(raw, options)
    dropped = {raw.find(column, "--drop") for column in options.drop}
    name = raw.target if target is None else raw.find(target, "--target")
    if name in dropped:
        raise ValueError(f"{shown(name)} is the target, so --drop cannot take it")
    columns = {name: reader.read(name) for name in raw.columns if name not in dropped}
    if len(columns) < 2:
        raise ValueError(
            "it needs a target and at least one more column, but has "
            + (f"only {shown(next(iter(columns)))}" if columns else "none")
            + "; if its columns were not told apart, name the --separator"
        )
    doubt = None
    if name is None:
        name, doubt = _default_target(path, raw, columns)
    y = columns.pop(name)
    return Table(pd.DataFrame(columns), y, reader, doubt)


def holds_classes(column: pd.Series) -> bool:
    """Whether a target is text, has two values, or has a few whole numbers that recur."""
    counts = column.value_counts()
    if column.dtype.kind not in "iuf" or len(counts) <= 2:
        return True
    values = counts.index.to_numpy(float)
    if (values != np.round(values)).any() or len(counts) > counts.sum() / 3:
        return False
    numbered = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
    return len(counts) <= 10 or bool(numbered and counts.min() >= max(5, counts.max() / 5))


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
    if (
        is_free_text(columns[first])
        or not holds_classes(columns[first])
        or holds_classes(columns[last])
    ):
        return last, None
    # The data files of the original ELM code, which have no extension, put the label first.
    if raw.separator == " " and not path.suffix and columns[first].dtype.kind == "i":
        raw.notes.append("the label was taken to come first, as in the original ELM code's files")
        return first, None
    return last, f"{taken}, but the first looks like class labels; if it is, pass --target 0"
