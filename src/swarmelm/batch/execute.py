"""Execute the shipped notebooks in turn, and keep what is worth committing."""

import json
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock, Timeout
from tqdm import tqdm

from swarmelm import paths
from swarmelm.atomic import write_atomically
from swarmelm.batch.catalogue import notebook_names, notebook_path, parameters_cell
from swarmelm.batch.kernel import execute
from swarmelm.batch.manifest import mark_unfinished
from swarmelm.batch.parameters import LOGISTICS, check_value, declarations, refuse_unknown
from swarmelm.batch.run import QUICK, is_quick, output_root
from swarmelm.batch.standard import adopt, departure


def execute_notebooks(
    names: Sequence[str], parameters: Mapping[str, Any] | None = None, *, quick: bool = False
) -> Path:
    """Execute notebooks in turn, and return the folder that holds them and their results.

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

    with _alone_in(root):
        full = root == paths.CHECKOUT and list(names) == notebook_names()
        if full and (changed := adopt(names)):
            print(f"These notebooks become the standard: {', '.join(changed)}", file=sys.stderr)
        for name in names if root != paths.CHECKOUT else ():
            mark_unfinished(root / "figures", name)
        folders = set()
        for name in _with_time_left(names):
            reason = departure(name, {})
            folder = output_root(out, standard=not (quick or given or reason))
            folders.add(folder)
            if folder != root:
                print(f"{reason}, so its results go to {folder}", file=sys.stderr)
            variables = environment | {LOGISTICS["out"]: str(folder)}
            # A value saved in the notebook would win over the variable.
            saved = {k for k, kind in declared[name].items() if k in LOGISTICS and kind.default}
            asked = {k: variables[LOGISTICS[k]] for k in saved if LOGISTICS[k] in variables}
            executed = execute(name, notebook_path(name), injected[name] | asked, variables)
            write_atomically(folder / "notebooks" / f"{name}.ipynb", _tidy(executed))
            mark_unfinished(root / "figures", name, False)
    return folder if len(folders) == 1 else root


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


def _with_time_left(names: Sequence[str]) -> Iterator[str]:
    """Yield the names, and print a line after each. A notebook's metadata has its usual cost."""
    metadata = (json.loads(notebook_path(name).read_bytes())["metadata"] for name in names)
    costs = [entry.get("swarmelm", {}).get("cost", 1) for entry in metadata]
    started = time.monotonic()
    for done, name in enumerate(names, start=1):
        before = time.monotonic()
        yield name
        now = time.monotonic()
        left = tqdm.format_interval((now - started) * sum(costs[done:]) / sum(costs[:done]))
        if len(names) > 1:
            line = f"[{done}/{len(names)}] {name}: {now - before:.0f} s"
            print(line + f"; about {left} left" * (done < len(names)), file=sys.stderr)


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
