import io
import re
import shutil
import subprocess
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError, transaction

from apps.documents.adding import NewCopy, NewDocument, add_copies, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.revising import check_withdrawable, content_of, revise_document
from apps.ingest.loads import load_paths
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import run_job
from apps.matters.matters import create_matter
from apps.matters.models import Role
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.productions.checks.checking import Blocked
from apps.productions.core.outgoing import Outgoing
from apps.productions.core.redaction.marks import Kind, Mark
from apps.productions.core.specification import Specification
from apps.productions.core.zipping import Altered
from apps.productions.models import BatesRange, Volume
from apps.productions.redaction.changing import add_redactions, finish_redacting
from apps.productions.redaction.preparing import prepare
from apps.productions.volumes.building import write_again
from apps.productions.volumes.changes import Changed
from apps.productions.volumes.checking import volume_faults
from apps.productions.volumes.overlays import make_overlay, open_overlay
from apps.productions.volumes.packing import copy_out, zip_of
from apps.productions.volumes.records import bates_of, produced
from apps.productions.volumes.specifications import save_specification, specification_named
from apps.productions.volumes.staging import discard_volume, finalise_volume
from tests.ingest.office_files import xlsx
from tests.ingest.samples import mail, put

needs_tools = pytest.mark.skipif(
    not all(map(shutil.which, ("pdftotext", "tiffinfo", "sha256sum"))),
    reason="It needs poppler-utils and libtiff-tools.",
)
SUBJECT = 'Acme® þ "terms"; ¶ 5 | 予算þ'
LONG = "\n".join(f"Line {n} of the terms" for n in range(70))
BOOK = xlsx({"Costs": '<sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>steel</t></is></c></row></sheetData>'})


def void_ranges(matter):
    return [taken.first for taken in matter.bates_ranges.filter(volume__state="discarded")]


def tool(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True, **options)
    assert done.stderr == ""
    return done.stdout


def dat(volume):
    return volume.root / "DATA" / f"{volume}.dat"


@pytest.fixture
def add(matter):
    """add(a="its text", under="its parent's id") adds documents that are searchable."""

    def adding(under=None, **texts):
        parent, sent = Document.objects.of(matter).filter(identifier=under).first(), datetime(2024, 3, 5, tzinfo=UTC)
        contents = [Content("email", name, name=f"{name}.eml", date=sent, text=text) for name, text in texts.items()]
        with writing(matter, None) as write:
            first = add_documents(write, [NewDocument(content, under=parent) for content in contents])
            add_copies([NewCopy(key, "Ann", "box", "", None, None, 0) for key in range(first, first + len(texts))])
        build_derived(matter, silent, "update")

    return adding


