"""Any document as an unstamped PDF. Files are hostile, so this is called in a `Pool`."""

from collections.abc import Iterator
from dataclasses import replace

from apps.ingest.core.blobs import HEAD_BYTES, Blob
from apps.productions.core.imaging import flattening, office, pages
from apps.productions.core.imaging.assembling import Sheet, pdf_of
from apps.productions.core.imaging.source import Imaged, MissingProgram, Source, Stored, Unimageable, check_length
from apps.productions.core.imaging.typesetting import typeset
from apps.productions.core.imaging.unprinted import unprinted
from apps.productions.core.imaging.words import text_of

OFFICE_KINDS = ("document", "spreadsheet", "presentation")
DRAWN_KINDS = ("pdf", "image", *OFFICE_KINDS)  # The rest are set from their text, and their natives are never opened.
EXCEPTIONS = {
    "encrypted": "It is encrypted.",
    "corrupt": "It is damaged or cut short.",
    "unsupported": "It is not a kind of file that has pages.",
    "over a limit": "It is too large to be read.",
    "inaccessible": "Its file was not among those collected.",
}
SHOWS_WITHHELD = "Its own pages could show an embedded file that is withheld or redacted."


def image(source: Source) -> Imaged:
    """Raises `Unimageable`, whose text is the reason for a slip sheet."""
    if source.shows_withheld:
        return _from_text_instead(source, Unimageable(SHOWS_WITHHELD))
    if source.scans:
        check_length(len(source.scans))
        return _with_notes(pdf_of(sheet for scan in source.scans for sheet in _scan_sheets(*scan)))
    if source.native is not None:
        try:
            if imaged := _from_native(source, source.native):
                return imaged
        except MissingProgram:
            raise
        except Unimageable as error:
            return _from_text_instead(source, error)
    reason = source.exception.partition(":")[0]
    if reason in ("", "no text") or source.text.strip():
        return typeset(source.text if source.text.strip() or source.header else "[It has no text.]", source.header)
    sentence = EXCEPTIONS.get(reason, "It could not be read.")
    if source.header:
        return replace(typeset(f"[Its body is not shown. {sentence}]", source.header), warnings=(sentence,))
    raise Unimageable(sentence)


def _from_native(source: Source, native: Stored) -> Imaged | None:
    """By what the file is, whatever it is called. None if it has no pages of its own."""
    from apps.ingest.core.readers.image import is_image
    from apps.ingest.core.readers.office import is_office
    from apps.ingest.core.readers.pdf import is_pdf
    from apps.ingest.core.readers.rtf import is_rtf

    blob = Blob.of(native) if isinstance(native, bytes) else Blob(native.stat().st_size, native)
    if is_pdf(blob):
        notes: list[str] = []
        pdf = pdf_of(flattening.pdf_sheets(native, notes, comments=source.hidden_content))
        return _with_notes(pdf, "Comments and form values", "\n\n".join(notes))
    if is_image(blob):
        return _with_notes(pdf_of(flattening.picture_sheets(native)))
    if is_office(blob) or is_rtf(blob.head()):
        if source.exception.startswith("encrypted"):
            raise Unimageable(EXCEPTIONS["encrypted"])
        return _from_office(source, native)
    return None


def _from_office(source: Source, native: Stored) -> Imaged:
    printed: list[str] = []

    def sheets() -> Iterator[Sheet]:
        for sheet in flattening.pdf_sheets(office.to_pdf(native, hidden_content=source.hidden_content), ours=True):
            printed.append(text_of(sheet.words))
            yield sheet

    pdf = pdf_of(sheets())
    rest = unprinted(source.text, "\n".join(printed), source.kind, source.hidden) if source.hidden_content else ""
    return _with_notes(pdf, "Content that the pages before do not show in full", rest)


def _scan_sheets(stored: Stored, frame: int) -> Iterator[Sheet]:
    with flattening.open_stored(stored) as file:
        is_pdf = b"%PDF-" in file.read(HEAD_BYTES)[:1024]
    return flattening.pdf_sheets(stored, only=frame) if is_pdf else flattening.picture_sheets(stored, frame)


def _with_notes(pdf: bytes, title: str = "", notes: str = "") -> Imaged:
    if not notes:
        return Imaged(pdf, pages.page_count(pdf))
    added = typeset(notes, [("Added", title)])
    return Imaged(pages.joined([pdf, added.pdf]), pages.page_count(pdf) + added.page_count, added.warnings)


def _from_text_instead(source: Source, why: Unimageable) -> Imaged:
    # In the text, hidden content cannot be told from the rest.
    if not source.text.strip() or (source.hidden and not source.hidden_content):
        raise why
    imaged = typeset(source.text, source.header or [("Note", "These pages give the file's text, without its layout.")])
    return replace(imaged, warnings=(f"{why} It is imaged from its text.", *imaged.warnings))
