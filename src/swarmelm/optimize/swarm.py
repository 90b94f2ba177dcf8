"""A swarm of particles, and how all the PSO variants move. Equations are the CPSO paper's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmelm.checks import check_choice, check_count, check_number
from swarmelm.jit import jit
from swarmelm.optimize.problem import Array

BOUNDARIES = ("revert", "absorb", "reflect", "damp", "invisible", "redraw")
REVERT, ABSORB, REFLECT, DAMP, INVISIBLE, REDRAW = range(len(BOUNDARIES))
# Without a cap, an inertia above 1 would drive velocities to infinity and then to NaN.
_FASTEST = 1e150


@dataclass(frozen=True, kw_only=True)
class SwarmSettings:
    """What the PSO variants share; the defaults are the paper's Table 1.

    Parameters
    ----------
    n_particles : int, optional
        Particles in each swarm. By default an iteration costs 2n evaluations, or more where
        that would leave a swarm under 4 particles.
    inertia : float or (float, float)
        A constant, or the ends of a linear schedule.
    c1, c2 : float
        The pulls towards the personal and the swarm's best.
    max_velocity : float, optional
        A cap on each coordinate's speed, as a share of the box's width.
    boundary : {"revert", "absorb", "reflect", "damp", "invisible", "redraw"}
        What happens to a coordinate that leaves the box.
    guaranteed : bool
        Guaranteed convergence: the best particle searches around the best point.
    rho, success_limit, failure_limit
        That search's first radius, and the runs of iterations that double and halve it.
    """

    n_particles: int | None = None
    inertia: float | tuple[float, float] = (0.9, 0.4)
    c1: float = 2.0
    c2: float = 2.0
    max_velocity: float | None = None
    boundary: str = "revert"
    guaranteed: bool = False
    rho: float = 1.0
    success_limit: int = 5
    failure_limit: int = 5

    def __post_init__(self) -> None:
        check_count("n_particles", self.n_particles, optional=True)
        if np.shape(self.inertia) not in ((), (2,)):
            raise ValueError(f"inertia must be a number or (first, last), not {self.inertia!r}")
        for inertia in np.ravel(self.inertia).tolist():
            check_number("inertia", inertia)
        check_number("c1", self.c1)
        check_number("c2", self.c2)
        if self.max_velocity is not None:
            check_number("max_velocity", self.max_velocity, strict=True)
        check_choice("boundary", self.boundary, BOUNDARIES)
        check_choice("guaranteed", self.guaranteed, (False, True))
        check_number("rho", self.rho, strict=True)
        check_count("success_limit", self.success_limit)
        check_count("failure_limit", self.failure_limit)

    def inertia_at(self, progress: float) -> float:
        """Return w at ``progress``, from 0 to 1."""
        if isinstance(self.inertia, tuple | list | np.ndarray):
            first, last = self.inertia
            return float(first + (last - first) * progress)
        return float(self.inertia)


@dataclass
class Radius:
    """The radius rho of guaranteed convergence, with its counters (eq. 6)."""

    rho: float
    success_limit: int
    failure_limit: int
    successes: int = 0
    failures: int = 0

    def adapt(self, improved: bool) -> None:
        """Count an iteration. A limit that is reached grows by 1."""
        self.successes = self.successes + 1 if improved else 0
        self.failures = 0 if improved else self.failures + 1
        if self.successes >= self.success_limit:
            self.rho *= 2.0
            self.success_limit += 1
        elif self.failures >= self.failure_limit:
            self.rho *= 0.5
            self.failure_limit += 1


class Particles:
    """Positions in a box, their velocities, and the bests that pull them."""

    def __init__(self, position: Array, low: Array, high: Array, settings: SwarmSettings) -> None:
        self.position = position
        self.velocity = np.zeros_like(position)
        self.personal_best = position.copy()
        self.best, self.best_value = position[0].copy(), np.inf
        cap = settings.max_velocity
        fastest = np.full_like(low, _FASTEST) if cap is None else cap * (high - low)
        self._limits = np.array([low, high, fastest])
        self._rule = BOUNDARIES.index(settings.boundary)
        self._pulls = float(settings.c1), float(settings.c2)
        self._draws = np.zeros((3 if self._rule in (DAMP, REDRAW) else 2, *position.shape))

    def _inside(self) -> NDArray[np.bool_] | None:
        """Mark the coordinates inside the box, or return None if the rule lets none leave."""
        if self._rule != INVISIBLE:
            return None
        low, high, _ = self._limits
        return (low <= self.position) & (self.position <= high)

    def _fly(self, inertia: float, searcher: int = -1, rho: float = 0.0) -> None:
        _fly(
            self.position,
            self.velocity,
            self.personal_best,
            self.best,
            self._draws,
            self._limits,
            self._rule,
            inertia,
            *self._pulls,
            searcher,
            rho,
        )


class Swarm(Particles):
    """Particles in a box: ``remember`` their scores, ``move`` them, ``inject`` a position."""

    def __init__(
        self, position: Array, low: Array, high: Array, settings: SwarmSettings, guaranteed: bool
    ) -> None:
        super().__init__(position, low, high, settings)
        self.personal_value = np.full(len(position), np.inf)
        self.leader = 0
        self.radius = None
        if guaranteed:
            self.radius = Radius(settings.rho, settings.success_limit, settings.failure_limit)

    def visible(self) -> NDArray[np.bool_] | None:
        """Return which particles to score under the invisible rule; None means all."""
        inside = self._inside()
        return None if inside is None else np.logical_and.reduce(inside, axis=1)

    def remember(self, values: Array) -> None:
        """Update the personal bests (eq. 3) and the swarm's best (eq. 4)."""
        before = self.best_value
        lowest, value = _keep_better(
            self.position, values, self.personal_best, self.personal_value, self.best, before
        )
        if value < before:
            self.leader, self.best_value = lowest, value
        if self.radius is not None and before < np.inf:
            self.radius.adapt(value < before)

    def move(self, inertia: float, rng: np.random.Generator) -> None:
        """Move every particle, whether or not that improves it."""
        rng.random(out=self._draws)
        if self.radius is None:
            self._fly(inertia)
        else:
            self._fly(inertia, self.leader, float(self.radius.rho))

    def inject(self, point: Array, rng: np.random.Generator) -> None:
        """Put a random particle at ``point`` (Figure 3)."""
        edges, sizes = (0, len(point)), (len(self.position),)
        exchange(self.position, edges, sizes, (self.leader,), point, (rng.random(),))


