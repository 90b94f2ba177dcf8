"""A notebook's parameters, its output folder, and the catalogue of notebooks."""

import pytest

from swarmelm import paths
from swarmelm.batch.catalogue import notebook_names, select_notebooks
from swarmelm.batch.progress import Display, relay_progress
from swarmelm.batch.run import size, start_run
from swarmelm.cli import main

CELL = """
trials = size(50, quick=2)
seed = 0
iterations = 50
nodes = None
datasets = ["iris"]
node_counts = [5, 10]
ridge = 0.5
plot = True
test = "signed-rank"
workers = None
out = None
"""


def session(**injected):
    """Return the globals of a notebook into which papermill has injected these values."""
    cells = [CELL, "# Parameters\n" + "".join(f"{k} = {v!r}\n" for k, v in injected.items())]
    namespace = {"size": size, "In": cells}
    exec("".join(cells), namespace)
    return namespace


@pytest.fixture(autouse=True)
def _empty_checkout(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "CHECKOUT", tmp_path)
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")


@pytest.mark.parametrize(
    "bad",
    [
        *({"trials": value} for value in (1, 2.5, "many", True, None)),
        *({"node_counts": value} for value in ("5,x", "[]", [0], [5, 5])),
        *({"seed": -1}, {"iterations": 0}, {"iterations": None}, {"nodes": 0}, {"workers": 0}),
        *({"datasets": [3]}, {"ridge": "high"}, {"plot": "maybe"}, {"sead": 1}, {"test": "t"}),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        start_run("tiny", session(**bad))


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("datasets", "iris, heart", ["iris", "heart"]),
        ("datasets", "['iris', 'heart']", ["iris", "heart"]),
        ("datasets", "[heart]", ["heart"]),
        ("node_counts", 7, [7]),
        ("plot", "false", False),
        ("ridge", 1, 1),
    ],
)
def test_values_passed_as_text_are_read(name, given, expected):
    namespace = session(**{name: given})
    assert start_run("tiny", namespace).parameters[name] == namespace[name] == expected


def test_only_the_standard_run_writes_to_the_checkout(tmp_path, monkeypatch):
    assert start_run("tiny", session(workers=1, seed=0)).figures == tmp_path / "figures"
    assert start_run("tiny", session(seed=1)).root == tmp_path / "scratch"
    monkeypatch.setenv("SWARMELM_QUICK", "1")
    assert start_run("tiny", session()).root == tmp_path / "scratch"
    monkeypatch.setenv("SWARMELM_OUT", str(tmp_path / "a"))
    assert start_run("tiny", session()).root == tmp_path / "a"
    assert start_run("tiny", session(out=str(tmp_path / "b"))).root == tmp_path / "b"


def test_an_installed_package_writes_to_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "CHECKOUT", None)
    monkeypatch.chdir(tmp_path)
    assert start_run("tiny", session()).root == tmp_path / "swarmelm-results"


ORDER = ["cpso/a", "cpso/b", "fwa/a", "beyond/a", "beyond/z", "beyond/claims", "start"]


@pytest.fixture
def _notebooks():
    for name in [*ORDER, "cpso/.ipynb_checkpoints/a-checkpoint"]:
        path = paths.NOTEBOOKS / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)


def test_notebooks_run_after_those_whose_results_they_read(_notebooks):
    assert notebook_names() == select_notebooks([]) == ORDER
    assert select_notebooks(["start", "cpso/", "notebooks/fwa/a.ipynb"]) == [*ORDER[:3], "start"]


def test_copying_notebooks_overwrites_nothing(_notebooks, tmp_path, capsys):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/start.ipynb").write_text("edited")
    assert main(["notebooks", str(tmp_path / "mine")]) == 0
    assert (tmp_path / "mine/start.ipynb").read_text() == "edited"
    assert (tmp_path / "mine/fwa/a.ipynb").read_text() == "fwa/a"
    assert "Left as they were: start" in capsys.readouterr().err


def test_a_terminal_shows_the_kernels_trials_and_warnings(capsys, monkeypatch):
    relay_progress("Iris")(1, 40)
    relayed = "a warning\n" + capsys.readouterr().err
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    display = Display({"first": 1, "second": 3})
    display.begin("first")
    for character in relayed:
        display.write(character)
    display.end()
    display.close()
    shown = capsys.readouterr().err
    for part in ("a warning", "Iris", "/40", "first  25%", "[1/2] first"):
        assert part in shown
