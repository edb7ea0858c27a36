"""What guests see of each document, built from a list of what may go out."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from apps.documents.core.disk import durable_file, is_intact
from apps.documents.models import Document
from apps.matters.models import Matter
from apps.productions.models import Release, Released

LONGEST_TEXT = 2_000_000
CUT = "\n\n[The rest of this very long text is not shown.]"
HEADERS = {"sender": "from", "to": "to", "cc": "cc"}


def take_snapshot(row: Released, document: Document) -> None:
    """Fills in the row, and writes its pages if it has any."""
    from apps.productions.core.imaging.source import Unimageable
    from apps.productions.imaging.images import image_of
    from apps.productions.redaction.rendering import redacted_copy

    zone, pdf = ZoneInfo(document.matter.time_zone), b""
    if row.redacted:
        copy = redacted_copy(document)
        values, row.text = copy.metadata, copy.text
        # The pages of a redacted workbook are a slip sheet, and its file is a native.
        pdf = b"" if copy.workbook else copy.pdf
    else:
        values = {name: getattr(document, name) for name in ("subject", "name", *HEADERS)}
        values["date"], row.text = document.date.isoformat() if document.date else "", document.text.content
        if document.page_count and (document.kind == "image" or not row.text.strip()):
            try:
                pdf = image_of(document, zone=zone).path.read_bytes()
            except Unimageable as error:
                row.text = row.text if row.text.strip() else f"[{error}]"
    row.heading = _heading(document, values, zone)
    row.text = row.text[:LONGEST_TEXT] + CUT * (len(row.text) > LONGEST_TEXT)
    if pdf:
        _keep_pages(row, pdf)
    row.digest = digest_of(row)


def digest_of(row: Released) -> str:
    shown = [row.place, row.number, row.relevant, row.trains, row.sampled, row.heading, row.text, row.pages, row.sha256]
    return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()


def seal_of(release: Release) -> str:
    return hashlib.sha256(
        " ".join(release.documents.order_by("place").values_list("digest", flat=True)).encode()
    ).hexdigest()


def release_faults(matter: Matter) -> Iterator[str]:
    opened = {each.details["release"]: each.details for each in matter.audit_entries.filter(event="release.opened")}
    for release in matter.releases.filter(state__in=[Release.State.OPEN, Release.State.CLOSED]):
        if opened.pop(release.number, {}).get("digest") != seal_of(release):
            yield f"Release {release.number} does not hold what the audit log says was released."
        for row in release.documents.filter(withdrawn_at=None).iterator(50):
            if digest_of(row) != row.digest or (row.pages and not is_intact(row.path, row.sha256)):
                yield f"{row.label} of release {release.number} is damaged or was altered."
    yield from (f"Release {number} is in the audit log, but its record is gone." for number in opened)


def _heading(document: Document, values: Mapping[str, str], zone: ZoneInfo) -> dict[str, str]:
    if document.is_file and document.parent_id:  # An attachment's name would tie it to its family.
        title = f"File ({document.kind})"
    else:
        title = (document.is_file and values.get("name")) or values.get("subject", "")
    heading = {"title": title} | {shown: values.get(name, "") for name, shown in HEADERS.items()}
    if values.get("date"):
        date = datetime.fromisoformat(values["date"])
        heading["date"] = f"{date.astimezone(zone) if 1 < date.year < 9999 else date:%Y-%m-%d %H:%M %Z}"
    return {name: value for name, value in heading.items() if value}


def _keep_pages(row: Released, pdf: bytes) -> None:
    from pypdfium2 import PdfDocument

    with PdfDocument(pdf) as ours:
        row.pages, row.sha256 = len(ours), hashlib.sha256(pdf).hexdigest()
    with durable_file(row.path) as file:
        file.write(pdf)
