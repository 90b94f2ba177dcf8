"""Measure swarmelm beside its peers, and write the tables into docs/performance.md."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from page import fill, table
from sections import SECTIONS
from threadpoolctl import threadpool_info, threadpool_limits

from swarmelm.elm.compiled.lanes import LANES

HERE = Path(__file__).resolve().parent
ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


@dataclass
class Bench:
    """Runs cases in other processes, in a temporary folder: pyswarms leaves a log where it runs."""

    peers_python: Path
    folder: Path

    def save(self, name, **arrays):
        np.savez(self.folder / f"{name}.npz", **arrays)
        return f"{name}.npz"

    def peer(self, case, *arguments):
        return self._run(self.peers_python, "peers.py", case, arguments, {})

    def fresh(self, case, *arguments, environment=None):
        return self._run(sys.executable, "fresh.py", case, arguments, environment or {})

    def _run(self, python, script, case, arguments, environment):
        done = subprocess.run(
            [python, HERE / script, case, json.dumps(arguments)],
            cwd=self.folder,
            env=os.environ | ONE_THREAD | environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"{script} failed on {case}:\n{done.stderr}")
        return json.loads(done.stdout.splitlines()[-1])


def describe_machine(bench):
    info = Path("/proc/cpuinfo")
    found = info.exists() and re.search(r"model name\s*: (.*)", info.read_text(encoding="utf-8"))
    processor = found[1] if found else platform.processor()
    blas = {
        f"{pool['internal_api']} with its {pool.get('architecture', 'default')} kernels"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    versions = {name: version(name) for name in ("numpy", "numba")} | bench.peer("versions")
    return (
        f"Measured by `make benchmark` on {processor} ({os.cpu_count()} cores, {LANES} doubles a "
        f"vector), {platform.system()}, Python {platform.python_version()}, "
        f"{', '.join(f'{name} {number}' for name, number in versions.items())}. "
        f"BLAS: {', '.join(sorted(blas)) or 'the system library'}. "
        f"The load average at the start was {os.getloadavg()[0]:.1f}."
    )


def main():
    names = [section.__name__ for section in SECTIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the Python that has the peers")
    parser.add_argument("--only", nargs="+", choices=names, help="print these; write nothing")
    options = parser.parse_args()
    if not options.peers.exists():
        parser.error(f"there is no {options.peers}; `make benchmark` builds that environment")

    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        bench = Bench(options.peers.absolute(), Path(folder))
        blocks, headlines = {"machine": describe_machine(bench)}, []
        bench.fresh("first_fit")  # compile now, so that no measurement includes it
        for name, section in zip(names, SECTIONS, strict=True):
            if name in (options.only or names):
                blocks[name], found = section(bench)
                headlines += found
                print(f"{name}\n{blocks[name]}\n", flush=True)
    blocks["summary"] = table(["", "Measured"], headlines)
    print(f"{blocks['summary']}\n\n{blocks['machine']}")
    if not options.only:
        page = HERE.parent / "docs" / "performance.md"
        page.write_text(fill(page.read_text(encoding="utf-8"), blocks), encoding="utf-8")


if __name__ == "__main__":
    main()
