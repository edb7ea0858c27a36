"""Unique words are planted in all that is privileged, and sought by every means in all that leaves."""

import io
import shutil
from contextlib import nullcontext

import pytest
from django.core.management import call_command
from pypdf import PdfWriter
from xlsxwriter import Workbook

from apps.documents.models import Document
from apps.ingest.loads import load_paths
from apps.matters.access import access_matter
from apps.matters.models import Role
from apps.modeling.reviews import create_review
from apps.productions.core.imaging.pool import Pool
from apps.productions.redaction import changing, preparing
from apps.productions.volumes import building
from tests.crawling import crawl, holding
from tests.ingest.pictures import scanned_page, written
from tests.ingest.samples import mail, put, zipped
from tests.productions.cases import Case
from tests.productions.counsel import API, Counsel
from tests.productions.searching import Haul
from tests.productions.test_redaction import drawn_page, line

SECRETS = {
    "zanzibar": "a withheld message",
    "platypus": "its subject",
    "quokka": "a withheld attachment",
    "wombat": "its file name",
    "dugong": "a withheld file in a zip, in UTF-16",
    "numbat": "its name",
    "cassowary": "a withheld message that is attached to another",
    "bandicoot": "its subject",
    "axolotl": "a redacted line of a message, and its subject",
    "okapi": "a redacted word of a plain page, and the file's name and title",
    "narwhal": "a redacted word of a rotated page",
    "pangolin": "a redacted word of a scanned page",
    "tapir": "a redacted cell, a formula, a comment and the file's name",
    "echidna": "notes",
    "quillfeather": "the supervisor's name",
}
ON_PAGES = ("harbour", "meadow", "orchard", "lantern")  # Each stands beside a redacted word.
# What is produced, with a means that must find it. Otherwise that means would prove nothing.
CONTROLS = [
    ("bytes", "marigold"),
    ("UTF-16", "foxglove"),
    ("MIME", "primrose"),
    ("zipped XML", "bluebell"),
    *(("OCR", word) for word in ("marigold", *ON_PAGES)),
]
PDF_CONTROLS = [("PDF streams", "begincmap"), *(("pdftotext", word) for word in ("marigold", *ON_PAGES))]


def report():
    writer = PdfWriter()
    drawn_page(writer, line("The meadow okapi grazes"))
    turned = drawn_page(writer, "0 1 -1 0 300 0 cm " + line("The orchard narwhal swims", 10, 250))
    turned.mediabox.top = 180
    turned.rotate(90)
    scanned_page(writer, "The lantern pangolin sleeps")
    writer.add_metadata({"/Title": "okapi"})
    return written(writer)


def workbook():
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Costs")
        sheet.write_row("A1", ["bluebell", "tapir"])
        sheet.write_formula("A2", '=LEN("tapir")', None, 5)
        sheet.write_comment("A1", "Ask about the tapir")
    return file.getvalue()


def collection():
    held = {
        "wombat.txt": b"Counsel fears the quokka reserve is too small.",
        "bundle.zip": zipped({"numbat.txt": "Settle the dugong claim quietly.".encode("utf-16")}),
        "forwarded.eml": mail("Bandicoot", "Our cassowary defence will fail."),
        "okapi report.pdf": report(),
        "tapir costs.xlsx": workbook(),
    }
    return {
        "a.eml": mail("Cover", "The marigold papers are attached.", held),
        "b.eml": mail("Platypus", "The zanzibar clause exposes us to treble damages."),
        "c.eml": mail("Axolotl news", "The harbour axolotl is void."),
        "d.eml": mail("Open", "See the list.", {"list.txt": b"primrose", "wide.txt": "foxglove".encode("utf-16")}),
    }


@pytest.fixture
def pool(monkeypatch):
    """One child process for every step, as starting it takes the most time."""
    with Pool(1) as pool:
        for module in (building, preparing):
            monkeypatch.setattr(module, "Pool", lambda *_, **__: nullcontext(pool))
        yield


