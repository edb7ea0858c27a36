"""Every change to a document's redactions. Audit entries say where and why, and never what was under a box."""

from collections.abc import Collection, Sequence
from typing import Any

from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.writes import writing
from apps.productions.core.redaction import proposing
from apps.productions.core.redaction.echoes import Secrets
from apps.productions.core.redaction.marks import Mark, checked, cover_of, marks_over, passages_of
from apps.productions.models import Markup, Redaction
from apps.productions.redaction.metadata import digest_of, entries_of
from apps.productions.redaction.proposals import proposals_for, rarity_in
from apps.productions.redaction.reasons import known_reason, reasons_in
from apps.productions.redaction.workings import Working, open_working

MOST_REDACTIONS = 10_000
MOST_PLACES = 20
CHANGING = (
    *("drawn_for", "version", "count", "privileged", "repeats", "reasons", "passages", "leftovers", "header_boxes"),
    *("released", "cleared", "finished"),
)


def add_redactions(access: Access, document: Document, marks: Sequence[Mark], *, source: str = "") -> list[Redaction]:
    """`source` is the hash of the image that the person saw. A mark that is in force already is not added again."""
    working = _current(document)
    if source and source != working.markup.source:
        raise Conflict("This document's pages have changed since you opened it. Open it again.")
    new = _new_redactions(access, working, marks)
    if new:
        _save(access, working, "redaction.added", add=new)
    return new


def redact_found(
    access: Access, document: Document, reason: str, *, find: str = "search", query: str = ""
) -> list[Redaction]:
    """Accepts every proposal of one kind."""
    working = _current(document)
    marks = marks_over(working.layout, proposing.positions_in(proposals_for(working, find, query)), reason)
    return add_redactions(access, document, marks, source=working.markup.source)


def remove_redactions(access: Access, document: Document, ids: Collection[int]) -> None:
    """Stale ones too. Those that were removed already stay so."""
    working, wanted = open_working(document), set(ids)
    if wanted - set(working.markup.redactions.values_list("pk", flat=True)):
        raise Refusal("This document has no such redaction.")
    going = [each for each in working.redactions if each.pk in wanted]
    if not access.supervises and any(each.created_by_id != access.user.pk for each in going):
        raise Refusal("Only a supervisor can remove someone else's redaction.")
    if going:
        _save(access, working, "redaction.removed", remove=going)


def confirm_redactions(access: Access, document: Document) -> None:
    """Someone has looked at stale redactions on the revised document. They are made again on its new image."""
    working = open_working(document)
    if not working.is_stale:
        raise Conflict("These redactions are not stale.")
    renewed = []
    for old in working.redactions:
        try:
            checked(old.mark, working.layout)
        except ValueError as error:
            raise Refusal(f"A redaction no longer fits the document, so remove it first. {error}") from error
        same = {name: getattr(old, name) for name in ("kind", "part", "area", "reason", "privileged", "created_by_id")}
        renewed.append(Redaction(markup=working.markup, source=working.markup.source, **same))
    working.markup.drawn_for, working.markup.released = working.markup.prepared_for, []
    _save(access, working, "redaction.confirmed", add=renewed, remove=working.redactions)


def finish_redacting(access: Access, document: Document, *, version: int | None = None) -> None:
    """Until then it cannot go out. `version` is that of the redactions that the person saw."""
    working = _current(document)
    if version not in (None, working.markup.version):
        raise Conflict("This document's redactions have changed since you saw them. Look at them, and try again.")
    if not working.redactions:
        raise Refusal("This document has no redactions. If it needs none, change its coding.")
    if not working.markup.finished:
        working.markup.finished = True
        _save(access, working, "redaction.finished", redactions=len(working.redactions))


def clear_metadata(access: Access, document: Document, keys: Collection[str]) -> None:
    """These fields may go out, less any redacted words in them. Others that were cleared no longer are."""
    _require_supervisor(access, "clear a redacted document's metadata")
    working = _current(document)
    values = {entry.key: entry.value for entry in entries_of(document, working.markup)}
    if unknown := set(keys) - set(values):
        raise Refusal(f"This document has no field {min(unknown)[:60]!r}. It has {', '.join(values) or 'none'}.")
    working.markup.cleared = {key: digest_of(values[key]) for key in keys}
    _save(access, working, "redaction.metadata_cleared", fields=len(working.markup.cleared))