@needs_tools
def test_a_production_loads_back_the_same_and_tells_nothing_of_what_is_withheld(matter, stage, code, rows_of, tmp_path):
    inner = mail("Forwarded", "An inner message", {"inner.txt": b"Notes on the weld"})
    attached = {"advice-zq7.txt": b"Counsel thinks xk42 is risky", "fw.eml": inner, "costs.xlsx": BOOK}
    files = {"a.eml": mail(SUBJECT, LONG, attached, Cc='"Lee, Cy" <cy@acme.example>'), "b.eml": mail("Lunch", "Soup")}
    load_paths(matter, [put(tmp_path / "in", files).parent], custodian="Lee, Ann")
    ours = list(Document.objects.of(matter))
    secret = next(document for document in ours if "zq7" in document.name)
    code(secret, Privilege="Withhold", Confidentiality="Confidential")
    code(ours[0], Confidentiality="Attorneys' eyes only", Notes="nb99 looks bad")
    with pytest.raises(Blocked, match="unread"):
        stage("", override="")
    assert not matter.volumes.exists()

    volume = stage("", specification=Specification(time_zone="America/Chicago"), final=True)
    root = copy_out(volume, tmp_path / "out", actor=None)
    tool("sha256sum", "--check", "--quiet", "MANIFEST.sha256", cwd=root)
    rows, seen = rows_of(root / "DATA/VOL001.dat"), b"".join(path.read_bytes() for path in root.rglob("*.*"))
    for row in rows:
        pages = tool("pdftotext", root / f"IMAGES/001/{row['BEGBATES']}.pdf", "-").split("\f")[:-1]
        numbers = range(int(row["BEGBATES"][4:]), int(row["ENDBATES"][4:]) + 1)
        assert all(
            f"ACME{n:07}" in page and row["CONFIDENTIALITY"] in page for n, page in zip(numbers, pages, strict=True)
        )
        seen += "".join(pages).encode()
    for word in ("zq7", "xk42", "nb99", secret.md5, secret.sha256, str(tmp_path), str(matter.folder)):
        assert word.encode() not in seen
    assert b"costs.xlsx" in (root / "TEXT/001/ACME0000001.txt").read_bytes()
    assert (rows[0]["SUBJECT"], rows[0]["CONFIDENTIALITY"], rows[0]["PGCOUNT"]) == (
        SUBJECT,
        "ATTORNEYS' EYES ONLY",
        "2",
    )
    assert {name: value for name, value in rows[1].items() if value} == {
        **{"BEGBATES": "ACME0000003", "ENDBATES": "ACME0000003", "PGCOUNT": "1", "VOLUME": "VOL001"},
        **{"BEGATTACH": "ACME0000001", "ENDATTACH": "ACME0000006", "PARENTBATES": "ACME0000001"},
        **{"REDACTED": "No", "WITHHELD": "Yes", "TEXTPATH": "TEXT\\001\\ACME0000003.txt"},
    }
    assert [path.read_bytes() for path in root.glob("NATIVES/001/*")] == [BOOK]

    theirs = create_matter(name="Theirs", slug="theirs")
    assert not load_paths(theirs, [root / "DATA/VOL001.dat"]).problems.exists()
    loaded = {document.bates_begin: document for document in Document.objects.of(theirs)}
    places = {number: found for number, [found] in bates_of(matter, range(len(ours))).items()}
    assert len(loaded) == len(ours) == 6
    for document in ours:
        place = places[document.number]
        copy = loaded[place.begin]
        assert (copy.bates_end, copy.page_count) == (place.end, place.pages)
        assert (copy.parent and copy.parent.identifier) == (document.parent and places[document.parent.number].begin)
        if document != secret:
            same = ("name", "subject", "sender", "to", "cc", "date")
            assert [getattr(copy, name) for name in same] == [getattr(document, name) for name in same]
            assert [each.custodian for each in copy.copies.all()] == ["Lee, Ann"]
            assert document.text.content.strip() in copy.text.content


@needs_tools
def test_tiffs_follow_a_saved_specification_and_replacements_keep_their_numbers(
    matter, add, stage, code, rows_of, tmp_path
):
    add(a=LONG)
    code("a", Hot=True)
    columns = ("BEGBATES=ProdBeg", "ENDBATES", "field:hot=Key", "WITHHELD")
    save_specification(matter, "Order 4", Specification("tiff", columns=columns, text=False), actor=None)
    with pytest.raises(Refusal, match="'Score', which the matter does not have"):
        save_specification(matter, "Other", Specification(columns=("BEGBATES", "field:Score")), actor=None)
    volume = stage(
        "", "A-", specification=specification_named(matter, "order 4").agreed, start=41, padding=3, final=True
    )
    assert rows_of(dat(volume)) == [{"ProdBeg": "A-041", "ENDBATES": "A-042", "Key": "Yes", "WITHHELD": "No"}]
    opt = b"A-041,VOL001,IMAGES\\001\\A-041.tif,Y,,,2\r\nA-042,VOL001,IMAGES\\001\\A-042.tif,,,,\r\n"
    assert dat(volume).with_suffix(".opt").read_bytes() == opt
    for path in volume.root.glob("IMAGES/001/*"):
        said = tool("tiffinfo", "-D", path)
        assert all(part in said for part in ("CCITT Group 4", "Width: 2550 Image Length: 3300", "300, 300 pixels/inch"))

    for claim in ("Redact", "Withhold"):
        code("a", Privilege=claim)
        with pytest.raises(Conflict, match="Claw them back"):
            zip_of(volume, actor=None)
    write_again(volume, Outgoing(withheld=volume.outgoing.documents), root := tmp_path / "again")
    assert (root / "DATA/VOL001.opt").read_bytes() == opt
    assert rows_of(root / "DATA/VOL001.dat") == [
        {"ProdBeg": "A-041", "ENDBATES": "A-042", "Key": "", "WITHHELD": "Yes"}
    ]
    code("a", Privilege="None")
    assert rows_of(dat(stage("", "a-")))[0]["PRIORBATES"] == "A-041"
    assert list(volume_faults(matter)) == []


