import pytest
from django.test import Client

from apps.matters.accounts import create_user
from apps.matters.jobs import create_job
from apps.matters.matters import create_matter
from apps.matters.members import set_role
from apps.matters.models import Matter, Role
from apps.matters.writes import writing

METHODS = ["get", "post", "put", "patch", "delete"]
API = "/api/v1/matters/acme/"


@pytest.fixture
def outsider(matter):
    user = create_user("otto")
    set_role(create_matter(name="Other"), user, Role.ADMIN, actor=None)
    return user


def test_a_hidden_and_an_absent_matter_answer_alike(outsider, api_as, pages_as):
    """Each route is tried by every role in tests/access."""
    for client, path in [(api_as(outsider), "/api/v1/matters/{}/documents/"), (pages_as(outsider), "/matters/{}/")]:
        for method in METHODS:
            hidden, absent = (getattr(client, method)(path.format(slug)) for slug in ("acme", "none"))
            assert (hidden.status_code, absent.status_code, len(hidden.content)) == (404, 404, len(absent.content))


def test_a_supervisor_cannot_administer(supervisor, api_as):
    api, own = api_as(supervisor), supervisor.memberships.get()
    answers = [
        api.patch(API, {"name": "Mine"}),
        api.put(f"{API}members/{own.pk}/", {"role": "admin"}),
        api.post(API + "invitations/", {"role": "admin"}),
        api.post("/api/v1/matters/", {"name": "Mine"}),
    ]
    assert [answer.status_code for answer in answers] == [404] * 4


def test_another_matters_rows_cannot_be_reached_through_ones_own(matter, reviewer, outsider, api_as, pages_as):
    with writing(matter, None) as write:
        job = create_job(write, "load", title="Secret", arguments={}, send=False)
    api, pages, membership = api_as(outsider), pages_as(outsider), reviewer.memberships.get()
    answers = [
        api.get(f"/api/v1/matters/other/jobs/{job.pk}/"),
        api.delete(f"/api/v1/matters/other/members/{membership.pk}/"),
        api.get(f"/api/v1/matters/other/jobs/{10**30}/"),
        pages.get(f"/matters/other/jobs/{job.pk}/"),
        pages.post(f"/matters/other/people/{membership.pk}/", {"remove": ""}),
    ]
    assert [answer.status_code for answer in answers] == [404] * 5


def test_lists_hold_only_ones_own_matters_and_a_site_admins_hold_all(outsider, api_as, pages_as):
    def listed(user):
        return [row["slug"] for row in api_as(user).get("/api/v1/matters/").json()["results"]]

    assert listed(outsider) == ["other"]
    assert b"Acme" not in pages_as(outsider).get("/").content
    assert listed(create_user("root", site_admin=True)) == ["acme", "other"]


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ({"name": "Acme"}, 409, "exists already"),
        ({"name": "株式会社"}, 400, "short name"),
        ({"name": "New", "time_zone": "Mars/Olympus"}, 400, "not a time zone"),
        ({"name": "New", "time_zone": "America"}, 400, "not a time zone"),
        ({"name": "New\0"}, 400, "Null characters"),
        ({"name": "New", "slug": 10**30}, 400, "too large"),
        ([], 400, "Expected a dictionary"),
    ],
)
def test_a_bad_matter_is_refused_with_the_reason(matter, api_as, body, status, reason):
    answer = api_as(create_user("root", site_admin=True)).post("/api/v1/matters/", body)
    assert (answer.status_code, Matter.objects.count()) == (status, 1)
    assert reason in answer.text


def test_changing_the_name_keeps_the_time_zone(admin, api_as):
    api = api_as(admin)
    api.patch(API, {"time_zone": "Asia/Tokyo"})
    assert api.patch(API, {"name": "Renamed"}).json()["time_zone"] == "Asia/Tokyo"


def test_names_stay_text_and_pages_are_not_cached(admin, api_as, pages_as):
    api_as(admin).patch(API, {"name": "<b>Acme</b>"})
    for path in ("/", "/matters/acme/audit/", "/matters/acme/people/"):
        page = pages_as(admin).get(path)
        assert "&lt;b&gt;Acme" in page.text and "<b>Acme" not in page.text
        assert "no-store" in page["Cache-Control"]
        assert "default-src 'self'" in page["Content-Security-Policy"]


def test_a_form_from_another_site_is_refused(admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)
    assert client.post("/matters/acme/people/", {"role": "admin"}).status_code == 403
    assert client.post(API + "invitations/", {"role": "admin"}).status_code == 403
