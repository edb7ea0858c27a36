import pytest

from apps.analytics.analyses import analyze
from apps.analytics.topics.reading import topics_of
from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.search.searching import BadQuery, Searcher


def found(matter, query):
    numbers = list(Searcher(matter, False).search(query).documents)
    return sorted(Document.objects.numbered(matter, numbers).values_list("identifier", flat=True))


@pytest.mark.usefixtures("unconfined")
def test_topics_are_labelled_searched_and_follow_loads(matter, fit, add_texts, reviewer, api_as):
    with pytest.raises(BadQuery, match="not been analysed"):
        found(matter, "topic:1")
    fit()
    listed = api_as(reviewer).get("/api/v1/matters/acme/topics/").json()
    [weld] = [topic for topic in listed["topics"] if "welding" in topic["words"]]
    assert (sorted(weld["words"]), weld["documents"]) == (["faulty", "seams", "welding"], 4)
    welds = [f"weld{n}" for n in range(4)]
    assert found(matter, weld["query"]) == found(matter, "topic:Seams") == welds
    assert (found(matter, "topic:none"), listed["without_topic"]) == (["blank"], 1)
    for wrong in ("topic:0", "topic:5", "topic:zebra"):
        with pytest.raises(BadQuery, match=r"[Nn]o topic"):
            found(matter, wrong)

    fit(afresh=True)
    add_texts(late="a faulty seam")
    assert found(matter, weld["query"]) == ["late", *welds]  # Before the analysis has caught up,
    analyze(matter, silent, ["topics"])
    assert found(matter, weld["query"]) == ["late", *welds]  # and after.

    add_texts(**{f"tax{n}": "Tax forms are due" for n in range(9)})
    analyze(matter, silent, ["topics"])
    assert len(found(matter, "topic:forms")) == 9
    with pytest.raises(BadQuery, match="fitted again"):
        found(matter, weld["query"])


def test_a_supervisor_chooses_the_number(matter, fit, supervisor, reviewer, pages_as, api_as):
    fit()
    pages, page = pages_as(supervisor), f"{matter.get_absolute_url()}topics/"
    assert api_as(reviewer).post("/api/v1/matters/acme/topics/", {"count": 2}).status_code == 404
    for wrong in ("1", "many"):
        assert "from 2 to 300" in pages.post(f"{page}choose/", {"count": wrong}, HTTP_REFERER=page, follow=True).text
    assert "fitted again, with 2 topics" in pages.post(f"{page}choose/", {"count": "2"}, follow=True).text
    analyze(matter, silent, ["topics"])
    assert len(topics_of(matter)) == 2
    assert matter.audit_entries.filter(event="topics.chosen", actor=supervisor).count() == 1


def test_documents_with_no_word_in_common_have_no_topics(matter, add_texts):
    add_texts(one="alpha", two="omega")
    assert analyze(matter, silent, ["topics"]) == {"Topics": "0 topics"}
    assert found(matter, "topic:none") == ["one", "two"]


def test_a_word_is_spelled_out_though_only_subjects_or_the_ends_of_long_texts_have_it(matter, fit, add_texts):
    with writing(matter, None) as write:
        add_documents(write, [NewDocument(Content(kind="email", subject="Overtime", text="Rota")) for _ in range(4)])
    add_texts(**{f"long{n}": "of the " * 1000 + "electricity" for n in range(4)})
    fit(6)
    assert {"overtime", "electricity"} <= {word for words in topics_of(matter).words for word in words}
