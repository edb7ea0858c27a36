import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.analytics.analyses import analyze, edition_of
from apps.analytics.concepts import space as spaces
from apps.analytics.concepts.space import space_of
from apps.analytics.core.concepts import _rows, fit_concepts
from apps.analytics.core.likeness import word_cosines
from apps.analytics.scheduling import is_called_for, start_called_jobs
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.revising import revise_document
from apps.matters.jobs import run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.store import Source
from apps.modeling.core.writer import FeatureWriter
from apps.modeling.features import rebuild_features
from apps.modeling.orders import order_of
from apps.modeling.preparation.changes import change_preparation
from apps.modeling.reviews import create_review

API, PAGE = "/api/v1/matters/acme/", "/matters/acme/concepts/"
TEXTS = {
    **{f"pipe{n}": "The pipelines leaked. A weld seam cracked, from corrosion." for n in range(3)},
    **{f"weld{n}": "The weld seam is cracked. Corrosion again." for n in range(3)},
    **{f"golf{n}": "Golf outing, with caddies on the fairway." for n in range(3)},
    **{f"soup{n}": "Lunch menu: soup and bread." for n in range(3)},
    "rare": "Lunch with Zebulon",
    "blank": "",
    # The fit counts the welds as copies of the pipes, and allows a concept to four documents: three need these too.
    "car": "Parking permits",
    "gym": "Fitness centre",
}


def analyse(matter):
    analyze(matter, silent, ["concepts"])


@pytest.fixture
def api(matter, add_texts, supervisor, api_as):
    add_texts(**TEXTS)
    analyse(matter)
    return api_as(supervisor)


def found(api, query):
    answer = api.get(API + "search/", {"q": query})
    return [each["id"] for each in answer.json()["results"]] if answer.status_code == 200 else answer.json()["reason"]


def test_a_concept_finds_what_lacks_its_words_and_says_which(api):
    answer = api.get(API + "concepts/", {"text": "leaking pipeline"}).json()
    lacks = {each["id"]: each["lacks_words"] for each in answer["results"]}
    assert list(lacks.items()) == [(f"{name}{n}", name == "weld") for name in ("pipe", "weld") for n in range(3)]
    assert (answer["count"], answer["lacking"], found(api, answer["query"])) == (6, 3, list(lacks))
    narrowed = api.post(API + "concepts/", {"text": "leaking pipeline", "lacking": True, "within": "NOT id:weld0"})
    assert [each["id"] for each in narrowed.json()["results"]] == found(api, narrowed.json()["query"])
    assert narrowed.json()["count"] == 2

    terms = {each["term"]: each for each in api.get(API + "concepts/terms/", {"text": "pipeline"}).json()["terms"]}
    assert {"corrosion", "cracked", '"weld seam"'} <= set(terms)
    assert not {"pipelines", "golf", "the", '"seam is"'} & set(terms)
    assert all(each["hits"] == len(found(api, term)) for term, each in terms.items())
    assert terms["corrosion"]["new"] == 3


def test_the_filters_combine_sort_and_refuse(matter, api):
    assert found(api, "like:weld1 AND seam") == ["weld0", "weld1", "weld2", "pipe0", "pipe1", "pipe2"]
    assert found(api, 'like:"weld1 @99"') == ["weld0", "weld1", "weld2"]
    assert found(api, "(golf OR weld) AND NOT concept:corrosion") == ["golf0", "golf1", "golf2"]
    assert found(api, "concept:zebulon") == ["rare"]  # One document's word has no place in the concepts.
    assert found(api, 'concept:"the unheard"') == []
    assert "No document" in found(api, "like:absent")
    assert "no words" in found(api, "like:blank")
    assert "1 to 100" in found(api, 'concept:"weld @101"')
    for wrong in ({}, {"text": "a", "like": "rare"}, {"text": "a" * 50_001}, {"text": "weld", "within": "("}):
        assert api.post(API + "concepts/", wrong).status_code == 400

    for order, argument in (("concept", "fairway"), ("like", "golf1")):
        review = create_review(matter, name=order, request="x", order=order, order_argument=argument, actor=None)
        assert (order_of(review)[:3].tolist(), len(order_of(review))) == ([6, 7, 8], len(TEXTS))


