"""Fixtures for the tests that start real processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import swarmelm

# A shell ignores SIGINT in a job started with &, and our processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Keep file contents out of a test's name, which must not vary: archives hold the time."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SWARMELM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy of the package, with no notebooks, that new processes import in place of this one."""
    root = tmp_path / "checkout"
    shutil.copytree(Path(swarmelm.__file__).parent, root / "src" / "swarmelm")
    monkeypatch.setenv("PYTHONPATH", str(root / "src"))
    return root


class Processes:
    """Starts Python processes, and ends them and their children after the test."""

    def __init__(self):
        self._started = []

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, *map(str, arguments)]
        self._started.append(psutil.Popen(command, encoding="utf-8", **options))
        return self._started[-1]

    def run(self, *arguments, timeout=120, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(arguments, process.wait(), stdout, stderr)

    @staticmethod
    def wait_until(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"still waiting after {seconds} s"
            time.sleep(0.02)

    @staticmethod
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    def close(self):
        for parent in self._started:
            with suppress(psutil.NoSuchProcess):
                for process in [parent, *parent.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            parent.communicate()


@pytest.fixture
def processes():
    started = Processes()
    yield started
    started.close()
