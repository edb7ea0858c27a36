"""What `verify` checks of clawbacks and sequestrations."""

from collections.abc import Iterator
from pathlib import Path

from apps.documents.core.disk import is_intact
from apps.documents.models import Document
from apps.matters.models import Matter
from apps.productions.clawback import sealing
from apps.productions.core.loadfiles import MANIFEST
from apps.productions.models import Clawed, Correction, Sealed
from apps.productions.volumes.packing import files_of

EVENTS = ("clawback.confirmed", "documents.sequestered", "document.restored")


def clawback_faults(matter: Matter) -> Iterator[str]:
    confirmed, sealed = {}, dict[int, str]()
    for entry in matter.audit_entries.filter(event__in=EVENTS).order_by("position"):
        details = entry.details
        if entry.event == "clawback.confirmed":
            confirmed[details["clawback"]] = details
        elif entry.event == "document.restored":
            sealed.pop(details["number"], None)
        else:
            sealed |= {int(number): digest for number, digest in details["digests"].items()}

    for clawback in matter.clawbacks.exclude(confirmed_at=None):
        audited, rows = confirmed.pop(clawback.number, {}), clawback.documents.order_by("number")
        for treatment in Clawed.Treatment.values:
            if list(rows.filter(treatment=treatment).values_list("number", flat=True)) != audited.get(treatment):
                yield f"{clawback} does not match the audit log."
                break
    yield from (f"Clawback {number} is in the audit log, but its record is gone." for number in confirmed)
    for correction in Correction.objects.filter(clawback__matter=matter).select_related("clawback", "volume"):
        if not correction.volume.blocked_by:
            yield f"{correction.volume} can be downloaded, though {correction.clawback} recalled documents in it."
        name = f"{correction.volume} by {correction.clawback}"
        yield from _file_faults(correction.root, correction.manifest_sha256, f"the replacements for {name}")
        yield from _file_faults(correction.whole_root, correction.whole_sha256, f"the correction of {name}")

    for record in Sealed.objects.filter(sequestration__matter=matter, restored_at=None).iterator(20):
        if sealed.pop(record.number, None) != record.digest or not sealing.is_intact(record):
            yield f"The sealed record of {record.identifier} was altered."
        tombstone = Document.objects.numbered(matter, [record.number])
        if not tombstone.filter(state=Document.State.WITHDRAWN, subject="", size=None, text__content="").exists():
            yield f"{record.identifier} is sequestered, but its content is within reach."
    yield from (f"Document number {number} was sequestered, but its sealed record is gone." for number in sealed)


def _file_faults(root: Path, manifest_sha256: str, name: str) -> Iterator[str]:
    if not manifest_sha256:
        return
    is_listed = is_intact(root / MANIFEST, manifest_sha256)
    for sha256, path in files_of(root, manifest_sha256) if is_listed else [(manifest_sha256, MANIFEST)]:
        if not is_intact(root / path, sha256):
            yield f"{path} of {name} is missing or was altered."
