"""One pass of the cooperative swarms over the context vector (CPSO paper, Figure 2)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


class Sweep:
    """Slices take turns: each scores its candidates in the context, and may improve the context.

    Slice k is the columns ``edges[k]:edges[k + 1]`` of ``points`` (P, n), and its candidates are
    the rows that ``wanted`` (K, P) marks. ``context`` (n,) is changed in place.

    Attributes
    ----------
    turn : int
        The number of slices that have had their turn.
    values : ndarray of shape (K, P)
        Infinite where a candidate was not scored.
    winners : ndarray of shape (K,)
        The row that each slice put into the context, or -1.
    """

    def __init__(
        self,
        edges: Indices,
        points: Array,
        wanted: NDArray[np.bool_],
        context: Array,
        context_value: float,
    ) -> None:
        if wanted.shape != (len(edges) - 1, len(points)) or points.shape[1:] != context.shape:
            raise ValueError(
                f"{len(edges)} edges, points {points.shape}, wanted {wanted.shape} and a context "
                f"{context.shape} do not fit K + 1, (P, n), (K, P) and (n,)"
            )
        self.edges, self.points, self.wanted = edges, points, wanted
        self.context, self.context_value = context, context_value
        self.turn = 0
        self.values = np.full(wanted.shape, np.inf)
        self.winners = np.full(len(wanted), -1)

    def finish(self, score: Callable[[Array, int, Array], Array]) -> None:
        """Take the turns that are left, scoring by ``score(context, start, parts)``."""
        edges = self.edges.tolist()
        for k in range(self.turn, len(self.wanted)):
            part, rows, values = slice(edges[k], edges[k + 1]), self.wanted[k], self.values[k]
            values[rows] = score(self.context, part.start, self.points[:, part].compress(rows, 0))
            lowest, before = values.argmin(), self.context_value
            if values[lowest] < before:
                best = self.points[lowest, part]
                # The context itself may be among the candidates, and rounding is no improvement.
                if before == np.inf or best.tolist() != self.context[part].tolist():
                    self.context[part], self.context_value = best, float(values[lowest])
                    self.winners[k] = lowest
            self.turn = k + 1
