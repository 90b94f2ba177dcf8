"""The activations on Lanes, right to a few units in the last place, tails included."""

import math
from typing import Any

from numba import types

from swarmelm.elm.compiled.build import linked, routine
from swarmelm.elm.compiled.lanes import (
    LANES_MATRIX,
    LANES_ROW,
    MATRIX,
    Lanes,
    if_less,
    magnitude,
    nearest_integer,
    power_of_two,
)

NAMES = ("sigmoid", "tanh", "relu", "sine", "rbf")
SIGMOID, TANH, RELU, SINE, RBF = range(len(NAMES))

LOG2_E = 1 / math.log(2)
# Exponents stop here, so that squares stay normal. A layer whose every value is as small as this
# falls under the kernels' MIN_ENERGY, and they decline it.
MAX_EXPONENT = 450.0
# The monic numerator of the (6, 6) Pade approximant of 2^r, whose error is 2e-19 for |r| <= 1/2.
PADE = tuple(math.comb(6, k) * math.perm(12 - k, 6 - k) * math.log(2) ** (k - 6) for k in range(7))
TAYLOR_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(10, -1, -1))
# Pi in three parts. The first two have 33 bits, so their multiples up to MAX_ANGLE are exact.
PI = (3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21)
MAX_ANGLE = 1e6


@routine
def _exp2(y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return (power, even, odd), where 2^y = power (even + odd) / (even - odd)."""
    whole = nearest_integer(y)
    r = y - whole
    whole = if_less(whole, -MAX_EXPONENT, -MAX_EXPONENT, whole)
    whole = if_less(MAX_EXPONENT, whole, MAX_EXPONENT, whole)
    square = r * r
    even = ((square + PADE[4]) * square + PADE[2]) * square + PADE[0]
    odd = ((PADE[5] * square + PADE[3]) * square + PADE[1]) * r
    return power_of_two(whole), even, odd


@routine
def _sigmoid(z: Lanes, scale: Lanes) -> Lanes:
    power, even, odd = _exp2(z * -LOG2_E)
    return scale * (even - odd) / (power * (even + odd) + (even - odd))


@routine
def _tanh(z: Lanes) -> Lanes:
    power, even, odd = _exp2(z * (2 * LOG2_E))
    less, more = power - 1.0, power + 1.0
    return (even * less + odd * more) / (even * more + odd * less)


@routine
def _rbf(z: Lanes) -> Lanes:
    power, even, odd = _exp2(z * z * -LOG2_E)
    return power * (even + odd) / (even - odd)


@routine
def _sine(z: Lanes) -> Lanes:
    """NaN beyond MAX_ANGLE, which sends the candidate on to NumPy."""
    turns = nearest_integer(z * (1 / math.pi))
    r = z - turns * PI[0] - turns * PI[1] - turns * PI[2]
    square = r * r
    series = square * TAYLOR_SINE[0] + TAYLOR_SINE[1]
    for k in range(2, len(TAYLOR_SINE)):
        series = series * square + TAYLOR_SINE[k]
    parity = magnitude(turns - 2.0 * nearest_integer(turns * 0.5))
    return if_less(magnitude(z), MAX_ANGLE, series * r * (1.0 - 2.0 * parity), math.nan)


@linked(LANES_MATRIX, LANES_ROW, types.intp)
def activate(Z: Lanes, scale: Lanes, activation: int) -> None:
    """Replace Z (nodes, vectors) by its activation, times the rows' ``scale`` (vectors,)."""
    for k in range(Z.shape[0]):
        z = Z[k]
        if activation == SIGMOID:
            for r in range(len(z)):
                z[r] = _sigmoid(z[r], scale[r])
        elif activation == TANH:
            for r in range(len(z)):
                z[r] = _tanh(z[r]) * scale[r]
        elif activation == RELU:
            for r in range(len(z)):
                z[r] = if_less(z[r], 0.0, 0.0, z[r]) * scale[r]
        elif activation == SINE:
            for r in range(len(z)):
                z[r] = _sine(z[r]) * scale[r]
        else:
            for r in range(len(z)):
                z[r] = _rbf(z[r]) * scale[r]


@linked(LANES_MATRIX, LANES_MATRIX, MATRIX, LANES_MATRIX, LANES_ROW)
def sigmoid_of_two(H: Lanes, shared: Lanes, weights: Any, inputs: Lanes, scale: Lanes) -> None:
    """Set H to ``scale * sigmoid(shared + weights @ inputs)`` in one pass, for one or two inputs.

    A cooperative sub-swarm rarely varies more.
    """
    near, far = inputs[0], inputs[-1]
    for k in range(H.shape[0]):
        h, z, first, second = H[k], shared[k], weights[k, 0], weights[k, -1]
        if len(inputs) == 1:
            for r in range(len(h)):
                h[r] = _sigmoid(z[r] + first * near[r], scale[r])
        else:
            for r in range(len(h)):
                h[r] = _sigmoid(z[r] + first * near[r] + second * far[r], scale[r])
