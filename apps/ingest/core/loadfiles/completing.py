"""What a production's rows do not say is read from their files: how many pages they have, and their text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from apps.documents.core.content import Content
from apps.ingest.core.blobs import Blob
from apps.ingest.core.families import Family, Relative
from apps.ingest.core.isolation import Watch
from apps.ingest.core.items import Item
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.loadfiles.produced import PageImage, Produced
from apps.ingest.core.loadfiles.values import NO_WORDS

# A native whose text came with it is not opened, so its extension has to do.
_EXTENSIONS = {
    "email": "eml msg",
    "document": "doc docx docm dot dotx rtf odt wpd",
    "spreadsheet": "xls xlsx xlsm xlsb ods",
    "presentation": "ppt pptx pps ppsx odp",
    "pdf": "pdf",
    "image": "tif tiff jpg jpeg png gif bmp",
}
KINDS = {extension: kind for kind, extensions in _EXTENSIONS.items() for extension in extensions.split()}
MOST_MISSING_SHOWN = 5
SLIP_SHEET_CHARACTERS = 400
_SLIP_SHEET = re.compile(
    r"\b(produced|provided)\s+((in|as)\s+(an?\s+|its\s+)?)?native|\bnative\s+(\w+\s+)?(placeholder|produced)"
    r"|\bsee\s+native",
    re.IGNORECASE,
)
_COUNTER = re.compile(r"(.*?)([0-9]+)([^0-9]*)")


def count_pages(watch: Watch, blobs: Sequence[Blob]) -> Iterator[int]:
    """For an `Isolator`. 0 is a file that is no image or PDF, or is damaged."""
    from apps.documents.core import drawing

    for index in range(watch.start, len(blobs)):
        try:
            watch.begin(index, 0, blobs[index].size)
            with blobs[index].open() as file:
                if b"%PDF-" in blobs[index].head()[:1024]:
                    from pypdfium2 import PdfDocument

                    count = len(PdfDocument(file))
                else:
                    count = drawing.page_count(drawing.open_image(file))
        except Exception:  # A parser can fail on hostile input in any way at all.
            count = 0
        yield count


def to_count(produced: Produced) -> list[Blob]:
    if produced.images:
        return [blob for blob in produced.blobs() if not (produced.native and blob is produced.native.blob)]
    return produced.blobs() if produced.native and _kind(produced.native.path) in ("pdf", "image") else []


def set_pages(content: Content, produced: Produced, counts: dict[str, int]) -> None:
    """`counts` is by hash."""
    for key, file, frame in produced.images:
        assert file.blob is not None
        count = counts[file.blob.sha256]
        if not count or (frame or 0) >= count:
            fault = f"has no page {(frame or 0) + 1}" if count else "is damaged, or is no image"
            produced.warnings.append(f"Its image {file.path} {fault}.")
        frames = range(max(count, 1)) if frame is None else [frame]
        produced.pages += [PageImage(key, file.blob, frame) for frame in frames]
    pages = produced.pages
    if produced.declared_pages not in (0, len(pages)) and not produced.missing:
        produced.warnings.append(f"It is said to have {produced.declared_pages:,} pages, and has {len(pages):,}.")
    if pages:
        # One key for a file of many pages is its first page's, if counting on from it ends where the row says.
        if len({page.key for page in pages}) == 1 and _after(pages[0].key, len(pages) - 1) == content.bates_end:
            pages[:] = [page._replace(key=_after(page.key, step)) for step, page in enumerate(pages)]
        content.page_count = len(pages)
    elif produced.native and produced.native.blob:
        content.page_count = counts.get(produced.native.blob.sha256, 0)


def describe(content: Content, produced: Produced) -> None:
    """For a new document, what its row leaves out."""
    if produced.pages:
        content.bates_begin = content.bates_begin or produced.pages[0].key
        if not produced.missing and (len(produced.pages) == 1 or produced.pages[-1].key != produced.pages[0].key):
            content.bates_end = content.bates_end or produced.pages[-1].key
    native = produced.native.path if produced.native else ""
    content.name = content.name or native
    if not (content.to or content.cc or content.bcc):
        # A file's author is in the same field as a message's sender.
        content.kind = _kind(native) or _kind(content.name) or content.kind
        if content.kind == "text" and produced.pages and not native:
            content.kind = "image"


def wants_native(content: Content) -> bool:
    """The text that comes with a native is often only that of the slip sheet which stands for it among the images."""
    text = content.text.strip()
    return not text or (len(text) <= SLIP_SHEET_CHARACTERS and bool(_SLIP_SHEET.search(text)))


def take_native(item: Item, produced: Produced, family: Family) -> None:
    """The row's values stand, and the native gives the rest."""
    assert item.family is not None
    row, read = item.family.members[0].content, family.members[0].content
    for name in ("subject", "sender", "to", "cc", "bcc", "date"):
        setattr(row, name, getattr(row, name) or getattr(read, name))
    if row.text.strip() and not read.text:
        row.kind, row.exception = read.kind, read.exception  # Its slip sheet does not make it readable.
    else:
        if row.text.strip() not in read.text:
            row.metadata["text as produced"] = row.text.strip()
        row.kind, row.text, row.exception = read.kind, read.text, read.exception
    row.hidden, row.formatted, row.metadata = read.hidden, read.formatted, read.metadata | row.metadata
    row.page_count = len(produced.pages) or read.page_count
    own = [member for member in family.members if member.parent == 0 and not member.content.set_aside]
    if produced.attachments:
        if len(own) > produced.attachments:
            produced.warnings.append(
                f"Its native holds {len(own):,} attachments and the table lists {produced.attachments:,}. "
                "Only those listed are documents."
            )
        return
    places = {0: 0}
    for index, member in enumerate(family.members[1:], 1):
        if member.parent in places and not _is_listed(member, produced):
            places[index] = len(item.family.members)
            item.family.members.append(replace(member, parent=places[member.parent]))
        elif member.blob:
            member.blob.discard()


