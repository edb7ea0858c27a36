"""The redacted copy of a document, made from plain data. It parses files, so it is called in imaging's `Pool`."""

import hashlib
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from apps.productions.core.imaging.source import Stored, Unimageable
from apps.productions.core.imaging.typesetting import slip_sheet
from apps.productions.core.redaction import workbooks
from apps.productions.core.redaction.burning import burn
from apps.productions.core.redaction.marks import Mark

EDITION = 1  # Raise it when copies are made differently, so that none that was kept is used.
SLIP_SHEET = ("Redacted spreadsheet", "Produced as a copy of its values")


@dataclass(frozen=True)
class Order:
    original: Stored  # The frozen image, or the workbook.
    source: str  # The hash that it must have.
    by_cell: bool
    marks: tuple[Mark, ...]
    metadata: dict[str, str]
    folder: Path  # Where the copy is kept, so that the preview, the check and the volume have the same bytes.

    @property
    def key(self) -> str:
        return hashlib.sha256(repr((EDITION, self.source, self.marks)).encode()).hexdigest()

    @property
    def path(self) -> Path:
        return self.folder / f"copy-{self.key}.zip"


@dataclass(frozen=True)
class RedactedCopy:
    pdf: bytes  # Unstamped. Of a spreadsheet, a slip sheet.
    text: str  # Form feeds part its pages or sheets.
    workbook: bytes | None  # XLSX, whatever the original was.
    # All that may go out, under those of these keys that may: subject, name, sender, to, cc, bcc, date (ISO 8601),
    # custodians (parted by "; ") and header:NAME.
    metadata: dict[str, str]

    @property
    def page_count(self) -> int:
        return 1 if self.workbook else self.text.count("\f") + 1


def render(order: Order) -> RedactedCopy:
    """Raises `Unimageable`, and `MissingProgram` without tesseract: there is no other way to a safe text."""
    if copy := kept_copy(order):
        return copy
    original = order.original if isinstance(order.original, bytes) else order.original.read_bytes()
    if hashlib.sha256(original).hexdigest() != order.source:
        raise Unimageable("Its stored pages or workbook are not those that were redacted.")
    if not order.by_cell:
        pdf, texts = burn(original, order.marks)
        copy = RedactedCopy(pdf, "\f".join(texts), None, order.metadata)
    elif sheets := workbooks.read_sheets(original):
        left = workbooks.redacted_sheets(sheets, order.marks)
        text, workbook = workbooks.text_of_sheets(left), workbooks.workbook_of(left)
        copy = RedactedCopy(slip_sheet(SLIP_SHEET), text, workbook, order.metadata)
    else:
        raise Unimageable("Its workbook can no longer be read.")
    _keep(order, copy)
    return copy


def kept_copy(order: Order) -> RedactedCopy | None:
    with suppress(FileNotFoundError, zipfile.BadZipFile, KeyError), zipfile.ZipFile(order.path) as kept:
        return RedactedCopy(kept.read("pdf"), kept.read("text").decode(), kept.read("xlsx") or None, order.metadata)
    return None


def _keep(order: Order, copy: RedactedCopy) -> None:
    order.folder.mkdir(parents=True, exist_ok=True)
    for earlier in set(order.folder.glob("copy-*")) - {order.path}:
        earlier.unlink(missing_ok=True)
    with tempfile.NamedTemporaryFile(dir=order.folder, delete=False) as file, zipfile.ZipFile(file, "w") as kept:
        for name, data in (("pdf", copy.pdf), ("text", copy.text.encode()), ("xlsx", copy.workbook or b"")):
            kept.writestr(name, data)
    Path(file.name).replace(order.path)