@pytest.mark.skipif(not all(map(shutil.which, ("tesseract", "pdftoppm"))), reason="It needs tesseract and Poppler.")
def test_nothing_privileged_is_in_a_volume_the_log_a_pack_or_what_a_guest_can_reach(
    matter, member, api_as, pool, tmp_path, capsys
):
    put(tmp_path / "in", collection())
    load_paths(matter, [tmp_path / "in"], custodian="ann")
    case, guest = Case(matter, member("quillfeather", Role.SUPERVISOR)), member("gus", Role.GUEST)
    counsel, access = Counsel(matter, api_as(case.supervisor)), access_matter(case.supervisor, "acme")
    documents, held = list(Document.objects.of(matter).select_related("text")), []
    for document in documents:
        words = [word for word in SECRETS if word in document.text.content.lower()]
        in_part = document.kind in ("pdf", "spreadsheet") or "axolotl" in words
        claim = "Redact" if in_part else "Withhold" if words else "None"
        case.code(document.identifier, level=2, Responsive=True, Privilege=claim, Notes="The echidna is bad for us")
        held += [document] * bool(words)
        if in_part:
            preparing.prepare(document)
            changing.redact_found(access, document, "Attorney-client", query=" OR ".join(SECRETS))
            changing.clear_metadata(access, document, ["subject" if document.kind == "email" else "name"])
            changing.finish_redacting(access, document)
    # The words are really there to be found.
    ours = Haul(zipped(collection())).with_ocr()
    assert [word for word in SECRETS if not ours.means_finding(word)] == ["echidna", "quillfeather"]
    assert all("OCR" in ours.means_finding(word) for word in ("okapi", "narwhal", "pangolin"))

    hauls = {}
    for form in ("pdf", "tiff"):
        order = ["acme", "--query=", "--prefix=ACME", f"--out={tmp_path / form}", f"--format={form}"]
        order.append("--natives=spreadsheet,email")
        call_command("produce", *order, *["--stage"] * (form == "pdf"))
        volume = matter.volumes.last()
        hauls[form] = Haul(counsel.get(f"productions/volumes/{volume.pk}/download/")).with_ocr()
        if form == "pdf":
            call_command("produce", *order, "--discard")
        controls = CONTROLS + PDF_CONTROLS * (form == "pdf")
        assert [(means, word) for means, word in controls if means not in hauls[form].means_finding(word)] == []
        assert (len(volume.outgoing.withheld), len(volume.outgoing.redacted)) == (3, 3)
    assert "No privilege screen is set up" in capsys.readouterr().err and not matter.overrides.exists()

    log = counsel.client.post(f"{API}privilege-log/export/", {"format": "xlsx"})
    hauls["log"] = Haul(log.getvalue())
    assert "zipped XML" in hauls["log"].means_finding(f"priv{len(held):06}")
    review = create_review(matter, name="Leaks", request="papers", certify=False, actor=None)
    counsel.post("releases/", review=review.pk, name="Seed set", guests=["gus"])
    counsel.post("packs/")
    hauls["pack"] = Haul(counsel.get("packs/1/pack.zip"))
    assert "pdftotext" in hauls["pack"].means_finding("acme v. brill")

    visits = crawl(
        guest, matter, documents=held[:1], only=lambda route: "/guest/" not in route and "schema" not in route
    )
    theirs = crawl(guest, matter, rows=len(documents), only=lambda route: "/guest/" in route)
    assert len(visits) > 400 and holding(visits, "marigold") == []
    assert all(holding(theirs, word) for word in ("marigold", "bluebell", *ON_PAGES))
    hauls["guest"] = Haul(b"\n".join(visit.body for visit in visits + theirs))
    for row in matter.releases.get().documents.all():
        for page in range(1, row.pages + 1):
            hauls["guest"].add(api_as(guest).get(f"{API}guest/releases/1/documents/{row.place}/pages/{page}/").content)
    hauls["guest"].with_ocr()
    assert all("OCR" in hauls["guest"].means_finding(word) for word in ON_PAGES)

    found = {(name, SECRETS[word]): haul.means_finding(word) for name, haul in hauls.items() for word in SECRETS}
    assert {where: means for where, means in found.items() if means} == {}