def take_images(content: Content, produced: Produced, read: dict[str, Content]) -> None:
    """`read` is by hash. A file may hold other documents' pages too, so only this one's are taken."""
    parts = {page.blob.sha256: read[page.blob.sha256].text.split("\f") for page in produced.pages}
    texts = ["".join(parts[page.blob.sha256][page.frame : page.frame + 1]).strip() for page in produced.pages]
    faults = {
        page.key: fault
        for page in produced.pages
        if (fault := read[page.blob.sha256].exception) and not fault.startswith(Reason.NO_TEXT)
    }
    if any(texts):
        if content.exception:
            produced.warnings.append(f"Its text is from its images, as its native gave none ({content.exception}).")
        content.text, content.exception = "\n\f".join(texts), ""
        produced.warnings += [f"Page {key} has no text ({fault})." for key, fault in faults.items()][
            :MOST_MISSING_SHOWN
        ]
    elif not content.exception:
        content.exception = next(iter(faults.values()), str(Unreadable(Reason.NO_TEXT, "its images have no words")))


def conclude(item: Item, content: Content, produced: Produced, *, new: bool) -> None:
    """A missing file is an exception if it leaves a new document without text, and otherwise a warning."""
    more = len(produced.missing) - MOST_MISSING_SHOWN
    missing = "; ".join(produced.missing[:MOST_MISSING_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")
    if missing and new and not (content.text.strip() or content.exception):
        content.exception = str(Unreadable(Reason.INACCESSIBLE, missing))
    elif missing:
        produced.warnings.append(f"I{missing[1:]}.")
    if new and not (content.exception or content.rankable):
        produced.warnings.append(NO_WORDS)
    item.warning = " ".join(filter(None, [item.warning, *produced.warnings]))


def _is_listed(member: Relative, produced: Produced) -> bool:
    names = (member.content.name.casefold(), member.blob.md5 if member.blob else "")
    return any(name in produced.listed for name in names)


def _kind(name: str) -> str:
    return KINDS.get(name.lower().rpartition(".")[2], "")


def _after(key: str, steps: int) -> str:
    parts = _COUNTER.fullmatch(key)
    return f"{parts[1]}{int(parts[2]) + steps:0{len(parts[2])}}{parts[3]}" if parts else key
