"""PSO, GCPSO and the cooperative swarms, after Figures 1 to 3 of the CPSO paper."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from swarmelm.checks import check_choice, check_count
from swarmelm.optimize.problem import MIN_POPULATION, Problem, Search
from swarmelm.optimize.subswarms import SubSwarms
from swarmelm.optimize.swarm import Swarm, SwarmSettings


@dataclass(frozen=True, kw_only=True)
class PSO(SwarmSettings):
    """One swarm over all coordinates; with ``guaranteed``, GCPSO (Figure 1)."""

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        position = problem.sample(rng, self.n_particles or problem.population)
        swarm = Swarm(position, problem.low, problem.high, self, self.guaranteed)
        while True:
            _step(swarm, problem, self.inertia_at(problem.progress), rng)
            yield dict(vars(swarm.radius)) if swarm.radius else None


@dataclass(frozen=True, kw_only=True)
class CPSO(SwarmSettings):
    """A sub-swarm for each slice of the vector (CPSO-S, Figure 2).

    Parameters
    ----------
    n_swarms : int
        K, the number of slices; at most one for each coordinate is used.
    hybrid : bool
        Alternate with a swarm Q over all coordinates (CPSO-H, Figure 3). Only Q is
        ``guaranteed``.
    rescore : bool
        Score the personal bests again in each new context, instead of remembering their fitness.

    The other settings are those of ``SwarmSettings``.
    """

    n_swarms: int = 10
    hybrid: bool = False
    rescore: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_swarms", self.n_swarms)
        check_choice("hybrid", self.hybrid, (False, True))
        check_choice("rescore", self.rescore, (False, True))
        if self.hybrid:  # the exchange needs a particle other than the leader in the first half
            check_count("a hybrid's n_particles", self.n_particles, MIN_POPULATION, optional=True)
        elif self.guaranteed:
            raise ValueError("guaranteed applies to the swarm Q, so it needs hybrid=True")

    def swarm_size(self, width: int) -> int:
        """Return the size of a swarm over ``width`` coordinates; the hybrids split the budget."""
        return self.n_particles or max(width if self.hybrid else 2 * width, MIN_POPULATION)

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        parts = partition(problem.dim, self.n_swarms)
        problem.require_room(self.swarm_size(parts[0].stop))
        starts = [problem.sample(rng, self.swarm_size(p.stop - p.start), p) for p in parts]
        swarms, whole = SubSwarms(starts, problem.low, problem.high, self), None
        if self.hybrid:
            position = problem.sample(rng, self.swarm_size(problem.dim))
            whole = Swarm(position, problem.low, problem.high, self, self.guaranteed)
        while True:
            inertia = self.inertia_at(problem.progress)
            swarms.score(problem, self.rescore and problem.iteration > 0)
            swarms.move(inertia, rng)  # a move affects no other sub-swarm's scores, so it can wait
            if whole is None:
                yield None
                continue
            whole.inject(swarms.best, rng)
            _step(whole, problem, inertia, rng)
            swarms.inject(whole.best, rng)
            yield {"context_best": swarms.best_value, "q_best": whole.best_value}


def partition(dim: int, n_swarms: int) -> list[slice]:
    """Cut ``dim`` coordinates into slices whose widths differ by at most 1, the wide ones first."""
    n_swarms = min(n_swarms, dim)
    width, n_wide = divmod(dim, n_swarms)
    edges = accumulate((width + (k < n_wide) for k in range(n_swarms)), initial=0)
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _step(swarm: Swarm, problem: Problem, inertia: float, rng: np.random.Generator) -> None:
    visible = swarm.visible()
    if visible is None:
        values = problem.evaluate(swarm.position)
    else:
        values = np.full(len(visible), np.inf)
        values[visible] = problem.evaluate(swarm.position[visible])
    swarm.remember(values)
    swarm.move(inertia, rng)
