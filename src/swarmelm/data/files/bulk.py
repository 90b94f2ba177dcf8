"""Tables that Arrow parses a column at a time: Parquet, and long delimited text."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from swarmelm.data.files.layout import find_table
from swarmelm.data.files.raw import (
    Cell,
    Options,
    RawTable,
    UnsuitableFileError,
    check_size,
    column_names,
)
from swarmelm.data.files.text import split_rows
from swarmelm.data.files.values import ColumnReader

_LONG = 1_000_000  # characters


def read_parquet(content: bytes) -> RawTable:
    file = parquet.ParquetFile(pa.BufferReader(content))
    check_size(file.metadata.num_rows, file.metadata.num_columns)
    frame = file.read().to_pandas(integer_object_nulls=True)
    if frame.empty:
        raise UnsuitableFileError("it is empty")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    table = RawTable({}, range(1, len(frame) + 1), "row", separator=",")
    for name, (_, column) in zip(column_names(frame.columns), frame.items(), strict=True):
        kind = pd.api.types.infer_dtype(column)
        if kind in ("string", "categorical"):
            table.declared_text.add(name)
        elif kind in ("integer", "floating", "decimal"):
            table.declared_numbers.add(name)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            table.columns[name] = column.to_numpy()
        else:
            table.columns[name] = np.where(column.notna(), column.astype(object).map(str), "")
    return table


def read_bulk(text: str, options: Options) -> RawTable | None:
    """Find the layout in the first and last lines, and let Arrow parse the rows between.

    Return None for a short text, and for one whose rows are not all alike.
    """
    head = re.match(r"(.*\n){0,300}", text[: text.find("\n", _LONG // 4) + 1])
    tail = text[text.rfind("\n", 0, -2000) + 1 :]
    if len(text) < _LONG or not head or head.end() + len(tail) > len(text):
        return None
    try:
        rows, separator = split_rows(head[0] + tail.rstrip(), options)
        table = find_table(rows, options, separator)
        mark, numeric = _plain_columns(table, options)
    except ValueError:
        return None
    first, names = table.lines[0], list(table.columns)
    n_rows = text.count("\n") - tail.count("\n", len(tail.rstrip())) + 2 - first
    check_size(n_rows, len(names))
    cells = rows[-1][1]
    if (
        not numeric
        or table.lines != list(range(first, rows[-1][0] + 1))
        or cells[-len(names) :] != [column[-1] for column in table.columns.values()]
        or f"\n{separator * (len(cells) - 1)}\n" in text
    ):
        return None

    ignored = [f" {j}" for j in range(len(cells) - len(names))]  # No name starts with a space.
    words, block = pa.dictionary(pa.int32(), pa.string()), 4 * _LONG + 1000 * len(names)
    start = len("".join(line + "\n" for line in head[0].split("\n")[: first - 1]).encode())
    try:
        parsed = csv.read_csv(
            pa.py_buffer(text.encode())[start:],
            csv.ReadOptions(use_threads=False, block_size=block, column_names=ignored + names),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(
                column_types={name: pa.float64() if name in numeric else words for name in names},
                include_columns=names,
                null_values=ColumnReader(table, options).missing,
                decimal_point=mark,
            ),
            pa.system_memory_pool(),
        )
    except ValueError:
        return None
    for name, column in zip(names, parsed.columns, strict=True):
        if name in numeric:
            table.columns[name] = column.to_numpy()
            continue
        written = column.to_pandas().cat
        column = written.categories.str.strip().to_numpy(object)[written.codes]
        if column[-1] != table.columns[name][-1]:  # It is quoted in a way that Arrow is not told.
            return None
        table.columns[name] = column
    table.lines = range(first, first + n_rows)
    return table if len(parsed) == n_rows and not _may_be_total(table, cells) else None


def _plain_columns(table: RawTable, options: Options) -> tuple[str, set[str]]:
    """The decimal mark, and the columns that lose nothing by being parsed as floats."""
    reader, names = ColumnReader(table, options), list(table.columns)
    table.marks = reader.file_marks
    marks = options.decimal or "".join(table.marks.union(options.like.style.decimals.values()))
    mark = marks[:1] or "."
    # A leading zero or sixteen digits mark a code, and labels must stay as they were written.
    fraction = rf"(\{mark}[0-9]+)?" * (len(marks) == 1 or (not marks and table.separator != ";"))
    plain = re.compile(rf"-?(0|[1-9][0-9]{{0,14}}){fraction}([eE][-+]?[0-9]+)?")
    targets = [table.find(name, "--target") for name in options.target if not options.target_file]
    as_text = reader.text | set(options.like.categories)
    for name in targets or (names[0], names[-1]):
        if len(set(table.columns[name])) < 0.9 * len(table.lines):
            as_text.add(name)
    return mark, {
        name
        for name, cells in table.columns.items()
        if name not in as_text and all(map(plain.fullmatch, set(cells) - reader.missing))
    }


def _may_be_total(table: RawTable, last_row: list[Cell]) -> bool:
    numbers = (column for column in table.columns.values() if column.dtype == float)
    return "" in last_row and any(c[-1] and np.isclose(np.nansum(c), 2 * c[-1]) for c in numbers)