def test_later_documents_are_folded_in_until_the_fit_is_outgrown(matter, api, add_texts, monkeypatch):
    first = space_of(matter)
    add_texts(new="weld seam corrosion")
    with writing(matter, None) as write:
        revise_document(write, Document.objects.get(identifier="golf0"), Content("text", text="weld seam"), why="OCR")
    build_derived(matter, silent)
    before = found(api, "like:weld0")
    assert {"new", "golf0"} <= set(before)  # Before the analysis has run again.
    unanalysed = space_of(matter).vectors(np.arange(15))
    analyse(matter)
    assert (space_of(matter).fit, found(api, "like:weld0")) == (first.fit, before)
    np.testing.assert_allclose(space_of(matter).vectors(np.arange(15)), unanalysed, atol=1e-6)
    assert (edition_of(matter, "concepts").folder / "vectors0.npy").stat().st_nlink == 2

    add_texts(**{f"tax{n}": "tax refund" if n else "refund" for n in range(8)})
    monkeypatch.setattr(spaces, "MOST_UNANALYSED", 7)
    spaces._space.cache_clear()
    assert "not analysed" in found(api, "concept:tax")
    analyse(matter)
    assert space_of(matter).fit != first.fit
    assert "tax0" in found(api, "concept:tax")


def test_new_features_need_new_concepts(matter, api, supervisor, pages_as):
    rebuild_features(matter, silent)
    assert api.get(API + "concepts/", {"text": "weld"}).status_code == 409
    assert "are not ready" in pages_as(supervisor).get(PAGE, {"q": "weld"}).text
    analyse(matter)
    assert "weld0" in found(api, "concept:pipeline")

    start_called_jobs()
    assert not is_called_for(matter)
    run_job(change_preparation(matter, Preparation(weighting="binary", stemming="none"), actor=None).job)
    assert is_called_for(matter)
    analyse(matter)
    assert "weld0" in found(api, "concept:pipelines")


@pytest.mark.usefixtures("unconfined")
def test_the_page_takes_a_long_passage_and_keeps_it_text(api, reviewer, pages_as):
    client, passage = pages_as(reviewer), '<script>"weld\\ seam" @5 ' + "corrosion " * 300
    page = client.post(PAGE, {"q": passage}, follow=True)
    assert 'data-id="weld0"' in page.text
    assert "<script>&" not in page.text
    assert "&lt;script&gt;&quot;weld" in page.text
    assert len(page.redirect_chain[0][0]) < 100
    assert found(api, page.context["answer"].query)[0] == "weld0"
    assert "This document" in client.get(PAGE, {"like": "golf0", "page": 9}).text
    assert "fairway" in client.get(PAGE + "terms/", {"q": "golf"}).text
    assert "has a mistake" in client.get(PAGE, {"q": "golf", "within": "("}).text


def test_a_form_letter_does_not_take_over_its_words(tmp_path):
    letter = " ".join(f"plea{n}" for n in range(40))
    texts = [f"{letter} bankruptcy signer{n}" for n in range(200)] + ["bankruptcy creditors", "creditors court"] * 3
    writer = FeatureWriter(tmp_path, afresh=True)
    writer.append([Source(text) for text in texts])
    concepts = fit_concepts(writer.weighed())
    cosines = np.concatenate(list(concepts.folded_in(0))) @ concepts.vector_of(concepts.terms_of("bankruptcy"))
    assert cosines[-1] > cosines[0]


@settings(max_examples=10)
@given(st.lists(st.lists(st.sampled_from(["gas", "oil", "price", "cap", "the", "7"])).map(" ".join), min_size=1))
def test_vectors_have_length_one_or_none_and_word_cosines_are_exact(tmp_path_factory, texts):
    writer = FeatureWriter(tmp_path_factory.mktemp("features"), afresh=True)
    writer.append([Source(text) for text in texts])
    concepts, numbers = fit_concepts(writer.weighed()), np.arange(len(texts))
    vectors = np.concatenate(list(concepts.folded_in(0)))
    assert set(np.linalg.norm(vectors, axis=1).round(3).tolist()) <= {0, 1}
    np.testing.assert_allclose(concepts.vector_of(concepts.terms_of(texts[0])), vectors[0], atol=1e-3)
    rows = _rows(concepts.features, numbers, concepts.idf).toarray()
    np.testing.assert_allclose(word_cosines(concepts, concepts.terms_in(0), numbers), rows @ rows[0], atol=1e-5)
