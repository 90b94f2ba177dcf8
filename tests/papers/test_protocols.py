"""The contrasts, the other readings and the SVM's two halves."""

import numpy as np
import pandas as pd
import pytest

from swarmelm import ELMClassifier, LMClassifier, SwarmELMClassifier
from swarmelm.elm.baselines import curve_svm
from swarmelm.optimize import CPSO
from swarmelm.papers import cpso, fwa
from swarmelm.papers.cpso_claims import attainable
from swarmelm.papers.published import CPSO_RESULTS
from swarmelm.papers.readings import GLASS_READING, GLASS_SIZES, other_readings
from swarmelm.study.experiment import Experiment, Method
from swarmelm.study.measure import Curve


def in_this_process(trials):
    return [trial.function(**trial.settings) for trial in trials]


def test_the_published_contrasts_are_those_found_by_hand():
    gaps = cpso.contrasts(CPSO_RESULTS["paper_accuracy"].unstack()).mean()
    assert gaps.round(2).tolist() == [0.83, 1.29, 0.46]


def test_the_svms_halves_choose_as_its_whole_grid_does():
    methods = fwa.both_readings([*fwa.SVM_HALVES, Method("Whole", curve_svm())])
    results = Experiment(3, compute=in_this_process).run([(Curve("sinc", 60), methods)])
    errors = fwa.join_svm_halves(results).pivot(index="trial", columns="method", values="test_rmse")
    assert errors["SVM"].tolist() == errors["Whole"].tolist()


def test_the_better_half_gives_the_scores_and_both_give_the_time():
    halves = pd.DataFrame({"method": ["SVM", fwa.FIXED_SVM] * 2, "trial": [0, 0, 1, 1]})
    halves = halves.assign(test_rmse=[1.0, 2, 3, 4], seconds=1.0, cv_score=[-1, -2, -2, -1])
    joined = fwa.join_svm_halves(halves)
    assert joined["test_rmse"].tolist() == [1, 2, 4, 4]
    assert joined["seconds"].tolist() == [2, 1, 2, 1]


def test_57_test_rows_make_all_of_glasss_means_possible():
    means = CPSO_RESULTS.loc["glass", "paper_accuracy"]
    right = np.array([1725, 1772, 1777, 1779, 1811, 1789, 1344])
    assert means.to_numpy() == pytest.approx(100 * right / (50 * GLASS_SIZES[2]), abs=0.01)
    assert all(attainable(mean, GLASS_SIZES[2], 50) for mean in means)


def test_a_reading_changes_one_setting_of_the_methods_that_it_concerns():
    swarm = SwarmELMClassifier(optimizer=CPSO())
    methods = [Method("ELM", ELMClassifier()), Method("S", swarm), Method("LM", LMClassifier())]
    (usual, changed), (resplit, unchanged) = other_readings("glass", methods)
    assert (usual.sizes, resplit.sizes) == ((114, 50, 50), (100, 57, 57))
    assert [method.labels["reading"] for method in unchanged] == [GLASS_READING] * 3
    assert [method.name for method in changed] == ["S"] * 4 + ["LM"] * 2
    defaults = {method.name: method.estimator.get_params() for method in methods}
    for method in changed:
        settings = method.estimator.get_params()
        assert sum(settings[key] != value for key, value in defaults[method.name].items()) == 1
    assert len(next(other_readings("glass", methods, swarms=False))[1]) == 2
