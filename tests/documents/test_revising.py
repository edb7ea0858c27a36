from dataclasses import replace

import pytest

from apps.documents.builders import build_derived
from apps.documents.models import Document
from apps.documents.revising import content_of, revise_document, withdraw_documents
from apps.matters.errors import Refusal
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.tasks import train


@pytest.fixture
def rae(desk, reviewer):
    return desk(reviewer)


def revise(matter, identifier, **changes):
    document = Document.objects.get(identifier=identifier)
    with writing(matter, None) as write:
        revise_document(write, document, replace(content_of(document), **changes), why="test")
    build_derived(matter, silent)


def withdraw(matter, identifier):
    with writing(matter, None) as write:
        withdraw_documents(write, [Document.objects.get(identifier=identifier).number])


def test_changed_text_is_ranked_in_the_next_round(matter, review, rae):
    train(review.pk)
    revise(matter, "golf3", text="pipeline leak")
    train(review.pk)
    assert rae.next(1) == ["golf3"]


def test_what_is_set_aside_is_in_no_queue_until_it_is_brought_back(matter, review, rae):
    revise(matter, "pipe0", set_aside=True)
    assert "pipe0" not in rae.next(200) + rae.next(queue="no-text")
    assert rae.get()["documents"] == 59
    revise(matter, "pipe0", set_aside=False)
    train(review.pk)
    assert "pipe0" in rae.next(200)


@pytest.mark.usefixtures("unconfined")
def test_a_withdrawn_document_is_gone_at_once_and_its_id_is_free(matter, review, rae, add_texts):
    (held,) = rae.next(1)
    withdraw(matter, held)
    rest = rae.next(200) + rae.next(queue="no-text")
    assert len(rest) == rae.get()["documents"] == 59
    rae.decide(held, status=404)
    add_texts(**{held: "loaded again"})
    rae.decide(held)


@pytest.mark.usefixtures("unconfined")
def test_a_coded_document_cannot_be_withdrawn(matter, rae):
    rae.decide("pipe0")
    with pytest.raises(Refusal, match="pipe0 has been coded"):
        withdraw(matter, "pipe0")
