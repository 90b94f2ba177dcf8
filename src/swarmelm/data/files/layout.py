"""Find the table among a file's rows: under titles, above totals, with or without a header."""

import math
import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

import numpy as np

from swarmelm.data.files.cells import is_blank, is_number, is_word, read_number
from swarmelm.data.files.raw import Cell, RawTable, check_size, column_names, fold, shown

Row = tuple[int, list[Cell]]  # its line in the file, and its cells

TARGET_NAME = re.compile(r"(?i)class(es)?|labels?|target|y|outcome|output|response|标签|类别")
_TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum(me)?|mean|average|avg|median|min|max|std|sd|count|gesamt"
    r"|合计|总计|平均值?)\s?:?"
)
_UNIT = re.compile(r"[(\[].*[)\]]|.*[%°/].*|[kmcµμnMG]?(m|g|s|[lL]|Pa|N|W|V|A|Hz|J)[23²³]?|[hKC$€]")
_SAMPLE_ROWS = 1000


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if not _is_comment(cells))
    return max(widths, key=lambda width: (widths[width], width), default=len(rows[-1][1]))


def find_table(
    rows: list[Row],
    header: bool | None,
    known_names: Collection[str],
    separator: str | None = None,
) -> RawTable:
    """Arrange rows as a table. ``separator`` is None for a worksheet, whose rows are all as wide.

    ``known_names`` are names that the header is expected to hold; they settle which row it is
    when there are too few rows to tell.
    """
    if not rows:
        raise ValueError("it is empty")
    table = RawTable({}, [], "line" if separator else "row", separator=separator)
    written_width = usual_width(rows)
    width = _trim_trailing_separators(rows, written_width)
    table.empty_at_end = written_width - width
    if separator and rows[0][1][0] == "#" and len(rows[0][1]) == width + 1:
        rows[0] = (rows[0][0], rows[0][1][1:])  # NumPy's savetxt: "# x y z"
    kept = [row for row in rows if len(row[1]) == width or not _is_comment(row[1])]
    shape = _Shape(kept, width)
    at, start = _find_header(kept, shape, header, known_names, table)
    names = None if at is None else kept[at][1]
    body = _without_footers(_without_repeats(kept[start:], names), shape)
    if not body:
        raise ValueError("it has a header but no rows of data")
    if names is not None and at is not None and len(names) != width:
        first_cells = {cells[0] for _, cells in body}
        if (
            len(names) != width - 1
            or len(first_cells) < len(body)
            or not _are_row_names(first_cells)
        ):
            raise ValueError(
                f"line {body[0][0]} has {len(body[0][1])} cells but the header on line "
                f"{kept[at][0]} has {len(names)}; mend the file, name its --separator, or pass "
                f"--skip-rows {kept[at][0]} to do without that header"
            )
        names = ["", *names]  # R's write.table names no column of row names
    for line, cells in body:
        if len(cells) != width:
            raise ValueError(f"line {line} has {len(cells)} cells where the others have {width}")
    check_size(len(body), width)

    table.lines = [line for line, _ in body]
    table.has_header = names is not None
    used = {*table.lines, None if at is None else kept[at][0]}
    skipped = [str(line) for line, _ in rows if line not in used]
    if skipped:
        where = ", ".join(skipped[:8]) + (f" and {len(skipped) - 8} more" if skipped[8:] else "")
        table.notes.append(
            f"skipped as title, units, repeated header or footer: {table.row_word} {where}"
        )
    _fill_columns(table, names or [""] * width, body)
    return table


def _fill_columns(table: RawTable, names: list[Cell], body: list[Row]) -> None:
    grid = np.array([cells for _, cells in body], dtype=object)
    # Without a header a column's position is its name, so even an empty one keeps its place.
    used = [
        j
        for j, name in enumerate(names)
        if name != "" or not table.has_header or (grid[:, j] != "").any()
    ]
    first = used[0]
    unnamed = table.has_header and names[first] in ("", "Unnamed: 0") and len(used) > 1
    if unnamed and len(set(grid[:, first])) == len(grid) and _are_row_names(set(grid[:, first])):
        table.notes.append("the first column has no name and labels the rows, so it was left out")
        used.remove(first)
    labels = [re.sub(r"^[#%] +(?=\S)", "", str(names[j])) if j == 0 else names[j] for j in used]
    table.columns = {name: grid[:, j] for name, j in zip(column_names(labels), used, strict=True)}


def _are_row_names(cells: set[Cell]) -> bool:
    return all(str(cell).isdecimal() or not is_number(cell) for cell in cells)


