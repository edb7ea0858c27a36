"""Every page and API route of the review loop, as each kind of person."""

import pytest
from django.core.management import call_command

from apps.documents.models import Document
from apps.matters.accounts import create_user
from apps.modeling.rounds import run_round

HOSTILE = "<script>alert(1)</script>"
REVIEWERS_PAGES = [
    *("", "search/", "documents/0/", "documents/0/text/3/", "history/", "questions/"),
    *("search/help/", "search/columns/", "search/expansions/", "search/results/0/", "search/results/0/snippet/"),
    *("reviews/{}/code/", "reviews/{}/code/empty/"),
]
SUPERVISORS_PAGES = ["fields/", "fields/new/", "imports/", "reviews/new/", "reviews/{}/"]
SUPERVISORS_PAGES += ["reviews/{}/request/", "reviews/{}/settings/", "reviews/{}/missed/"]
REVIEWERS_ROUTES = [
    *("documents/", "documents/pipe0/", "documents/pipe0/text/", "documents/pipe0/coding/", "fields/", "decisions/"),
    *("questions/", "reviews/", "reviews/{}/", "reviews/{}/requests/", "reviews/{}/remaining/"),
]
SUPERVISORS_ROUTES = ["documents/pipe0/scores/", "reviews/{}/rounds/", "reviews/{}/dashboard/"]
SUPERVISORS_ROUTES += ["reviews/{}/dashboard/gain.csv", "reviews/{}/missed/?found=9", "reviews/{}/missed.csv?found=9"]
SUPERVISORS_PAGES += [
    f"reviews/{{}}/{page}/" for page in ("certificate", "certificate/settings", "certificate/unopenable")
]
SUPERVISORS_ROUTES += ["reviews/{}/certificate/"]


@pytest.mark.parametrize("who", ["stranger", "reviewer", "supervisor"])
@pytest.mark.usefixtures("unconfined")
def test_what_a_person_may_not_see_answers_404(who, request, review, pages_as, api_as):
    user = create_user(who) if who == "stranger" else request.getfixturevalue(who)
    for client, root, reviewers, supervisors in [
        (pages_as(user), "/matters/acme/", REVIEWERS_PAGES, SUPERVISORS_PAGES),
        (api_as(user), "/api/v1/matters/acme/", REVIEWERS_ROUTES, SUPERVISORS_ROUTES),
    ]:
        allowed = {"stranger": [], "reviewer": reviewers, "supervisor": reviewers + supervisors}[who]
        answers = {path: client.get(root + path.format(review.pk)).status_code for path in reviewers + supervisors}
        assert answers == {path: 200 if path in allowed else 404 for path in answers}


@pytest.mark.parametrize("path", ["fields/", "imports/", "reviews/", "reviews/{}/requests/"])
def test_a_reviewer_sets_nothing_up(path, review, api_as, reviewer):
    assert api_as(reviewer).post("/api/v1/matters/acme/" + path.format(review.pk), {}).status_code == 404


def test_only_supervisors_see_a_score(review, pages_as, reviewer, supervisor):
    run_round(review)
    assert "score" in pages_as(supervisor).get("/matters/acme/documents/0/").text
    assert "score" not in pages_as(reviewer).get("/matters/acme/documents/0/").text


def test_users_text_stays_text_on_every_page(review, desk, pages_as, supervisor):
    Document.objects.update(subject=HOSTILE, sender=HOSTILE, metadata={HOSTILE: HOSTILE})
    sam = desk(supervisor)
    sam.client.patch(sam.url, {"name": HOSTILE})
    sam.client.post(f"{sam.matter_url}fields/", {"name": HOSTILE, "kind": "choice", "choices": [HOSTILE]})
    sam.post("requests/", 201, request=HOSTILE, guidance=HOSTILE, change="wording")
    sam.decide("pipe0", values={"Notes": HOSTILE, HOSTILE: HOSTILE})
    sam.post("questions/", 201, document="pipe0", text=HOSTILE)
    client = pages_as(supervisor)
    pages = [client.get("/matters/acme/" + path.format(review.pk)).text for path in REVIEWERS_PAGES + SUPERVISORS_PAGES]
    pages.append(sam.post("next/", 200, html=True)["documents"][0]["html"])
    assert sum("&lt;script&gt;" in page for page in pages) > 10
    assert not any(HOSTILE in page for page in pages)


def test_an_empty_matter_names_the_next_step(matter, add_texts, pages_as, admin):
    assert "Load documents" in pages_as(admin).get("/matters/acme/").text
    add_texts(one="a word")
    assert "Start a review" in pages_as(admin).get("/matters/acme/").text


@pytest.mark.usefixtures("unconfined")
def test_a_long_text_comes_whole_in_parts(add_texts, api_as, reviewer):
    whole = "".join(f"línea {n}\n" for n in range(30_000))
    add_texts(**{"a/b": whole})
    api, parts, offset = api_as(reviewer), [], 0
    while offset is not None:
        part = api.get("/api/v1/matters/acme/documents/a/b/text/", {"offset": offset}).json()
        parts.append(part["text"])
        offset = part["next_offset"]
    assert len(parts) > 1
    assert "".join(parts) == whole


def test_the_api_schema_is_valid_and_has_the_loop(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/matters/{matter}/reviews/{id}/next/" in (tmp_path / "schema.yml").read_text()