@jit(boundscheck=True)
def exchange(x: Array, edges: Any, sizes: Any, leaders: Any, point: Array, draws: Any) -> None:
    """Give each swarm's slice of ``point`` to a particle of its first half, never the leader.

    Swarm k is ``x[:sizes[k], edges[k]:edges[k + 1]]``, and ``draws[k]`` in [0, 1) picks for it.
    """
    for k in range(len(sizes)):
        half = sizes[k] // 2
        chosen = int(draws[k] * (half - (leaders[k] < half)))
        for j in range(edges[k], edges[k + 1]):
            x[chosen + (chosen >= leaders[k]), j] = point[j]


@jit()
def _keep_better(
    x: Array, values: Array, personal: Array, personal_value: Array, best: Array, best_value: float
) -> tuple[int, float]:
    for i in range(len(values)):
        if values[i] < personal_value[i]:
            personal_value[i] = values[i]
            for j in range(x.shape[1]):
                personal[i, j] = x[i, j]
    lowest = int(personal_value.argmin())
    if personal_value[lowest] >= best_value:
        return lowest, best_value
    # The hybrids score the best point again by another route, and rounding is no improvement.
    is_new = best_value == np.inf
    for j in range(x.shape[1]):
        is_new |= best[j] != personal[lowest, j]
        best[j] = personal[lowest, j]
    return lowest, personal_value[lowest] if is_new else best_value


@jit()
def _fly(
    x: Array,
    v: Array,
    personal: Array,
    best: Array,
    r: Array,
    limits: Array,
    rule: int,
    w: float,
    c1: float,
    c2: float,
    searcher: int,
    rho: float,
) -> None:
    low, high, fastest = limits[0], limits[1], limits[2]
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            here = x[i, j]
            if i == searcher:  # eq. 5
                pull = best[j] - here + rho * (1.0 - 2.0 * r[0, i, j])
            else:  # eq. 1
                pull = c1 * r[0, i, j] * (personal[i, j] - here)
                pull += c2 * r[1, i, j] * (best[j] - here)
            v[i, j] = min(max(w * v[i, j] + pull, -fastest[j]), fastest[j])
        if rule == REVERT:  # the paper's rule, in a loop simple enough to be vectorised
            for j in range(x.shape[1]):
                there = x[i, j] + v[i, j]  # eq. 2
                x[i, j] = there if (low[j] <= there) & (there <= high[j]) else x[i, j]
            continue
        for j in range(x.shape[1]):
            x[i, j] += v[i, j]
            if rule == INVISIBLE or low[j] <= x[i, j] <= high[j]:
                continue
            if rule == REDRAW:
                x[i, j] = low[j] + r[2, i, j] * (high[j] - low[j])
            elif rule == ABSORB:
                v[i, j] = 0.0
            else:
                v[i, j] *= -r[2, i, j] if rule == DAMP else -1.0
            x[i, j] = min(max(x[i, j], low[j]), high[j])
