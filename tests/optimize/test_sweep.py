"""The sweep by hand, and the joined sub-swarms against separate swarms taken one at a time."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from swarmelm import minimize
from swarmelm.optimize import CPSO
from swarmelm.optimize.swarm import BOUNDARIES, Swarm
from swarmelm.optimize.sweep import Sweep

INF = np.inf


def put_in(context, start, parts):
    points = np.tile(context, (len(parts), 1))
    points[:, start : start + parts.shape[1]] = parts
    return points


def rugged(points):
    return np.sin(5 * points).sum(axis=1) + points.sum(axis=1) ** 2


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


def one_swarm_at_a_time(cpso, dim, iterations, rng):
    """Return every point that Figures 2 and 3 score, in order."""
    scored = []

    def new_swarm(width, guaranteed=False):
        position = 2 * rng.random((cpso.swarm_size(width), width)) - 1
        return Swarm(position, -np.ones(width), np.ones(width), cpso, guaranteed)

    def score(start, parts):
        scored.append(put_in(context, start, parts))
        return rugged(scored[-1])

    def step(swarm, start):
        inside = (np.abs(swarm.position) <= 1).all(axis=1)
        values = np.full(len(inside), INF)
        values[inside] = score(start, swarm.position[inside])
        swarm.remember(values)
        swarm.move(cpso.inertia, rng)

    parts = np.array_split(np.arange(dim), min(cpso.n_swarms, dim))
    swarms = [new_swarm(len(part)) for part in parts]
    whole = new_swarm(dim, cpso.guaranteed) if cpso.hybrid else None
    context, value = np.concatenate([swarm.best for swarm in swarms]), INF
    for iteration in range(iterations):
        for part, swarm in zip(parts, swarms, strict=True):
            swarm.best_value = value
            if cpso.rescore and iteration:
                swarm.personal_value = score(part[0], swarm.personal_best)
            step(swarm, part[0])
            context[part], value = swarm.best, swarm.best_value
        if whole:
            whole.inject(context, rng)
            step(whole, 0)
            for part, swarm in zip(parts, swarms, strict=True):
                swarm.inject(whole.best[part], rng)
    return np.concatenate(scored)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    dim=st.integers(1, 23),
    n_swarms=st.integers(1, 6),
    kind=st.sampled_from([{}, {"hybrid": True}, {"hybrid": True, "guaranteed": True}]),
    boundary=st.sampled_from(BOUNDARIES),
    rescore=st.booleans(),
    seed=st.integers(0, 99),
)
def test_joined_sub_swarms_score_what_separate_ones_do(
    dim, n_swarms, kind, boundary, rescore, seed
):
    cpso = CPSO(n_swarms=n_swarms, boundary=boundary, rescore=rescore, inertia=0.7, **kind)
    scored = []

    def objective(points):
        scored.append(points)
        return rugged(points)

    result = minimize(objective, [(-1, 1)] * dim, cpso, max_iter=8, random_state=seed)
    expected = one_swarm_at_a_time(cpso, dim, 8, np.random.default_rng(seed))
    assert_array_equal(np.concatenate(scored), expected)
    assert (result.nfev, result.fun) == (len(expected), rugged(expected).min())
