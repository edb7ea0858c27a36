"""What `verify` checks of productions: files against manifests, and numbers for gaps and overlaps."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from pyroaring import BitMap

from apps.documents.core.disk import is_intact
from apps.matters.models import Matter
from apps.productions.core.loadfiles import MANIFEST
from apps.productions.core.outgoing import Form
from apps.productions.models import Volume
from apps.productions.volumes.packing import files_of
from apps.productions.volumes.records import WRITTEN


def volume_faults(matter: Matter) -> Iterator[str]:
    yield from _range_faults(matter)
    yield from _audit_faults(matter)
    for volume in matter.volumes.filter(state__in=WRITTEN):
        yield from _number_faults(volume)
        yield from file_faults(volume)
    for overlay in matter.overlays.all():
        if not is_intact(overlay.path, overlay.sha256):
            yield f"The overlay {overlay} is missing or was altered."


def file_faults(volume: Volume) -> Iterator[str]:
    root = volume.root
    if not is_intact(root / MANIFEST, volume.manifest_sha256):
        yield f"The manifest of {volume} is missing or was altered."
        return
    listed = set()
    for sha256, path in files_of(root, volume.manifest_sha256):
        listed.add(path)
        if not is_intact(root / path, sha256):
            yield f"{path} of {volume} {'was altered' if (root / path).exists() else 'is missing'}."
    for file in root.rglob("*"):
        if (path := file.relative_to(root).as_posix()) not in listed and not file.is_dir():
            yield f"{path} is among the files of {volume}, but not in its manifest."


def _range_faults(matter: Matter) -> Iterator[str]:
    for _, ranges in groupby(matter.bates_ranges.select_related("volume"), attrgetter("series")):
        last = 0
        for taken in ranges:
            volume = taken.volume
            if taken.first <= last:
                yield f"{volume.bates(taken.first)} of {volume} was issued twice."
            elif taken.after != last or taken.first != (volume.start or last + 1):
                yield f"Nothing accounts for the numbers between {volume.bates(last)} and {volume.bates(taken.first)}."
            if (taken.first, taken.last) != (volume.first, volume.last):
                yield f"{volume} does not have the numbers that were reserved for it."
            last = taken.last
    for volume in matter.volumes.filter(first__isnull=False, reserved=None):
        yield f"The numbers of {volume} are not reserved, so they could be issued again."


def _number_faults(volume: Volume) -> Iterator[str]:
    expected, forms = volume.first or 0, {form.value: BitMap() for form in Form}
    rows = volume.documents.order_by("first").values_list("number", "form", "first", "pages")
    for number, form, first, pages in rows.iterator():
        if first != expected:
            yield f"{volume} has {'a gap' if first > expected else 'an overlap'} before {volume.bates(first)}."
        expected = first + pages
        forms.setdefault(form, BitMap()).add(number)
    if expected - 1 != volume.last:
        yield f"The documents of {volume} end at {volume.bates(expected - 1)}, but its range is {volume.bates_range}."
    outgoing = volume.outgoing
    if any(forms[form] != getattr(outgoing, form) for form in Form):
        yield f"The documents of {volume} are not those that were checked for it."


def _audit_faults(matter: Matter) -> Iterator[str]:
    final = {volume.name: volume for volume in matter.volumes.filter(state=Volume.State.FINAL)}
    for entry in matter.audit_entries.filter(event="volume.finalised"):
        details = entry.details
        volume = final.pop(details["volume"], None)
        now = volume and [volume.bates_range, volume.manifest_sha256, volume.recipient, str(volume.produced_on)]
        if now != [details[name] for name in ("bates", "manifest", "recipient", "date")]:
            yield f"{details['volume']} is not as audit entry {entry.position} says it was finalised."
    yield from (f"{name} is final, but the audit log does not say so." for name in final)
