"""The commands that read results: report and verify."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from swarmelm import paths
from swarmelm.batch.manifest import read_manifests
from swarmelm.cli import main

NAME = "cpso/table7_heart"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "figures/cpso").mkdir(parents=True)
    for path in paths.FIGURES.glob(f"{NAME}*"):
        shutil.copy(path, tmp_path / "figures/cpso")
    return tmp_path


def edit(run, suffix, change):
    path = run / "figures" / f"{NAME}{suffix}.csv"
    change(pd.read_csv(path)).to_csv(path, index=False)


def change_trials(run, change):
    edit(run, "_trials", change)
    means = pd.read_csv(run / "figures" / f"{NAME}_trials.csv").groupby("method")["accuracy"].mean()
    edit(run, "", lambda table: table.assign(accuracy=table["method"].map(means)))


def verify(run, capsys):
    return main(["verify", str(run)]), capsys.readouterr().out


def test_other_times_pass_and_one_altered_accuracy_fails(run, capsys):
    for suffix in ("", "_trials"):
        edit(run, suffix, lambda table: table.assign(seconds=table["seconds"] * 3))
    status, said = verify(run, capsys)
    assert (status, said.splitlines()[0]) == (0, f"{NAME}: agrees exactly")
    edit(run, "", lambda table: table.assign(accuracy=table["accuracy"] + (table.index == 1) / 100))
    status, said = verify(run, capsys)
    assert status == 1
    assert f"{NAME}.csv, line 3, PSO-ELM: accuracy is" in said
    assert re.search("^yours: .*numpy.*\ncommitted: .*numpy", said, re.MULTILINE)


def test_other_draws_agree_within_sampling_error(run, capsys):
    noise = np.random.default_rng(0).normal(0, 3, 350)
    change_trials(run, lambda table: table.assign(accuracy=table["accuracy"] + noise))
    status, said = verify(run, capsys)
    assert (status, said.splitlines()[0]) == (0, f"{NAME}: agrees within sampling error")
    edit(run, "", lambda table: table.assign(accuracy=table["accuracy"] + (table.index == 0)))
    status, said = verify(run, capsys)
    assert status == 1
    assert "but its trials give" in said


@pytest.mark.parametrize(("shift", "expected"), [(3e-8, 0), (1e-5, 1)])
def test_rounding_in_a_curve_passes_and_a_moved_curve_fails(tmp_path, capsys, shift, expected):
    (tmp_path / "figures/fwa").mkdir(parents=True)
    for path in paths.FIGURES.glob("fwa/figure3_elm_sinc*"):
        shutil.copy(path, tmp_path / "figures/fwa")
    path = tmp_path / "figures/fwa/figure3_elm_sinc.csv"
    curve = pd.read_csv(path)
    curve[["fit", "residual"]] += shift
    curve.to_csv(path, index=False)
    status, said = verify(tmp_path, capsys)
    assert status == expected
    assert "residual is" in said or "fit is" in said


def test_a_shifted_method_does_not_agree(run, capsys):
    change_trials(run, lambda t: t.assign(accuracy=t["accuracy"] + 6 * (t["method"] == "ELM")))
    status, said = verify(run, capsys)
    assert status == 1
    assert "heart, ELM, accuracy: mean" in said.splitlines()[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parameters": {"iterations": 5}}, "cannot be compared"),
        ({"format": 3}, "newer swarmelm"),
        ({"format": None}, "damaged"),
    ],
)
def test_what_cannot_be_compared_is_no_pass(run, capsys, change, message):
    path = run / "figures" / f"{NAME}.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    assert main(["verify", str(run)]) == 1
    assert message in "".join(capsys.readouterr())


@pytest.mark.parametrize("command", ["report", "verify"])
def test_an_unfinished_notebook_is_no_result(run, capsys, command):
    (run / "figures" / f"{NAME}.json").unlink()
    assert main([command, str(run)]) == 1
    assert "no finished results" in capsys.readouterr().err


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    shutil.copytree(paths.FIGURES, root / "figures")
    assert main(["report", str(root)]) == 0
    return root / "report.html"


def count(kind):
    manifests = read_manifests(paths.FIGURES).values()
    return sum(item["kind"] == kind for manifest in manifests for item in manifest.items)


def test_the_report_has_everything_and_needs_nothing(page):
    html = page.read_text(encoding="utf-8")
    headings = re.findall("<h2.*?>(.*?)</h2>", html)
    assert headings[0] == "Verdicts"
    assert headings[-2:] == ["Readings and errata", "Versions and hardware"]
    assert html.count("<figure>") == count("table") + count("figure")
    assert not re.findall('(?:src|href)="(?!data:|#)', html)
    assert "seed = 0" in html


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on the PATH")
def test_the_report_opens_in_a_browser(page, tmp_path):
    probe = "document.title = [...document.images].filter(i => i.naturalWidth).length"
    copy = tmp_path / "probe.html"
    copy.write_bytes(page.read_bytes() + f"<script>onload = () => {probe}</script>".encode())
    flags = ["headless", "disable-gpu", "no-first-run", "disable-background-networking", "dump-dom"]
    flags += ["disable-component-update", f"user-data-dir={tmp_path / 'profile'}"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags), copy.as_uri()]
    shown = subprocess.run(command, capture_output=True, timeout=120).stdout.decode()
    assert f"<title>{count('figure')}</title>" in shown
