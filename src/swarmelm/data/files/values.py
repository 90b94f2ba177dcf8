"""Give a column of cells its type: numbers, truth values, dates or text."""

import re
import unicodedata
from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from swarmelm.data.files.cells import MISSING, Number, is_blank, is_currency, read_number
from swarmelm.data.files.raw import Options, RawTable, fold, listed, shown

_PLAIN_NUMBERS = re.compile(r"[-+0-9.,eE\n]*")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_TRUTH = {"true": 1.0, "false": 0.0}
_DATE_NAME = re.compile(r"(?i)(\b|_)(date|datum)(\b|_)|日期")
_DATE = re.compile(
    r"(?i)(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?"
    r"|\d\d?[- ][a-z]{3,9}[- ]\d\d(\d\d)?|[a-z]{3,9} \d\d?, \d{4})([T ]\d\d?:\d\d.*)?"
)


def category_key(text: str) -> str:
    """What the spellings of one category share: "Red", "red" and "red." are all "red".

    Short and mixed-case codes keep their case, which is all that parts genotypes AA and Aa.
    """
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    plain = re.sub(r"(?<=[^\W\d_])\.$", "", plain)
    is_word = len(plain) > 2 or plain.lower() in ("no", "ok")
    return (
        fold(plain)
        if is_word and plain in (plain.upper(), plain.title(), plain.capitalize())
        else plain
    )


