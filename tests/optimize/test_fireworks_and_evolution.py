import numpy as np
import pytest
from numpy.testing import assert_allclose

from swarmelm import minimize
from swarmelm.optimize import Fireworks
from swarmelm.optimize.fireworks import best_of_families, map_into_box


def batches_of(method, limit, dim=6, function=lambda x: (x**2).sum(axis=1), **options):
    batches = []

    def objective(points):
        batches.append(points)
        return function(points)

    result = minimize(objective, [(-limit, limit)] * dim, method, random_state=0, **options)
    return batches, result


def test_spark_counts_and_amplitudes_by_hand():
    values = np.array([1.0, 2.0, 5.0])
    # Shares 4/7, 3/7 and 0 of 64; the last is lifted to round(0.04 * 64).
    assert Fireworks().spark_counts(values).tolist() == [37, 27, 3]
    assert Fireworks().spark_counts(np.array([0.0, 9.0, 9.0])).tolist() == [51, 3, 3]
    assert_allclose(Fireworks().amplitudes(values), [0, 8, 32], atol=1e-12)


def test_the_mapping_by_hand():
    mapped = map_into_box(np.array([[0.3, 1.5, -4.25]]), -np.ones(3), np.ones(3))
    assert_allclose(mapped, [[0.3, 0.5, -0.75]])


def test_each_family_sends_only_its_best():
    values, family = np.array([5.0, 1, 2, 4, 3]), np.array([0, 1, 1, 2, 2])
    assert best_of_families(values, family).tolist() == [1, 4, 0]


@pytest.mark.parametrize(("displacement", "least"), [("symmetric", -1), ("positive", 0)])
def test_a_spark_has_one_offset_and_a_mutant_one_factor(displacement, least):
    start = {"start_bounds": [(1, 2)] * 6, "n_particles": 1, "amplitude": 1.0}
    (firework, young), _ = batches_of("fwa", 100, max_iter=1, displacement=displacement, **start)
    offsets, factors = young[:51] - firework, young[51:] / firework
    assert len(factors) == 64
    assert all(np.ptp(row[row != 0]) < 1e-12 for row in offsets)
    assert all(np.ptp(row[row != 1]) < 1e-12 for row in factors)
    assert least <= offsets.min() < least + 0.2
    assert 0.8 < offsets.max() <= 1
    assert set((offsets != 0).sum(axis=1)) == set(range(1, 7))


def test_fireworks_are_pulled_to_the_origin_and_bare_bones_ones_are_not():
    def error(method, optimum, **options):
        def sphere(points):
            return ((points - optimum) ** 2).sum(axis=1)

        return batches_of(method, 100, 10, sphere, max_evals=5000, **options)[1].fun

    assert error("fwa", 0, selection="distance") < 1e-9 * error("fwa", 30, selection="distance")
    assert 1e-3 < error("bbfwa", 0) / error("bbfwa", 30) < 1e3


def test_the_bare_bones_amplitude_follows_success():
    history = batches_of("bbfwa", 1, max_iter=40)[1].history
    improved = np.diff(history["best"]) < 0
    assert 0 < improved.sum() < len(improved)
    ratios = history["amplitude"].to_numpy()[1:] / history["amplitude"].to_numpy()[:-1]
    assert_allclose(ratios, np.where(improved, 1.2, 0.9))


def test_a_de_child_is_the_best_plus_a_difference():
    options = {"start_bounds": [(-1, 1)] * 6, "n_particles": 5, "crossover": 1.0}
    (members, children), _ = batches_of("de", 100, max_iter=2, **options)
    best = members[(members**2).sum(axis=1).argmin()]
    differences = [a - b for a in members for b in members if (a != b).any()]
    for child in children:
        assert any(np.allclose(child, best + difference) for difference in differences)


def test_cma_es_solves_an_ill_conditioned_ellipse():
    def ellipse(points):
        return (10.0 ** np.arange(6) * (points - 0.3) ** 2).sum(axis=1)

    assert batches_of("cma-es", 1, 6, ellipse, max_evals=5000)[1].fun < 1e-9
