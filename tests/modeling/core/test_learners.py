from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from apps.modeling.core import learners, training
from apps.modeling.core.dense import DENSE, dense_values
from apps.modeling.core.estimates import Size, estimate
from apps.modeling.core.folds import out_of_fold_scores
from apps.modeling.core.learners import LEARNERS
from apps.modeling.core.ranker import Model, Settings, fit, head, score
from apps.modeling.core.selection import information_gain

TOPICS = ["pipeline leak weld seam", "lunch menu soup salad", "golf outing friday tee", "tax forms due april"]
CODED = np.arange(20)
LEAKS = np.arange(60) % 4 == 0


@pytest.fixture
def features(publish):
    """Sixty documents that take the topics in turn, and one without text."""
    return publish([f"{TOPICS[n % 4]} note{'xyz'[n % 3]} own{'q' * (n % 7)}" for n in range(60)] + [""])


def fitted(features, learner="svm", request="pipeline leak", numbers=CODED, *, options=None, **inputs):
    chosen = Settings(learner=learner, **options or {})
    return fit(features, request, numbers, LEAKS[numbers], settings=chosen, seed=3, **inputs)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learner_parts_the_classes_at_zero_and_repeats_itself_in_any_chunks(features, learner, monkeypatch):
    model = fitted(features, learner)
    scores = score(features, model)
    assert isinstance(model, Model) == LEARNERS[learner].linear
    assert ((scores[CODED] > 0) == LEAKS[CODED]).all()
    assert scores[:60][LEAKS].min() > scores[:60][~LEAKS].max()
    assert scores[60] == -np.inf
    monkeypatch.setattr(training, "ROWS_A_CHUNK", 25)
    assert (score(features, fitted(features, learner, numbers=CODED[::-1])) == scores).all()


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learner_starts_from_the_request_alone(features, learner):
    assert LEAKS[head(score(features, fitted(features, learner, numbers=CODED[:0])), [], 15)].all()


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learner_survives_a_request_that_no_document_shares_a_word_with(publish, learner):
    features = publish(["gas"])
    model = fitted(features, learner, "zebra", CODED[:0], options={"selection": 1, "latent": "lsa"})
    assert np.isfinite(score(features, model)).all()


def test_the_kernel_svm_samples_its_examples_past_a_limit(features, monkeypatch):
    whole = score(features, fitted(features, "kernel-svm"))[:60]
    monkeypatch.setattr(learners, "KERNEL_EXAMPLES", 12)
    sampled = score(features, fitted(features, "kernel-svm"))[:60]
    assert ((sampled > 0) == LEAKS).all()
    assert not np.allclose(sampled, whole)


def test_texts_teach_as_coded_documents_do(features):
    scores = score(features, fitted(features, request="", numbers=CODED[:0], texts=[("golf", True), ("tax", False)]))
    assert scores[2] > scores[1] > scores[3]


@pytest.mark.parametrize("learner", ["svm", "knn"])
def test_a_prior_leads_at_first_and_gives_way_to_decisions(features, learner):
    golf = fitted(features, request="golf outing", numbers=CODED[:0])
    first = score(features, fitted(features, learner, "", CODED[:0], prior=golf))
    later = score(features, fitted(features, learner, prior=golf, options={"prior_weight": 5}))
    assert (first.argmax() % 4, later.argmax() % 4) == (2, 0)


@pytest.mark.parametrize("learner", ["svm", "1nn", "boosting"])
def test_extra_columns_tell_apart_what_the_words_cannot(publish, learner):
    features = publish(["the same words"] * 61)
    extra = np.where(LEAKS, 1.0, -1.0)[:, None]  # The last document came after these predictions.
    scores = score(features, fitted(features, learner, "", extra=extra))[:60]
    assert scores[LEAKS].min() > scores[~LEAKS].max()


def test_a_saved_model_with_dense_columns_is_the_sum_of_its_parts(features, tmp_path):
    extra = np.where(LEAKS, 1.0, -np.inf)[:, None]
    model = fitted(features, extra=extra, options={"latent": "lsa", "latent_dimensions": 4})
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    with pytest.raises(ValueError, match="other fields"):
        score(features, loaded)
    dense = loaded.columns >= DENSE
    terms = score(features, replace(loaded, columns=loaded.columns[~dense], weights=loaded.weights[~dense]))
    parts = dense_values(features, loaded.columns[dense], CODED, extra) * loaded.weights[dense]
    assert parts.shape == (20, 5)
    assert terms[CODED] + parts.sum(axis=1) == pytest.approx(score(features, model)[CODED], abs=1e-5)


def test_selection_keeps_the_most_telling_terms_and_the_requests(features):
    model = fitted(features, request="notex", options={"selection": 4})
    assert {features.vocabulary.term(column) for column in model.columns.tolist()} == {
        *("pipelin", "leak", "weld", "seam"),
        "notex",
    }


@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=30))
def test_information_gain_is_the_mutual_information_of_term_and_class(examples):
    has, labels = np.array(examples).T
    gain = information_gain(np.bincount(labels[has], minlength=2)[:, None], np.bincount(labels, minlength=2))
    assert gain[0] == pytest.approx(mutual_info_score(has, labels), abs=1e-9)


def test_out_of_fold_scores_are_the_learners_own(features):
    inputs = {"settings": Settings(learner="knn"), "seed": 3}
    scores = out_of_fold_scores(features, "leak", CODED[:2], LEAKS[:2], folds=2, **inputs)
    assert scores[0] == score(features, fit(features, "leak", CODED[1:2], LEAKS[1:2], **inputs))[0]


def test_a_learner_that_compares_with_every_example_falls_behind_as_a_matter_grows():
    def verdicts(learner):
        return [estimate(Size(count, 130), Settings(learner=learner), 0).verdict for count in (10**4, 10**6, 10**8)]

    assert verdicts("knn") == ["keeps up", "slow", "too slow"]
    assert verdicts("svm") == ["keeps up", "keeps up", "slow"]


def test_naive_bayes_does_not_start_with_the_shortest_documents(publish):
    random = np.random.default_rng(0)
    common = [f"word{a}{b}" for a in "bcdfghk" for b in "bcdfghk"]
    texts = [" ".join(random.choice(common, 25)) + " pipeline" * (n < 10) for n in range(100)]
    features = publish([*texts, *(f"thanks{letter}" for letter in "bcdfghk")])
    request = "pipeline leak"
    assert head(score(features, fitted(features, "naive-bayes", request, CODED[:0])), [], 10).max() < 10
