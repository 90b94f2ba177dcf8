"""Tables as a paper prints them, for LaTeX, Markdown and Word. A caption is plain text."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any

import docx
import pandas as pd
from docx.enum.text import WD_ALIGN_PARAGRAPH

from swarmelm.report import export

__all__ = ["mean_sd", "paper_files"]


@dataclass(frozen=True)
class _Cell:
    text: str
    bold: bool = False
    numeric: bool = True

    def __str__(self) -> str:
        return self.text


def mean_sd(
    means: pd.Series, sds: pd.Series | None = None, form: str = ".2f", best: str | None = None
) -> pd.Series:
    """Return cells of mean ± sd. The ``best``, "max" or "min", is bold, as are printed ties."""
    if best not in ("max", "min", None):
        raise ValueError(f"best is 'max', 'min' or None, not {best!r}")
    top = export.cell_text(means.astype(float).agg(best), form) if best else None

    def cell(mean: float, sd: float) -> _Cell:
        first, second = (export.cell_text(value, form) for value in (mean, sd))
        return _Cell(
            f"{first} ± {second}" if first and second else first, bool(first) and first == top
        )

    pairs = means.to_frame("mean").assign(sd=sds).astype(float)
    return pd.Series(map(cell, pairs["mean"], pairs["sd"]), means.index, object, means.name)


def paper_files(table: pd.DataFrame, caption: str) -> dict[str, bytes]:
    """Return the files, by extension, of a table of text, numbers and ``mean_sd``'s cells."""

    def cell(value: Any) -> _Cell:
        text = export.one_line(export.cell_text(value, ".4g"))
        return (
            value if isinstance(value, _Cell) else _Cell(text, False, pd.api.types.is_number(value))
        )

    rows = [list(map(cell, row)) for row in (table.columns, *table.itertuples(False, None))]
    numeric = [
        all(c.numeric or not c.text for c in column[1:]) for column in zip(*rows, strict=True)
    ]

    def marked(escape: Any, bold: str) -> list[list[str]]:
        return [[(bold if c.bold else "%s") % escape(c) for c in row] for row in rows]

    def latex(c: _Cell) -> str:
        return export.latex_text(c.text.replace("-", "\N{MINUS SIGN}") if c.numeric else c.text)

    tex = (
        "% Needs \\usepackage{booktabs} and \\usepackage[T1]{fontenc}.\n"
        f"\\begin{{table}}\n\\centering\n\\caption{{{export.latex_text(caption)}}}\n"
        "\\smallskip\\footnotesize\\setlength{\\tabcolsep}{3.5pt}\n"
        + export.tabular(marked(latex, r"\textbf{%s}"), numeric)
        + "\\end{table}\n"
    )
    markdown = export.pipe_table(marked(lambda c: export.markdown_text(c.text), "**%s**"), numeric)
    return {
        "tex": tex.encode(),
        "md": f"Table: {export.markdown_text(caption)}\n\n{markdown}".encode(),
        "docx": _word(rows, numeric, export.one_line(caption)),
    }


def _word(rows: list[list[_Cell]], numeric: list[bool], caption: str) -> bytes:
    document, saved, undated = docx.Document(), io.BytesIO(), io.BytesIO()
    document.core_properties.author = document.core_properties.comments = ""
    document.add_paragraph(caption, "Caption")
    table = document.add_table(0, len(numeric), "Table Grid")
    for row in rows:
        for place, cell, right in zip(table.add_row().cells, row, numeric, strict=True):
            place.paragraphs[0].add_run(cell.text).bold = cell.bold or None
            place.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
    document.save(saved)
    # A ZIP file dates its members, and a bare ZipInfo has a fixed date.
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()
