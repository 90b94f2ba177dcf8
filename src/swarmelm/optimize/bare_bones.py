"""The bare-bones fireworks algorithm, a later and simpler form of the FWA paper's optimiser."""

from dataclasses import dataclass

import numpy as np

from swarmelm.checks import check_count, check_number
from swarmelm.optimize.problem import Problem, Search


@dataclass(frozen=True, kw_only=True)
class BareBonesFireworks:
    """One firework with uniform sparks (Li and Tan, 2018); it has no pull towards the origin.

    It throws ``n_particles`` sparks an iteration, by default 2n. Their amplitude starts at the
    box's width, and is multiplied by ``grow`` on success and by ``shrink`` on failure.
    """

    n_particles: int | None = None
    grow: float = 1.2
    shrink: float = 0.9

    def __post_init__(self) -> None:
        check_count("n_particles", self.n_particles, optional=True)
        check_number("grow", self.grow, 1)
        check_number("shrink", self.shrink, 0, 1, strict=True)

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        low, high = problem.low, problem.high
        shape = (self.n_particles or problem.population, problem.dim)
        problem.require_room(shape[0])
        firework = problem.sample(rng, 1)
        value, amplitude = problem.evaluate(firework)[0], 1.0
        while True:
            sparks = firework + amplitude * (high - low) * rng.uniform(-1, 1, shape)
            inside = (low <= sparks) & (sparks <= high)
            sparks = np.where(inside, sparks, rng.uniform(low, high, shape))
            values = problem.evaluate(sparks)
            if values.min() < value:
                firework, value = sparks[values.argmin()], values.min()
                amplitude *= self.grow
            elif value < np.inf:  # until a value is finite there is nothing to close in on
                amplitude *= self.shrink
            yield {"amplitude": amplitude}
