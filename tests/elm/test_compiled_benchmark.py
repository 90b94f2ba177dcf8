"""The benchmark's bookkeeping. Its timings are not tested."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
page = runpy.run_path(str(ROOT / "benchmarks" / "page.py"))


@pytest.mark.parametrize(
    ("measured", "comparison", "verdict"),
    [
        (19.9, "at least", "**not met**"),
        (20.0, "at least", "met"),
        (20.1, "at most", "**not met**"),
        (float("nan"), "at most", "**not met**"),
    ],
)
def test_a_missed_target_is_called_missed(measured, comparison, verdict):
    assert page["Target"]("speed", measured, comparison, 20).row()[-1] == verdict


def test_only_the_named_table_is_rewritten():
    before = "a\n<!-- measured: x -->\nold\n<!-- end -->\nb\n<!-- measured: y -->\n<!-- end -->\n"
    new = page["table"](["n", "t"], [[100_000, 0.12345]])
    assert new == "| n | t |\n| --- | --- |\n| 100,000 | 0.123 |"
    assert page["fill"](before, {"x": new}) == before.replace("old", new)
    with pytest.raises(ValueError, match="no place for the table 'z'"):
        page["fill"](before, {"z": new})
