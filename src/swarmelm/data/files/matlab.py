"""MATLAB's .mat files: one matrix, or a matrix of features beside its labels."""

import io
import re

import numpy as np
import scipy.io
import scipy.sparse

from swarmelm.data.files.raw import RawTable, UnsuitableFileError, check_size, column_names, listed

_LABELS = re.compile(r"(?i)[yt]|gnd|.*(class|label|target|output|species).*|y_?(train|test)")


def read_matlab(content: bytes, chosen: str | int | None) -> RawTable:
    """``chosen`` names the variables to use, parted by commas, the target last."""
    if content.startswith(b"MATLAB 7.3"):
        raise UnsuitableFileError("it is a MATLAB 7.3 file; save it again with save(..., '-v7')")
    for _, shape, _ in scipy.io.whosmat(io.BytesIO(content)):
        check_size(int(np.prod(shape, dtype=object)), 1)
    variables = _matrices(scipy.io.loadmat(io.BytesIO(content)))
    offer = ", ".join(f"{name} ({m.shape[0]} x {m.shape[1]})" for name, m in variables.items())
    if chosen is not None:
        names = [name.strip() for name in str(chosen).split(",")]
        if unknown := [name for name in names if name not in variables]:
            raise UnsuitableFileError(
                f"--sheet names {listed(unknown)}, but the variables are {offer}"
            )
    elif variables:
        # Scalars and lists of names stand beside the data; a second matrix is a second data set.
        largest = max(variables.values(), key=np.size)
        names = [
            name
            for name, matrix in variables.items()
            if matrix is largest
            or max(largest.shape) in matrix.shape
            or (matrix.dtype != object and min(matrix.shape) > 1)
            or (_LABELS.fullmatch(name) and matrix.size in largest.shape)
        ]
        names.sort(key=lambda name: (bool(_LABELS.fullmatch(name)), -variables[name].size))
    else:
        raise UnsuitableFileError("it holds no matrix; save a table or an object as plain matrices")
    matrices = [variables[name] for name in names]
    lengths = [n for n in matrices[0].shape if n > 1 and all(n in m.shape for m in matrices)]
    unclear = (
        len(names) > 1
        and not _LABELS.fullmatch(names[-1])
        and (len(names) > 2 or min(matrices[0].shape) == 1 or min(matrices[1].shape) > 1)
    )
    several = sum(min(matrix.shape) > 1 for matrix in matrices[:-1]) > 1 or (
        sum(bool(_LABELS.fullmatch(name)) for name in names) > 1
    )
    if len(names) > 1 and (not lengths or (chosen is None and (unclear or several))):
        raise UnsuitableFileError(
            f"it holds {offer}; name the features and then the target, of as many rows each, "
            "as in --sheet X,y"
        )
    n_rows = max(lengths) if len(names) > 1 else lengths[0]
    matrices = [matrix if len(matrix) == n_rows else matrix.T for matrix in matrices]
    notes = [f"read the variables {listed(names)}"] if len(names) < len(variables) else []
    if len(names) > 1 and matrices[-1].shape[1] > 1:
        matrices[-1] = _classes(matrices[-1], names[-1])
        notes.append(f"the columns of {names[-1]!r} were read as classes 1, 2, ...")
    columns = [column for matrix in matrices for column in matrix.T]
    check_size(n_rows, len(columns))
    labels = [""] * (len(columns) - 1) + [names[-1] if len(names) > 1 else ""]
    table = RawTable(
        dict(zip(column_names(labels), columns, strict=True)),
        range(1, n_rows + 1),
        "row",
        has_header=False,
        notes=notes,
    )
    table.target = list(table.columns)[-1] if len(names) > 1 else None
    return table


def _matrices(variables: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The variables, and fields of structs, that are matrices of real numbers or of text."""
    found: dict[str, np.ndarray] = {}
    for name, value in variables.items():
        if scipy.sparse.issparse(value):
            value = scipy.sparse.csr_array(value).toarray()
        if name.startswith("__") or not isinstance(value, np.ndarray):
            continue
        if value.dtype.names and value.size == 1:
            found |= _matrices({field: value[field].item() for field in value.dtype.names})
        elif value.size < 2 or value.ndim > 2:
            continue
        elif value.dtype.kind in "biuf":
            found[name] = value
        elif value.dtype.kind == "U":
            found[name] = np.char.strip(value).astype(object).reshape(-1, 1)
        elif value.dtype == object and all(np.size(cell) <= 1 for cell in value.flat):
            cells = [str(np.ravel(cell)[0]).strip() if np.size(cell) else "" for cell in value.flat]
            found[name] = np.array(cells, dtype=object).reshape(value.shape)
    return found


def _classes(matrix: np.ndarray, name: str) -> np.ndarray:
    """Class numbers from the one-column-a-class targets of MATLAB's neural network toolbox."""
    if not (np.isin(matrix, (-1, 0, 1)).all() and ((matrix == 1).sum(axis=1) == 1).all()):
        raise UnsuitableFileError(
            f"the target {name!r} has {matrix.shape[1]} columns; it must have one"
        )
    return matrix.argmax(axis=1)[:, None] + 1
