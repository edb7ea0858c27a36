"""What this machine lacks for imaging some documents, found before a run rather than in the middle of one."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from more_itertools import chunked
from pyroaring import BitMap

from apps.documents.models import Document, Page
from apps.matters.models import Matter
from apps.productions.core.imaging import office
from apps.productions.core.imaging.imager import DRAWN_KINDS, OFFICE_KINDS
from apps.productions.core.imaging.typesetting import lacking_fonts, named

BATCH = 500
FONT_PACKAGES = "fonts-noto-core, fonts-wqy-microhei and fonts-symbola"
OFFICE_PACKAGES = "libreoffice-writer, libreoffice-calc and libreoffice-impress"

_BEYOND_LATIN = re.compile(r"[^\0-\u017f]")


class Lack(NamedTuple):
    rule: str  # "libreoffice", "tesseract" or "font"
    sentence: str
    remedy: str
    documents: BitMap


def cannot_image(matter: Matter, numbers: Iterable[int]) -> list[Lack]:
    """Pass those that go out as images. It reads their text, so for many it belongs in a job."""
    unprintable = {kind for kind in OFFICE_KINDS if not office.can_print(kind)}
    has_ocr, characters = bool(shutil.which("tesseract")), set[str]()
    found: dict[str, BitMap] = defaultdict(BitMap)
    for batch in chunked(numbers, BATCH):
        rows = Document.objects.numbered(matter, batch).annotate(
            scanned=Exists(Page.objects.filter(document=OuterRef("pk")))
        )
        written = ("name", "subject", "sender", "to", "cc", "bcc", "text__content")
        for number, kind, size, scanned, *texts in rows.values_list(
            "number", "kind", "size", "scanned", *written
        ).iterator(20):
            is_drawn = size is not None and kind in DRAWN_KINDS
            if is_drawn and not scanned and kind in unprintable:
                found["libreoffice"].add(number)
            if (scanned or is_drawn) and not has_ocr:
                found["tesseract"].add(number)
            if scanned or (is_drawn and kind not in OFFICE_KINDS):  # These bring their own letters.
                continue
            for text in texts:
                if text and not text.isascii() and (lacking := lacking_fonts("".join(_BEYOND_LATIN.findall(text)))):
                    found["font"].add(number)
                    characters |= lacking
    advice = {
        "libreoffice": (
            "Office files cannot be imaged, as LibreOffice is not installed.",
            f"Install it (on Debian, {OFFICE_PACKAGES}), or produce them as natives. Otherwise each gets a slip sheet.",
        ),
        "tesseract": (
            "Pages that are pictures cannot be given text, as tesseract is not installed.",
            "Install it (on Debian, tesseract-ocr). Otherwise a document with such a page gets a slip sheet.",
        ),
        "font": (
            f"No installed font has {named(characters)}.",
            f"Install one that does (on Debian, {FONT_PACKAGES} cover most) and restart. "
            "Otherwise the pages give each such character's code.",
        ),
    }
    return [Lack(rule, *advice[rule], documents) for rule, documents in found.items()]
