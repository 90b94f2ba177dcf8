"""Compile with numba, keeping the machine code on disk where some folder is writable."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[F], F]:
    """Return a decorator like ``numba.njit`` that releases the GIL and caches if it can.

    The cache does not notice an edit to a callee in another file, so compiled functions
    call only those of their own file.
    """

    def compile_lazily(function: F) -> F:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(F, numba.njit(cache=True, **settings)(function))
        except RuntimeError:  # the package folder and the home folder are both read-only
            return cast(F, numba.njit(**settings)(function))

    return compile_lazily
