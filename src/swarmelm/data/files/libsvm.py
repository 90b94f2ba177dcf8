"""LIBSVM's sparse text: ``label index:value ...``, where an absent index is a zero.

scikit-learn's reader gives no line for a fault, needs labels, and forgets how they were written.
"""

import re
from contextlib import suppress

import numpy as np

from swarmelm.data.files.raw import RawTable, check_size

_LINE = re.compile(
    r"(?:([^\s:,;]+)(?:\s+|$))?(?:qid:\d+\s+)?((?:[0-9]{1,12}:[-+.\w]+(?:\s+|$))*)", re.ASCII
)


def _lines(text: str) -> dict[int, str]:
    stripped = (line.partition("#")[0].strip() for line in text.split("\n"))
    return {number: line for number, line in enumerate(stripped, 1) if line}


def is_libsvm(text: str) -> bool:
    lines = list(_lines(text[:1_000_000]).values())[:50]
    fitting = [line for line in lines if _LINE.fullmatch(line) and ":" in line]
    # A header, or pairs that all look like 12:30, would make it a table with times of day.
    times = all(re.fullmatch(r"(\S+\s+)?\d\d?:[0-5]\d", line) for line in fitting)
    return len(fitting) > len(lines) / 4 and not times and bool(_LINE.fullmatch(lines[0]))


def read_libsvm(text: str) -> RawTable:
    lines = _lines(text)
    labels, rows = zip(*map(_row, lines, lines.values()), strict=True)
    indices = np.concatenate([pairs[::2] for pairs in rows])
    first, last = min(int(indices.min()), 1), int(indices.max())
    check_size(len(rows), last + 1 - first)
    grid = np.zeros((len(rows), last + 1))
    for row, pairs in zip(grid, rows, strict=True):
        row[pairs[::2].astype(int)] = pairs[1::2]
    label = {"label": np.array(labels, dtype=object)} if any(labels) else {}
    columns = label | {f"feature{j}": grid[:, j] for j in range(first, last + 1)}
    return RawTable(columns, list(lines), separator=" ", targets=list(label), absent_is_zero=True)


def _row(number: int, line: str) -> tuple[str, np.ndarray]:
    """The label, and the indices and values in turn."""
    if match := _LINE.fullmatch(line):
        with suppress(ValueError):
            pairs = np.array(match[2].replace(":", " ").split(), dtype=float)
            if len(set(pairs[::2])) == len(pairs) / 2:
                return match[1] or "", pairs
    raise ValueError(f"line {number} is not LIBSVM's 'label index:value index:value ...'")