class ColumnReader:
    """Reads the columns of one table, adding to its notes whatever it had to interpret."""

    def __init__(self, table: RawTable, options: Options) -> None:
        self.table = table
        self.options = options
        self.missing = MISSING | {str(marker).strip() for marker in options.missing}
        self.missing_numbers = [
            self._value(number, "--missing")
            for number in map(read_number, map(str, options.missing))
            if number and not number.unit
        ]
        self.text = table.declared_text | {
            table.find(column, "--categorical") for column in options.categorical
        }
        self.undecided_dates: set[str] = set()

    def read(self, name: str) -> pd.Series:
        """The column with the type that the format declares, or else that its cells show."""
        if name in self.text:
            return self.read_text(name)
        cells = self.table.columns[name]
        if cells.dtype.kind == "b":
            return pd.Series(cells, name=name)
        values = self._numbers(name, required=name in self.table.declared_numbers)
        if values is None:
            text = self.read_text(name)
            words = text.dropna().unique()
            if all(word.lower() in _TRUTH for word in words):
                truth = text.str.lower().map(_TRUTH)
                return truth if truth.hasnans else truth.astype(bool)
            return self._as_dates(text) if all(map(_DATE.fullmatch, words)) else text
        if (
            _DATE_NAME.search(name)
            and 20_000 < np.fmin.reduce(values) <= np.fmax.reduce(values) < 60_000
        ):
            self.table.notes.append(f"{shown(name)} was read as a spreadsheet's day numbers")
            return pd.Series(pd.to_datetime(values, unit="D", origin="1899-12-30"), name=name)
        whole = (np.abs(values) < 2**53).all() and (values == np.round(values)).all()
        return pd.Series(values.astype(np.int64) if whole else values, name=name)

    def read_numbers(self, name: str) -> pd.Series:
        return pd.Series(self._numbers(name, required=True), name=name)

    def read_text(self, name: str) -> pd.Series:
        codes, cells = pd.factorize(self.table.columns[name], use_na_sentinel=False)
        words = [unicodedata.normalize("NFC", as_written(cell)) for cell in cells]
        if name in self.table.declared_text:  # where "NA" may be North America
            missing = {"", "?", "<null>", *self.options.missing}
        else:
            words, missing = (
                self._merge_spellings(name, words, np.bincount(codes)),
                set(self.missing),
            )
        kept = np.array([np.nan if word in missing else word for word in words], dtype=object)
        return pd.Series(kept[codes], name=name, dtype="str")

    def _merge_spellings(self, name: str, words: list[str], counts: np.ndarray) -> list[str]:
        keys = [word if word in self.missing else category_key(word) for word in words]
        commonest: dict[str, str] = {}
        for i in np.argsort(-counts, kind="stable"):
            commonest.setdefault(keys[i], words[i])
        merged = [commonest[key] for key in keys]
        if changed := [(old, new) for old, new in zip(words, merged, strict=True) if old != new]:
            others = f", and {len(changed) - 1} more likewise" if changed[1:] else ""
            old, new = changed[0]
            self.table.notes.append(
                f"in {shown(name)}, {shown(old)} was read as {shown(new)}{others}"
            )
        return merged

    def _numbers(self, name: str, required: bool) -> np.ndarray | None:
        """The column as floats; None if it is text. Numbers with a stray word are refused."""
        column = self.table.columns[name]
        if column.dtype.kind in "biuf":
            values = column.astype(float)
        else:
            codes, cells = pd.factorize(column)
            present = np.array([cell not in self.missing for cell in cells])
            distinct = np.full(len(cells), np.nan)
            found = self._plain_numbers(cells[present])
            if found is None:
                found = self._spelt_numbers(
                    name, cells[present], np.bincount(codes)[present], required
                )
            if found is None:
                return None
            distinct[present] = found
            values = distinct[codes]
        if self.missing_numbers:
            values[np.isin(values, self.missing_numbers)] = np.nan
        if np.isinf(values).any():
            row = int(np.isinf(values).argmax())
            raise ValueError(
                f"{self.table.place(row)} has an infinite value in column {shown(name)}; mend it, "
                f"or treat it as missing with --missing={shown(as_written(column[row]))}"
            )
        return values

    def _plain_numbers(self, cells: np.ndarray) -> np.ndarray | None:
        """The quick way, for a column that holds nothing but numbers as programs write them."""
        written = [cell for cell in cells if isinstance(cell, str)]
        joined = "\n".join(written)
        if not _PLAIN_NUMBERS.fullmatch(joined):
            return None
        mark = "," if "," in joined else "."
        marked = (cell for cell in written if mark in cell)
        unsettled = mark in joined and self.options.decimal != mark
        if unsettled and (
            self.options.decimal or all(map(_DECIMAL_OR_THOUSANDS.fullmatch, marked))
        ):
            return None
        if mark == ",":
            if "." in joined:
                return None
            cells = np.array([str(cell).replace(",", ".") for cell in cells], dtype=object)
        try:
            return cells.astype(float)
        except ValueError:
            return None

    def _spelt_numbers(
        self, name: str, cells: np.ndarray, counts: np.ndarray, required: bool
    ) -> np.ndarray | None:
        numbers = [read_number(cell) for cell in cells]
        units: Counter[str] = Counter()
        for number, count in zip(numbers, counts, strict=True):
            if number:
                units[number.unit] += count
        if not units and not required:
            return None
        unit = max(units, key=units.__getitem__, default="")
        if len(units) == 2 and "" in units and is_currency(max(units)):
            unit = max(units)
        fitting = {unit, ""} if is_currency(unit) else {unit}
        decimal = self.options.decimal
        numbers = [
            n if n and n.unit in fitting and (decimal is None or decimal in n.readings) else None
            for n in numbers
        ]
        is_number = np.array([number is not None for number in numbers])
        blank = np.array([is_blank(cell) for cell in cells])
        odd = ~is_number & ~blank
        if required and odd.any() and all(str(cell).lower() in _TRUTH for cell in cells[~blank]):
            return np.array([_TRUTH.get(str(cell).lower(), np.nan) for cell in cells])
        if odd.any():
            if required or _are_stray(counts[odd], counts[is_number], cells[is_number]):
                raise self._not_a_number(name, cells[odd][0], required)
            return None
        if unit:
            reading = "as fractions of 1" if unit == "%" else "as plain numbers"
            self.table.notes.append(
                f"the values in {shown(unit)} of {shown(name)} were read {reading}"
            )
        if blank.any():
            self.table.notes.append(f"in {shown(name)}, read as missing: {listed(cells[blank])}")
        marks = _decimal_marks(numbers)
        return np.array(
            [
                self._value(number, name, cell, marks) if number else np.nan
                for number, cell in zip(numbers, cells, strict=True)
            ]
        )

    def _value(
        self, number: Number, name: str, cell: str = "", marks: frozenset[str] = frozenset()
    ) -> float:
        """One of a cell's readings: 1,234 is settled by its column, else by the whole file."""
        values = set(number.readings.values())
        if len(values) == 1:
            return values.pop()
        if self.options.decimal or not cell:
            return number.readings[self.options.decimal or "."]
        marks = marks or self._file_marks
        separator = self.table.separator
        if not marks and (separator == "," or (separator != ";" and "." in cell)):
            marks = frozenset(".")
        if len(marks) == 1:
            return number.readings[min(marks)]
        raise ValueError(
            f"{self._place(name, cell)} has {shown(cell)} in column {shown(name)}, which may be "
            f"{number.readings['.']:g} or {number.readings[',']:g}; "
            "pass --decimal . for the first or --decimal , for the second"
        )

    @cached_property
    def _file_marks(self) -> frozenset[str]:
        columns = (cells[:1000] for cells in self.table.columns.values() if cells.dtype == object)
        return _decimal_marks([read_number(cell) for cells in columns for cell in set(cells)])

    def _place(self, name: str, cell: str) -> str:
        return self.table.place(int((self.table.columns[name] == cell).argmax()))

    def _not_a_number(self, name: str, cell: str, required: bool) -> ValueError:
        others = (
            "" if required else f", or pass --categorical {shown(name)} or --drop {shown(name)}"
        )
        return ValueError(
            f"{self._place(name, cell)} has {shown(cell)} among the numbers of column "
            f"{shown(name)}; mend it, or treat it as missing with --missing {shown(cell)}{others}"
        )

    def _as_dates(self, text: pd.Series) -> pd.Series:
        """Dates, if one order of day and month fits them all; else the text as it stands."""
        first = text.dropna().iloc[0]
        orders = [False, True] if re.match(r"\d\d?[-/.]\d", first) else [False]
        if len(orders) == 2:
            parts = text.dropna().str.extract(r"^(\d\d?)\D(\d\d?)\D").astype(float)
            orders = [day_first for day_first in orders if parts[int(day_first)].max() <= 12]
        if len(orders) == 1:
            dates = pd.to_datetime(
                text, format="mixed", dayfirst=orders[0], errors="coerce", utc=True
            )
            return dates.dt.tz_localize(None) if dates.count() == text.count() else text
        if orders:
            self.undecided_dates.add(str(text.name))
            self.table.notes.append(
                f"{shown(text.name)} stays text: {shown(first)} may have day or month first"
            )
        return text


def as_written(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else str(cell).removesuffix(".0")
    return str(cell)


def _decimal_marks(numbers: list[Number | None]) -> frozenset[str]:
    """The decimal marks of those numbers that can be read in only one way."""
    return frozenset(min(n.readings) for n in numbers if n and len(n.readings) == 1)


def _are_stray(word_counts: np.ndarray, number_counts: np.ndarray, numbers: np.ndarray) -> bool:
    """Whether words among numbers are slips, not categories (2, 4, more) or codes (17, C85)."""
    n_words, n_numbers = word_counts.sum(), number_counts.sum()
    fractions = any(re.search(r"[.,]\d*[1-9]", str(cell)) for cell in numbers[:100])
    if fractions and n_numbers >= n_words:
        return True
    if len(numbers) > 10 or (fractions and len(numbers) > 3):
        return len(word_counts) <= 3 or (len(word_counts) <= 10 and n_words <= n_numbers / 4)
    return bool(word_counts.max() == 1 and n_words <= n_numbers / 3)
