from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from apps.matters.accounts import create_user
from apps.matters.members import set_role
from apps.matters.models import Matter, Role
from apps.workspace.keeping import deleting, restoring, sweeping
from apps.workspace.keeping.operations import run_operation
from apps.workspace.models import Operation
from apps.workspace.tasks import operate
from tests.keeping.observing import observed
from tests.keeping.samples import all_files, all_rows


class Crash(BaseException):
    pass


def crash(*_):
    raise Crash


def test_a_matter_is_archived_deleted_and_restored_from_the_pages(loaded, run, pages_as, api_as, data, monkeypatch):
    ada, root = create_user("ada"), create_user("root", site_admin=True)
    loaded("neighbour")
    pages, api, hers = pages_as(root), api_as(root), pages_as(ada)
    passing = ["workspace.Operation", "matters.SiteEvent", "matters.ApiToken"]
    rows, files = all_rows(but=passing), all_files(data)
    matter = loaded("acme")
    set_role(matter, ada, Role.ADMIN, actor=None)
    before = observed(matter)
    assert "No archives on the server" in pages.get("/archives/").text
    assert "Waiting for a worker" in pages.post("/archives/", {"matter": "acme"}, follow=True).text
    assert api.post("/api/v1/matters/acme/deletion/", {"confirm": "acme"}).status_code == 409
    archived = run_operation(Operation.objects.first())
    content = b"".join(api.get(f"/api/v1/archives/{archived.file}/").streaming_content)

    assert "last archived" in hers.get("/matters/acme/delete/").text
    assert "Nothing was deleted" in hers.post("/matters/acme/delete/", {"confirm": "Acme"}).text
    with pytest.raises(CommandError, match="Nothing was deleted"):
        run("delete", "acme")
    assert "is closed to everyone" in hers.post("/matters/acme/delete/", {"confirm": "acme"}, follow=True).text
    assert hers.get("/matters/acme/").status_code == pages.get("/matters/acme/").status_code == 404
    assert [each["slug"] for each in api.get("/api/v1/matters/").json()["results"]] == ["neighbour"]

    # The worker dies between the rows and the files, and the sweeper has another go on.
    monkeypatch.setattr(deleting, "ROWS_AT_ONCE", 1)
    with monkeypatch.context() as dying, pytest.raises(Crash):
        dying.setattr(deleting, "remove_files", crash)
        run_operation(Operation.objects.first())
    assert matter.folder.exists()
    Operation.objects.update(sent_at=timezone.now() - timedelta(minutes=1))
    monkeypatch.setattr(sweeping, "send", lambda operation: operate(operation.pk))
    sweeping.resend_lapsed_operations()
    assert (all_rows(but=passing), all_files(data)) == (rows, files) and not matter.folder.exists()
    record = api.get("/api/v1/operations/").json()["results"][0]
    assert [record[name] for name in ("kind", "slug", "actor", "state")] == ["delete", "acme", "ada", "done"]
    assert record["result"]["documents"] == 2 and len(record["result"]["audit_hash"]) == 64

    pages.post("/archives/", {"file": SimpleUploadedFile("cut.tar", content[:3000])})
    failing = pages.post("/archives/files/cut.tar/", {})["Location"]
    run_operation(Operation.objects.first())
    assert "cut.tar is cut short" in pages.get(failing).text
    assert api.delete("/api/v1/archives/cut.tar/").status_code == 204

    # This one dies with all its rows in, and with no chance to take them out.
    restored = pages.post(f"/archives/files/{archived.file}/", {"slug": "again"})["Location"]
    with monkeypatch.context() as dying, pytest.raises(Crash):
        dying.setattr(restoring, "build_derived", crash)
        dying.setattr("apps.workspace.keeping.operations.purge", crash)
        run_operation(Operation.objects.first())
    assert Matter._base_manager.count() == 2 and Matter.objects.count() == 1 and not ada.memberships.exists()
    assert run_operation(Operation.objects.first()).error == ""
    assert "ada is the same account" in pages.get(restored).text and hers.get("/matters/again/").status_code == 200
    assert observed(Matter.objects.get(slug="again")) == before and len(list(data.glob("matters/*"))) == 2
