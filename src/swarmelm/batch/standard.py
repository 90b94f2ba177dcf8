"""The standard run: the only one that may replace the committed results.

JupyterLab saves a notebook as its user types, so the file cannot say what the standard is.
``notebooks/standard.json`` does: it has each notebook's parameters cell and its code's digests.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from swarmelm import paths
from swarmelm.atomic import write_atomically
from swarmelm.batch.catalogue import code_cells, notebook_path, parameters_cell
from swarmelm.batch.manifest import Manifest
from swarmelm.batch.parameters import Declaration, declarations, is_file_parameter


def _read() -> dict[str, Any]:
    path = paths.NOTEBOOKS / "standard.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def digests(cells: Iterable[str]) -> list[str]:
    return [hashlib.sha256(cell.strip().encode()).hexdigest()[:12] for cell in cells]


def standard_cells(name: str) -> list[str]:
    return _read().get(name, {}).get("cells", [])


def standard_parameters(name: str) -> dict[str, Declaration]:
    return declarations("\n".join(_read().get(name, {}).get("parameters", [])))


def all_parameters(manifest: Manifest) -> dict[str, Any]:
    """Return a run's parameters. One that is newer than the run was at its default."""
    defaults = {key: kind.default for key, kind in standard_parameters(manifest.name).items()}
    return defaults | manifest.parameters


def departure(
    name: str, parameters: Mapping[str, Any], history: Iterable[str] = (), file: Path | None = None
) -> str:
    """Say why a run is not the standard one; nothing if it is, as far as ``history`` goes."""
    cells, defaults = standard_cells(name), standard_parameters(name)
    if not cells:
        return f"{name} is not among the standard notebooks"
    for key, value in parameters.items():
        if key not in defaults or value != defaults[key].default:
            return f"{key} is {value!r}"
    if digests(code_cells(file or notebook_path(name))) != cells:
        return f"{name} was edited"
    if not set(digests(history)) <= set(cells):
        return "this kernel has run an edited or added cell"
    return ""


def adopt(names: Iterable[str]) -> list[str]:
    """Make the notebooks as they are now the standard; return those that have changed.

    One that points at a user's data keeps its old record, so that the data stays out of git.
    """
    old, new = _read(), {}
    for name in names:
        source = parameters_cell(notebook_path(name))
        declared = declarations(source).items()
        if not any(is_file_parameter(key) and default for key, (_, default) in declared):
            cells = digests(code_cells(notebook_path(name)))
            new[name] = {"cells": cells, "parameters": source.splitlines()}
        elif name in old:
            new[name] = old[name]
    write_atomically(paths.NOTEBOOKS / "standard.json", json.dumps(new, indent=1) + "\n")
    return [name for name in new if new[name] != old.get(name)]
