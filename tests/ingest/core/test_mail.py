import base64
import binascii
import io
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from asn1crypto import cms
from hypothesis import given
from hypothesis import strategies as st

from apps.ingest.core import mbox
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.families import read_family
from apps.ingest.core.readers import formatted
from apps.ingest.core.readers.mail import parsed, read_message
from apps.ingest.core.readers.mail_parts import RAW
from tests.ingest.samples import mail

ENVELOPE = b"From ann@acme.example Tue Mar  5 09:30:00 2024\n"
PNG = b"\x89PNG" + bytes(100)
EVENT = b"""BEGIN:VEVENT\r
UID:%d\r
SUMMARY:Site visit\\, pier %d\r
DTSTART;TZID=Harbour:20240305T093000\r
ORGANIZER;CN=Ann Lee:mailto:ann@x\r
ATTENDEE;PARTSTAT=DECLINED:mailto:bob@x\r
DESCRIPTION:Bring the caf\xc3\r
 \xa9 lease\r
ATTACH;ENCODING=BASE64;VALUE=BINARY;X-FILENAME=n.txt:bm90ZXM=\r
END:VEVENT\r
"""
ZONE = (
    b"BEGIN:VTIMEZONE\r\nTZID:Harbour\r\nBEGIN:STANDARD\r\nDTSTART:19700101T000000\r\n"
    b"TZOFFSETFROM:-0500\r\nTZOFFSETTO:-0500\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\n"
)


def family(data):
    return read_family(File("file", Blob.of(data)), Aids(Path("unused")))


def contents(data):
    return [member.content for member in family(data).members]


def messages_of(data):
    file = io.BytesIO(data)
    return [mbox.open_message(file, *span, Path("unused")).read() for span in mbox.spans(file, len(data))]


def with_html(plain, html):
    message = message_from_bytes(mail(body=plain), policy=policy.default)
    message.add_alternative(html, subtype="html")
    return message


def calendar(*blocks):
    return b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n" + b"".join(blocks) + b"END:VCALENDAR\r\n"


lines = st.sampled_from(
    [b"\n", b"words\n", ENVELOPE, b">From here\n", b">>From there\n", b"To: x\n", b"x" * 9000 + b"\n"]
)


@given(st.lists(st.lists(lines, max_size=6), min_size=1, max_size=4), st.sampled_from([b"\n", b"\r\n"]))
def test_mboxrd_gives_back_each_message_byte_for_byte(bodies, newline):
    def written(body, quoted):
        return mail(body="start") + b"".join(b">" * (quoted and b"From " in line) + line for line in body)

    data = b"".join(ENVELOPE + written(body, True) + b"\n" for body in bodies)
    assert messages_of(data.replace(b"\n", newline)) == [
        written(body, False).replace(b"\n", newline) for body in bodies
    ]


@pytest.mark.parametrize(
    "envelope",
    [ENVELOPE, b"From - Tue Mar 05 09:30:00 2024\n", b"From 179@xxx Tue Mar 05 09:30:00 +0000 2024\n", b"From \n"],
)
def test_an_unquoted_from_line_does_not_start_a_message(envelope):
    body = "Hello\n\nFrom the gallery at 10:30 on Mon Mar 4\nNote: the lens\n\nFrom Ann\nTo: Bob"
    assert [read.text for read in contents((envelope + mail(body=body) + b"\n") * 2)[1:]] == [body] * 2


def test_a_stated_length_keeps_a_quoted_mailbox_in_its_message():
    body = b"Look:\n\n" + ENVELOPE + mail("Quoted")
    first = b"From: a@x\nSubject: First\nContent-Length: %d\n\n%s" % (len(body), body)
    wrong = b"From: a@x\nSubject: Second\nContent-Length: 3\n\nLonger than stated\n"
    assert messages_of(b"".join(ENVELOPE + each + b"\n" for each in (first, wrong, mail()))) == [first, wrong, mail()]


def test_mbox_messages_without_headers_are_still_mail():
    assert [(read.kind, read.text) for read in contents((ENVELOPE + b"\nWords\n\n") * 2)[1:]] == [
        ("email", "Words")
    ] * 2


@given(st.lists(st.sampled_from([b"To: a", b"X:", b" b", b"\t", b"\n", b"\r\n", b"\r", b"\xe9", b":", b"c "])))
def test_the_quick_way_to_parse_agrees_with_the_parser(pieces):
    data = b"Subject: s" + b"".join(pieces) + b"\n\nBody\xe9\n"
    quick, slow = parsed(data), message_from_bytes(data, policy=RAW)
    assert (list(quick.raw_items()), quick.get_payload(decode=True)) == (
        list(slow.raw_items()),
        slow.get_payload(decode=True),
    )


def test_people_named_only_in_x_headers_are_shown():
    [read] = contents(b"Message-ID: <1@x>\nFrom: a@x\nX-From: Ann\nX-To: Bob Ray\nX-cc: Cy\nX-bcc: \n\nWords")
    assert (read.sender, read.to, read.cc, read.bcc) == ("a@x", "Bob Ray", "Cy", "")


def test_words_in_only_one_version_of_the_body_are_kept():
    [read] = contents(with_html("The price is fair.\nThanks", "<p>The price is fixed.<p>Thanks").as_bytes())
    assert read.text == "The price is fair.\nThanks\n\n[In another version of the body]\nThe price is fixed."


def test_duplicates_may_differ_in_spelling_of_addresses_but_not_in_links():
    assert family(mail(To='"Bob Ray" <Bob@x>')).fingerprint == family(mail(To="Bob Ray <bob@x>")).fingerprint
    one, other = (with_html("Pay here", f'Pay <a href="https://{host}.example">here</a>') for host in "ab")
    assert family(one.as_bytes()).fingerprint != family(other.as_bytes()).fingerprint


