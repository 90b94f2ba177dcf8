"""E-ELM's rule (Zhu et al., 2005): of two nearly equal networks, keep the smaller output weights.

It takes the place of "has a lower fitness" in the swarms' eqs. 3 and 4.
"""

from dataclasses import replace

import numpy as np

from swarmelm.elm.fitness import Fitness
from swarmelm.elm.network import ACTIVATIONS, SMALLEST, Array
from swarmelm.optimize.problem import Problem, Search
from swarmelm.optimize.pso import CPSO, PSO

_BATCH_NUMBERS = 1_000_000  # The hidden layers that are held at once have about this many values.


def output_norms(fitness: Fitness, points: Array) -> Array:
    """Return the norm of each point's output weights.

    Breaking a tie needs few digits, so normal equations with a ridge at the rounding level will do.
    """
    train, nodes = fitness.train, fitness.n_hidden
    layers = points.reshape(len(points), -1, nodes)
    norms = []
    for batch in np.array_split(layers, 1 + len(points) * len(train.X) * nodes // _BATCH_NUMBERS):
        H = train.scale * ACTIVATIONS[fitness.activation](train.X @ batch[:, :-1] + batch[:, -1:])
        transposed = H.swapaxes(1, 2)
        gram = transposed @ H
        ridge = fitness.alpha + SMALLEST + np.finfo(float).eps * gram.trace(axis1=1, axis2=2)
        gram += ridge[:, None, None] * np.eye(nodes)
        beta = np.linalg.solve(gram, transposed @ (train.scale * train.T))
        norms.append(np.linalg.norm(beta, axis=(1, 2)))
    return np.concatenate(norms)


class NormRule:
    """One search by ``swarms``, in which fitnesses within the share ``tolerance`` are a tie."""

    def __init__(self, swarms: object, fitness: Fitness, tolerance: float) -> None:
        if not isinstance(swarms, PSO | CPSO):
            raise ValueError("norm_tolerance needs a particle swarm as the optimizer")
        self._swarms, self._fitness, self._tolerance = swarms, fitness, tolerance
        # A swarm remembers only a network's fitness, so that is the key to its norm and its point.
        self._norms = {np.inf: np.inf}
        self._recent: dict[float, Array] = {}
        self._winner: tuple[Array, float] = np.empty(0), np.inf

    def prefers(self, new: float, old: float) -> bool:
        """Say whether the network whose fitness is ``new`` replaces the one with ``old``."""
        if abs(new - old) < self._tolerance * old:
            return self._norms[new] < self._norms[old]
        return new < old

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        rule, objective = self, problem.objective

        def score(points: Array) -> Array:
            values = objective(points)
            self._norms |= zip(values.tolist(), output_norms(self._fitness, points), strict=True)
            self._recent |= zip(values.tolist(), points, strict=True)
            return np.asarray(values)

        class RuledSwarm(self._swarms.swarm_class):  # type: ignore[name-defined]
            best_value: float

            def remember(self, values: Array) -> None:
                before = self.best_value
                for i, value in enumerate(values.tolist()):
                    if not rule.prefers(value, float(self.personal_value[i])):  # eq. 3
                        continue
                    point = self.position[i].copy()
                    self.personal_best[i], self.personal_value[i] = point, value
                    if rule.prefers(value, self.best_value):  # eq. 4
                        self.best, self.best_value, self.leader = point, value, i
                if self.radius is not None and before != np.inf:
                    self.radius.adapt(self.best_value != before)
                rule._nominate(self.best_value)

        problem.objective = score
        try:
            for notes in replace(self._swarms, swarm_class=RuledSwarm).search(problem, rng):
                problem.best_point, problem.best_value = self._winner
                yield notes
        finally:  # The budget can end in the middle of an iteration.
            if self._winner[1] < np.inf:
                problem.best_point, problem.best_value = self._winner

    def _nominate(self, value: float) -> None:
        """Set a swarm's new best against the best of all swarms."""
        if value in self._recent and self.prefers(value, self._winner[1]):
            self._winner = self._recent[value].copy(), value
        self._recent.clear()