def test_a_redacted_workbook_goes_out_as_its_copy_with_no_name_or_hash(matter, supervisor, stage, rows_of, tmp_path):
    load_paths(matter, [put(tmp_path, {"a.eml": mail(attachments={"plan-zq7.xlsx": BOOK})})])
    book, access = Document.objects.of(matter).last(), Access(matter, supervisor, Role.SUPERVISOR)
    prepare(book)
    add_redactions(access, book, [Mark(Kind.CELLS, 1, (0, 0, 0, 0), "Attorney-client")])
    finish_redacting(access, book)
    volume = stage("", specification=Specification(natives=("spreadsheet", "email")))
    parent, row = rows_of(dat(volume))
    assert (row["REDACTED"], row["FILENAME"], row["MD5HASH"], parent["NATIVEPATH"]) == ("Yes", "", "", "")
    with zipfile.ZipFile(volume.root / row["NATIVEPATH"].replace("\\", "/")) as copy:
        seen = b"".join([*map(copy.read, copy.namelist()), *map(Path.read_bytes, volume.root.rglob("*.*"))])
    assert b"Costs" in seen and b"steel" not in seen and b"zq7" not in seen
    add_redactions(access, book, [Mark(Kind.NAME, 1, (), "Attorney-client")])
    with pytest.raises(Changed, match="the redactions of"):
        finalise_volume(volume, recipient="Brill", actor=None)


def test_produce_lists_what_blocks_it_and_writes_nothing(matter, add, code, capsys, tmp_path):
    add(a="alpha")
    add(under="a", a1="annex")
    code("a", Responsive=True)
    with pytest.raises(CommandError, match="give --override"):
        call_command("produce", "acme", "--query=alpha", "--prefix=A", f"--out={tmp_path}/out")
    assert re.search(r"nobody has read: 1 document .*\n  a1\n", capsys.readouterr().out)
    assert not matter.volumes.exists() and not (tmp_path / "out").exists()


def test_later_volumes_take_only_what_is_new_or_released(matter, add, stage, code, rows_of):
    add(a="alpha cover", b="beta note")
    add(under="a", a1="first annex about counsel")
    code("a1", Privilege="Withhold")
    first = stage("alpha")
    add(under="a", a2="late annex")
    with pytest.raises(Conflict, match="Finalise or discard that volume first"):
        stage("annex")
    with pytest.raises(Changed, match="the family or form of a2"):
        finalise_volume(first, recipient="Brill LLP", actor=None)
    discard_volume(first, actor=None)

    def ties(volume):
        names = ("BEGBATES", "PARENTBATES", "PRIORBATES", "ENDATTACH")
        return [(row["FILENAME"], *(int(row[name][4:] or 0) for name in names)) for row in rows_of(dat(volume))]

    first = stage("", final=True)
    assert ties(first) == [("a.eml", 1, 0, 0, 3), ("", 2, 1, 0, 3), ("a2.eml", 3, 1, 0, 3), ("b.eml", 4, 0, 0, 4)]
    assert (first.name, list(produced(matter))) == ("VOL001", [0, 1, 3])
    with pytest.raises(Refusal, match="nothing new"):
        stage("")
    add(under="a", a3="later annex")
    code("a1", Privilege="None")
    second = stage("alpha", "acme", padding=5, final=True)
    assert (second.name, second.bates_range) == ("VOL002", "ACME00005 to ACME00006")
    assert ties(second) == [("a1.eml", 5, 1, 2, 6), ("a3.eml", 6, 1, 0, 6)]

    with pytest.raises(Refusal, match="No custodian has been found"):
        make_overlay(matter, actor=None)
    code("a3", Privilege="Withhold")
    keys = Document.objects.of(matter).filter(identifier__in=["b", "a3"]).values_list("pk", flat=True)
    add_copies([NewCopy(key, "Bo", "laptop", "", None, None, 0) for key in keys])
    open_overlay(overlay := make_overlay(matter, actor=None), actor=None).close()
    assert rows_of(overlay.path) == [{"BEGBATES": "ACME0000004", "ALLCUSTODIANS": "Ann; Bo"}]
    with pytest.raises(Refusal, match="No custodian has been found"):
        make_overlay(matter, actor=None)


