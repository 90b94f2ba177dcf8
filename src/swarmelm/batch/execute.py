"""Execute the shipped notebooks through papermill, and keep what is worth committing."""

import logging
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from swarmelm.atomic import write_atomically
from swarmelm.batch.catalogue import notebook_path
from swarmelm.batch.parameters import (
    LOGISTICS,
    assigned_names,
    check_value,
    parameters_cell,
    refuse_unknown,
)
from swarmelm.batch.progress import RELAY, Display
from swarmelm.batch.run import QUICK, is_quick, output_root
from swarmelm.errors import RunError

_KERNEL_ARGUMENTS = ("-Xfrozen_modules=off", "-m", "ipykernel_launcher", "-f", "{connection_file}")
_SOCKET_FOLDER_BYTES = 90  # a socket's whole path must fit in about 100

# What papermill logs, it also raises; once is enough.
logging.getLogger("papermill").addHandler(logging.NullHandler())


def execute_notebooks(
    names: Sequence[str], parameters: Mapping[str, Any] | None = None, *, quick: bool = False
) -> Path:
    """Execute notebooks in turn, and return the folder that holds them and their results.

    Each notebook gets those of ``parameters`` that it declares; ``out``, ``workers`` and
    ``scheduler`` go to all. Every name and value is checked before the first one starts.
    """
    declared = {name: assigned_names(parameters_cell(notebook_path(name))) for name in names}
    known = dict.fromkeys(chain(*declared.values(), ("trials", "seed"), LOGISTICS))
    values = {}
    for key, value in (parameters or {}).items():
        refuse_unknown("parameter", key, known)
        values[key] = check_value(key, str(value) if isinstance(value, Path) else value)
    logistics = {key: values.pop(key, None) for key in LOGISTICS}

    quick = quick or is_quick()
    root = logistics["out"] = output_root(logistics["out"], standard=not (quick or values))
    _check_writable(root)
    environment = {LOGISTICS[key]: str(value) for key, value in logistics.items() if value}
    environment |= {QUICK: str(int(quick)), RELAY: "1"}
    if not os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111 (there may be no home)
        caches = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME")
        environment |= {key: os.environ.get(key, str(root / "store" / "cache")) for key in caches}

    notebooks = {name: nbformat.read(notebook_path(name), as_version=4) for name in names}
    costs = {name: nb.metadata.get("swarmelm", {}).get("cost", 1) for name, nb in notebooks.items()}
    with closing(Display(dict.fromkeys(names, 1) if quick else costs)) as display:
        for name, notebook in notebooks.items():
            display.begin(name)
            injected = {key: value for key, value in values.items() if key in declared[name]}
            executed = _execute(name, notebook, injected, environment, display)
            write_atomically(root / "notebooks" / f"{name}.ipynb", _tidy(executed))
            display.end()
    return root


def _check_writable(root: Path) -> None:
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        raise OSError(f"cannot write to {root} ({error.strerror}); choose --out DIR") from error


def _execute(
    name: str, notebook: Any, injected: dict[str, Any], variables: dict[str, str], display: Display
) -> Any:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
        # A profile of its own: no start-up file of the user's runs, and home may be read-only.
        environment = os.environ | variables | {"IPYTHONDIR": private}
        environment.pop("MPLBACKEND", None)  # any other than the kernel's would show no figure

        class ThisPython(AsyncKernelManager):
            """Starts the running interpreter, whatever kernels are installed."""

            kernel_spec = KernelSpec(argv=[sys.executable, *_KERNEL_ARGUMENTS], language="python")

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                self.connection_file = str(Path(private, "kernel.json"))
                # Unlike a port, a socket in that folder is closed to the machine's other users.
                if os.name == "posix" and len(os.fsencode(private)) < _SOCKET_FOLDER_BYTES:
                    self.transport, self.ip = "ipc", str(Path(private, "socket"))
                await super().start_kernel(**options | {"env": environment})

        try:
            return papermill.execute_notebook(
                notebook,
                None,
                injected,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                stderr_file=display,
                kernel_manager_class=ThisPython,
                shutdown_kernel="immediate",
            )
        except papermill.PapermillExecutionError as error:
            cause = (
                error.evalue if error.ename == "ValueError" else f"{error.ename}: {error.evalue}"
            )
            raise RunError(f"{name}, cell [{error.exec_count}]: {cause}") from error
        except RuntimeError as error:  # nbclient's DeadKernelError, or a death at the start
            raise RunError(
                f"{name}: {error}, perhaps for want of memory; finished trials are kept"
            ) from error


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
