"""A notebook's parameters: which ones it declares, and which values are possible."""

import ast
import difflib
import json
import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from swarmelm.checks import check_choice, check_count

# These say where and how to compute, and cannot change a result. Each has an environment variable.
LOGISTICS = {
    "out": "SWARMELM_OUT",
    "workers": "SWARMELM_WORKERS",
    "scheduler": "SWARMELM_SCHEDULER",
}


def parameters_cell(notebook: Path) -> str:
    """Return the source of the cell tagged ``parameters``; empty if there is none."""
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if "parameters" in cell["metadata"].get("tags", []):
            return "".join(cell["source"])
    return ""


def assigned_names(source: str) -> list[str]:
    """Return the names that a cell assigns at its top level."""
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # a cell of IPython's own syntax, or one that failed earlier
        return []
    targets: list[ast.expr] = []
    for statement in statements:
        if isinstance(statement, ast.Assign):
            targets += statement.targets
        elif isinstance(statement, ast.AnnAssign):
            targets.append(statement.target)
    return [target.id for target in targets if isinstance(target, ast.Name)]


def refuse_unknown(kind: str, name: str, known: Collection[str]) -> None:
    """Raise a ValueError that names ``name`` and the likeliest fix, unless it is known."""
    if name not in known:
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
        raise ValueError(f"unknown {kind} {name!r}; {hint}")


def parse_value(text: str) -> Any:
    """Read a value typed on a command line: a Python literal, else the text itself."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def check_value(name: str, value: Any, default: Any = None) -> Any:
    """Return ``value`` as the notebook needs it, or raise a ValueError if it is impossible.

    A parameter with no rule of its own must be of the same kind as its default.
    """
    if value is None and default is None and name not in ("trials", "seed"):
        return None
    if name in _RULES:
        return _RULES[name](name, value)
    if isinstance(default, list | tuple):
        example = default[0] if default else None
        return _list_of(partial(check_value, default=example), name, value)
    if isinstance(default, int | float):
        number = parse_value(value) if isinstance(value, str) else value
        if type(number) is type(default) or (type(number), type(default)) == (int, float):
            return number
        raise ValueError(f"{name} must be a value like {default!r}, not {value!r}")
    return value


def _whole_number(least: int, name: str, value: Any) -> int:
    check_count(name, value, least)
    return int(value)


def _one_of(choices: Collection[str], name: str, value: Any) -> str:
    check_choice(name, value, choices)
    return value


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or not value:
        raise ValueError(f"{name} must be a name, not {value!r}")
    return str(value)


def _list_of(check: Callable[[str, Any], Any], name: str, value: Any) -> list[Any]:
    if isinstance(value, str):  # papermill's -p passes a list as text
        parts = (part.strip() for part in value.strip("[]() ").split(","))
        value = [parse_value(part) for part in parts if part]
    items = list(value) if isinstance(value, Collection) else [value]
    if not items:
        raise ValueError(f"{name} must not be empty")
    if any(items.count(item) > 1 for item in items):
        raise ValueError(f"{name} must not repeat an entry, as {items} does")
    return [check(f"each of {name}", item) for item in items]


_count = partial(_whole_number, 1)
_RULES: dict[str, Callable[[str, Any], Any]] = {
    "trials": partial(_whole_number, 2),
    "slow_trials": partial(_whole_number, 2),
    "seed": partial(_whole_number, 0),
    "iterations": _count,
    "nodes": _count,
    "rows": _count,
    "evals": _count,
    "particles": _count,
    "swarms": _count,
    "workers": _count,
    "test": partial(_one_of, ("signed-rank", "rank-sum")),
    "node_counts": partial(_list_of, _count),
    "datasets": partial(_list_of, _text),
    "methods": partial(_list_of, _text),
    "scheduler": _text,
    "out": lambda name, value: _text(name, str(value) if type(value) is int else value),
}
