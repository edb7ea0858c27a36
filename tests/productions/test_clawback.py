import hashlib
import io
import zipfile

import pytest
from pypdfium2 import PdfDocument
from python_calamine import CalamineWorkbook

from apps.documents.builders import build_derived
from apps.documents.models import Document
from apps.ingest.loads import load_paths
from apps.matters.access import access_matter
from apps.matters.models import Role
from apps.matters.progress import silent
from apps.modeling.reviews import create_review
from apps.productions.core.specification import Specification
from apps.productions.privilege.log import logged
from apps.productions.redaction.changing import finish_redacting, redact_found
from apps.productions.redaction.preparing import prepare
from apps.productions.volumes.staging import finalise_volume, stage_volume
from tests.crawling import crawl
from tests.ingest.samples import mail, put
from tests.productions.cases import Case
from tests.productions.counsel import ADVICE, API, PAGES, Counsel


@pytest.fixture
def counsel(matter, supervisor, api_as):
    return Counsel(matter, api_as(supervisor))


def files_in(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def words_in(files):
    pages = [page for name, data in files.items() if name.endswith(".pdf") for page in PdfDocument(data)]
    return b" ".join([*files.values(), *(page.get_textpage().get_text_bounded().encode() for page in pages)]).lower()


def test_a_clawback_reaches_every_copy_and_replaces_it(matter, supervisor, member, counsel, api_as, pages_as, tmp_path):
    put(tmp_path, {"a.eml": mail("Cover", "Please file this.", {"wombat.txt": ADVICE.encode()})})
    put(
        tmp_path,
        {"b.eml": mail("Forward", f"Bob, the picnic is off.\n\n{ADVICE}"), "c.eml": mail("Lunch", "Soup today")},
    )
    load_paths(matter, sorted(tmp_path.iterdir()), custodian="ann")
    case, guest = Case(matter, supervisor), api_as(member("gus", Role.GUEST))
    cover, advice, forward, lunch = documents = list(Document.objects.of(matter))
    for document in documents:
        case.code(document.identifier, Responsive=True)
    case.screen()
    natives = Specification(natives=("email",))
    volume = stage_volume(matter, query="", prefix="ACME", specification=natives, actor=supervisor)
    counsel.work()
    finalise_volume(volume, recipient="Brill LLP", actor=supervisor)
    review = create_review(matter, name="Leaks", request="corrosion", certify=False, actor=None)
    counsel.post("releases/", review=review.pk, name="Seeds", guests=["gus"])
    original = files_in(counsel.get(f"productions/volumes/{volume.pk}/download/"))
    assert b"zanzibar" in words_in(original) and "NATIVES/001/ACME0000001.eml" in original

    for typed in ("*", "ACME0000099", "ACME0000001.."):
        assert "neither a Bates number" in counsel.refusal("clawbacks/", documents=[typed], reason="Advice")
    for number, typed in enumerate(
        ["acme0000002-04", "ACME2 to ACME3; ACME 4", "ACME0000002 ACME0000003 ACME0000004"], 1
    ):
        assert counsel.client.post(f"{API}clawbacks/", {"documents": [typed], "reason": "A slip"}).status_code == 202
        assert len(counsel.get(f"clawbacks/{number}/")["documents"]) == 3
        counsel.client.delete(f"{API}clawbacks/{number}/")
    matter.jobs.filter(state="waiting").update(state="done")
    counsel.post("clawbacks/", documents=["ACME0000002"], reason="It is advice.")
    found = {each["document"]: each["relation"] for each in counsel.get("clawbacks/4/")["documents"]}
    assert found == {advice.identifier: "named", forward.identifier: "passage", cover.identifier: "parent"}
    treatments = {advice.identifier: "withhold", forward.identifier: "redact"}
    assert "for each document" in counsel.refusal("clawbacks/4/confirm/", treatments=treatments, basis=["Work product"])
    assert "basis" in counsel.refusal("clawbacks/4/confirm/", treatments=treatments, others="leave")
    counsel.post("clawbacks/4/confirm/", treatments=treatments, others="leave", basis=["Attorney-client"])

    old = crawl(supervisor, matter, changing=True, only=lambda route: "productions/volumes/<" in route)
    assert {visit.status for visit in old if visit.route.endswith(("download/", "<int:counter>/"))} == {302, 405, 409}
    assert [row["heading"]["title"] for row in guest.get(f"{API}guest/releases/1/documents/").json()["results"]] == [
        "Lunch"
    ]
    assert set(logged(matter)) == {advice.number, forward.number}
    book = CalamineWorkbook.from_filelike(io.BytesIO(counsel.get("clawbacks/4/notice.xlsx")))
    _, *notice = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[:3] for row in notice[:3]] == [["Brill LLP", "VOL001", f"ACME000000{n}"] for n in (1, 2, 3)]
    assert [row[:2] for row in notice[3:]] == [["gus", "Release 1: Seeds"]] * 3 and notice[0][5] == volume.produced_on

    assert "yet to be redacted" in counsel.refusal("clawbacks/4/replace/")
    prepare(forward)
    access = access_matter(supervisor, "acme")
    redact_found(access, forward, "Attorney-client", query="zanzibar")
    assert "and finished" in counsel.refusal("clawbacks/4/replace/")
    finish_redacting(access, forward)
    counsel.post("clawbacks/4/replace/")
    assert "redacted-carrier" in [each["rule"] for each in counsel.get("clawbacks/4/")["findings"]]
    assert "have not been made" in counsel.refusal("clawbacks/4/volumes/VOL001/corrected.zip", "get")
    redact_found(access, forward, "Attorney-client", query=f'"{ADVICE}"')
    finish_redacting(access, forward)
    counsel.post("clawbacks/4/replace/")
    assert "Download VOL001, corrected" in pages_as(supervisor).get(f"{PAGES}clawbacks/4/").text

    assert f"{PAGES}clawbacks/4/" in pages_as(supervisor).get(f"{PAGES}productions/volumes/{volume.pk}/").text
    tallied = counsel.get("privilege-log/reconciliation/")["volumes"]
    assert [(each["withheld"], each["redacted"]) for each in tallied] == [(1, 1)]

    overlay = files_in(counsel.get("clawbacks/4/volumes/VOL001/replacements.zip"))
    whole = files_in(counsel.get("clawbacks/4/volumes/VOL001/corrected.zip"))
    for files, count in ((overlay, 3), (whole, 4)):
        assert not any(word in words_in(files) for word in (b"zanzibar", b"treble", b"wombat"))
        assert b"picnic" in words_in(files) and b"please file this" in words_in(files)
        numbers = [f"ACME000000{n}" for n in range(1, count + 1)]
        assert [line[:11] for line in files["DATA/VOL001.opt"].decode().splitlines()] == numbers
        assert [line[1:12] for line in files["DATA/VOL001.dat"].decode().splitlines()[1:]] == numbers
        listed = {line[66:]: line[:64] for line in files.pop("MANIFEST.sha256").decode().splitlines()}
        assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert [name for name in whole if name.startswith("NATIVES")] == ["NATIVES/001/ACME0000004.eml"]

    # Guests may have it again, and only as it is redacted.
    counsel.post("releases/", review=review.pk, name="Again", guests=["gus"], query="picnic")
    shown = guest.get(f"{API}guest/releases/2/documents/1/")
    assert "picnic" in shown.text and "zanzibar" not in shown.text and shown.json()["redacted"]
    assert guest.get(f"{API}guest/releases/2/documents/1/pages/1/")["Content-Type"] == "image/jpeg"

    # A second clawback of the same volume builds on the first.
    case.code(lunch.identifier, Privilege="Withhold")
    assert "Claw them back" in counsel.refusal("clawbacks/4/volumes/VOL001/corrected.zip", "get")
    counsel.post("clawbacks/", documents=[lunch.identifier], reason="It too.")
    counsel.post("clawbacks/5/confirm/", others="withhold", basis=["Work product"])
    words = words_in(files_in(counsel.get("clawbacks/5/volumes/VOL001/corrected.zip")))
    assert b"picnic" in words and b"soup" not in words and b"zanzibar" not in words
    redact_found(access, forward, "Attorney-client", query="picnic")
    assert guest.get(f"{API}guest/releases/2/documents/1/").status_code == 404
    assert "Make them again" in counsel.refusal("clawbacks/4/volumes/VOL001/replacements.zip", "get")
    build_derived(matter, silent)
    assert counsel.faults() == []
    (matter.clawbacks.get(number=5).corrections.get().root / "DATA/VOL001.opt").write_text("")
    assert counsel.faults() == [
        "DATA/VOL001.opt of the replacements for VOL001 by Clawback 5 is missing or was altered."
    ]
