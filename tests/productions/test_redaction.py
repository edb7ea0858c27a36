"""Unique strings are planted under redactions and out of sight, and then sought in all that goes out."""

import hashlib
import io
import subprocess
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.generic import RectangleObject, StreamObject
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.natives import pack_natives, record_natives
from apps.documents.revising import content_of, revise_document, withdraw_documents
from apps.matters.errors import Refusal
from apps.matters.jobs import run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.productions.core.imaging.pages import page_picture
from apps.productions.core.imaging.source import MissingProgram
from apps.productions.core.imaging.words import picture_words, text_of
from apps.productions.core.redaction.burning import burn
from apps.productions.core.redaction.marks import Kind, Mark
from apps.productions.models import Markup, Redaction
from apps.productions.redaction import state
from apps.productions.redaction.checking import redaction_faults
from apps.productions.redaction.rendering import order_for, redacted_copy, render
from tests.ingest.pictures import needs_tesseract, scanned_page, typed_page, written

API = "/api/v1/matters/acme/"
WHY = "Attorney-client"


class Screen:
    def __init__(self, client, document):
        self.client, self.document, self.url = client, document, f"{API}documents/{document.identifier}/redactions/"

    def post(self, path="", status=200, **body):
        answer = (self.client.put if "keys" in body else self.client.post)(self.url + path, body, format="json")
        assert answer.status_code == status, answer.content
        return answer.json()

    def wait_for(self, path):
        job = run_job(self.document.matter.jobs.get(pk=self.post(path, 202)["job"]))
        assert job.state == "done", job.error


@pytest.fixture
def opened(matter, supervisor, api_as):
    def open_(content, native=None):
        new = NewDocument(replace(content, identifier="one"))
        if native:
            new.sha256, new.size = hashlib.sha256(native).hexdigest(), len(native)
            file = SimpleNamespace(sha256=new.sha256, size=new.size, open=lambda: io.BytesIO(native))
            record_natives(pack_natives(matter, [file]))
        with writing(matter, None) as write:
            add_documents(write, [new, *(NewDocument(Content("text", text="the contract")) for _ in range(4))])
        build_derived(matter, silent, "update")
        screen = Screen(api_as(supervisor), Document.objects.get(identifier="one"))
        screen.post(status=409, pages="1", reason=WHY)
        screen.wait_for("prepare/")
        return screen

    return open_


def all_that_shows(copy):
    """Its bytes, its decoded streams, and its text as we and as Poppler give it."""
    reader = PdfReader(io.BytesIO(copy.pdf))
    objects = [reader.get_object(number) for number in reader.xref[0]]
    streams = [each.get_data() for each in objects if isinstance(each, StreamObject) and "/Width" not in each]
    layer = subprocess.run(["pdftotext", "-", "-"], input=copy.pdf, capture_output=True, check=True).stdout
    assert layer.strip()
    return b" ".join([copy.pdf, *streams, layer, copy.text.encode(), str(copy.metadata).encode()]).lower()


def drawn_page(writer, steps):
    page, stream = typed_page(writer, ""), StreamObject()
    stream.set_data(steps.encode())
    page.replace_contents(stream)
    return page


def line(words, x=30, y=40):
    return f"BT /F 11 Tf {x} {y} Td ({words}) Tj ET "


OUT_OF_SIGHT = f"{line('buried', y=15)} 0 0 200 30 re 1 g f {line('whitened', 220)} 0 g {line('offstage', -200)}"


@needs_tesseract
def test_nothing_under_a_box_or_out_of_sight_goes_out_of_plain_turned_or_scanned_pages(opened):
    writer = PdfWriter()
    drawn_page(writer, line("Plain before quokka after") + OUT_OF_SIGHT)
    turned = drawn_page(writer, "0 1 -1 0 300 0 cm " + line("Turned page", 25, 250) + line("with narwhal", 25, 230))
    turned.mediabox, turned.cropbox = RectangleObject([0, 0, 312, 160]), RectangleObject([20, 10, 200, 150])
    turned.rotate(90)
    scanned_page(writer, "Scanned pangolin and 536-90-4399 stay")
    drawn_page(writer, line("All of this is wombat"))
    writer.add_metadata({"/Title": "quokka"})
    screen = opened(Content("pdf", name="ReQuokkaDraft v2.pdf", text="words"), written(writer))

    screen.post(find="search", q="quokk* OR narwhal OR pangolin", reason=WHY)
    screen.post(find="personal", reason="personal data")
    screen.post(pages="4", reason="Work product")
    screen.post("metadata/", keys=["name"])
    screen.wait_for("preview/")
    copy, matter = redacted_copy(screen.document), screen.document.matter

    assert b"".join(screen.client.get(f"{screen.url}preview/file/").streaming_content) == copy.pdf
    assert screen.client.get(f"{screen.url}preview/4/")["Content-Type"] == "image/jpeg"
    read = " ".join(text_of(picture_words(page_picture(copy.pdf, index))) for index in range(3))
    for word in ("quokka", "narwhal", "pangolin", "4399", "wombat", "buried", "whitened", "offstage"):
        assert word.encode() not in all_that_shows(copy) + read.lower().encode(), word
    assert all(word in read and word in copy.text for word in ("Plain", "Turned", "Scanned"))
    assert copy.text.split("\f")[0] == "Plain before [Redacted: Attorney-client] after"
    assert copy.text.split("\f")[3] == "[Redacted: Work product]"
    assert copy.metadata == {"name": "[Redacted] v2.pdf"}
    assert Markup.objects.get(matter=matter, number=0).reasons == [WHY, "Personal data", "Work product"]
    assert {"quokka", "narwhal", "pangolin", "All of this is wombat"} < set(state.hidden_passages(matter, [0])[0])
    assert "quokk" not in " ".join(matter.audit_entries.values_list("details_json", flat=True)).lower()


