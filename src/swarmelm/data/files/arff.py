"""Weka's ARFF, dense or sparse, and KEEL's dialect of it.

SciPy's reader knows neither sparse rows, text attributes, accents nor KEEL.
"""

import re

import numpy as np

from swarmelm.data.files.raw import RawTable, check_size, column_names, listed, shown

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})\s*|[^,]*),")
_WORD = re.compile(rf"{_QUOTED}|\S+")


def is_arff(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*@attribute[ \t]", text[:1_000_000]))


def read_arff(text: str) -> RawTable:
    lines = (
        (number, line)
        for number, line in enumerate(map(str.strip, text.split("\n")), 1)
        if line and not line.startswith("%")
    )
    written, kinds, outputs = [], [], []
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data":
            break
        if attribute := _ATTRIBUTE.match(line):
            if attribute[2].lower().startswith("relational"):
                raise ValueError(
                    f"line {number} declares a relational attribute, which is no column"
                )
            written.append(_unquoted(attribute[1]))
            kinds.append(attribute[2])
        elif keyword in ("@output", "@outputs"):
            outputs = _values(line[len(keyword) :])
        elif kinds and kinds[-1].startswith("{") and "}" not in kinds[-1]:
            kinds[-1] += line
    body = list(lines)
    if not body or not written:
        raise ValueError("it is an ARFF or KEEL file without attributes or without rows of data")
    check_size(len(body), len(written))

    # A sparse row leaves out zeros, and for a nominal attribute its first value.
    levels = [_values(kind[1:].rpartition("}")[0]) if kind[:1] == "{" else [] for kind in kinds]
    zeros = [values[0] if values else "0" for values in levels]
    grid = np.array([_row(number, line, zeros) for number, line in body], dtype=object)
    last = grid[-1, -1]
    if last not in levels[-1] and any(level.startswith(last) for level in levels[-1]):
        raise ValueError(f"line {body[-1][0]} has {shown(last)}, so the file seems cut off")
    names = column_names(written)
    table = RawTable(dict(zip(names, grid.T, strict=True)), [n for n, _ in body], separator=",")
    for name, kind in zip(names, kinds, strict=True):
        if kind.lower().startswith(("numeric", "real", "integer")):
            table.declared_numbers.add(name)
        elif not kind.lower().startswith("date"):
            table.declared_text.add(name)
    if outputs:
        table.target = table.find(outputs[-1], "@outputs")
    if len(outputs) > 1:
        table.notes.append(f"it has several outputs, {listed(outputs)}; --drop those not wanted")
    return table


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    if line.endswith("}"):
        line = re.sub(r",\s*\{\s*[\d.]+\s*\}$", "", line)  # a row's weight
    if line.startswith("{") and line.endswith("}"):
        cells = zeros.copy()
        for entry in filter(None, map(str.strip, _VALUE.findall(line[1:-1] + ","))):
            pair = re.fullmatch(r"([0-9]+)\s+(.+)", entry)
            if not pair or int(pair[1]) >= len(cells):
                raise ValueError(f"line {number} has {shown(entry)}, which is no attribute's value")
            cells[int(pair[1])] = _unquoted(pair[2])
        return cells
    if "%" in line:
        line = re.sub(rf"({_QUOTED})|\s+%.*", lambda match: match[1] or "", line)
    cells = _values(line)
    if len(cells) == len(zeros) + 1 and cells[-1] == "":
        cells.pop()
    if len(cells) != len(zeros) and "," not in re.sub(_QUOTED, "", line):
        cells = [_unquoted(word) for word in _WORD.findall(line)]
    if len(cells) != len(zeros):
        raise ValueError(f"line {number} has {len(cells)} values for {len(zeros)} attributes")
    return cells


def _values(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [value.strip() for value in line.split(",")]
    return [_unquoted(value.strip()) for value in _VALUE.findall(line + ",")]


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    return re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), value[1:-1]).strip()
