"""From a search to a downloaded volume, by the pages and the API, and finding its numbers afterwards."""

import io
import json
import zipfile

import pytest

from apps.documents.exporting import export_documents
from apps.matters.jobs import ACTIVE, run_job
from apps.search.searching import Searcher
from tests.productions.cases import Case
from tests.productions.test_carried_text import ADVICE

PAGES, API = "/matters/acme/productions/", "/api/v1/matters/acme/productions/"
HOSTILE = "<script>alert(1)</script>"


@pytest.mark.usefixtures("unconfined")
def test_a_production_goes_from_its_check_to_a_download(matter, supervisor, reviewer, pages_as, api_as):
    case, pages, api = Case(matter, supervisor), pages_as(supervisor), api_as(supervisor)
    case.add("cover", "A long one.\n" * 90, subject=HOSTILE)
    case.add("memo", ADVICE, under="cover", kind="text")
    case.add("forward", f"Read this. {ADVICE}", subject=HOSTILE)
    case.add("spare", "Not in the search.")
    case.code("memo", Privilege="Withhold")
    case.settle()
    case.screen()

    def work():
        while job := matter.jobs.filter(state__in=ACTIVE, kind__startswith="production").first():
            assert not run_job(job).error

    def search(query, supervises=True):
        return case.named(Searcher(matter, supervises).search(query).documents)

    def page(address, **posted):
        response = pages.post(address, posted, follow=True) if posted else pages.get(address, follow=True)
        assert response.status_code == 200
        assert HOSTILE not in response.text
        return response.text

    assert api.post(f"{API}specifications/", {"name": "x", "choices": {"colur": 1}}, format="json").status_code == 400
    saved = api.post(f"{API}specifications/", {"name": HOSTILE, "choices": {"natives": []}}, format="json").json()
    for tab in ("", "specifications/", f"specifications/{saved['id']}/", "overlays/", "outstanding/"):
        page(PAGES + tab)
        assert pages_as(reviewer).get(PAGES + tab).status_code == 404
    assert "finds no documents" in page(f"{PAGES}new/", query="zebra", prefix="ACME")
    page(f"{PAGES}new/", query="id:cover OR id:forward", prefix="ACME2", specification=saved["id"], start=98)
    work()
    asked = api.get(f"{API}checks/").json()["results"][0]
    (finding,), check = asked["findings"], f"{PAGES}checks/{asked['id']}/"
    assert (search(finding["query"]), search(finding["sources_query"])) == ("forward", "memo")
    assert "Stage the volume" not in page(check)
    assert b'"forward"' in b"".join(pages.get(f"{check}findings.csv"))
    assert api.post(f"{API}checks/{asked['id']}/stage/").status_code == 409
    waiver = {"action": "override", "rules": "carrier", "reason": HOSTILE}
    assert "run again since" in page(check, **waiver, seen=asked["checked"] - 1)
    assert "Stage the volume" in page(check, **waiver, seen=asked["checked"])
    page(check, action="stage")
    work()

    volume = matter.volumes.get()
    here, there = f"{PAGES}volumes/{volume.pk}/", f"{API}volumes/{volume.pk}/"
    rows = api.get(f"{there}documents/").json()["results"]
    assert [(row["document"], row["form"]) for row in rows][1:] == [("memo", "withheld"), ("forward", "images")]
    assert "ACME20000098" in page(check)
    assert "A long one." in page(f"{here}pages/?at=ACME20000099")
    assert pages.get(f"{here}pages/99/").content.startswith(b"\xff\xd8")
    assert (search("ACME20000099"), search("ACME20000099", supervises=False)) == ("cover", "")
    assert (search("outstanding:pending"), search("outstanding:unplanned")) == ("cover forward", "spare")

    # What is withheld meanwhile, even outside the volume, is found when it is finalised.
    case.add("draft", "Read this. " + "A long one.\n" * 9)
    case.code("draft", Privilege="Withhold")
    case.settle()
    final = {"recipient": "Brill LLP", "produced_on": "2027-01-04"}
    assert "Tick this" in page(f"{here}finalise/", **final)
    page(f"{here}finalise/", **final, confirmed="on")
    work()
    assert "Blocked by 1 finding" in page(here)
    case.code("draft", Privilege="None", Basis=None, Responsive=False)
    assert api.post(f"{there}finalise/", final).status_code == 202
    work()
    assert api.get(there).json()["state"] == "final"
    assert api.delete(there).status_code == 409
    assert api_as(reviewer).get(f"{there}download/").status_code == 404
    names = zipfile.ZipFile(io.BytesIO(b"".join(pages.post(f"{here}download/")))).namelist()
    assert "VOL001/IMAGES/001/ACME20000098.pdf" in names

    slip, last = rows[1]["begin"], rows[2]["begin"]
    assert search(f"bates:ACME20000099..{slip}", supervises=False) == "cover memo"
    assert (search(f"{slip}-{last}"), search("bates:ACME20000097")) == ("memo forward", "")
    assert (search("produced:*"), search("produced:vol001/withheld")) == ("cover forward", "memo")
    assert search("outstanding:yes") == "spare"
    assert "Brill LLP" in page("/matters/acme/documents/2/")
    assert api_as(reviewer).get("/api/v1/matters/acme/documents/forward/productions/").json()[0]["begin"] == last
    listed = api.get("/api/v1/matters/acme/search/", {"q": "id:forward", "columns": "produced_as"})
    assert last in listed.text
    export_documents(matter, out := io.StringIO(), format="jsonl")
    assert [json.loads(line)["produced_as"] for line in out.getvalue().splitlines()][1:4] == [slip, last, None]