@needs_tesseract
def test_burning_rounds_outwards_trusts_no_text_of_the_pdf_and_needs_tesseract(monkeypatch):
    drawn_page(writer := PdfWriter(), line("Only these words show") + OUT_OF_SIGHT)
    marks = [Mark(Kind.BOX, 1, (0.8004, 0.101, 0.9001, 0.199), WHY)]
    pdf, [text] = burn(written(writer), marks)
    assert text == "[Redacted: Attorney-client]\nOnly these words show"
    picture = page_picture(pdf, 0).convert("L")
    assert [picture.getpixel(corner) for corner in ((1040, 30), (1170, 59))] == [0, 0]
    assert picture.crop((1045, 35, 1165, 55)).getextrema() == (0, 255)  # The reason is written on it.
    monkeypatch.setenv("PATH", "")
    with pytest.raises(MissingProgram):
        burn(written(writer), marks)


@needs_tesseract
@pytest.mark.usefixtures("unconfined")
def test_redacted_words_leave_the_header_and_the_metadata_and_their_repeats_are_reported(
    opened, matter, reviewer, api_as, pages_as
):
    text = "Our lawyer thinks that the axolotl contract is void.\n\nLunch is at noon. Bring the contract and axolotl."
    said = {"subject": "Axolotl <b>lunch", "sender": "ann@acme.example", "metadata": {"Thread": "axolotl"}}
    screen = opened(Content("email", text=text, date=datetime(2024, 3, 5, tzinfo=UTC), **said))
    coding = {"values": {"Privilege": "Redact", "Basis": [WHY]}, "key": "a"}
    assert screen.client.post(f"{API}documents/one/coding/", coding, format="json").status_code < 300
    rae, pages = Screen(api_as(reviewer), screen.document), pages_as(reviewer)

    def listed(show):
        return [row["id"] for row in rae.client.get(f"{API}redactions/", {"show": show}).json()["results"]]

    [phone] = rae.post(marks=[{"kind": "box", "part": 1, "area": [0.9, 0.9, 0.8, 0.8]}], reason="Personal data")[
        "added"
    ]
    assert listed("waiting") == listed("redacted") == ["one"]
    assert pages.get("/matters/acme/redactions/next/").url.startswith("/matters/acme/redactions/0/")
    rae.post("remove/", ids=[phone])
    assert not state.redacted(matter)
    assert Redaction.objects.get().removed_by == reviewer

    now = screen.post(find="search", q='"our lawyer thinks that the axolotl contract is void"', reason=WHY)
    assert [(each["text"], each["telling"]) for each in now["repeats"]] == [("axolotl.", True), ("contract", False)]
    assert (state.leftovers(matter, [0]), listed("leftovers"), listed("waiting")) == ({0: ["page 1"]}, ["one"], ["one"])
    rae.post("finish/", 409, version=now["version"] - 1)
    assert rae.post("finish/", version=now["version"])["finished"] and listed("waiting") == []
    assert order_for(screen.document).metadata == {"date": "2024-03-05T00:00:00+00:00"}
    for path, body in [("remove/", {"ids": now["added"]}), ("metadata/", {"keys": []}), ("released/", {"keys": []})]:
        assert "supervisor" in rae.post(path, 400, **body)["detail"]
    assert screen.post("released/", keys=["axolotl"])["header_boxes"] == []
    assert not state.with_leftovers(matter)
    assert screen.post(words=now["repeats"][0]["words"], reason=WHY)["released"] == []
    assert list(state.unfinished(matter)) == [0]
    screen.post("metadata/", keys=["subject", "header:Thread"])
    copy = render(order_for(screen.document))
    assert b"axolotl" not in all_that_shows(copy)
    assert "Lunch is at noon" in copy.text and "ann@acme" in copy.text
    assert (copy.metadata["subject"], "sender" in copy.metadata) == ("[Redacted] <b>lunch", False)
    for path in ("redactions/?show=redacted", "redactions/0/", "redactions/0/preview/", "documents/0/"):
        page = pages.get(f"/matters/acme/{path}").text
        assert "&lt;b&gt;lunch" in page and "<b>lunch" not in page

    dated = screen.post(find="search", q='"march 5"', reason=WHY)["added"]
    assert "date" not in order_for(screen.document).metadata
    screen.post("remove/", ids=dated)

    for wrong in (
        {"pages": "2"},
        {"pages": "one"},
        {"cells": "A1"},
        {"words": [999]},
        {"pages": "1", "reason": "Embarrassing"},
        {"find": "search", "q": "(open"},
        {"marks": [{"kind": "box", "part": 1, "area": [100, 100, 200, 120]}]},
        {},
    ):
        screen.post(status=400, **{"reason": WHY} | wrong)
    screen.post(status=409, pages="1", reason=WHY, source="0" * 64)

    with writing(matter, None) as write:
        revise_document(write, screen.document, replace(content_of(screen.document), subject="New"), why="overlay")
    assert list(state.stale(matter)) == [0]
    with pytest.raises(Refusal, match="revised"):
        redacted_copy(screen.document)
    screen.wait_for("prepare/")
    screen.post(status=409, pages="1", reason=WHY)
    assert screen.post("confirm/")["source"] != now["source"]
    assert not state.stale(matter)
    assert "subject" not in order_for(screen.document).metadata

    assert list(redaction_faults(matter)) == []
    Redaction.objects.filter(removed=None).update(area=[0, 0, 0.1, 0.1])
    Redaction.objects.filter(pk=phone).delete()
    assert len(list(redaction_faults(matter))) == 3


