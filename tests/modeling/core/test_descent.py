import numpy as np
import pytest
from scipy.sparse import random_array

from apps.modeling.core import learners


@pytest.mark.parametrize("richness", [0.03, 0.5, 0.95])
def test_many_examples_get_the_same_svm_as_from_liblinear_every_time(monkeypatch, richness):
    random = np.random.default_rng(0)
    matrix = random_array((3000, 400), density=0.05, format="csr", rng=random)
    truth = matrix @ random.normal(size=400)
    labels = (truth > np.quantile(truth, 1 - richness)) ^ (random.random(3000) < 0.02)
    importance = np.where(labels, 5, random.choice([1, 0.03], 3000))
    lesson, learn = learners.Lesson(matrix, labels, importance, 7, 0.1, 1e-4), learners.LEARNERS["svm"].learn

    def objective(plane):
        shortfalls = (1 - np.where(labels, 1, -1) * (matrix @ plane.weights + plane.intercept)).clip(min=0)
        return (plane.weights @ plane.weights + plane.intercept**2) / 2 + 0.1 * importance @ shortfalls**2

    theirs = learn(lesson)
    monkeypatch.setattr(learners, "MANY_EXAMPLES", 1000)
    ours, again = learn(lesson), learn(lesson)

    assert not np.array_equal(ours.weights, theirs.weights)
    assert objective(ours) == pytest.approx(objective(theirs), rel=0.005)
    assert np.corrcoef(matrix @ ours.weights, matrix @ theirs.weights)[0, 1] > 0.999
    assert np.array_equal(ours.weights, again.weights) and ours.intercept == again.intercept
