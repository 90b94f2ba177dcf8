"""Tables as CSV, Markdown and LaTeX; figures as PDF and PNG. Equal content gives equal bytes."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from swarmelm.atomic import write_atomically
from swarmelm.data.files import spreadsheet_safe

# Headings and number formats. A column named paper_<x> is labelled as published and looks like x.
COLUMNS = {
    "dataset": ("Data set", ""),
    "accuracy": ("Accuracy (%)", ".2f"),
    "sd": ("SD", ".2f"),
    "train_rmse": ("Training RMSE", "#.4g"),
    "test_rmse": ("Test RMSE", "#.3g"),
    "test_sd": ("SD", ".2g"),
    "best_fitness": ("Validation RMSE", "#.3g"),
    "evals": ("Evaluations", ",.0f"),
    "hidden": ("Nodes", ",.0f"),
    "nodes": ("Nodes", ",.0f"),
    "seconds": ("Time (s)", ".3g"),
    "predict_microseconds": ("Prediction time (µs a row)", ".2g"),
    "difference": ("Difference", "+.3g"),
    "low": ("95% from", "+.3g"),
    "high": ("95% to", "+.3g"),
    "p_wilcoxon": ("Wilcoxon p", ".2g"),
    "p_wilcoxon_holm": ("Wilcoxon p, Holm", ".2g"),
    "p_corrected_t": ("Corrected t p", ".2g"),
    "p_corrected_t_holm": ("Corrected t p, Holm", ".2g"),
    "error": ("Mean error", ".3g"),
}
FITNESS_LABELS = {"train": "training rows", "test": "test rows (leak)"}
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # they would continue the row's closing \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "µ": r"$\mu$",
}


def heading(column: str) -> str:
    """Return what readers see as the name of a column."""
    if column.startswith("paper_"):
        name = heading(column.removeprefix("paper_"))
        return f"Published {name if name[:2].isupper() else name[0].lower() + name[1:]}"
    default = column.replace("_", " ")
    return COLUMNS.get(column, (default[:1].upper() + default[1:], ""))[0]


def markdown_text(text: str) -> str:
    """Escape ``text`` so that neither Markdown, HTML nor MathJax reads anything into it."""
    text = re.sub(r"[\\`*_\[\]|~]", r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("$", r"\$")


def _cells(table: pd.DataFrame, digits: str) -> list[list[str]]:
    """Return the headings and then the rows, as text."""

    def cell(column: str, value: Any) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, str):
            return FITNESS_LABELS.get(value, value) if column == "fitness" else value
        form = COLUMNS.get(column.removeprefix("paper_"), ("", digits))[1]
        if isinstance(value, int | np.integer) or (
            "e+" in format(value, form) and abs(value) < 1e9
        ):
            form = "+,.0f" if form.startswith("+") else ",.0f"
        return format(value, form).removesuffix(".")

    rows = ([cell(*item) for item in row.items()] for row in table.to_dict("records"))
    return [list(map(heading, table.columns)), *rows]


def _numeric(table: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in table.dtypes]


def to_markdown(table: pd.DataFrame, digits: str = ".4g") -> str:
    """Return a pipe table; ``digits`` formats the columns that have no format of their own."""
    header, *rows = ([markdown_text(cell) for cell in row] for row in _cells(table, digits))
    rule = ["--:" if numeric else ":--" for numeric in _numeric(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def to_latex(table: pd.DataFrame, digits: str = ".4g") -> str:
    """Return a booktabs tabular."""
    header, *rows = (
        " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\"
        for row in _cells(table, digits)
    )
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(table))
    opening = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*opening, *rows, r"\bottomrule", r"\end{tabular}", ""])


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Write a table, with a byte-order mark only where Excel needs one to read the text."""
    text = spreadsheet_safe(table).to_csv(index=False, float_format="%.8g", lineterminator="\n")
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def render(figure: Figure, kind: str, dpi: int = 200) -> bytes:
    """Return a figure as "png" or "pdf", with no date or program name in it."""
    blank = ("Software",) if kind == "png" else ("Creator", "Producer", "CreationDate")
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi, metadata=dict.fromkeys(blank))
    return buffer.getvalue()
