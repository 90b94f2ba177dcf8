"""What the command does for every subcommand."""

import errno

import pytest

from swarmelm.cli import main, replicate


def test_help_imports_nothing_heavy(processes):
    finished = processes.run("-X", "importtime", "-m", "swarmelm", "--help")
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "reproduce" in finished.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "numba", "sklearn", "papermill", "matplotlib"}


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ValueError("two\nlines"), "two lines"),
        (OSError(errno.ENOENT, "No such file", "a.csv"), "a.csv: No such file"),
        (ModuleNotFoundError("no", name="papermill"), "[notebooks]"),
        (MemoryError(), "not enough memory"),
    ],
)
def test_a_failure_is_one_line(monkeypatch, capsys, error, message):
    def fail(args):
        raise error

    monkeypatch.setattr(replicate, "_reproduce", fail)
    assert main(["reproduce"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
