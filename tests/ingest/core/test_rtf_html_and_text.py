import base64
import struct
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.readers.registry import reader_of
from apps.ingest.core.readers.rtf import rtf_to_text
from tests.ingest.office_files import packaged, png


def read(data):
    return reader_of(Blob.of(data)).read(Blob.of(data), Aids(None))


def test_rtf_gives_all_that_it_hides_and_its_properties():
    content = read(
        rb"{\rtf1\ansi{\fonttbl{\f0 Times;}}{\info{\title Lease}{\author Zo\'eb}{\revtim\yr2024\mo3\dy1\hr9\min30}}"
        rb"{\header Privileged}\pard\fs20 Pay {\deleted ten}{\revised twenty} pounds{\*\atnauthor Ann}"
        rb"{\*\annotation Too much}\par{\v off the books}{\*\unknown settings}"
        rb"{\shp{\*\shpinst{\sp{\sn fLine}{\sv 0}}{\shptxt Boxed}}{\shprslt Boxed}}}"
    ).content
    assert content.text == (
        "Pay twenty pounds\noff the books\n\n[Text boxes]\nBoxed\n\n[Headers and footers]\nPrivileged\n\n"
        "[Comments]\nAnn: Too much\n\n[Before tracked changes]\nPay ten pounds"
    )
    assert (content.kind, content.hidden) == ("document", "tracked changes, comments, hidden text")
    assert (content.subject, content.sender, content.date) == ("Lease", "Zoë", datetime(2024, 3, 1, 9, 30, tzinfo=UTC))


def test_rtf_is_decoded_by_each_font():
    fonts = rb"{\fonttbl{\f1\fcharset128 A;}{\f2\fcharset204 B;}}"
    assert rtf_to_text(rb"{\rtf1\ansicpg1250" + fonts + rb"\'b9 {\f1\'83\'5c\'83A} {\f2\'e4\'e0}}") == "ą ソア да"


def test_rtf_hands_on_its_objects_and_scans_but_not_their_previews():
    parts = (b"Package\0", b"", b"", packaged("a.txt", b"attached"))
    wrapped = struct.pack("<II", 0x501, 2) + b"".join(struct.pack("<I", len(part)) + part for part in parts)
    scan = png(900, 600)
    template = rb"{\rtf1 See{\object{\*\objdata %b}{\result attached}}{\*\shppict{\pict\pngblip\bin%d %b}}}"
    reading = read(template % (wrapped.hex("\n", 39).encode(), len(scan), scan))
    assert reading.content.text == "See"
    assert [(file.path, file.blob.read()) for file in reading.embedded] == [
        ("a.txt", b"attached"),
        ("picture 2.png", scan),
    ]


def test_rtf_cut_short_says_so_and_keeps_its_text():
    content = read(rb"{\rtf1 The start {\b of it").content
    assert (content.text, content.exception.partition(":")[0]) == ("The start of it", "corrupt")


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text(st.characters(categories=["L", "N", "P", "S"])))
def test_any_text_survives_rtf(text):
    units = struct.iter_unpack("<h", text.encode("utf-16-le"))
    assert rtf_to_text(rb"{\rtf1 " + b"".join(rb"\u%d\'3f" % unit for unit in units) + b"}") == text


WORDS = rb"{ } \ \* \' \'e9 \u-10179 \u \uc-1 \bin9 \upr \ud \pict \objdata \result \footnote \revtim \yr99999 \cpg0 a"


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS.split())))
def test_damaged_rtf_keeps_the_text_before_the_damage(words):
    assert "first" in rtf_to_text(rb"{\rtf1 {first}{" + b"".join(words))


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("naïve résumé", "cp1252 utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32"),
        ("Price is 5€ – don’t tell", "cp1252"),
        ("Proszę o przesłanie umowy do końca tygodnia", "cp1250"),
        ("Прошу прислать договор до пятницы", "cp1251 koi8-r cp866 utf-16-le"),
        ("契約書を金曜日までに送ってください。", "cp932 euc-jp iso2022-jp"),
        ("请在星期五之前把合同发给我们，谢谢。", "gb18030"),
        ("금요일까지 계약서를 보내 주시기 바랍니다.", "cp949"),
        ("plain\n" * 30_000 + "at last, a café", "cp1252"),
    ],
    ids=range(8),
)
def test_text_is_read_in_whatever_encoding_it_has(text, encodings):
    for encoding in encodings.split():
        assert read(text.encode(encoding)).content.text == text, encoding


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("iso-8859-15", "iso-8859-15"),
        ("utf-8", "utf-16"),
        ("utf-16", "utf-8"),
        ("utf-8", "cp1252"),
        ("none", "utf-16-le"),
    ],
)
def test_html_is_read_by_its_declared_encoding_where_that_fits(declared, encoding):
    content = read(
        f'<!-- saved --><html><meta charset="{declared}"><p>It costs 5€ at the café'.encode(encoding)
    ).content
    assert (content.kind, content.text, content.formatted) == ("html", "It costs 5€ at the café", True)


def test_html_gives_what_it_hides():
    content = read(
        b'<p>Pay <del>ten</del><ins>twenty</ins><p style="DISPLAY: none">unseen<script>code</script>'
    ).content
    assert content.text == "Pay twenty\n\nunseen\n\n[Before tracked changes]\nPay ten"
    assert content.hidden == "tracked changes, hidden text"


def test_html_without_words_is_an_exception():
    assert read(b"<html><script>code</script></html>").content.exception.startswith("no text")


def test_a_table_saved_as_excel_is_a_spreadsheet_in_its_true_columns():
    content = read(b"<table><tr><td rowspan=2>a<td colspan=2>b<br>c<td>d<tr><td>e</table>Total").content
    assert (content.kind, content.text) == ("spreadsheet", "Table 1\na\tb c\t\td\n\te\fText boxes\nTotal")


def test_a_page_saved_as_one_file_is_not_taken_for_mail():
    scan = png(900, 600)
    parts = [
        b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n",
        b"Content-Location: file:///C:/a.htm\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
        b"<!--<o:Author>Ann</o:Author>--><meta charset=3Dwindows-1251><p>=E4=E0",
        b"Content-Location: a/s.png\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(scan),
        b"Content-Location: a/filelist.xml\nContent-Type: text/xml\n\n<xml/>",
    ]
    data = b"\n--b\n".join(parts) + b"\n--b--\n"
    reading = read(data)
    assert (reading.content.kind, reading.content.text, reading.content.sender) == ("html", "да", "Ann")
    assert [(file.path, file.blob.read()) for file in reading.embedded] == [("s.png", scan)]
    assert read(data.replace(b"\n", b"\nTo: bob@example.com\n", 1)).content.kind == "email"
