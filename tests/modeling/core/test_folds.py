import numpy as np
import pytest

from apps.modeling.core.folds import out_of_fold_scores
from apps.modeling.core.ranker import Settings

NUMBERS = np.arange(40)
RELEVANT = NUMBERS < 20


@pytest.fixture
def scores(publish):
    texts = [f"{'weld seam cracked' if n < 20 else 'lunch menu soup'} own{'z' * n}" for n in range(40)]
    features = publish([*texts, "weld seam", "soup menu", ""])
    return lambda numbers, relevant: out_of_fold_scores(
        features, "weld", numbers, relevant, settings=Settings(), seed=3
    )


def test_a_documents_score_does_not_depend_on_its_own_decision(scores):
    before = scores(NUMBERS, RELEVANT)
    for number in (2, 31):
        after = scores(NUMBERS, RELEVANT ^ (number == NUMBERS))
        assert after[number] == before[number]
        assert (after != before).sum() > 30


def test_every_document_is_scored_whatever_the_order_of_decisions(scores):
    found = scores(NUMBERS, RELEVANT)
    assert found[:20].min() > found[20:40].max()
    assert found[40] > found[41] > found[42] == -np.inf
    assert (scores(NUMBERS[::-1], RELEVANT[::-1]) == found).all()


@pytest.mark.parametrize("numbers", [[], [1], [1, 30, 42, 900]])
def test_few_decisions_and_those_without_features_are_borne(scores, numbers):
    assert np.isfinite(scores(np.array(numbers, int), np.array(numbers) < 20)[:42]).all()
