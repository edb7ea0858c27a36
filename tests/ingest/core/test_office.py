import base64
import hashlib
import io
import zipfile
import zlib
from datetime import UTC, datetime

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given, settings
from hypothesis import strategies as st
from msoffcrypto.format.ooxml import OOXMLFile
from olefile import DEFECT_INCORRECT, OleFileIO

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import container_of
from apps.ingest.core.readers.office.compound import tree_of, write_compound
from apps.ingest.core.readers.office.formats import read_any
from apps.ingest.core.readers.registry import reader_of
from tests.ingest import office_files as files
from tests.ingest.office_files import docx, links, odf, paragraph, png, run, xlsx, xml
from tests.ingest.samples import zipped

CHANGED = "Pay twenty pounds{}\n\n[Before tracked changes]\nPay ten pounds"
RUNS = [("Pay ", ""), ("ten", "deleted"), ("twenty", "inserted"), (" pounds\r", ""), ("off the books\r", "hidden")]


def read(data, *passwords):
    blob = Blob.of(data)
    assert container_of(blob) is None
    return reader_of(blob).read(blob, Aids(None, passwords))


def held(reading):
    return {file.path: file.blob.read() for file in reading.embedded}


def cell(place, text):
    return f'<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>'


def test_a_word_document_gives_all_that_it_hides_and_its_properties():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    body = (
        f"<w:p>{run('Pay ')}<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>{run('twenty')}</w:ins>"
        f"{run(' pounds')}</w:p><w:p>{run('off the books', '<w:vanish/>')}"
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p/></w:tc><w:tc>{paragraph('second')}</w:tc></w:tr></w:tbl>"
    )
    parts = {
        "word/c.xml": xml("w:comments", f'<w:comment w:author="Ann">{paragraph("Too much")}</w:comment>'),
        "word/f.xml": xml("w:footnotes", f"<w:footnote>{paragraph('See above')}</w:footnote>"),
        "word/h.xml": xml("w:hdr", paragraph("Privileged")),
        "word/g.xml": xml("chart", "<strCache><pt><v>North</v></pt></strCache><numCache><pt><v>7</v></pt></numCache>"),
    }
    content = read(docx(body, parts, comments="c.xml", footnotes="f.xml", header="h.xml", chart="g.xml")).content
    assert content.text == CHANGED.format(
        "\noff the books\n\tsecond\n\n[Text boxes]\nBoxed\n\n[Charts and diagrams]\nNorth\n\n"
        "[Footnotes and endnotes]\nSee above\n\n[Headers and footers]\nPrivileged\n\n[Comments]\nAnn: Too much"
    )
    assert (content.kind, content.hidden) == ("document", "tracked changes, comments, hidden text")
    assert (content.subject, content.sender, content.date) == ("Lease", "Zoë", datetime(2024, 3, 1, 14, 30, tzinfo=UTC))


def test_a_plain_document_is_not_flagged_and_a_long_one_is_whole():
    mark = "<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>" + run("shown", '<w:vanish w:val="0"/>') + "</w:p>"
    content = read(docx(mark + paragraph("word " * 200_000 + "end"))).content
    assert (content.hidden, len(content.text.split())) == ("", 200_002)


def test_an_emoji_is_kept():
    choices = "<mc:Choice><w:symEx/></mc:Choice><mc:Fallback><w:t>👍</w:t></mc:Fallback>"
    body = f"<w:p>{run('Deal')}<w:r><mc:AlternateContent>{choices}</mc:AlternateContent></w:r></w:p>"
    assert read(docx(body)).content.text == "Deal👍"


def test_embedded_files_and_scans_are_handed_on_but_not_previews_or_logos():
    scan, inner = png(900, 600), docx(paragraph("inner words"))
    body = '<a:blip r:embed="image1"/><a:blip r:embed="image2"/><w:object><v:imagedata r:id="image3"/></w:object>'
    parts = {"word/scan.png": scan, "word/logo.png": png(120, 40), "word/preview.png": png(800, 800)}
    parts |= {"word/embeddings/o.bin": write_compound(files.ole_package("Böll.txt", b"attached"))}
    parts |= {"word/embeddings/inner.docx": inner}
    reading = read(docx(body, parts, image1="scan.png", image2="logo.png", image3="preview.png"))
    assert held(reading) == {"scan.png": scan, "Böll.txt": b"attached", "inner.docx": inner}
    assert (reading.content.text, reading.content.exception.partition(":")[0]) == ("", "no text")


def test_a_table_pasted_as_a_picture_keeps_its_words():
    reading = read(docx('<a:blip r:embed="image"/>', {"word/t.emf": files.emf("Net loss")}, image="t.emf"))
    assert read(held(reading)["t.emf"]).content.text == "Net loss"


