import shutil

import numpy as np
import pytest
from scipy.stats import norm

from swarmelm import paths
from swarmelm.data.curves import draw_curve
from swarmelm.data.splits import draw_split
from swarmelm.data.uci import load_scaled, load_uci


@pytest.mark.parametrize(
    ("name", "shape", "missing", "total", "counts"),
    [
        ("cancer", (699, 9), 16, 19670.0, [458, 241]),
        ("diabetes", (768, 8), 0, 276392.701, [500, 268]),
        ("ecoli", (336, 7), 0, 1174.98, [143, 77, 52, 35, 20, 5, 2, 2]),
        ("glass", (214, 9), 0, 21698.0302, [76, 70, 29, 17, 13, 9]),
        ("heart", (270, 13), 0, 161586.5, [150, 120]),
        ("iris", (150, 4), 0, 2078.2, [50, 50, 50]),
    ],
)
def test_each_set_is_ucis(name, shape, missing, total, counts):
    X, y = load_uci(name)
    assert (X.shape, X.isna().sum().sum(), list(y.value_counts())) == (shape, missing, counts)
    assert X.sum().sum() == pytest.approx(total, abs=1e-6)
    scaled, _ = load_scaled(name)
    assert (scaled.min(axis=0) == 0).all()
    assert (scaled.max(axis=0) == 1).all()


def test_an_altered_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "DATA", shutil.copytree(paths.DATA, tmp_path / "data"))
    file = paths.DATA / "iris.csv"
    file.write_bytes(file.read_bytes().replace(b"5.1", b"5.2", 1))
    with pytest.raises(ValueError, match="checksum"):
        load_uci("iris")


def test_a_split_deals_every_row_once():
    y = np.arange(10)
    split = draw_split(y[:, None] * 2, y, (5, 3, 2), np.random.default_rng(0))
    assert [len(split.y_train), len(split.y_val), len(split.y_test)] == [5, 3, 2]
    assert sorted([*split.y_train, *split.y_val, *split.y_test]) == list(y)
    assert (split.X_val[:, 0] == 2 * split.y_val).all()


@pytest.mark.parametrize(
    ("name", "truth"), [("sinc", lambda x: np.sin(x) / x), ("gaussian", norm(1, 1).pdf)]
)
def test_only_training_targets_are_noisy(name, truth):
    split = draw_curve(name, np.random.default_rng(0))
    np.testing.assert_allclose(split.y_test, truth(split.X_test[:, 0]), atol=1e-12)
    noise = split.y_train - truth(split.X_train[:, 0])
    assert 0.199 < np.abs(noise).max() <= 0.2
    assert 9.9 < split.X_train.max() < 10
