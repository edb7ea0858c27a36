"""HTML as the text that a reader of the page would see."""

import base64
import re
from contextlib import suppress
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import HEAD_BYTES, Blob
from apps.ingest.core.readers.office.findings import SAVED_PROPERTIES, SOFT_HYPHEN, Findings, Hidden, Section, has_words
from apps.ingest.core.readers.office.grid import Grid
from apps.ingest.core.readers.reading import Reading
from apps.ingest.core.readers.text import decode, unicode_form

PARAGRAPHS = "p, h1, h2, h3, h4, h5, h6, blockquote, table, ul, ol, pre, hr"
LINES = "div, tr, li, dt, dd, section, article, header, footer, address, center, caption"
LINES += ", main, nav, aside, figure, figcaption, details, summary, form, fieldset, legend, textarea"
WORDS = "td, th, option, button, label"
# Marks that survive the collapsing of white space: noncharacters, which Unicode keeps for such internal use.
PARAGRAPH, LINE, BREAK = "\ufdd0", "\ufdd1", "\ufdd2"
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all", re.IGNORECASE)
# A whole page, or the bare table that many a web application exports as "Excel".
_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+"
    r"<(?:!doctype\s+html|(?:html|head|body|meta|title|style|table|div|p|h[1-6]|font|span|center|script)[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_DECLARED = re.compile(rb"""<(?:meta\s[^>]{0,500}?charset|\?xml\s[^>]{0,99}?encoding)\s*=\s*["']?([\w:.-]+)""", re.I)
_SAVED_PROPERTY = re.compile(r"<o:(\w+)>([^<]*)</o:\1>")
_EXCEL = re.compile(r"""urn:schemas-microsoft-com:office:excel|content=["']?Excel\.Sheet""")


def is_html(head: bytes) -> bool:
    return bool(_START.match(head.decode(unicode_form(head) or "latin-1", "replace")))


def decode_html(data: bytes, declared: str | None = None) -> str:
    """By its byte-order mark, else by `declared`, else by what it says of itself."""
    label = own[1].decode().lower() if (own := _DECLARED.search(data, 0, HEAD_BYTES)) else ""
    # A label that can be read as ASCII is not in UTF-16, whatever it says.
    return decode(data, declared or (None if label.startswith(("utf-16", "unicode")) else label))


def read_html(blob: Blob, aids: Aids) -> Reading:
    found = Findings("html")
    add_page(found, decode_html(blob.read()))
    reading = found.reading()
    reading.content.formatted = found.kind == "html"
    return reading


def add_page(found: Findings, markup: str) -> None:
    page = LexborHTMLParser(markup)
    if title := page.css_first("title"):
        found.describe("Title", title.text())
    for name, value in _SAVED_PROPERTY.findall(markup, 0, HEAD_BYTES):
        if name.lower() in SAVED_PROPERTIES:
            found.describe(SAVED_PROPERTIES[name.lower()], unescape(value))
    if author := page.css_first("meta[name=author i]"):
        found.describe("Author", author.attrs.get("content"))
    page.strip_tags(["script", "style", "template"])
    _note_hidden(found, page)
    for number, image in enumerate(page.css("img[src^='data:image/']"), 1):
        _add_picture(found, number, image.attrs.get("src") or "")
    if page.css_first("table") and (_EXCEL.search(markup, 0, HEAD_BYTES) or markup.lstrip()[:6].lower() == "<table"):
        _add_sheets(found, page)
    else:
        found.body.append(_text(page))


def _note_hidden(found: Findings, page: LexborHTMLParser) -> None:
    for node in page.css("[hidden], [style*=none i], [style*=hid i]"):
        hides = "hidden" in node.attrs or HIDDEN_STYLE.search(node.attrs.get("style") or "")
        if hides and has_words(node.text()):
            found.hidden.add(Hidden.ROWS if node.tag == "tr" else Hidden.TEXT)
    if page.css_first(".MsoCommentText, .msocomtxt"):
        found.hidden.add(Hidden.COMMENTS)
    for node in page.css("ins, del"):
        for part in [part for part in node.traverse(include_text=True) if part.is_text_node]:
            part.replace_with(found.changed(re.sub(r"\s+", " ", part.text()), deleted=node.tag == "del"))


def _add_picture(found: Findings, number: int, address: str) -> None:
    from apps.ingest.core.readers.office.pictures import add_picture

    header, _, data = address.partition(";base64,")
    with suppress(ValueError):
        add_picture(found, f"picture {number}.{header.rpartition('/')[2]}", base64.b64decode(data))


def _add_sheets(found: Findings, page: LexborHTMLParser) -> None:
    found.kind = "spreadsheet"
    for node in page.css("br, p, div, td td, td th"):
        node.insert_after(" ")
    while table := page.css_first("table"):
        grid = Grid()
        spanned: dict[int, int] = {}  # For each column, the row to which a cell from above reaches.
        for row in (row for group in table.iter() for row in group.iter() if row.tag == "tr"):
            for cell in row.iter():
                while spanned.get(grid.column, 0) > grid.row:
                    grid.column += 1
                columns = range(grid.column, grid.column + _span(cell.attrs.get("colspan")))
                spanned.update(dict.fromkeys(columns, grid.row + _span(cell.attrs.get("rowspan"))))
                grid.add_cell(cell.text())
                grid.column = columns.stop
            grid.end_row()
        captions = [child.text() for child in table.iter() if child.tag == "caption"]
        found.add_sheet(" ".join(captions).strip() or f"Table {len(found.body) + 1}", grid.rows)
        table.decompose()
    for line in _text(page).split("\n"):
        found.add(Section.BOXES, line)


def _span(written: str | None) -> int:
    return min(max(int(written), 1), 1000) if written and written.isdecimal() and len(written) < 9 else 1


def html_to_text(markup: str) -> str:
    return _text(LexborHTMLParser(markup))


def _text(page: LexborHTMLParser) -> str:
    page.strip_tags(["script", "style", "template"])
    for node in page.css("input[value]"):  # What was typed into a form.
        if (node.attrs.get("type") or "").lower() not in ("hidden", "checkbox", "radio", "password"):
            node.insert_after(f" {node.attrs.get('value') or ''} ")
    for node in page.css("pre"):
        node.insert_before(PARAGRAPH + node.text().replace("\n", BREAK) + PARAGRAPH)
        node.decompose()
    for selector, mark in ((PARAGRAPHS, PARAGRAPH), (LINES, LINE), (WORDS, " ")):
        for node in page.css(selector):
            node.insert_before(mark)
            node.insert_after(mark)
    for node in page.css("br"):
        node.insert_after(BREAK)
    text = " ".join((page.body.text() if page.body else "").replace(SOFT_HYPHEN, "").split())
    return re.sub(f" ?[{PARAGRAPH}{LINE}{BREAK}][{PARAGRAPH}{LINE}{BREAK} ]*", _line_ends, text).strip()


def _line_ends(marks: re.Match[str]) -> str:
    return "\n\n" if PARAGRAPH in marks[0] or marks[0].count(BREAK) + (LINE in marks[0]) > 1 else "\n"
