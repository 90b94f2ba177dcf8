"""What a user does to a notebook in JupyterLab, in a real kernel and a throwaway clone."""

import json
import shutil

import pandas as pd
import pytest

from swarmelm.batch.page import build_report


def edited(cells, old, new):
    assert any(old in cell for cell in cells)
    return [cell.replace(old, new) for cell in cells]


def test_run_all_regenerates_the_committed_files(clone, kernel):
    shutil.rmtree(clone.root / "figures")
    assert "scratch" not in kernel.run_all(clone.cells)
    assert clone.changed() == []


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("trials: int = 2", "trials: int = 3"),
        ('"red"', '"blue"'),
        ('"cpso/tiny"', '"cpso/mine"'),
        ("notebook.finish(results)", "notebook.say('Mine.'); notebook.finish(results)"),
        ("file: Optional[str] = None", "file: Optional[str] = 'data/iris.csv'"),
    ],
)
def test_an_edit_leaves_the_committed_files_and_says_where_it_writes(
    clone, kernel, old, new, saved
):
    cells = edited(clone.cells, old, new)
    if saved:
        clone.save(cells)
    assert f"Results go to {clone.root / 'scratch'}" in kernel.run_all(cells)
    assert clone.changed() == ["notebooks/cpso/tiny.ipynb"] * saved
    assert build_report(clone.root / "scratch").read_text().count("<figure>") == 2


def test_a_cell_headed_like_papermills_is_an_edit(clone, kernel):
    kernel.run_all([*clone.cells[:3], "# Parameters\ntrials = 9", *clone.cells[3:]])
    assert clone.changed() == []


def test_edited_parameters_are_never_run_under_the_old_ones_name(clone, kernel):
    cells = edited(clone.cells, "trials: int = 2", "trials: int = 3")
    kernel.run_all([*clone.cells, cells[1], cells[3]], stop_at=None)
    assert kernel.last == "ValueError: the parameters were edited; run the cells again from there"
    assert "3 trials." in kernel.run(*cells[1:])


def test_a_figure_cannot_take_a_tables_place_and_its_name_may_hold_a_dot(clone, kernel):
    kernel.run_all(edited(clone.cells, '"dots")', '"c1_0.5")'))
    assert "is a table already" in kernel.run('notebook.figure(figure, results, "Mine.")')
    assert build_report(clone.root / "scratch").read_text().count("<figure>") == 2


def test_a_skipped_cell_takes_nothing_from_the_committed_files(clone, kernel):
    assert "did not all run" in kernel.run_all(clone.cells[:5] + clone.cells[6:])
    assert clone.changed() == []


@pytest.mark.parametrize("folder", ["", "scratch"])
def test_any_cell_can_run_again_in_any_order(clone, kernel, folder):
    cells = edited(clone.cells, "seed: int = 0", f"seed: int = {len(folder)}")
    kernel.run_all(cells)
    page = build_report(clone.root / folder).read_text()
    for cell in [*reversed(cells), cells[5], cells[2], cells[4]]:
        said = kernel.run(cell)
        assert not kernel.failed, said
        assert build_report(clone.root / folder).read_text() == page
    assert clone.changed() == []


def test_a_figure_restyled_after_the_end_joins_the_rest_in_scratch(clone, kernel):
    kernel.run_all(clone.cells)
    kernel.run(clone.cells[5].replace("dots.", "marks."))
    page = build_report(clone.root / "scratch").read_text()
    assert ("2 marks." in page, "2 trials." in page, clone.changed()) == (True, True, [])
    kernel.run('notebook.path("note", "txt").write_text("kept")')
    assert (clone.root / "scratch/figures/cpso/tiny_note.txt").read_text() == "kept"


def test_the_users_variables_are_left_alone_and_no_cell_runs_twice(clone, kernel):
    own = "import numpy; ylim = (0, 1.2); figsize = (5, 5); notes = []; rows = numpy.ones(3)\n"
    cells = edited(clone.cells, "trials: int", f"{own}trials: int")
    kernel.run_all([*cells, "out = notes.append(1)", cells[2]])
    assert kernel.run("print(ylim, figsize, notes, rows.sum())") == "(0, 1.2) (5, 5) [1] 3.0\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("trials: int = 2", "trials: int = 1", "trials must be a whole number of at least 2"),
        ("out: Optional[str] = None", "out = __import__('sys').executable", "Error: ["),
        ("2.0", "'high'", "c1 must be a number, not 'high'"),
        ("file: Optional[str] = None", "file = 'absent.csv'", "there is no such file in"),
        ('"uniform"))', '"uniform"), rows="pool")', "the rows of 'Guess' must be one of"),
    ],
)
def test_a_mistake_gets_one_line(clone, kernel, old, new, message):
    kernel.run_all(edited(clone.cells, old, new), stop_at=None)
    assert kernel.failed
    assert message in kernel.last
    assert "\n" not in kernel.last


def test_a_fault_in_the_users_own_code_keeps_its_traceback(clone, kernel):
    kernel.run_all(clone.cells[:3])
    assert "Traceback" in kernel.run("int('x')")


