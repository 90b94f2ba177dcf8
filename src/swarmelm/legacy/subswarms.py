"""The released parts of cooperative PSO, which ``optimize.pso.CPSO`` now does in one loop."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from swarmelm.optimize.problem import Array, Problem
from swarmelm.optimize.swarm import Swarm, SwarmSettings


class SubSwarms:
    """A swarm for each of ``positions``, over consecutive slices; ``best`` is the context."""

    def __init__(
        self, positions: list[Array], low: Array, high: Array, settings: SwarmSettings
    ) -> None:
        edges = accumulate((own.shape[1] for own in positions), initial=0)
        self._swarms = [
            (slice(a, b), Swarm(own, low[a:b], high[a:b], settings, False))
            for (a, b), own in zip(pairwise(edges), positions, strict=True)
        ]
        self.best, self.best_value = np.concatenate([own[0] for own in positions]), np.inf

    def score(self, problem: Problem, rescore: bool) -> None:
        for part, swarm in self._swarms:
            evaluate = partial(problem.evaluate_in_context, self.best, part.start)
            if rescore:
                swarm.personal_value = evaluate(swarm.personal_best)
            swarm.best_value = self.best_value
            swarm.remember(swarm.score(evaluate))
            self.best[part], self.best_value = swarm.best, swarm.best_value

    def move(self, inertia: float, rng: np.random.Generator) -> None:
        for _, swarm in self._swarms:
            swarm.move(inertia, rng)

    def inject(self, point: Array, rng: np.random.Generator) -> None:
        for part, swarm in self._swarms:
            swarm.inject(point[part], rng)


class Sweep:
    """Slice k of the columns scores the rows of ``points`` that ``wanted[k]`` marks, in turn."""

    def __init__(
        self, edges: Any, points: Array, wanted: Any, context: Array, context_value: float
    ) -> None:
        if wanted.shape != (len(edges) - 1, len(points)) or points.shape[1:] != context.shape:
            raise ValueError("the shapes do not fit K + 1, (P, n), (K, P) and (n,)")
        self.edges, self.points, self.wanted = edges, points, wanted
        self.context, self.context_value, self.turn = context, context_value, 0
        self.values, self.winners = np.full(wanted.shape, np.inf), np.full(len(wanted), -1)

    def finish(self, score: Callable[[Array, int, Array], Array]) -> None:
        """Take the turns that are left, scoring by ``score(context, start, parts)``."""
        for k in range(self.turn, len(self.wanted)):
            part, rows, values = slice(*self.edges[k : k + 2]), self.wanted[k], self.values[k]
            values[rows] = score(self.context, part.start, self.points[rows, part])
            lowest = values.argmin()
            best = self.points[lowest, part]
            is_new = self.context_value == np.inf or (best != self.context[part]).any()
            if values[lowest] < self.context_value and is_new:
                self.context[part], self.context_value = best, float(values[lowest])
                self.winners[k] = lowest
            self.turn = k + 1


def exchange(x: Array, edges: Any, sizes: Any, leaders: Any, point: Array, draws: Any) -> None:
    """Give each swarm's slice of ``point`` to a particle of its first half, never the leader."""
    for (a, b), size, leader, draw in zip(pairwise(edges), sizes, leaders, draws, strict=True):
        candidates = [i for i in range(size // 2) if i != leader]
        x[candidates[int(draw * len(candidates))], a:b] = point[a:b]


def _evaluate_sweep(self: Problem, sweep: Sweep) -> None:
    sweep.finish(self.evaluate_in_context)


# Whoever calls this method has imported Sweep first.
Problem.evaluate_sweep = _evaluate_sweep  # type: ignore[attr-defined]
