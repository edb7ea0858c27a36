import base64
import io
import random
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.families import read_family
from apps.ingest.core.limits import MAX_DEPTH
from apps.ingest.core.outlook import bodies
from apps.ingest.core.outlook import pst as reading
from apps.ingest.core.readers.formatted import html_body
from apps.ingest.core.readers.office.compound import write_compound
from tests.ingest.outlook_files import ADDRESS, APPOINTMENT, SENT, Ansi, compressed_rtf, item, msg, tnef
from tests.ingest.pst_files import ANSI, OST, UNICODE, pst
from tests.ingest.samples import mail

PNG = b"\x89PNG\r\n\x1a\n not a whole picture"
words = st.lists(st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=8), min_size=1, max_size=20)


def family(data):
    return read_family(File("file", Blob.of(data)), Aids(Path("unused")))


def natives(data):
    mailbox = reading.Mailbox(io.BytesIO(data))
    return [mailbox.native(entry) for entry in mailbox.entries()]


def in_pst(message):
    [native] = natives(pst({"Inbox": [message]}))
    return native


def contents(data):
    return [member.content for member in family(data).members]


every_form = pytest.mark.parametrize("form", [msg, tnef, in_pst])


@every_form
def test_people_ids_and_nested_messages_are_kept(form):
    inner = item("Inner", "Forwarded words", {"deep.txt": b"deepest words"})
    ids = {0x1035: "<2@x>", 0x1042: "<1@x>", 0x1039: "<0@x> <1@x>", 0x0C1A: "Lee, Ann"}
    members = family(
        form(item(attachments={"Fw": inner, "März.txt": b"notes"}, more=ids, bcc=("Łucja", "l@x")))
    ).members
    assert [(m.parent, m.content.text) for m in members] == [
        (None, "The numbers are attached."),
        (0, "Forwarded words"),
        (1, "deepest words"),
        (0, "notes"),
    ]
    top = members[0].content
    assert (top.sender, top.to, top.bcc) == ('"Lee, Ann" <ann@acme.example>', "bob@acme.example", "Łucja <l@x>")
    assert (top.date, members[1].content.subject, members[3].content.name) == (SENT, "Inner", "März.txt")
    assert [top.metadata[name] for name in ("Message-ID", "In-Reply-To", "References")] == [
        "<2@x>",
        "<1@x>",
        "<0@x> <1@x>",
    ]


@every_form
@settings(max_examples=25)
@given(words, st.binary(max_size=20))
def test_any_words_and_bytes_come_back(form, said, data):
    said = " ".join(said)
    top, attached = family(form(item(said, said, {"a.bin": b"\1" + data + b"\0\0"}))).members[:2]
    assert (top.content.subject, top.content.text, attached.blob.read()) == (said, said, b"\1" + data + b"\0\0")


@every_form
def test_it_is_a_duplicate_of_the_same_eml_unless_it_says_more(form):
    files = {"n.txt": b"notes"}
    eml = family(mail(attachments=files)).fingerprint
    assert family(form(item(attachments=files))).fingerprint == eml
    assert (
        family(form(item(attachments=files, more={0x1013: b"<p>The numbers are\n attached.</p>"}))).fingerprint == eml
    )
    assert family(form(item(attachments=files, bcc=("Cy", "cy@x")))).fingerprint != eml
    assert family(form(item(attachments=files, more={0x1013: b"<p>The numbers are false.</p>"}))).fingerprint != eml


@every_form
@pytest.mark.parametrize(
    ("said", "codec", "stated"),
    [("Привет", "cp1251", {0x3FFD: 1251}), ("中文測試", "cp950", {0x3FF1: 1028}), ("Γειά", "cp1253", {0x3FDE: 28597})],
)
def test_eight_bit_strings_are_read_in_their_code_page(form, said, codec, stated):
    [read] = contents(form(item(Ansi(said.encode(codec)), Ansi(said.encode(codec)), more=stated)))
    assert (read.subject, read.text) == (said, said)