def _is_comment(cells: list[Cell]) -> bool:
    return str(cells[0]).startswith(("#", "%", "//", "```")) and not is_blank(cells[0])


def _filled(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell != ""]


def _trim_trailing_separators(rows: list[Row], width: int) -> int:
    """Cut the empty cells beyond the last column that holds anything; return the width left."""
    while width > 1 and all(cells[width - 1] == "" for _, cells in rows if len(cells) >= width):
        width -= 1
    for _, cells in rows:
        if len(cells) > width and not _filled(cells[width:]):
            del cells[width:]
    return width


class _Shape:
    """What the rows of data look like, to tell other rows from them."""

    def __init__(self, rows: list[Row], width: int) -> None:
        self.width = width
        full = [cells for _, cells in rows if len(cells) == width]
        sample = full[: max(20, min(_SAMPLE_ROWS, 50_000 // width))]
        self.numeric: list[int] = []
        self.words: dict[int, Counter[Cell]] = {}
        for j, column in enumerate(zip(*sample, strict=True)):
            lower = column[len(column) // 3 :] if len(column) > 2 else column[-1:]
            if sum(map(is_number, lower)) > sum(map(is_word, lower)):
                self.numeric.append(j)
            else:
                self.words[j] = Counter(column)
        self.copies = Counter(map(tuple, sample))

    def count(self, cells: list[Cell]) -> tuple[int, int]:
        """How many numbers and how many words the row has where the data has numbers."""
        cells = [cells[j] for j in self.numeric] if len(cells) == self.width else cells
        return sum(map(is_number, cells)), sum(map(is_word, cells))

    def recurrences(self, cells: list[Cell]) -> list[bool]:
        """For each column of categories, whether other rows share this row's word."""
        if len(cells) != self.width:
            return []
        copies = self.copies[tuple(cells)]
        return [
            counts[cells[j]] > copies
            for j, counts in self.words.items()
            if not is_blank(cells[j]) and len(counts) - 1 <= counts.total() * 0.7
        ]

    def is_title(self, cells: list[Cell]) -> bool:
        filled = _filled(cells)
        sparse = len(filled) <= max(self.width / 2, 1) and self.width > 1
        return _is_comment(cells) or (
            not is_number(filled[0])
            and (sparse or len(cells) != self.width)
            and sum(map(is_number, filled)) <= len(filled) / 2
            and not is_blank(filled[0])
            and not any(self.recurrences(cells))
        )

    def is_names(self, cells: list[Cell]) -> bool:
        numbers, words = self.count(cells)
        recurs = self.recurrences(cells)
        if self.numeric or len(cells) != self.width:
            return words > numbers and (words > 1 or not any(recurs))
        return sum(recurs) < len(recurs) / 2 or not recurs


def _find_header(
    rows: list[Row],
    shape: _Shape,
    header: bool | None,
    known_names: Collection[str],
    table: RawTable,
) -> tuple[int | None, int]:
    """The header's index among the rows, if there is one, and that of the first row of data."""
    top = 0
    while top < len(rows) - 1 and (
        shape.is_title(rows[top][1]) or (shape.numeric and shape.is_names(rows[top][1]))
    ):
        top += 1
    at = None if header is False else _expected_header(rows, known_names)
    if at is None and header is not False:
        at = _likeliest_header(rows, top, shape, table.separator)
    if at is None and header is not False:
        first = rows[top][1]
        if header or _is_header(first, shape, f"{table.row_word} {rows[top][0]}"):
            at = top
    if at is None:
        return None, next(
            (i for i in range(top) if header is False and not shape.is_title(rows[i][1])), top
        )
    start = at + 1
    if start < len(rows) - 1 and _is_units(rows[start][1], shape):
        start += 1
    return at, start


def _expected_header(rows: list[Row], known_names: Collection[str]) -> int | None:
    known = {fold(name) for name in known_names}
    for i, (_, cells) in enumerate(rows[:100] if known else []):
        found = known.intersection(fold(str(cell)) for cell in cells)
        if len(found) > min(len(known), len(cells)) / 2 and len(found) >= len(known) / 2:
            return i
    return None


def _likeliest_header(
    rows: list[Row], top: int, shape: _Shape, separator: str | None
) -> int | None:
    """Of the rows above the data, the one with most distinct names; of equals, the lowest."""
    scores: dict[int, tuple[bool, int, int]] = {}
    for i, (_, cells) in enumerate(rows[:top]):
        # Spaces also part the words of a title; a comma or two may stand in one as well.
        fits = shape.width - 1 <= len(cells) <= shape.width or (separator != " " and i == top - 1)
        named = len(set(_filled(cells)))
        if fits and shape.is_names(cells) and len(_filled(cells)) > shape.width / 2:
            if separator == " " and len(cells) < shape.width and not _counts_rows(rows[top:]):
                continue
            if not (scores and _is_units(cells, shape, surely=True)):
                scores[i] = (len(cells) == shape.width, named, i)
    best = max(scores, key=scores.__getitem__, default=None)
    if best is not None and not shape.numeric:
        return None
    return best


def _counts_rows(rows: list[Row]) -> bool:
    first = {cells[0] for _, cells in rows}
    return len(first) == len(rows) and _are_row_names(first)


def _is_units(cells: list[Cell], shape: _Shape, surely: bool = False) -> bool:
    """Whether a row under the header holds units or a second line of names."""
    numbers, words = shape.count(cells)
    if numbers or len(cells) != shape.width or not shape.numeric or any(shape.recurrences(cells)):
        return False
    written = [str(cell) for cell in cells if is_word(cell)]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in written)
    return (units > 0 and units >= len(written) / 2) or (not surely and words > 1)


def _is_header(cells: list[Cell], shape: _Shape, place: str) -> bool:
    """Decide on a first row that is not plainly names: its names may be years or wavelengths."""
    if shape.is_names(cells):
        return True
    if len(cells) != shape.width:
        return False
    recurs = shape.recurrences(cells)
    if not shape.numeric or any(recurs):
        return False
    words = [str(cell) for cell in cells if is_word(cell)]
    numbers = [max(n.readings.values()) for n in map(read_number, cells) if n]
    steps = [after - before for before, after in pairwise(numbers)]
    ordered = len(steps) > 1 and (min(steps) > 0 or max(steps) < 0)
    if any(TARGET_NAME.fullmatch(word) and len(word) > 1 for word in words):
        return True
    misplaced = [cells[j] for j in shape.numeric if is_word(cells[j])]
    if ordered and (misplaced or (recurs and len(steps) > 7)):
        return True
    # pandas names the columns of a bare array 0, 1, 2, ...
    counted = _filled(cells) == [str(j) for j in range(len(_filled(cells)))] and len(numbers) > 2
    if counted and shape.copies[tuple(cells)] == 1:
        return True
    if misplaced:
        raise ValueError(
            f"{place} has the word {shown(misplaced[0])} among numbers, so it may be the header "
            "or a row of data; pass --header or --no-header"
        )
    return False


def _without_repeats(rows: list[Row], names: list[Cell] | None) -> list[Row]:
    """Drop copies of the header, each with the title above it, as joined files have them."""
    kept: list[Row] = []
    for row in rows:
        if row[1] != names or all(map(is_number, _filled(row[1]))):
            kept.append(row)
            continue
        while kept and len(names) > 2 and _is_remark(kept[-1][1]):
            kept.pop()
    return kept


def _is_remark(cells: list[Cell]) -> bool:
    filled = _filled(cells)
    return len(filled) == 1 and is_word(filled[0])


def _without_footers(rows: list[Row], shape: _Shape) -> list[Row]:
    end = len(rows)
    while end > 1 and _is_footer(rows, end - 1, shape):
        end -= 1
    return rows[:end]


def _is_footer(rows: list[Row], at: int, shape: _Shape) -> bool:
    line, cells = rows[at]
    j, first = next((j, cell) for j, cell in enumerate(cells) if cell != "")
    if is_word(first) and shape.width > 1:
        if _TOTAL.fullmatch(str(first)):
            # "average" may be one category of several, and "Max" one name among others.
            sure = j in shape.numeric or "" in cells or "tot" in str(first).lower()
            unique = shape.words.get(j, Counter())[first] <= 1
            if unique and (sure or first in ("合计", "总计")):
                return True
        set_apart = line > rows[at - 1][0] + 1 or j in shape.numeric or " " in str(first)
        if set_apart and shape.is_title(cells) and (_is_remark(cells) or not shape.count(cells)[0]):
            return True
    return len(cells) == shape.width and "" in cells and _is_sum(cells, rows[:at], shape)


def _is_sum(cells: list[Cell], above: list[Row], shape: _Shape) -> bool:
    """Whether a row holds nothing but the sums of the columns above it."""

    def value(cell: Cell) -> float:
        number = read_number(cell)
        return next(iter(number.readings.values())) if number else 0.0

    filled = [j for j, cell in enumerate(cells) if cell != ""]
    for j in filled:
        terms = [value(row[j]) for _, row in above if len(row) == shape.width]
        if np.count_nonzero(terms) < 3 or not math.isclose(
            sum(terms), value(cells[j]), rel_tol=1e-4
        ):
            return False
    return True