@pytest.mark.parametrize("old", [False, True])
def test_an_old_word_document_gives_all_that_it_hides(old):
    link = ('\x13 HYPERLINK "https://example.com/a" \x14café\x15\r', "")
    content = read(files.doc([*RUNS, link], footnote="\x02See above\r", comment="\x05Too much\r", old=old)).content
    assert (
        content.text.replace("\n\n[Links]\nhttps://example.com/a", "!")
        == CHANGED.format("\noff the books\ncafé\n\n[Footnotes and endnotes]\nSee above\n\n[Comments]\nToo much") + "!"
    )
    assert content.hidden == "tracked changes, comments, hidden text"


def test_a_workbook_in_an_old_word_document_becomes_a_file_of_its_own():
    pool = {"_1": files.xls_streams("kickback"), "_2": {"Equation Native": b"x"}, "_3": {"CONTENTS": b"%PDF-1.4"}}
    reading = read(files.doc([("See the sheet", "")], streams={"ObjectPool": pool}))
    assert (reading.content.text, list(held(reading))) == ("See the sheet", ["embedded 1.xls", "embedded 2.pdf"])
    assert "kickback" in read(held(reading)["embedded 1.xls"]).content.text


def test_a_workbook_keeps_its_columns_dates_and_hidden_sheets():
    rows = f'<row r="2">{cell("C2", "two&#10;lines")}<c r="E2" s="1"><v>45322</v></c></row>'
    rows += '<row r="3"><c r="C3"><v>12</v></c><c r="D3"><v>0.30000000000000004</v></c></row>'
    header = "<headerFooter><oddHeader>&amp;CR&amp;&amp;D</oddHeader></headerFooter>"
    sheets = {"Main": f'<cols><col min="4" max="4" hidden="1"/></cols><sheetData>{rows}</sheetData>{header}'}
    sheets[".Slush"] = f'<sheetData><row r="1">{cell("A1", "bribe")}</row></sheetData>'
    note = '<authors><author>Ann</author></authors><comment ref="C2" authorId="0"><text><t>Why?</t></text></comment>'
    parts = {"xl/_rels/sheet0.xml.rels": links(comments="c.xml", drawing="d.xml"), "xl/c.xml": xml("comments", note)}
    content = read(xlsx(sheets, parts | {"xl/d.xml": xml("wsDr", f"<anchor>{paragraph('Boxed')}</anchor>")})).content
    assert content.text.split("\f") == [
        "Main\n\n\t\ttwo lines\t\t2024-01-31\n\t\t12\t0.3",
        ".Slush\nbribe",
        "Text boxes\nMain\tBoxed",
        "Headers and footers\nMain\tR&D",
        "Comments\nMain\tC2\tAnn\tWhy?",
    ]
    assert (content.kind, content.hidden) == ("spreadsheet", "comments, hidden sheets, hidden rows or columns")


def test_hidden_columns_that_are_empty_are_not_flagged():
    sheet = (
        f'<cols><col min="2" max="16384" hidden="1"/></cols><sheetData><row r="1">{cell("A1", "x")}</row></sheetData>'
    )
    assert read(xlsx({"Main": sheet})).content.hidden == ""


def test_a_sheet_too_vast_to_read_costs_the_other_sheets_nothing():
    far = f'<sheetData><row r="1">{cell("A1", "a")}</row><row r="1048576">{cell("XFD1048576", "z")}</row></sheetData>'
    content = read(
        xlsx({"Vast": far, "Small": f'<sheetData><row r="1">{cell("A1", "kept")}</row></sheetData>'})
    ).content
    assert (content.exception.partition(":")[0], content.text) == ("over a limit", "Vast\n\fSmall\nkept")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (
            write_compound(files.xls_streams("Привет")),
            "Costs\n\n\t\tПривет\fHeaders and footers\nCosts\tDraft\fComments\nCosts\tC2\tAnn\tWhy?",
        ),
        (files.xlsb("Привет", "Why?"), "Costs\n\n\tПривет\fComments\nCosts\tB2\tAnn\tWhy?"),
    ],
    ids=["xls", "xlsb"],
)
def test_a_binary_workbook_gives_its_comments_and_hidden_rows(data, text):
    content = read(data).content
    assert (content.text, content.hidden, content.exception) == (text, "comments, hidden rows or columns", "")


