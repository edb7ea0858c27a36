"""No document is lost from a review because its scope names an analysis."""

import pytest

from apps.analytics.analyses import analyze
from apps.analytics.clusters.clusterings import create_clustering
from apps.analytics.clusters.reading import clusters_of
from apps.analytics.people.rulings import merge_people
from apps.analytics.topics.choosing import choose_topics
from apps.documents.builders import build_derived
from apps.documents.revising import withdraw_documents
from apps.matters.errors import Refusal
from apps.matters.jobs import run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from apps.modeling.scopes import change_scope, scope_of
from apps.search.core.term_lists import TermList
from apps.search.models import RuleBase
from apps.search.rules.bases import add_rule, save_base
from apps.search.searching import BadQuery, Searcher
from apps.search.terms.reports import run_again, start_report
from tests.analytics.test_clusters import found, key_of, texts
from tests.analytics.test_threads import ANSWERED, ASKED, add, ids, mail

API = "/api/v1/matters/acme"
MEMO = " ".join(f"word{n}" for n in range(60))


@pytest.fixture
def scoped(matter, supervisor, api_as):
    def start(query):
        name = f"Search {matter.saved_searches.count()}"
        saved = api_as(supervisor).post(f"{API}/saved-searches/", {"name": name, "query": query}, format="json").json()
        review = create_review(matter, name=name, request="pipeline", certify=False, actor=None)
        change_scope(review, search=saved["id"], actor=supervisor)
        return review

    return start


def state(review):
    review.refresh_from_db()
    return ids(review.matter, scope_of(review)), review.scope_trouble


@pytest.mark.usefixtures("unconfined")
def test_a_scope_says_that_it_waits_and_then_grows(matter, add_texts, scoped, reviewer, pages_as, api_as):
    add_texts(a=MEMO, b=MEMO, ssn="SSN 219-09-9998")
    analyze(matter, silent, ["duplicates", "personal"])
    copies = [scoped(query) for query in ("duplicate:textual", "duplicateof:a", "nearduplicateof:a", "neargroup:a")]
    personal = scoped("personal:ssn")

    def told():
        asked = {"q": 'saved:"Search 0"'}
        on_page = "yet to read 2 new" in pages_as(reviewer).get("/matters/acme/search/", asked).text
        return on_page, len(api_as(reviewer).get(f"{API}/search/", asked).json()["caveats"])

    add_texts(c=MEMO, ssn2="SSN 219-09-9997")
    assert state(personal) == ({"ssn", "ssn2"}, "")
    assert all("yet to read 2 new" in state(review)[1] for review in copies)
    assert told() == (True, 1)
    analyze(matter, silent, ["duplicates"])
    assert [state(review) for review in copies] == [({"a", "b", "c"}, "")] * 4
    assert told() == (False, 0)


def test_scopes_by_thread_and_person_grow(matter, scoped, supervisor):
    add(matter, mail("ask", "ann", 9, ASKED), mail("other", "cy", 8, "Lunch is at noon."))
    analyze(matter, silent, ["threads", "people"])
    reviews = [scoped(query) for query in ("thread:ask", "inclusive:no", "sentby:ann@x.com")]
    add(matter, mail("yes", "bo", 10, ANSWERED))
    analyze(matter, silent, ["threads", "people"])
    merge_people(matter, ["ann@x.com", "bo@x.com"], actor=supervisor)
    assert [state(review) for review in reviews] == [({"ask", "yes"}, ""), ({"ask"}, ""), ({"ask", "yes"}, "")]

    unsuppressed = scoped("NOT inclusive:no")
    with writing(matter, None) as write:
        withdraw_documents(write, [2])
    build_derived(matter, silent)
    assert state(unsuppressed) == ({"ask", "other"}, "")


def test_new_numbers_never_give_a_saved_search_another_meaning(matter, add_texts, scoped):
    add_texts(**texts(range(5)))
    analyze(matter, silent, ["clusters", "topics"])
    further = create_clustering(matter, k=2, actor=None)
    run_job(further.job)
    key, pipes = key_of(matter, "pipe0"), {f"pipe{n}" for n in range(5)}
    topic = next(n for n in range(1, 9) if "pipe0" in found(matter, f"topic:{n}"))
    by_cluster, by_topic = scoped(f"“pipeline” OR cluster:({key} OR none)"), scoped(f'topic:"{topic}"')
    numbering = clusters_of(matter).numbering
    assert matter.saved_searches.get(name="Search 0").query == f"“pipeline” OR cluster:({key}@{numbering} OR none)"
    analyze(matter, silent, ["clusters"], afresh=True)
    assert found(matter, 'saved:"Search 0"') == pipes
    add_texts(late="leak valves welding corrosion pressure")
    assert "late" in state(by_cluster)[0] & state(by_topic)[0]

    add_texts(**{f"soup{n}": "soup salad dessert menu" for n in range(30)})
    before = [state(review)[0] for review in (by_cluster, by_topic)]
    choose_topics(matter, 2, actor=None)
    build_derived(matter, silent, "rebuild")
    assert not any(cluster.terms for cluster in clusters_of(matter, further).by_key.values())
    analyze(matter, silent, ["clusters", "topics"])
    assert clusters_of(matter, further).by_key["1"].terms
    for review, documents in zip((by_cluster, by_topic), before, strict=True):
        assert state(review)[0] == documents and "other numbers" in state(review)[1]
        with pytest.raises(BadQuery, match="other numbers"):
            found(matter, f'saved:"{review.name}"')


def test_rule_bases_and_term_lists_keep_their_numbering(matter, add_texts):
    add_texts(**texts(range(5)))
    analyze(matter, silent, ["clusters", "topics"])
    cluster = f"cluster:{key_of(matter, 'pipe0')}"
    pinned = f"{cluster}@{clusters_of(matter).numbering}"
    base = save_base(RuleBase(matter=matter), name="Pipes", scope=cluster, actor=None)
    base = add_rule(base, "topic:1", weight=1, actor=None)
    assert base.scope == pinned and base.rules[0]["query"].startswith("topic:1@")
    with pytest.raises(Refusal, match="already has"):
        add_rule(base, "topic:1", weight=1, actor=None)
    mistakes = ["cluster:999", "topic:(1"]
    report = start_report(matter, TermList([cluster, *mistakes]), scope=cluster, actor=None)
    assert (report.scope, report.terms) == (pinned, [pinned, *mistakes])
    assert run_again(report, adding=[cluster], actor=None).terms == report.terms

    choose_topics(matter, 2, actor=None)
    analyze(matter, silent, ["topics"])
    with pytest.raises(BadQuery, match="other numbers"):
        Searcher(matter, supervises=True).search(f"rulebase:{base.pk}")