def test_a_spreadsheet_goes_out_as_the_values_that_are_left_and_nothing_else(
    opened, matter, django_capture_on_commit_callbacks
):
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"author": "zzauthor"})
        first, second = book.add_worksheet("Costs"), book.add_worksheet("zzsheet")
        first.write_row("B2", ["Item", "zzcell", 12.5, "zzcolumn"])
        first.write_formula("B3", '=IF(1,"shown","zzformula")', None, "shown")
        first.write_datetime("C3", date(2024, 3, 5), book.add_format({"num_format": 'yyyy-mm-dd "zzformat"'}))
        first.write_string("D3", "=1+1")
        first.write_row("A4", ["zzrow", 987654321])
        first.write_url("B5", "https://zzlink.example", string="see zzcell")
        first.write_comment("B2", "zzcomment")
        first.set_header("zzheader")
        book.define_name("zzname", "=Costs!$B$2")
        second.write("A1", "zzhidden")
        second.hide()
    screen = opened(Content("spreadsheet", name="zzfile.xlsx", text="zztext"), file.getvalue())

    screen.post(cells="c2, $E:$E; 4 : 4", reason=WHY)
    screen.post(marks=[{"kind": "name", "part": 2}, {"kind": "cells", "part": 2, "area": [0, 0, 99, 99]}], reason=WHY)
    assert state.leftovers(matter, [0]) == {0: ["sheet 1, B5"]}
    assert screen.post(find="repeats", reason="Trade secret")["leftovers"] == 0
    copy = render(order_for(screen.document))

    with zipfile.ZipFile(io.BytesIO(copy.workbook)) as parts:
        inside = b" ".join(name.encode() + parts.read(name) for name in parts.namelist())
    for planted in (b"zz", b"987654321", b"<f>"):
        assert planted not in inside + copy.text.encode() + str(copy.metadata).encode()
    book, gone = CalamineWorkbook.from_filelike(io.BytesIO(copy.workbook)), f"[Redacted: {WHY}]"
    assert book.sheet_names == ["Costs", "Redacted 2"]
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)[1:] == [
        ["", "Item", gone, 12.5, gone],
        ["", "shown", date(2024, 3, 5), "=1+1", ""],
        [gone, gone, "", "", ""],
        ["", "[Redacted: Trade secret]", "", "", ""],
    ]
    assert copy.text.startswith(f"Costs\n\n\tItem\t{gone}\t12.5\t{gone}\n\tshown\t2024-03-05")

    with pytest.raises(Refusal, match="is redacted"), writing(matter, None) as write:
        withdraw_documents(write, [0])
    screen.post("remove/", ids=list(Redaction.objects.values_list("pk", flat=True)))
    with django_capture_on_commit_callbacks(execute=True), writing(matter, None) as write:
        withdraw_documents(write, [0])
    assert list((matter.folder / "redaction").iterdir()) == []
