"""Released import paths that are no longer where the code lives.

The package installs ``Finder``, and nothing else imports from here.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

# A released module, and the modules that now hold those of its names that it has lost.
HOMES = {
    **{
        f"study.{name}": [f"jobs.{name}"]
        for name in ("cluster", "fingerprint", "runner", "sources", "store", "trial", "workers")
    },
    **{
        f"study.{name}": [f"papers.{name}", "legacy.protocols", "study.controls"]
        for name in ("cpso", "cpso_claims", "fwa", "fwa_claims", "functions", "published")
    },
    **{
        f"report.{name}": [f"batch.{name}"]
        for name in ("catalogue", "execute", "findings", "manifest", "notebook", "page")
    },
    **{f"report.{name}": [f"batch.{name}"] for name in ("parameters", "run", "verify")},
    "study.verdicts": ["papers.verdicts"],
    "study.readings": ["legacy.protocols", "papers.cpso_claims"],
    "study.own_data": ["study.controls"],
    "study.model_file": ["model"],
    "report.scorecard": ["papers.scorecard", "legacy.figures", "legacy.headline"],
    "report.comparison": ["legacy.comparison"],
    "report.curves": ["legacy.figures"],
    "report.plots": ["legacy.figures", "report.ranks"],
    "optimize.fireworks": ["optimize.bare_bones"],
    "optimize.subswarms": ["legacy.subswarms"],
    "optimize.swarm": ["legacy.subswarms"],
    "optimize.sweep": ["legacy.subswarms"],
}


def _homes(module: str) -> Iterator[ModuleType]:
    return (import_module(f"swarmelm.{home}") for home in HOMES[module.removeprefix("swarmelm.")])


def _look_up(module: str, name: str) -> Any:
    for home in () if name.startswith("__") else _homes(module):
        if hasattr(home, name):
            return getattr(home, name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Forwarder(Loader):
    """Loads a module's file, if it still has one, and looks in its homes for what that lacks."""

    def __init__(self, source: Loader | None) -> None:
        self._source = source

    def exec_module(self, module: ModuleType) -> None:
        if self._source is not None:
            self._source.exec_module(module)
        else:
            names = {name for home in _homes(module.__name__) for name in vars(home)}
            vars(module)["__all__"] = sorted(name for name in names if not name.startswith("_"))
        vars(module)["__getattr__"] = partial(_look_up, module.__name__)

    def get_code(self, module: str) -> CodeType | None:
        """Give ``python -m`` the code of the module's first home."""
        return SourceFileLoader(module, str(next(_homes(module)).__file__)).get_code(module)


class Finder:
    """Answers the import of a released module."""

    @classmethod
    def install(cls) -> None:
        sys.meta_path.insert(0, cls)

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("swarmelm.") or name.removeprefix("swarmelm.") not in HOMES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Forwarder(spec.loader)
        return spec