@every_form
def test_a_body_that_is_only_rtf_is_read(form):
    [read] = contents(form(item(body=None, more={0x1009: compressed_rtf(rb"{\rtf1\ansi The caf\'e9 \b lease\b0}")})))
    assert (read.text, read.formatted) == ("The café lease", False)


@every_form
def test_html_wrapped_in_rtf_is_shown_with_its_images(form):
    rtf = (
        rb"{\rtf1\ansi\ansicpg1251\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}\htmlrtf only RTF\htmlrtf0 "
        rb"\'c4\'e0 \u8364?5{\*\htmltag84 <img src='cid:logo@x'>}{\*\mhtmltag84 <img src='elsewhere'>}}"
    )
    image = {"chart.png": {0x3701: PNG, 0x3712: "logo@x"}}
    data = form(item(body=None, attachments=image, more={0x1009: compressed_rtf(rtf)}))
    assert (contents(data)[0].text, contents(data)[0].formatted) == ("Да €5", True)
    assert html_body(Blob.of(data)) == f"<p>Да €5<img src='data:image/png;base64,{base64.b64encode(PNG).decode()}'>"


def test_rtf_is_decompressed_as_in_the_examples_of_its_specification():
    simple = "2d0000002b0000004c5a4675f1c5c7a703000a007263706731323542320af32068656c090020627705b06c647d0a800fa0"
    assert bodies.decompress(bytes.fromhex(simple)) == b"{\\rtf1\\ansi\\ansicpg1252\\pard hello world}\r\n"
    overlapping = "1a0000001c0000004c5a4675e2d44b51410004205758595a0d6e7d010eb0"
    assert bodies.decompress(bytes.fromhex(overlapping)) == b"{\\rtf1 WXYZWXYZWXYZWXYZWXYZ}"


@every_form
def test_appointments_and_contacts_show_their_fields(form):
    fields = {0x001A: "IPM.Appointment", (APPOINTMENT, 0x820D): SENT.replace(day=9), (APPOINTMENT, 0x8208): "Pier 4"}
    [read] = contents(form(item(body="Agenda", more=fields)))
    assert (read.kind, read.date.day) == ("calendar", 9)
    assert read.text == "Start: 2024-03-09 14:30 UTC\nLocation: Pier 4\n\nAgenda"
    [read] = contents(form(item(body=None, more={0x001A: "IPM.Contact", 0x3A16: "Acme", (ADDRESS, 0x8083): "cy@x"})))
    assert (read.kind, read.text) == ("contact", "Company: Acme\nE-mail: cy@x")


@every_form
def test_signed_mail_is_read_and_encrypted_mail_is_an_exception(form):
    signed = (
        b'Content-Type: multipart/signed; boundary="b"\n\n--b\n\nSigned words\n'
        b"--b\nContent-Type: application/pkcs7-signature\n\nMIAG\n--b--\n"
    )
    [read] = contents(form(item(body=None, attachments={"s": signed}, more={0x1A: "IPM.Note.SMIME.MultipartSigned"})))
    assert (read.text, read.exception) == ("Signed words", "")
    [read] = contents(form(item(body=None, attachments={"smime.p7m": b"\x30\x80"}, more={0x1A: "IPM.Note.SMIME"})))
    assert (read.subject, read.exception.partition(":")[0]) == ("Budget", "encrypted")


@every_form
def test_a_linked_file_is_an_exception_and_a_pasted_object_is_unwrapped(form):
    link, pasted = (
        {0x3705: 7, 0x370D: "https://x.example/plan"},
        {0x3705: 6, 0x3701: write_compound({"CONTENTS": b"words"})},
    )
    top, linked, held = contents(form(item(attachments={"plan.docx": link, "Object": pasted})))
    assert (top.exception, held.text) == ("", "words")
    assert linked.exception == "not a file: the message holds only a link to https://x.example/plan"