def test_a_stop_prints_one_line_and_run_all_resumes(clone, kernel, tmp_path):
    slow = f"""
import pathlib, time
class Slow(DummyClassifier):
    def fit(self, X, y):
        with open({str(tmp_path / "fits")!r}, "a") as log:
            log.write(".")
            stuck = log.tell() == 3
        time.sleep(100 if stuck else 0.2)
        return super().fit(X, y)
methods = [Method("Slow", Slow())]
"""
    cells = edited(clone.cells, "results = ", f"{slow}results = ")
    cells = edited(cells, "trials: int = 2", "trials: int = 4")
    kernel.run_all(cells, stop_at="2/4")
    assert kernel.last == "Stopped. The finished trials are kept, and Run All resumes from them."
    with pytest.raises(ValueError, match="cpso/tiny is unfinished"):
        build_report(clone.root / "scratch")
    (tmp_path / "fits").write_text("already past the slow one")
    kernel.run(*cells)
    assert (kernel.failed, (tmp_path / "fits").read_text().count(".")) == (False, 2)
    assert "unfinished" not in build_report(clone.root / "scratch").read_text()


def test_a_changed_input_makes_the_results_stale(clone, kernel):
    (mine := clone.root / "notebooks/mine.csv").write_text("1")
    kernel.run_all(edited(clone.cells, "file: Optional[str] = None", "file = 'mine.csv'"))
    assert "stale" not in build_report(clone.root / "scratch").read_text()
    mine.write_text("2")
    assert "mine.csv has changed" in build_report(clone.root / "scratch").read_text()


def table8(clone, suffix):
    return pd.read_csv(clone.root / f"scratch/figures/cpso/table8_iris{suffix}.csv")


def test_any_estimator_joins_every_table_and_plot_even_with_no_swarm(clone, kernel):
    cells = edited(clone.table8, "in optimizers.items()", "in []")
    added = '    Method("SVC", __import__("sklearn.svm").svm.SVC()),\n    # Add any'
    assert "No method searched" in kernel.run_all(edited(cells, "    # Add any", added))
    for suffix in ("", "_trials", "_spread", "_tests"):
        assert "SVC" in table8(clone, suffix).to_numpy()
    assert "SVC" in (clone.root / "scratch/figures/cpso/table8_iris_paper.md").read_text()


def test_a_subclass_runs_on_any_workers_and_its_edit_is_computed_anew(clone, kernel):
    def fitness(lesson, workers):
        cells = edited(
            clone.table8, "plain_size, swarm_size =", f"{lesson}\nplain_size, swarm_size ="
        )
        cells = edited(cells, "nodes: Optional[int] = None", "nodes: Optional[int] = 5")
        cells = edited(cells, "workers: Optional[int] = None", f"workers = {workers}")
        cells = edited(cells, "iterations: int = 3", "iterations: int = 20")
        said = kernel.run_all(cell for cell in cells if "plots." not in cell)
        assert "did not use equal evaluations" in said
        return table8(clone, "_trials").groupby("method")["best_fitness"].mean()

    first = fitness(clone.lesson, 1)
    assert first["Social PSO-ELM"] != first["PSO-ELM"]
    shutil.rmtree(clone.root / "store")
    pd.testing.assert_series_equal(fitness(clone.lesson, 2), first)
    ordinary = clone.lesson.replace("return ", "return super().new_velocity(inertia, r1, r2)  # ")
    assert fitness(ordinary, 1)["Social PSO-ELM"] == first["PSO-ELM"]


def test_a_patch_gets_a_word_and_the_way_that_works(clone, kernel):
    patch = "from swarmelm.optimize import Swarm; move, Swarm.move = Swarm.move, lambda *_: None"
    said = kernel.run_all([*clone.cells[:3], patch, clone.cells[3], "Swarm.move = move"])
    assert "Swarm.move was replaced in a cell" in said
    assert "swarm_class=" in said


@pytest.mark.slow
def test_only_a_full_reproduce_makes_an_edit_the_standard(clone):
    (clone.root / "notebooks/cpso/table8_iris.ipynb").unlink()
    clone.save(edited(clone.cells, "trials: int = 2", "trials: int = 3"))
    clone.save(edited(clone.cells, "trials: int = 2", "trials: int = 4"), "cpso/tiny-Copy1")
    clone.save(edited(clone.cells, "cpso/tiny", "fwa/other"), "fwa/other")
    manifest = clone.root / "figures/cpso/tiny.json"
    assert "was edited" in clone.python("-m", "swarmelm", "reproduce", "cpso").stderr
    assert json.loads(manifest.read_text())["parameters"]["trials"] == 2

    mine = edited(clone.cells, "file: Optional[str] = None", "file = 'data/iris.csv'")
    clone.save(edited(mine, "cpso/tiny", "fwa/other"), "fwa/other")
    assert "become the standard: cpso/tiny\n" in clone.python("-m", "swarmelm", "reproduce").stderr
    assert json.loads(manifest.read_text())["parameters"]["trials"] == 3
    assert not (clone.root / "figures/fwa").exists()
