"""Checks of settings, with messages that name the setting."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np


def check_count(name: str, value: Any, least: int = 1, *, optional: bool = False) -> None:
    """Require a whole number of at least ``least`` (or None, if ``optional``)."""
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_number(
    name: str, value: Any, low: float = 0.0, high: float = math.inf, *, strict: bool = False
) -> None:
    """Require a finite number from ``low`` to ``high``; ``strict`` leaves out both ends."""
    finite = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not finite or not (low < value < high if strict else low <= value <= high):
        interval = f"({low:g}, {high:g})" if strict else f"[{low:g}, {high:g}]"
        raise ValueError(f"{name} must be a finite number in {interval}, not {value!r}")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Require one of ``choices``."""
    if value not in tuple(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def make_generator(random_state: Any) -> np.random.Generator:
    """Turn a seed, a generator or None into a generator, leaving the global one alone."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31, size=4)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be None, a seed of at least 0 or a generator, not {random_state!r}"
        ) from None
