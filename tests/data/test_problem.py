"""What is kept of a file for learning, and what is said about it."""

import numpy as np
import pandas as pd
import pytest

from swarmelm.data.files import load_problem

N = 30
RNG = np.random.default_rng(0)
X = RNG.normal(size=N).round(2)
KIND = ["a", "b", "b"] * 10


@pytest.fixture
def load(tmp_path):
    def problem(columns, header=True, **options):
        pd.DataFrame(columns).to_csv(tmp_path / "data.csv", index=False, header=header)
        return load_problem(tmp_path / "data.csv", **options)

    return problem


def test_description(load):
    problem = load(
        {
            "PatientId": RNG.permutation(N) + 500,
            "name": [f"person {i}" for i in range(N)],
            "seen": "2024-01-05",
            "blank": np.nan,
            "x": [np.nan, np.nan, *X[2:]],
            "ward": ["east", "west"] * 15,
            "kind": [*KIND[:-1], None],
        }
    )
    assert list(problem.X) == ["x", "ward"]
    assert problem.X.index.equals(problem.y.index)
    assert problem.describe().splitlines() == [
        "Read data.csv: 29 rows, 2 features (1 numeric, 1 categorical), 2 missing cells.",
        "Target: 'kind'; task: classification (2 classes: 'b' 19, 'a' 10).",
        "Left out: 'PatientId' (an id; --keep keeps it).",
        "Left out: 'name' (names or free text; --keep keeps it).",
        "Left out: 'seen' (dates).",
        "Left out: 'blank' (empty).",
        "Note: 1 row without a target left out, the first in line 31.",
    ]


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("编号", range(1, N + 1), True),
        ("specimen", range(1, N + 1), True),
        ("Sample code number", np.arange(N) // 1.2 * 7 + 1e6, True),
        ("day", range(1, N + 1), False),
        ("x1", range(N), False),
        ("lipid", RNG.permutation(500)[:N], False),
        ("body mass index", np.arange(N) % 25 + 18, False),
        ("refractive index", X + 0.001, False),
        ("store_id", np.arange(N) % 3, False),
    ],
)
def test_ids(load, name, values, is_id):
    columns = {name: values, "x": X, "kind": KIND}
    assert (name not in load(columns).X) == is_id
    assert name in load(columns, keep=[name]).X


def test_a_row_counter_without_a_header_is_an_id(load):
    assert list(load({0: range(1, N + 1), 1: X, 2: KIND}, header=False).X) == ["column1"]


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (KIND, "classification"),
        ([0.0, 1.0] * 15, "classification"),
        ([0.5, 1.5] * 15, "classification"),
        ([3, 5, 8] * 10, "classification"),
        ([True, False] * 15, "classification"),
        ([0.5, 1.5, 2.5] * 10, "regression"),
        (np.arange(N) ** 2, "regression"),
    ],
)
def test_task(load, y, task):
    assert load({"x": X, "y": y}).task == task


def test_the_task_can_be_set(load):
    problem = load({"x": X, "y": [3, 5, 8] * 10}, task="regression")
    assert (problem.task, problem.y.dtype) == ("regression", float)


def test_a_likelier_target_is_pointed_out(load):
    assert "--target 'Class'" in load({"Class": KIND, "x": X, "z": X}).describe()


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"x": X, "y": "a"}, {}, "only one class"),
        ({"x": X[:9], "y": KIND[:9]}, {}, "too few rows: 9"),
        ({"x": X, "y": np.nan}, {}, "too few rows: 0"),
        ({"x": X, "y": [f"car {i}" for i in range(N)]}, {}, "free text.*--target from 'x', 'y'"),
        ({"x": X, "y": KIND}, {"task": "regression"}, "needs numbers.*'a'"),
        ({"x": X, "y": X}, {"task": "classification"}, "too many for classes"),
        ({"x": X, "y": KIND}, {"task": "ranking"}, "task must be"),
        ({"id": range(N), "y": KIND}, {}, "no column is left.*'id'"),
        ({"x": X, "z": X, "y": KIND}, {"target": "y", "drop": ["y"]}, "is the target"),
    ],
)
def test_refused(load, columns, options, message):
    with pytest.raises(ValueError, match=message):
        load(columns, **options)
