"""A prepared document as it stands: its words, the pictures of its pages, and its redactions in force."""

import gc
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import orjson

from apps.documents.models import Document
from apps.matters.errors import Conflict
from apps.matters.models import Matter
from apps.productions.core.redaction.echoes import Secrets
from apps.productions.core.redaction.marks import Cover, Item, Layout, Mark, cover_of
from apps.productions.models import Markup, Redaction

LAYOUT = "layout.json"
PREPARE, PREVIEW = "prepare-redaction", "preview-redaction"  # Kinds of job.


@dataclass
class Working:
    document: Document
    markup: Markup
    layout: Layout
    redactions: list[Redaction]

    @property
    def is_stale(self) -> bool:
        return is_stale(self.document, self.markup)

    @property
    def marks(self) -> list[Mark]:
        return [each.mark for each in self.redactions]

    @cached_property
    def cover(self) -> Cover:
        return cover_of(self.layout, self.marks)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.markup.passages, self.markup.released)


def markup_of(document: Document) -> Markup | None:
    markup = Markup.objects.filter(document=document).first()
    if markup:
        markup.matter = document.matter
    return markup


def in_force(markup: Markup) -> list[Redaction]:
    return list(markup.redactions.filter(removed=None).select_related("created_by"))


def is_stale(document: Document, markup: Markup) -> bool:
    return bool(markup.count) and (document.revised or 0) > markup.drawn_for


def is_prepared(document: Document, markup: Markup) -> bool:
    current = bool(markup.source) and markup.prepared_for == (document.revised or 0)
    return current and (source_folder(markup.matter, markup.number, markup.source) / LAYOUT).exists()


def open_working(document: Document) -> Working:
    markup = markup_of(document)
    if markup is None or not is_prepared(document, markup):
        raise Conflict("This document is not prepared for redaction yet. Open its redaction screen.")
    path = source_folder(markup.matter, markup.number, markup.source) / LAYOUT
    return Working(document, markup, _read_layout(path, path.stat().st_mtime_ns), in_force(markup))


def document_folder(matter: Matter, number: int) -> Path:
    """All that is in it is derived, and is made again when it is missed."""
    return matter.folder / "redaction" / str(number)


def source_folder(matter: Matter, number: int, source: str) -> Path:
    return document_folder(matter, number) / source


def write_layout(folder: Path, layout: Layout) -> None:
    (folder / LAYOUT).write_bytes(orjson.dumps(layout, default=tuple))
    layout.wording.save(folder)


@lru_cache(maxsize=4)
def _read_layout(path: Path, written: int) -> Layout:
    from apps.productions.core.redaction.wording import Wording  # This module is loaded at every start.

    gc.disable()  # Looking for garbage among a large workbook's cells would take longer than making them.
    try:
        stored = orjson.loads(path.read_bytes())
        stored["items"] = [Item(part, text, tuple(area)) for part, text, area in stored["items"]]
    finally:
        gc.enable()
    layout = Layout(**stored)
    with suppress(OSError, ValueError):  # Then it is worked out again.
        layout.wording = Wording.load(path.parent)
    return layout
