"""Bytes to text, and delimited text to rows."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator

from swarmelm.data.files.cells import filled, is_number
from swarmelm.data.files.layout import usual_width
from swarmelm.data.files.raw import Row, check_size, fold

SPACES = " "  # as a separator: any run of spaces and tabs
_ONE_COLUMN = "\n"
_SEPARATORS = (
    "\t",
    ";",
    "|",
    ",",
    "\uff0c",
    SPACES,
)  # of two that fit equally well, the first wins
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SAMPLE_BYTES = 1_000_000
_QUOTED_ROW = re.compile(r'(?=.*[,;\t])"(?:[^"]|"")*"')
_WORD = re.compile(r"""\s*(?:"((?:[^"]|"")*)"(?!\S)|'([^']*)'(?!\S)|(\S+))""")


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """The file's text, with line ends as ``\\n``."""
    if encoding is None:
        encoding = _detect_encoding(content)
        if not encoding.startswith("utf"):
            notes.append(f"the text was read as {encoding} (--encoding changes that)")
    try:
        text = content.decode(encoding)
    except LookupError:
        raise ValueError(f"--encoding {encoding!r} is not a known text encoding") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not {encoding} text; name the file's encoding with --encoding"
        ) from None
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", text[:2000])) > len(text[:2000]) / 50:
        raise ValueError("it is neither text nor a workbook, a .mat file or a Parquet file")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a")  # \x1a: DOS's end of file


def _detect_encoding(content: bytes) -> str:
    # General detectors need more text than a table has: its only hint may be one accented label.
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    for first, encoding in enumerate(("utf-16-be", "utf-16-le")):
        head = content[:400]
        if head[first::2].count(0) > len(head) / 8 and head[1 - first :: 2].count(0) < 4:
            return encoding
    try:
        content.decode("utf-8")
    except UnicodeDecodeError as error:
        start = content.rfind(b"\n", 0, error.start) + 1
    else:
        return "utf-8"
    if not content[:start].isascii():
        return "utf-8"  # up to a damaged line, which the decoding will name
    sample = content[start : start + _SAMPLE_BYTES]
    chinese = sample.decode("gb18030", "replace")
    # Two accented letters inside a word, as in Größe, also spell a Chinese character.
    chinese = re.sub(r"(?<=[A-Za-z])[^\0-\x7f](?=[a-z])", "\ufffd", chinese)
    wide = re.sub(r"[\0-\x7f]", "", chinese)
    leads = wide.encode("gb2312", "ignore")[::2]
    common = sum(lead < 0xD8 for lead in leads)  # Cyrillic letters would spell only rare ones
    if len(leads) >= 0.9 * len(wide) and common >= len(wide) / 2:
        return "gb18030"
    runs = re.findall(rb"[\x80-\xff]+", sample)
    return "windows-1252" if sum(map(len, runs)) <= 2.5 * len(runs) else "utf-8"


