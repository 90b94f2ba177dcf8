"""Redrawing from stored results."""

import json
import shlex
import shutil

import pytest
from PIL import Image
from sklearn.svm import SVC

from swarmelm import SwarmELMClassifier, paths
from swarmelm.batch.replay import replay_keys
from swarmelm.cli import main
from swarmelm.jobs.trial import Trial
from swarmelm.optimize import PSO
from swarmelm.study.measure import Curve


def test_the_committed_results_are_redrawn_as_asked(tmp_path):
    flags = ["--width", "3.5", "--font", "serif", "--grey", "--format", "svg,png", "--dpi", "300"]
    assert main(["render", "cpso/table6_glass", *flags, "--out", str(tmp_path)]) == 0
    picture = Image.open(tmp_path / "cpso/table6_glass_spread.png").convert("RGB")
    assert picture.width == 1050
    assert all(red == green == blue for _, (red, green, blue) in picture.getcolors(10**6))
    assert "Serif" in (tmp_path / "cpso/table6_glass_convergence.svg").read_text(encoding="utf-8")
    for file in ("table6_glass.csv", "table6_glass_paper.tex", "table6_glass_paper.docx"):
        assert (tmp_path / "cpso" / file).read_bytes() == (
            paths.FIGURES / "cpso" / file
        ).read_bytes()


def test_a_restyled_notebook_is_drawn_with_no_trial_and_no_tracked_change(clone):
    shutil.rmtree(clone.root / "store")
    cells = [
        cell.replace('"red"', '"#123456"').replace("int = 2", "int = 9") for cell in clone.cells
    ]
    clone.save(cells)
    done = clone.python("-m", "swarmelm", "render", "--format", "svg")
    assert done.returncode == 0, done.stderr
    assert "#123456" in (clone.root / "scratch/rendered/cpso/tiny_dots.svg").read_text()
    assert (clone.changed(), list(clone.root.rglob("store"))) == (["notebooks/cpso/tiny.ipynb"], [])


@pytest.mark.slow
def test_other_trials_need_a_run_and_then_come_from_its_folder(clone):
    copy = clone.save([cell.replace("uniform", "prior") for cell in clone.cells], "mine")
    refused = clone.python("-m", "swarmelm", "render", copy)
    assert refused.returncode == 1
    assert f"`papermill {copy} " in refused.stderr
    assert not (clone.root / "scratch/rendered").exists()
    clone.python("-m", "papermill", copy, "-", "-p", "trials", 3).check_returncode()
    clone.python("-m", "swarmelm", "render", copy, "--from", "scratch/mine").check_returncode()
    assert "| 3 |" in (clone.root / "scratch/rendered/cpso/tiny.md").read_text()


@pytest.mark.parametrize("fault", ["has no results", "is unfinished", "older swarmelm"])
def test_missing_results_get_the_command_that_computes_them(tmp_path, capsys, fault):
    (figures := tmp_path / "figures/cpso").mkdir(parents=True)
    manifest = json.loads((paths.FIGURES / "cpso/table8_iris.json").read_bytes())
    if fault != "has no results":
        manifest |= {"format": 1, "files": []}
        (figures / "table8_iris.json").write_text(json.dumps(manifest))
    if fault == "is unfinished":
        (figures / "table8_iris.unfinished").touch()
    assert main(["render", "cpso/table8_iris", "--from", str(tmp_path)]) == 1
    said = capsys.readouterr().err
    assert fault in said
    assert "swarmelm reproduce cpso/table8_iris --out" in said


def test_the_advice_keeps_to_the_users_folder_and_data(tmp_path, capsys):
    assert main(["render", "beyond/your_data", "--from", str(tmp_path / "new")]) == 1
    folder = shlex.quote(str(tmp_path / "new"))
    assert f"`swarmelm compare FILE --out {folder}`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--font", "No Such Face"], "No Such Face"), (["--out", paths.FIGURES], "would overwrite")],
)
def test_a_bad_choice_is_refused_first(capsys, flags, message):
    assert main(["render", *map(str, flags)]) == 1
    assert message in capsys.readouterr().err


def test_keys_tell_settings_apart_and_ignore_defaults_and_last_digits():
    def key(value):
        return replay_keys([Trial(dict, {"value": value})])[0]

    swarms = [SwarmELMClassifier(optimizer=PSO(c1=c1)) for c1 in (1.0, 1.5)]
    assert (
        len({key(v) for v in [*swarms, SVC(), SVC(C=2), Curve("sinc", 5), Curve("sinc", 6)]}) == 6
    )
    assert key(SVC(C=0.1 + 0.2)) == key(SVC(C=0.3000000000000001, kernel="rbf"))
    assert len(set(replay_keys([Trial(lambda: 1, {}), Trial(lambda: 2, {})]))) == 2
