"""What a notebook calls first: check its parameters, and settle where its results go."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from swarmelm import paths
from swarmelm.batch.catalogue import notebook_path
from swarmelm.batch.parameters import LOGISTICS, check_value
from swarmelm.batch.session import history, own_file, read_parameters
from swarmelm.batch.standard import departure

if TYPE_CHECKING:
    from swarmelm.jobs.trial import Result, Trial

T = TypeVar("T")
QUICK = "SWARMELM_QUICK"


def is_quick() -> bool:
    return os.environ.get(QUICK) == "1"


def size(full: T, *, quick: T) -> T:
    """Return ``full``, or ``quick`` in a quick run."""
    return quick if is_quick() else full


def home() -> Path:
    """Return the folder of the standard run's results."""
    return paths.CHECKOUT or Path.cwd().resolve() / "swarmelm-results"


def output_root(out: str | Path | None, *, standard: bool) -> Path:
    """Return the folder for results. Only a ``standard`` run may replace the committed ones."""
    if out := out or os.environ.get(LOGISTICS["out"]):
        root = Path(out).expanduser().resolve()
        if root == paths.CHECKOUT and not standard:
            raise ValueError(
                "a quick run, an edited notebook or other parameters would overwrite the "
                f"committed results in {root}; choose another output folder"
            )
        return root
    return home() if standard else home() / "scratch"


@dataclass(frozen=True)
class Run:
    """One execution of a notebook. While it is ``standard``, its root holds committed results."""

    name: str
    root: Path = field(repr=False)
    parameters: dict[str, Any]
    workers: int | None = field(default=None, repr=False)
    scheduler: str | None = field(default=None, repr=False)
    out: str | None = field(default=None, repr=False)
    standard: bool = field(default=False, repr=False)

    @property
    def figures(self) -> Path:
        return self.root / "figures"

    def compute(self, trials: Iterable["Trial"], label: str = "") -> list["Result"]:
        """Return the trials' results, from this run's store where it has them."""
        from swarmelm.jobs.runner import run_trials  # It is slow to load, and only kernels need it.

        # Edited runs share the standard run's store, so they compute only what the edit changed.
        shared = self.root.is_relative_to(home() / "scratch")
        return run_trials(
            trials,
            store=(home() if shared else self.root) / "store",
            workers=self.workers,
            client=self.scheduler,
            label=label or self.name,
            progress=not is_quick(),
        )

    def placed(self, cells: list[str], reason: str = "") -> "Run":
        """Return this run with the folder that is due after these cells, and say if it is new."""
        if self.out and output_root(self.out, standard=True) != paths.CHECKOUT:
            return self
        file, shipped = own_file(), notebook_path(self.name)
        # An installed package's notebooks are run from the copies that `swarmelm notebooks` makes.
        original = file == shipped if paths.CHECKOUT else file and file.stem == shipped.stem
        copy = file.stem if file and not original else ""
        if is_quick() or copy:
            reason = f"{copy} is a copy" if copy else "it is a quick one"
        reason = departure(self.name, self.parameters, cells, file) or reason
        root = output_root(self.out, standard=not reason) / copy
        if root != self.root and root != paths.CHECKOUT:
            why = f"This is not the standard run: {reason}. " if reason else ""
            print(f"{why}Results go to {root}", file=sys.stderr)
        return replace(self, root=root, standard=not reason)


def start_run(name: str, namespace: dict[str, Any], quick: dict[str, Any] | None = None) -> Run:
    """Check the parameters in ``namespace``, the ``globals()`` of the notebook called ``name``."""
    if Path(name).is_absolute() or ".." in Path(name).parts or not name:
        raise ValueError(f"a notebook's name must be like 'cpso/my_table', not {name!r}")
    parameters = read_parameters(name, namespace, size({}, quick={"trials": 2, **(quick or {})}))
    out, workers, scheduler = (_logistic(key, parameters.pop(key, None)) for key in LOGISTICS)
    root = output_root(out, standard=True) if out else Path()
    return Run(name, root, parameters, workers, scheduler, out and str(root)).placed(
        history(namespace)
    )


def _logistic(name: str, value: Any) -> Any:
    value = os.environ.get(LOGISTICS[name]) or None if value is None else value
    return check_value(name, value, "Optional[int]" if name == "workers" else "Optional[str]")
