"""The record of a finished notebook: what it wrote, with which parameters, on which machine."""

import hashlib
import json
import os
import platform
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from swarmelm.atomic import write_atomically

__all__ = ["read_manifests"]

FORMAT = 2  # Format 1 has no files and no inputs.
_PACKAGES = ("swarmelm", "numpy", "scipy", "pandas", "numba", "scikit-learn", "matplotlib")


@dataclass
class Manifest:
    """Each item has a ``kind`` (trials, table, figure or text), a ``name`` and a ``text``.

    ``files`` are all that the run wrote, and ``inputs`` the digests of the user's files, by path.
    """

    name: str
    title: str
    parameters: dict[str, Any]
    environment: dict[str, str]
    items: list[dict[str, str]] = field(default_factory=list)
    format: int = FORMAT
    files: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)

    def path(self, figures: Path) -> Path:
        return figures / f"{self.name}.json"

    def write(self, figures: Path) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False, default=str)
        write_atomically(self.path(figures), f"{text}\n")

    def names(self, kind: str) -> list[str]:
        return [item["name"] for item in self.items if item["kind"] == kind]


def read_manifest(path: Path) -> Manifest:
    try:
        record = json.loads(path.read_bytes())
        if record["format"] <= FORMAT:
            return Manifest(**record)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: run its notebook again") from error
    raise ValueError(f"{path} was written by a newer swarmelm: upgrade to read it")


def read_manifests(figures: Path) -> dict[str, Manifest]:
    """Return the manifests of the notebooks that have finished writing to ``figures``."""
    if found := list(map(read_manifest, sorted(figures.rglob("*.json")))):
        return {manifest.name: manifest for manifest in found}
    raise ValueError("; ".join([f"there are no finished results in {figures}", *doubts(figures)]))


def figures_in(folder: str | Path) -> Path:
    """Return a run's ``figures`` folder, given that or the run's own."""
    return Path(folder, "figures") if Path(folder, "figures").is_dir() else Path(folder)


def mark_unfinished(figures: Path, name: str, unfinished: bool = True) -> None:
    """Leave or remove the sign that a run of this notebook has begun and not ended."""
    if unfinished:
        write_atomically(figures / f"{name}.unfinished", "", sync=False)
    else:
        (figures / f"{name}.unfinished").unlink(missing_ok=True)


def doubts(figures: Path, pattern: str = "**/*") -> list[str]:
    """Name the notebooks whose last run did not finish, or whose input has changed since."""
    found = [
        f"the last run of {path.relative_to(figures).with_suffix('').as_posix()} is unfinished"
        for path in sorted(figures.glob(f"{pattern}.unfinished"))
    ]
    for manifest in map(read_manifest, sorted(figures.glob(f"{pattern}.json"))):
        for file, digest in manifest.inputs.items():
            if Path(file).is_file() and file_digest(Path(file)) != digest:
                found.append(f"the results of {manifest.name} are stale: {file} has changed")
    return found


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def this_environment() -> dict[str, str]:
    """Return the versions and the hardware in use."""
    from llvmlite.binding import get_host_cpu_name  # numba's compiler knows it on every system

    hardware = f"{platform.machine()} {get_host_cpu_name()}, {os.cpu_count()} cores"
    versions = {name: metadata.version(name) for name in _PACKAGES}
    system = {"hardware": f"{hardware}, {platform.system()}", "python": platform.python_version()}
    return system | versions
