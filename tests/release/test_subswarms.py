"""The released parts of cooperative PSO, by hand and against today's loop."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from swarmelm.optimize.subswarms import SubSwarms
from swarmelm.optimize.sweep import Sweep

from swarmelm import minimize
from swarmelm.optimize import CPSO
from swarmelm.optimize.swarm import exchange

INF = np.inf


def put_in(context, start, parts):
    points = np.tile(context, (len(parts), 1))
    points[:, start : start + parts.shape[1]] = parts
    return points


def test_each_turn_starts_from_the_context_that_the_last_one_left():
    points = np.array([[1.0, 5, 5, 0], [0, 4, 4, 0], [2, 0, 0, 1]])
    wanted = np.array([[1, 0, 1], [1, 1, 0], [0, 1, 1]], dtype=bool)
    sweep = Sweep(np.array([0, 1, 3, 4]), points, wanted, np.full(4, 3.0), 12.0)
    sweep.finish(lambda *batch: put_in(*batch).sum(axis=1))
    assert sweep.values.tolist() == [[10, INF, 11], [14, 12, INF], [INF, 7, 8]]
    assert sweep.winners.tolist() == [0, -1, 1]
    assert (sweep.context.tolist(), sweep.context_value, sweep.turn) == ([1, 3, 3, 0], 7, 3)


@pytest.mark.parametrize(
    ("edges", "wanted", "size"), [(2, (2, 5), 4), (3, (2, 4), 4), (3, (2, 5), 3)]
)
def test_a_sweep_refuses_shapes_that_do_not_fit(edges, wanted, size):
    with pytest.raises(ValueError, match="do not fit"):
        Sweep(np.arange(edges), np.zeros((5, 4)), np.ones(wanted, bool), np.zeros(size), INF)


def test_an_optimiser_built_on_sub_swarms_goes_as_cpso_does():
    class Mine:
        def search(self, problem, rng):
            starts = [problem.sample(rng, 4, slice(k, k + 2)) for k in (0, 2)]
            swarms = SubSwarms(starts, problem.low, problem.high, CPSO())
            while True:
                swarms.score(problem, False)
                swarms.move(0.7, rng)
                yield None

    mine, ours = (
        minimize(lambda x: (x**2).sum(axis=1), [(-1, 2)] * 4, method, max_iter=9, random_state=0)
        for method in (Mine(), CPSO(n_swarms=2, inertia=0.7))
    )
    assert_array_equal(mine.x, ours.x)


def test_the_exchange_spares_each_leader():
    x = np.zeros((4, 3))
    exchange(x, (0, 1, 3), (4, 4), (0, 1), np.array([7.0, 8, 9]), (0.1, 0.9))
    assert x[:2].tolist() == [[0, 8, 9], [7, 0, 0]]