def split_rows(
    text: str, separator: str | None, known_names: Collection[str]
) -> tuple[list[Row], str]:
    """The rows that are not blank, and the separator that parts their cells."""
    if declared := re.match(r'\s*"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator = separator or declared[1]
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    text = _unwrapped(text)
    head = "\n".join(_first_lines(text))
    if separator is None:
        separator = _detect_separator(head, known_names)
    separator = _SEPARATOR_NAMES.get(separator, separator)
    if len(separator) != 1 or separator == '"':
        raise ValueError(f"--separator must be one character, 'tab' or 'space', not {separator!r}")
    sample = list(_rows(head, separator, strict=False))
    if sample:  # refuse an oversized table before its cells fill the memory
        n_lines = text.count("\n") - text.count("\n\n")
        check_size(n_lines, max(len(filled(cells)) for _, cells in sample))
    rows = list(_rows(text, separator, strict=True))
    if separator == SPACES and rows:
        _mend_spaced_header(rows, head.split("\n"))
    return rows, separator


def _first_lines(text: str) -> list[str]:
    return text[:_SAMPLE_BYTES].split("\n", 300)[:300]


def _unwrapped(text: str) -> str:
    """Undo what a spreadsheet does on saving a file whose separator it did not recognise."""
    lines = [line for line in _first_lines(text) if line.strip(" ;")]
    if len(lines) > 1 and all(re.fullmatch(r"[^;]+;+ *", line) for line in lines):
        text = re.sub(r"(?m)(?<!;);+ *$", "", text)
        lines = [line.rstrip("; ") for line in lines]
    if len(lines) > 1 and all(_QUOTED_ROW.fullmatch(line) for line in lines):
        text = re.sub(r'(?m)^"(.*)"$', lambda line: line[1].replace('""', '"'), text)
    return text


def _mend_spaced_header(rows: list[Row], lines: list[str]) -> None:
    """Part an over-long first row again: "# x y", or names that have spaces in them."""
    width = usual_width(rows)
    for i, (number, cells) in enumerate(rows[:20]):
        if len(cells) > width and number <= len(lines) and not any(map(is_number, cells)):
            wide = re.split(r"\s{2,}|\t", lines[number - 1].strip())
            if len(wide) == width:
                rows[i] = (number, list(wide))
            elif cells[0] == "#" and len(cells) == width + 1:
                rows[i] = (number, [f"# {cells[1]}", *cells[2:]])


def _rows(text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = text.split("\n")
    if separator == SPACES:
        for number, line in enumerate(lines, 1):
            if cells := _split_at_spaces(line):
                yield number, list(cells)
        return
    # The csv module's own strict mode would also refuse a space after a closing quote. Instead,
    # a last line that only an open quote can swallow shows whether every quote was closed.
    reader = csv.reader(
        (line + "\n" for line in [*lines, "\0"]),
        delimiter="\x1f" if separator == _ONE_COLUMN else separator,
        skipinitialspace=True,
    )
    number, has_apostrophes = 1, "'" in text
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if strict and reader.line_num > number and _swallows_rows(cells, separator):
                raise csv.Error
            cells = [cell.strip() for cell in cells]
            if has_apostrophes:  # Weka quotes with them
                cells = [re.sub(r"^'([^']*)'$", r"\1", c) if c[:1] == "'" else c for c in cells]
            if any(cells):
                yield number, list(cells)
            number = reader.line_num + 1
    except csv.Error:
        if strict:
            raise ValueError(
                f"line {number} opens a quote that is not closed, or has a cell of over "
                f"{csv.field_size_limit():,} characters"
            ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a quoted cell runs to the end of the file, or over lines as wide as whole rows."""
    return cells[-1].endswith("\0\n") or any(
        len(cells) > 2 and sum(map(is_number, parts)) > 1 and len(parts) == len(cells)
        for cell in cells
        for parts in (line.split(separator) for line in cell.split("\n")[1:])
    )


def _split_at_spaces(line: str) -> list[str]:
    if '"' not in line and "'" not in line:
        return line.split()
    return ["".join(word).replace('""', '"').strip() for word in _WORD.findall(line.rstrip())]


def _detect_separator(head: str, known_names: Collection[str]) -> str:
    """The separator that gives rows of one width and leaves no other separator in the cells."""
    known = {fold(name) for name in known_names}
    if len(known) <= 2 and fold(head.lstrip().partition("\n")[0].strip('" ')) in known:
        return _ONE_COLUMN
    scores = {_ONE_COLUMN: 0.0}
    for separator in _SEPARATORS:
        rows = [
            row
            for row in _rows(head, separator, strict=False)
            if str(row[1][0])[:1] not in ("#", "%")
        ] or list(_rows(head, separator, strict=False))
        width = usual_width(rows) if rows else 0
        if width < 2:
            continue
        cells = Counter(str(cell) for _, row in rows for cell in row[:50] if len(row) == width)
        unsplit = sum(count for cell, count in cells.items() if _is_unsplit(cell, separator))
        even = sum(len(row) == width for _, row in rows) / len(rows)
        scores[separator] = even - 0.9 * unsplit / cells.total()
    return max(scores, key=scores.__getitem__)


def _is_unsplit(cell: str, separator: str) -> bool:
    if is_number(cell) and not cell.endswith(","):
        return False
    words = cell.split()
    return any(other in cell for other in "\t;|," if other != separator) or (
        len(words) > 1 and all(map(is_number, words[1:])) and is_number(words[0])
    )
