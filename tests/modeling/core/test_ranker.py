import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.modeling.core import ranker
from apps.modeling.core.explain import driving_words
from apps.modeling.core.ranker import Model, Settings, fit, head, score
from apps.modeling.core.store import Source, open_features
from apps.modeling.core.training import emphasise, examples
from apps.modeling.core.writer import FeatureWriter

MAIL = [
    "The pipeline leaked near the Valves",
    "Lunch on Friday at the café",
    "Inspect the valve for corrosion",
    "",
    "Tickets for the game on Friday",
    Source("See below", sender="ann@acme.com"),
    Source("Call me", sender="ann@acme.com"),
    "Quarterly budget forecast",
]


def fitted(features, request="pipeline leaks", decisions=None, seed=0, **settings):
    decisions = decisions or {}
    numbers, relevant = np.array(list(decisions)), np.array(list(decisions.values()))
    return fit(features, request, numbers, relevant, settings=Settings(**settings), seed=seed)


def best(features, model, excluded=()):
    return head(score(features, model), np.array(excluded), 1)[0]


def test_the_request_alone_ranks(publish):
    features = publish(MAIL)
    scores = score(features, fitted(features))
    assert (scores.dtype, scores.argmax(), np.isinf(scores).nonzero()[0].tolist()) == (np.float32, 0, [3])


@pytest.mark.parametrize(("coded", "alike"), [(0, 2), (1, 4), (5, 6)])
def test_one_relevant_decision_lifts_what_is_like_it_though_the_request_has_no_known_word(publish, coded, alike):
    features = publish(MAIL)
    assert best(features, fitted(features, "zeppelin", {coded: True}), [coded]) == alike


def test_one_irrelevant_decision_sinks_what_is_like_it(publish):
    features = publish(MAIL)
    assert head(score(features, fitted(features, "", {1: False})), np.array([1]), 9)[-1] == 4


@pytest.mark.parametrize(("documents", "decisions"), [([], {}), ([""], {0: False}), (["gas"], {0: True})])
def test_a_round_with_nothing_to_learn_still_scores(publish, documents, decisions):
    features = publish(documents)
    assert np.isfinite(score(features, fitted(features, "gas", decisions))).tolist() == list(map(bool, documents))


def test_a_round_depends_on_its_seed_and_usable_decisions_but_not_their_order(publish):
    features = publish(MAIL)

    def scores(decisions, seed):
        return score(features, fitted(features, decisions=decisions, seed=seed, background_size=3)).tolist()

    assert scores({0: True, 1: False}, 1) == scores({1: False, 3: True, 99: True, 0: True}, 1)
    assert scores({0: True, 1: False}, 1) != scores({0: True, 1: False}, 2)


def test_scores_on_threads_are_the_product_of_the_training_matrix_and_the_model(publish, monkeypatch):
    monkeypatch.setattr(ranker, "ROWS_A_TASK", 3)
    features = publish(MAIL)
    model = fitted(features, decisions={5: True, 1: False})
    numbers = np.flatnonzero(features.rankable)
    matrix, columns, factors = examples(features, "", numbers, Settings().metadata_weight)
    weights = dict(zip(model.columns, model.weights, strict=True))
    coefficients = np.r_[0, [weights.get(column, 0) for column in columns] / factors]
    assert score(features, model)[numbers] == pytest.approx((matrix @ coefficients)[1:] + model.intercept, abs=1e-5)


def test_terms_of_the_request_and_of_the_relevant_are_stretched(publish):
    features = publish(["gas valve memo"] * 3 + ["gas lunch memo"] * 4)
    matrix, columns, _ = examples(features, "gas", np.arange(7), 0.5)
    plain, labels = matrix.toarray(), np.arange(8) < 4
    stretches = emphasise(matrix, labels, request_boost=2, evidence_boost=0.5)
    by_term = dict(zip(map(features.vocabulary.term, columns), stretches[1:], strict=True))
    assert by_term == pytest.approx({"gas": 2, "valv": 1 + 0.5 * np.log(3.5 / 0.5), "memo": 1, "lunch": 1})
    assert matrix.toarray() == pytest.approx(plain * stretches)


def test_a_model_scores_documents_added_or_changed_after_it(folder, publish):
    model = fitted(publish(MAIL))
    assert best(publish(["unheard of", "pipeline leak"]), model, [0]) == 9
    writer = FeatureWriter(folder)
    writer.override({3: Source("leaking pipeline"), 9: Source("")})
    writer.publish()
    assert best(open_features(folder), model, [0]) == 3


def test_a_model_from_before_a_rebuild_is_not_applied(publish):
    model = fitted(publish(MAIL))
    rebuilt = publish(MAIL, afresh=True)
    assert driving_words(rebuilt, model, 0, MAIL[0]) == []
    with pytest.raises(ValueError, match="rebuilt"):
        score(rebuilt, model)


def test_a_saved_model_scores_the_same_and_a_cut_one_is_refused(publish, tmp_path):
    features, path = publish(MAIL), tmp_path / "model"
    model = fitted(features)
    model.save(path)
    assert score(features, Model.load(path)).tolist() == score(features, model).tolist()
    for length in (-1, 10):
        path.write_bytes(path.read_bytes()[:length])
        with pytest.raises(ValueError):
            Model.load(path)


@given(st.lists(st.sampled_from([-np.inf, np.nan, -1, 0, 0.5, 2])), st.lists(st.integers(0, 20)), st.integers(0, 20))
def test_head_is_the_start_of_a_full_sort(values, excluded, size):
    scores = np.array(values, np.float32)
    scores.flags.writeable = False
    eligible = [number for number, value in enumerate(values) if np.isfinite(value) and number not in excluded]
    expected = sorted(eligible, key=lambda number: -values[number])[:size]
    assert head(scores, np.array(excluded), size).tolist() == expected
    assert head(scores, np.isin(np.arange(len(values)), excluded), size).tolist() == expected


def test_driving_words_are_as_written_without_noise_and_in_alphabetical_order(publish):
    text = "FW: The VALVES were leaking at the Café in 2001, so please see 合同 before lunch"
    features = publish([text, *MAIL])
    model = fitted(features, "fw the valve were leak cafe 2001 please 合同", {5: False})
    assert driving_words(features, model, 0, text) == ["café", "leaking", "valves", "合同"]


def test_driving_words_keep_the_strongest(publish):
    features = publish(MAIL)
    model = fitted(features, "valve valve valve valve pipeline")
    assert driving_words(features, model, 0, MAIL[0], limit=1) == ["valves"]
    assert driving_words(features, model, 3, "") == driving_words(features, model, 99, "valve") == []


def test_explaining_imports_no_heavy_library():
    code = "import sys, apps.modeling.core.explain; sys.exit(bool({'sklearn', 'numba', 'scipy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])
