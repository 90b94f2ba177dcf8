"""The cooperative methods' sub-swarms, side by side in one array so that they move as one."""

import numpy as np
from numpy.typing import NDArray

from swarmelm.jit import jit
from swarmelm.optimize.problem import Array, Problem
from swarmelm.optimize.swarm import Particles, SwarmSettings, exchange
from swarmelm.optimize.sweep import Indices, Sweep


class SubSwarms(Particles):
    """Each sub-swarm owns a slice of the columns, so ``best`` is the context vector.

    ``positions`` holds an array (particles, width) for each. One with fewer particles than the
    largest is padded with rows that stand still and are never scored.
    """

    def __init__(
        self, positions: list[Array], low: Array, high: Array, settings: SwarmSettings
    ) -> None:
        self._sizes = np.array([len(own) for own in positions])
        self._edges = np.cumsum([0, *(own.shape[1] for own in positions)])
        rows = np.arange(self._sizes.max())
        padded = [own[rows % len(own)] for own in positions]
        super().__init__(np.hstack(padded), low, high, settings)
        self._members = rows < self._sizes[:, None]
        self.personal_value = np.full(self._members.shape, np.inf)
        self.leaders = np.zeros_like(self._sizes)
        self._stream = np.empty(len(self._draws) * sum(own.size for own in positions))

    def score(self, problem: Problem, rescore: bool) -> None:
        """Score each sub-swarm in turn, and update the personal bests and the context.

        With ``rescore``, a sub-swarm's personal bests are scored again before its particles.
        """
        points, wanted = self.position, self._visible()
        if rescore:
            points = np.vstack([self.personal_best, points])
            wanted = np.hstack([self._members, wanted])
        sweep = Sweep(self._edges, points, wanted, self.best, self.best_value)
        problem.evaluate_sweep(sweep)
        self.best_value = sweep.context_value
        memory = self.personal_best, self.personal_value, self.leaders
        _remember(self.position, self._edges, sweep.values, sweep.winners, *memory)

    def move(self, inertia: float, rng: np.random.Generator) -> None:
        """Move every particle of every sub-swarm."""
        _deal(rng.random(out=self._stream), self._edges, self._sizes, self._draws)
        self._fly(inertia)

    def inject(self, point: Array, rng: np.random.Generator) -> None:
        """Put a random particle of each sub-swarm at its slice of ``point`` (Figure 3)."""
        draws = rng.random(len(self._sizes))
        exchange(self.position, self._edges, self._sizes, self.leaders, point, draws)

    def _visible(self) -> NDArray[np.bool_]:
        inside = self._inside()
        if inside is None:
            return self._members
        return self._members & np.logical_and.reduceat(inside, self._edges[:-1], axis=1).T


# Compiled, since on a small ELM these few NumPy calls would take a tenth of the search.
@jit()
def _remember(
    x: Array,
    edges: Indices,
    values: Array,
    winners: Indices,
    personal: Array,
    personal_value: Array,
    leaders: Indices,
) -> None:
    """Apply eq. 3. Any ``values`` ahead of the particles' are their personal bests' new ones."""
    ahead = values.shape[1] - len(x)
    for k in range(len(leaders)):
        for i in range(len(x)):
            if ahead:
                personal_value[k, i] = values[k, i]
            if values[k, ahead + i] < personal_value[k, i]:
                personal_value[k, i] = values[k, ahead + i]
                for j in range(edges[k], edges[k + 1]):
                    personal[i, j] = x[i, j]
        if winners[k] >= 0:
            leaders[k] = winners[k] % len(x)


@jit()
def _deal(stream: Array, edges: Indices, sizes: Indices, draws: Array) -> None:
    """Give each sub-swarm its own run of the random ``stream``, as it would draw alone."""
    for k in range(len(sizes)):
        for layer in range(len(draws)):
            for i in range(sizes[k]):
                row = draws[layer, i, edges[k] : edges[k + 1]]
                for j in range(len(row)):
                    row[j] = stream[j]
                stream = stream[len(row) :]