def test_only_images_that_the_body_shows_are_inline_and_their_bytes_are_bounded(monkeypatch):
    message = with_html("Chart", 'Chart<img src="cid:a@x"><img src="cid:a@x">')
    for name in "ab":
        message.add_attachment(PNG, "image", "png", filename=f"{name}.png", cid=f"<{name}@x>")
    assert [file.inline for file in read_message(message.as_bytes()).embedded] == [True, False]
    monkeypatch.setattr(formatted, "MAX_IMAGE_BYTES", len(PNG))
    shown = formatted.html_body(Blob.of(message.as_bytes()))
    assert (shown.count("data:image/png"), shown.count("cid:"), formatted.html_body(Blob.of(mail()))) == (1, 1, "")


def test_a_message_inside_its_signature_is_read():
    held = {"content_type": "data", "content": mail(body="Signed words", attachments={"n.txt": b"notes"})}
    signed = {"version": "v1", "digest_algorithms": [], "encap_content_info": held, "signer_infos": []}
    message = message_from_bytes(mail(), policy=policy.default)
    message.set_content(
        cms.ContentInfo({"content_type": "signed_data", "content": signed}).dump(), "application", "pkcs7-mime"
    )
    assert [(read.text, read.exception) for read in contents(message.as_bytes())] == [
        ("Signed words", ""),
        ("notes", ""),
    ]


def test_a_uuencoded_file_is_an_attachment():
    body = f"See below\n\nbegin 644 n.txt\n{binascii.b2a_uu(b'notes', backtick=True).decode()}`\nend\n"
    assert [read.text for read in contents(mail(body=body))] == ["See below", "notes"]


def test_an_invitation_has_its_people_time_and_attachment():
    read, attached = contents(calendar(ZONE, EVENT % (1, 1)))
    assert (read.kind, read.subject, read.sender, read.to) == (
        "calendar",
        "Site visit, pier 1",
        "Ann Lee <ann@x>",
        "bob@x",
    )
    assert (read.date.isoformat(), attached.name, attached.text) == ("2024-03-05T14:30:00+00:00", "n.txt", "notes")
    assert read.text.endswith("Attendee: bob@x (declined)\n\nBring the café lease")


def test_a_calendar_is_parted_into_its_items_and_a_broken_one_keeps_its_words():
    broken = (EVENT % (3, 4)).replace(b"20240305T093000", b"soon")
    data = calendar(EVENT % (1, 1), EVENT % (1, 2), EVENT % (2, 3), broken, ZONE)
    series, single, raw = (read for read in contents(data) if read.kind == "calendar")
    assert ("pier 2" in series.text, single.date.hour, "Site visit, pier 4" in raw.text) == (True, 14, True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"%-10d\n%s<?xml version='1.0'?><plist/>" % (len(data), data),
        lambda data: b">" + ENVELOPE + data,
        lambda data: b"Microsoft Mail Internet Headers Version 2.0\n" + data,
        lambda data: b"Received: by x\nX-Report: " + b"y\n " * 9000 + b"z\n" + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"\r\r\n"),
        lambda data: data.replace(b"Subject: Pier ", b"Subject: Pier\n"),
        lambda data: data.replace(b"To:", b"To :"),
        lambda data: data.replace(b"boundary=", b"lost="),
    ],
)
def test_a_message_that_was_saved_oddly_is_the_same_message(saved):
    data = mail("Pier four", attachments={"n.txt": b"notes"})
    assert [read.text for read in contents(saved(data))] == ["The numbers are attached.", "notes"]
    assert family(saved(data)).fingerprint == family(data).fingerprint


def test_a_text_that_starts_with_a_number_is_not_cut_as_apple_mail_is():
    assert contents(text := b"14\nFrom: a\nTo: b\n\nThe rest")[0].text == text.decode()


@pytest.mark.parametrize(
    ("rest", "texts"),
    [
        (b"Content-Transfer-Encoding: base64\n\nb25lIA==\ndHdv\n", ["one two"]),
        (b"Content-Transfer-Encoding: base64\n\nb25l\n\nList footer\n", ["one\n\nList footer"]),
        (b"Content-Type: text/plain; format=flowed; delsp=yes\n\nconfi \ndential  \nnote", ["confidential note"]),
        (b"Content-Type: multipart/mixed; boundary=b\n\none\n--b\n\ntwo\n--b--\nthree", ["one\n\ntwo\n\nthree"]),
        (b"Content-Type: multipart/mixed; boundary=b\n\nThis is in MIME format.\n--b\n\none\n--b--\n", ["one"]),
        (
            b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\nTo:a\nCc:b\n\ncaf=\n=C3=A9",
            ["", "café"],
        ),
        (b"Content-Type: text/html\n\n<nav>Pay</nav><input value=Acme><select><option>1<option>2", ["Pay\nAcme 1 2"]),
    ],
)
def test_no_words_of_a_body_are_lost_or_broken(rest, texts):
    assert [read.text for read in contents(b"From: a@x\nMIME-Version: 1.0\n" + rest)] == texts


def test_a_short_plain_version_is_kept_beside_a_long_formatted_one():
    [read] = contents(with_html("Shred it", "<p>Our spring offers are here at last").as_bytes())
    assert read.text == "Our spring offers are here at last\n\n[In another version of the body]\nShred it"


def test_a_picture_written_into_the_body_is_an_attachment():
    message = with_html("See", f'See<img src="data:image/png;base64,{base64.b64encode(PNG).decode()}">')
    [picture] = read_message(message.as_bytes()).embedded
    assert (picture.path, picture.blob.read(), picture.inline) == ("picture 1.png", PNG, True)
