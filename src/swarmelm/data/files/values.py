"""Give a column of cells its type: numbers, truth values, dates or text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd

from swarmelm.data.files.cells import MISSING, Number, is_blank, is_currency, read_number
from swarmelm.data.files.names import fold, listed, shown
from swarmelm.data.files.raw import Options, RawTable

_PLAIN_NUMBERS = re.compile(r"[-+0-9.eE]*")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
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
        self.table, self.options = table, options
        marks = {str(mark).strip() for mark in (*options.missing, *options.like.missing)}
        self.own_missing = marks - set(options.not_missing)
        kept = (*options.not_missing, *options.like.style.not_missing)
        self.missing = MISSING.difference(kept) | self.own_missing
        self.missing_numbers = [
            number.readings.get(options.decimal or ".", max(number.readings.values()))
            for number in map(read_number, self.own_missing)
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
        declared = name in self.table.declared_numbers
        values = self._numbers(name, required=declared)
        if values is None:
            text = self.read_text(name)
            words = text.dropna().unique()
            if all(word.lower() in _TRUTH for word in words):
                truth = text.str.lower().map(_TRUTH)
                return truth if truth.hasnans else truth.astype(bool)
            return self._as_dates(text) if all(map(_DATE.fullmatch, words)) else text
        dated = not declared and _DATE_NAME.search(name)
        if dated and 20_000 < np.fmin.reduce(values) <= np.fmax.reduce(values) < 60_000:
            self.table.notes.append(f"{shown(name)} was read as a spreadsheet's day numbers")
            return pd.Series(pd.to_datetime(values, unit="D", origin="1899-12-30"), name=name)
        whole = not values[0] % 1 and (values == values.round()).all() and abs(values).max() < 2**53
        return pd.Series(values.astype(np.int64) if whole else values, name=name, copy=False)

    def as_labels(self, column: pd.Series) -> pd.Series:
        """The column as text, if as numbers two labels would merge, as 1.1 and 1.10 would."""
        name = str(column.name)
        written = map(as_written, pd.unique(self.table.columns[name][column.notna()]))
        labels = {re.sub(r"^\+|[.,]0+$", "", label).lower() for label in written}  # 1 is +1.0
        if column.dtype.kind == "O" or len(labels) <= column.nunique():
            return column
        self.table.notes.append(f"labels are text, so {shown(name)} has {listed(sorted(labels))}")
        return self.read_text(name).where(column.notna())

    def read_numbers(self, name: str) -> pd.Series:
        return pd.Series(self._numbers(name, required=True), name=name, copy=False)

    def read_text(self, name: str, known: Collection[str] = ()) -> pd.Series:
        """The column as text. ``known`` are a model's categories, none of which is missing."""
        codes, cells = pd.factorize(self.table.columns[name], use_na_sentinel=False)
        words = [unicodedata.normalize("NFC", as_written(cell)) for cell in cells]
        missing = {"", *self.own_missing}
        if name not in self.table.declared_text:  # where "NA" may be North America
            missing |= self.missing.difference(known)
            if not known:
                words = self._merge_spellings(name, words, np.bincount(codes))
            for word in filter(str.isalpha, (missing - self.own_missing).intersection(words)):
                self.table.notes.append(
                    f"in {shown(name)}, {word!r} was read as missing; --not-missing {word} keeps it"
                )
        kept = np.array([np.nan if word in missing else word for word in words], dtype=object)
        return pd.Series(kept[codes], name=name).infer_objects()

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
            values = column.astype(float, copy=False)
            if len(self.table.marks) == 1:
                self.table.style.decimals[name] = min(self.table.marks)
        else:
            codes, cells = pd.factorize(column)
            present = np.array([cell not in self.missing for cell in cells])
            distinct = np.full(len(cells), np.nan)
            found = self._plain_numbers(name, cells[present])
            if found is None:
                found = self._spelt_numbers(
                    name, cells[present], np.bincount(codes)[present], required
                )
            if found is None:
                return None
            distinct[present] = found
            values = distinct[codes]
        if self.missing_numbers:
            values = np.where(np.isin(values, self.missing_numbers), np.nan, values)
        self.table.style.units.setdefault(name, "")
        if np.isinf(values).any():
            row = int(np.isinf(values).argmax())
            raise ValueError(
                f"{self.table.place(row)} has an infinite value in column {shown(name)}; mend it, "
                f"or treat it as missing with --missing={shown(as_written(column[row]))}"
            )
        return values

    def _plain_numbers(self, name: str, cells: np.ndarray) -> np.ndarray | None:
        """The quick way, for a column that holds nothing but numbers as programs write them."""
        written = [cell for cell in cells if isinstance(cell, str)]
        pointed = [cell for cell in written if "." in cell]
        unsure = self.options.decimal == "," or all(map(_DECIMAL_OR_THOUSANDS.fullmatch, pointed))
        if _PLAIN_NUMBERS.fullmatch("".join(written)) and not (pointed and unsure):
            with suppress(ValueError):
                values = cells.astype(float)
                self.table.style.decimals |= {name: "."} if pointed else {}
                return values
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
        mark = self._decimal_mark(name, cells, numbers)
        self.table.style.units[name] = unit
        # A number that does not fit the column's mark has only one reading.
        readings = (number.readings if number else {mark: np.nan} for number in numbers)
        return np.array([each.get(mark, min(each.values())) for each in readings])

    def _decimal_mark(self, name: str, cells: np.ndarray, numbers: list[Number | None]) -> str:
        """What settles 1,234: its column, else the rest of the file, else a model's memory."""
        marks = set(self.options.decimal or _decimal_marks(numbers))
        pairs = zip(cells, numbers, strict=True)
        cell, number = next(((c, n) for c, n in pairs if _is_ambiguous(n)), ("", None))
        if number and not marks:
            style = self.options.like.style
            usual = set(style.decimals.get(name) or style.decimals.values())
            marks = set(self.file_marks.difference(style.decimals.values())) or usual
            if name in style.thousands and style.thousands[name] in cell:
                marks |= usual  # The same spelling must not quietly mean a thousandth as much.
            separator = self.table.separator
            if not marks and (separator == "," or (separator != ";" and "." in cell)):
                marks = {"."}
        if number and len(marks) != 1:
            raise ValueError(
                f"{self._place(name, cell)} has {shown(cell)} in column {shown(name)}, which may "
                f"be {number.readings['.']:g} or {number.readings[',']:g}; "
                "pass --decimal . for the first or --decimal , for the second"
            )
        mark = max(marks, default=".")
        if len(marks) == 1:
            self.table.style.decimals[name] = mark
        if number and mark not in cell:
            self.table.style.thousands[name] = "," if mark == "." else "."
            value = number.readings[mark]
            self.table.notes.append(f"in {shown(name)}, {shown(cell)} is {value:g} (see --decimal)")
        return mark

    @cached_property
    def file_marks(self) -> frozenset[str]:
        columns = (c[:1000] for name, c in self.table.columns.items() if name not in self.text)
        cells = {cell for column in columns if column.dtype == object for cell in column}
        return self.table.marks | _decimal_marks(list(map(read_number, cells)))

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


def _is_ambiguous(number: Number | None) -> bool:
    return number is not None and len(set(number.readings.values())) > 1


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
