"""Find a fitted model's columns and categories in new data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from swarmelm.data.files.cells import read_number
from swarmelm.data.files.formats import naming, read_raw
from swarmelm.data.files.raw import Options, RawTable, listed, match_name, shown
from swarmelm.data.files.values import ColumnReader, as_written, category_key


@dataclass(frozen=True)
class Schema:
    """The columns of the file that a model was fitted on."""

    columns: Sequence[str]  # all of them, in the file's order
    target: str
    has_header: bool
    numeric: Sequence[str]
    categories: Mapping[str, Sequence[str]]

    @property
    def features(self) -> list[str]:
        return [*self.numeric, *self.categories]


def read_features(path: Path, schema: Schema, options: Options) -> tuple[pd.DataFrame, list[str]]:
    """A file's features with the types they had in training, and notes on the reading."""
    with naming(path):
        if not (schema.has_header or schema.numeric or options.header):
            options = replace(options, header=False)  # a few rows of words cannot tell
        raw = read_raw(path, options, schema.features if schema.has_header else ())
        if not schema.has_header and not raw.has_header:
            _name_by_position(raw, schema)
        if raw.absent_is_zero:
            zeros = np.zeros(len(raw.lines))
            raw.columns |= {name: zeros for name in schema.numeric if name not in raw.columns}
        try:
            found = _find_columns(raw.columns, schema)
        except ValueError as error:
            hint = "" if raw.has_header else " (it has no header)"
            if raw.has_header and not schema.has_header:
                hint = " (the model's file had no header; see --no-header and --skip-rows)"
            raise ValueError(f"{error}{hint}") from None
        reader = ColumnReader(raw, options)
        columns = {name: reader.read_numbers(found[name]) for name in schema.numeric}
        for name, known in schema.categories.items():
            columns[name] = _as_known(reader.read_text(found[name]), known)
            if unseen := sorted(set(columns[name].dropna()).difference(known)):
                raw.notes.append(f"the model knows no {listed(unseen)} in {shown(name)}")
    used = set(found.values())
    if unused := [name for name in raw.columns if name not in used]:
        raw.notes.append(f"left out, as no features of the model: {listed(unused, 20)}")
    return pd.DataFrame(columns), raw.notes


def match_frame(X: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """The model's columns of ``X``, with names and categories spelt as in training."""
    X = X.rename(columns=str)
    found = _find_columns(X.columns, schema)
    columns = {name: X[found[name]] for name in schema.numeric}
    for name, known in schema.categories.items():
        columns[name] = _as_known(X[found[name]], known)
    return pd.DataFrame(columns)


def _find_columns(names: Collection[str], schema: Schema) -> dict[str, str]:
    # A column that training knew by this very name cannot stand in for another, as x for X.
    theirs = set(schema.columns)
    spare = [name for name in names if name not in theirs]
    found = {name: name if name in names else match_name(name, spare) for name in schema.features}
    if absent := [name for name, match in found.items() if match is None]:
        raise ValueError(
            f"the model needs the column{'s' * (len(absent) > 1)} {listed(absent, 20)}, "
            f"but the data has {listed(names, 20)}"
        )
    return {name: match for name, match in found.items() if match is not None}


def _name_by_position(raw: RawTable, schema: Schema) -> None:
    """Without headers, only the number of columns tells whether the target is among them."""
    cells, names = list(raw.columns.values()), list(schema.columns)
    counts = range(len(cells), len(cells) + raw.empty_at_end + 1)
    if len(names) - 1 in counts:
        if len(names) in counts and names[-1] != schema.target:
            raise ValueError(
                "its rows end in an empty cell, so they may or may not hold the target; "
                "write ? for a missing value, or remove the last separator"
            )
        names.remove(schema.target)
    elif len(names) not in counts:
        raise ValueError(
            f"it has {len(cells)} columns, but the model's file had {len(names)} "
            f"({len(names) - 1} without the target)"
        )
    cells += [np.full(len(raw.lines), np.nan)] * (len(names) - len(cells))
    raw.columns = dict(zip(names, cells, strict=True))


def _as_known(column: pd.Series, known: Sequence[str]) -> pd.Series:
    def key(word: str) -> object:
        number = read_number(word)
        return (
            (number.readings.get("."), number.unit)
            if number and "," not in word
            else category_key(word)
        )

    by_key = {key(word): word for word in known}
    words = {value: as_written(value).strip() for value in column.dropna().unique()}
    spelt = {value: w if w in known else by_key.get(key(w), w) for value, w in words.items()}
    return column.map(spelt).astype(object)
