"""What a notebook calls first: check its parameters, and settle where its results go."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from swarmelm import paths
from swarmelm.batch.parameters import (
    LOGISTICS,
    assigned_names,
    check_value,
    parameters_cell,
    parse_value,
    refuse_unknown,
)
from swarmelm.batch.progress import RELAY, relay_progress

if TYPE_CHECKING:
    from swarmelm.jobs.trial import Result, Trial

T = TypeVar("T")
QUICK = "SWARMELM_QUICK"


def is_quick() -> bool:
    return os.environ.get(QUICK) == "1"


def size(full: T, *, quick: T) -> T:
    """Return ``full``, or ``quick`` in a quick run."""
    return quick if is_quick() else full


def output_root(out: str | Path | None, *, standard: bool) -> Path:
    """Return the folder for results. Only a ``standard`` run may replace the committed ones."""
    if out := out or os.environ.get(LOGISTICS["out"]):
        root = Path(out).expanduser().resolve()
        if root == paths.CHECKOUT and not standard:
            raise ValueError(
                "a quick run, or one with other parameters, would overwrite the committed "
                f"results in {root}; choose another output folder"
            )
        return root
    root = paths.CHECKOUT or Path.cwd() / "swarmelm-results"
    return root if standard else root / "scratch"


@dataclass(frozen=True)
class Run:
    """One execution of a notebook."""

    name: str
    root: Path = field(repr=False)
    parameters: dict[str, Any]
    workers: int | None = field(default=None, repr=False)
    scheduler: str | None = field(default=None, repr=False)

    @property
    def figures(self) -> Path:
        return self.root / "figures"

    def compute(self, trials: Iterable["Trial"], label: str = "") -> list["Result"]:
        """Return the trials' results, from this run's store where it has them."""
        from swarmelm.jobs.runner import run_trials  # slow, and the driver never needs it

        label = label or self.name
        progress: bool | Callable[[int, int], None] = not is_quick()
        if RELAY in os.environ:
            progress = relay_progress(label)
        return run_trials(
            trials,
            store=self.root / "store",
            workers=self.workers,
            client=self.scheduler,
            label=label,
            progress=progress,
        )


def start_run(name: str, namespace: dict[str, Any]) -> Run:
    """Check the parameters in ``namespace``, the ``globals()`` of the notebook called ``name``.

    A list that papermill passed as text is put back in ``namespace`` as a list.
    """
    source = _declaration(name, namespace)
    scope = dict(namespace)
    exec(source, scope)  # the parameters cell again, for the values that papermill replaced
    defaults = {key: scope[key] for key in assigned_names(source) if key in namespace}
    values = {key: check_value(key, namespace[key], defaults[key]) for key in defaults}
    logistics = {key: _logistic(key, values.get(key)) for key in LOGISTICS}
    parameters = {key: value for key, value in values.items() if key not in LOGISTICS}
    namespace.update(parameters)

    standard = not is_quick() and all(
        value == check_value(key, defaults[key], defaults[key]) for key, value in parameters.items()
    )
    root = output_root(logistics["out"], standard=standard)
    if not logistics["out"] and root != paths.CHECKOUT:
        reason = "" if standard else "This is not the standard run. "
        print(f"{reason}Results go to {root}", file=sys.stderr)
    return Run(name, root, parameters, logistics["workers"], logistics["scheduler"])


def _logistic(name: str, value: Any) -> Any:
    if value is None and (text := os.environ.get(LOGISTICS[name])):
        return check_value(name, parse_value(text) if name == "workers" else text)
    return value


def _declaration(name: str, namespace: dict[str, Any]) -> str:
    """Return the source of the parameters cell, after refusing names injected beside it."""
    history = namespace.get("In", [])  # the cells run so far; nbval keeps none
    typed = ""
    for previous, cell in pairwise(["", *history]):
        if cell.startswith("# Parameters\n") and previous == typed != "":  # papermill's cell
            for injected in assigned_names(cell):
                refuse_unknown("parameter", injected, assigned_names(typed))
        elif "out" in assigned_names(cell):
            typed = cell
    # The shipped cell comes last: its values are the standard, whatever a copy was edited to.
    shipped = paths.NOTEBOOKS / f"{name}.ipynb"
    source = f"{typed}\n{parameters_cell(shipped) if shipped.is_file() else ''}"
    if not assigned_names(source):
        raise ValueError(f"{name} has run no parameters cell, one that sets `out`")
    return source