def test_slides_come_in_their_order_with_notes_and_comments():
    def slide(text, attributes=""):
        return xml("p:sld", f"<p:cSld><p:sp><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sp></p:cSld>", attributes)

    order = '<p:sldIdLst><p:sldId id="9" r:id="slide2"/><p:sldId id="8" r:id="slide1"/></p:sldIdLst>'
    parts = {"ppt/p.xml": xml("p:presentation", order), "ppt/_rels/p.xml.rels": links(slide1="1.xml", slide2="2.xml")}
    parts |= {"ppt/1.xml": slide("Layoffs", 'show="0"'), "ppt/2.xml": slide("Growth"), "ppt/n.xml": slide("Smile")}
    parts["ppt/_rels/2.xml.rels"] = links(notesSlide="n.xml", comments="c.xml")
    parts["ppt/c.xml"] = xml("p:cmLst", "<p:cm><p:text>Really?</p:text></p:cm>")
    content = read(files.package("ppt/p.xml", parts)).content
    assert content.text == (
        "[Slide 1]\nGrowth\n[Speaker notes]\nSmile\n\n[Slide 2, hidden]\nLayoffs\n\n[Comments]\nSlide 1: Really?"
    )
    assert (content.kind, content.hidden) == ("presentation", "comments, hidden slides, speaker notes")


def test_an_old_presentation_is_read_as_last_saved():
    reading = read(files.ppt("Layoffs", "Smile", write_compound(files.ole_package("a.txt", b"attached"))))
    assert reading.content.text == "[Slide 1, hidden]\nLayoffs\n[Speaker notes]\nSmile"
    assert held(reading) == {"a.txt": b"attached"}


def test_opendocument_text_gives_its_changes_and_comments():
    body = (
        '<text:tracked-changes><text:changed-region text:id="d"><text:deletion><text:p>ten</text:p></text:deletion>'
        '</text:changed-region><text:changed-region text:id="i"><text:insertion/></text:changed-region>'
        '</text:tracked-changes><text:p>Pay <text:change text:change-id="d"/><text:change-start text:change-id="i"/>'
        'twenty<text:change-end text:change-id="i"/><office:annotation><dc:creator>Ann</dc:creator>'
        "<text:p>Too much</text:p></office:annotation><text:s/>pounds</text:p>"
    )
    assert read(odf("text", body)).content.text == CHANGED.format("\n\n[Comments]\nAnn: Too much")


def test_opendocument_sheets_spell_out_repeats_but_not_empty_ones():
    def sheet(rows):
        return odf("spreadsheet", f'<table:table table:name="Main">{rows}</table:table>')

    gap, date = '<table:table-cell table:number-columns-repeated="2"/>', 'office:date-value="2024-01-31"'
    dated = f"<table:table-cell {date}><text:p>1/31/24</text:p></table:table-cell>"
    repeated = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    assert (
        read(sheet(repeated(2, gap + dated) + repeated(1_000_000, gap))).content.text == "Main" + "\n\t\t2024-01-31" * 2
    )
    assert read(sheet(repeated(10**9, dated))).content.exception.startswith("over a limit")


def test_opendocument_slides_give_their_notes():
    style = '<style:style style:name="s"><style:drawing-page-properties draw:visibility="hidden"/></style:style>'
    frame = "<draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>".format
    page = f'<draw:page draw:style-name="s">{frame("Layoffs")}<draw:notes>{frame("Smile")}</draw:notes></draw:page>'
    assert read(odf("presentation", page, style)).content.text == "[Slide 1, hidden]\nLayoffs\n[Speaker notes]\nSmile"


def test_the_xml_that_office_saves_is_read_as_what_it_is():
    word = '<?xml version="1.0"?><?mso-application progid="Word.Document"?>'
    assert (
        read((word + xml("w:wordDocument", f"<w:body>{paragraph('Hello')}</w:body>")).encode()).content.text == "Hello"
    )
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    row = '<Row><Cell ss:Index="3"><Data ss:Type="DateTime">2024-01-31T00:00:00.000</Data></Cell></Row>'
    sheet = f'<Worksheet ss:Name="A"><Table>{row}</Table></Worksheet>'
    book = f'<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'
    assert read(book.encode("utf-16")).content.text == "A\n\t\t2024-01-31"


def encrypted_docx(password):
    sealed = io.BytesIO()
    OOXMLFile(io.BytesIO(docx(paragraph("sealed"), {"word/padding": hashlib.shake_128().digest(5000)}))).encrypt(
        password, sealed
    )
    return sealed.getvalue()


