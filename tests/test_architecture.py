"""Imports run one way, and the docs point at code that exists."""

import ast
import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "swarmelm"
MAY_IMPORT = {
    "optimize": set(),
    "data": set(),
    "elm": {"optimize"},
    "study": {"optimize", "elm", "data"},
    "report": {"optimize", "elm", "data", "study"},
    "cli": {"optimize", "elm", "data", "study", "report"},
}


def imported_layers(path):
    homes = import_module("swarmelm")._HOMES
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            origin = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                top, _, rest = f"{origin}{alias.name}".partition(".")
                if top == "swarmelm":
                    yield homes.get(rest, rest).partition(".")[0]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    used = {name for path in (PACKAGE / layer).rglob("*.py") for name in imported_layers(path)}
    assert used & set(MAY_IMPORT) <= MAY_IMPORT[layer] | {layer}


def test_the_shared_helpers_import_no_layer():
    assert {path.name for path in PACKAGE.glob("[a-z]*/")} == set(MAY_IMPORT)
    for path in PACKAGE.glob("[a-z]*.py"):
        assert not set(imported_layers(path)) & set(MAY_IMPORT), path


def test_the_table_of_equations_names_real_code():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    names = re.findall(
        r"`(\w+\.[\w.]+)`", page.partition("## The papers' equations")[2].split("##")[0]
    )
    assert len(names) > 15
    for name in names:
        assert callable(resolve_name(f"swarmelm.{name}")), name
