import io
import shutil
import subprocess
import time

import docx
import mistune
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmelm.report.paper_tables import mean_sd, paper_files

MEANS, SDS = pd.Series([96.154, -3, 96.149, np.nan]), pd.Series([1.2, np.nan, 0.5, 1])
NAMES = ["a_b & 5% {#$~^\\}", "[x]*|<b>--`", "密度 Ёж é ρ", "two\nlines\x00\x1b"]
TABLE = pd.DataFrame(
    {"Method": NAMES, "Score (%)": mean_sd(MEANS, SDS, best="max"), "Nodes": [1200, 5, 6, 7]}
)


def test_the_best_is_bold_with_those_that_print_alike():
    cells = TABLE["Score (%)"]
    assert list(map(str, cells)) == ["96.15 ± 1.20", "-3.00", "96.15 ± 0.50", ""]
    assert [cell.bold for cell in cells] == [True, False, True, False]
    assert [cell.bold for cell in mean_sd(MEANS, best="min")] == [False, True, False, False]
    assert not any(cell.bold for cell in mean_sd(MEANS * np.nan, best="min"))
    with pytest.raises(ValueError, match="'high'"):
        mean_sd(MEANS, best="high")


def test_each_sd_goes_with_the_mean_of_its_label():
    cells = mean_sd(pd.Series({"a": 1, "b": 2}), pd.Series({"b": 0.2, "a": 0.1}), ".1f")
    assert cells.map(str).to_dict() == {"a": "1.0 ± 0.1", "b": "2.0 ± 0.2"}


def test_latex_is_booktabs_with_a_caption():
    lines = paper_files(TABLE, "5% of trials")["tex"].decode().splitlines()
    assert lines[3] == r"\caption{5\% of trials}"
    assert lines[5:7] == [r"\begin{tabular}{lrr}", r"\toprule"]
    assert lines[9].endswith(r"& \textbf{96.15 $\pm$ 1.20} & 1,200 \\")
    assert lines[10].endswith(r"& $-$3.00 & 5 \\")
    assert "密度" in lines[11]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_pdflatex_compiles_any_names(tmp_path):
    (tmp_path / "table.tex").write_bytes(paper_files(TABLE, " ".join(NAMES))["tex"])
    paper = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(paper)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout.decode(errors="replace")


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.text(r"a<b>/*_[]()|`\$&~#-=密", min_size=1, max_size=12))
def test_any_name_stays_text_in_markdown_and_word(name):
    files = paper_files(pd.DataFrame({name: [name], "x": mean_sd(MEANS[:1], best="max")}), name)
    html = mistune.html(files["md"].decode())
    assert html.count(f"{mistune.escape(name)}</") >= 3 and "<strong>96.15</strong>" in html
    document = docx.Document(io.BytesIO(files["docx"]))
    assert [cell.text for cell in document.tables[0].columns[0].cells] == [name, name]


def test_word_gets_a_real_table_and_the_same_bytes_at_any_time(monkeypatch):
    content = paper_files(TABLE, "Ten trials")["docx"]
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert paper_files(TABLE, "Ten trials")["docx"] == content
    document = docx.Document(io.BytesIO(content))
    assert [(p.text, p.style.name) for p in document.paragraphs] == [("Ten trials", "Caption")]
    (table,) = document.tables
    assert [cell.text for cell in table.columns[0].cells] == ["Method", *NAMES[:3], "two lines"]
    bold = [cell.text for cell in table.columns[1].cells if cell.paragraphs[0].runs[0].bold]
    assert bold == ["96.15 ± 1.20", "96.15 ± 0.50"]