def encrypted_odt(password):
    content = zipfile.ZipFile(io.BytesIO(odf("text", "<text:p>sealed</text:p>"))).read("content.xml")
    key = hashlib.pbkdf2_hmac("sha1", hashlib.sha256(password.encode()).digest(), bytes(16), 10, 32)
    packed, zeros = zlib.compress(content, wbits=-15), base64.b64encode(bytes(16)).decode()
    sealed = Cipher(algorithms.AES(key), modes.CBC(bytes(16))).encryptor().update(packed + bytes(16))
    manifest = (
        f'<manifest><file-entry full-path="content.xml" size="{len(content)}"><encryption-data>'
        f'<algorithm algorithm-name="#aes256-cbc" initialisation-vector="{zeros}"/>'
        f'<key-derivation key-derivation-name="PBKDF2" key-size="32" iteration-count="10" salt="{zeros}"/>'
        '<start-key-generation start-key-generation-name="#sha256"/></encryption-data></file-entry></manifest>'
    )
    return odf("text", "", parts={"content.xml": sealed, "META-INF/manifest.xml": manifest})


@pytest.mark.parametrize("encrypt", [encrypted_docx, encrypted_odt])
def test_an_encrypted_file_opens_only_with_its_password(encrypt):
    data = encrypt("sésame")
    assert read(data).content.exception == "encrypted: it needs a password"
    assert read(data, "wrong").content.exception == "encrypted: none of the passwords opens it"
    assert read(data, "wrong", "sésame").content.text == "sealed"


def test_a_file_that_excel_opens_without_asking_needs_no_password():
    assert read(encrypted_docx("VelvetSweatshop")).content.text == "sealed"


def test_a_document_that_expands_absurdly_is_over_a_limit():
    assert read(docx("<w:p/>" * 5_000_000)).content.exception.startswith("over a limit")


def test_a_document_cannot_pull_in_a_file_from_the_server(tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    main = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>' + xml("w:document", paragraph("seen &e;"))
    assert read(docx("", {"word/document.xml": main})).content.text == "seen"


def test_other_zip_files_with_the_same_marks_are_archives():
    assert container_of(Blob.of(zipped({"mimetype": "application/epub+zip", "book.html": "<p>"})))
    assert container_of(Blob.of(zipped({"[Content_Types].xml": "<Types/>", "notes.txt": "words"})))


WHOLE = [docx(paragraph("words")), files.doc(RUNS), files.ppt("a", "b", b"c"), odf("text", "<text:p>words</text:p>")]


@pytest.mark.parametrize("data", WHOLE, ids=["docx", "doc", "ppt", "odt"])
def test_a_file_cut_short_is_corrupt(data):
    assert read(data[: len(data) // 2]).content.exception.startswith("corrupt")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.sampled_from(WHOLE[1:3]), st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 255)), max_size=12))
def test_damaged_records_end_in_text_or_a_reason(data, damage):
    streams = {name: bytearray(stream) for name, stream in tree_of(OleFileIO(io.BytesIO(data))).items()}
    for stream in streams.values():
        for position, byte in damage:
            stream[position % len(stream)] = byte
    content = read_any(write_compound({name: bytes(stream) for name, stream in streams.items()}), Aids(None)).content
    assert content.text or content.exception


names = st.text("abcdefgh", min_size=1, max_size=4)
streams = st.sampled_from([0, 1, 64, 65, 4095, 4096, 70_000]).map(lambda size: hashlib.shake_128().digest(size))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dictionaries(names, streams | st.dictionaries(names, streams)))
def test_a_compound_file_reads_back_as_written(tree):
    assert tree_of(OleFileIO(io.BytesIO(write_compound(tree)), raise_defects=DEFECT_INCORRECT)) == tree


def test_a_large_compound_file_reads_back_as_written():
    tree = {"large": hashlib.shake_128().digest(8 << 20), "small": b"x"}
    assert tree_of(OleFileIO(io.BytesIO(write_compound(tree)), raise_defects=DEFECT_INCORRECT)) == tree


def test_excel_95_is_read_in_the_code_page_that_it_names():
    content = read(write_compound(files.xls95_streams("Смета", 1251))).content
    assert content.text == "Смета\nСмета\fComments\nСмета\tA1\t\tСмета"


def test_an_old_workbooks_links_are_kept():
    link = (
        bytes(32)
        + bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b24000000")
        + "https://x.example\0".encode("utf-16-le")
    )
    text = read(write_compound(files.xls95_streams("Here", 1252, [(0x1B8, link)]))).content.text
    assert text.endswith("\fLinks\nhttps://x.example")


def test_a_soft_hyphen_does_not_part_a_word():
    assert read(docx(paragraph("kick\xadback"))).content.text == "kickback"
    assert read(b"MIME-Version: 1.0\nContent-Type: text/html\n\nkick&shy;back").content.text == "kickback"
