"""The benchmark's bookkeeping. Its timings are not tested."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
page = runpy.run_path(str(ROOT / "benchmarks" / "page.py"))


def test_only_the_named_table_is_rewritten():
    before = "a\n<!-- measured: x -->\nold\n<!-- end -->\nb\n<!-- measured: y -->\n<!-- end -->\n"
    new = page["table"](["n", "t"], [[100_000, 0.12345]])
    assert new == "| n | t |\n| --- | --- |\n| 100,000 | 0.123 |"
    assert page["fill"](before, {"x": new}) == before.replace("old", new)
    with pytest.raises(ValueError, match="no place for the table 'z'"):
        page["fill"](before, {"z": new})
