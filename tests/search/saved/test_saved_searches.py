import pytest

from apps.modeling.rounds import run_round
from apps.search.searching import BadQuery

URL = "/api/v1/matters/acme/saved-searches/"


def test_a_saved_search_is_part_of_others_and_is_run_afresh(review, save, found, add_texts, sam):
    inner = save("Weld  seams", "weld seam")
    save("Outer", 'saved:"weld seams" AND NOT pipeline')
    add_texts(late="a weld seam")
    assert found("saved:OUTER") == {"late", *(f"weld{n}" for n in range(10))}
    sam.patch(f"{URL}{inner}/", {"query": "golfxz"})
    assert found("saved:outer") == {"golf1"}
    with pytest.raises(BadQuery, match="Did you mean 'Outer'"):
        found("saved:outter")
    assert review.matter.audit_entries.filter(event="search.saved").last().details["before"]["query"] == "weld seam"


def test_what_would_break_a_search_or_a_review_is_refused(review, save, sam, scope_to):
    a, b, scope = save("a", "golf"), save("b", "saved:a"), scope_to("tax")
    for answer, reason in [
        (sam.patch(f"{URL}{a}/", {"query": "saved:a"}), "cannot contain itself"),
        (sam.patch(f"{URL}{a}/", {"query": "golf OR NOT saved:b"}), "cannot contain itself"),
        (sam.patch(f"{URL}{a}/", {"name": "c"}), "'b' contains it"),
        (sam.delete(f"{URL}{a}/"), "'b' contains it"),
        (sam.delete(f"{URL}{scope}/"), "scope of the review 'Leaks'"),
        (sam.post(URL, {"name": "B", "query": ""}), "already"),
        (sam.post(URL, {"name": "d", "query": "golf AND"}), "At character"),
    ]:
        assert answer.status_code in (400, 409) and reason in answer.json()["detail"]
    assert [sam.delete(f"{URL}{pk}/").status_code for pk in (b, a, a)] == [204, 204, 404]


def test_scores_do_not_reach_a_reviewer_through_a_saved_search(review, save, sam, found, reviewer, api_as, pages_as):
    run_round(review)
    rae, pages = api_as(reviewer), pages_as(reviewer)
    inner = save("Inner", "golf")
    outer = save("Wrapper", "saved:inner", client=rae)
    assert len(found("saved:wrapper", supervises=False)) == 10
    sam.patch(f"{URL}{inner}/", {"query": "score:>-9"})

    assert len(found("saved:wrapper")) == 60
    assert rae.get(URL).json()["results"] == []
    assert "Wrapper" not in pages.get("/matters/acme/saved-searches/").text
    for pk in (inner, outer):
        answers = [rae.get(f"{URL}{pk}/"), pages.get(f"/matters/acme/saved-searches/{pk}/count/")]
        assert [answer.status_code for answer in answers] == [404, 404]
    for query in ("saved:wrapper", "saved:inner", f"scope:{review.pk}"):
        with pytest.raises(BadQuery, match="There is no"):
            found(query, supervises=False)


def test_a_reviewer_changes_only_their_own(review, save, reviewer, api_as):
    rae = api_as(reviewer)
    theirs, own = save("Theirs", "golf"), save("Own", "tax", client=rae)
    assert [rae.patch(f"{URL}{pk}/", {"query": "soup"}).status_code for pk in (theirs, own)] == [400, 200]
    assert [rae.delete(f"{URL}{pk}/").status_code for pk in (theirs, own)] == [400, 204]


def test_the_pages_save_a_search_and_start_a_review_of_it(review, supervisor, pages_as, matter):
    pages = pages_as(supervisor)
    assert "At character" in pages.post("/matters/acme/saved-searches/new/", {"name": "x", "query": "(golf"}).text
    listed = pages.post("/matters/acme/saved-searches/new/", {"name": "<b>Golf", "query": "golf"}, follow=True).text
    assert "&lt;b&gt;Golf" in listed and "<b>Golf" not in listed
    form = {"name": "Linear", "request": "games", "scope": matter.saved_searches.get().pk, "order": "plain"}
    dashboard = pages.post("/matters/acme/reviews/new/", form, follow=True)
    assert "Of 60 collected, 10 are in scope and 50 culled." in dashboard.text
    scope = dashboard.request["PATH_INFO"] + "scope/"
    assert "Sample the culled" in pages.get(scope).text
