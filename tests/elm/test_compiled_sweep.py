"""The compiled sweep against the plain one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swarmelm import minimize
from swarmelm.elm.compiled import compile_fitness, dispatch
from swarmelm.elm.fitness import FITNESSES, Fitness, Rows
from swarmelm.optimize.sweep import Sweep


def problem(n_rows=80, d=4, n_hidden=6, kind="validation"):
    X = np.random.default_rng(0).uniform(-1, 1, (2, n_rows, d))
    T = np.sin(3 * X[..., :1]) + np.cos(9 * X[..., -1:])
    return Fitness(Rows(X[0], T[0]), Rows(X[1], T[1]), n_hidden, kind)


def new_sweep(edges, n_points=11):
    rng = np.random.default_rng(1)
    points, context = rng.uniform(-1, 1, (n_points, edges[-1])), rng.uniform(-1, 1, edges[-1])
    wanted = rng.random((len(edges) - 1, n_points)) < 0.8
    return Sweep(np.array(edges), points, wanted, context, np.inf)


def assert_same_outcome(fitness, prepare, edges):
    """Return how many turns the kernel took."""

    def plainly(context, start, parts):
        points = np.tile(context, (len(parts), 1))
        points[:, start : start + parts.shape[1]] = parts
        return fitness(points)

    quick, plain, compiled = new_sweep(edges), new_sweep(edges), compile_fitness(fitness)
    prepare(quick)
    prepare(plain)
    n_scored, turns = compiled.begin_sweep(quick), quick.turn
    assert n_scored == np.isfinite(quick.values).sum() == quick.wanted[:turns].sum()
    quick.finish(compiled.in_context)
    plain.finish(plainly)
    assert_allclose(quick.values, plain.values, rtol=1e-8)
    assert_allclose(quick.context_value, plain.context_value, rtol=1e-8)
    assert_array_equal(quick.winners, plain.winners)
    assert_array_equal(quick.context, plain.context)
    return turns


@pytest.mark.parametrize("kind", FITNESSES)
@pytest.mark.parametrize("n_rows", [80, 900])
def test_the_kernel_takes_every_turn_even_an_empty_one(kind, n_rows):
    def empty_a_turn(sweep):
        sweep.wanted[2] = False

    fitness = problem(n_rows, n_hidden=3, kind=kind)
    assert assert_same_outcome(fitness, empty_a_turn, [0, 1, 3, 4, 11, 15]) == 5


def test_the_kernel_stops_before_a_turn_with_a_singular_candidate():
    def silence_two_nodes(sweep):  # then they differ only in their biases, and are constant
        for vector in (sweep.context, *sweep.points):
            vector[:18].reshape(3, 6)[:, :2] = 0
        sweep.points[4, 18:20], sweep.wanted[2, 4] = 0, True

    assert assert_same_outcome(problem(), silence_two_nodes, [0, 9, 18, 24, 30]) == 2


@pytest.mark.parametrize(("weight", "turns"), [(1.0, 2), (40.0, 0)])
def test_shrunk_rows_serve_only_weights_inside_the_box(weight, turns):
    def steepen(sweep):
        sweep.points[0, 0], sweep.wanted[0, 0] = weight, True

    assert assert_same_outcome(problem(3000, 1, 2), steepen, [0, 2, 4]) == turns


@pytest.mark.parametrize("limit", ["MIN_THREAD_WORK", "MAX_CALL_WORK"])
def test_large_batches_are_left_to_the_threads_and_to_ctrl_c(limit, monkeypatch):
    monkeypatch.setattr(dispatch, limit, 1000)
    assert assert_same_outcome(problem(), lambda _: None, [0, 10, 30]) == 0


def test_the_context_scored_again_is_no_improvement():
    sweep, compiled = new_sweep([0, 10, 30]), compile_fitness(problem())
    sweep.points[:] = sweep.context
    sweep.context_value = before = compiled(sweep.context[None])[0] * (1 + 1e-12)
    compiled.begin_sweep(sweep)
    assert sweep.values.min() < before == sweep.context_value
    assert sweep.winners.tolist() == [-1, -1]


@pytest.mark.parametrize("edges", [[0, 10, 29], [0, 31, 30], [-1, 10, 30]])
def test_edges_are_checked_before_the_kernel_reads_memory(edges):
    with pytest.raises(ValueError, match="context of 30"):
        compile_fitness(problem()).begin_sweep(new_sweep(edges))


@pytest.mark.parametrize("budget", [{"max_iter": 9}, {"max_evals": 80}, {"max_evals": 437}])
@pytest.mark.parametrize("options", [{}, {"rescore": True}, {"boundary": "invisible"}])
@pytest.mark.parametrize("method", ["cpso-s", "gc-cpso-h"])
def test_a_search_goes_as_with_the_plain_fitness(method, options, budget):
    fitness = problem()
    plain, quick = (
        minimize(f, [(-1, 1)] * 30, method, n_swarms=4, random_state=0, **options, **budget)
        for f in (fitness, compile_fitness(fitness))
    )
    assert_array_equal(quick.x, plain.x)
    assert_array_equal(quick.history["evals"], plain.history["evals"])
    assert_allclose(quick.history["best"], plain.history["best"], rtol=1e-9)
