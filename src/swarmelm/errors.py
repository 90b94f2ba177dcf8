"""The package's own exception. Bad input raises ValueError or OSError."""


class RunError(RuntimeError):
    """A run could not finish: a cell failed, or a kernel or its workers died."""
