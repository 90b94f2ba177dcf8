"""Tell a file's format from its content, whatever its name, and read it into a ``RawTable``."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from swarmelm.data.files import arff, libsvm
from swarmelm.data.files.layout import find_table
from swarmelm.data.files.raw import (
    MAX_BYTES,
    Options,
    RawTable,
    UnsuitableFileError,
    check_size,
    column_names,
)
from swarmelm.data.files.text import decode, split_rows
from swarmelm.data.files.workbook import read_sheet

_WORKBOOK = rb"PK\x03\x04|\xd0\xcf\x11\xe0|\x09[\x00\x02\x04\x08][\x04-\x10]\x00\x00"
_COMPRESSIONS = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the message of a ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def read_raw(path: Path, options: Options, known_names: Collection[str] = ()) -> RawTable:
    content = _read_bytes(path)
    notes: list[str] = []
    if content.startswith(b"PAR1") and b"\0" in content[:100]:
        with _parsing("Parquet file"):
            return _read_parquet(content)
    if re.match(rb"MATLAB \d\.\d MAT-file", content) or (
        path.suffix.lower() == ".mat" and b"\0" in content[:4]
    ):
        from swarmelm.data.files.matlab import read_matlab

        with _parsing(".mat file"):
            return read_matlab(content, options.sheet)
    if re.match(_WORKBOOK, content):
        with _parsing("workbook"):
            rows = read_sheet(content, options.sheet, notes)
        rows = [row for row in rows if row[0] > options.skip_rows]
        table = find_table(rows, options.header, known_names)
    else:
        table = _read_text(decode(content, options.encoding, notes), options, known_names)
    table.notes[:0] = notes
    return table


def _read_bytes(path: Path) -> bytes:
    too_large = ValueError(f"it holds more than the limit of {MAX_BYTES // 10**6} MB")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    for magic, module in _COMPRESSIONS.items():
        if re.match(magic, content):
            with _parsing("compressed file"), module.open(io.BytesIO(content)) as file:
                content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise too_large
    return content


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    """Libraries meet a damaged file with errors of any type; users need one that says so."""
    try:
        yield
    except (UnsuitableFileError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"the {kind} is damaged, cut off or locked ({error})") from error


def _read_text(text: str, options: Options, known_names: Collection[str]) -> RawTable:
    if options.skip_rows:
        lines = text.split("\n", options.skip_rows)
        text = "\n" * (len(lines) - 1) + "".join(lines[options.skip_rows :])
    if re.match(r'(?i)\s*(<(\?xml|!doctype|html|table)|(\[\s*)?\{\s*"|\[\s*\[)', text):
        raise ValueError("it holds HTML, XML or JSON; save the table as CSV or .xlsx")
    if not re.search(r'[^\s,;|"]', text):
        raise ValueError("it is empty")
    if text.startswith("version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer, not the data; fetch that with git lfs pull")
    if arff.is_arff(text):
        return arff.read_arff(text)
    if options.separator is None and libsvm.is_libsvm(text):
        return libsvm.read_libsvm(text)
    rows, separator = split_rows(text, options.separator, known_names)
    return find_table(rows, options.header, known_names, separator)


def _read_parquet(content: bytes) -> RawTable:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
    check_size(file.metadata.num_rows, file.metadata.num_columns)
    frame = file.read().to_pandas()
    if frame.empty:
        raise UnsuitableFileError("it is empty")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    table = RawTable({}, range(1, len(frame) + 1), "row")
    for name, (_, column) in zip(column_names(frame.columns), frame.items(), strict=True):
        if isinstance(column.dtype, pd.CategoricalDtype):
            table.declared_text.add(name)
        if column.dtype.kind == "b" and not column.hasnans:
            table.columns[name] = column.to_numpy(bool)
        elif column.dtype.kind in "biuf":
            table.columns[name] = column.to_numpy(float, na_value=np.nan)
        else:
            text = column.astype(object).map(lambda value: str(value).strip(), na_action="ignore")
            table.columns[name] = text.to_numpy(object, na_value="")
    return table
