from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.families import read_family
from tests.ingest.samples import PDF, mail, zipped

words = st.lists(st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=8), min_size=1, max_size=4)


def family(data, name="file"):
    return read_family(File(name, Blob.of(data)), Aids(Path("unused")))


def content(data, name="file"):
    return family(data, name).members[0].content


@given(words, words)
def test_mail_in_any_script_is_read_back(subject, body):
    read = content(mail(" ".join(subject), " ".join(body)))
    assert (read.kind, read.subject, read.text) == ("email", " ".join(subject), " ".join(body))


@given(st.integers(0, 700), st.integers(0, 30), st.binary(max_size=20))
def test_damaged_mail_still_gives_a_document_that_can_be_stored(at, cut, junk):
    data = mail(attachments={"a.txt": b"attached"})
    for member in family(data[:at] + junk + data[at + cut :]).members:
        said = "".join([member.content.text, member.content.subject, member.content.name, member.path])
        assert b"\0" not in said.encode()


def test_attachments_follow_their_parent_and_their_text_stays_out_of_it():
    inner = mail("Inner", "Forwarded words", {"deep.txt": b"deepest words"})
    outer = message_from_bytes(mail(attachments={"n.txt": b"secret words", "q.pdf": PDF}), policy=policy.default)
    outer.add_attachment(message_from_bytes(inner, policy=policy.default))
    outer.add_attachment(zipped({"z.txt": b"zipped words"}), "application", "zip", filename="a.zip")
    members = family(outer.as_bytes()).members
    assert [(m.parent, m.content.kind, m.content.text) for m in members] == [
        (None, "email", "The numbers are attached."),
        (0, "text", "secret words"),
        (0, "pdf", ""),
        (0, "email", "Forwarded words"),
        (3, "text", "deepest words"),
        (0, "archive", ""),
        (5, "text", "zipped words"),
    ]
    assert members[2].content.exception.startswith("corrupt")


def test_an_html_only_body_becomes_text():
    message = EmailMessage()
    message["From"] = "ann@acme.example"
    markup = "<style>p{}</style><p>Pri<b>ce</b> &amp;\n terms</p>one<br>two<table><tr><td>a<td>b</table><script>x()"
    message.set_content(markup, subtype="html")
    assert content(message.as_bytes()).text == "Price & terms\n\none\ntwo\n\na b"


def test_a_stub_plain_part_does_not_hide_the_html():
    message = message_from_bytes(mail(body="See HTML"), policy=policy.default)
    message.add_alternative("<p>We agreed to fix the price on Monday</p>", subtype="html")
    assert content(message.as_bytes()).text.startswith("We agreed to fix the price on Monday\n")


def test_raw_eight_bit_headers_and_a_wrong_charset_are_read():
    head = "From: Zoë <z@acme.example>\nSubject: Grüße\nContent-Type: text/plain; charset=us-ascii\n\n".encode()
    read = content(head + "The café lease is signed.".encode("cp1252"))
    assert (read.sender, read.subject, read.text) == ("Zoë <z@acme.example>", "Grüße", "The café lease is signed.")


def test_a_memo_that_looks_like_mail_loses_no_line():
    assert content(b"To: Bob\nFrom: Ann\nRe: the merger\n\nCall me.").text == "Re: the merger\n\nCall me."


def test_folder_copies_are_duplicates_whatever_their_ids():
    one, other = mail(Message_ID="<1@x>", X_Folder="inbox"), mail(Message_ID="<2@x>", X_Folder="all")
    assert family(one).fingerprint == family(other.replace(b"\n", b"\r\n")).fingerprint


@pytest.mark.parametrize(
    "change",
    [
        {"Bcc": "cy@acme.example"},
        {"Cc": "cy@acme.example"},
        {"From": "cy@acme.example"},
        {"Date": "Tue, 05 Mar 2024 09:31:00 -0500"},
        {"subject": "Other"},
        {"body": "Other"},
        {"attachments": {"a.pdf": PDF + b"!"}},
        {"attachments": {"b.pdf": PDF}},
    ],
)
def test_any_difference_in_what_was_said_or_to_whom_makes_another_document(change):
    usual = {"attachments": {"a.pdf": PDF}}
    assert family(mail(**usual)).fingerprint != family(mail(**usual | change)).fingerprint


@pytest.mark.parametrize(
    ("data", "kind", "reason"),
    [
        (b"plain words", "text", ""),
        ("plain words".encode("utf-16"), "text", ""),
        (b"<!DOCTYPE html><p>words", "html", ""),
        (b"", "text", "no text"),
        (PDF, "pdf", "corrupt"),
        (zipped({"_rels/.rels": b"<x/>", "visio/document.xml": b"<x/>"}), "unknown", "unsupported"),
        (bytes(range(256)), "unknown", "unsupported"),
        (b"From: a@x\nContent-Type: application/pkcs7-mime\n\nMIAG", "email", "encrypted"),
    ],
)
def test_the_kind_comes_from_the_content_not_the_name(data, kind, reason):
    read = content(data, "misleading.eml")
    assert (read.kind, read.exception.partition(":")[0], read.rankable) == (kind, reason, not reason)


def test_recipients_in_x_headers_part_two_copies_by_name_and_not_by_spelling():
    def fingerprint(header):
        return family(b"From: a@example.com\nMessage-ID: <1>\n" + header + b"\n\nWords").fingerprint

    assert fingerprint(b"X-To: All Staff") == fingerprint(b"X-To: All Staff <??SAll Staff>")
    assert fingerprint(b"X-To: All Staff") != fingerprint(b"X-To: All Staff\nX-bcc: Ann")