def test_a_number_that_may_have_been_seen_is_never_issued_again(matter, add, stage):
    add(a="alpha", b="beta")
    one, two = stage("alpha"), stage("beta")
    discard_volume(one, actor=None)
    assert void_ranges(matter) == [1]
    discard_volume(two, actor=None)
    assert not matter.bates_ranges.exists() and not two.folder.exists()

    seen = stage("alpha")
    with zipfile.ZipFile(io.BytesIO(b"".join(zip_of(seen, actor=None)))) as archive:
        assert archive.read("VOL001/DATA/VOL001.dat") == dat(seen).read_bytes() and len(archive.namelist()) == 5
    discard_volume(seen, actor=None)
    with pytest.raises(Conflict, match="was discarded"):
        zip_of(seen, actor=None)
    for prefix, options, message in [
        ("acme", {"start": 1, "padding": 3}, "up to ACME001 are taken"),
        ("ACME0", {}, "could give the same number"),
        ("../x", {}, "A Bates prefix has"),
        ("B", {"start": 100, "padding": 2}, "does not fit"),
    ]:
        with pytest.raises(Refusal, match=message):
            stage("alpha", prefix, **options)
    again, spare = stage("alpha"), stage("beta", run=False)
    assert (again.name, again.first, void_ranges(matter)) == ("VOL002", 2, [1])
    with pytest.raises(IntegrityError), transaction.atomic():
        BatesRange.objects.create(matter=matter, volume=spare, series="acme", after=1, first=2, last=9)
    assert list(volume_faults(matter)) == []


def test_only_an_unchanged_volume_is_finalised_and_verify_guards_it_after(matter, add, stage, code):
    add(a="alpha", b="beta")
    code("a", Responsive=True)
    volume = stage("", run=False)
    code("a", Confidentiality="Confidential")
    run_job(volume.job)
    assert "CONFIDENTIAL\xfe" not in dat(volume).read_text()
    for deed in (lambda: finalise_volume(volume, recipient="Brill", actor=None), lambda: zip_of(volume, actor=None)):
        with pytest.raises(Changed, match="the Confidentiality coding of a"):
            deed()
    discard_volume(volume, actor=None)
    volume, b = stage("beta"), Document.objects.of(matter).last()
    with writing(matter, None) as write:
        revise_document(write, b, content_of(b), why="retry")
    with pytest.raises(Changed, match="the content of b"):
        finalise_volume(volume, recipient="Brill", actor=None)
    discard_volume(volume, actor=None)

    build_derived(matter, silent, "update")
    volume = stage("")
    code("a", Responsive=True, Notes="Checked")
    finalise_volume(volume, recipient="Brill", actor=None)
    with pytest.raises(Conflict, match="is final"):
        discard_volume(volume, actor=None)
    with pytest.raises(Refusal, match="in the production volume VOL001"), writing(matter, None) as write:
        check_withdrawable(write, [1])
    assert list(volume_faults(matter)) == []

    (volume.root / "TEXT/001/ACME0000001.txt").write_text("other words")
    (volume.root / "stray").touch()
    volume.documents.filter(first=2).update(first=3)
    Volume.objects.filter(pk=volume.pk).update(recipient="Someone else")
    faults = " ".join(volume_faults(matter))
    for fault in ("0001.txt of VOL001 was altered", "stray is among", "a gap before ACME0000003", "not as audit entry"):
        assert fault in faults
    with pytest.raises(Altered):
        list(zip_of(volume, actor=None))
    Volume.objects.filter(pk=volume.pk).update(blocked_by="Clawback 1")
    with pytest.raises(Conflict, match="Clawback 1"):
        zip_of(volume, actor=None)


def test_each_step_is_taken_up_where_it_stopped(matter, add, stage):
    class Killed(BaseException):
        pass

    def run(until):
        def watch(step, done, total=None, failed=0):
            began.setdefault(step, done)
            if (step, done) == until:
                raise Killed

        began = {}
        with pytest.raises(Killed) if until else transaction.atomic():
            run_job(volume.job, watch)
        return began

    add(a=LONG, b="beta", c="gamma")
    volume = stage("", run=False)
    run(("Imaging", 2))
    assert not matter.bates_ranges.exists()
    assert run(("Stamping", 2))["Imaging"] == 2
    (volume.root / "IMAGES/001/ACME0000003.pdf").write_bytes(b"torn by a power cut")
    assert run(None) == {"Imaging": 3, "Stamping": 1, "Writing load files": 0}
    volume.refresh_from_db()
    assert (volume.state, volume.bates_range) == ("staged", "ACME0000001 to ACME0000004")
    assert list(volume_faults(matter)) == [] and [path.name for path in volume.folder.iterdir()] == ["VOL001"]

    discard_volume(volume, actor=None)
    volume = stage("", run=False)
    run_job(volume.job, lambda step, done, *_: (step, done) == ("Stamping", 1) and discard_volume(volume, actor=None))
    assert not (volume.folder.exists() or matter.bates_ranges.exists() or volume.documents.exists())
