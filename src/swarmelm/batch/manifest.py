"""The record of a finished notebook: what it wrote, with which parameters, on which machine."""

import json
import os
import platform
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from swarmelm.atomic import write_atomically

FORMAT = 1
_PACKAGES = ("swarmelm", "numpy", "scipy", "pandas", "numba", "scikit-learn", "matplotlib")


@dataclass
class Manifest:
    """Each item has a ``kind`` (trials, table, figure or text), a ``name`` and a ``text``."""

    name: str
    title: str
    parameters: dict[str, Any]
    environment: dict[str, str]
    items: list[dict[str, str]] = field(default_factory=list)
    format: int = FORMAT

    def path(self, figures: Path) -> Path:
        return figures / f"{self.name}.json"

    def write(self, figures: Path) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False, default=str)
        write_atomically(self.path(figures), f"{text}\n")


def read_manifests(figures: Path) -> dict[str, Manifest]:
    """Return the manifests of the notebooks that have finished writing to ``figures``."""
    found = {}
    for path in sorted(figures.rglob("*.json")):
        try:
            record = json.loads(path.read_bytes())
            newer = record["format"] > FORMAT
            manifest = None if newer else Manifest(**record)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is damaged: run its notebook again") from error
        if manifest is None:
            raise ValueError(f"{path} was written by a newer swarmelm: upgrade to read it")
        found[manifest.name] = manifest
    if not found:
        raise ValueError(f"there are no finished results in {figures}")
    return found


def this_environment() -> dict[str, str]:
    """Return the versions and the hardware in use."""
    from llvmlite.binding import get_host_cpu_name  # numba's compiler knows it on every system

    hardware = f"{platform.machine()} {get_host_cpu_name()}, {os.cpu_count()} cores"
    versions = {name: metadata.version(name) for name in _PACKAGES}
    system = {"hardware": f"{hardware}, {platform.system()}", "python": platform.python_version()}
    return system | versions