def release_words(access: Access, document: Document, keys: Collection[str]) -> None:
    """These redacted words may stand where no box covers them. Others that were released no longer are."""
    _require_supervisor(access, "let a redacted word stand elsewhere")
    working = _current(document)
    working.markup.released = sorted(Secrets(working.markup.passages).keys & set(keys))
    _save(access, working, "redaction.words_released", words=len(working.markup.released))


def _require_supervisor(access: Access, deed: str) -> None:
    if not access.supervises:
        raise Refusal(f"Only a supervisor can {deed}.")


def _current(document: Document) -> Working:
    working = open_working(document)
    if working.is_stale:
        raise Conflict("This document was revised after it was redacted. Confirm or remove those redactions first.")
    working.markup.drawn_for = working.markup.prepared_for
    return working


def _new_redactions(access: Access, working: Working, marks: Sequence[Mark]) -> list[Redaction]:
    reasons, markup = reasons_in(access.matter), working.markup
    try:
        valid = [checked(mark, working.layout)._replace(reason=known_reason(reasons, mark.reason)) for mark in marks]
    except ValueError as error:
        raise Refusal(str(error)) from error
    present = set(working.marks)
    valid = [mark for mark in dict.fromkeys(valid) if mark not in present]
    if len(valid) + len(present) > MOST_REDACTIONS:
        raise Refusal(f"A document takes {MOST_REDACTIONS:,} redactions. Cover whole pages, rows or columns instead.")
    # Words that are redacted anew are secret again, whatever was said of them before.
    if markup.released:
        again = Secrets(passages_of(working.layout, cover_of(working.layout, valid).touched)).keys
        markup.released = [key for key in markup.released if key not in again]
    common = {"markup": markup, "source": markup.source, "created_by": access.user}
    return [Redaction(**mark._asdict(), privileged=reasons[mark.reason], **common) for mark in valid]


def _save(
    access: Access,
    working: Working,
    event: str,
    *,
    add: Sequence[Redaction] = (),
    remove: Sequence[Redaction] = (),
    **details: Any,
) -> None:
    """The consequences are worked out before the lock is taken, and kept only if nothing has changed meanwhile."""
    markup, going = working.markup, {each.pk for each in remove}
    _work_out(working, [*(each for each in working.redactions if each.pk not in going), *add])
    with writing(access.matter, access.user) as write:
        seen = {name: getattr(markup, name) for name in ("pk", "version", "source", "prepared_for")}
        if not Markup.objects.filter(**seen).exists():
            raise Conflict("Someone else has just changed this document's redactions. Look at them, and try again.")
        if add or remove:
            markup.finished = False
            details |= {"added": len(add), "removed": len(remove), "source": markup.source}
            details |= {"reasons": sorted({each.reason for each in (*add, *remove)})}
            details |= {"parts": sorted({each.part for each in (*add, *remove)}), "marks": marks_digest(add)}
        write.audit(event, document=working.document.identifier, **details)
        markup.version = write.counters.audit
        for each in add:
            each.made = markup.version
        Redaction.objects.filter(pk__in=going).update(removed=markup.version, removed_by=access.user)
        Redaction.objects.bulk_create(add, batch_size=500)
        markup.save(update_fields=CHANGING)


def marks_digest(redactions: Sequence[Redaction]) -> str:
    """Ties rows to their audit entry, so that `verify` notices a box that was moved or deleted."""
    rows = [(str(r.kind), r.part, [float(n) for n in r.area], r.reason, r.privileged, r.source) for r in redactions]
    return digest_of(repr(rows))


def _work_out(working: Working, redactions: Sequence[Redaction]) -> None:
    markup, layout = working.markup, working.layout
    markup.count, markup.privileged = len(redactions), any(each.privileged for each in redactions)
    markup.reasons = sorted({each.reason for each in redactions})
    cover = cover_of(layout, (each.mark for each in redactions))
    markup.passages = passages_of(layout, cover.touched)
    secrets = Secrets(markup.passages, markup.released)
    in_header = proposing.positions_in(proposing.in_header(layout, cover, secrets))
    markup.header_boxes = [(mark.part, mark.area) for mark in marks_over(layout, in_header)]
    repeats = proposing.repeated(layout, cover, secrets, rarity_in(markup.matter))
    starts = sorted(occurrence.start for each in repeats if each.telling for occurrence in each.occurrences)
    markup.repeats = len(starts)
    markup.leftovers = list(dict.fromkeys(layout.place(layout.items[start]) for start in starts))[:MOST_PLACES]
