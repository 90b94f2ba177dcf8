"""Execute the shipped notebooks, and keep what is worth committing."""

import json
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import chain, takewhile
from pathlib import Path
from threading import Event
from typing import Any

import nbformat
from filelock import FileLock, Timeout
from joblib import cpu_count
from tqdm import tqdm

from swarmelm import paths
from swarmelm.atomic import write_atomically
from swarmelm.batch.catalogue import notebook_names, notebook_path, paper_notebooks, parameters_cell
from swarmelm.batch.kernel import execute
from swarmelm.batch.manifest import mark_unfinished
from swarmelm.batch.parameters import LOGISTICS, check_value, declarations, refuse_unknown
from swarmelm.batch.run import QUICK, is_quick, output_root
from swarmelm.batch.standard import adopt, departure


def execute_notebooks(
    names: Sequence[str], parameters: Mapping[str, Any] | None = None, *, quick: bool = False
) -> Path:
    """Execute notebooks, and return the folder that holds them and their results.

    Each notebook gets those of ``parameters`` that it declares; ``out``, ``workers`` and
    ``scheduler`` go to all. Every name and value is checked before the first one starts.
    """
    given = {k: str(v) if isinstance(v, Path) else v for k, v in (parameters or {}).items()}
    declared = {name: declarations(parameters_cell(notebook_path(name))) for name in names}
    known = dict.fromkeys(chain(*declared.values(), ("trials", "seed"), LOGISTICS))
    for key in given:
        refuse_unknown("parameter", key, known)
    logistics = {key: check_value(key, given.pop(key, None)) for key in LOGISTICS}
    injected = {
        name: {k: check_value(k, v, own[k].annotation) for k, v in given.items() if k in own}
        for name, own in declared.items()
    }

    quick, out = quick or is_quick(), logistics.pop("out")
    root = output_root(out, standard=not (quick or given))
    environment = {LOGISTICS[key]: str(value) for key, value in logistics.items() if value}
    environment[QUICK] = str(int(quick))
    if not os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111 (there may be no home)
        caches = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME")
        environment |= {key: os.environ.get(key, str(root / "store" / "cache")) for key in caches}

    folders = set()

    def run(name: str, stop: Event, sharing: bool) -> None:
        reason = departure(name, {})
        folder = output_root(out, standard=not (quick or given or reason))
        folders.add(folder)
        if folder != root:
            _say(f"{reason}, so its results go to {folder}")
        variables = environment | {LOGISTICS["out"]: str(folder)}
        # A value saved in the notebook would win over the variable.
        saved = {k for k, kind in declared[name].items() if k in LOGISTICS and kind.default}
        asked = {k: variables[LOGISTICS[k]] for k in saved if LOGISTICS[k] in variables}
        if sharing:
            variables[LOGISTICS["workers"]] = str((cpu_count() + 1) // 2)
        executed = execute(name, notebook_path(name), injected[name] | asked, variables, stop)
        write_atomically(folder / "notebooks" / f"{name}.ipynb", _tidy(executed))
        mark_unfinished(root / "figures", name, False)

    with _alone_in(root):
        full = root == paths.CHECKOUT and list(names) == notebook_names()
        if full and (changed := adopt(names)):
            _say(f"These notebooks become the standard: {', '.join(changed)}")
        for name in names if root != paths.CHECKOUT else ():
            mark_unfinished(root / "figures", name)
        # The papers' notebooks share few trials, so they can overlap unless the user sets a limit.
        limited = logistics["workers"] or os.environ.get(LOGISTICS["workers"])
        _run_all(run, names, overlapping=set() if limited else paper_notebooks())
    return folders.pop() if len(folders) == 1 else root


@contextmanager
def _alone_in(root: Path) -> Iterator[None]:
    """Wait until no other command is writing to ``root``, and keep others waiting."""
    lock = FileLock(root / ".run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run to finish with {root}", file=sys.stderr)
        lock.acquire()
    except OSError as error:
        raise OSError(f"cannot write to {root} ({error.strerror}); choose --out DIR") from error
    try:
        yield
    finally:
        lock.release()


def _run_all(
    run: Callable[[str, Event, bool], None], names: Sequence[str], overlapping: set[str]
) -> None:
    """Run notebooks in their order, with a line after each. The first failure stops them all.

    The ``overlapping`` run two at a time, so that the cores stay busy while one starts or draws.
    Workers are slow to start, so one gets only half the cores if others wait to fill the rest.
    """
    metadata = {name: json.loads(notebook_path(name).read_bytes())["metadata"] for name in names}
    costs = {name: entry.get("swarmelm", {}).get("cost", 1) for name, entry in metadata.items()}
    waiting, stop, started, done, spent = deque(names), Event(), time.monotonic(), 0, 0
    running: dict[Future[None], str] = {}

    def has_room(name: str) -> bool:
        return len(running) < (2 if {name, *running.values()} <= overlapping else 1)

    with ThreadPoolExecutor(2) as threads:
        try:
            while waiting or running:
                while waiting and has_room(waiting[0]):
                    name = waiting.popleft()
                    beside = sum(costs[n] for n in takewhile(overlapping.__contains__, waiting))
                    sharing = name in overlapping and beside >= costs[name]
                    running[threads.submit(run, name, stop, sharing)] = name
                # Windows cannot interrupt an endless wait.
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    future.result()
                    name, elapsed = running.pop(future), time.monotonic() - started
                    done, spent = done + 1, spent + costs.pop(name)
                    left = tqdm.format_interval(elapsed * sum(costs.values()) / spent)
                    line = f"[{done}/{len(names)}] {name}: done at {tqdm.format_interval(elapsed)}"
                    if len(names) > 1:
                        _say(line + f"; about {left} left" * bool(costs))
        finally:
            stop.set()


def _say(line: str) -> None:
    """Print a line, on a terminal in place of the progress bar that another notebook has drawn."""
    sys.stderr.write(("\r\x1b[K" if sys.stderr.isatty() else "") + f"{line}\n")


def _tidy(notebook: Any) -> str:
    """Return the notebook's text without what differs from run to run or machine to machine."""
    notebook.metadata.pop("papermill", None)
    notebook.metadata.get("language_info", {}).pop("version", None)
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.id = "injected-parameters"
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        if cell.cell_type == "code":
            cell.outputs = _tidy_outputs(cell.outputs)
    return nbformat.writes(notebook) + "\n"


def _tidy_outputs(outputs: list[Any]) -> list[Any]:
    """Drop standard error, which the terminal has shown, and join printed text that came apart."""
    kept: list[Any] = []
    for output in outputs:
        if output.get("name") == "stderr":
            continue
        if output.get("name") == "stdout" and kept and kept[-1].get("name") == "stdout":
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept
