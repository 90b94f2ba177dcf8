"""The papers' data sets, splits, and users' files."""

from swarmelm.data.curves import CURVES, NOISE_SD, X_LIMIT, draw_curve, noise_floor
from swarmelm.data.uci import UCI_NAMES, load_uci

__all__ = ["CURVES", "NOISE_SD", "UCI_NAMES", "X_LIMIT", "draw_curve", "load_uci", "noise_floor"]
