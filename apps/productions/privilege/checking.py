"""For `verify`: the screen, the clearances, the samples and the log against the audit chain."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from more_itertools import chunked

from apps.documents.sets import stored_set
from apps.matters.models import Matter
from apps.productions.privilege.hits import hit_faults
from apps.productions.privilege.log_editing import AT_ONCE, digest_of
from apps.productions.privilege.log_lines import log_id
from apps.productions.privilege.samples import outcome_of
from apps.validation.core.drawing import draw_sample

Entries = list[tuple[str, dict[str, Any]]]


def privilege_faults(matter: Matter) -> Iterator[str]:
    rows = matter.audit_entries.filter(event__startswith="privilege").order_by("position")
    entries = [(entry.event, entry.details) for entry in rows.iterator()]
    yield from _screen_faults(matter, entries)
    yield from _sample_faults(matter, entries)
    yield from _log_faults(matter, entries)
    yield from _clearance_faults(matter)
    yield from hit_faults(matter)


def _screen_faults(matter: Matter, entries: Entries) -> Iterator[str]:
    audited = {said["version"]: said["digest"] for event, said in entries if event == "privilege.screen_saved"}
    stored = {screen.version: screen.digest for screen in matter.privilege_screens.all()}
    for version in sorted({version for version, _ in audited.items() ^ stored.items()}):
        yield f"Version {version} of the privilege screen was altered or deleted."


def _sample_faults(matter: Matter, entries: Entries) -> Iterator[str]:
    begun = {said["sample"]: said for event, said in entries if event == "privilege.sample_begun"}
    closed = {said["sample"]: said for event, said in entries if event == "privilege.sample_closed"}
    for sample in matter.privilege_samples.all():
        if begun.pop(sample.serial, None) != sample.design:
            yield f"{sample} is not as it was begun."
        elif draw_sample(sample.seed, len(sample.drawn), stored_set(sample.frame_id)) != sample.drawn:
            yield f"{sample} does not follow from its seed."
        if closed.get(sample.serial) != (outcome_of(sample) if sample.closed_at else None):
            yield f"{sample} is not as it was closed."
    yield from (f"Privilege sample {serial} was deleted." for serial in begun)


def _log_faults(matter: Matter, entries: Entries) -> Iterator[str]:
    audited: dict[str, dict[int, Any]] = defaultdict(dict)
    for event, said in entries:
        match event.removeprefix("privilege_log."):
            case "numbered":
                audited["serial"] |= {n: serial for serial, n in enumerate(said["numbers"], said["first"])}
            case "described":
                audited["description"] |= dict.fromkeys(said["numbers"], said["description"])
            case "subjects_approved":
                audited["subject"] |= {int(number): digest for number, digest in said["digests"].items()}
            case "subjects_withdrawn":
                audited["subject"] |= dict.fromkeys(said["numbers"])
    for entry in matter.log_entries.iterator():
        where = f"The log's entry for document number {entry.number}"
        if entry.serial != audited["serial"].pop(entry.number, None):
            yield f"{where} has another log id than it was given."
        if entry.subject and digest_of(entry.subject) != audited["subject"].get(entry.number):
            yield f"{where} has a subject that nobody approved."
        if entry.description and entry.description != audited["description"].get(entry.number):
            yield f"{where} has a description that nobody wrote."
    yield from (f"The log's entry {log_id(serial)} was deleted." for serial in audited["serial"].values())


def _clearance_faults(matter: Matter) -> Iterator[str]:
    audits = dict(matter.clearances.values_list("position", "audit"))
    for some in chunked(audits, AT_ONCE):
        entries = matter.audit_entries.filter(position__in=[audits[position] for position in some])
        spans = {entry.position: entry.details.get("ledger", (0, 0)) for entry in entries}
        for position in some:
            first, last = spans.get(audits[position], (0, 0))
            if not first <= position <= last:
                yield f"The clearance by decision {position} does not match the audit log."