@every_form
def test_endless_nesting_ends_in_one_exception(form):
    message = item()
    for _ in range(MAX_DEPTH + 5):
        message = item(attachments={"Fw": message})
    assert [read.exception.partition(":")[0] for read in contents(form(message)) if read.exception] == ["over a limit"]


def test_what_winmail_holds_belongs_to_the_message_that_carries_it():
    held = tnef(item(attachments={"n.txt": b"notes"}, more={0x1013: b"<b>The numbers are attached. Burn them.</b>"}))
    top, attached = contents(mail(attachments={"winmail.dat": held}))
    assert (top.text, top.formatted, attached.name) == ("The numbers are attached. Burn them.", True, "n.txt")


@pytest.mark.parametrize("form", [msg, tnef])
def test_a_file_that_is_cut_short_says_so(form):
    data = form(item(attachments={"n.txt": b"notes " * 3000}))
    assert any(read.exception.startswith("corrupt") for read in contents(data[: len(data) // 2]))


@pytest.mark.parametrize(("version", "obscured"), [(ANSI, 1), (UNICODE, 0), (UNICODE, 1), (UNICODE, 2), (OST, 0)])
def test_each_kind_of_mailbox_gives_the_same_natives(version, obscured):
    large = random.Random(1).randbytes(30_000)
    folders = {"Inbox/Deals": [item(attachments={"a.bin": large})], "Sent": [item(f"Note {n}") for n in range(200)]}
    read = natives(pst(folders, version, obscured))
    assert read == natives(pst(folders))
    first = message_from_bytes(read[0], policy=policy.default)
    assert (len(read), first["X-Folder"], next(first.iter_attachments()).get_content()) == (201, "Inbox/Deals", large)


def spoilt(data, said):
    return data.replace(said.encode("utf-16-le"), b"?" * 2 * len(said), 1)


def test_damage_costs_only_the_item_folder_or_attachment_that_it_is_in():
    attached = item("Third", attachments={"a.txt": "Lost".encode("utf-16-le") * 500, "b.txt": b"kept"})
    data = pst({"Inbox": [item("First"), item("Second")], "Deals": [attached]}, obscured=0)
    members = family(spoilt(spoilt(spoilt(data, "Second"), "Deals"), "Lost")).members[1:]
    assert [(m.content.subject or m.content.name, m.content.exception.partition(":")[0]) for m in members] == [
        ("folder.eml", "corrupt"),
        ("First", ""),
        ("2097220.eml", "corrupt"),
        ("Third", ""),
        ("a.txt", "corrupt"),
        ("b.txt", ""),
    ]


def test_a_damaged_page_of_the_index_is_one_exception():
    data = pst({"Inbox": [item(f"Note {n}") for n in range(60)]})
    entry = (0x10001 + 30 << 5 | 4).to_bytes(8, "little")
    read = contents(data.replace(entry, bytes(8), 1))[1:]
    assert (len(read), sum("index is damaged" in each.exception for each in read)) == (60 - 15 + 1, 1)


def test_an_item_over_the_limit_keeps_its_text(monkeypatch):
    monkeypatch.setattr(reading, "MAX_ITEM_BYTES", 50_000)
    top, large, small = contents(in_pst(item(attachments={"a.bin": bytes(60_000), "b.txt": b"kept"})))
    assert (top.text, top.sender, top.to, small.text) == (
        "The numbers are attached.",
        "ann@acme.example",
        "bob@acme.example",
        "kept",
    )
    assert large.exception.startswith("over a limit")


SMALL = pst({"Inbox": [item(attachments={"Fw": item("Inner")}), item("Other")]})


@given(st.integers(0x5000, len(SMALL) - 1), st.binary(min_size=1, max_size=8))
def test_damage_anywhere_changes_nothing_or_is_reported(at, junk):
    read = contents(SMALL[:at] + junk + SMALL[at + len(junk) :])
    said = [(each.subject, each.to, each.text) for each in read]
    assert any(each.exception for each in read) or said == [
        (each.subject, each.to, each.text) for each in contents(SMALL)
    ]
