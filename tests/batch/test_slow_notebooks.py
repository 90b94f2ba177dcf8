"""The notebooks that `make test` keeps from nbval still run to their end, on tiny budgets."""

import pandas as pd
import pytest

from swarmelm.cli import main

FEW_SETS = ["-p", "datasets", "heart,iris"]
BUDGETS = {
    "beyond/boundaries": ["-p", "iterations", "2", *FEW_SETS],
    "beyond/controls": ["-p", "iterations", "2", *FEW_SETS],
    "beyond/optimizer_checks": ["-p", "evals", "500"],
    "beyond/study": ["-p", "evals", "200", *FEW_SETS],
}


@pytest.mark.parametrize("name", BUDGETS)
def test_a_slow_notebook_runs_on_a_tiny_budget(name, tmp_path):
    flags = ["--quick", "--jobs", "1", "--out", str(tmp_path)]
    assert main(["reproduce", name, *flags, *BUDGETS[name]]) == 0
    assert set(pd.read_csv(tmp_path / "figures" / f"{name}_trials.csv")["trial"]) == {0, 1}
