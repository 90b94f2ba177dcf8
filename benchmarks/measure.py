"""Clocks, memory and test problems that both environments share; it needs only NumPy."""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np

LARGE_ROWS, LARGE_FEATURES, LARGE_NODES = 100_000, 50, 500


def seconds(job, repeats=3, clock=time.process_time):
    """Return the shortest of several runs. CPU time is the default: other work disturbs it less."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def peak_megabytes():
    """Return the most memory that this process has held so far."""
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        status = Path("/proc/self/status").read_text(encoding="utf-8")
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def time_and_memory(job, repeats=3):
    """Return a job's seconds and how far it raises the peak. Call it once in a fresh process."""
    before = peak_megabytes()
    return {"seconds": seconds(job, repeats), "megabytes": peak_megabytes() - before}


def regression(n_rows, n_features):
    """Return inputs from U(-1, 1) and a noisy smooth target."""
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (n_rows, n_features))
    return X, np.sin(3 * X[:, 0]) * X[:, -1] + rng.normal(0, 0.01, n_rows)


def serve(*cases):
    """Run the case named on the command line with its JSON arguments, and print its result."""
    case = {case.__name__: case for case in cases}[sys.argv[1]]
    print(json.dumps(case(*json.loads(sys.argv[2]))))
