"""Excel workbooks, .xlsx and .xls."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator

from swarmelm.data.files.raw import (
    MAX_BYTES,
    Cell,
    Row,
    UnsuitableFileError,
    check_size,
    listed,
    match_name,
    shown,
)

Sheets = Iterator[tuple[str, bool, Iterable[Iterable[object]]]]  # name, whether visible, rows

_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_sheet(content: bytes, chosen: str | int | None, notes: list[str]) -> list[Row]:
    """The rows of the chosen sheet, or else of the one that clearly holds the data."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and extensions
        sheets = list(_xlsx(content, notes) if content.startswith(b"PK") else _xls(content))
        names = [name for name, _, _ in sheets]
        if chosen is not None:
            positions = {str(i): name for i, name in enumerate(names)}
            name = match_name(str(chosen), names) or positions.get(str(chosen))
            if name is None:
                raise UnsuitableFileError(
                    f"--sheet {chosen!r} is none of the sheets {listed(names, 30)}"
                )
            return _rows(sheets[names.index(name)][2])
        filled = {
            name: rows for name, visible, cells in sheets if visible and (rows := _rows(cells))
        }
    if len(filled) < 2:
        return next(iter(filled.values()), [])
    sizes = {
        name: sum(len(row) - row.count("") - 1 for _, row in rows) for name, rows in filled.items()
    }
    rivals = [name for name in filled if sizes[name] >= max(sizes.values()) / 2]
    if len(rivals) > 1:
        raise UnsuitableFileError(
            f"the sheets {listed(rivals, 30)} all hold tables; choose one with --sheet"
        )
    notes.append(
        f"read the sheet {shown(rivals[0])}, the largest of {listed(filled)} (see --sheet)"
    )
    return filled[rivals[0]]


def _xlsx(content: bytes, notes: list[str]) -> Sheets:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise UnsuitableFileError(
                "it is an archive but no .xlsx workbook; unpack it, or save as .xlsx"
            )
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise UnsuitableFileError(
                f"it unpacks to more than the limit of {MAX_BYTES // 10**6} MB"
            )
        for member in archive.namelist():
            if "worksheets/" in member and (cell := _UNCALCULATED.search(archive.read(member))):
                notes.append(
                    f"formulas, as in cell {cell[1].decode()}, have no saved result and count as "
                    "missing; open the workbook in a spreadsheet and save it"
                )
    for sheet in openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=True
    ).worksheets:
        sheet.reset_dimensions()  # some programs record the wrong ones
        yield sheet.title, sheet.sheet_state == "visible", sheet.iter_rows(values_only=True)


def _xls(content: bytes) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, ragged_rows=True, logfile=io.StringIO())

    def value(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    for sheet in book.sheets():
        yield sheet.name, sheet.visibility == 0, (map(value, row) for row in sheet.get_rows())


def _rows(values: Iterable[Iterable[object]]) -> list[Row]:
    """The rows that hold anything, cut to the columns that hold anything."""
    rows, used = [], set[int]()
    for number, row in enumerate(values, 1):
        cells = {
            j: cell
            for j, value in enumerate(row)
            if value is not None and (cell := _cell(value)) != ""
        }
        if cells:
            rows.append((number, cells))
            used.update(cells)
            check_size(len(rows), len(used))
    # Empty columns inside the table keep their places, but not the gap before a far-off cell.
    last = max(used, default=0)
    columns = sorted(used.union(j for k in used for j in range(k, min(k + 20, last))))
    return [(number, [cells.get(j, "") for j in columns]) for number, cells in rows]


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else value
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value).strip()
