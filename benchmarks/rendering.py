"""Time `swarmelm render` beside computing the same notebooks, and write docs/figures.md."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from page import fill, table

NOTEBOOKS = ["fwa/figure1_hidden_nodes", "cpso/table6_glass"]
LOOK = "--width 3.5 --font serif --grey --format svg,eps,tiff,png --dpi 300"
PAGE = Path(__file__).resolve().parents[1] / "docs" / "figures.md"


def seconds(*arguments):
    """Return the wall-clock time of a command, start-up included."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "swarmelm", *arguments], check=True)
    return time.perf_counter() - start


def main():
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory() as run, tempfile.TemporaryDirectory() as out:
        computing = seconds("reproduce", *NOTEBOOKS, "--out", run)
        drawing = seconds("render", *NOTEBOOKS, *LOOK.split(), "--from", run, "--out", out)
    header = ["Computing from an empty store (s)", "Rendering (s)", "Ratio"]
    block = (
        f"{table(header, [[computing, drawing, computing / drawing]])}\n\n"
        f"One run of each by the wall clock, on {os.cpu_count()} cores with a load average of "
        f"{load:.1f} at the start."
    )
    print(block)
    PAGE.write_text(fill(PAGE.read_text(encoding="utf-8"), {"rendering": block}), encoding="utf-8")


if __name__ == "__main__":
    main()
