import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.modeling.core import ranker
from apps.modeling.core.insight import likeness
from apps.modeling.core.insight.contributions import contributions, rounded_together, strengths
from apps.modeling.core.insight.naming import names
from apps.modeling.core.insight.performance import movement, performance
from apps.modeling.core.learners import LEARNERS
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.scale import shown
from apps.modeling.core.store import Source
from apps.modeling.core.training import document_rows
from apps.modeling.core.writer import FeatureWriter

WORDS = ["pipelines", "leaking", "companies", "welded", "soup", "golf", "taxes", "Zürich", "party", "valves"]
RANDOM = np.random.default_rng(0)
TEXTS = [" ".join(RANDOM.choice(WORDS, RANDOM.integers(1, 12))) for _ in range(30)]


def featured(folder, **options):
    writer = FeatureWriter(folder, afresh=True, preparation=Preparation(**options))
    writer.append([Source(text, text.split()[0], f"p{n % 3}@acme.com") for n, text in enumerate(TEXTS)])
    return writer.weighed()


def fitted(features, **more):
    relevant, settings = np.array(["leak" in text for text in TEXTS[:12]]), ranker.Settings(**more.pop("settings", {}))
    return ranker.fit(features, "leak", np.arange(12), relevant, settings=settings, seed=0, **more)


@pytest.mark.parametrize("weighting", ["tf-idf", "bm25"])
@pytest.mark.parametrize("learner", [name for name, learner in LEARNERS.items() if learner.linear])
def test_contributions_add_up_to_every_score(tmp_path, learner, weighting):
    features, settings = featured(tmp_path, weighting=weighting), {"learner": learner}
    model = fitted(features, settings=settings | {"latent": "lsa", "latent_dimensions": 3}, extra=np.eye(30, 2))
    sums = [shown(model.intercept) + contributions(features, model, n).points.sum() for n in range(30)]
    assert sums == pytest.approx(shown(ranker.score(features, model)), abs=1e-3)


@given(st.lists(st.floats(-200, 200), min_size=1, max_size=25), st.floats(-1e-3, 1e-3))
def test_rounded_parts_add_up_to_the_rounded_total(parts, noise):
    rounded = rounded_together(parts, total := sum(parts) + noise)
    assert sum(round(part * 100) for part in rounded) == round(round(total, 2) * 100)
    assert rounded == pytest.approx(parts, abs=0.010001)


def test_parts_of_another_total_are_refused():
    with pytest.raises(ValueError, match="do not add up"):
        rounded_together([1.001, 2.001, 3.001], 6.02)


@pytest.mark.parametrize("weighting", ["tf-idf", "bm25"])
def test_likeness_is_the_cosine_of_the_words(tmp_path, monkeypatch, weighting):
    monkeypatch.setattr(likeness, "ENTRIES_AT_ONCE", 7)
    features, others = featured(tmp_path, weighting=weighting), np.arange(30)[::-1]
    rows = document_rows(features, others, metadata_weight=0).toarray()
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert likeness.cosines(features, 29, others) == pytest.approx(rows @ rows[0], abs=1e-5)


def test_terms_are_shown_as_words_and_metadata_apart(tmp_path):
    features = featured(tmp_path, word_ngrams=2)
    words, metadata = strengths(features, fitted(features))
    named = names(features, words.columns.tolist(), TEXTS)
    assert {word for name in named.values() for word in name.word.split()} == {word.lower() for word in WORDS}
    assert named[words.strongest(1, 1).columns[0]] == ("leaking", "", "leak")
    others = {name[:2] for name in names(features, metadata.columns.tolist(), TEXTS).values()}
    assert others >= {("companies", "In the subject"), ("p1@acme.com", "Person"), ("acme.com", "Domain")}


def test_performance_and_movement_by_hand():
    assert performance(np.array([2, 1, -1, -2.0]), np.array([True, False, True, False])) == (0.75, 0.5, 0.5, 0.5)
    moved = movement(np.array([3, 5, 8, 9]), np.array([2, 1, -1, -2.0]), np.array([2, -2, -1, 1.0]), 5)
    assert moved == (4, pytest.approx(0.2), 1, 1, [], [(9, 4, 2)], [(5, 2, 4)])


@given(st.lists(st.integers(-3, 3), max_size=30))
def test_a_ranking_has_not_moved_from_itself(scores):
    moved = movement(np.arange(len(scores)), np.array(scores), np.array(scores), 5)
    assert (moved.rose, moved.fell, moved.risers, moved.fallers) == (0, 0, [], [])
    assert all(top == shared for top, shared in moved.shared)
