"""Random search: the control that an optimiser has to beat."""

from dataclasses import dataclass

import numpy as np

from swarmelm.checks import check_count
from swarmelm.optimize.problem import Problem, Search


@dataclass(frozen=True, kw_only=True)
class RandomSearch:
    """Score ``n_particles`` fresh uniform points an iteration (by default 2n, as PSO does)."""

    n_particles: int | None = None

    def __post_init__(self) -> None:
        check_count("n_particles", self.n_particles, optional=True)

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        while True:
            problem.evaluate(problem.sample(rng, self.n_particles or problem.population))
            yield None
