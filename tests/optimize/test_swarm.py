"""Particle swarms against calculations by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swarmelm import minimize
from swarmelm.optimize import PSO
from swarmelm.optimize.pso import partition
from swarmelm.optimize.swarm import Radius, Swarm


class Fixed:
    """A generator that always draws one number."""

    def __init__(self, value):
        self.value = value

    def random(self, out):
        out[:] = self.value
        return out


def swarm_at(position, limit=10.0, **options):
    position = np.array(position, dtype=float)
    high = np.full(position.shape[1], limit)
    return Swarm(position, -high, high, PSO(**options), options.get("guaranteed", False))


def test_a_particle_moves_even_for_the_worse_and_keeps_its_personal_best():
    swarm = swarm_at([[1], [-2]])
    swarm.remember(swarm.position[:, 0] ** 2)
    swarm.move(0.5, Fixed(0.75))  # v = 2 * 0.75 * (1 - -2) = 4.5
    assert_allclose(swarm.position[:, 0], [1, 2.5])
    swarm.remember(swarm.position[:, 0] ** 2)
    assert_allclose(swarm.personal_best[:, 0], [1, -2])
    swarm.move(0.5, Fixed(0.75))  # v = 2.25 + 1.5 * (-2 - 2.5) + 1.5 * (1 - 2.5) = -6.75
    assert_allclose(swarm.position[:, 0], [1, -4.25])


def test_inertia_alone_halves_each_step():
    swarm = swarm_at([[0]], c1=0, c2=0)
    swarm.velocity[:] = 1
    path = [0.0]
    for _ in range(3):
        swarm.move(0.5, Fixed(0.3))
        path.append(swarm.position[0, 0])
    assert_allclose(np.diff(path), [0.5, 0.25, 0.125])


@pytest.mark.parametrize(
    ("boundary", "position", "velocity"),
    [
        ("revert", 0.0, 3.0),
        ("absorb", 1.0, 0.0),
        ("reflect", 1.0, -3.0),
        ("damp", 1.0, -0.75),
        ("invisible", 3.0, 3.0),
        ("redraw", -0.5, 3.0),
    ],
)
def test_only_the_coordinate_that_leaves_meets_the_boundary_rule(boundary, position, velocity):
    swarm = swarm_at(np.zeros((1, 200)), 1.0, c1=0, c2=0, boundary=boundary)
    swarm.velocity[0] = [3.0] + [0.1] * 199
    swarm.move(1.0, Fixed(0.25))
    assert_allclose(swarm.position[0], [position] + [0.1] * 199)
    assert_allclose(swarm.velocity[0], [velocity] + [0.1] * 199)


def test_the_velocity_cap_is_a_share_of_the_width():
    swarm = swarm_at([[0, 0]], c1=0, c2=0, max_velocity=0.1)
    swarm.velocity[0] = [9, -9]
    swarm.move(1.0, Fixed(0.5))
    assert_allclose(swarm.position[0], [2, -2])


def test_only_the_leader_searches_around_the_best_point():
    swarm = swarm_at([[3], [1]], guaranteed=True, rho=2.0)
    swarm.remember(np.array([9.0, 1.0]))
    swarm.position[1], swarm.velocity[1] = 5, 0.4
    swarm.move(0.5, Fixed(0.25))  # leader: 1 + 0.5 * 0.4 + 2 * (1 - 0.5); other: 3 + 0.5 * -2
    assert_allclose(swarm.position[:, 0], [2, 2.2])


def test_rho_doubles_and_halves_and_its_limits_grow():
    radius, seen = Radius(1.0, 2, 2), []
    for improved in [True, True, False, False, True, True, True, False, False, False]:
        radius.adapt(improved)
        seen.append(radius.rho)
    assert seen == [1, 2, 2, 1, 1, 1, 2, 2, 2, 1]
    assert (radius.success_limit, radius.failure_limit) == (4, 4)


@pytest.mark.parametrize("leader", range(8))
def test_the_exchange_hits_the_first_half_and_spares_the_leader(leader):
    swarm, rng = swarm_at(np.zeros((8, 1))), np.random.default_rng(0)
    swarm.remember(np.abs(np.arange(8.0) - leader))
    for _ in range(60):
        swarm.inject(np.ones(1), rng)
    assert set(np.flatnonzero(swarm.position)) == set(range(4)) - {leader}
    assert not swarm.personal_best.any()


@pytest.mark.parametrize(("dim", "count"), [(75, 10), (50, 10), (3, 10), (31, 6)])
def test_the_partition_is_numpys(dim, count):
    expected = np.array_split(np.arange(dim), min(count, dim))
    assert [list(range(dim))[part] for part in partition(dim, count)] == [*map(list, expected)]


def batches_of(method, **options):
    batches = []

    def objective(points):
        batches.append(points)
        return rugged(points)

    minimize(objective, [(-1, 1)] * 6, method, max_iter=6, n_swarms=3, random_state=0, **options)
    return batches


def rugged(points):
    return np.sin(5 * points).sum(axis=1) + points.sum(axis=1) ** 2


def test_a_sub_swarm_is_scored_in_the_best_context_so_far():
    batches = batches_of("cpso-s")
    for turn in range(1, len(batches)):
        earlier = np.concatenate(batches[:turn])
        others = np.arange(6) // 2 != turn % 3
        assert (batches[turn][:, others] == earlier[rugged(earlier).argmin(), others]).all()


def test_the_hybrids_halves_exchange_their_best():
    batches = batches_of("cpso-h")
    for turn in range(3, len(batches) - 1, 4):
        cooperative = np.concatenate([b for i, b in enumerate(batches[:turn]) if i % 4 != 3])
        context = cooperative[rugged(cooperative).argmin()]
        assert (batches[turn] == context).all(axis=1).any()
        whole = np.concatenate(batches[3 : turn + 1 : 4])
        assert (batches[turn + 1][:, :2] == whole[rugged(whole).argmin(), :2]).all(axis=1).any()


def test_rescoring_counts_as_evaluations():
    assert sum(map(len, batches_of("cpso-s", rescore=True))) == 12 * (6 + 5)


def test_the_context_shortcut_changes_nothing():
    class WithShortcut:
        calls = 0

        def __call__(self, points):
            return rugged(points)

        def in_context(self, context, start, parts):
            self.calls += 1
            points = np.tile(context, (len(parts), 1))
            points[:, start : start + parts.shape[1]] = parts
            return rugged(points)

    shortcut = WithShortcut()
    plain, quick = (
        minimize(objective, [(-1, 1)] * 7, "cpso-h", max_evals=501, random_state=0)
        for objective in (rugged, shortcut)
    )
    assert shortcut.calls > 0
    assert quick.nfev == 501
    assert_array_equal(plain.x, quick.x)


@pytest.mark.parametrize("method", ["cpso-s", "cpso-h", "gc-cpso-h"])
def test_rounding_errors_do_not_change_a_search(method):
    def search(error):
        noise = np.random.default_rng(1)

        def sphere(points):
            return (points**2).sum(axis=1) * (1 + error * noise.standard_normal(len(points)))

        return minimize(sphere, [(-1, 2)] * 40, method, max_iter=20, random_state=0).x

    assert search(1e-14).tolist() == search(0.0).tolist()


@pytest.mark.parametrize("method", ["pso", "cpso-h"])
def test_a_subclass_supplies_the_velocity_rule_of_every_swarm(method):
    class Still(Swarm):
        def new_velocity(self, inertia, r1, r2):
            return np.zeros_like(self.velocity)

    seen = set()

    def objective(points):
        seen.update(points[:, 0])
        return rugged(points)

    minimize(objective, [(-1, 1)] * 2, method, max_iter=9, n_particles=4, swarm_class=Still)
    assert len(seen) <= (4 if method == "pso" else 8)
    with pytest.raises(ValueError, match="subclass of Swarm"):
        PSO(swarm_class=dict)
