"""Time this checkout beside the first release, and write the table into docs/performance.md.

Both run the same calls in the same environment, so each case uses only released names.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from page import fill, table

RELEASE = "ec63e69"
ROOT = Path(__file__).resolve().parents[1]
FIT = """
from swarmelm import SwarmELMClassifier
from swarmelm.study.cpso import paper_nodes, uci_table
from swarmelm.study.measure import fit_trial
for name in {names}:
    model = SwarmELMClassifier(paper_nodes(name), max_iter=50)
    print(min(fit_trial(uci_table(name), model, "validation", 0, 0)[2] for _ in range(3)))
"""
COMPILE = """
import time
import numpy as np
from swarmelm import SwarmELMRegressor
X = np.random.default_rng(0).uniform(-1, 1, (1000, 2))
start = time.process_time()
SwarmELMRegressor(40, max_iter=1, random_state=0).fit(X, np.sin(3 * X[:, 0]))
print(time.process_time() - start)
"""
COMPARE = """
from sklearn.datasets import make_classification
from swarmelm.study.own_data import compare
X, y = make_classification(5000, 20, n_informative=10, random_state=0)
print(compare(X, y, "classification", trials=2)["seconds"].sum() / 2)
"""


def python(checkout, *arguments, **variables):
    """Run Python on a checkout's package, and return the numbers that it prints."""
    variables |= {"PYTHONPATH": str(checkout / "src"), "OPENBLAS_NUM_THREADS": "1"}
    said = subprocess.check_output([sys.executable, *arguments], env=os.environ | variables)
    return [float(word) for word in said.split()]


def first_search(checkouts):
    """The first search, with its compile; CPU"""
    with tempfile.TemporaryDirectory() as cache:
        return [python(checkout, "-c", COMPILE, NUMBA_CACHE_DIR=cache)[0] for checkout in checkouts]


def pso_fit(checkouts):
    """A PSO fit, geometric mean over the six sets; CPU"""
    code = FIT.format(names=["cancer", "diabetes", "ecoli", "glass", "heart", "iris"])
    # The two take turns and keep their best, since a slow spell can outlast a whole turn.
    turns = [[python(checkout, "-c", code) for checkout in checkouts] for _ in range(4)]
    return [geometric_mean(map(min, *own)) for own in zip(*turns, strict=True)]


def compare(checkouts):
    """A trial of `compare` on 5,000 rows of 20 inputs; CPU"""
    return [python(checkout, "-c", COMPARE)[0] for checkout in checkouts]


def papers(checkouts):
    """The papers' 18 notebooks from an empty store; wall clock"""

    def reproduce(checkout):
        with tempfile.TemporaryDirectory() as out:
            start = time.perf_counter()
            python(checkout, "-m", "swarmelm", "reproduce", "cpso", "fwa", "--out", out)
            return time.perf_counter() - start

    return [reproduce(checkout) for checkout in checkouts]


def main():
    cases = {case.__name__: case for case in (first_search, pso_fit, compare, papers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=cases, default=cases)
    chosen, rows = [cases[name] for name in parser.parse_args().only], []
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        checkouts = Path(folder), ROOT
        for checkout in checkouts:  # Compile now, so that only the first case includes it.
            python(checkout, "-c", COMPILE)
        for case in chosen:
            then, now = case(checkouts)
            rows.append([case.__doc__, then, now, now / then])
            print(*rows[-1], flush=True)
    block = (
        f"{table(['', f'{RELEASE}, s', 'Now, s', 'Ratio'], rows)}\n\n"
        f"One run on {os.cpu_count()} cores, with a load average of {load:.1f} at the start."
    )
    page = ROOT / "docs" / "performance.md"
    page.write_text(fill(page.read_text(encoding="utf-8"), {"release": block}), encoding="utf-8")


if __name__ == "__main__":
    main()
