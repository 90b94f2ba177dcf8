"""A notebook's parameters: which ones it declares, and which values are possible."""

import ast
import difflib
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from numbers import Integral, Real
from typing import Any, NamedTuple

from swarmelm.checks import check_choice, check_count, check_number

# These say where and how to compute, and cannot change a result. Each has an environment variable.
LOGISTICS = {
    "out": "SWARMELM_OUT",
    "workers": "SWARMELM_WORKERS",
    "scheduler": "SWARMELM_SCHEDULER",
}
_COUNTS = ("iterations", "nodes", "node_counts", "elm_nodes", "rows", "evals", "workers")
_POPULATIONS = ("particles", "swarms", "fireworks", "sparks")
# The optimisers check their other settings themselves, under the names that the notebooks use.
RULES: dict[str, Callable[[str, Any], None]] = {
    **dict.fromkeys((*_COUNTS, *_POPULATIONS), check_count),
    **dict.fromkeys(
        ("trials", "slow_trials", "fwa_trials", "reading_trials"), partial(check_count, least=2)
    ),
    **dict.fromkeys(("inertia_start", "inertia_end"), check_number),
    "seed": partial(check_count, least=0),
    "test": partial(check_choice, choices=("signed-rank", "rank-sum")),
}
_TYPES: dict[str, tuple[Any, str]] = {
    "int": (Integral, "a whole number"),
    "float": (Real, "a number"),
    "bool": (bool, "True or False"),
    "dict": (dict, "a dict"),
    "str": (str | os.PathLike | int | float, "text"),  # papermill reads `-p out 2` as a number.
}
_BUILTINS = {"int": int, "float": float, "str": str}


class Declaration(NamedTuple):
    """A variable's annotation as text, and its value if that is a literal."""

    annotation: str
    default: Any


def declarations(source: str) -> dict[str, Declaration]:
    """Return the variables that a cell assigns at its top level. The cell is never executed."""
    found = {}
    with suppress(SyntaxError):  # A cell may use IPython's own syntax, or have failed.
        for statement in ast.parse(source).body:
            match statement:
                case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                    found[name] = Declaration(ast.unparse(annotation), _literal(value))
                case ast.Assign([ast.Name(name)], value):
                    found[name] = Declaration("", _literal(value))
    return found


def _literal(expression: ast.expr) -> Any:
    with suppress(ValueError, TypeError):
        return ast.literal_eval(expression)
    return ...


def is_file_parameter(name: str) -> bool:
    """Say whether this parameter names a user's data."""
    return name.endswith(("file", "files"))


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


def check_value(name: str, value: Any, annotation: str = "") -> Any:
    """Return ``value`` as the notebook needs it, or raise a ValueError if it is impossible."""
    if value is None and (not annotation or annotation.startswith("Optional[")):
        return None
    outer, _, inner = annotation.removesuffix("]").partition("[")
    if outer == "Optional":
        return check_value(name, value, inner)
    if outer == "list" or (not annotation and isinstance(value, list)):
        return [check_value(name, item, inner) for item in _as_list(name, value)]
    if isinstance(value, str) and outer in _TYPES and outer != "str":
        value = parse_value(value)
    if name in RULES:
        RULES[name](name, value)
    if outer in _TYPES:
        allowed, wanted = _TYPES[outer]
        if not isinstance(value, allowed) or (isinstance(value, bool) and outer != "bool"):
            raise ValueError(f"{name} must be {wanted}, not {value!r:.60}")
    return _BUILTINS[outer](value) if outer in _BUILTINS else value


def _as_list(name: str, value: Any) -> list[Any]:
    if isinstance(value, str):  # papermill's -p passes a list as text.
        parts = (part.strip() for part in value.strip("[]() ").split(","))
        value = [parse_value(part) for part in parts if part]
    items = list(value) if isinstance(value, Collection) else [value]
    if not items:
        raise ValueError(f"{name} must not be empty")
    if any(items.count(item) > 1 for item in items):
        raise ValueError(f"{name} must not repeat an entry, as {items} does")
    return items
