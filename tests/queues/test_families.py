import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.matters.progress import silent
from apps.matters.writes import writing


@pytest.fixture
def add_family(matter, review):
    def add(*contents):
        with writing(matter, None) as write:
            add_documents(write, [NewDocument(content, 0 if n else None) for n, content in enumerate(contents)])
        build_derived(matter, silent)

    return add


@pytest.fixture
def family(add_family):
    add_family(
        Content("email", "cover", text="see attached"),
        Content("pdf", "locked", exception="encrypted: it needs a password"),
        Content("text", "report", text="pipeline leak"),
        Content("image", "logo", set_aside=True),
    )


def test_a_family_goes_to_one_reviewer_its_best_member_first(family, desk, reviewer, supervisor):
    assert desk(reviewer).next(1) == ["report", "cover", "locked"]
    assert not {"cover", "locked"} & {*desk(supervisor).next(200), *desk(supervisor).next(queue="no-text")}


@pytest.mark.usefixtures("unconfined")
def test_a_member_that_is_coded_is_shown_with_its_value_and_not_served(family, desk, reviewer):
    rae = desk(reviewer)
    rae.decide("cover", False)
    answer = rae.post("next/", 200, count=1)
    assert answer["order"] == ["report", "locked"]
    assert answer["documents"][0]["family"] == ["cover", "locked", "report", "logo"]
    assert answer["values"]["cover"] == {"Responsive": False}


def test_a_review_can_serve_documents_singly(family, desk, supervisor):
    sam = desk(supervisor)
    sam.client.patch(sam.url, {"families": False})
    assert sam.next(1) == ["report"]


@pytest.mark.usefixtures("unconfined")
def test_a_document_costs_the_same_however_large_its_family(add_family, pages_as, reviewer):
    costs, client = [], pages_as(reviewer)
    client.get("/matters/acme/documents/0/")
    for first, size in [(60, 2), (62, 300)]:
        add_family(*[Content("text", text="words")] * size)
        with CaptureQueriesContext(connection) as queries:
            page = client.get(f"/matters/acme/documents/{first + 1}/").text
        costs.append(len(queries))
        assert f"Family of {size}" in page
    assert "and 100 more" in page
    assert costs[0] == costs[1]
