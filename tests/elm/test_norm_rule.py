import numpy as np
import pytest
from scipy.special import expit

from swarmelm import SwarmELMClassifier
from swarmelm.data.uci import load_scaled
from swarmelm.elm.fitness import Fitness, Rows
from swarmelm.elm.norm_rule import NormRule, output_norms
from swarmelm.optimize import PSO, minimize

SWARMS = ["pso", "gcpso", "cpso-s", "cpso-h", "gc-cpso-h"]
X, y = load_scaled("heart")
T = np.where(y[:, None] == np.unique(y), 1.0, -1.0)
FITNESS = Fitness(Rows(X[:130], T[:130]), Rows(X[130:200], T[130:200]), 3)


def norm(point):
    H = expit(X[:130] @ point[:-3].reshape(-1, 3) + point[-3:])
    return np.linalg.norm(np.linalg.lstsq(H, T[:130], rcond=None)[0])


def fit(**settings):
    model = SwarmELMClassifier(5, random_state=0, **{"max_iter": 8} | settings)
    return model.fit(X[:130], y[:130], X_val=X[130:200], y_val=y[130:200])


def test_the_norms_are_those_of_least_squares():
    points = np.random.default_rng(0).uniform(-1, 1, (3000, 42))  # more than one batch
    expected = [norm(point) for point in points[::100]]
    np.testing.assert_allclose(output_norms(FITNESS, points)[::100], expected, rtol=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_the_first_iteration_picks_as_the_rule_does_by_hand(seed):
    rule = NormRule(PSO(n_particles=30), FITNESS, 0.05)
    result = minimize(FITNESS, [(-1, 1)] * 42, rule, max_iter=1, random_state=seed)
    best, *others = -1 + 2 * np.random.default_rng(seed).random((30, 42))
    for point in others:
        gain = 1 - FITNESS.score(point) / FITNESS.score(best)
        if gain > 0.05 or (abs(gain) < 0.05 and norm(point) < norm(best)):
            best = point
    np.testing.assert_array_equal(result.x, best)


@pytest.mark.parametrize("optimizer", SWARMS)
def test_without_ties_the_search_is_the_papers(optimizer):
    plain, ruled = (fit(optimizer=optimizer, norm_tolerance=share) for share in (0, 1e-13))
    assert ruled.best_fitness_ == pytest.approx(plain.best_fitness_, rel=1e-9)


@pytest.mark.parametrize("optimizer", SWARMS)
@pytest.mark.parametrize("budget", [{}, {"max_evals": 777}])
def test_the_reported_fitness_is_the_returned_models(optimizer, budget):
    model = fit(optimizer=optimizer, norm_tolerance=0.02, **budget)
    error = model.decision_function(X[130:200]) - T[130:200, 1]
    assert model.best_fitness_ == pytest.approx(np.sqrt(np.mean(error**2)))


def test_the_rule_shrinks_the_output_weights():
    plain, ruled = (fit(optimizer="cpso-h", norm_tolerance=share) for share in (0, 0.02))
    assert np.linalg.norm(ruled.output_weights_) < np.linalg.norm(plain.output_weights_)


def test_the_rule_needs_a_particle_swarm():
    with pytest.raises(ValueError, match="needs a particle swarm"):
        fit(optimizer="fwa", norm_tolerance=0.02)
