"""HTML as the text that a reader of the page would see."""

import re

from selectolax.lexbor import LexborHTMLParser

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.readers.reading import Reading
from apps.ingest.core.readers.text import decode

PARAGRAPHS = "p, h1, h2, h3, h4, h5, h6, blockquote, table, ul, ol, pre, hr"
LINES = "div, tr, li, dt, dd, section, article, header, footer, address, center, caption"
# Marks that survive the collapsing of white space: noncharacters, which Unicode keeps for such internal use.
PARAGRAPH, LINE, BREAK = "\ufdd0", "\ufdd1", "\ufdd2"

is_html = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b", re.IGNORECASE).match


def read_html(blob: Blob, aids: Aids) -> Reading:
    page = LexborHTMLParser(decode(blob.read()))
    title = page.css_first("title")
    return Reading(Content("html", subject=" ".join(title.text().split()) if title else "", text=_text(page)))


def html_to_text(markup: str) -> str:
    return _text(LexborHTMLParser(markup))


def _text(page: LexborHTMLParser) -> str:
    page.strip_tags(["script", "style", "template"])
    for node in page.css("pre"):
        node.insert_before(PARAGRAPH + node.text().replace("\n", BREAK) + PARAGRAPH)
        node.decompose()
    for selector, mark in ((PARAGRAPHS, PARAGRAPH), (LINES, LINE), ("td, th", " ")):
        for node in page.css(selector):
            node.insert_before(mark)
            node.insert_after(mark)
    for node in page.css("br"):
        node.insert_after(BREAK)
    text = " ".join((page.body.text() if page.body else "").split())
    return re.sub(f" ?[{PARAGRAPH}{LINE}{BREAK}][{PARAGRAPH}{LINE}{BREAK} ]*", _line_ends, text).strip()


def _line_ends(marks: re.Match[str]) -> str:
    return "\n\n" if PARAGRAPH in marks[0] or marks[0].count(BREAK) + (LINE in marks[0]) > 1 else "\n"
