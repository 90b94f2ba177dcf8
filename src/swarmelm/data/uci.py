"""The six UCI data sets of the CPSO paper."""

import hashlib
import io

import numpy as np
import pandas as pd

from swarmelm import paths
from swarmelm.checks import check_choice

UCI_NAMES = ("cancer", "diabetes", "ecoli", "glass", "heart", "iris")


def load_uci(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return a data set's features and classes as they are in its file, checksum checked."""
    check_choice("the data set", name, UCI_NAMES)
    path = paths.DATA / f"{name}.csv"
    content = path.read_bytes().replace(b"\r\n", b"\n")  # git on Windows may change line ends
    listed = (paths.DATA / "SHA256SUMS").read_text(encoding="ascii").splitlines()
    if f"{hashlib.sha256(content).hexdigest()}  {path.name}" not in listed:
        raise ValueError(f"{path} does not match its checksum in SHA256SUMS: restore the file")
    table = pd.read_csv(io.BytesIO(content))
    return table.drop(columns="class"), table["class"]


def load_scaled(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a data set as the paper prepares it: scaled to [0, 1] over the whole file."""
    X, y = load_uci(name)
    X = X.fillna(X.median())
    return np.ascontiguousarray((X - X.min()) / (X.max() - X.min())), np.array(y.tolist())
