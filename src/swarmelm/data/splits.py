"""Training, validation and test rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Split:
    """One trial's rows, as arrays or as pandas objects. ``unit`` undoes a scaling of y."""

    X_train: Any
    y_train: Any
    X_val: Any
    y_val: Any
    X_test: Any
    y_test: Any
    unit: float = 1.0


def draw_split(X: Any, y: Any, sizes: tuple[int, int, int], rng: np.random.Generator) -> Split:
    """Deal the rows at random, unstratified, into three parts of the given sizes."""
    if sum(sizes) != len(X) or min(sizes) < 1:
        raise ValueError(f"cannot split {len(X)} rows into parts of {sizes}")
    parts = np.split(rng.permutation(len(X)), np.cumsum(sizes)[:2])
    return Split(*(data.take(rows, axis=0) for rows in parts for data in (X, y)))
