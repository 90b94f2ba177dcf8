"""What a running notebook can learn about itself: its file, its cells so far, its parameters."""

import json
import os
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from swarmelm.batch.catalogue import notebook_path, parameters_cell
from swarmelm.batch.parameters import (
    LOGISTICS,
    RULES,
    check_value,
    declarations,
    refuse_unknown,
)
from swarmelm.batch.standard import standard_parameters

OWN_FILE = "SWARMELM_NOTEBOOK"
_INJECTED = "# Parameters\n"
_INJECTED_PATHS = {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}


def own_file() -> Path | None:
    """Return the file of this kernel's notebook, if the program that started it will tell."""
    if OWN_FILE in os.environ:
        return Path(os.environ[OWN_FILE])
    with suppress(ImportError, OSError, ValueError, RuntimeError, psutil.Error):
        from jupyter_core.paths import jupyter_runtime_dir

        for parent in psutil.Process().parents()[:2]:  # On Windows a launcher stands between.
            if (server := Path(jupyter_runtime_dir(), f"jpserver-{parent.pid}.json")).is_file():
                return _ask_jupyter(json.loads(server.read_bytes()))
            files = (Path(parent.cwd(), word) for word in parent.cmdline() if word[-6:] == ".ipynb")
            if file := next(filter(Path.is_file, files), None):
                return file.resolve()
    return None


def _ask_jupyter(server: dict[str, Any]) -> Path | None:
    """Only the server knows the present name: the kernel is not told of a Save As."""
    from ipykernel.connect import get_connection_file

    token = {"Authorization": f"token {server['token']}"}
    request = Request(f"{server['url']}api/sessions", headers=token)
    with build_opener(ProxyHandler({})).open(request, timeout=5) as answer:
        for session in json.load(answer):
            file = Path(server["root_dir"], session["path"]).resolve()
            if session["kernel"]["id"] in get_connection_file() and file.is_file():
                return file
    return None


def history(namespace: dict[str, Any]) -> list[str]:
    """Return the cells run so far, without papermill's. nbval keeps no history."""
    return [
        cell
        for before, cell in pairwise(["", *namespace.get("In", [])])
        if cell.strip() and not (cell.startswith(_INJECTED) and "out" in declarations(before))
    ]


def typed_parameters(name: str, namespace: dict[str, Any]) -> str:
    """Return the parameters cell as last run: of the cells that set ``out``, the most like ours."""
    known = {*standard_parameters(name), *RULES, *LOGISTICS}
    cells = [cell for cell in reversed(history(namespace)) if "out" in declarations(cell)]
    return max(cells, key=lambda cell: len(known & declarations(cell).keys()), default="")


def read_parameters(name: str, namespace: dict[str, Any], quick: dict[str, Any]) -> dict[str, Any]:
    """Return the checked values of our parameters, and of the user's own that papermill set.

    ``quick`` replaces defaults. The values go back into ``namespace``, lists no longer as text.
    """
    if source := typed_parameters(name, namespace):
        typed, after = declarations(source), dict(pairwise([*namespace["In"], ""]))[source]
    elif notebook_path(name).is_file():
        typed, after = declarations(parameters_cell(notebook_path(name))), ""
    else:
        raise ValueError(f"{name} has run no parameters cell, one that sets `out`")
    injected = declarations(after).keys() - _INJECTED_PATHS if after.startswith(_INJECTED) else ()
    for key in injected:
        refuse_unknown("parameter", key, typed)
    # A notebook under a new name has no standard, so a type marks a parameter.
    known, standard = {*RULES, *LOGISTICS}, standard_parameters(name)
    ours = standard or {
        key: kind
        for key, kind in typed.items()
        if key in known or (kind.annotation and kind.default not in ([], ...))
    }

    values = {}
    for key, (annotation, default) in (ours | typed).items():
        value = namespace.get(key, default)
        if annotation and key not in injected and key in quick and value == default:
            value = quick[key]
        if key in ours and key in namespace:
            values[key] = check_value(key, value, ours[key].annotation)
        elif key in injected:
            values[key] = value
            with suppress(ValueError):  # The user's own variables are converted, never refused.
                values[key] = check_value(key, value, annotation or type(default).__name__)
    namespace.update(values)
    return {key: value for key, value in values.items() if key not in _INJECTED_PATHS}
